"""Build the extension's zip into dist/."""

import sys
from importlib import import_module
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]


def extension_command(*arguments: str | Path) -> None:
    """As `blender --command extension`, but in this process, so that the bpy wheel has it too."""
    handler = import_module("bl_pkg.bl_extension_cli").cli_extension_handler
    if handler(list(map(str, arguments))):
        sys.exit(f"extension {arguments[0]} failed.")


def build_zip(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "acron_wind.zip"
    extension_command("build", "--source-dir", PROJECT, "--output-filepath", path)
    return path


if __name__ == "__main__":
    build_zip(PROJECT / "dist")
