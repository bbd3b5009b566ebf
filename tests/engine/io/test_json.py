"""JSON Lines, and Debezium's change events."""

import csv
import json

import pytest

DEBEZIUM = "--input-format debezium --id id"
UNAVAILABLE = "__debezium_unavailable_value"


def lines(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def event(op, before=None, after=None, table="t", **source):
    return {"before": before, "after": after, "op": op, "source": {"table": table, **source}}


def with_schema(payload, *fields):
    parts = [{"field": part, "type": "struct", "fields": fields} for part in ("before", "after")]
    return {"schema": {"type": "struct", "fields": parts}, "payload": payload}


def replay(program, log, options, status=0):
    return program.replay(log, options, name="log.jsonl", status=status)


def test_members_may_be_nested_missing_or_late(program):
    log = lines(*[{"k": "a", "junk": [1, {}]}] * 20_000, None, {"k": "b", "in": {"x": 2.5}})
    run = replay(program, log, """--by k --agg count() --agg 'sum("in.x")'""")
    assert run.lines == ["a,20000,", "b,1,2.5"]


def test_large_ids_and_strings_of_digits_keep_their_identity(program):
    log = lines({"id": 2**64 + 1, "k": "007"}, {"id": 2**64 + 2, "k": "7"})
    assert replay(program, log, "--id id --by k --agg count()").lines == ["007,1", "7,1"]


@pytest.mark.parametrize("bad", ['{"x": 1', "[1]", '{"x": 1} 2', '{"x": tru}', '{"x": "a"}'])
def test_bad_line(program, bad):
    log = f'{{"x": 1}}\n\n{bad}\n'
    assert "log.jsonl, line 3" in replay(program, log, "--agg sum(x)", status=1).errors


def test_deep_nesting_is_harmless(program):
    log = '{"x": 1, "deep": ' + '{"a":' * 100_000 + "1" + "}" * 100_001 + "\n"
    assert replay(program, log, "--agg sum(x)").lines == ["1"]


def test_partial_events(program):
    log = lines(
        event("c", after={"id": 1, "k": "a", "x": 1}),
        event("c", after={"id": 2, "k": "a", "x": 2}),
        event("u", after={"id": 1, "k": "__debezium_unavailable_value", "x": 5}),
        event("d", before={"id": 2}),
        None,
        event("r", after={"id": 1, "k": "b", "x": 7}),
        event("u", before={"id": 1}, after={"id": 3, "k": "b", "x": 8}),
        event("t"),
    )
    run = replay(program, log, f"{DEBEZIUM} --by k --agg sum(x) --tick-rows 1 --emit changes")
    assert run.lines == [
        *["1,insert,a,1", "2,update,a,3", "3,update,a,7", "4,update,a,5"],
        *["5,delete,a,5", "5,insert,b,7", "6,delete,b,7", "7,insert,b,8", "8,delete,b,8"],
    ]


def test_decimals_need_a_scale(program):
    events = [event("c", after={"id": i, "x": x}) for i, x in enumerate(["BPs=", "5w==", "AMg="])]
    decimal = {
        "field": "x",
        "type": "bytes",
        "name": "org.apache.kafka.connect.data.Decimal",
        "parameters": {"scale": "2"},
    }
    query = f"{DEBEZIUM} --by id --agg sum(x)"
    answer = ["0,12.75", "1,-0.25", "2,2.00"]
    wrapped = [with_schema(payload, decimal) for payload in events]
    assert replay(program, lines(*wrapped), query).lines == answer
    assert replay(program, lines(*events), f"{query} --types x:DECIMAL(9,2)").lines == answer
    assert "scale" in replay(program, lines(*events), query, status=1).errors


def test_a_decimal_that_is_digits_and_base64_needs_an_option(program):
    log = lines(event("c", after={"id": 1, "x": "1200"}))
    query = f"{DEBEZIUM} --agg sum(x) --types x:DECIMAL(9,2)"
    assert "--decimals" in replay(program, log, query, status=1).errors
    assert replay(program, log, f"{query} --decimals digits").lines == ["1200.00"]
    assert replay(program, log, f"{query} --decimals base64").lines == ["-26590.20"]


@pytest.mark.parametrize("missing", [UNAVAILABLE, [UNAVAILABLE], {UNAVAILABLE: UNAVAILABLE}])
def test_an_unavailable_value_is_never_lost(program, missing):
    def run(*events, status=0):
        log = lines(event("c", after={"id": 1, "k": "big"}), *events).replace(": ", ":")
        return replay(program, log, f"{DEBEZIUM} --by id,k", status=status)

    assert run(event("u", after={"id": 1, "k": missing})).lines == ["1,big"]
    moved = {"id": 2, "k": missing}
    assert run(event("u", before={"id": 1, "k": "big"}, after=moved)).lines == ["2,big"]
    assert "REPLICA IDENTITY" in run(event("c", after=moved), status=1).errors


def test_numbers_that_one_double_would_merge_stay_apart_as_keys(program):
    log = '{"k": 1.00000000000000000001}\n{"k": 1.00000000000000000002}\n'
    assert len(replay(program, log, "--by k").lines) == 2
    log = '{"k": 0.50}\n{"k": 5e-1}\n{"k": 0.0}\n{"k": 0.30000000000000004}\n'
    assert replay(program, log, "--by k").lines == ["0", "0.30000000000000004", "0.5"]


def test_text_is_not_decoded_and_a_unit_can_be_given(program):
    text = '{"scale":2,"value":"BPs="}'
    log = lines(
        with_schema(event("c", after={"id": 1, "k": text}), {"field": "k", "type": "string"})
    )
    assert replay(program, log, f"{DEBEZIUM} --by k").rows == [{"k": text}]
    log = lines(event("c", after={"id": 1, "at": 1500}))
    run = replay(program, log, f"{DEBEZIUM} --by at --types at:TIMESTAMP_MS")
    assert run.lines == ["1970-01-01 00:00:01.5"]


def test_schema_explains_times_and_scaled_decimals(program):
    row = {"id": 1, "day": 20000, "at": 1_500_000, "x": {"scale": 2, "value": "BPs="}}
    log = lines(
        with_schema(
            event("c", after=row),
            {"field": "day", "type": "int32", "name": "io.debezium.time.Date"},
            {"field": "at", "type": "int64", "name": "io.debezium.time.MicroTimestamp"},
        )
    )
    run = replay(program, log, f"{DEBEZIUM} --by day,at --agg sum(x)")
    assert run.lines == ["2024-10-04,1970-01-01 00:00:01.5,12.75"]


def test_envelope_fields_are_columns(program):
    log = lines(*(event("c", after={"id": i}, txId=600 + i // 2) for i in range(3)))
    run = replay(program, log, f"{DEBEZIUM} --tick source.txId --agg count() --emit changes")
    assert run.lines == ["600,insert,2", "601,update,3"]


def test_second_table_needs_a_choice(program):
    log = lines(event("c", after={"id": 1}), event("c", after={"id": 1, "x": 4}, table="other"))
    errors = replay(program, log, f"{DEBEZIUM} --agg count()", status=1).errors
    assert "line 2" in errors
    assert "--table" in errors
    assert replay(program, log, f"{DEBEZIUM} --table other --agg sum(x)").lines == ["4"]


def test_flink_samples(program, public_data):
    with (public_data / "debezium/expected-sum-weight-by-name.csv").open() as file:
        expected = {row["name"]: float(row["sum_weight"]) for row in csv.DictReader(file)}
    paths = sorted((public_data / "debezium").glob("debezium-*.txt"))
    assert paths
    for path in paths:
        command = f"replay {path} {DEBEZIUM} --by name --agg w=sum(weight) --verify"
        if "replica-identity" in path.name:
            assert "line 16" in program.run(command, status=1).errors
        else:
            weights = {row["name"]: float(row["w"]) for row in program.run(command).rows}
            assert weights == pytest.approx(expected, rel=1e-6)
