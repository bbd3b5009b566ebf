"""An incremental GROUP BY. Make a Table, add views with group_by, and feed it with tick."""

from tickset._native import BitmapRandomBuilder, RowSet
from tickset._rows import Changes, Rows
from tickset._table import Table, View

__all__ = ["BitmapRandomBuilder", "Changes", "RowSet", "Rows", "Table", "View"]
