"""Who races on which route, and how each is started."""

import functools
import importlib.util
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from job import PeerFailure

HERE = Path(__file__).resolve().parent
BUILD_DIR = Path(os.environ["TICKSET_BUILD_DIR"])
LOAD_THREADS = {"load": 1, "load-2-threads": 2}  # By route.

JVM_OPTIONS = [
    # A fixed heap on huge pages, touched beforehand, so that no tick waits for the kernel.
    *("-Xms8g", "-Xmx8g", "-XX:+UseTransparentHugePages", "-XX:+AlwaysPreTouch"),
    "-XX:+UseParallelGC",
    "--add-opens=java.base/java.nio=ALL-UNNAMED",
    "--add-exports=java.management/sun.management=ALL-UNNAMED",
    "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
    "-DConfiguration.rootFile=dh-defaults.prop",
    "-Dlogback.configurationFile=logback-minimal.xml",
    "-DBaseTable.validateUpdateOverlaps=false",
    "-DQueryTable.memoizeResults=false",
    # With the default of 1,024, large ticks allocate their blocks of previous values anew.
    "-Darray.recycler.capacity.default=65536",
]
SKIP_RUN_FIND = "-DChunkedOperatorAggregationHelper.skipRunFind=true"


@dataclass(frozen=True)
class Peer:
    name: str
    route: str
    # Its set-ups by name, as options or arguments. Each is run, and the fastest is reported.
    setups: dict[str, list[str]]
    # Only this many of them run unless all are asked for, since the rest gain little or lose.
    usual_setups: int | None = None
    # It needs microseconds a row, so it gets a smaller table and as many ticks as fit a budget.
    is_slow: bool = False
    # Aggregates that it is known to get wrong, and that are timed but not compared.
    unchecked: tuple[str, ...] = ()

    def command(self, setup: str, job_file: Path) -> list[str]:
        if self.name == "deephaven":
            return [*java(self.setups[setup]), "GroupByDriver", str(job_file)]
        script = HERE / f"peer_{self.name}.py"
        return [sys.executable, str(script), str(job_file), *self.setups[setup]]


PEERS = [
    Peer("deephaven", "operator", {"default": [], "skip-run-find": [SKIP_RUN_FIND]}),
    Peer(
        "deephaven",
        "keyed",
        {
            "last-by, skip-run-find": [SKIP_RUN_FIND],
            "last-by": [],
            "input-table": ["-DuseInputTable=true"],
            "input-table, skip-run-find": ["-DuseInputTable=true", SKIP_RUN_FIND],
        },
        usual_setups=1,
    ),
    # Its median of an even number of values can average a pair other than the middle one.
    Peer("perspective", "keyed", {"default": []}, is_slow=True, unchecked=("median",)),
    Peer("pathway", "keyed", {"default": []}, is_slow=True),
    *(
        Peer(name, route, {setup: [setup] for setup in setups})
        for name, setups in [("duckdb", ["table", "arrow"]), ("polars", ["in-memory", "streaming"])]
        for route in LOAD_THREADS
    ),
]


@functools.cache
def deephaven_class_path() -> str:
    """Compiles our drivers against the jars in Deephaven's wheel. No server is ever started."""
    package = importlib.util.find_spec("deephaven_server")
    if package is None or package.origin is None or shutil.which("javac") is None:
        raise PeerFailure("it needs the deephaven-server package and a JDK, 17 or later")
    jars = Path(package.origin).parent / "jars/*"
    classes = BUILD_DIR / "bench/deephaven-classes"
    sources = sorted(HERE.glob("deephaven/*.java"))
    run(["javac", "-proc:none", "-cp", str(jars), "-d", str(classes), *map(str, sources)])
    return f"{classes}:{jars}"


def java(options: list[str]) -> list[str]:
    return ["java", *JVM_OPTIONS, *options, "-cp", deephaven_class_path()]


def run(command: list[str], cwd: Path | None = None, timeout: float | None = None) -> str:
    """Returns what the command prints."""
    try:
        done = subprocess.run(command, cwd=cwd, timeout=timeout, capture_output=True, text=True)
    except subprocess.TimeoutExpired:
        raise PeerFailure(f"it did not finish in {timeout:.0f} s") from None
    if done.returncode != 0:
        print(done.stdout[-2000:], done.stderr[-4000:], sep="\n", file=sys.stderr)
        raise PeerFailure(f"{Path(command[0]).name} ended with status {done.returncode}")
    return done.stdout
