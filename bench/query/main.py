"""What expressions and the bitmap aggregates cost a row."""

import argparse
import json
import os
import shlex
import subprocess
import tempfile
from pathlib import Path

import duckdb

ROWS = """
    SELECT range AS id, hash(range, 1) % 100 AS k, (hash(range, 2) % 10000)::BIGINT AS qty,
           hash(range, 3) % 100000 / 100 AS price, price::DECIMAL(9, 2) AS cents,
           'sym' || hash(range, 4) % 500 AS sym, 1700000000000 + range * 10 AS ms,
           hash(range, 5) % 1000000 AS visitor
    FROM range({rows})"""

QUERIES = [
    "--by k --agg 'sum(price)'",
    "--by k --agg 'sum(price * qty)'",
    "--by k --agg 'sum(cents * qty)'",
    "--by k --agg 'sum(CASE WHEN qty > 5000 THEN price * 2 ELSE -price END)'",
    "--by k --agg 'sum(price)' --where 'price > 500 AND qty % 2 = 0'",
    """--by k --agg 'sum(price)' --where "sym IN ('sym1', 'sym2', 'sym3')" """,
    """--with "t=time_bucket('1m', epoch_ms(ms))" --by t --agg 'sum(price)'""",
    "--by k --agg 'count_distinct(visitor)'",
    "--by k --agg 'bitmap(visitor)'",
    "--by k --agg 'bitmap(visitor)' --last 1000000",
]

# Over rows that are bitmaps of about 100 ids, half of which leave again, in small and large groups.
BITMAP_ROWS = 20_000
BITMAP_QUERIES = [
    f"--with 'g=b % {groups}' --by g --agg '{function}(ids)' --last {BITMAP_ROWS // 2}"
    for function in ["bitmap_or", "bitmap_and"]
    for groups in [1000, 2]
]


def apply_seconds(log: Path, query: str) -> float:
    report = log.with_name("profile.json")
    command = [os.environ["TICKSET_BIN"], "profile", str(log), *shlex.split(query)]
    subprocess.run([*command, "--json", report], check=True, capture_output=True)
    return float(json.loads(report.read_text())["apply_seconds"])


def time_queries(log: Path, rows: int, queries: list[str]) -> None:
    for query in queries:
        seconds = min(apply_seconds(log, query) for _ in range(3))
        print(f"{seconds / rows * 1e9:6.1f} ns a row  {query}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "rows.parquet"
        duckdb.execute(f"COPY ({ROWS.format(rows=rows)}) TO '{log}'")
        time_queries(log, rows, QUERIES)

        bitmaps = log.with_name("bitmaps.parquet")
        query = f"--with 'b=id % {BITMAP_ROWS}' --by b --agg 'ids=bitmap(visitor)'"
        command = [os.environ["TICKSET_BIN"], "replay", str(log), *shlex.split(query)]
        subprocess.run([*command, "-o", bitmaps], check=True, capture_output=True)
        time_queries(bitmaps, min(rows, BITMAP_ROWS), BITMAP_QUERIES)


if __name__ == "__main__":
    main()
