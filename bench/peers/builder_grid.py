"""tickset's builder and Deephaven's two, on the builder grid. A change here is one key."""

import json
import tempfile
from pathlib import Path

from contestants import BUILD_DIR, java, run

DEEPHAVEN_BUILDERS = {"deephaven-bitmap": ["-DuseBitmap=true"], "deephaven-standard": []}


def time_tickset() -> dict[str, float]:
    """Nanoseconds a key by cell, of the fastest repetition."""
    with tempfile.NamedTemporaryFile() as out:
        options = ["--benchmark_filter=^AddKeys/", f"--benchmark_out={out.name}"]
        run([str(BUILD_DIR / "bin/builder_bench"), *options])
        runs = json.loads(Path(out.name).read_text())["benchmarks"]
    times: dict[str, float] = {}
    for repetition in (each for each in runs if each["run_type"] == "iteration"):
        _, slots, keys, pattern = repetition["name"].split("/")[:4]
        cell, time = f"{slots}/{keys}/{pattern}", repetition["real_time"] / int(keys)
        times[cell] = min(time, times.get(cell, time))
    return times


def time_deephaven(builder: str, cells: list[str]) -> dict[str, float]:
    printed = run([*java(DEEPHAVEN_BUILDERS[builder]), "BuilderDriver", *cells])
    lines = (line.partition(" ") for line in printed.splitlines())
    return {cell: float(time) for cell, _, time in lines if cell in cells}
