"""`tickset bitmap`, with pyroaring as the reference for its formats."""

import base64
import gzip
import random
from collections import Counter

import duckdb
import pytest
from pyroaring import BitMap, BitMap64

TOP = 2**63 - 1


def lines(values):
    return "".join(f"{value}\n" for value in values)


def text_of(bitmap):
    return base64.b64encode(bitmap.serialize()).decode()


@pytest.mark.parametrize(
    "command, wanted",
    [("distinct", lambda n: n > 0), ("once", lambda n: n == 1), ("repeated", lambda n: n > 1)],
)
def test_counts_match_a_plain_tally(program, command, wanted):
    pick = random.Random(1)
    values = [f"{pick.randrange(400_000):08}" for _ in range(400_000)]
    values += [str(pick.randrange(-500, 500)) for _ in range(1000)]
    values += [str(pick.choice([10**18, TOP, 2**64]) + pick.randrange(50)) for _ in range(200)]
    values += [f"user {pick.randrange(300)}" for _ in range(400)]
    values += [
        "-",
        "-0",
        "0",
        "00",
        "+7",
        " 7",
        "7.0",
        "9" * 19,
        "é",
        "1234567:",
        "/2345678",
        "1234é678",
    ]
    pick.shuffle(values)
    expected = sorted(value for value, n in Counter(values).items() if wanted(n))
    program.write("values.txt", lines(values))
    assert sorted(program.run(f"bitmap {command} values.txt").text.splitlines()) == expected
    assert program.run(f"bitmap {command} --count", lines(values)).text == f"{len(expected)}\n"


def test_numbers_print_as_typed_and_in_order(program):
    values = ["-10", "-2", "7", "10", "007", str(10**18), str(TOP), str(10**20), "a", "b"]
    assert program.run("bitmap distinct", lines(values[::-1] * 2)).text == lines(values)


@pytest.mark.parametrize(
    "content, options",
    [
        (b"1\r\n2\r\n\r\n1", ""),
        (b"1\r2\r1\r", ""),
        (b"\xef\xbb\xbf1\n2\n \t\n1\n\n", ""),
        (gzip.compress(b"1\n2\n1\n", mtime=0), ""),
        ("1\n2\n1\n".encode("utf-16"), "--encoding UTF-16"),
    ],
    ids=["crlf", "cr", "bom", "gzip", "utf-16"],
)
def test_lines_are_read_however_they_were_saved(program, content, options):
    assert program.run(f"bitmap once {options}", content).text == "2\n"


def test_binary_input_is_not_taken_for_lines(program):
    assert "--encoding" in program.run("bitmap distinct", "1\n".encode("utf-16"), status=1).errors


def test_empty_input(program):
    assert program.run("bitmap distinct --count").text == "0\n"
    assert program.run("bitmap encode").text == text_of(BitMap()) + "\n"


def test_a_named_column_of_each_format(program):
    program.write("a.csv", 'name,Phone\nx,007\ny,7\nz,\nw,"two\nlines"\n')
    program.write("b.jsonl", '{"phone": "007"}\n{"phone": null}\n{"phone": 8}\n')
    duckdb.sql(f"COPY (FROM (VALUES (8), (9), (NULL)) t(phone)) TO '{program.directory}/c.parquet'")
    files = "a.csv b.jsonl c.parquet --column phone"
    assert program.run(f"bitmap once {files}").text == '7\n9\n"two\nlines"\n'
    assert program.run(f"bitmap repeated {files}").text == "8\n007\n"
    assert "Phone" in program.run("bitmap once a.csv --column fone", status=2).errors


def test_approximate_distinct_keeps_order_and_never_repeats(program):
    values = [f"user{i}" for i in range(20_000)]
    found = program.run("bitmap distinct --approx 0.01", lines(values * 2)).text.split()
    kept = set(found)
    assert found == [value for value in values if value in kept]
    assert len(found) >= 0.99 * len(values)
    assert program.run("bitmap distinct --approx 0.01 --count", "a\nb\na\n").text == "2\n"
    assert "rate" in program.run("bitmap distinct --approx 2", status=2).errors


@pytest.mark.parametrize("kind, base", [(BitMap, 0), (BitMap64, 2**32 - 100_000)])
def test_pyroaring_reads_what_we_write_and_we_read_it(program, kind, base):
    pick = random.Random(2)
    values = {base + pick.randrange(limit) for limit in (70_000, 10**9) for _ in range(10_000)}
    values |= set(range(base + 90_000, base + 230_000))
    program.run("bitmap encode -o ours.bin", lines(values))
    reference = kind(values)
    reference.run_optimize()
    assert (program.directory / "ours.bin").read_bytes() == reference.serialize()
    assert program.run("bitmap decode", reference.serialize()).text == lines(sorted(values))
    assert program.run("bitmap count", text_of(reference) + "\r\n").text == f"{len(values)}\n"


@pytest.mark.parametrize(
    "command, expected",
    [("and", [3]), ("or", [1, 2, 3, 4, 5]), ("xor", [1, 3, 4, 5]), ("andnot", [1])],
)
def test_algebra_takes_files_standard_input_and_base64(program, command, expected):
    program.write("a.bin", BitMap([1, 2, 3]).serialize())
    run = program.run(
        f"bitmap {command} a.bin - {text_of(BitMap([3, 5]))}", text_of(BitMap([2, 3, 4]))
    )
    assert list(BitMap.deserialize(base64.b64decode(run.text))) == expected


def test_a_wide_input_or_option_gives_the_wide_format(program):
    wide = BitMap64([1])
    assert program.run("bitmap encode --64 --output-format bytes", "1\n").raw == wide.serialize()
    assert program.run(f"bitmap or {text_of(BitMap([1]))} {text_of(wide)}").text.strip() == text_of(
        wide
    )


def test_contains(program):
    bitmap = text_of(BitMap([1, 2]))
    assert program.run(f"bitmap contains {bitmap} 2 3 {2**32 + 1}").text == "true\nfalse\nfalse\n"
    program.run(f"bitmap contains {bitmap} two", status=2)


@pytest.mark.parametrize("value", ["-2", "1.5", "x", str(TOP + 1)])
def test_encode_names_a_bad_value_and_writes_nothing(program, value):
    errors = program.run("bitmap encode -o out.bin", f"1\n\n{value}\n", status=1).errors
    assert "line 3" in errors and value in errors
    assert not list(program.directory.iterdir())


def test_a_damaged_bitmap_is_bad_data_and_a_missing_one_a_wrong_call(program):
    unsorted = bytes.fromhex("3a30000001000000000001001000000009000500")
    for content in (unsorted, BitMap([1, 2]).serialize()[:-1], b"", b"words!"):
        program.write("bad.bin", content)
        assert "bad.bin" in program.run("bitmap count bad.bin", status=1).errors
    program.run(f"bitmap count {base64.b64encode(unsorted).decode()}", status=1)
    assert "missing.bin" in program.run("bitmap count missing.bin", status=2).errors


def test_overlap_pairs_each_row_with_every_later_one(program):
    days = {"01": BitMap([1, 2, 3]), "02": BitMap64([2, 3, 2**40]), "03": BitMap([3])}
    program.write("days.csv", "day,b\n" + lines(f"{day},{text_of(b)}" for day, b in days.items()))
    rows = ",".join(f"('{day}', from_base64('{text_of(b)}'))" for day, b in days.items())
    duckdb.sql(f"COPY (FROM (VALUES {rows}) t(day, b)) TO '{program.directory}/days.parquet'")
    for name in ("days.csv", "days.parquet"):
        run = program.run(f"bitmap overlap {name} --key day --column b")
        assert run.text == "key_a,key_b,count_a,both\n01,02,3,2\n01,03,3,1\n02,03,3,1\n"


def test_overlap_takes_null_as_empty_and_names_a_bad_cell(program):
    command = "bitmap overlap --key day --column b"
    assert program.run(command, f"day,b\n1,\n,{text_of(BitMap([1]))}\n").lines == ["1,,0,0"]
    assert "line 3" in program.run(command, "day,b\n1,\n2,OjAA\n", status=1).errors


def test_reads_the_files_of_the_format_specification(program, public_data):
    paths = sorted((public_data / "roaring-format").glob("*.bin"))
    counts = program.run("bitmap count " + " ".join(f"'{path}'" for path in paths)).text.split()
    assert counts == ["1032769", "200100", "200100", "188424"]
