"""Moving a drafted export into place, without overwriting what is somebody else's."""

from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from shutil import rmtree
from typing import NamedTuple

from ..errors import ExportError
from .delivery import SUPPORT_FOLDER

LEDGER = ".acron_wind"
"""A folder beside the model, with a digest of each file as it was written, and who wrote it. An
entry is a file of its own, so that a farm's jobs can share the folder."""


class ForeignFileError(ExportError):
    """Something else has written a file since."""


class Claim(NamedTuple):
    """Who publishes, and what they may replace."""

    writer: str = ""
    own: Container[str] | None = None
    """The digests of their files, and the writers that they have been. With the writer "", they
    own any file that the ledger gives to nobody. None lets them replace any."""


class Published(NamedTuple):
    written: dict[Path, str]
    """Each with its digest, if the ledger has it."""
    kept: list[Path]
    """Edited files that were left in place of new ones."""


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Meanwhile, whatever the disk refuses is refused in this file's name."""
    try:
        yield
    except OSError as error:
        raise ExportError(f"Could not write '{path}': {error.strerror}.") from error


@contextmanager
def draft_folder(model: Path) -> Iterator[Path]:
    """On the model's own disk, and named after it, so that a killed export's is cleared away."""
    folder = model.parent / f"{LEDGER}-{short_hash(model.name.encode())}"
    rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        rmtree(folder, ignore_errors=True)  # A virus scanner may still have a file open.


def publish(draft: Path, model: Path, editable: Container[Path], claim: Claim) -> Published:
    """Move all of a draft folder to the model's, the model last. `editable` are in the draft."""
    files = sorted(file for file in draft.rglob("*") if file.is_file())
    files.sort(key=lambda file: file == draft / model.name)
    moves, digests, entries, kept, foreign, unchanged = {}, {}, {}, [], [], set()
    for file in files:
        name = file.relative_to(draft)
        target, entry = model.parent / name, ledger_entry(model.parent, name.as_posix())
        # Godot rewrites its import settings, and ours are drafted from what it wrote.
        is_shared, own = name.parts[0] == SUPPORT_FOLDER or name.suffix == ".import", claim.own
        fresh = _file_digest(file) if claim.writer or file in editable else ""
        if target.is_file() and (file in editable or own is not None):
            recorded, _, writer = (entry.read_text("utf-8") if entry.exists() else "").partition(
                " "
            )
            found = _file_digest(target)
            is_known = found == fresh or found in (own or ())
            if file in editable and not is_known and found != recorded:
                kept.append(target)
                continue
            is_own = writer in (own or ()) and recorded in (found, "")
            if not (own is None or is_shared or is_known or is_own):
                foreign.append(target)
            if is_shared and found == fresh:
                unchanged.add(target)
        moves[file], digests[target] = target, fresh
        if fresh:
            entries[entry] = fresh if is_shared else f"{fresh} {claim.writer}".strip()
    if foreign:
        raise ForeignFileError(f"Something else has written '{foreign[-1]}'.")

    for target in [*moves.values(), *entries]:
        target.parent.mkdir(parents=True, exist_ok=True)
    _move_all({file: target for file, target in moves.items() if target not in unchanged})
    for entry, text in entries.items():
        entry.write_text(text, "utf-8")
    return Published(digests, kept)


def _move_all(moves: dict[Path, Path]) -> None:
    """Or none. Windows refuses to replace a file that an engine has open."""
    with ExitStack() as undo:
        for file, target in moves.items():
            with suppress(FileNotFoundError):  # Another job of a farm may be replacing it too.
                if target.is_file():
                    undo.callback(target.replace(f"{file}.old").replace, target)
            undo.callback(file.replace(target).unlink)
        undo.pop_all()


def ledger_entry(folder: Path, name: str) -> Path:
    return folder / LEDGER / short_hash(name.encode())


def short_hash(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]


def _file_digest(file: Path) -> str:
    total = sha256()
    with file.open("rb") as stream:
        while lines := stream.read(2**22) + stream.readline():
            # Version control may have changed the line ends, which is no edit.
            total.update(lines.replace(b"\r\n", b"\n"))
    return total.hexdigest()[:16]
