"""tickset.spark on two executor processes, beside one table in this process."""

import base64
import doctest
import random
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest
import tickset
import tickset.spark
from pyspark import TaskContext
from pyspark.sql import SparkSession

ROOT = Path(__file__).parents[2]
AGGREGATES = [
    *["count()", "count(x)", "count_if(n > 0)", "abs_sum(x)", "sum(x)", "sum(n)", "sum(m)"],
    *["avg(x)", "var(x)", "std(m)", "var_pop(n)", "std_pop(x)", "wsum(x, n)", "wavg(m, x)"],
    *["min(s)", "max(x)", "median(m)", "quantile(x, 0.9)", "approx_quantile(x, 0.25)"],
    *["count_distinct(s)", "distinct(n)", "unique(s)", "bitmap(id)", "bitmap64(id * id)"],
    *["first(s, n)", "last(x, t)", "list(n, t)", "arg_min(id, n)", "arg_max(s, x)"],
    "max(n) - min(n)",
]


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_WORKER_DIR", str(tmp_path_factory.mktemp("workers")))
        settings = {
            "spark.master": "local-cluster[2,1,1024]",
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.sql.shuffle.partitions": "3",
            "spark.sql.adaptive.coalescePartitions.enabled": "false",
            "spark.sql.execution.arrow.maxRecordsPerBatch": "300",
            "spark.sql.session.timeZone": "Asia/Tokyo",
        }
        with SparkSession.builder.config(map=settings).getOrCreate() as session:
            yield session


@pytest.fixture(scope="module")
def lines():
    draw = random.Random(1)

    def maybe(value):
        return value if draw.random() < 0.9 else None

    return pa.Table.from_pylist(
        [
            {
                "line": line,
                "op": draw.choice(["insert", "update", "delete"]),
                "id": draw.randrange(1500),
                "the key": maybe(draw.choice([0.0, -0.0, float("nan"), 1.5, 7.0])),
                "x": maybe(draw.uniform(-1, 1) * 10.0 ** draw.randrange(-30, 30)),
                "n": maybe(draw.randrange(-9, 9)),
                "m": maybe(Decimal(draw.randrange(10**12)) / 100),
                "s": maybe(draw.choice("abc") * draw.randrange(40)),
                "t": datetime(2024, 1, 1, tzinfo=UTC) + timedelta(hours=draw.randrange(60)),
            }
            for line in range(4000)
        ]
    )


def bits(table):
    """repr tells -0.0 from 0.0, and gives every digit."""
    return sorted(repr([*row.values()]) for row in pa.table(table).to_pylist())


def on_one_machine(lines, query, id=(), op=None):
    zoned = pa.field("t", pa.timestamp("us", "Asia/Tokyo"))
    table = tickset.Table(lines.schema.set(lines.schema.get_field_index("t"), zoned), id=id)
    view = table.group_by(**query, mergeable=True)
    table.tick(lines, op=op)
    assert len(view) > 0
    return pa.table(view)


def assert_same(frame, expected):
    result = frame.toArrow()
    assert bits(result) == bits(expected.cast(result.schema))


@pytest.mark.parametrize("partitions", [1, 5])
def test_every_aggregate_has_the_same_bits_however_rows_are_partitioned(spark, lines, partitions):
    query = {"by": '"the key"', "agg": AGGREGATES}
    frame = spark.createDataFrame(lines).repartition(partitions)
    assert_same(tickset.spark.group_by(frame, **query), on_one_machine(lines, query))


def test_expressions_and_filters_apply_before_and_after_the_merge(spark, lines):
    query = {
        "with_": "day=time_bucket('1d', t)",
        "where": "n > 0",
        "by": "day,s",
        "agg": "mean=sum(x) / count()",
        "having": "count() > 4",
    }
    frame = spark.createDataFrame(lines).repartition(4)
    assert_same(tickset.spark.group_by(frame, **query), on_one_machine(lines, query))


def test_a_keyed_log_in_any_order_leaves_the_same_rows(spark, lines):
    query = {"by": '"the key"', "agg": AGGREGATES}
    log = spark.createDataFrame(lines).repartition(4, "x")
    result = tickset.spark.replay(log, **query, id="id", order="line", op="op")
    assert_same(result, on_one_machine(lines, query, id="id", op="op"))


def test_a_task_that_fails_half_way_is_not_counted_twice(spark, lines, tmp_path):
    def fail_once(batches):
        task = TaskContext.get()
        for number, batch in enumerate(batches):
            if number == 2 and task.attemptNumber() == 0:
                (tmp_path / str(task.partitionId())).touch()
                raise RuntimeError("a lost task")
            yield batch

    frame = spark.createDataFrame(lines).repartition(2)
    query = {"by": "n", "agg": ["count()", "sum(x)"]}
    result = tickset.spark.group_by(frame.mapInArrow(fail_once, frame.schema), **query)
    assert_same(result, on_one_machine(lines, query))
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("rows", [0, 1000])
def test_with_no_key_there_is_always_one_row(spark, rows):
    assert tickset.spark.group_by(spark.range(rows), agg="count()").collect() == [(rows,)]


def test_mistakes_are_raised_before_any_task(spark):
    with pytest.raises(ValueError, match="a column to order them by"):
        tickset.spark.group_by(spark.range(1), agg="first(id)")
    with pytest.raises(LookupError, match="'id'"):
        tickset.spark.group_by(spark.range(1), agg="sum(idd)")


def test_the_manual(spark):
    page = str(ROOT / "docs/scaling.md")
    failures, examples = doctest.testfile(page, module_relative=False, globs={"spark": spark})
    assert failures == 0 < examples


def test_sparks_own_roaring_reads_the_bitmaps(spark):
    ids = spark.range(300_000).where("id % 7 = 0 OR id BETWEEN 70000 AND 200000 OR id = 299998")
    users = tickset.spark.group_by(ids, agg="users=bitmap(id)")
    text = users.selectExpr("base64(users)").first()[0]
    java = spark.sparkContext._jvm
    bitmap = java.org.roaringbitmap.RoaringBitmap()
    bitmap.deserialize(
        java.java.io.DataInputStream(java.java.io.ByteArrayInputStream(base64.b64decode(text)))
    )
    assert bitmap.getCardinality() == ids.count()
    assert [bitmap.contains(id) for id in (7, 8, 100_001, 299_998)] == [True, False, True, True]
