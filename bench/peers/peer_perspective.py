"""Perspective on the keyed route: an indexed table under a flat grouped view.

Ticks arrive as Arrow. Nothing reads the changed result rows, which spares it that part of the span.
"""

from collections.abc import Callable
from typing import Any

import perspective
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from job import Job, Workload
from playback import play

FUNCTIONS = {"std": "stddev", "count_distinct": "distinct count"}


def to_stream(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write(table)
    return bytes(sink.getvalue())


def with_inputs(workload: Workload, rows: pa.Table) -> pa.Table:
    """A view aggregates a column in one way only, so each aggregate gets its own copy."""
    inputs = {a["function"]: rows[(a["columns"] or ["id"])[0]] for a in workload["aggregates"]}
    weights = [name for a in workload["aggregates"] for name in a["columns"][1:]]
    return pa.table({name: rows[name] for name in ["id", *workload["keys"], *weights]} | inputs)


def make_view(workload: Workload, table: Any) -> Any:
    aggregates: dict[str, Any] = {}
    for aggregate in workload["aggregates"]:
        name = aggregate["function"]
        weights = aggregate["columns"][1:]
        aggregates[name] = ("weighted mean", weights) if weights else FUNCTIONS.get(name, name)
    return table.view(
        group_by=workload["keys"],
        columns=list(aggregates),
        aggregates=aggregates,
        group_rollup_mode="flat",
    )


def with_sample_deviation(result: pa.Table) -> pa.Table:
    """Perspective's deviation is the population's."""
    if "std" not in result.column_names:
        return result
    count = result["count"].cast(pa.float64())
    sample = pc.multiply(result["std"], pc.sqrt(pc.divide(count, pc.subtract(count, 1))))
    return result.drop_columns("std").append_column("std", sample)


def main(job: Job) -> None:
    client = perspective.Server().new_local_client()
    table: Any = None
    view: Any = None

    def prepare(upserts: pa.Table, deletes: pa.Table) -> Callable[[], None]:
        rows = to_stream(with_inputs(job.workload, upserts))
        ids = to_stream(deletes.select(["id"]))

        def apply() -> None:
            nonlocal table, view
            if table is None:
                table = client.table(rows, index="id")
                view = make_view(job.workload, table)
            elif len(upserts):
                table.update(rows)
            if len(deletes):
                table.remove(ids)
            view.num_rows()  # Returns only once the view is up to date.

        return apply

    outcome = play(job, prepare)
    result = pa.ipc.open_stream(view.to_arrow()).read_all()
    pq.write_table(with_sample_deviation(result), job.result)
    job.answer(outcome)


if __name__ == "__main__":
    main(Job.from_command_line())
