"""Parquet and Arrow, in and out."""

import datetime
import decimal
import json

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

LOG = pa.table(
    {
        "op": pa.array([1, 1, 1, -1], pa.int8()),
        "id": [1, 2, 3, 2],
        "key": pa.array(["a", "b", None, None]).dictionary_encode(),
        "value": [1.5, 2.0, 4.0, None],
        "unused": [{"a": [1]}, None, {"a": []}, None],
    }
)
QUERY = "--id id --op op --by key --agg sum(value)"


def encode(table, form):
    sink = pa.BufferOutputStream()
    if form == "parquet":
        pq.write_table(table, sink, row_group_size=3)
    else:
        new_writer = pa.ipc.new_file if form == "arrow" else pa.ipc.new_stream
        with new_writer(sink, table.schema) as writer:
            writer.write_table(table, max_chunksize=3)
    return sink.getvalue().to_pybytes()


@pytest.mark.parametrize("form", ["parquet", "arrow", "arrows"])
def test_file_pipe_and_cut_off_file(program, form):
    log = encode(LOG, form)
    assert program.replay(log, QUERY, name=f"log.{form}").lines == ["a,1.5", ",4"]
    assert program.run(f"replay - {QUERY}", stdin=log).lines == ["a,1.5", ",4"]
    assert f"log.{form}" in program.replay(log[:-30], QUERY, name=f"log.{form}", status=1).errors


def test_stream_cut_between_batches(program):
    run = program.replay(encode(LOG, "arrows")[:-8], QUERY, name="log.arrows", status=1)
    assert "end marker" in run.errors


def test_parquet_text_must_be_utf8(program):
    table = pa.table({"k": pa.array([b"\xff\xfe"]).view(pa.string())})
    assert "UTF8" in program.replay(encode(table, "parquet"), "--by k", "a.parquet", 1).errors


def test_column_of_an_unusable_type_is_named(program):
    run = program.replay(encode(LOG, "parquet"), "--by unused --agg count()", "a.parquet", status=1)
    assert "'unused'" in run.errors


def test_unknown_op_is_named_by_its_row(program):
    log = encode(pa.table({"op": ["I"] * 4 + ["?"], "id": range(5)}), "parquet")
    run = program.replay(log, "--id id --op op --agg count()", "a.parquet", status=1)
    assert "a.parquet, row 5: column 'op'" in run.errors


def test_types_widen_across_files_and_formats(program):
    program.write("1.parquet", encode(pa.table({"x": pa.array([1], pa.int8())}), "parquet"))
    program.write("2.arrow", encode(pa.table({"x": [1000]}), "arrow"))
    program.write("3.csv", "x\n0.5\n")
    assert program.run("replay 1.parquet 2.arrow 3.csv --agg sum(x)").lines == ["1001.5"]


def test_column_with_no_values_has_no_type_to_clash(program):
    program.write("1.parquet", encode(pa.table({"k": [None]}), "parquet"))
    program.write("2.parquet", encode(pa.table({"k": ["007"]}), "parquet"))
    assert program.run("replay 1.parquet 2.parquet --by k --agg count()").lines == ["007,1", ",1"]


def test_output_keeps_types(program):
    table = pa.table(
        {
            "text": ['say "<a>"\n', "", None],
            "day": [datetime.date(1969, 12, 31)] * 3,
            "price": [decimal.Decimal("-0.05")] * 3,
            "x": [float("inf"), 0.1, None],
        }
    )
    program.write("log.parquet", encode(table, "parquet"))
    command = "replay log.parquet --by text,day,price --agg x=max(x) --agg all=distinct(text)"
    for name in ("out.parquet", "out.arrow", "out.jsonl"):
        program.run(f"{command} -o {name}")
    expected = table.append_column("all", pa.array([[table["text"][0].as_py()], [""], None]))
    expected = [expected.to_pylist()[i] for i in (1, 0, 2)]
    assert pq.ParquetFile(program.directory / "out.parquet").read().to_pylist() == expected
    assert pa.ipc.open_file(program.directory / "out.arrow").read_all().to_pylist() == expected
    piped = program.run(f"{command} --output-format arrow").raw
    assert pa.ipc.open_stream(piped).read_all().to_pylist() == expected
    as_json = (program.directory / "out.jsonl").read_text().splitlines()
    assert json.loads(as_json[1]) == expected[1] | {"day": "1969-12-31", "price": -0.05, "x": "inf"}


def test_every_flat_column_of_the_parquet_samples(program, public_data):
    paths = sorted((public_data / "parquet").glob("*.parquet"))
    paths.remove(public_data / "parquet/int96_from_spark.parquet")  # Which pyarrow misreads.
    assert paths
    for path in paths:
        fields = [field for field in pq.read_schema(path) if not pa.types.is_nested(field.type)]
        names = ",".join(f'"{field.name}"' for field in fields)
        program.run(f"replay {path} --by '{names}' --agg n=count() -o out.parquet")
        ours = pq.ParquetFile(program.directory / "out.parquet").read()
        theirs = pq.ParquetFile(path, coerce_int96_timestamp_unit="us").read()
        tables = duckdb.connect()
        tables.register("ours", ours)
        tables.register("theirs", theirs)
        counted = f"SELECT {names}, count(*) FROM theirs GROUP BY ALL"
        query = f"((FROM ours) EXCEPT ALL ({counted})) UNION ALL (({counted}) EXCEPT ALL FROM ours)"
        assert tables.sql(query).fetchall() == [], path.name


def test_spark_timestamps_are_those_that_its_authors_give(program, public_data):
    program.run(
        f"replay {public_data}/parquet/int96_from_spark.parquet --agg a=list(a) -o out.arrow"
    )
    times = pa.ipc.open_file(program.directory / "out.arrow").read_all()["a"][0].values
    assert [time.value for time in times] == [
        *[1704141296123456, 1704070800000000, 253402225200000000],
        *[1735599600000000, None, 9089380393200000000],
    ]
