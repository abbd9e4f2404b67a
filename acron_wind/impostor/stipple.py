"""The picture that makes a hull read as a plant in Solid shading, which runs no shader.

Each face shows the view from its own side, as a scatter of leaves with gaps between them.
"""

import numpy as np

from ..core import keys
from ..core.arrays import Floats
from ..core.images import doubled, halved
from .baking import Impostor
from .formula import VIEWS
from .splatting import view_matrices

DENSITY = 0.5
"""The noise below which a texel of dense foliage is kept. The far side shows through the rest."""
SHADES = (0.9, 1.7)
"""Factors on a leaf's colour, whose picture has the crown's shade in it."""


def stipple(impostor: Impostor) -> Floats:
    """(rows, columns, 4) laid out as its other maps are, with an alpha of 0 or 1."""
    side = impostor.normal.shape[1]
    summer = halved(impostor.colour[: 2 * side])
    cover, is_leaf = summer[..., 3], impostor.normal[:side, :, 3] > 0.4
    specks, clumps = _noise(side, "specks"), doubled(doubled(_noise(side // 4, "clumps")))
    is_speck = (specks + clumps)[..., 0] / 2 < DENSITY * cover
    # Every side would show a trunk of its own. Two that are square to each other are never edge on.
    x, y, z = view_matrices()[:, 2].T.reshape(3, VIEWS, VIEWS)
    has_wood = (np.maximum(x, y) > 0.92 * np.hypot(x, y)) | (z > 0.95)
    is_wood = has_wood.repeat(side // VIEWS, 0).repeat(side // VIEWS, 1) & (cover > 0.4)
    summer[..., :3] *= np.interp(_noise(side, "shades"), (0, 1), SHADES)
    summer[..., 3] = 1
    picture = np.zeros_like(impostor.normal)
    picture[:side] = summer.clip(0, 1) * np.where(is_leaf, is_speck, is_wood)[..., None]
    return picture


def _noise(side: int, purpose: str) -> Floats:
    """(side, side, 1) from 0 to 1."""
    return keys.uniform(keys.from_seed(0), purpose, np.arange(side**2)).reshape(side, side, 1)
