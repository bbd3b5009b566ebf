"""One workload at one size: its log, tickset's runs of it, and the peers'."""

import itertools
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import agreement
import pyarrow as pa
from contestants import BUILD_DIR, LOAD_THREADS, Peer, run
from job import Job, Outcome, Workload
from playback import LOAD_REPEATS

Figures = dict[str, Any]  # An entry of peers.json.

BENCH = str(BUILD_DIR / "bin/group_by_bench")
LOAD_PIECE_ROWS = 1 << 20
SLOW_PEER_TICK_SECONDS = 3
PEER_TIMEOUT_SECONDS = 600


def flags(options: dict[str, object], dash: str = "_") -> list[str]:
    return [f"--{k.replace('_', dash)}={v}" for k, v in options.items() if v is not None]


def describe(name: str, sizing: dict[str, object]) -> list[Workload]:
    workloads: list[Workload] = json.loads(run([BENCH, name, "--describe", *flags(sizing)]))
    return workloads


def summarise(outcome: Outcome, workload: Workload) -> Figures:
    """By the rules of group_by_bench, which gives tickset's figures."""
    ticks = len(outcome.tick_ns)
    warmup = workload["warmup_ticks"]
    if ticks < workload["ticks"]:
        warmup = min(warmup, ticks // 2)
    times = sorted(outcome.tick_ns[warmup:]) or [outcome.load_ns]
    changes = len(times) * workload["tick_changes"] if ticks else workload["rows"]
    return {
        "ns_per_change": sum(times) / changes,
        "p50_tick_us": times[len(times) // 2] / 1e3,
        "p99_tick_us": times[len(times) * 99 // 100] / 1e3,
        "max_tick_us": times[-1] / 1e3,
        "peak_bytes": outcome.peak_bytes,
        "load_seconds": outcome.load_ns / 1e9,
        "rows": workload["rows"],
        "ticks": ticks,
    }


class Heat:
    def __init__(self, name: str, sizing: dict[str, object], folder: Path) -> None:
        [self.workload] = describe(name, sizing)
        self.sizing = sizing
        self.folder = folder
        self.log = folder / "log.arrow"
        self.runs: dict[tuple[str, int], Figures] = {}
        self.results: dict[int, pa.Table] = {}  # tickset's, by the number of ticks.

    def run_tickset(self, route: str, ticks: int) -> Figures:
        if (route, ticks) in self.runs:
            return self.runs[route, ticks]
        figures, result = self.folder / "figures.json", self.folder / "ours.parquet"
        options = self.sizing | {"system": "tickset", "route": route, "json": figures}
        if route in LOAD_THREADS:
            options |= {"route": "operator", "repeat": LOAD_REPEATS, "threads": LOAD_THREADS[route]}
        if ticks != self.workload["ticks"]:
            options["ticks"] = ticks
        if ticks not in self.results:
            options["result"] = result
        run([BENCH, self.workload["name"], *flags(options)])
        if ticks not in self.results:
            self.results[ticks] = agreement.read_sorted(result, self.workload)
        self.runs[route, ticks] = json.loads(figures.read_text())[0] | {"route": route}
        return self.runs[route, ticks]

    def write_log(self) -> None:
        """Cuts what `tickset gen` writes into one batch a tick, and a few for the load."""
        uncut = self.folder / "uncut.arrow"
        gen = [str(BUILD_DIR / "bin/tickset"), "gen", self.workload["name"]]
        run([*gen, *flags(self.sizing, dash="-"), "-o", str(uncut)])
        lines = pa.ipc.open_file(pa.memory_map(str(uncut))).read_all()
        rows, step = self.workload["rows"], self.workload["tick_changes"] or 1
        cuts = [*range(0, rows, LOAD_PIECE_ROWS), *range(rows, len(lines) + 1, step)]
        with pa.ipc.new_file(str(self.log), lines.schema) as writer:
            for start, end in itertools.pairwise(cuts):
                writer.write(lines[start:end].combine_chunks())
        uncut.unlink()

    def run_peer(self, peer: Peer, setup: str) -> Figures:
        """Raises PeerFailure unless the peer ends with the result that tickset does."""
        if not self.log.exists():
            self.write_log()
        result, outcome = self.folder / "theirs.parquet", self.folder / "outcome.json"
        for stale in (result, outcome):
            stale.unlink(missing_ok=True)
        job = Job(
            workload=self.workload,
            route=peer.route,
            log=str(self.log),
            result=str(result),
            outcome=str(outcome),
            tick_seconds=SLOW_PEER_TICK_SECONDS,
            threads=LOAD_THREADS.get(peer.route, 1),
        )
        job_file = self.folder / "job.json"
        job_file.write_text(json.dumps(asdict(job)))
        run(peer.command(setup, job_file), cwd=self.folder, timeout=PEER_TIMEOUT_SECONDS)

        figures = summarise(Outcome(**json.loads(outcome.read_text())), self.workload)
        ours = self.run_tickset(peer.route, figures["ticks"])
        theirs = agreement.read_sorted(result, self.workload)
        agreement.check(self.results[figures["ticks"]], theirs, self.workload, peer.unchecked)
        return figures | {"setup": setup, "tickset_ns_per_change": ours["ns_per_change"]}
