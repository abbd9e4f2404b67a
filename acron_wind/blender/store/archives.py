"""Arrays as bytes, which a custom property can hold."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import fields
from io import BytesIO
from math import prod
from typing import Any

import numpy as np

Tables = dict[str, dict[str, Any]]
"""Arrays by the name of their table, and then their own."""
_ZIP = b"PK"
"""How the archives of 0.1 start, which are numpy's own and slow to write."""


def pack(tables: Mapping[str, Mapping[str, object]]) -> bytes:
    """A line of JSON that lists the arrays, and then their bytes. Anything else is left out."""
    arrays = {
        f"{table}.{name}": value
        for table, values in tables.items()
        for name, value in values.items()
        if isinstance(value, np.ndarray)
    }
    listing = json.dumps({key: (array.dtype.str, array.shape) for key, array in arrays.items()})
    return b"".join([listing.encode(), b"\n", *(array.ravel().data for array in arrays.values())])


def unpack(packed: bytes) -> Tables:
    tables: Tables = defaultdict(dict)
    for key, array in _arrays(packed):
        table, name = key.split(".")
        tables[table][name] = array
    return tables


def _arrays(packed: bytes) -> Iterator[tuple[str, Any]]:
    stream = BytesIO(packed)
    if packed.startswith(_ZIP):
        with np.load(stream) as archive:
            yield from archive.items()
        return
    for key, (dtype, shape) in json.loads(stream.readline()).items():
        content = stream.read(prod(shape) * np.dtype(dtype).itemsize)
        yield key, np.frombuffer(content, dtype).reshape(shape).copy()


def table_of(instance: Any) -> dict[str, object]:
    """A dataclass's fields, without what it has cached."""
    return {item.name: getattr(instance, item.name) for item in fields(instance)}
