"""Clicking, typing and taking screenshots in a Blender started with --enable-event-simulate.

Each action is a generator that yields the seconds to wait. Places are pixels from the top left.
"""

import os
import subprocess
import time
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import bpy
import numpy as np

from acron_wind.core.arrays import Floats
from build import PROJECT
from pictures import IMAGES, save

Waits = Iterator[float]
Box = tuple[int, int, int, int]
"""Left, top, right and bottom."""

SCREEN = 1400, 1000
FRAMEBUFFER = "Xvfb_screen0"
"""What Xvfb's -fbdir keeps in the working folder. Blender's own screenshot is black under Xvfb."""

_REDRAW = 0.15
_MARK, _MARK_WIDTH = (1.0, 0.75, 0.1, 1.0), 3


def window() -> Any:
    """The newest, which is the file browser's while that is open."""
    return cast(Any, bpy.context.window_manager).windows[-1]


class Hands:
    """They remember where the mouse is, since every event has to say so."""

    x = y = 0

    def send(self, kind: str, value: str, **details: object) -> None:
        window().event_simulate(kind, value, x=self.x, y=window().height - self.y, **details)

    def point(self, x: int, y: int) -> Waits:
        for self.x, self.y in ((x - 1, y), (x, y)):  # A button lights only under a moving mouse.
            self.send("MOUSEMOVE", "NOTHING")
            yield _REDRAW

    def press(self, key: str) -> Waits:
        for value in ("PRESS", "RELEASE"):
            self.send(key, value)
        yield from (_REDRAW, _REDRAW)

    def click(self, x: int, y: int) -> Waits:
        yield from self.point(x, y)
        yield from self.press("LEFTMOUSE")

    def fill(self, x: int, y: int, text: str) -> Waits:
        yield from self.click(x, y)
        for letter in text:
            self.send("A", "PRESS", unicode=letter)
            self.send("A", "RELEASE")
        yield from self.press("RET")


def until_idle() -> Waits:
    yield from [_REDRAW] * 4
    while window().modal_operators:
        yield _REDRAW
    yield from [_REDRAW] * 2


def on_screen() -> Floats:
    """(rows, columns, 4), top row first."""
    width, height = SCREEN
    bgra = np.fromfile(FRAMEBUFFER, np.uint8)[-height * width * 4 :].reshape(height, width, 4)
    return np.dstack([bgra[..., 2::-1] / 255, np.ones((height, width))])


def screenshot(name: str, crop: Box, *marks: Box) -> Waits:
    """Into the docs' images, with a frame round each of the `marks`."""
    yield from until_idle()
    pixels = on_screen()
    for mark in marks:
        inside = pixels[_span(mark)].copy()
        pixels[_span(mark, _MARK_WIDTH)] = _MARK
        pixels[_span(mark)] = inside
    save(pixels[_span(crop)][::-1], IMAGES / f"{name}.jpg", quality=85)


def _span(box: Box, margin: int = 0) -> tuple[slice, slice]:
    left, top, right, bottom = box
    return slice(top - margin, bottom + margin), slice(left - margin, right + margin)


def perform(actions: Waits) -> None:
    """Blender quits when they end, and its status says whether they failed."""

    def advance() -> float:
        try:
            time.sleep(next(actions))  # While it simulates events, Blender itself never rests.
        except StopIteration:
            os._exit(0)
        except Exception:
            traceback.print_exc()
            os._exit(1)
        return 0.02

    bpy.app.timers.register(advance, first_interval=1, persistent=True)


def open_blender(scratch: Path, script: str, *arguments: Path) -> None:
    """Call the script's `follow` with these arguments, in a new profile with a window."""
    paths = [str(Path(__file__).parent), str(PROJECT)]
    call = f"import {script}; {script}.follow(*{list(map(str, arguments))!r})"
    options = ["--enable-event-simulate", "--window-geometry", "0", "0", *map(str, SCREEN)]
    code = f"import sys; sys.path[:0] = {paths!r}; {call}"
    screen = ["-screen", "0", "{}x{}x24".format(*SCREEN), "-fbdir", ".", "-nocursor"]
    xvfb = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", *screen]
    with subprocess.Popen(xvfb, cwd=scratch, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            env = os.environ | {
                "DISPLAY": f":{int(server.stdout.readline())}",
                "WAYLAND_DISPLAY": "",
                "XDG_RUNTIME_DIR": str(scratch),
                "BLENDER_USER_RESOURCES": str(scratch),
                "BROWSER": "true",
            }
            command = [bpy.app.binary_path, *options, "--python-expr", code]
            subprocess.run(command, cwd=scratch, env=env, check=True)
        finally:
            server.terminate()
