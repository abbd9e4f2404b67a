"""Exporting trees in their rest pose, with their wind data."""

from .files import export_trees

__all__ = ["export_trees"]
