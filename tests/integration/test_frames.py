"""Data frames go in and come out as they are."""

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import tickset

CELLS = {"k": ["a", "a string too long to lie in a view", None, "a"], "x": [1.5, None, 2.0, 4.0]}
TOTALS = {"k": ["a", "a string too long to lie in a view", None], "s": [5.5, None, 2.0]}


@pytest.mark.parametrize(
    "frame",
    [
        pl.DataFrame(CELLS),
        pl.DataFrame(CELLS).cast({"k": pl.Categorical}),
        pd.DataFrame(CELLS),
        pd.DataFrame(CELLS, index=[9, 8, 7, 6]).astype({"k": "category"}),
    ],
)
def test_in_and_out(frame):
    table = tickset.Table({"k": "VARCHAR", "x": "DOUBLE"})
    view = table.group_by("k", "s=sum(x)")
    table.tick(frame)
    assert pl.DataFrame(view).to_dict(as_series=False) == TOTALS
    assert pa.table(pd.DataFrame.from_arrow(view)).to_pydict() == TOTALS
