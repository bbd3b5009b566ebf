"""The `tickset` command, which is a program inside the package."""

import os
import sys
from pathlib import Path


def main() -> None:
    os.execv(Path(__file__).parent / "bin/tickset", sys.argv)
