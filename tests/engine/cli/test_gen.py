"""`tickset gen`: the shape of each log, and that the printed command replays it."""

import collections
import math
import shlex

import pyarrow as pa
import pytest

# At --scale 0.01: rows and groups after the load, and the ops of a tick.
WORKLOADS = {
    "append-few": (1_000, 10, {"insert": 1_000}),
    "append-strings": (1_000, None, {"insert": 1_000}),
    "modify-values": (100_000, 1_000, {"update": 100}),
    "modify-keys": (100_000, 1_000, {"update": 100}),
    "window": (50_000, None, {"insert": 100, "delete": 100}),
    "extremes": (20_000, 100, None),
    "sparse": (200_000, 100_000, {"update": 2}),
    "book": (10_000, 2_000, None),
}
KEYS = ("key", "symbol", "side", "price")


def generate(program, workload, scale):
    program.run(f"gen {workload} --scale {scale} --ticks 20 -o lines.arrow")
    return pa.ipc.open_file(program.directory / "lines.arrow").read_all().to_pylist()


def key_of(line):
    return tuple(line[name] for name in KEYS if name in line)


def live_rows(lines):
    """Asserts on the way that every line fits the rows before it."""
    live = {}
    for line in lines:
        assert (line["id"] in live) == (line["op"] != "insert")
        live[line["id"]] = line
        if line["op"] == "delete":
            del live[line["id"]]
    return list(live.values())


@pytest.mark.parametrize("workload", WORKLOADS)
def test_log_has_the_stated_shape(workload, program):
    rows, groups, ops = WORKLOADS[workload]
    lines = generate(program, workload, scale=0.01)
    load, ticks = lines[:rows], lines[rows:]

    assert {(line["tick"], line["op"]) for line in load} == {(0, "insert")}
    assert groups is None or len(set(map(key_of, load))) == groups
    assert sorted({line["tick"] for line in ticks}) == list(range(1, 21))
    assert len({(line["tick"], line["id"]) for line in ticks}) == len(ticks)
    counts = collections.Counter(line["op"] for line in ticks)
    if ops is None:
        assert set(counts) == {"insert", "update", "delete"}
    else:
        assert counts == {op: 20 * count for op, count in ops.items()}
    assert live_rows(lines)


@pytest.mark.parametrize(
    "workload, changed, kept", [("modify-values", "value", "key"), ("modify-keys", "key", "value")]
)
def test_a_modify_changes_only_its_column(workload, changed, kept, program):
    last = {}
    for line in generate(program, workload, scale=0.001):
        if line["op"] == "update":
            assert line[kept] == last[line["id"]][kept]
            assert line[changed] != last[line["id"]][changed]
        last[line["id"]] = line


def test_the_seed_decides_the_log(program):
    logs = []
    for seed in (7, 7, 8):
        program.run(f"gen book --scale 0.01 --ticks 20 --seed {seed} -o log.csv")
        logs.append((program.directory / "log.csv").read_bytes())
    assert logs[0] == logs[1] != logs[2]


@pytest.mark.parametrize(
    "workload, name",
    list(
        zip(
            WORKLOADS, ["a.csv", "it's a.tsv", "-a.jsonl", "a.parquet", "a.arrow"] * 2, strict=False
        )
    ),
)
def test_the_printed_command_replays_the_log(workload, name, program):
    live = live_rows(generate(program, workload, scale=0.001))
    printed = program.run(f"gen {workload} --scale 0.001 --ticks 20 --output={shlex.quote(name)}")
    result = program.run(printed.text.removeprefix("tickset ") + " --strict").rows
    assert len(result) == len(set(map(key_of, live)))
    if workload == "extremes":
        assert max(float(row["max"]) for row in result) == max(row["value"] for row in live)
    else:
        expected = math.fsum(row.get("quantity", row["value"]) for row in live)
        assert math.fsum(float(row["sum"]) for row in result) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("bok -o log.csv", "sparse, book"),
        ("book", "--output"),
        ("book -o log.xlsx", ".parquet"),
        ("book -o log.csv.gz", ".parquet"),
        ("book -o log.csv --scale 0", "above 0"),
        ("book -o log.csv --scale nan", "above 0"),
        ("book -o log.csv --scale 1e9", "at most 100"),
        ("book -o log.csv --seed -1", "--seed"),
        ("book -o log.csv --ticks 999999999999", "lines"),
    ],
)
def test_a_wrong_call_names_its_cause_and_writes_nothing(arguments, cause, program):
    assert cause in program.run(f"gen {arguments}", status=2).errors
    assert not list(program.directory.iterdir())
