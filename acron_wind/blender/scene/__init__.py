"""Trees and the wind as Blender data. Every operator calls a function from here."""
