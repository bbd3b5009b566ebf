"""The figures so far. A run replaces only those that it measures again."""

import json
from pathlib import Path
from typing import Any

from heat import Figures


class Results:
    def __init__(self, folder: Path, settings: dict[str, object]) -> None:
        """Figures that were taken under other `settings` are dropped."""
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.settings = settings
        self.state_file = folder / "peers-state.json"
        state: dict[str, Any] = {}
        if self.state_file.exists():
            state = json.loads(self.state_file.read_text())
        # An entry has either figures or a "failure".
        self.entries: dict[str, Figures] = (
            state["entries"] if state.get("settings") == settings else {}
        )

    def put(self, workload: str, route: str, system: str, figures: Figures) -> None:
        names = {"workload": workload, "route": route, "system": system}
        self.entries[f"{workload}/{route}/{system}"] = names | figures
        self.state_file.write_text(json.dumps({"settings": self.settings, "entries": self.entries}))
        measured = [e for e in self.entries.values() if "failure" not in e]
        for name, is_builder in [("peers.json", False), ("builders.json", True)]:
            entries = [e for e in measured if (e["route"] == "builder") == is_builder]
            (self.folder / name).write_text(json.dumps(entries, indent=1) + "\n")

    def get(self, workload: str, route: str, system: str) -> Figures | None:
        return self.entries.get(f"{workload}/{route}/{system}")

    def on_route(self, route: str) -> list[Figures]:
        return [entry for entry in self.entries.values() if entry["route"] == route]

    def ratio(self, peer: Figures) -> float:
        """The peer's time over tickset's on the same log: our latest, if that was the same."""
        ours = self.get(peer["workload"], peer["route"], "tickset")
        if ours and all(ours.get(size) == peer.get(size) for size in ("rows", "ticks")):
            return float(peer["ns_per_change"] / ours["ns_per_change"])
        return float(peer["ns_per_change"] / peer["tickset_ns_per_change"])
