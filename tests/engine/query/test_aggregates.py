"""Every aggregate beside DuckDB's, on public data with random updates and deletes."""

import math

import pytest
from query_harness import connect, each, lines, public_data

# Ours, DuckDB's, and the relative difference allowed, since DuckDB's float sums are not exact.
# x is a double, n an integer, s a string and t a timestamp. `arrival` is the order of the rows.
SAME = ["count(*)", "count(x)", "sum(n)", "min(x)", "max(x)", "min(s)", "max(t)"]
AGGREGATES = [
    *[(text, text, 0) for text in SAME],
    *[(text, text, 1e-9) for text in ["sum(x)", "avg(x)", "avg(n)", "var_pop(x)", "sum(x * n)"]],
    ("count_if(x > 10)", "count(*) FILTER (x > 10)", 0),
    ("abs_sum(x)", "sum(abs(x))", 1e-9),
    ("var(x)", "var_samp(x)", 1e-9),
    ("std(n)", "stddev_samp(n)", 1e-9),
    ("std_pop(x)", "stddev_pop(x)", 1e-9),
    ("wsum(x, n)", "sum(x * n)", 1e-9),
    ("wavg(x, n)", "sum(x * n) / sum(n) FILTER (x IS NOT NULL)", 1e-9),
    ("median(x)", "median(x)", 1e-14),
    ("quantile(n, 0.9)", "quantile_cont(n, 0.9)", 1e-14),
    ("approx_quantile(x, 0.75)", "quantile_disc(x, 0.75)", 0.01),
    ("count_distinct(s)", "count(DISTINCT s)", 0),
    ("distinct(s)", "list(DISTINCT s ORDER BY s) FILTER (s IS NOT NULL)", 0),
    ("unique(s)", "CASE count(DISTINCT s) WHEN 1 THEN min(s) END", 0),
    ("list(x)", "list(x ORDER BY arrival)", 0),
    ("first(x)", "first(x ORDER BY arrival)", 0),
    ("last(s)", "last(s ORDER BY arrival)", 0),
    ("first(n, t)", "first(n ORDER BY t, arrival)", 0),
    ("arg_min(n, x)", "first(n ORDER BY x, arrival) FILTER (x IS NOT NULL)", 0),
    ("arg_max(n, x)", "first(n ORDER BY x DESC, arrival) FILTER (x IS NOT NULL)", 0),
    ("max(x) - min(x)", "max(x) - min(x)", 0),
    ("bitmap_count(bitmap64(n))", "count(DISTINCT n)", 0),
]

FLIGHTS = """
    SELECT row_number() OVER () AS id, carrier || origin || month AS k, arr_delay AS x,
           flight AS n, tailnum AS s, time_hour AS t
    FROM '{}' LIMIT 40000"""
ORDERS = """
    SELECT row_number() OVER () AS id, direction || (price // 1) AS k, price AS x, volume AS n,
           action AS s, epoch_ms(timestamp) AS t
    FROM '{}' LIMIT 20000"""

# Each row is inserted. Later some take another row's values, some are deleted, and some do both.
LOG = """
    CREATE TABLE log AS SELECT row_number() OVER (ORDER BY due, id) AS line, * EXCLUDE (due) FROM (
        SELECT id AS due, 'insert' AS op, * FROM base
        UNION ALL
        SELECT a.id + hash(a.id, 1) % 9000 + 0.25, 'update', a.id, b.* EXCLUDE (id)
        FROM base a JOIN base b ON b.id = hash(a.id, 2) % 20000 WHERE hash(a.id, 3) % 3 = 0
        UNION ALL
        SELECT id + hash(id, 4) % 9000 + 0.5, 'delete', * FROM base WHERE hash(id, 5) % 3 = 0)
    ORDER BY line"""

# An upsert keeps its row's place, so a row arrived with its first line after its last delete.
LIVE = """
    CREATE TABLE live AS SELECT *, min(line) OVER (PARTITION BY id) AS arrival FROM (
        FROM log
        QUALIFY line > coalesce(max(line) FILTER (op = 'delete') OVER (PARTITION BY id), 0))
    QUALIFY line = max(line) OVER (PARTITION BY id)"""


@pytest.fixture(
    scope="module",
    params=[
        ("flights/flights.parquet", FLIGHTS),
        ("orderbook/bitstamp-2015-05-01-orders.csv", ORDERS),
    ],
    ids=["flights", "orders"],
)
def data(request, tmp_path_factory):
    name, rows = request.param
    database = connect()
    database.execute(f"CREATE TABLE base AS {rows.format(public_data(name))}; {LOG}; {LIVE}")
    log = tmp_path_factory.mktemp("log") / "log.parquet"
    database.execute(f"COPY log TO '{log}'")
    return database, log


def check(data, options, query):
    """`query` is what follows DuckDB's select list."""
    database, log = data
    result = log.with_name("result.parquet")
    ours = [f"a{i}={text}" for i, (text, _, _) in enumerate(AGGREGATES)]
    lines(log, *options, "--by", "k", *each("--agg", ours), "--tick-rows", 997, "-o", result)

    theirs = ", ".join(text for _, text, _ in AGGREGATES)
    wanted = database.sql(f"SELECT k, {theirs} {query} ORDER BY k").to_arrow_table()
    got = database.sql(f"FROM '{result}'").to_arrow_table()
    assert got["k"].to_pylist() == wanted["k"].to_pylist() != []
    for i, (text, _, tolerance) in enumerate(AGGREGATES, start=1):
        for a, b in zip(got[i].to_pylist(), wanted[i].to_pylist(), strict=True):
            if tolerance and a is not None and b is not None:
                both_nan = math.isnan(a) and math.isnan(b)
                assert both_nan or a == pytest.approx(b, rel=tolerance, abs=1e-9), text
            else:
                assert a == b, text


def test_keyed_log(data):
    check(data, ["--id", "id", "--op", "op"], "FROM live GROUP BY k")


def test_filters_and_verify(data):
    where, having = "n % 3 <> 0 OR x > 240", "count(*) > 5 AND min(n) % 2 = 1"
    options = ["--id", "id", "--op", "op", "--where", where, "--having", having, "--verify"]
    check(data, options, f"FROM live WHERE {where} GROUP BY k HAVING {having}")


def test_appended_rows(data):
    check(data, [], "FROM (SELECT *, line AS arrival FROM log) GROUP BY k")


def test_last_rows(data):
    rows = "SELECT *, line AS arrival FROM log ORDER BY line DESC LIMIT 5000"
    check(data, ["--last", 5000], f"FROM ({rows}) GROUP BY k")


def test_last_span(data):
    rows = "SELECT *, line AS arrival FROM log QUALIFY t > max(t) OVER () - INTERVAL 50 MINUTE"
    check(data, ["--last", "50m", "--time", "t"], f"FROM ({rows}) GROUP BY k")
