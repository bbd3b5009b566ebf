"""What Python adds to a tick. Build the module first, with `./run build tickset_python`."""

import importlib
import os
import statistics
import sys
import time
from pathlib import Path

import duckdb

sys.path.insert(0, str(Path(os.environ["TICKSET_BUILD_DIR"]) / "python"))
tickset = importlib.import_module("tickset")

ROWS = """
    SELECT range AS id, hash(range, 1) % 10000 AS k, hash(range, 2) % 100000 / 100 AS x
    FROM range(2000000)"""


def report(label: str, ticks: list[object], schema: object) -> None:
    """The table only appends, so all of the library's work is the group-by's own tick."""
    table = tickset.Table(schema)
    view = table.group_by("k", ["count()", "sum(x)", "max(x)"])
    whole, inner = [], []
    for rows in ticks:
        start = time.perf_counter()
        table.tick(rows)
        whole.append(time.perf_counter() - start)
        inner.append(view.profile()["seconds"])
    python, native = statistics.median(whole), statistics.median(inner)
    print(f"{label:24}{python * 1e6:9.1f} us, of which {native * 1e6:7.1f} in the group-by")


def main() -> None:
    rows = duckdb.sql(ROWS).to_arrow_table().combine_chunks()
    few = rows.slice(0, 2000)
    report("10,000 rows of Arrow", rows.to_batches(10_000), rows.schema)
    report("one row of Arrow", few.to_batches(1), rows.schema)
    report("one dict", [[row] for row in few.to_pylist()], rows.schema)


if __name__ == "__main__":
    main()
