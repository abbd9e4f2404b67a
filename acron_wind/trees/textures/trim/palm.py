"""What hangs under a palm's crown. Each grows along Y."""

import numpy as np

from ....core.arrays import mix, smoothstep
from ....core.colours import srgb
from ....core.images import edge
from .paint import Paint, chance, noise, ramp, slope_of
from .tiles import COCONUT, DEAD_FROND, FIBRE, LEAF_BASE

STRAW = ("#2b2216", "#665434", "#9c8d64")
LEAFLETS, BARE_STALK = 46, 0.14


def dead_frond() -> Paint:
    """Its leaflets have folded and hang along the stalk, in two tangled layers."""
    random, (x, y) = chance("dead frond"), DEAD_FROND.grid()
    off, side, pixels = np.abs(x - 0.5), (x > 0.5).astype(np.intp), x.shape[1]
    streak, alpha, light, height = noise(random, x, 2, 14), 0 * x, 0 * x + 0.4, 0 * x
    for shade, sweep in ((0.3, 0.55), (0.55, 0.34)):
        start = y - sweep * off - 0.3 * off**2 + 0.02 * off * noise(random, x, 60, 26)
        number, across = np.divmod(start * LEAFLETS, 1)
        luck, tone = random.uniform(size=(2, 2, 2 * LEAFLETS))[:, side, number.astype(np.intp)]
        longest = (
            0.48 * smoothstep(BARE_STALK - 0.2, 0.35, start) * np.sqrt((1 - y).clip(0, 0.4) / 0.4)
        )
        share = off / np.maximum(longest * mix(0.6, 1.0, luck), 1e-3)
        cover = edge((0.38 * (1 - share**3) - np.abs(across - 0.5)) * 6)
        cover *= (start > BARE_STALK) & (luck > 0.2) & (y < 0.99)
        light = mix(light, shade + 0.5 * (tone - 0.25) - 0.15 * (across > 0.5), cover)
        height, alpha = mix(height, -5 * np.abs(across - 0.5), cover), np.maximum(alpha, cover)
    width = 0.004 + 0.022 * (1 - y) + 0.1 * np.exp(-y / 0.06)
    stalk = edge((width - off) * pixels) * (y < 0.93)
    light = mix(light, 0.7 - 0.3 * off / width, stalk) + 0.05 * streak
    return Paint(ramp(light, *STRAW), np.maximum(alpha, stalk), slope_of(height), 0.8)


def fibre() -> Paint:
    """Coarse matting, frayed at both ends."""
    random, (x, y) = chance("fibre"), FIBRE.grid()
    rows, columns = np.indices(x.shape)
    left, right = (
        noise(random, x, 2, 50)[rows, (columns + way * rows) % len(x)] for way in (1, -1)
    )
    weave, patches = np.maximum(left, right), noise(random, x, 30, 60)
    fray = np.minimum(y, 1 - y) * 22 - 2.6 + 0.6 * patches + 0.8 * weave
    colour = ramp(0.28 + 0.14 * weave + 0.09 * patches, *STRAW)
    return Paint(colour, edge(2 * fray), slope_of(0.7 * weave), 0.95)


def leaf_base() -> Paint:
    """The broad foot of a stalk, which narrows to where it snapped."""
    random, (x, y) = chance("leaf base"), LEAF_BASE.grid()
    width = mix(0.48, 0.15, smoothstep(0.15, 0.8, y))
    off, streak = np.abs(x - 0.5) / width, noise(random, x, 2, 40)
    inside = np.minimum((1 - off) * width, 0.9 + 0.03 * noise(random, x, 5, 200) - y) * len(x)
    light = 0.35 + 0.4 * y + 0.08 * streak + 0.06 * noise(random, x, 25) - 0.35 * off**4
    colour = ramp(light, "#33261a", "#77624a", "#a8987a")
    return Paint(
        colour, edge(inside + streak), slope_of(0.5 * streak - 6 * np.minimum(off, 1) ** 2), 0.8
    )


def coconut() -> Paint:
    """From its stalk to its point."""
    random, (x, y) = chance("coconut"), COCONUT.grid()
    streak = noise(random, x, 4, 50)
    colour = ramp(0.35 + 0.3 * y + 0.1 * noise(random, x, 40), "#5f7f2a", "#8c9a36", "#b5a542")
    scars = smoothstep(1.2, 2.8, streak + 0.6 * noise(random, x, 3))
    brown = np.maximum(0.6 * scars, smoothstep(0.36, 0.45, np.abs(y - 0.52) + 0.01 * streak))
    return Paint(mix(colour, srgb("#654826"), brown[..., None]), 1.0, slope_of(0.1 * streak), 0.45)
