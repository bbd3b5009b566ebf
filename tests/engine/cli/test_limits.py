"""Input past a stated limit is refused under a cap on memory and time, and input at it is taken."""

import base64
import json
import os
import resource
import struct

import pytest


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    # A sanitizer maps terabytes.
    if "san/" not in os.environ["TICKSET_BIN"]:
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))


def capped(program, log, options, name="log.csv"):
    program.write(name, log)
    with program.start(f"replay {name} {options}", preexec_fn=cap) as process:
        output, errors = process.communicate()
    return process.returncode, output.decode(), errors.decode()


def chain(first, step, length):
    steps = [first, *(step.format(last=f"c{i}") for i in range(length))]
    return " ".join(f'--with "c{i}={text}"' for i, text in enumerate(steps)) + f" --by c{length}"


def columns(count):
    return ",".join(f"c{i}" for i in range(count)) + "\n" + ",".join(["1"] * count) + "\n"


QUERIES_PAST_A_LIMIT = {
    "500 levels": f"--agg {'(' * 600}count(){')' * 600}",
    "100000 bytes": f"--agg count(){'+1' * 60_000}",
    "nests too deeply": chain("x", "{last}" + "+1" * 400, 10),
    "4096 branches": chain("x+1", "if(x>1,{last}+1,0)+if(x>2,{last}+2,0)", 60),
    "1 MiB": chain("'ab'", "{last}||{last}", 60),
    "2048 each": " ".join(f"--agg sum(x+{i})" for i in range(2049)),
}


@pytest.mark.parametrize("message", QUERIES_PAST_A_LIMIT)
def test_query(program, message):
    status, _, errors = capped(program, "x\n1\n", QUERIES_PAST_A_LIMIT[message])
    assert status == 2 and message in errors


def test_record_length(program):
    status, _, errors = capped(program, "k\n" + "a" * (65 << 20) + "\n", "--by k")
    assert status == 1 and "64 MiB" in errors
    log = "k\n" + "a" * (60 << 20) + "\n"
    assert capped(program, log, "--by k")[:2] == (0, log)


def test_columns(program):
    for log in [columns(16_385), "c0" + ",c" * 20_000_000 + "\n"]:
        status, _, errors = capped(program, log, "--by c0")
        assert status == 1 and "16384 columns" in errors
    assert capped(program, columns(16_384), "--by c16383")[:2] == (0, "c16383\n1\n")


def test_a_long_json_path_is_not_repeated_for_each_member(program):
    log = json.dumps({"x": 1, "k" * 500_000: dict.fromkeys(map(str, range(16_000)), 1)})
    assert capped(program, log, "--agg s=sum(x)", "log.jsonl")[:2] == (0, "s\n1\n")


def test_a_bitmap_of_every_id_is_not_expanded(program):
    blocks = range(1 << 16)
    runs = b"".join(
        [
            struct.pack("<HH", 12347, 0xFFFF) + b"\xff" * (len(blocks) // 8),
            *(struct.pack("<HH", block, 0xFFFF) for block in blocks),
            *(struct.pack("<I", 8196 + 8 * len(blocks) + 6 * block) for block in blocks),
            struct.pack("<HHH", 1, 0, 0xFFFF) * len(blocks),
        ]
    )
    log = "b\n" + base64.b64encode(runs).decode() + "\n"
    assert capped(program, log, "--agg n=bitmap_count(bitmap_or(b))")[:2] == (0, f"n\n{2**32}\n")


@pytest.mark.parametrize(
    ("options", "part"),
    [
        ("--agg n=count_distinct(id)", "state of n"),
        ("--by id", "key index"),
        ("--id id --agg count()", "source id index"),
        ("--tick day --agg sum(id)", "the lines of one tick"),
    ],
)
def test_memory_limit_names_the_largest_part(program, options, part):
    log = "id,day\n" + "".join(f"{id},1\n" for id in range(800_000))
    status, _, errors = capped(program, log, f"{options} --memory-limit 5MB")
    assert status == 1 and f"limit of 5.0 MB; the largest part is {part}" in errors
    assert capped(program, log, f"{options} --memory-limit 1GiB")[0] == 0
