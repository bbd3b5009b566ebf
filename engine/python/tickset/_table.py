"""Tables and views. They add a lock and listeners to the native ones."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Protocol

from tickset import _native
from tickset._rows import SHOWN_ROWS, Changes, Rows, as_html, as_text


class ArrowSchema(Protocol):
    def __arrow_c_schema__(self) -> object: ...


class ArrowArray(Protocol):
    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]: ...


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


Data = ArrowArray | ArrowStream | Iterable[dict[str, Any]]
Texts = str | Sequence[str]
Listener = Callable[[Changes], object]


def listed(texts: Texts) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


class _Groupable:
    _table: Table
    _view: _native.View | None

    def group_by(
        self,
        by: Texts = (),
        agg: Texts = (),
        *,
        with_: Texts = (),
        where: str = "",
        having: str = "",
        keep_empty: bool = False,
        mergeable: bool = False,
        profile: bool = False,
    ) -> View:
        """Adds a view, which is kept current for as long as its table lives.

        The arguments are spelled as on the command line: `by="sym,side"`,
        `agg=["n=count()", "sum(price * qty)"]`, `with_="minute=time_bucket('1m', ts)"`.
        With `keep_empty`, a group stays after its last row has left. With `profile`,
        View.profile also has phases and hot keys. A `mergeable` view has View.states and
        View.merge. It ignores row order, so first, last and list need a column to order by.

        A table that only appends stores no rows, so its views must come before its first tick.
        """
        table = self._table
        with table._lock:
            clauses = listed(with_), where, listed(by), listed(agg), having
            view = table._native.add_view(self._view, *clauses, keep_empty, mergeable)
            view.set_profiling(profile)
            return View(table, view)


class Table(_Groupable):
    """A source of rows that changes in ticks. Threads that share it, or its views, take turns."""

    def __init__(
        self,
        schema: Mapping[str, str] | ArrowSchema,
        *,
        id: Texts = (),
        bag: bool = False,
        last: int | str | None = None,
        time: str = "",
        memory_limit: int | None = None,
    ) -> None:
        """`schema` maps names to DuckDB's type names, or is an Arrow schema.

        By default every row is new and stays. With `id`, a row replaces the one with its id, and
        can be deleted by it. In a `bag`, a delete removes the oldest equal row. `last=1000` keeps
        the newest rows, and `last="5m", time="ts"` those of the latest span.

        Once the table and its views hold more than `memory_limit` bytes, they raise MemoryError.
        """
        is_arrow = hasattr(schema, "__arrow_c_schema__")
        columns = list(schema.items()) if isinstance(schema, Mapping) and not is_arrow else schema
        window = "" if last is None else str(last)
        self._native = _native.Table.make(columns, listed(id), bag, window, time, memory_limit)
        self._lock = threading.RLock()
        self._listeners: list[tuple[View, Listener]] = []
        self._is_ticking = False
        self._view = None

    @property
    def _table(self) -> Table:  # type: ignore[override]
        return self

    @property
    def schema(self) -> dict[str, str]:
        """The type of each column, by name."""
        return self._native.schema()

    def tick(
        self, rows: Data | None = None, *, delete: Data | None = None, op: str | None = None
    ) -> int:
        """Deletes `delete`, then adds or upserts `rows`, and brings every view up to date.

        Each is a list of dicts or any Arrow table, batch or stream. Columns are found by name, and
        converted only if no value changes. A delete by id needs only the id. `op` names a column
        of `rows` that says of each whether it is an insert, update or delete.

        Returns how many deletes matched no row. A tick whose data is refused changes nothing.
        Listeners are called last, all of them, and then the first exception of one is raised.
        """
        with self._lock:
            self._run_tick(self._native.tick, rows, delete, op)
            return self._native.unmatched_deletes()

    def _run_tick(self, native: Callable[..., None], *arguments: object) -> None:
        if self._is_ticking:
            raise RuntimeError("a table cannot tick from within its own tick")
        self._is_ticking = True
        try:
            native(*arguments)
            if self._listeners:
                self._notify()
        finally:
            self._is_ticking = False

    def _notify(self) -> None:
        failures = []
        for view, listener in list(self._listeners):
            try:
                if view._view.has_update() and (changes := view.changes()):
                    listener(changes)
            except Exception as failure:
                failures.append(failure)
        if failures:
            raise failures[0]

    def __repr__(self) -> str:
        return f"Table({self.schema})"


class View(_Groupable):
    """A grouped result, made by group_by. Reading a cell that is in error raises RuntimeError."""

    _view: _native.View

    def __init__(self, table: Table, view: _native.View) -> None:
        self._table = table
        self._view = view

    @property
    def schema(self) -> dict[str, str]:
        """The type of each column, by name: the keys, then the aggregates."""
        return self._view.schema()

    def snapshot(self) -> Rows:
        """A copy of the result, sorted by key."""
        with self._table._lock:
            return Rows(self._view.rows(None))

    def changes(self) -> Changes:
        """What the table's last tick did to this view."""
        with self._table._lock:
            return Changes(*map(Rows, self._view.changes()))

    def get(self, *key: object) -> dict[str, Any] | None:
        """The row with these key cells, if there is one."""
        with self._table._lock:
            return next(iter(self._view.find(key).to_dicts()), None)

    def states(self) -> Rows:
        """The keys and partial state of each group of a mergeable view, before any `having`."""
        with self._table._lock:
            return Rows(self._view.states())

    def merge(self, states: ArrowArray | ArrowStream) -> None:
        """A tick that takes in the rows behind the states of a view with the same query."""
        with self._table._lock:
            self._table._run_tick(self._table._native.merge, self._view, states)

    def listen(self, listener: Listener) -> Callable[[], None]:
        """Calls `listener` after each tick that changes this view. Returns what stops that."""
        entry = (self, listener)
        table = self._table

        def stop() -> None:
            with table._lock:
                table._listeners = [other for other in table._listeners if other is not entry]

        with table._lock:
            table._listeners.append(entry)
        return stop

    def profile(self) -> dict[str, Any]:
        """The rows, seconds and group counts of the last tick, and the bytes in use by part."""
        with self._table._lock:
            return self._view.profile()

    def __len__(self) -> int:
        with self._table._lock:
            return len(self._view)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.snapshot().__arrow_c_stream__()

    def __repr__(self) -> str:
        with self._table._lock:
            return as_text(self._view.rows(SHOWN_ROWS), len(self))

    def _repr_html_(self) -> str:
        with self._table._lock:
            return as_html(self._view.rows(SHOWN_ROWS), len(self))
