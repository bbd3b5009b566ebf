"""The bitmap aggregates, read back by pyroaring."""

import base64
import csv
import functools
import operator
import random

import pytest
from pyroaring import BitMap, BitMap64
from query_harness import each, lines, replay

KEYED = ["--op", "op", "--id", "id", "--verify"]


def decode(text, kind=BitMap):
    return kind.deserialize(base64.b64decode(text))


def encode(ids):
    return base64.b64encode(BitMap(ids).serialize()).decode()


def test_known_bytes():
    log = "id,day\n1,20190729\n2,20190729\n3,20190730\n4,20190801\n5,20190801\n"
    assert lines("--by", "day", "--agg", "bitmap(id)", log=log)[1:] == [
        "20190729,OjAAAAEAAAAAAAEAEAAAAAEAAgA=",
        "20190730,OjAAAAEAAAAAAAAAEAAAAAMA",
        "20190801,OjAAAAEAAAAAAAEAEAAAAAQABQA=",
    ]


def test_an_id_leaves_with_its_last_row():
    log = "t,op,id,v\n1,I,1,70\n1,I,2,70\n1,I,3,71\n2,D,1,\n3,D,2,\n4,D,3,\n4,I,4,71\n"
    changes = lines(*KEYED, "--tick", "t", "--agg", "bitmap(v)", "--emit", "changes", log=log)
    rows = [(tick, set(decode(cell))) for tick, _, cell in csv.reader(changes[1:]) if cell]
    assert rows == [("1", {70, 71}), ("3", {71})]


@pytest.mark.parametrize("value", [-2, 2**32 + 6])
def test_ids_are_not_cut_to_32_bits(value):
    log = f"op,id,v\nI,1,5\nI,2,{value}\n"
    done = replay(*KEYED, "--agg", "bitmap(v)", log=log)
    assert done.returncode == 1 and str(value) in done.stderr
    assert lines(*KEYED, "--agg", "bitmap(v)", log=log + "D,2,\n")[1] == encode([5])


def test_wide_ids():
    ids = [6, 2**32 + 6, 2**63 - 1]
    log = "v\n" + "".join(f"{id_}\n" for id_ in ids)
    cell = lines("--agg", "b=bitmap64(v)", log=log)[1]
    assert list(decode(cell, BitMap64)) == ids
    typed = lines("--types", "b:bitmap64", "--agg", "bitmap_or(b)", log=f"b\n{cell}\n")
    assert typed[1] == cell
    mixed = lines("--agg", "bitmap_or(b)", "--verify", log=f"b\n{cell}\n{encode([1])}\n")
    assert list(decode(mixed[1], BitMap64)) == [1, *ids]


def test_text_ids_point_to_count_distinct():
    done = replay("--agg", "bitmap(v)", log="v\nann\n")
    assert done.returncode != 0 and "count_distinct" in done.stderr


@pytest.mark.parametrize("use", ["bitmap_or(b)", "bitmap_and(b)", "sum(bitmap_count(b))"])
def test_damaged_bitmaps_are_errors(use):
    unsorted = bytes.fromhex("3a30000001000000000001001000000009000500")
    for damaged in [unsorted, BitMap([1, 2]).serialize()[:-1]]:
        done = replay("--agg", use, log=f"b\n{base64.b64encode(damaged).decode()}\n")
        assert done.returncode == 1 and "not a valid" in done.stderr


def test_random_changes_to_a_column_of_bitmaps():
    rng = random.Random(1)
    log, live, wanted = ["t,op,id,k,b"], {}, {}
    for tick in range(1, 150):
        for _ in range(rng.randint(1, 4)):
            id_, key = rng.randrange(12), rng.randrange(3)
            ids = {*rng.sample(range(6), rng.randint(0, 6)), *range(65000, rng.choice([0, 66000]))}
            if rng.random() < 0.3:
                log.append(f"{tick},D,{id_},,")
                live.pop(id_, None)
            else:
                log.append(f"{tick},U,{id_},{key},{encode(ids)}")
                live[id_] = key, ids
        groups = {key: [ids for k, ids in live.values() if k == key] for key, _ in live.values()}
        wanted[tick] = {
            key: [functools.reduce(combine, sets) for combine in (operator.or_, operator.and_)]
            for key, sets in groups.items()
        }

    aggregates = ["o=bitmap_or(b)", "a=bitmap_and(b)", "bitmap_count(o)", "bitmap_contains(a, 3)"]
    options = [*KEYED, "--tick", "t", "--by", "k", *each("--agg", aggregates), "--emit", "changes"]
    changes = list(csv.reader(lines(*options, log="\n".join(log))[1:]))
    state = {}
    for tick, groups in wanted.items():
        for _, op, key, union, common, count, has_three in [
            c for c in changes if c[0] == str(tick)
        ]:
            sets = [set(decode(union)), set(decode(common))]
            assert (int(count), has_three == "true") == (len(sets[0]), 3 in sets[1])
            assert (state.pop(int(key), None) == sets) == (op == "delete")
            if op != "delete":
                state[int(key)] = sets
        assert state == groups
