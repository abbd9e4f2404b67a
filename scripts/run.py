"""Run a script of scripts/in_blender in a Blender: python3 scripts/run.py NAME [ARGUMENT...]"""

import sys

from runner import find_runner
from system import PROJECT

if __name__ == "__main__":
    script = PROJECT / "scripts" / "in_blender" / f"{''.join(sys.argv[1:2])}.py"
    if not script.is_file():
        sys.exit(__doc__)
    sys.exit(find_runner().run_script(script.name, *sys.argv[2:]))
