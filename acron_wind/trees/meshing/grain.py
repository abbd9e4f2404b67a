"""How the bark's texture lies on the stems, and the relief that it gives a fine mesh."""

import numpy as np

from ...core import keys
from ...core.arrays import TAU, Floats, Ints, mix
from ...core.graphs import sum_above
from ...core.images import halved
from ...skeleton import StemKind
from ..species.traits import Traits
from .bole import Boles
from .junctions import Junctions

FINEST = 0.3
"""The texture shrinks with the root of a stem's radius, to this share of its size on a twig."""
SQUEEZE = 1.5
"""How much more it may shrink to go round a whole number of times, which leaves no seam."""
FROND_STRIP = 0.004
RELIEF_PIXELS = 512


class Grain:
    """A place on a stem is given by its distance, and its `turn` from the stem's seam."""

    def __init__(self, boles: Boles, junctions: Junctions, traits: Traits, aspect: float) -> None:
        skeleton = self.skeleton = boles.skeleton
        self.aspect, self.twist = aspect, boles.twist
        grown = 0.8 * skeleton.radius.max() / min(traits.shape.age, 1)
        girth = TAU * skeleton.radius
        wanted = girth / (traits.bark.tile * np.sqrt(skeleton.radius / grown).clip(FINEST, 1))
        whole = np.maximum(np.rint(0.93 * wanted[skeleton.base]), 1)[skeleton.stem]
        squeeze = np.where(skeleton.level == 0, SQUEEZE**2, SQUEEZE)
        squeeze[wanted[skeleton.base] * SQUEEZE**1.5 < 1] = 1
        wraps = np.minimum(whole, squeeze[skeleton.stem] * wanted)
        width = girth / wraps
        rise = np.cumsum(skeleton.step * 2 / (width + np.roll(width, 1)))
        rise -= rise[skeleton.base][skeleton.stem]
        # A frond's stalk is smooth, so it draws out one narrow strip of the bark.
        rise[(skeleton.kind == StemKind.FROND)[skeleton.stem]] *= FROND_STRIP
        self._nodes = np.column_stack([wraps, width, rise])

        self.seam, self.way = np.zeros(skeleton.stems), np.ones(skeleton.stems)
        """(stems,) the seam's angle, and -1 where the texture is upside down."""
        self.seam[junctions.stem] = junctions.seam
        flips = np.zeros(skeleton.stems)
        flips[junctions.stem] = junctions.way < 0
        parent = np.full(skeleton.stems, -1)
        parent[junctions.stem] = junctions.parent
        self.way -= 2 * (sum_above(parent, flips) % 2)

        # Each collared stem takes up its parent's texture on the side away from the crotch.
        self._shift: Floats = np.zeros((skeleton.stems, 2))
        under = np.full(len(junctions), np.pi)
        own = self.uv(junctions.stem, junctions.cut(under)[2] - junctions.radius, under)[0]
        shift = keys.vectors(skeleton.key, "bark")[:, :2]
        shift[junctions.stem] = self.on_rim(junctions, under) - own
        self._shift = sum_above(parent, shift)

    def uv(self, stem: Ints, distance: Floats, turn: Floats) -> tuple[Floats, Floats, Floats]:
        """(n, 2) in tiles; how many tiles go round there, below 0 if backwards; and their width."""
        skeleton = self.skeleton
        wraps, width, rise = skeleton.sample(self._nodes, skeleton.site_at(stem, distance)).T
        rise = rise + (distance - np.clip(distance, 0, skeleton.length[stem])) / width
        way = self.way[stem]
        wraps = wraps * way
        u = wraps * ((turn - self.twist[stem] * distance) / TAU - 0.5)
        return np.column_stack([u, rise * way / self.aspect]) + self._shift[stem], wraps, width

    def on_rim(self, junctions: Junctions, turn: Floats) -> Floats:
        """(n, 2) the parent's texture under a collar's rim."""
        distance, angle = junctions.rim(turn)
        middle = (junctions.angle - self.seam[junctions.parent]) % TAU
        return self.uv(junctions.parent, distance, middle + angle - junctions.angle)[0]


def relief_at(relief: Floats, uv: Floats, blur: Floats) -> Floats:
    """(n,) heights up to about 0, in tile widths, without what is finer than `blur` tiles."""
    rows, columns = (np.arange(RELIEF_PIXELS) * size // RELIEF_PIXELS for size in relief.shape)
    image, heights = relief[rows][:, columns], np.zeros(len(uv), np.float32)
    level = np.rint(np.log2(np.maximum(blur * RELIEF_PIXELS, 1)) - 0.5)
    for halvings in range(6):
        at, size = np.flatnonzero(level <= 0 if not halvings else level == halvings), len(image)
        place = uv[at] * size - 0.5
        corner = np.floor(place)
        (x, y), (right, up) = corner.astype(np.int64).T, (place - corner).T
        low, high = (
            mix(image[row % size, x % size], image[row % size, (x + 1) % size], right)
            for row in (y, y + 1)
        )
        heights[at] = mix(low, high, up) - image.std()
        image = halved(image)
    return heights
