"""`./run bench peers`: installs the peers into an environment of their own, and races there."""

import os
import subprocess
import sys
import venv
import zlib
from pathlib import Path

HERE = Path(__file__).resolve().parent


def environment() -> Path:
    """Named by its pins, so that checkouts share one and a changed pin makes a new one."""
    requirements = HERE / "requirements.txt"
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    pins = zlib.crc32(requirements.read_bytes() + sys.executable.encode())
    prefix = cache / "tickset" / f"peers-{pins}"
    if (prefix / ".complete").exists():
        return prefix
    print(f"Installing the peers in {prefix}", file=sys.stderr)
    venv.create(prefix, symlinks=True, with_pip=True)
    # One at a time, so that a peer which cannot be had leaves the others.
    packages = [line for line in requirements.read_text().splitlines() if not line.startswith("#")]
    install = [
        str(prefix / "bin/python"),
        "-m",
        "pip",
        "install",
        "--quiet",
        "-c",
        str(requirements),
    ]
    missing = [name for name in packages if subprocess.call([*install, name], stdout=sys.stderr)]
    if missing:
        print(f"Going on without {', '.join(missing)}", file=sys.stderr)
    else:
        (prefix / ".complete").touch()
    return prefix


if __name__ == "__main__":
    python = str(environment() / "bin/python")
    os.execv(python, [python, str(HERE / "race.py"), *sys.argv[1:]])
