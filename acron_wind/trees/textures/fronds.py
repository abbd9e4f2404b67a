"""The leaves of palms, bananas and ferns.

A frond with a midrib fills its square, with its leaflets or veins level. The mesh narrows it, and
sweeps them forwards.
"""

from collections.abc import Callable

import numpy as np

from ...core import keys
from ...core.arrays import Floats, Ints, mix, smoothstep
from ...core.images import edge
from .canvas import Canvas
from .raster import noise

STUB = 0.02
"""Up to here a frond is only its stalk, which the mesh draws out."""
LEAFLETS, PINNAE = 56, 24
"""On each side of a date palm's frond, and of a fern's."""
PLEATS, FAN_SPREAD = 30, np.radians(135)
"""In a fan, and the angle from its middle to either edge."""
FAN_HUB, FAN_RADIUS = 0.46, 0.495
_KEY = keys.from_seed(0)


def _pleated(size: int) -> Canvas:
    """Folded like paper about its hub, and split into pointed fingers from half way out."""
    x, y = _grid(size)
    radius, angle = np.hypot(x, y - FAN_HUB) / FAN_RADIUS, np.arctan2(x, y - FAN_HUB)
    pleat, place = _counted((angle / FAN_SPREAD + 1) / 2, PLEATS)
    length = (1 - 0.1 * _luck("length", pleat)) * (1 - 0.2 * (angle / FAN_SPREAD) ** 4)
    out, split = radius / length, 0.5 + 0.12 * _luck("split", pleat)
    width = 0.5 - 0.5 * ((out - split) / (1 - split)).clip(0) ** 0.85
    pixels = radius * (FAN_RADIUS * size * 2 * FAN_SPREAD / PLEATS)
    alpha = np.where(out < split, 1, edge((width - np.abs(place)) * pixels))
    alpha *= (np.abs(angle) < FAN_SPREAD) & (out < 1)
    fold = np.clip(place * 8, -1, 1) * 0.55
    return Canvas.of_blade(
        alpha,
        tone=0.98 + 0.1 * _luck("tone", pleat) - 0.3 * np.abs(place) + 0.05 * fold,
        warm=1.2 * smoothstep(0.6, 1, out) + 0.4 * noise(_KEY, 6, size),
        pale=smoothstep(0.22, 0.0, radius) + 0.5 * smoothstep(0.14, 0, np.abs(place)),
        wood=smoothstep(0.84, 1.0, out + 0.06 * _luck("dry", pleat)),
        slope=(fold * np.cos(angle), -fold * np.sin(angle)),
    )


def _paddle(size: int) -> Canvas:
    """One sheet, ribbed by its veins, with a dry hem and the first few splits."""
    x, y = _grid(size)
    off, along = 2 * np.abs(x), ((y - STUB) / (1 - STUB)).clip(0, 1)
    width = 0.98 * (1 - np.abs(2 * along - 1) ** 3.2) ** 0.55 * (1 - 0.12 * along)
    vein, place = _counted(y + 0.03 * np.exp(-6 * off) + 0.004 * np.sign(x), 44)
    vein += 100 * (x > 0)
    depth = smoothstep(0.7, 1.1, _luck("split", vein)) * 0.7
    split = (off / np.maximum(width, 1e-3) - 1 + depth).clip(0) * (depth > 0)
    inside = (width - off) * size / 2 + noise(_KEY, 40, size) * size / 300
    alpha = edge(inside) * edge((np.abs(place) - 0.3 * split) * size / 44 + (split == 0))
    midrib = edge((mix(0.075, 0.008, y) - off) * size / 2)
    ribs, fine = np.sin(2 * np.pi * place), np.sin(6 * np.pi * place)
    patches = noise(_KEY, 5, size)
    return Canvas.of_blade(
        np.maximum(alpha, midrib * (y < 0.99)),
        tone=0.95 + 0.08 * _luck("tone", vein) + 0.02 * fine + 0.04 * patches + 0.1 * midrib,
        warm=0.5 * patches + 1.5 * smoothstep(0.07 * size, 0, inside),
        pale=np.maximum(midrib, 0.2 * smoothstep(0.14, 0, np.abs(place))),
        wood=smoothstep(0.014 * size, 0, inside + 0.01 * size * noise(_KEY, 9, size))
        * (1 - midrib),
        slope=(0 * x, (0.22 * ribs * _luck("rib", vein) + 0.05 * fine) * (1 - midrib)),
    )


def _pinna(size: int) -> Canvas:
    """Twice divided: each tapering leaflet is a row of round lobes."""
    x, y = _grid(size)
    off, (pinna, place) = 2 * np.abs(x), _counted((y - STUB) / (1 - STUB), PINNAE)
    along = (pinna + 0.5) / PINNAE
    pinna += 100 * (x > 0)
    length = np.interp(along, [0, 0.15, 0.4, 0.6, 0.8, 1], [0.4, 0.78, 1, 0.88, 0.52, 0.06])
    out = off / (length * (0.99 - 0.1 * _luck("length", pinna)))
    place = place - 0.2 * out**2 * (_luck("bend", pinna) - 0.3)
    lobe = np.abs(np.sin(np.pi * (off * 13 - 0.7 * np.abs(place))))
    width = 0.5 * (1 - out**2.2).clip(0) ** 0.8 * (0.3 + 0.7 * lobe**0.6)
    alpha = edge((width - np.abs(place)) * size / PINNAE) * (out < 1) * (y > STUB)
    midrib = edge((mix(0.03, 0.008, y) - off) * size / 2) * (y < 0.98)
    return Canvas.of_blade(
        np.maximum(alpha, midrib),
        tone=0.8 + 0.14 * _luck("tone", pinna) + 0.12 * lobe + 0.1 * out,
        warm=0.9 * out + y - 0.6,
        pale=0.5 * smoothstep(0.1, 0.02, np.abs(place)),
        wood=midrib,
        slope=(0 * x, 0.9 * place),
    )


def _frond(size: int) -> Canvas:
    """Stiff, keeled leaflets, of which the lowest are spines."""
    x, y = _grid(size)
    off, (leaflet, place) = 2 * np.abs(x), _counted((y - STUB) / (1 - STUB), LEAFLETS)
    along = (leaflet + 0.5) / LEAFLETS
    leaflet += 100 * (x > 0)
    length = np.interp(along, [0, 0.12, 0.35, 0.7, 1], [0.3, 0.7, 1, 0.92, 0.55])
    out = off / (length * (0.99 - 0.14 * _luck("length", leaflet)))
    width = np.interp(out, [0, 0.2, 0.55, 1], [0.3, 0.44, 0.38, 0.03])
    width *= mix(0.4, 1.0, smoothstep(0, 0.15, along))
    alpha = edge((width - np.abs(place)) * size / LEAFLETS) * (out < 1) * (y > STUB)
    midrib = edge((mix(0.06, 0.012, y) - off) * size / 2)
    return Canvas.of_blade(
        np.maximum(alpha, midrib),
        tone=0.86 + 0.2 * _luck("tone", leaflet) + 0.08 * np.sign(place),
        warm=1.4 * smoothstep(0.25, 0, along) + 0.6 * out - 0.3,
        pale=0.6 * midrib,
        wood=np.maximum(0.6 * midrib, 0.6 * smoothstep(0.88, 1, out)),
        slope=(0 * x, -0.45 * np.sign(place) * (1 - midrib)),
    )


def _grid(size: int) -> tuple[Floats, Floats]:
    """(size, size) each pixel's X and Y."""
    steps = (np.arange(size, dtype=np.float32) + 0.5) / size
    x, y = np.meshgrid(steps - 0.5, steps)
    return x, y


def _counted(share: Floats, count: int) -> tuple[Ints, Floats]:
    """Which of so many bands each is in, and how far from its middle, -0.5 to 0.5."""
    band = np.floor(share * count)
    return band.astype(np.int64).clip(0), share * count - band - 0.5


def _luck(purpose: str, band: Ints) -> Floats:
    return keys.uniform(_KEY, purpose, np.arange(band.max() + 1)).astype(np.float32)[band]


FRONDS: dict[str, Callable[[int], Canvas]] = {
    "PLEATED": _pleated,
    "PADDLE": _paddle,
    "PINNA": _pinna,
    "FROND": _frond,
}
"""By outline, what paints one on a canvas of a size."""
