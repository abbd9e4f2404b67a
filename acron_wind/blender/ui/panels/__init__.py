"""The Acron Wind tab in the 3D viewport's sidebar."""

from . import scene, shaping, tree

CLASSES = (*tree.CLASSES, *shaping.CLASSES, *scene.CLASSES)
