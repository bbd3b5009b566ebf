"""What views hand out."""

import html
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tickset import _native

SHOWN_ROWS = 20
_SHOWN_CHARACTERS = 40


def _shown(value: object) -> str:
    text = "null" if value is None else str(value)
    if len(text) > _SHOWN_CHARACTERS:
        text = text[: _SHOWN_CHARACTERS - 1] + "…"
    return text if text.isprintable() else repr(text)


class Rows:
    """An immutable copy of some rows, which later ticks do not change.

    Iterating gives dicts. pyarrow, Polars, pandas and DuckDB take it as it is, through the Arrow
    PyCapsule interface.
    """

    def __init__(self, batch: _native.Batch) -> None:
        self._batch = batch

    @property
    def schema(self) -> dict[str, str]:
        """The type of each column, by name."""
        return self._batch.schema()

    def to_list(self) -> list[dict[str, Any]]:
        """A dict for each row. Timestamps are cut to microseconds."""
        return self._batch.to_dicts()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.to_list())

    def __len__(self) -> int:
        return len(self._batch)

    def __arrow_c_schema__(self) -> object:
        return self._batch.export_schema()

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._batch.export_schema(), self._batch.export_array()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._batch.export_stream()

    def __repr__(self) -> str:
        return as_text(self._batch, len(self))

    def _repr_html_(self) -> str:
        return as_html(self._batch, len(self))


@dataclass(frozen=True)
class Changes:
    """What one tick did to a view. Each part is sorted by key, and true only if it has rows."""

    added: Rows
    modified: Rows
    previous: Rows
    """The modified rows as they were."""
    removed: Rows
    """With their last values."""

    def __bool__(self) -> bool:
        return bool(self.added or self.modified or self.removed)


def _grid(batch: _native.Batch) -> list[list[str]]:
    rows = batch.slice(0, SHOWN_ROWS).to_dicts()
    return [[*map(_shown, cells)] for cells in [batch.schema(), *(row.values() for row in rows)]]


def _footer(total: int) -> str:
    shown = f", of which {SHOWN_ROWS} are shown" if total > SHOWN_ROWS else ""
    return f"{total:,} {'row' if total == 1 else 'rows'}{shown}"


def as_text(batch: _native.Batch, total: int) -> str:
    grid = _grid(batch)
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    lines = ["  ".join(map(str.rjust, cells, widths)) for cells in grid]
    return "\n".join([*lines, f"({_footer(total)})"])


def as_html(batch: _native.Batch, total: int) -> str:
    def line(cells: list[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

    header, *rows = _grid(batch)
    body = "".join(line(cells, "td") for cells in rows)
    return f"<table><caption>{_footer(total)}</caption>{line(header, 'th')}{body}</table>"
