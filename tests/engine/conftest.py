"""Runs the tickset program, which TICKSET_BIN names, in a directory of the test's own."""

import csv
import io
import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest


@dataclass
class Run:
    status: int
    raw: bytes
    errors: str

    @property
    def text(self):
        return self.raw.decode()

    @property
    def lines(self):
        """The output after its header."""
        return self.text.splitlines()[1:]

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.text, newline="")))


class Program:
    def __init__(self, directory):
        self.directory = directory

    def write(self, name, content):
        path = self.directory / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def start(self, command, **streams):
        arguments = [os.path.abspath(os.environ["TICKSET_BIN"]), *shlex.split(command)]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen(arguments, cwd=self.directory, **pipes | streams)

    def run(self, command, stdin=b"", status=0):
        with self.start(command) as process:
            try:
                piped = stdin.encode() if isinstance(stdin, str) else stdin
                output, errors = process.communicate(piped, timeout=120)
            finally:
                process.kill()
        run = Run(process.returncode, output, errors.decode())
        assert run.status == status, run.errors
        return run

    def replay(self, log, options, name="log.csv", status=0):
        self.write(name, log)
        return self.run(f"replay {name} {options}", status=status)


@pytest.fixture
def program(tmp_path):
    return Program(tmp_path)


@pytest.fixture
def public_data():
    if "TICKSET_TEST_DATA" not in os.environ:
        pytest.skip("TICKSET_TEST_DATA does not name the directory of public test data")
    return Path(os.environ["TICKSET_TEST_DATA"]).resolve()
