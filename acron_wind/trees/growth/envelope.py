"""A volume that a crown is pruned to, from the triangles of any mesh."""

import numpy as np

from ...core.arrays import Bools, Floats, along_paths, sum_by
from ...core.triangles import Lattice
from ...errors import AcronError

CELLS = 128
MAX_SAMPLES = 20_000_000


class Envelope:
    """A voxel is inside if the faces above it wind round it, so a dome needs no floor."""

    def __init__(self, triangles: Floats) -> None:
        """`triangles` is (triangles, 3, 3) metres, object space."""
        if not len(triangles) or not np.isfinite(triangles).all():
            raise AcronError("The envelope has no faces to prune to.")
        self.triangles = triangles
        self.low = triangles.min(axis=(0, 1))
        self.cell = np.maximum(triangles.max(axis=(0, 1)) - self.low, 1e-6) / CELLS
        # The odd shift keeps the vertical rays off the edges of a regular mesh.
        corners = (triangles - self.low) / self.cell - np.array([0.50013, 0.50029, 0.5])
        lattice = Lattice(corners[..., :2])
        if lattice.rays.sum() > MAX_SAMPLES:
            raise AcronError("The envelope has too many overlapping faces. Use a simpler mesh.")
        face, ray, share = lattice.hits()
        height = (share * corners[face, :, 2]).sum(axis=1) / share.sum(axis=1)
        layer = np.floor(height).astype(np.int64) + 1
        voxel = (ray[:, 0] * CELLS + ray[:, 1]) * (CELLS + 1) + layer
        turns = sum_by(voxel, np.sign(share[:, 0]), CELLS**2 * (CELLS + 1)).astype(np.int16)
        from_above = turns.reshape(CELLS, CELLS, CELLS + 1)[..., :0:-1]
        self.inside = np.cumsum(from_above, axis=2, dtype=np.int16)[..., ::-1] != 0

    def holds(self, points: Floats) -> Bools:
        """For (..., 3) points."""
        voxel = np.floor((points - self.low) / self.cell).astype(np.int64)
        x, y, z = np.moveaxis(voxel.clip(0, CELLS - 1), -1, 0)
        held: Bools = self.inside[x, y, z] & ((voxel >= 0) & (voxel < CELLS)).all(axis=-1)
        return held

    def share_within(self, paths: Floats) -> Floats:
        """(paths,) how far along (paths, points, 3) each first leaves, or 0 if it never enters."""
        steps = 4 * (paths.shape[1] - 1)
        held = self.holds(along_paths(paths, np.linspace(0, 1, steps + 1)[None]))
        left = np.logical_or.accumulate(held, axis=1) & ~held
        share: Floats = np.where(
            left.any(axis=1), (left.argmax(axis=1) - 1) / steps, held.any(axis=1)
        )
        return share
