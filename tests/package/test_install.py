"""Installs the build, and follows the README and the embedding page against what was installed."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def first_block(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[1]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    directory = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", os.environ["TICKSET_BUILD_DIR"], "--prefix", directory)
    return directory


def test_the_host_in_the_docs_builds_and_prints_what_they_say(prefix, tmp_path):
    source = (ROOT / "examples/host/host.cc").read_text()
    assert source == first_block("docs/embedding.md", "cpp")
    assert source.count("\n") < 80
    run("cmake", "-S", ROOT / "examples/host", "-B", tmp_path, f"-Dtickset_ROOT={prefix}")
    run("cmake", "--build", tmp_path)
    assert run(tmp_path / "host") == first_block("docs/embedding.md", "text")


def test_the_installed_program_gives_the_result_in_the_readme(prefix):
    arguments = shlex.split(first_block("README.md", "sh").splitlines()[0])[1:]
    assert run(prefix / "bin/tickset", *arguments, cwd=ROOT) == first_block("README.md", "text")
