"""The columns as UV sets, the only vertex data that reaches every engine intact."""

import numpy as np

from ..arrays import Floats
from .columns import Columns

LAYOUT_VERSION = 1
"""Of the table in `docs/wind-data.md`. Set 0 is the texture's own."""


def pack_uv_sets(columns: Columns) -> list[Floats]:
    """UV sets 1 to 6, (vertices, 2) each, as a shader should receive them."""
    wind0, wind1, wind2, wind3 = (column.T for column in columns)
    signed_flutter_hz = np.where(wind0[2] > 0.5, wind3[3], -wind3[3])
    pairs = [
        (wind2[0], wind2[1]),
        (wind2[2], wind0[0]),
        (wind3[1], wind3[2]),
        (wind3[0], wind2[3]),
        (wind1[0], wind1[1]),
        (wind1[2], signed_flutter_hz),
    ]
    return [np.stack(pair, axis=1) for pair in pairs]
