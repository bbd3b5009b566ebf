"""Polars' count and sum by key, on whichever of its two engines is named after the job file."""

import os
import sys

from job import Job
from playback import read_ticks, time_load


def main(job: Job, engine: str) -> None:
    os.environ["POLARS_MAX_THREADS"] = str(job.threads)
    import polars as pl  # It sizes its pool on import.

    source = pl.DataFrame(next(read_ticks(job))[0]).select("key", "value").rechunk()
    query = source.lazy().group_by("key").agg(count=pl.len(), sum=pl.col("value").sum())
    time_load(job, lambda: query.collect(engine=engine), pl.DataFrame.to_arrow)


if __name__ == "__main__":
    main(Job.from_command_line(), sys.argv[2])
