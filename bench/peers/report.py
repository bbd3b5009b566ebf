"""The results as Markdown tables and a chart."""

import statistics
from collections.abc import Iterable
from pathlib import Path

import matplotlib.figure
from heat import Figures
from results import Results

TITLES = {
    "operator": "Operator route",
    "keyed": "Keyed route",
    "load": "Initial load",
    "load-2-threads": "Initial load on two threads",
    "builder": "Builder grid",
}


def distinct(entries: Iterable[Figures], field: str) -> list[str]:
    return list(dict.fromkeys(entry[field] for entry in entries))


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def markdown(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def peer_entries(results: Results, route: str) -> list[Figures]:
    return [e for e in results.on_route(route) if e["system"] != "tickset" and "failure" not in e]


def speed_table(results: Results, route: str) -> str:
    def cell(entry: Figures | None) -> str:
        if entry is None or "failure" in entry:
            return "failed" if entry else ""
        ratio = "" if entry["system"] == "tickset" else f" ({number(results.ratio(entry))}x)"
        return number(entry["ns_per_change"]) + ratio

    def mean(entries: list[Figures]) -> str:
        ratios = [results.ratio(entry) for entry in entries]
        return f"{number(statistics.geometric_mean(ratios))}x" if ratios else ""

    entries, peers = results.on_route(route), peer_entries(results, route)
    systems = distinct(entries, "system")
    rows = [
        [workload, *(cell(results.get(workload, route, system)) for system in systems)]
        for workload in distinct(entries, "workload")
    ]
    rows.append(
        ["geometric mean", *(mean([e for e in peers if e["system"] == s]) for s in systems)]
    )
    fastest = [
        min((entry for entry in peers if entry["workload"] == workload), key=results.ratio)
        for workload in distinct(peers, "workload")
    ]
    table = markdown(["ns a change (time over tickset's)", *systems], rows)
    if len(distinct(peers, "system")) < 2:
        return table
    return (
        f"{table}\n\nAgainst the fastest peer of each row, the geometric mean is {mean(fastest)}."
    )


def detail_table(results: Results, route: str) -> str:
    rows = [
        [
            *(entry.get(field, "") for field in ("workload", "system", "setup")),
            *(f"{entry[field]:,}" for field in ("rows", "ticks")),
            *(number(entry[field]) for field in ("p50_tick_us", "p99_tick_us", "load_seconds")),
            number(entry["peak_bytes"] / 1e6),
        ]
        for entry in results.on_route(route)
        if "failure" not in entry
    ]
    header = ["workload", "system", "set-up", "rows", "ticks", "p50 µs", "p99 µs", "load s", "MB"]
    return markdown(header, rows)


def tables(results: Results) -> str:
    parts = []
    for route, title in TITLES.items():
        if not results.on_route(route):
            continue
        parts += [f"## {title}", speed_table(results, route)]
        if route in ("operator", "keyed"):
            parts.append(detail_table(results, route))
        if route == "keyed":
            parts.append(
                "A peer with fewer rows or ticks is compared with tickset on that same log."
            )
        for entry in results.on_route(route):
            if "failure" in entry:
                parts.append(f"{entry['system']} failed {entry['workload']}: {entry['failure']}.")
    return "\n\n".join(parts) + "\n"


def draw_chart(results: Results, path: Path) -> None:
    routes = [route for route in TITLES if route != "builder" and peer_entries(results, route)]
    if not routes:
        return
    rows = (len(routes) + 1) // 2
    figure = matplotlib.figure.Figure(figsize=(11, 4.5 * rows), layout="constrained")
    for place, route in enumerate(routes, start=1):
        axes = figure.add_subplot(rows, min(len(routes), 2), place)
        peers = peer_entries(results, route)
        workloads, systems = distinct(peers, "workload"), distinct(peers, "system")
        height = 0.8 / len(systems)
        for i, system in enumerate(systems):
            entries = [entry for entry in peers if entry["system"] == system]
            places = [workloads.index(e["workload"]) - 0.4 + (i + 0.5) * height for e in entries]
            ratios = [results.ratio(entry) for entry in entries]
            lengths = [
                ratio - 1 for ratio in ratios
            ]  # Bars start at parity, so a loss points left.
            bars = axes.barh(places, lengths, height, left=1, label=system)
            axes.bar_label(bars, [f"{number(ratio)}x" for ratio in ratios], padding=2, fontsize=8)
        axes.axvline(1, color="black", linewidth=0.8)
        axes.set(title=TITLES[route], xscale="log", xlabel="the peer's time over tickset's")
        axes.xaxis.set_major_formatter("{x:g}x")
        axes.xaxis.set_minor_formatter("")
        axes.set_yticks(range(len(workloads)), workloads)
        axes.invert_yaxis()
        ratios = [results.ratio(entry) for entry in peers]
        axes.set_xlim(min(1, *ratios) / 1.5, max(1, *ratios) * 2.5)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.12), ncols=3, fontsize=8)
    figure.savefig(path, dpi=120)
