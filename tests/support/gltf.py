"""A .glb reader that owes nothing to Blender."""

import json
import struct
from urllib.parse import unquote

import numpy as np

from acron_wind.wind import Columns

_TYPES = {5121: "u1", 5123: "u2", 5125: "u4", 5126: "f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def read_wind_table(path):
    """(rows, 10, 4) from a NAME.wind.bytes: lines of 1280 texels, of four little-endian floats."""
    return np.frombuffer(path.read_bytes(), "<f4").reshape(-1, 1280, 4).reshape(-1, 10, 4)


def columns_at(table, address):
    """With their joints, from (vertices, 2) of UV set 2 as a shader receives it.

    A row is wind0, wind1, wind3 and the seven of the joints. So wind2 is zeros here, wind0.w is
    how pale a leaf's underside is, and wind1.w is for `year_at`.
    """
    assert (address == address.astype(np.float16)).all()
    assert (address == np.rint(address)).all()
    assert (address >= 0).all()
    u, v = address.astype(int).T
    wind0, wind1, wind3, *joints = np.reshape(table, (-1, 10, 4))[u + 1024 * v].swapaxes(0, 1)
    return Columns.of([wind0, wind1, np.zeros_like(wind0), wind3, *joints])


def year_at(table, address):
    """(vertices,) lateness and (vertices, 4) terms, found as docs/wind-data.md says."""
    lines, row = np.reshape(table, (-1, 1280, 4)), address.astype(int) @ (1, 1024)
    marked = lines[row // 128, row % 128 * 10 + 1, 3]
    term = lines[row // 128, np.minimum(1160 + row % 128, 1279)]
    return marked % 2, term * (marked >= 2)[:, None]


class Glb:
    def __init__(self, path):
        self.path, data = path, path.read_bytes()
        (length,) = struct.unpack_from("<I", data, 12)
        self.json = json.loads(data[20 : 20 + length])
        self.binary = data[28 + length :]

    def accessor(self, index):
        accessor = self.json["accessors"][index]
        shape, kind = (accessor["count"], _WIDTHS[accessor["type"]]), accessor["componentType"]
        if not (sparse := accessor.get("sparse")) and "bufferView" in accessor:
            return self._view(accessor, kind, shape)
        values = np.zeros(shape, _TYPES[kind])
        if sparse:
            rows = self._view(
                sparse["indices"], sparse["indices"]["componentType"], sparse["count"]
            )
            values[rows] = self._view(sparse["values"], kind, (len(rows), shape[1]))
        return values

    def image(self, image):
        """Its file's bytes, from inside the model or beside it."""
        if "uri" in image:
            return (self.path.parent / unquote(image["uri"])).read_bytes()
        view = self.json["bufferViews"][image["bufferView"]]
        return self.binary[view["byteOffset"] :][: view["byteLength"]]

    def _view(self, user, kind, shape):
        start = self.json["bufferViews"][user["bufferView"]].get("byteOffset", 0)
        return np.frombuffer(self.binary, _TYPES[kind], np.prod(shape), start).reshape(shape)

    def attribute(self, name, mesh=0):
        primitives = self.json["meshes"][mesh]["primitives"]
        return np.concatenate([self.accessor(part["attributes"][name]) for part in primitives])

    def positions(self, mesh=0):
        """With Z up."""
        return self.attribute("POSITION", mesh)[:, [0, 2, 1]] * np.float32([1, -1, 1])

    def normals(self, mesh=0):
        return self.attribute("NORMAL", mesh)[:, [0, 2, 1]] * np.float32([1, -1, 1])

    def table_columns(self, mesh=0, table=None):
        """Layout 2, for `sway_offsets`. Unless given, the table is its NAME.wind.bytes."""
        table = read_wind_table(self.path.with_suffix(".wind.bytes")) if table is None else table
        return columns_at(table, self.attribute("TEXCOORD_2", mesh))

    def columns(self, mesh=0):
        """Layout 1: wind0 to wind3 as docs/wind-data.md has them, less the phase and the level."""
        sets = [self.attribute(f"TEXCOORD_{n}", mesh) for n in range(1, 7)]
        (trunk, limb), (branch, flutter), (limb_hz, branch_hz), (trunk_hz, damping), xy, (z, hz) = (
            uv.T for uv in sets
        )
        zero = np.zeros_like(z)
        return [
            np.stack(parts, axis=1)
            for parts in (
                (flutter, zero, (hz > 0) + zero, zero),
                (*xy, z, zero + 1),
                (trunk, limb, branch, damping),
                (trunk_hz, limb_hz, branch_hz, np.abs(hz)),
            )
        ]
