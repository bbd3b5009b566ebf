"""Names, clauses, cells in error and wrong calls, as a user meets them."""

import shlex

import pytest
from query_harness import each, lines, replay

TRADES = """\
Sym, Unit Price ,qty,a.b,end,ms
a,2.5,4,1,5,1000
b,1.5,2,2,6,61000
a,3.5,0,3,7,62000
"""


def run(arguments, log=TRADES):
    return lines(*shlex.split(arguments), "--verify", log=log)


@pytest.mark.parametrize(
    ("arguments", "rows"),
    [
        ("""--by SYM --agg 'p=MAX("unit price")'""", ["a,3.5", "b,1.5"]),
        ("""--agg 'sum("a.b")' --agg 'sum(a.b) + max(end)'""", ["6,13"]),
        ("--by sym", ["a", "b"]),
        ("--agg 'count(DISTINCT sym)' --agg 'mean(qty)' --agg 'sum(1)'", ["2,2,3"]),
        ("--with 'x=qty+1' --with 'y=x*x' --where 'y>1' --agg 'sum(y)'", ["34"]),
        ("--with 'qty=qty>0' --by qty --agg 'count()'", ["false,1", "true,2"]),
        ("--by sym --agg 'n=count()' --agg 'r=sum(qty)/n' --having 'n>1'", ["a,2,2"]),
        ("""--by sym --agg 'qty=sum(qty)' --having "min(qty)>0 OR sym='c'" """, ["b,2"]),
        ("--agg 'count()' --having 'count()>3'", []),
        ("--agg 'quantile(qty, 1/4)' --last 2", ["0.5"]),
        ("--with 't=epoch_ms(ms)' --last 1m --time t --agg 'sum(qty)'", ["2"]),
        ("--where 'qty > 0 AND ln(qty) > 1' --agg 'count()'", ["1"]),
        ("--with 'l=ln(qty)' --agg 'count(CASE WHEN qty > 0 THEN l END)'", ["2"]),
    ],
)
def test_queries(arguments, rows):
    assert run(arguments)[1:] == rows


@pytest.mark.parametrize("key", ["v", "coalesce(v, '')", "CASE WHEN n > 0 THEN v END", "'v' || v"])
def test_a_key_keeps_its_spelling_through_an_expression(key):
    log = "v,n\n1.10,1\n1.1,1\n"
    assert len(lines("--with", f"k={key}", "--by", "k", log=log)[1:]) == 2
    assert lines("--agg", f"n=count_distinct({key})", log=log)[1:] == ["2"]


def test_result_names():
    header = run("--by sym --agg 'count_if(qty=4)' --agg 'all rows = count()' --agg 'sum(qty)*2'")[
        0
    ]
    assert header == "sym,count_if(qty=4),all rows,sum(qty)*2"
    assert run("--with 'qty=qty*2' --by qty")[0] == "qty"


def test_having_reports_groups_as_they_cross_it():
    log = "t,op,id,k\n1,i,1,a\n2,i,2,a\n3,i,3,a\n4,d,1,\n4,d,2,\n"
    arguments = "--tick t --op op --id id --by k --agg 'n=count()' --having 'n>1' --emit changes"
    assert run(arguments, log)[1:] == ["2,insert,a,2", "3,update,a,3", "4,delete,a,3"]


@pytest.mark.parametrize(
    "clauses",
    [
        "--by k --agg 'r=sum(x * 2)'",
        "--by k --agg 'r=sum(x) * 2'",
        "--by k --agg 'r=sum(x) + 3' --where 'x * 2 > 0'",
        "--by k --agg 'r=min(x) + 3' --having 'max(x) * 2 > 0'",
    ],
)
def test_a_cell_is_in_error_until_its_row_leaves(clauses):
    log = f"op,id,k,x\ni,1,a,3\ni,2,a,{2**62}\n"
    arguments = f"--op op --id id --tick-rows 1 {clauses}"
    done = replay(*shlex.split(arguments), log=log)
    assert (done.returncode, done.stdout) == (1, "")
    assert "k='a'" in done.stderr and "overflow" in done.stderr
    assert run(arguments, log + "d,2,,\n")[1:] == ["a,6"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--agg 'sum(qyt)'", "did you mean 'qty'?"),
        ("--agg 'medain(qty)'", "did you mean 'median'?"),
        ("--agg 'sum(qty::INTEGR)'", "did you mean 'INTEGER'?"),
        ("--by nothing", "there are 'Sym'"),
        ("--agg 'sum(Unit Price)'", "double quotes"),
        ("--agg 'sum(qty'", "expected ) at the end"),
        ("""--agg "max('a)" """, "never closed"),
        ("--agg 'wsum(qty)'", "wsum takes 2 arguments, not 1"),
        ("--agg 'quantile(qty, qty)'", "constant number"),
        ("--agg 'sum(max(qty))'", "aggregate max cannot be used"),
        ("--agg 'count()' --where 'sum(qty)>0'", "aggregate sum cannot be used"),
        ("--by sym --agg qty", "no key or aggregate 'qty'"),
        ("--by sym --agg 'sym=count()'", "two columns of the result"),
        ("--agg 'count()' --with 'qty+1'", "NAME=EXPR"),
        ("--agg 'max(sym + 1)' --types sym:text", "needs a number, not VARCHAR"),
        ("""--agg 'count()' --where "qty='many'" """, "cannot convert 'many' to BIGINT"),
        ("""--agg "max(time_bucket('1m', ms))" """, "epoch_ms"),
        ("""--agg "max(time_bucket('0m', epoch_ms(ms)))" """, "not a span"),
        ("""--agg "max(in_zone(epoch_ms(ms), 'Mars'))" """, "no time zone 'Mars'"),
        ("--agg 'count()' --last 5m --time ms", "epoch_ms"),
        ("--agg 'count()' --last 5m", "needs a time column"),
        ("--agg 'count()' --last 0", "at least one row"),
        ("--agg 'count()' --last 5 --id sym", "no id or op"),
    ],
)
def test_wrong_calls(arguments, message):
    done = replay(*shlex.split(arguments), log=TRADES)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_name_that_could_be_two_columns():
    log = "x,X ,ab,AB\n1,2,3,4\n"
    assert run("--agg 'sum(x)' --agg 'sum(AB)'", log)[1:] == ["1,4"]
    assert "could be the column 'ab' or 'AB'" in replay("--agg", "sum(Ab)", log=log).stderr


@pytest.mark.parametrize(
    "nest",
    [
        lambda n: "(" * n + "qty" + ")" * n,
        lambda n: "qty" + "+0" * n,
        lambda n: "abs(" * n + "qty" + ")" * n,
        lambda n: "CASE " + "WHEN qty<0 THEN 1 " * n + "ELSE qty END",
    ],
)
def test_depth_limit(nest):
    assert lines("--agg", f"s=sum({nest(490)})", log=TRADES) == ["s", "6"]
    done = replay("--agg", f"sum({nest(5000)})", log=TRADES)
    assert done.returncode == 2 and "at most 500 levels" in done.stderr


def test_definitions_that_build_on_each_other_run_once_each():
    chain = ["c0=qty", "c1=qty", *[f"c{i}=(c{i - 1} + c{i - 2}) // 2" for i in range(2, 200)]]
    assert lines(*each("--with", chain), "--agg", "s=sum(c199)", log=TRADES) == ["s", "6"]
