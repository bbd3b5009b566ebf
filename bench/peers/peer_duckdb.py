"""DuckDB's count and sum by key, from a table of its own.

The result goes to another such table or to Arrow, whichever is named after the job file.
"""

import sys

import duckdb
import pyarrow as pa
from job import Job
from playback import read_ticks, time_load

QUERY = "SELECT key, count(*) AS count, sum(value) AS sum FROM source GROUP BY key"


def main(job: Job, destination: str) -> None:
    settings = {"threads": job.threads, "preserve_insertion_order": False}
    database = duckdb.connect(config={**settings, "autoinstall_known_extensions": False})
    database.register("log", next(read_ticks(job))[0])
    database.execute("CREATE TABLE source AS SELECT key, value FROM log")

    def take_table(_: object) -> pa.Table:
        result = database.table("result").to_arrow_table()
        database.execute("DROP TABLE result")
        return result

    if destination == "table":
        time_load(job, lambda: database.execute(f"CREATE TABLE result AS {QUERY}"), take_table)
    else:
        time_load(job, lambda: database.execute(QUERY).to_arrow_table(), lambda result: result)


if __name__ == "__main__":
    main(Job.from_command_line(), sys.argv[2])
