"""The command line, from the checkout."""

import sys

from acron_wind.cli import run_here

if __name__ == "__main__":
    sys.exit(run_here(sys.argv[1:]))
