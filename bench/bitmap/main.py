"""Times `tickset bitmap` beside sort, and measures its peak memory. Run by `./run bench bitmap`."""

import argparse
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

# In a process of its own, because a child's peak memory starts from its parent's.
GENERATOR = """
import sys, duckdb
lines, first, count, path = sys.argv[1:]
query = f"SELECT {first} + hash(range) % {count} FROM range({lines})"
duckdb.sql(f"COPY ({query}) TO '{path}' (HEADER false)")
"""


@dataclass
class Measurement:
    answer: int
    seconds: float
    megabytes: float


def measure(label: str, command: list[str]) -> Measurement:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        answer = int(process.stdout.read())
        usage = os.wait4(process.pid, 0)[2]
    result = Measurement(answer, time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)
    print(
        f"  {label:<28}{answer:>12,}{result.seconds:>8.2f} s{result.megabytes:>8.0f} MB", flush=True
    )
    return result


def numbers(folder: Path, lines: int, first: int, count: int) -> str:
    """A file of random whole numbers from `first` to below `first + count`."""
    path = folder / f"{lines}-{first}-{count}.txt"
    if not path.exists():
        arguments = map(str, (lines, first, count, path))
        subprocess.run(["python", "-c", GENERATOR, *arguments], check=True)
    print(f"{lines:,} random numbers from {first:,} to {first + count - 1:,}")
    return str(path)


def run(folder: Path, scale: float) -> None:
    bitmap = [os.environ["TICKSET_BIN"], "bitmap"]
    phones = numbers(folder, int(100e6 * scale), 10_000_000, 90_000_000)
    ours = measure("bitmap distinct --count", [*bitmap, "distinct", "--count", phones])
    sort = ["sh", "-c", 'LC_ALL=C sort -u "$0" | wc -l', phones]
    theirs = measure("LC_ALL=C sort -u | wc -l", sort)
    if ours.answer != theirs.answer:
        raise SystemExit("The counts differ.")
    print(f"  tickset is {theirs.seconds / ours.seconds:.1f}x as fast")

    size = int(300e6 * scale)
    measure("bitmap once --count", [*bitmap, "once", "--count", numbers(folder, size, 0, size)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="of the inputs, which take 3.8 GB")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep and reuse the inputs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run(options.keep or Path(scratch), options.scale)


if __name__ == "__main__":
    main()
