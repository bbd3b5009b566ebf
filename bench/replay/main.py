"""Times whole `tickset replay` processes beside DuckDB's query for only the final answer."""

import argparse
import csv
import math
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import duckdb

QUERY = ["--id", "id", "--op", "op", "--by", "key", "--agg", "n=count()", "--agg", "s=sum(value)"]

# The last line of each id decides its row. Both forms are timed, and the faster one counts.
LAST_LINES = [
    """SELECT arg_max(op, line) AS op, arg_max(key, line) AS key, arg_max(value, line) AS value
       FROM '{log}' GROUP BY id""",
    """SELECT unnest(arg_max({{'op': op, 'key': key, 'value': value}}, line))
       FROM '{log}' GROUP BY id""",
]
FINAL_ANSWER = """COPY (SELECT key, count(*) AS n, sum(value) AS s FROM ({last_lines})
                        WHERE op <> 'D' GROUP BY key ORDER BY key) TO '{output}'"""


@dataclass(frozen=True)
class Shape:
    lines: int
    ids: int
    keys: int
    seed: int


def write_log(directory: Path, shape: Shape, extension: str) -> Path:
    """Upserts of random ids, with one line in ten a delete. An existing file is kept."""
    path = directory / f"log-{shape.lines}-{shape.ids}-{shape.keys}-{shape.seed}.{extension}"
    if not path.exists():
        partial = path.with_stem("partial")
        duckdb.execute(f"""
            COPY (SELECT range AS line,
                         CASE WHEN hash(hash(range, {shape.seed}) // 3) % 10 = 0
                              THEN 'D' ELSE 'U' END AS op,
                         (hash(hash(range, {shape.seed}) // 5) % {shape.ids})::BIGINT AS id,
                         (hash(hash(range, {shape.seed}) // 7) % {shape.keys})::BIGINT AS key,
                         (hash(hash(range, {shape.seed}) // 11) % 100000) / 100 AS value
                  FROM range({shape.lines})) TO '{partial}'""")
        partial.rename(path)
    return path


def replay_command(log: Path, output: Path) -> list[str]:
    return [os.environ["TICKSET_BIN"], "replay", str(log), *QUERY, "-o", str(output)]


def time_tickset(log: Path, output: Path) -> float:
    start = time.perf_counter()
    subprocess.run(replay_command(log, output), check=True, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def time_duckdb(log: Path, output: Path, last_lines: str) -> float:
    """In this process, so DuckDB pays nothing to start."""
    start = time.perf_counter()
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        query = FINAL_ANSWER.format(last_lines=last_lines.format(log=log), output=output)
        connection.execute(query)
    return time.perf_counter() - start


def peak_megabytes(log: Path, output: Path) -> float:
    """Read from /proc while it runs: a child's ru_maxrss starts from its parent's."""
    peak = 0
    with subprocess.Popen(replay_command(log, output), stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                if line.startswith("VmHWM:"):
                    peak = int(line.split()[1])
            time.sleep(0.002)
    return peak * 1024 / 1e6


def check_equal(ours: Path, theirs: Path) -> None:
    """Keys and counts are equal. DuckDB's sums round as they go, so those are only close."""
    with ours.open() as left, theirs.open() as right:
        for a, b in zip(csv.DictReader(left), csv.DictReader(right), strict=True):
            is_close = math.isclose(float(a["s"]), float(b["s"]), rel_tol=1e-9)
            if (a["key"], a["n"]) != (b["key"], b["n"]) or not is_close:
                raise SystemExit(f"The results differ: {a} against {b}")


def compare(directory: Path, shape: Shape, extension: str, repeat: int) -> None:
    log = write_log(directory, shape, extension)
    ours, theirs = directory / "tickset.csv", directory / "duckdb.csv"
    rounds = [
        [time_tickset(log, ours), *(time_duckdb(log, theirs, form) for form in LAST_LINES)]
        for _ in range(repeat)
    ]
    check_equal(ours, theirs)
    tickset, *forms = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(
        f"{extension:8} tickset {tickset:.3f} s, DuckDB {min(forms):.3f} s "
        f"(its other form {max(forms):.3f} s): {min(forms) / tickset:.2f}x"
    )


def measure_memory(directory: Path, shape: Shape, extension: str) -> None:
    """With few ids, so that the shorter log already has all of its live rows."""
    for lines in (shape.lines // 10, shape.lines):
        log = write_log(
            directory, Shape(lines, shape.ids // 10, shape.keys // 10, shape.seed), extension
        )
        megabytes = peak_megabytes(log, directory / "tickset.csv")
        print(f"{extension:8} {lines:>11,} lines over {shape.ids // 10:,} ids: {megabytes:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=["csv", "parquet", "start-up", "memory"])
    parser.add_argument("--lines", type=int, default=10_000_000)
    parser.add_argument("--ids", type=int, default=1_000_000)
    parser.add_argument("--keys", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--repeat", type=int, default=5, help="the median of these runs counts")
    parser.add_argument("--keep", type=Path, help="a directory that keeps the logs between runs")
    options = parser.parse_args()
    shape = Shape(options.lines, options.ids, options.keys, options.seed)

    with tempfile.TemporaryDirectory() as scratch:
        directory = options.keep or Path(scratch)
        directory.mkdir(parents=True, exist_ok=True)
        print(f"{shape}, DuckDB {duckdb.__version__}, {os.cpu_count()} cores")
        for part in options.parts or ["csv", "parquet", "start-up", "memory"]:
            if part == "start-up":
                log = write_log(directory, Shape(10, 5, 2, shape.seed), "csv")
                times = [time_tickset(log, directory / "tickset.csv") for _ in range(21)]
                print(f"ten lines: {statistics.median(times) * 1000:.0f} ms")
            elif part == "memory":
                measure_memory(directory, shape, "csv")
                measure_memory(directory, shape, "parquet")
            else:
                compare(directory, shape, part, options.repeat)


if __name__ == "__main__":
    main()
