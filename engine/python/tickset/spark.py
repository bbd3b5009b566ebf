"""Exact group-bys on Spark. Each partition is grouped alone, and its partial states are merged.

Spark schedules, shuffles and retries. The tickset package must be installed on every executor.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pyarrow as pa
from pyspark.sql import Column, DataFrame, functions
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
from pyspark.sql.types import StructType

from tickset import _native
from tickset._rows import Rows
from tickset._table import Table, Texts, View, listed

__all__ = ["group_by", "replay"]

# States are merged in ticks of about this size, so that few are held beside the groups.
_MERGED_BYTES = 64 << 20


def group_by(
    frame: DataFrame,
    by: Texts = (),
    agg: Texts = (),
    *,
    with_: Texts = (),
    where: str = "",
    having: str = "",
) -> DataFrame:
    """Groups the rows of `frame`. The arguments are those of Table.group_by.

    The result has the bits of a mergeable view on one machine, however `frame` is partitioned.
    """
    query = _Query([], listed(with_), where, listed(by), listed(agg), having)
    used = query.used_columns(frame)
    # A batch with no columns could not say how many rows it has.
    rows = frame.select(*map(_column, used)) if used else frame.select(functions.lit(True))
    return _Job(query, _schema(rows)).run(rows)


def replay(
    log: DataFrame,
    by: Texts = (),
    agg: Texts = (),
    *,
    id: Texts,
    order: str,
    op: str | None = None,
    with_: Texts = (),
    where: str = "",
    having: str = "",
) -> DataFrame:
    """Groups the rows that are live at the end of a keyed log.

    Each line replaces the row with its `id`, or does what the column `op` says. An id's lines apply
    by the column `order`, which should differ between them: ties go by the other columns' values.
    """
    query = _Query(listed(id), listed(with_), where, listed(by), listed(agg), having)
    used = query.used_columns(log)
    ids = _Query(query.id, [], "", [], ["count()"], "").used_columns(log)
    names = dict.fromkeys([*ids, order, *used, *([op] if op else [])])
    columns = [_column(name) for name in names]
    lines = log.select(*columns).repartition(*map(_column, ids)).sortWithinPartitions(*columns)
    return _Job(query, _schema(log.select(*map(_column, used))), op).run(lines)


@dataclass(frozen=True)
class _Query:
    id: list[str]
    with_: list[str]
    where: str
    by: list[str]
    agg: list[str]
    having: str

    def used_columns(self, frame: DataFrame) -> list[str]:
        clauses = self.with_, self.where, self.by, self.agg, self.having
        return _native.used_columns(frame.columns, self.id, *clauses)

    def view(self, table: Table) -> View:
        return table.group_by(
            self.by,
            self.agg,
            with_=self.with_,
            where=self.where,
            having=self.having,
            mergeable=True,
        )


@dataclass(frozen=True)
class _Job:
    """What is sent to the executors. A task keeps nothing, so a retry cannot count a row twice."""

    query: _Query
    schema: pa.Schema
    op: str | None = None

    def run(self, rows: DataFrame) -> DataFrame:
        # Planned here first, so that a mistake in the query is raised before any task starts.
        empty = self.query.view(self.table())
        state_type, result_type = _spark_type(empty.states()), _spark_type(empty.snapshot())
        states = rows.mapInArrow(
            lambda batches: _batches(self.combine(batches), state_type), state_type
        )
        keys = [_column(name) for name in states.columns[:-1]]
        return (states.repartition(*keys) if keys else states.repartition(1)).mapInArrow(
            lambda batches: _batches(self.merge(batches), result_type), result_type
        )

    def table(self) -> Table:
        return Table(self.schema, id=self.query.id)

    def combine(self, batches: Iterable[pa.RecordBatch]) -> Rows:
        table = self.table()
        # A keyed table stores its rows, so only those that are live at the end need grouping.
        view = None if self.query.id else self.query.view(table)
        for batch in batches:
            table.tick(batch, op=self.op)
        return (self.query.view(table) if view is None else view).states()

    def merge(self, batches: Iterable[pa.RecordBatch]) -> Rows:
        view = self.query.view(self.table())
        for states in _gathered(batches):
            view.merge(states)
        return view.snapshot()


def _gathered(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    waiting, size = [], 0
    for batch in batches:
        waiting.append(batch)
        size += batch.nbytes
        if size >= _MERGED_BYTES:
            yield pa.Table.from_batches(waiting)
            waiting, size = [], 0
    if waiting:
        yield pa.Table.from_batches(waiting)


def _column(name: str) -> Column:
    return functions.col("`" + name.replace("`", "``") + "`")


def _schema(frame: DataFrame) -> pa.Schema:
    """Timestamps are in the session's zone, which is where Spark's own days and hours begin."""
    zoned = pa.timestamp("us", frame.sparkSession.conf.get("spark.sql.session.timeZone"))
    return pa.schema(
        field.with_type(zoned) if getattr(field.type, "tz", None) else field
        for field in to_arrow_schema(frame.schema)
    )


def _spark_type(rows: Rows) -> StructType:
    return from_arrow_schema(pa.schema(rows), prefer_timestamp_ntz=True)


def _batches(rows: Rows, spark_type: StructType) -> Iterator[pa.RecordBatch]:
    schema = to_arrow_schema(spark_type)
    return (batch.cast(schema) for batch in pa.RecordBatchReader.from_stream(rows))
