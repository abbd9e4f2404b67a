"""Short digests that tell whether something has changed. Files keep them, so they never change."""

from zlib import crc32

import numpy as np

from .arrays import Floats


def digest(*parts: object) -> str:
    """Of arrays and bytes as they are, and of anything else by its `repr`."""
    checksum = 0
    for part in parts:
        if isinstance(part, np.ndarray):
            part = np.ascontiguousarray(part).data
        elif not isinstance(part, bytes):
            part = repr(part).encode()
        checksum = crc32(part, checksum)
    return f"{checksum:08x}"


def rounded(values: Floats, places: int) -> Floats:
    """Fit for a digest or a key: adding 0 makes -0 the same bytes as 0."""
    return values.round(places) + 0.0
