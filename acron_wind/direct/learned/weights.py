"""Weights on disk: zipped arrays, which hold no code."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np

from ...errors import AcronError
from .net import ArrayNet, Sizes, Tensor, damaged

FORMAT_VERSION = 1
TEXT_FILE, MOTION_FILE = "text.npz", "motion.npz"
_HEADER = "header"


def save(path: Path, arrays: Mapping[str, Tensor], sizes: Sizes | None = None) -> None:
    header = {"format": FORMAT_VERSION, "sizes": asdict(sizes) if sizes else {}}
    contents: dict[str, Tensor] = {_HEADER: np.frombuffer(json.dumps(header).encode(), np.uint8)}
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(path, **contents, **arrays)


def load(path: Path) -> ArrayNet:
    """A file is read once, for as long as it stays as it is. Leave its arrays unchanged."""
    try:
        status = path.stat()
        return _read(path, status.st_mtime_ns, status.st_size)
    except OSError as error:
        raise AcronError(f"The weights in '{path}' cannot be read: {error.strerror}.") from error


@lru_cache(maxsize=6)
def _read(path: Path, *_version: int) -> ArrayNet:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        header = json.loads(bytes(arrays.pop(_HEADER)))
        if header["format"] > FORMAT_VERSION:
            raise AcronError(f"The weights in '{path}' need a newer Acron Wind.")
        sizes = Sizes(**header["sizes"])
    except (BadZipFile, ZlibError, EOFError, ValueError, KeyError, TypeError) as error:
        raise damaged(path, "it is not a whole file of Acron Wind's") from error
    floats = {name: x.astype(np.float32) for name, x in arrays.items() if x.dtype.kind == "f"}
    if broken := [name for name, x in floats.items() if not np.isfinite(x).all()]:
        raise damaged(path, f"'{broken[0]}' holds what is not a number")
    return ArrayNet(arrays | floats, sizes, path)
