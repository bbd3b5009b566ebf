"""Each expression gives DuckDB's type and values, and fails in the same rows."""

import random
import re

import pyarrow.parquet
import pytest
from query_harness import connect, each, lines, replay

INTEGERS = [0, 1, -1, 2, 7, -7, 100]
REALS = [0.0, "-0.0", 0.5, 1.5, 2.5, -2.5, 0.1, 1e15, 1e16, 1e-5, 1e308, "inf", "-inf", "nan"]
TIMES = [
    "2020-01-31 10:00:00.12",
    "2019-12-29 23:59:59.999999",
    "1969-12-31 23:59:30",
    "2000-01-03 00:00:00",
    "2013-03-10 07:30:00",
    "2013-11-03 05:30:00",
    "2013-11-03 06:30:00",
    "2024-02-29 12:34:56",
]
COLUMNS = {
    "t": ("TINYINT", [*INTEGERS, 127, -128]),
    "i": ("INTEGER", [*INTEGERS, 2**31 - 1, -(2**31)]),
    "a": ("BIGINT", [*INTEGERS, 2**53 + 1, 2**63 - 1, -(2**63)]),
    "b": ("BIGINT", INTEGERS),
    "u": ("UBIGINT", [0, 1, 7, 2**64 - 1]),
    "v": ("UINTEGER", [0, 1, 7, 2**32 - 1]),
    "x": ("DOUBLE", REALS),
    "y": ("DOUBLE", REALS),
    "f": ("FLOAT", [0.0, 0.1, 1.5, -2.5, 3e38, "nan"]),
    "d": ("DECIMAL(9,2)", ["0", "0.05", "2.50", "-2.50", "236.47", "-9999999.99"]),
    "w": ("DECIMAL(38,10)", ["0", "1.0000000005", "-3.5", "9" * 28]),
    "p": ("BOOLEAN", [True, False]),
    "q": ("BOOLEAN", [True, False]),
    "s": ("VARCHAR", ["", "a", "Ab", "héllo", "a%b", "a\\b", " x ", "it's"]),
    "n": ("VARCHAR", ["1", " 12 ", "-2.5", "1e2", "+5", "", "n/a", "99999999999", "true"]),
    "iso": ("VARCHAR", [*TIMES, "2020-01-01", "2020-01-01T05:06:07.9999996", "2020-02-30", "soon"]),
    "ts": ("TIMESTAMP", TIMES),
    "dt": ("DATE", [time[:10] for time in TIMES]),
    "ms": ("BIGINT", [0, -1, 1430438404518, 2**62]),
    "ymd": ("INTEGER", [20190729, 20240229, 20230229, 20191301]),
}

NEW_YORK = "in_zone(ts, 'America/New_York')"

# An expression that both understand, or ours and then DuckDB's.
EXPRESSIONS = [
    *["a + b", "a - b", "a * b", "-a", "t + 1", "t + 1000", "t * i", "u + 1", "u - v", "v + i"],
    *["a / b", "x / y", "f / 2", "d / b", "a // b", "a % b", "i % t", "x // y", "x % y", "d % 2"],
    *["a * x", "f + a", "f * 1.5", "x * 0.1", "d * b", "d * d", "d + 1.005", "d - w", "w + w"],
    *["w * b", "b * 1.5", "-d", "-x", "1 + 2 * b - 4 / 2", "b - (1 - b)", "-b ^ 2", "2 ** b"],
    *["abs(a)", "abs(d)", "abs(x)", "sign(x)", "sign(d)", "round(x)", "round(x, 1)"],
    *["round(d)", "round(d, 1)", "round(b, -1)", "floor(x)", "floor(d)", "ceil(d)", "ceil(b)"],
    *["sqrt(x)", "ln(b)", "log10(b)", "log2(x)", "exp(b)", "isnan(x)", "isinf(x)", "isfinite(x)"],
    *["x = y", "x <> y", "x < y", "x <= y", "x > y", "x >= 1.5", "x = 'nan'", "0 < x", "a = x"],
    *["a < u", "u = 7", "d = 2.5", "d < w", "d = x", "f = 0.1", "s < 'b'", "s = ''", "p = q"],
    *["n = b", "b = '7'", "dt = '2000-01-03'", "ts > '2013-11-03 06:00'", "dt <= ts"],
    *["p AND q", "p OR q", "NOT p", "NOT p AND q OR b > 1", "NOT b = 1", "x IS NULL"],
    *["s IS NOT NULL", "p IS TRUE", "p IS NOT FALSE", "x IS DISTINCT FROM y", "NULL = b"],
    *["b IN (1, 7)", "b NOT IN (1, NULL)", "b IN (a, 2)", "x IN (0, 'nan')", "s IN ('a', '')"],
    *["d IN (2.5, 0)", "b BETWEEN 1 AND 7", "x NOT BETWEEN 0 AND y", "dt IN ('2000-01-03')"],
    *["CASE WHEN p THEN b END", "CASE WHEN p THEN 1 WHEN q THEN 2.5 ELSE x END"],
    *["CASE b WHEN 1 THEN 'one' WHEN 7 THEN s ELSE 'many' END", "if(p, d, b)"],
    "CASE WHEN abs(a // 2) < 1000 THEN a * 1000 ELSE -1 END",
    "CASE WHEN n IN ('1', '+5') THEN CASE WHEN p THEN n::INT ELSE -n::INT END WHEN q THEN i END",
    *["coalesce(a, x, 0)", "coalesce(s, 'none')", "nullif(b, 7)", "least(b, i, 5)"],
    *["greatest(x, y)", "greatest(s, n)", "least(dt, ts)"],
    *["CAST(x AS INTEGER)", "x::UBIGINT", "x::FLOAT", "x::DECIMAL(9,1)", "x::BOOLEAN", "a::INT"],
    *["a::DOUBLE", "a::UBIGINT", "a::DECIMAL(9,2)", "d::INT", "d::DOUBLE", "d::DECIMAL(4,1)"],
    *["d::BOOL", "p::INT", "p::DOUBLE", "n::INT", "n::DOUBLE", "n::DECIMAL(9,2)", "n::BOOLEAN"],
    *["TRY_CAST(n AS INT)", "TRY_CAST(a + b AS INT)", "x::VARCHAR", "f::VARCHAR", "d::TEXT"],
    *["u::VARCHAR", "p::VARCHAR", "dt::VARCHAR", "ts::VARCHAR", "ts::TIMESTAMPTZ::VARCHAR"],
    *["iso::TIMESTAMP", "iso::DATE", "ts::DATE", "dt::TIMESTAMP", "DATE '2020-01-01' < dt"],
    *["s || n", "s || b", "lower(s)", "upper(s)", "trim(s)", "length(s)", "substr(s, 2)"],
    *["substr(s, b, 2)", "substr(s, 3, b)", "contains(s, 'b')", "starts_with(s, 'a')"],
    *["ends_with(s, 'b')", "s LIKE 'a_b'", "s NOT LIKE '%\\%'", "s ILIKE 'A%'", "s = 'it''s'"],
    *["dt + 1", "dt - t", "dt - DATE '2000-01-01'", "ts + INTERVAL 90 MINUTE"],
    *["ts - INTERVAL '1 month'", "dt + INTERVAL '2 days'", "epoch_ms(ms)", "epoch_us(ts)"],
    *[f"{part}(ts)" for part in ["year", "quarter", "month", "day", "hour", "minute", "second"]],
    "dayofweek(dt)",
    *[f"time_bucket(INTERVAL '{w}', ts)" for w in ["1m", "7m", "6h", "1d", "7d", "5 months"]],
    *["time_bucket(INTERVAL '1 week', dt)", "time_bucket(INTERVAL 5 HOUR, dt)", "round(v, -2)"],
    *["ts::TIMESTAMP_S::VARCHAR", "iso::TIMESTAMP_MS::VARCHAR"],
    ("time_bucket('1h30m', ts)", "time_bucket(INTERVAL 90 MINUTE, ts)"),
    ("epoch_s(b)", "epoch_ms(b * 1000)"),
    ("epoch_s(d)", "epoch_ms((d * 1000)::BIGINT)"),
    ("epoch_ns(b)", "make_timestamp_ns(b)"),
    ("date(ymd)", "strptime(ymd::VARCHAR, '%Y%m%d')::DATE"),
    ("date(ymd::VARCHAR)", "strptime(ymd::VARCHAR, '%Y%m%d')::DATE"),
    ("date(iso)", "iso::DATE"),
    (f"hour({NEW_YORK})", "hour(timezone('America/New_York', ts::TIMESTAMPTZ))"),
    (f"date({NEW_YORK})", "timezone('America/New_York', ts::TIMESTAMPTZ)::DATE"),
    *[
        (
            f"time_bucket('{width}', {NEW_YORK})",
            f"time_bucket(INTERVAL '{width}', ts::TIMESTAMPTZ, 'America/New_York')",
        )
        for width in ["1h", "6h", "1d", "7d", "3 months"]
    ],
]
PAIRS = [(case, case) if isinstance(case, str) else case for case in EXPRESSIONS]


class Table:
    """Random mixes of awkward values, in more rows than one chunk holds."""

    def __init__(self, folder):
        self.folder = folder
        self.database = connect()
        choose = random.Random(1).choice
        cells = [
            f"unnest(${name}::VARCHAR[])::{type_} AS {name}" for name, (type_, _) in COLUMNS.items()
        ]
        self.database.execute(
            f"CREATE TABLE t AS SELECT unnest(range(600)) AS id, {', '.join(cells)}",
            {
                name: [choose([None, *map(str, values)]) for _ in range(600)]
                for name, (_, values) in COLUMNS.items()
            },
        )
        # DuckDB's own Parquet writer loses the sign of a zero.
        rows = self.database.table("t").to_arrow_table()
        pyarrow.parquet.write_table(rows, folder / "rows.parquet", use_dictionary=False)

    def failing_rows(self, theirs):
        query = f"SELECT id FROM t WHERE TRY(({theirs})::VARCHAR IS NULL) IS NULL"
        return [id_ for (id_,) in self.database.execute(query).fetchall()]

    def compute(self, name, expressions, *more):
        path = self.folder / f"{name}.parquet"
        aggregates = [f"e{number}=first({text})" for number, text in expressions.items()]
        lines(
            self.folder / "rows.parquet",
            "--by",
            "id",
            *each("--agg", aggregates),
            *more,
            "-o",
            path,
        )
        return path


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return Table(tmp_path_factory.mktemp("expressions"))


@pytest.fixture(scope="module")
def failing(table):
    return [table.failing_rows(theirs) for _, theirs in PAIRS]


@pytest.fixture(scope="module")
def results(table, failing):
    """One run for all, in which each expression skips the rows that fail in DuckDB."""
    guarded = {
        number: f"CASE WHEN id NOT IN ({', '.join(map(str, [-1, *ids]))}) THEN {ours} END"
        if ids
        else ours
        for number, ((ours, _), ids) in enumerate(zip(PAIRS, failing, strict=True))
    }
    table.database.execute(f"CREATE TABLE ours AS FROM '{table.compute('all', guarded)}'")


def without_precision(type_):
    return re.sub(r"DECIMAL\(\d+", "DECIMAL(", type_)


@pytest.mark.parametrize("number", range(len(PAIRS)), ids=[ours for ours, _ in PAIRS])
def test_values_and_types(table, failing, results, number):
    theirs = PAIRS[number][1]
    rows = table.database.execute(
        f"""SELECT typeof(e{number}), typeof(wanted), e{number} IS NOT DISTINCT FROM wanted,
                   e{number}::VARCHAR, wanted::VARCHAR, id
            FROM ours JOIN (SELECT id, TRY({theirs}) AS wanted FROM t) USING (id)"""
    ).fetchall()
    assert len(rows) == 600 > len(failing[number])
    assert without_precision(rows[0][0]) == without_precision(rows[0][1])
    assert [row[3:] for row in rows if not row[2]] == []


def test_rows_that_fail_in_duckdb_are_errors(table, failing):
    checked = 0
    for (ours, _), ids in zip(PAIRS, failing, strict=True):
        if not ids:
            continue
        where = f"id IN ({ids[-1]})"
        done = replay(table.folder / "rows.parquet", "--where", where, "--agg", f"e=first({ours})")
        assert (done.returncode, done.stdout) == (1, ""), ours
        assert "cannot compute 'e'" in done.stderr
        checked += 1
    assert checked > 20
