"""Blender's entry point, which has to lie beside the manifest."""

from .acron_wind.blender import register, unregister

__all__ = ["register", "unregister"]
