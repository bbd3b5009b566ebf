"""States that a release wrote still merge. The files are never written again."""

from pathlib import Path

import pyarrow as pa
import pytest
import tickset

STORED = Path(__file__).with_name("stored_states")
SCHEMA = {"id": "BIGINT", "k": "VARCHAR", "x": "DOUBLE", "d": "DECIMAL(20,2)", "s": "VARCHAR"}
AGGREGATES = [
    *(f"{name}(x)" for name in ["count", "sum", "abs_sum", "var", "min", "max", "median"]),
    *(f"{name}(s)" for name in ["min", "distinct", "unique"]),
    *(f"{name}(s, id)" for name in ["first", "last", "list", "arg_min", "arg_max"]),
    *(f"{name}(id)" for name in ["sum", "std", "bitmap", "bitmap64"]),
    *["count()", "count_if(x > 1)", "sum(d)", "wavg(x, id)", "approx_quantile(x, 0.9)"],
]
ROWS = [
    {"id": id, "k": "ab"[id % 2], "x": x, "d": None if x is None else id, "s": "é" * (id * 3)}
    for id, x in enumerate([0.1, 1e300, None, -1e-300, 2.5, 0.1, 7.0, float("inf")])
]
SOURCES = {"append": {}, "keyed": {"id": "id"}}


def view_of(rows, source):
    table = tickset.Table(SCHEMA, **SOURCES[source])
    view = table.group_by("k", AGGREGATES, mergeable=True)
    table.tick(rows)
    return view


@pytest.mark.parametrize("source", SOURCES)
def test_version_1(source):
    merged = view_of([], source)
    merged.merge(pa.ipc.open_file(STORED / f"1-{source}.arrow").read_all())
    assert repr(merged.snapshot().to_list()) == repr(view_of(ROWS, source).snapshot().to_list())
