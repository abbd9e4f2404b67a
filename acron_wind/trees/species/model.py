"""A species: traits read from a TOML file, which grow a tree from a seed."""

import json
import tomllib
from dataclasses import dataclass, field, replace
from functools import lru_cache
from io import BytesIO, TextIOWrapper
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

from ...core.parameters import Section
from ...core.resources import PRESETS
from ...errors import ParameterError, suggestion
from ...skeleton import Skeleton
from ..growth.handwork import Handwork
from ..growth.stems import grow
from ..meshers import mesher_for
from ..meshing.mesher import TreeMesher
from .bundle import BUNDLE_SUFFIX, MOST_BYTES, MOST_TOML_BYTES, pack_bundle, unpack_bundle
from .form import LEVELS, Branching
from .own_looks import OwnLooks
from .traits import SECTIONS, Traits

FORMAT_VERSION = 1
FILE_SUFFIXES = (".toml", BUNDLE_SUFFIX)


@dataclass(frozen=True)
class Species(Traits):
    name: str = "tree"
    looks: OwnLooks = field(default_factory=OwnLooks, hash=False, repr=False)
    """Only Blender can decode them. Once a tree has grown, they are among its own settings."""

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").title()

    @staticmethod
    def presets() -> list[str]:
        return sorted(path.stem for path in PRESETS.glob("*.toml"))

    @classmethod
    def load(cls, source: str | Path) -> Self:
        """Read a preset by its name, or a species file by its path."""
        path = Path(source)
        if (preset := str(source).strip().lower()) in cls.presets():
            path = PRESETS / f"{preset}.toml"
        elif not path.suffix and len(path.parts) < 2 and not path.is_file():
            raise ParameterError(
                f"No species is named '{source}'. {suggestion(preset, cls.presets())}"
            )
        is_bundle = path.suffix.lower() == BUNDLE_SUFFIX
        try:
            limit = MOST_BYTES if is_bundle else MOST_TOML_BYTES
            if path.stat().st_size > limit:
                raise ParameterError(f"a species file is at most {limit:,} bytes.")
            content = path.read_bytes()
            toml, looks = unpack_bundle(content) if is_bundle else (content, OwnLooks())
            text = TextIOWrapper(BytesIO(toml), "utf-8-sig").read()
            return replace(cls.from_toml(text, path.stem), looks=looks)
        except OSError as error:
            raise ParameterError(f"{path}: {error.strerror}.") from error
        except UnicodeDecodeError as error:
            raise ParameterError(f"{path}: is not UTF-8 text. Save it as UTF-8.") from error
        except RecursionError as error:
            raise ParameterError(f"{path}: its brackets are nested too deeply.") from error
        except ValueError as error:
            raise ParameterError(f"{path}: {error}") from error

    @classmethod
    def from_toml(cls, text: str, name: str) -> Self:
        tables = tomllib.loads(text)
        if (version := tables.pop("format", FORMAT_VERSION)) != FORMAT_VERSION:
            raise ParameterError(
                f"format is {version!r}, but must be the number {FORMAT_VERSION}. "
                "A higher one needs a newer Acron Wind."
            )
        if not tables:
            raise ParameterError("has no sections, so it describes no tree.")
        return cls(name=name).changed(**tables)

    def to_toml(self) -> str:
        tables = (f"\n[{key}]\n{_toml_of(section)}" for key, section in self.sections.items())
        return f"format = {FORMAT_VERSION}\n{''.join(tables)}"

    def to_bundle(self) -> bytes:
        """A .species file, which holds its own looks too."""
        return pack_bundle(self.to_toml(), self.looks)

    def changed(self, /, **sections: dict[str, Any]) -> Self:
        """A copy with other values: `oak.changed(shape={"age": 0.2})`."""
        own: dict[str, Any] = self.sections
        for key, values in sections.items():
            if key not in (*SECTIONS, *LEVELS) or not isinstance(values, dict):
                raise ParameterError(_not_a_section(key))
            try:
                own[key] = (own.get(key) or Branching()).changed(values)
            except ParameterError as error:
                raise ParameterError(f"[{key}] {error}") from None
        for parent, key in pairwise(LEVELS):
            if key in own and parent not in own:
                raise ParameterError(f"[{key}] needs a [{parent}] to grow on.")
        levels = tuple(own.pop(key) for key in LEVELS if key in own)
        return replace(self, levels=levels, **own)

    def grow(self, seed: int, handwork: Handwork | None = None) -> Skeleton:
        return grow(self, seed, handwork or Handwork())

    def make_mesher(self, detail: str | int = "GAME") -> TreeMesher:
        """`detail` is MOBILE, GAME or FILM, or a number of triangles."""
        return mesher_for(self)(self, detail)


@lru_cache(64)
def _toml_of(section: Section) -> str:
    """A slider's step changes only one."""
    return "".join(f"{name} = {json.dumps(getattr(section, name))}\n" for name in section.specs())


def _not_a_section(key: str) -> str:
    if key in (*SECTIONS, *LEVELS):
        return f"'{key}' must be a section, headed [{key}]."
    if homes := [f"[{name}]" for name, section in SECTIONS.items() if key in section.specs()]:
        return f"'{key}' belongs under {' or '.join(homes)}."
    if key.startswith("level"):
        return f"there is no section [{key}]. After [twigs] come [{LEVELS[3]}] to [{LEVELS[-1]}]."
    return f"there is no section [{key}]. {suggestion(key, [*SECTIONS, 'format'])}"
