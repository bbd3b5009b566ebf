"""What the peers that are driven from Python share."""

import itertools
import resource
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from job import Job, Outcome

FEWEST_TICKS = 4
LOAD_REPEATS = 3

Result = TypeVar("Result")


def read_ticks(job: Job) -> Iterator[tuple[pa.Table, pa.Table]]:
    """The upserts and the deletes of each tick, the load first."""
    log = pa.ipc.open_file(pa.OSFile(job.log))
    batches = (log.get_batch(i) for i in range(log.num_record_batches))
    for _, pieces in itertools.groupby(batches, lambda batch: batch["tick"][0].as_py()):
        lines = pa.Table.from_batches(pieces)
        is_delete = pc.equal(lines["op"], "delete")
        cells = lines.drop_columns(["tick", "op"]).combine_chunks()
        yield cells.filter(pc.invert(is_delete)), cells.filter(is_delete)


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def play(job: Job, prepare: Callable[[pa.Table, pa.Table], Callable[[], None]]) -> Outcome:
    """Times the load and the ticks. `prepare` converts a tick, and returns what applies it."""
    before = resident_bytes()
    times: list[int] = []
    for upserts, deletes in read_ticks(job):
        apply = prepare(upserts, deletes)
        start = time.perf_counter_ns()
        apply()
        times.append(time.perf_counter_ns() - start)
        if len(times) > FEWEST_TICKS and sum(times[1:]) > job.tick_seconds * 1e9:
            break
    pa.default_memory_pool().release_unused()
    return Outcome(times[0], times[1:], resident_bytes() - before)


def time_load(
    job: Job, group: Callable[[], Result], to_arrow: Callable[[Result], pa.Table]
) -> None:
    """Answers with the fastest of a few runs of `group`, which leaves its result in memory."""
    times = []
    for _ in range(LOAD_REPEATS):
        start = time.perf_counter_ns()
        result = group()
        times.append(time.perf_counter_ns() - start)
        table = to_arrow(result)
        del result
    pq.write_table(table, job.result, compression="none", use_dictionary=False)
    job.answer(Outcome(min(times)))
