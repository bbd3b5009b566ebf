"""CSV as people save it."""

import gzip
import json

import pyarrow as pa
import pytest

CLEAN = "op,id,key,value\nI,1,a,1.5\nI,2,b,2.25\nI,3,a,1000\nD,2,,\nI,4,é,\n"
QUERY = "--id id --op op --by key --agg n=count() --agg s=sum(value)"
ANSWER = ["a,2,1001.5", "é,1,"]
HEADER, BODY = CLEAN.split("\n", 1)

SAVED_FORMS = {
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("2.25", '"2,25"'),
    "thousands": CLEAN.replace("1000", '"1,000"'),
    "blank rows": "\n" + CLEAN.replace("\nI,2", "\n\n,,,\n  \nI,2") + "\n\n",
    "title": "Orders, as of Monday\n\n" + CLEAN,
    "padded title": "Orders,,,\n,,,\n" + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "names in another case": " OP,Id , Key,VALUE\n" + BODY,
    "spaces after commas": CLEAN.replace(",", ", "),
    "ops in words": CLEAN.replace("I,", " Created,").replace("D,", "DELETE,"),
    "NA": CLEAN.replace("é,", "é,NA"),
    "short delete": CLEAN.replace("D,2,,", "D,2"),
    "delete with junk": CLEAN.replace("D,2,,", "D,2,-,-"),
    "trailing delimiters": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "two files end to end": CLEAN + CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_form_reads_as_the_clean_file(program, form):
    assert program.replay(SAVED_FORMS[form], QUERY).lines == ANSWER


@pytest.mark.parametrize("form", ["title", "gzip", "CRLF"])
def test_standard_input(program, form):
    assert program.run(f"replay - {QUERY}", stdin=SAVED_FORMS[form]).lines == ANSWER


@pytest.mark.parametrize("encoding", ["utf-16", "windows-1252"])
def test_another_encoding_needs_its_option(program, encoding):
    log = CLEAN.encode(encoding)
    assert "--encoding" in program.replay(log, QUERY, status=1).errors
    assert program.replay(log, f"{QUERY} --encoding {encoding}").lines == ANSWER


def test_files_apply_in_order_whatever_their_column_order(program):
    program.write("1.csv", "id,key,value\n1,a,1\n2,a,2\n")
    program.write("2.csv", "")
    program.write("3.tsv", "Value\tkey\tid\n0.5\tb\t1\n")
    run = program.run("replay 1.csv 2.csv 3.tsv --id id --by key --agg sum(value)")
    assert run.lines == ["a,2", "b,0.5"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("I,9,a,abc", "column 'value': 'abc' is not a number"),
        ("X,9,a,1", "column 'op': 'X' is not a known op"),
        ("I,9,a", "fewer fields"),
        ("I,9,a,1,2", "has 5 fields"),
        ('I,9,"a,1\nI,10,a,1', "quote is opened and not closed"),
        ('I,9,"a,1\nI,10,"b",1', "quote is opened and not closed"),
    ],
)
def test_bad_line_is_named_by_its_true_number(program, line, message):
    log = f'Title\n{HEADER}\n\nI,1,"two\nlines",1\n' + "I,2,a,1\n" * 50_000 + line + "\n"
    errors = program.replay(log, QUERY, status=1).errors
    assert "log.csv, line 50006: " in errors
    assert message in errors


def test_quoted_line_ends_survive_being_cut_anywhere(program):
    log = "key,value\n" + '"x\n""y"",\r\nz",1\n' * 60_000
    assert program.replay(log, "--by key --agg s=sum(value)").rows == [
        {"key": 'x\n"y",\r\nz', "s": "60000"}
    ]


def test_unused_column_is_never_at_fault(program):
    assert program.replay(b"a,b,b\n1,\xff,x\n2,3,\n", "--agg sum(a)").lines == ["3"]


def test_header_alone_is_an_empty_log(program):
    assert program.replay(HEADER, QUERY).text == "key,n,s\n"


def test_mistyped_name_does_not_make_a_header_of_data(program):
    errors = program.replay("keys,value\nkey,x\nb,y\n", "--by key --agg count()", status=2).errors
    assert "'keys'" in errors


def test_empty_line_is_null_in_a_file_of_one_column(program):
    assert program.replay("k\na\n\nb\n", "--by k --agg count()").lines == ["a,1", "b,1", ",1"]


def test_header_line_and_delimiter_can_be_given(program):
    run = program.replay("a:b\nb:a\n1:2\n", "--delimiter : --header-line 2 --agg sum(a)")
    assert run.lines == ["2"]


def test_cut_off_gzip_is_an_error(program):
    program.replay(gzip.compress(CLEAN.encode() * 1000)[:-20], QUERY, name="log.csv.gz", status=1)


def test_csv_spectrum(program, public_data):
    paths = sorted((public_data / "csv/csvs").glob("*.csv"))
    assert paths
    for path in paths:
        expected = json.loads((public_data / "csv/json" / f"{path.stem}.json").read_text())
        if path.stem == "location_coordinates":  # Its two files disagree on the first column.
            expected = [expected | {"Contact Phone Number": "2095257564"}]
        names = list(expected[0])
        run = program.run(f"replay {path} --by '{','.join(names)}' --agg n=count()")
        actual = [[row[name] for name in names] for row in run.rows]
        assert sorted(actual) == sorted(list(row.values()) for row in expected), path.name
