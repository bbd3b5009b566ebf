"""Pathway on the keyed route: an upsert session on its Python connector, one commit a tick.

Telemetry needs a licence key or a monitoring server, and both are unset here.
"""

import functools
import gc
import os
import threading
from collections.abc import Callable
from typing import Any

import pathway as pw
import pyarrow as pa
import pyarrow.parquet as pq
from job import Aggregate, Job
from playback import play

PYTHON_TYPES = {"int32": int, "int64": int, "double": float, "bool": bool, "string": str}


class Feed(pw.io.python.ConnectorSubject):  # type: ignore[misc]
    def __init__(self, job: Job) -> None:
        super().__init__(session_type="upsert")
        self.job = job
        self.result: dict[Any, dict[str, Any]] = {}
        self.tick_ended = threading.Semaphore(0)

    def run(self) -> None:
        outcome = play(self.job, self.prepare)
        pq.write_table(pa.Table.from_pylist(list(self.result.values())), self.job.result)
        self.job.answer(outcome)
        os._exit(0)  # Taking the dataflow apart is slow, and of no interest.

    def prepare(self, upserts: pa.Table, deletes: pa.Table) -> Callable[[], None]:
        # Pathway keeps the name `id` for itself.
        puts, removes = (t.rename_columns({"id": "row"}).to_pylist() for t in (upserts, deletes))

        def apply() -> None:
            while puts:
                self.next(**puts.pop())
            while removes:
                self.delete(**removes.pop())
            self.commit()
            self.tick_ended.acquire()

        return apply

    def on_change(self, key: Any, row: dict[str, Any], time: int, is_addition: bool) -> None:
        if is_addition:
            self.result[key] = row
        else:
            del self.result[key]


def median(values: tuple[float, ...]) -> float:
    return (values[(len(values) - 1) // 2] + values[len(values) // 2]) / 2


def reducer(aggregate: Aggregate, strict: bool) -> Any:
    """Pathway has no std, median or wavg, so those are expressions over its native reducers."""
    columns = [pw.this[name] for name in aggregate["columns"]]
    count = pw.reducers.count
    total = functools.partial(pw.reducers.sum, strict=strict)
    match aggregate["function"], columns:
        case "sum", [x] if x.name == "value":
            return total(x)
        case "avg", [x]:
            return total(x) / count()
        case "std", [x]:
            spread = total(x * x) - total(x) * total(x) / count()
            return pw.if_else(count() > 1, (spread / (count() - 1)) ** 0.5, None)
        case "median", [x]:
            return pw.udf(median, deterministic=True)(pw.reducers.sorted_tuple(x))
        case "wavg", [x, weight]:
            return total(x * weight) / pw.reducers.sum(weight)
        case function, _:
            return getattr(pw.reducers, function)(*columns)


def main(job: Job) -> None:
    pw.set_license_key(None)
    pw.set_monitoring_config(server_endpoint=None)
    gc.disable()  # It would walk the harness's own rows, on Pathway's time.
    columns = {"row": pw.column_definition(dtype=int, primary_key=True)}
    for field in pa.ipc.open_file(job.log).schema:
        if field.name not in ("tick", "op", "id"):
            columns[field.name] = pw.column_definition(dtype=PYTHON_TYPES[str(field.type)])
    feed = Feed(job)
    source = pw.io.python.read(feed, schema=pw.schema_builder(columns), autocommit_duration_ms=None)
    keys = [pw.this[name] for name in job.workload["keys"]]
    # The faster, running float sum misses a tick in which a group gains as many rows as it loses.
    strict = bool(job.workload["modified_columns"])
    aggregates = {a["function"]: reducer(a, strict) for a in job.workload["aggregates"]}
    result = source.groupby(*keys).reduce(*keys, **aggregates)
    pw.io.subscribe(result, feed.on_change, on_time_end=lambda _: feed.tick_ended.release())
    pw.run(monitoring_level=pw.MonitoringLevel.NONE, default_logging=False)


if __name__ == "__main__":
    main(Job.from_command_line())
