"""Test cases, on meshes that are kept out of training."""

from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from acron_wind.arrays import Floats, Ints
from acron_wind.motion.learned.net import Sizes
from acron_wind.motion.learned.proxy import Proxy

from .curation import moves_enough, proxy_of, resampled, windows
from .dataset import TEST_SHAPES, Recording, placing
from .judge import agrees
from .labels import Label
from .motions import animate
from .shapes import Mesh, make_mesh


class Case(NamedTuple):
    mesh: Mesh
    """At the proxy's scale."""
    proxy: Proxy
    vertex: Ints
    """(points,) of the mesh."""
    offsets: Floats
    """(frames, points, 3) the true motion."""
    label: Label | None


def generated_cases(sizes: Sizes, count: int, recordings: list[Recording]) -> list[Case]:
    """Every seventh is on a recorded model's shape. A request counts if the judge passes the
    generator's own answer: a fish cannot sway along its length."""
    random, cases = np.random.default_rng(7), list[Case]()
    models = cycle(
        Mesh(next(iter(r.clips.values()))[0].astype(float), r.triangles) for r in recordings
    )
    for number in TEST_SHAPES:
        mesh = next(models) if recordings and number % 7 == 0 else make_mesh(number)
        mesh = mesh._replace(position=mesh.position @ placing(random))
        (proxy, vertex, scale), label = proxy_of(mesh, sizes.tokens), Label.draw(random)
        offsets = animate(proxy, label, sizes.frames, random).astype("f")
        if agrees(label, proxy.position, offsets):
            cases.append(
                Case(mesh._replace(position=mesh.position * scale), proxy, vertex, offsets, label)
            )
        if len(cases) == count:
            break
    return cases


def recorded_cases(sizes: Sizes, recordings: list[Recording]) -> list[Case]:
    """Each clip's first window, if it moves enough."""
    cases = []
    for recording in recordings:
        for window in (w for clip in recording.clips.values() for w in islice(windows(clip), 1)):
            mesh = Mesh(window[0].astype(float), recording.triangles)
            proxy, vertex, scale = proxy_of(mesh, sizes.tokens)
            offsets = (resampled(window, sizes.frames) - window[0])[:, vertex] * scale
            if moves_enough(offsets):
                cases.append(
                    Case(
                        mesh._replace(position=mesh.position * scale), proxy, vertex, offsets, None
                    )
                )
    return cases
