"""Compares a peer's final result with tickset's."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from job import PeerFailure, Workload

# The peers' float sums drift, and their deviations lose more by cancellation.
TOLERANCE = 1e-6


def read_sorted(path: Path, workload: Workload) -> pa.Table:
    result = pq.read_table(path)
    plain = [(field.name, getattr(field.type, "value_type", field.type)) for field in result.schema]
    return result.cast(pa.schema(plain)).sort_by([(key, "ascending") for key in workload["keys"]])


def as_numbers(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """The deviation of one value is null to some and NaN to others. No real cell is -1."""
    numbers = column.cast(pa.float64())
    return pc.if_else(pc.is_finite(numbers), numbers, None).fill_null(-1)


def check(ours: pa.Table, theirs: pa.Table, workload: Workload, unchecked: tuple[str, ...]) -> None:
    if len(ours) != len(theirs):
        raise PeerFailure(f"it has {len(theirs)} groups, and tickset {len(ours)}")
    for key in workload["keys"]:
        if not ours[key].equals(theirs[key].cast(ours[key].type)):
            raise PeerFailure(f"its values of {key} differ from tickset's")
    for name in sorted({a["function"] for a in workload["aggregates"]}.difference(unchecked)):
        expected, actual = as_numbers(ours[name]), as_numbers(theirs[name])
        allowed = pc.multiply(pc.max_element_wise(pc.abs(expected), 1.0), TOLERANCE)
        row = pc.index(pc.greater(pc.abs(pc.subtract(expected, actual)), allowed), True).as_py()
        if row >= 0:
            raise PeerFailure(f"its {name} is {actual[row]} where tickset's is {expected[row]}")
