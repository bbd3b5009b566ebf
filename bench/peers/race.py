"""Runs tickset and its peers side by side, and checks that their results agree."""

import argparse
import sys
import tempfile
from pathlib import Path

import builder_grid
import report
from contestants import BUILD_DIR, LOAD_THREADS, PEERS, Peer
from heat import Figures, Heat, describe
from job import PeerFailure
from results import Results


def parse_arguments(workloads: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./run bench peers",
        description=__doc__,
        epilog="Figures of earlier runs with the same seed, scale and ticks are kept.",
    )
    add = parser.add_argument
    systems = ["tickset", *dict.fromkeys(peer.name for peer in PEERS)]
    add("--workload", nargs="+", choices=workloads, default=workloads, metavar="NAME")
    add("--peer", nargs="+", choices=systems, default=systems, help="tickset always runs")
    add("--route", nargs="+", choices=report.TITLES)
    add("--seed", type=int, default=1)
    add("--scale", type=float, default=1.0, help="multiplies the rows, groups and tick sizes")
    add("--ticks", type=int, help="after the load, in place of each workload's own number")
    add("--slow-rows", type=int, default=1_000_000, help="the most that a slow peer loads")
    add("--all-setups", action="store_true", help="also try Deephaven's slower keyed set-ups")
    add("--output", type=Path, default=BUILD_DIR.parent / "bench", help="the folder for results")
    arguments = parser.parse_args()
    if arguments.route is None:
        everything = arguments.workload == workloads
        arguments.route = [route for route in report.TITLES if everything or route != "builder"]
    return arguments


class Race:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.sizing = {name: getattr(arguments, name) for name in ("seed", "scale", "ticks")}
        self.results = Results(arguments.output.resolve(), self.sizing)
        self.failed = False

    def record(self, workload: str, route: str, system: str, figures: Figures) -> None:
        self.results.put(workload, route, system, figures)
        self.failed |= "failure" in figures
        note = figures.get("failure") or f"{report.number(figures['ns_per_change'])} ns a change"
        print(f"{workload}, {route}, {system}: {note}", file=sys.stderr)

    def run_peer(self, heat: Heat, peer: Peer) -> None:
        setups = list(peer.setups)[: None if self.arguments.all_setups else peer.usual_setups]
        try:
            runs = [heat.run_peer(peer, setup) for setup in setups]
            figures = min(runs, key=lambda run: run["ns_per_change"])
            figures["setups"] = {run["setup"]: run["ns_per_change"] for run in runs}
        except PeerFailure as failure:
            figures = {"failure": str(failure)}
        self.record(heat.workload["name"], peer.route, peer.name, figures)

    def run_workload(self, name: str, routes: list[str]) -> None:
        routes = [route for route in routes if route in self.arguments.route]
        peers = [p for p in PEERS if p.route in routes and p.name in self.arguments.peer]
        for is_slow in (False, True):
            sizing = self.sizing | {"max_rows": self.arguments.slow_rows if is_slow else None}
            with tempfile.TemporaryDirectory(dir=self.results.folder) as folder:
                heat = Heat(name, sizing, Path(folder))
                for route in [] if is_slow else routes:
                    ours = heat.run_tickset(route, heat.workload["ticks"])
                    self.record(name, route, "tickset", ours)
                for peer in peers:
                    if peer.is_slow == is_slow:
                        self.run_peer(heat, peer)

    def run_builder_grid(self) -> None:
        ours = builder_grid.time_tickset()
        for cell, time in ours.items():
            self.results.put(cell, "builder", "tickset", {"ns_per_change": time})
        if "deephaven" not in self.arguments.peer:
            return
        for builder in builder_grid.DEEPHAVEN_BUILDERS:
            try:
                for cell, time in builder_grid.time_deephaven(builder, list(ours)).items():
                    self.results.put(cell, "builder", builder, {"ns_per_change": time})
            except PeerFailure as failure:
                self.record(next(iter(ours)), "builder", builder, {"failure": str(failure)})


def main() -> int:
    suites = {"standard": ["operator", "keyed"], "load": list(LOAD_THREADS)}
    routes = {w["name"]: suites[suite] for suite in suites for w in describe(suite, {})}
    arguments = parse_arguments(list(routes))
    race = Race(arguments)
    for name in arguments.workload:
        race.run_workload(name, routes[name])
    if "builder" in arguments.route:
        race.run_builder_grid()

    tables = report.tables(race.results)
    print(tables, end="")
    (race.results.folder / "peers.md").write_text(tables)
    report.draw_chart(race.results, race.results.folder / "peers.png")
    print(f"The tables, chart and JSON are in {race.results.folder}", file=sys.stderr)
    return int(race.failed)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except PeerFailure as failure:
        sys.exit(f"tickset's own run failed: {failure}")
