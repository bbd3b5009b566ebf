"""What the harness and a peer's process say to each other, through two JSON files."""

import json
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self, TypedDict


class Aggregate(TypedDict):
    function: str  # Also the name of its result column.
    columns: list[str]


class Workload(TypedDict):
    """As `group_by_bench --describe` prints it."""

    name: str
    rows: int
    tick_changes: int
    ticks: int
    warmup_ticks: int
    keys: list[str]
    aggregates: list[Aggregate]
    modified_columns: list[str]
    has_deletes: bool


@dataclass
class Outcome:
    load_ns: int
    tick_ns: list[int] = field(default_factory=list)
    peak_bytes: int | None = None


@dataclass
class Job:
    workload: Workload
    route: str
    log: str  # An Arrow file in which no batch spans two ticks.
    result: str  # Where the peer writes its final result, as Parquet.
    outcome: str  # Where it writes its Outcome.
    tick_seconds: float  # A slow peer stops when its ticks have taken this long.
    threads: int  # For a load.

    @classmethod
    def from_command_line(cls) -> Self:
        return cls(**json.loads(Path(sys.argv[1]).read_text()))

    def answer(self, outcome: Outcome) -> None:
        Path(self.outcome).write_text(json.dumps(asdict(outcome)))


class PeerFailure(Exception):
    """A peer is missing, crashed, ran out of time or gave another result."""
