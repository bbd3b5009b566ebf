"""Guessing the types of text."""

import pytest


def column(*cells):
    return "n,x\n" + "".join(f"1,{cell}\n" for cell in cells)


@pytest.mark.parametrize(
    "keys",
    [
        ["007", "7", '""', ""],
        ["7", "0x7", "+7", " 7"],
        ["0", "-0"],
        ["1.1", "1.10"],
        ["1", "1.0"],
        ["1e3", "1000"],
        ["9223372036854775808", "9223372036854775809", "-1"],
        ["9" * 40, "9" * 39 + "8"],
        ["9007199254740993", "9007199254740992", "0.5"],
        ["0.1", "0.10000000000000001"],
        ["1", "NA", ""],
        ["nan", "NaN"],
        ["true", "TRUE"],
        ["25/01/2025", "25/1/2025"],
        ["2025-01-01", "2025-01-01 00:00:00"],
        ["2025-01-01T01:00:00+01:00", "2025-01-01T00:00:00+00:00"],
    ],
)
def test_keys_that_differ_stay_apart(program, keys):
    assert len(program.replay(column(*keys), "--by x --agg count()").lines) == len(keys)


@pytest.mark.parametrize("source", ["log.csv", "-"])
@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("--agg first(x)", ["007"]),
        ("--with code=x --by code --agg count()", ["007,1", "10,1", "7,1"]),
        ("--where \"x = '007'\" --agg count()", ["1"]),
        ("--where 'x < 8' --agg count()", ["2"]),
        ("--agg sum(x)", ["24"]),
    ],
)
def test_padded_digits_are_text_unless_a_number_is_needed(program, source, query, answer):
    log = column("007", "7", "10")
    program.write("log.csv", log)
    assert program.run(f"replay {source} {query}", stdin=log).lines == answer


def test_ids_that_differ_stay_apart(program):
    assert program.replay(column("7", "007", "7.0"), "--id x --agg count()").lines == ["3"]


@pytest.mark.parametrize(
    ("cells", "order"),
    [(["10", "9", "-1"], "-1 9 10"), (["10.50", "9.25"], "9.25 10.5"), (["10", "9.5"], "9.5 10")],
)
def test_numeric_keys_sort_as_numbers(program, cells, order):
    run = program.replay(column(*cells), "--by x --agg count()")
    assert [row["x"] for row in run.rows] == order.split()


@pytest.mark.parametrize("emit", ["final", "changes"])
@pytest.mark.parametrize(
    ("usual", "late", "query"),
    [
        ("1", "1.5", "--agg sum(x)"),
        ("7", "007", "--by x --agg count()"),
        ("", "word", "--agg max(x)"),
        ("", "word", "--where \"x = 'word'\" --agg count()"),
        ("03/04/2025", "25/12/2024", "--agg max(x)"),
    ],
)
def test_late_value_counts_as_if_it_came_first(program, usual, late, query, emit):
    many = [usual] * 100_000
    options = f"{query} --emit {emit} --tick-rows 1000000"
    last = program.replay(column(*many, late), options)
    assert last.text == program.replay(column(late, *many), options).text
    assert last.lines


def test_late_value_in_a_pipe_names_the_line_and_the_option(program):
    log = column(*["1"] * 100_000, "1.5")
    errors = program.run("replay - --agg sum(x)", stdin=log, status=1).errors
    assert "standard input, line 100002" in errors
    assert "--types x:" in errors
    assert program.run("replay - --agg sum(x) --types x:DOUBLE", stdin=log).lines == ["100001.5"]


@pytest.mark.parametrize(
    ("cells", "latest"),
    [
        (["2025-02-13", "2025-11-02"], "2025-11-02"),
        (["13/02/2025", "02/11/2025"], "2025-11-02"),
        (["2/13/2025", "11/2/2025"], "2025-11-02"),
        (["13.02.2025", "02.11.2025"], "2025-11-02"),
        (['"Feb 13, 2025"', '"Nov 2, 2025"'], "2025-11-02"),
        (["2/13/2025 1:05 PM", "2/13/2025 11:00 AM"], "2025-02-13 13:05:00"),
        (["2025-02-13T10:00:00.25", "2025-02-13"], "2025-02-13 10:00:00.25"),
        (["2025-02-13T10:00:00+02:00", "2025-02-13T09:00:00Z"], "2025-02-13 09:00:00+00:00"),
    ],
)
def test_spellings_of_dates(program, cells, latest):
    if len(latest) == len("2025-11-02"):
        assert program.replay(column(*cells), "--by x").lines == ["2025-02-13", latest]
    assert program.replay(column(*cells), "--agg max(x)").lines == [latest]


@pytest.mark.parametrize(
    ("cell", "option", "value"),
    [
        ("03/04/2025", "--date-format %m/%d/%Y", "2025-03-04"),
        ('"1,234"', "--decimal-mark ,", "1.234"),
        ('"1,234"', "--decimal-mark .", "1234"),
    ],
)
def test_ambiguous_value_needs_an_option(program, cell, option, value):
    errors = program.replay(column(cell), "--agg max(x)", status=1).errors
    assert "line 2" in errors
    assert option.split()[0] in errors
    assert program.replay(column(cell), f"--agg max(x) {option}").lines == [value]


def test_ambiguous_key_stays_as_typed(program):
    run = program.replay(column("03/04/2025", "NA"), "--by x --agg count()")
    assert run.lines == ["03/04/2025,1", "NA,1"]


def test_bare_na_is_null_where_text_is_quoted_or_the_user_says_so(program):
    query = "--by x --agg count()"
    assert program.replay('"n","x"\n1,"NA"\n1,NA\n', query).lines == ["NA,1", ",1"]
    assert program.replay('"n","x"\n1,NZ\n1,NA\n', query).lines == ["NA,1", "NZ,1"]
    assert program.replay(column("NA", "a"), f"{query} --null NA").lines == ["a,1", ",1"]


@pytest.mark.parametrize(
    ("type_name", "cell", "shown"),
    [
        ("DECIMAL(9,2)", "1.005", "1.01"),
        ("DECIMAL(9,2)", "-.5", "-0.50"),
        ("INTEGER", "007", "7"),
        ("FLOAT", "0.1", "0.1"),
        ("BOOLEAN", "yes", "true"),
        ("VARCHAR", "1.50", "1.50"),
    ],
)
def test_given_type(program, type_name, cell, shown):
    run = program.replay(column(cell), f"--types x:{type_name} --by x --agg count()")
    assert run.lines == [f"{shown},1"]


@pytest.mark.parametrize(
    ("type_name", "cell"), [("TINYINT", "128"), ("BIGINT", "1.5"), ("DECIMAL(3,1)", "100")]
)
def test_cell_that_does_not_fit_the_given_type(program, type_name, cell):
    run = program.replay(column("1", cell), f"--types x:{type_name} --agg sum(x)", status=1)
    assert f"line 3: column 'x': '{cell}'" in run.errors


def test_column_that_turns_out_to_be_text_is_pointed_out(program):
    assert "line 4" in program.replay(column(9, 10, "1O"), "--agg max(x)").errors
    run = program.replay(column(9, 10, "1O"), "--where 'x > 9' --agg count()", status=1)
    assert "line 4" in run.errors
