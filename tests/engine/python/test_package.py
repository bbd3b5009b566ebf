import doctest
import gc
import threading
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import duckdb
import pyarrow as pa
import pyroaring
import pytest
import tickset

ROOT = Path(__file__).parents[3]


def orders():
    table = tickset.Table({"id": "BIGINT", "k": "VARCHAR", "x": "INTEGER"}, id="id")
    return table, table.group_by("k", ["n=count()", "s=sum(x)"])


def rows(*cells):
    return [dict(zip(["id", "k", "x"], row, strict=True)) for row in cells]


def tuples(result):
    return [tuple(row.values()) for row in result]


def test_the_manual():
    failures, examples = doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False)
    assert failures == 0 < examples


def test_changes_stay_as_they_were_handed_out():
    table, view = orders()
    seen = []
    stop = view.listen(seen.append)
    table.tick(rows((1, "b", 5), (2, "a", 1)))
    first = pa.table(view)
    table.tick(rows((1, "b", 5)))
    assert table.tick(rows((2, "a", 7), (3, None, None)), delete=[{"id": 1}, {"id": 9}]) == 1
    stop()
    table.tick(rows((4, "c", 1)))
    del table, view
    gc.collect()

    assert tuples(first.to_pylist()) == tuples(seen[0].added) == [("a", 1, 1), ("b", 1, 5)]
    assert len(seen) == 2
    assert [tuples(part) for part in vars(seen[1]).values()] == [
        [(None, 1, None)],
        [("a", 1, 7)],
        [("a", 1, 1)],
        [("b", 1, 5)],
    ]


def test_a_change_in_a_helper_column_is_not_reported():
    table, _ = orders()
    spread = table.group_by(agg="max(x) - min(x)")
    table.tick(rows((1, "a", 1), (2, "a", 3)))
    table.tick(rows((1, "a", 2), (2, "a", 4)))
    assert not spread.changes()


def test_arrow_in_and_out():
    table, view = orders()
    table.tick(duckdb.sql("SELECT range AS ID, 'k' || range % 2 AS k, range AS x FROM range(5000)"))
    keys = pa.array(["k1", "k0", "k1"]).dictionary_encode()
    log = pa.record_batch({"op": ["u", "d", "u"], "id": [9, 0, 2], "k": keys, "x": [9, None, 0]})
    table.tick(log.slice(1), op="op")
    table.tick(delete=pa.table({"id": [1]}))
    result = view.snapshot()
    assert duckdb.from_arrow(result).fetchall() == [("k0", 2498, 6247498), ("k1", 2500, 6249999)]


def test_columns_of_nulls_and_unused_columns_of_any_type():
    table, view = orders()
    table.tick(pa.table({"unused": [{"a": 1}], "id": [1], "k": [None], "x": [2]}))
    assert tuples(view.snapshot()) == [(None, 1, 2)]
    with pytest.raises(TypeError, match="'k'"):
        table.tick(pa.table({"id": [1], "k": [{"a": 1}], "x": [2]}))


def test_every_type_comes_back_from_dicts_and_arrow():
    row = {
        "b": True,
        "u": 2**64 - 1,
        "f": 0.5,
        "d": Decimal("-1234567890123456789012345678901234.56"),
        "day": date(1969, 12, 31),
        "local": datetime(2020, 1, 2, 3, 4, 5, 6),
        "instant": datetime(2020, 1, 2, tzinfo=UTC),
        "s": "é",
        "raw": b"\0\xff",
    }
    arrays = {name: pa.array([v], pa.uint64() if name == "u" else None) for name, v in row.items()}
    table = tickset.Table(pa.table(arrays).schema)
    view = table.group_by(list(row), "all=list(day)")
    table.tick([row])
    table.tick(pa.table(arrays))
    wanted = {**row, "all": [row["day"]] * 2}
    assert view.snapshot().to_list() == pa.table(view).to_pylist() == [wanted]
    assert view.get(*row.values()) == wanted


@pytest.mark.parametrize(
    ("bad", "error", "message"),
    [
        (rows((2, "a", 2**31)), ValueError, "INTEGER column 'x' cannot hold 2147483648"),
        (rows((2, "a", 1.5)), ValueError, "cannot hold 1.5"),
        (rows((2, 7, 1)), ValueError, "VARCHAR column 'k'"),
        ([{"id": 2}], KeyError, "k"),
        ({"id": 2}, TypeError, "list of dicts"),
        (pa.table({"id": [2], "k": ["a"], "x": [1.5]}), ValueError, "would change"),
        (pa.table({"id": [2], "k": ["a"], "x": ["1"]}), ValueError, "VARCHAR, not INTEGER"),
        (pa.table({"id": [2], "key": ["a"], "x": [1]}), LookupError, "no column 'k'"),
    ],
)
def test_a_refused_tick_changes_nothing(bad, error, message):
    table, view = orders()
    table.tick(rows((1, "a", 5)))
    with pytest.raises(error, match=message):
        table.tick(bad, delete=[{"id": 1}])
    table.tick()
    assert tuples(view.snapshot()) == [("a", 1, 5)]


def test_a_cell_in_error_raises_until_its_row_leaves():
    table, _ = orders()
    view = table.group_by("k", "s=sum(x * x)")
    table.tick(rows((1, "a", 2**30), (2, "b", 2)))
    with pytest.raises(RuntimeError, match="k='a'"):
        view.snapshot()
    assert view.get("b") == {"k": "b", "s": 4}
    table.tick(delete=[{"id": 1}])
    assert view.get("a") is None and len(view.snapshot()) == 1


def test_bags_and_windows():
    schema = {"t": "TIMESTAMP", "x": "INT"}
    data = [{"t": datetime(2020, 1, 1, 0, minute), "x": minute} for minute in (1, 2, 9, 9)]
    for options, total in [
        ({"bag": True}, 21),
        ({"last": 3}, 20),
        ({"last": "5m", "time": "t"}, 18),
    ]:
        table = tickset.Table(schema, **options)
        view = table.group_by(agg="s=sum(x)")
        table.tick(data)
        assert view.get() == {"s": total}
    with pytest.raises(ValueError):
        table.tick(delete=data)


def test_all_listeners_run_and_none_may_tick():
    table, view = orders()
    sizes = []
    view.listen(lambda _: table.tick())
    view.listen(lambda _: sizes.append(len(view)))
    with pytest.raises(RuntimeError, match="within its own tick"):
        table.tick(rows((1, "a", 5)))
    assert sizes == [1]


def test_threads_take_turns():
    table, view = orders()
    totals = []

    def work(first):
        for start in range(first, first + 50_000, 1000):
            ids = range(start, start + 1000)
            table.tick(pa.table({"id": ids, "k": [str(i % 7) for i in ids], "x": [1] * 1000}))
            totals.append(sum(row["s"] for row in view.snapshot()))

    threads = [threading.Thread(target=work, args=(i * 50_000,)) for i in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(totals) == 150 and max(totals) == 150_000
    assert all(total % 1000 == 0 for total in totals)


def test_cells_stay_text_in_notebooks_and_terminals():
    table, view = orders()
    table.tick(rows((1, "<script>\x1b[2J", 5)))
    assert "&lt;script&gt;" in view._repr_html_() and "<script>" not in view._repr_html_()
    assert "\x1b" not in repr(view)


def test_profile():
    table, _ = orders()
    view = table.group_by("k", "count()", profile=True)
    table.tick(rows((1, "a", 5), (2, "a", 5), (3, "b", 5)))
    profile = view.profile()
    assert (profile["rows"], profile["added"], profile["hot_keys"]["k='a'"]) == (3, 2, 2)
    assert profile["phases"] and sum(profile["memory"].values()) > 0


def test_row_sets():
    marks = tickset.BitmapRandomBuilder(1000)
    marks.add_keys([7, 5000])
    marks.add_range(990, 5000)
    built = marks.build(excluded=tickset.RowSet([995]))
    assert built.ranges() == [(7, 7), (990, 994), (996, 999)]
    assert list(built) == list(pyroaring.BitMap.deserialize(built.to_roaring()))
    assert built - tickset.RowSet.from_ranges([(8, 2**62)]) == tickset.RowSet({7})
    with pytest.raises(RuntimeError):
        marks.build()
    with pytest.raises(ValueError):
        tickset.RowSet.from_roaring(built.to_roaring()[:-1])
