"""Installing things for the project's scripts. Each install is announced first."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("ACRON_WIND_CACHE", Path.home() / ".cache" / "acron-wind"))
PERMISSION = "ACRON_WIND_INSTALL_SYSTEM_PACKAGES"


def say(message: str) -> None:
    print(f"acron-wind: {message}", file=sys.stderr, flush=True)


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=sys.stderr)


def python_in(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def uv(*arguments: str | Path) -> None:
    """uv installs for any Python version and platform, which pip does only in part."""
    home = CACHE / "uv"
    if not (home / ".complete").exists():
        say(f"installing uv from PyPI into {home}")
        venv.create(home, with_pip=True, clear=True)
        run(python_in(home), "-m", "pip", "install", "--quiet", "uv==0.14.*")
        (home / ".complete").touch()
    run(python_in(home), "-m", "uv", "--quiet", "--system-certs", "--no-config", *arguments)


def need_system_packages(*packages: str) -> None:
    """Install Debian packages: as root, or through sudo where the user has asked for that."""
    if not shutil.which("apt-get"):
        sys.exit(f"Install {', '.join(packages)} with your package manager, or set $BLENDER.")
    if subprocess.run(["dpkg", "--status", *packages], capture_output=True).returncode == 0:
        return
    if os.geteuid() != 0 and not os.environ.get(PERMISSION):
        sys.exit(
            f"This needs the system packages {', '.join(packages)}. Install them, or run again "
            f"with {PERMISSION}=1 to have them installed through sudo."
        )
    say(f"installing the system packages {', '.join(packages)}")
    apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    apt = apt if os.geteuid() == 0 else ["sudo", *apt]
    run(*apt, "update")
    run(*apt, "install", "--yes", "--no-install-recommends", *packages)
