"""Distinct users a day, by tickset.spark and by Spark's own count(distinct), on two executors.

Run it as `./run extras python bench/spark/race.py`.
"""

import argparse
import importlib
import os
import tempfile
import time
from collections.abc import Callable

from pyspark.sql import DataFrame, SparkSession, functions

tickset_spark = importlib.import_module("tickset.spark")


def race(spark: SparkSession, folder: str, arguments: argparse.Namespace) -> None:
    spark.range(arguments.rows, numPartitions=2).selectExpr(
        f"pmod(xxhash64(id, 1), {arguments.users}) AS id",
        f"date_add(DATE '2024-01-01', int(pmod(xxhash64(id, 2), {arguments.days}))) AS active_date",
    ).write.parquet(folder)
    visits = spark.read.parquet(folder)
    jobs: dict[str, Callable[[], DataFrame]] = {
        "Spark count(distinct)": lambda: visits.groupBy("active_date").agg(
            functions.count_distinct("id")
        ),
        "tickset bitmap": lambda: tickset_spark.group_by(
            visits, "active_date", "bitmap_count(bitmap(id))"
        ),
    }
    answers = []
    for name, job in jobs.items():
        seconds = []
        for _ in range(arguments.repeat):
            start = time.perf_counter()
            answers.append(sorted(map(tuple, job().collect())))
            seconds.append(time.perf_counter() - start)
        print(f"{name}: {min(seconds):.1f} s", flush=True)
    if any(answer != answers[0] for answer in answers):
        raise SystemExit("The answers differ.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=50_000_000)
    parser.add_argument("--users", type=int, default=10_000_000)
    parser.add_argument("--days", type=int, default=30)
    parser.add_argument("--repeat", type=int, default=2, help="the fastest of these runs counts")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_WORKER_DIR=f"{folder}/workers")
        settings = {
            "spark.master": "local-cluster[2,1,6144]",
            "spark.executor.memory": "6g",
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.shuffle.partitions": "8",
        }
        with SparkSession.builder.config(map=settings).getOrCreate() as spark:
            race(spark, f"{folder}/visits", arguments)


if __name__ == "__main__":
    main()
