"""What a log's lines mean, and what replay writes."""

import random
import shlex
from pathlib import Path

import pytest

KEYED = "--id id --op op --tick tick --verify"
MAX = 2**63 - 1


def log(lines):
    return "tick,op,id,key,value\n" + "\n".join(lines.split()) + "\n"


# Each is a kind of fault that incremental engines have had: a log, aggregates, and the changes.
KNOWN_FAULTS = {
    "a sum keeps the error of rows that left": (
        "1,I,1,a,1e17 1,I,2,a,3 2,D,1",
        "sum(value)",
        "1,insert,a,1e+17 2,update,a,3",
    ),
    "variance cancels": (
        "1,I,1,a,4e12 1,I,2,a,1 1,I,3,a,2 1,I,4,a,3 2,D,1 3,U,2,a,2 3,U,4,a,2",
        "var(value)",
        "1,insert,a,3.999999999996e+24 2,update,a,1 3,update,a,0",
    ),
    "infinities cannot be subtracted": (
        "1,I,1,a,2.5 2,I,2,a,inf 3,I,3,a,-inf 4,D,2 5,D,3",
        "sum(value)",
        "1,insert,a,2.5 2,update,a,inf 3,update,a,nan 4,update,a,-inf 5,update,a,2.5",
    ),
    "NaN makes min depend on order": (
        "1,I,1,a,2.5 1,I,2,a,NaN 1,I,3,b,NaN 1,I,4,b,2.5",
        "min(value) max(value)",
        "1,insert,a,2.5,nan 1,insert,b,2.5,nan",
    ),
    "a median overflows": (
        "1,I,1,a,2000000000 1,I,2,a,2000000002",
        "median(value::INTEGER)",
        "1,insert,a,2000000001",
    ),
    "null counts as zero": (
        "1,I,1,a,8 1,I,2,a, 2,D,1",
        "count() sum(value) avg(value) min(value)",
        "1,insert,a,2,8,8,8 2,update,a,1,,,",
    ),
    "the extreme goes stale": (
        "1,I,1,a,9 1,I,2,a,9 1,I,3,a,2 2,I,4,a,6 3,D,1 4,D,2",
        "max(value)",
        "1,insert,a,9 4,update,a,6",
    ),
    "a distinct set forgets repeats": (
        "1,I,1,a,70 1,I,2,a,70 1,I,3,a,71 2,D,1 3,D,2",
        "bitmap(value)",
        "1,insert,a,OjAAAAEAAAAAAAEAEAAAAEYARwA= 3,update,a,OjAAAAEAAAAAAAAAEAAAAEcA",
    ),
    "a row stays in its old group": (
        "1,I,1,a,5 1,I,2,a,1 1,I,3,b,2 2,U,1,b,7 3,U,2,b,1 3,U,3,a,2",
        "sum(value)",
        "1,insert,a,6 1,insert,b,2 2,update,a,1 2,update,b,9 3,update,a,2 3,update,b,8",
    ),
    "an emptied group lingers or never returns": (
        "1,I,1,a,3 2,D,1 3,I,2,a,1 4,D,2 4,I,3,a,2",
        "sum(value)",
        "1,insert,a,3 2,delete,a,3 3,insert,a,1 4,update,a,2",
    ),
    "changes are over-reported": (
        "1,I,1,a,5 1,I,2,a,6 2,U,1,a,5 3,U,1,a,4 3,U,2,a,7",
        "sum(value)",
        "1,insert,a,11",
    ),
    "a ratio is reported when only its terms change": (
        "1,I,1,a,5 2,I,2,a,5 3,I,3,a,8",
        "sum(value)/count()",
        "1,insert,a,5 3,update,a,6",
    ),
}


@pytest.mark.parametrize("fault", KNOWN_FAULTS)
def test_known_fault(program, fault):
    lines, aggregates, changes = KNOWN_FAULTS[fault]
    options = " ".join(f"--agg {aggregate}" for aggregate in aggregates.split())
    run = program.replay(log(lines), f"{KEYED} --by key {options} --emit changes")
    assert run.lines == changes.split()


def test_sum_that_does_not_fit_fails_only_where_it_is_written(program):
    lines = log(f"1,I,1,a,{MAX} 2,I,2,a,10 3,D,1")
    query = f"{KEYED} --by key --agg sum(value)"
    assert program.replay(lines, query).lines == ["a,10"]
    run = program.replay(lines, f"{query} --emit changes", status=1)
    assert run.lines == [f"1,insert,a,{MAX}"]
    assert "line 3" in run.errors
    assert "'a'" in run.errors


def test_without_a_key_there_is_always_one_row(program):
    query = f"{KEYED} --agg count() --agg sum(value) --emit changes"
    run = program.replay(log("1,D,1 2,I,1,a,3 3,D,1"), query)
    assert run.lines == ["1,insert,0,", "2,update,1,3", "3,update,0,"]
    assert program.replay("x\n", "--agg count() --emit changes").lines == ["1,insert,0"]


def test_unmatched_deletes_are_counted_or_refused(program):
    lines = log("1,I,1,a,5 1,I,2,a,6 2,D,1 3,D,1 3,D,99")
    query = f"{KEYED} --agg count() --agg sum(value)"
    run = program.replay(lines, query)
    assert run.lines == ["1,6"]
    assert "2 unmatched deletes" in run.errors
    assert "log.csv, line 5" in program.replay(lines, f"{query} --strict", status=1).errors


def test_compound_keys_do_not_collide(program):
    run = program.replay('a,b\nxy,z\nx,yz\nxyz,""\n"",xyz\n,xyz\n', "--by a,b --agg count()")
    assert run.lines == ['"",xyz,1', "x,yz,1", "xy,z,1", 'xyz,"",1', ",xyz,1"]


def test_op_alone_deletes_an_equal_row(program):
    lines = "op,k,x\n+I,a,1\n+I,a,1\n-U,a,1\n+U,a,5\n"
    assert program.replay(lines, "--op op --by k --agg sum(x) --verify").lines == ["a,6"]
    errors = program.replay(lines + "U,a,1\n", "--op op --agg sum(x)", status=1).errors
    assert "line 6" in errors
    assert "--id" in errors


def test_more_op_names(program):
    options = "--id id --op op --op-names new:insert,Gone:delete --agg count()"
    assert program.replay("op,id\nNEW,1\nnew,\nnew,2\ngone,\n", options).lines == ["2"]


def test_windows(program):
    lines = "at,x\n2025-01-01 10:00:00,1\n2025-01-01 10:04:00,2\n2025-01-01 10:06:00,4\n"
    assert program.replay(lines, "--last 1 --agg sum(x) --verify").lines == ["4"]
    assert program.replay(lines, "--last 5m --time at --agg sum(x) --verify").lines == ["6"]


def test_keep_empty_groups(program):
    query = f"{KEYED} --by key --agg count() --keep-empty-groups"
    assert program.replay(log("1,I,1,a,3 2,D,1"), query).lines == ["a,0"]


@pytest.mark.parametrize(
    ("options", "keys"),
    [("--sort s:desc", "dbca"), ("--sort S", "bcda"), ("--sort s:desc,k:desc --limit 2", "dc")],
)
def test_sort_puts_nulls_last_and_ties_by_key(program, options, keys):
    run = program.replay("k,x\nd,10\nc,9\nb,9\na,\n", f"--by k --agg s=sum(x) {options}")
    assert "".join(row["k"] for row in run.rows) == keys


def test_long_keys_sort_by_all_their_bytes(program):
    keys = [f"{'ab'[i % 2] * 20}{i * 7919 % 1000}" for i in range(1000)]
    run = program.replay("k\n" + "\n".join(keys), "--by k --sort k:desc --limit 700")
    assert run.lines == sorted(keys, reverse=True)[:700]


def test_changes_read_back_as_a_log(program):
    pick = random.Random(1)
    lines = " ".join(
        f"{i // 700},{pick.choice('UUD')},{pick.randrange(300)},k{pick.randrange(150)},{i / 8}"
        for i in range(30_000)
    )
    query = f"{KEYED} --by key --agg s=sum(value)"
    final = program.replay(log(lines), query)
    changes = program.run(f"replay log.csv {query} --emit changes")
    assert [row["tick"] for row in changes.rows] == sorted(
        (r["tick"] for r in changes.rows), key=int
    )
    assert len({(row["tick"], row["key"]) for row in changes.rows}) == len(changes.rows)
    read_back = "replay - --id key --op op --tick tick --strict --by key --agg s=sum(s)"
    assert program.run(read_back, stdin=changes.raw).text == final.text


def test_a_change_in_only_a_hidden_aggregate_is_not_emitted(program):
    query = f"{KEYED} --by key --agg count() --having sum(value)>0 --emit changes"
    assert program.replay(log("1,I,1,a,1 2,U,1,a,2"), query).lines == ["1,insert,a,1"]


def test_ticks_before_a_bad_line_are_emitted(program):
    query = f"{KEYED} --agg sum(value) --emit changes"
    run = program.replay(log("1,I,1,a,1 2,I,2,a,2 2,I,3,a,x"), query, status=1)
    assert run.lines == ["1,insert,1"]


def test_failure_leaves_the_old_output_file(program):
    old = program.write("out.csv", "old")
    query = f"{KEYED} --agg sum(value) --emit changes -o out.csv"
    program.replay(log("1,I,1,a,1 2,I,2,a,2 3,?,3,a,3"), query, status=1)
    assert old.read_text() == "old"
    assert sorted(path.name for path in program.directory.iterdir()) == ["log.csv", "out.csv"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--agg sum(valeu)", "'value'"),
        ("--agg summ(value)", "'sum'"),
        ("--agg count() --op po", "'op'"),
        ("--agg total=count() --sort totl", "'total'"),
        ("--agg count() --types value:DOUBEL", "DOUBLE"),
        ("--agg count() --emit chnges", "'changes'"),
        ("--agg count() --emit snapshot", "-o"),
        ("--agg count() --by op --emit changes", "--with"),
        ("--agg count() --tick tick --tick-rows 5", "--tick"),
        ("--agg count() --tick-rows 0", "--tick-rows"),
        ("--agg count() --last 5 --id id", "window"),
        ("--agg count() --input-format debezium", "--id"),
        ("--agg count() -o log.csv", "input"),
        ("--agg count() -o nowhere/out.csv", "nowhere"),
        ("--agg count() --watch", "terminal"),
        ("--agg count() missing.csv", "missing.csv"),
    ],
)
def test_wrong_call(program, options, message):
    assert message in program.replay(log("1,I,1,a,1"), options, status=2).errors


@pytest.mark.parametrize("command", ["replay", "profile"])
def test_example_in_the_help_runs(program, command):
    example = program.run(f"{command} --help").text.split("\n  tickset ")[1].split("\n\n")[0]
    examples = shlex.quote(str(Path(__file__).parents[3] / "examples"))
    run = program.run(example.replace("\\\n", "").replace("examples", examples))
    assert "10 lines in 5 ticks, 2 groups" in run.errors


def test_order_book(program, public_data):
    run = program.run(
        f"replay {public_data}/orderbook/bitstamp-2015-05-01-orders.csv --id id --op action "
        "--tick timestamp --by direction --agg orders=count() --agg volume=sum(volume) --verify"
    )
    assert run.text == "direction,orders,volume\nask,83,54570639170\nbid,102,107221138510\n"


def test_flights_as_r_wrote_them(program, public_data):
    query = "--by carrier --agg count(tailnum) --agg sum(dep_delay) --agg avg(air_time)"
    flights = public_data / "flights"
    from_csv = program.run(f"replay {flights}/flights-2000.csv {query} --where 'day <= 2'")
    first_days = "--where 'month = 1 AND day <= 2'"
    assert (
        program.run(f"replay {flights}/flights.parquet {query} {first_days}").text == from_csv.text
    )
    assert len(from_csv.lines) > 10


def test_threads_give_the_same_output(program):
    lines = (f"{i % 150_000},{i * 7 % 997},{i % 1013 / 100}\n" for i in range(300_000))
    program.write("log.csv", "id,key,x\n" + "".join(lines))
    query = "replay log.csv --id id --by key --agg sum(x*2) --agg median(x) --tick-rows 75000"
    alone = program.run(f"{query} --emit changes")
    assert len(alone.lines) > 3 * 997
    assert program.run(f"{query} --emit changes --threads 3").text == alone.text
