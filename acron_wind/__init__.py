"""Trees that sway as their wood would. Only `acron_wind.blender` needs Blender."""
