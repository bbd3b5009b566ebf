"""Runs the program beside DuckDB."""

import os
import subprocess
from pathlib import Path

import duckdb
import pytest

PROGRAM = os.environ["TICKSET_BIN"]


def replay(*arguments, log=None):
    """Replays files, or else `log`, which is CSV text."""
    files = [] if log is None else ["-"]
    command = [PROGRAM, "replay", *files, *map(str, arguments)]
    return subprocess.run(command, input=log or "", capture_output=True, text=True, check=False)


def lines(*arguments, log=None):
    done = replay(*arguments, log=log)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def each(option, values):
    return [word for value in values for word in (option, value)]


def connect():
    database = duckdb.connect(config={"threads": 1})
    database.execute("SET TimeZone = 'UTC'")
    return database


def public_data(name):
    if "TICKSET_TEST_DATA" not in os.environ:
        pytest.skip("TICKSET_TEST_DATA is not set")
    return Path(os.environ["TICKSET_TEST_DATA"]) / name
