"""Reading and changing a glTF file that Blender has written."""

import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np

from ..core.arrays import Floats

_COMPONENTS = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_FLOAT = 5126


class Gltf(NamedTuple):
    json: Any
    binary: bytearray

    def read(self, index: int) -> Floats:
        """(elements, components) of an accessor of vectors."""
        accessor = self.json["accessors"][index]
        start = self.json["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        count, width = accessor["count"], int(accessor["type"].removeprefix("VEC"))
        kind = _COMPONENTS[accessor["componentType"]]
        values = np.frombuffer(self.binary, kind, count * width, start)
        return values.astype(np.float32).reshape(count, width)

    def append(self, values: Floats) -> int:
        """The index of a new accessor."""
        view = self.hold(values.astype("<f4").tobytes())
        accessor = {"componentType": _FLOAT, "count": len(values), "type": f"VEC{values.shape[1]}"}
        self.json["accessors"].append(accessor | {"bufferView": view})
        return len(self.json["accessors"]) - 1

    def append_times(self, seconds: Floats) -> int:
        """The index of a new accessor, for an animation's input."""
        index, (first, last) = self.append(seconds[:, None]), seconds[[0, -1]].astype("f4").tolist()
        self.json["accessors"][index] |= {"type": "SCALAR", "min": [first], "max": [last]}
        return index

    def hold(self, content: bytes) -> int:
        """The index of a new buffer view."""
        gltf, binary = self
        binary += bytes(-len(binary) % 4)
        view = {"buffer": 0, "byteOffset": len(binary), "byteLength": len(content)}
        binary += content + bytes(-len(content) % 4)
        gltf["bufferViews"].append(view)
        gltf["buffers"][0]["byteLength"] = len(binary)
        return len(gltf["bufferViews"]) - 1

    def release(self, index: int) -> bytes:
        """Remove a buffer view that nothing uses any more, and return what it held."""
        gltf, binary = self
        view = gltf["bufferViews"].pop(index)
        start, length = view.get("byteOffset", 0), view["byteLength"]
        content, gap = bytes(binary[start : start + length]), length - length % 4
        del binary[start : start + gap]  # What follows stays aligned.
        gltf["buffers"][0]["byteLength"] -= gap
        for later in gltf["bufferViews"]:
            if later.get("byteOffset", 0) > start:
                later["byteOffset"] -= gap
        sparse = [each["sparse"] for each in gltf["accessors"] if "sparse" in each]
        parts = [each[part] for each in sparse for part in ("indices", "values")]
        for user in (*gltf["accessors"], *gltf.get("images", ()), *parts):
            if user.get("bufferView", 0) > index:
                user["bufferView"] -= 1
        return content


@contextmanager
def editing(model: Path) -> Iterator[Gltf]:
    """It is written back afterwards."""
    data = model.read_bytes()
    if model.suffix.lower() == ".gltf":
        gltf = json.loads(data)
        buffer = model.with_name(unquote(gltf["buffers"][0]["uri"]))
        yield Gltf(gltf, binary := bytearray(buffer.read_bytes()))
        buffer.write_bytes(binary)
        model.write_text(json.dumps(gltf))
        return
    (length,) = struct.unpack_from("<I", data, 12)
    yield Gltf(gltf := json.loads(data[20 : 20 + length]), binary := bytearray(data[28 + length :]))
    text = json.dumps(gltf).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(binary), len(text), b"JSON")
    model.write_bytes(header + text + struct.pack("<I4s", len(binary), b"BIN") + binary)
