import random

import pyarrow as pa
import pyroaring
import pytest
import tickset

SCHEMA = {"id": "BIGINT", "k": "VARCHAR", "n": "BIGINT", "b": "BLOB"}
BITMAPS = ["bitmap(n)", "bitmap64(n * n)", "bitmap_or(b)", "bitmap_and(b)"]


def mergeable(agg, rows=(), **source):
    table = tickset.Table(SCHEMA, **source)
    view = table.group_by("k", agg, mergeable=True)
    table.tick(list(rows))
    return table, view


def random_rows(draw, count):
    def row(id):
        ids = pyroaring.BitMap([3, *draw.sample(range(12), 10), draw.randrange(2**32)])
        cell = ids.serialize() if draw.random() < 0.9 else None
        return {"id": id, "k": draw.choice("abc"), "n": draw.randrange(9) * 70_000, "b": cell}

    return [row(id) for id in range(count)]


@pytest.mark.parametrize("source", [{}, {"id": "id"}])
@pytest.mark.parametrize("seed", range(10))
def test_merged_bitmaps_are_those_of_all_rows(source, seed):
    draw = random.Random(seed)
    rows = random_rows(draw, draw.choice([4, 20, 200]))
    _, merged = mergeable(BITMAPS, **source)
    for part in range(3):
        merged.merge(pa.table(mergeable(BITMAPS, rows[part::3], **source)[1].states()))
    assert merged.snapshot().to_list() == mergeable(BITMAPS, rows)[1].snapshot().to_list()


def test_rows_of_its_own_can_leave_a_view_that_has_merged_others():
    rows = random_rows(random.Random(0), 90)
    table, view = mergeable(BITMAPS, rows[:80], id="id")
    view.merge(mergeable(BITMAPS, rows[80:], id="id")[1].states())
    table.tick(delete=rows[:80])
    assert view.snapshot().to_list() == mergeable(BITMAPS, rows[80:])[1].snapshot().to_list()


def test_a_merge_is_a_tick_for_having_rollups_and_listeners():
    table = tickset.Table(SCHEMA)
    view = table.group_by("k", "twice=2 * count()", having="count() > 1", mergeable=True)
    total = view.group_by(agg="total=sum(twice)")
    seen = []
    view.listen(lambda changes: seen.extend(changes.added))
    table.tick([{"id": 1, "k": "a", "n": 1, "b": None}])
    view.merge(view.states())
    assert seen == [{"k": "a", "twice": 4}] and total.get() == {"total": 4}


def test_an_error_travels_with_its_state():
    _, merged = mergeable("bitmap(n)")
    merged.merge(mergeable("bitmap(n)", [{"id": 1, "k": "a", "n": -2, "b": None}])[1].states())
    with pytest.raises(RuntimeError, match="not -2"):
        merged.snapshot()


def test_states_of_another_query_are_refused():
    rows = random_rows(random.Random(0), 3)
    with pytest.raises(ValueError, match="another query"):
        mergeable("sum(n)")[1].merge(mergeable("sum(id)", rows)[1].states())


def test_a_table_over_its_memory_limit_refuses_every_call():
    table, view = mergeable("list(id, n)", memory_limit=1_000_000)
    rows = [{"id": id, "k": "a", "n": id, "b": None} for id in range(100_000)]
    with pytest.raises(MemoryError, match="state of list"):
        for first in range(0, len(rows), 1000):
            table.tick(rows[first : first + 1000])
    for call in [table.tick, view.snapshot, view.changes, view.states, view.__len__]:
        with pytest.raises(MemoryError, match="state of list"):
            call()
