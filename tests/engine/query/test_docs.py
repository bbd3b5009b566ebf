"""The commands in the pages on queries print what the pages say."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from query_harness import PROGRAM

DOCS = Path(__file__).parents[3] / "docs"
# A command goes on through a here-document or indented lines, and its output follows.
COMMAND = re.compile(r"^\$ (.*<<END\n(?s:.*?)^END\n|.*\n(?: .*\n)*)((?:[^$`].*\n)*)", re.MULTILINE)


@pytest.mark.parametrize("page", ["expressions.md", "active-users.md"])
def test_commands(page, tmp_path):
    environment = {**os.environ, "PATH": f"{Path(PROGRAM).parent}:{os.environ['PATH']}"}
    commands = COMMAND.findall((DOCS / page).read_text())
    assert commands
    for command, output in commands:
        shell = ["bash", "-eo", "pipefail", "-c", command]
        done = subprocess.run(shell, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert (done.returncode, done.stdout) == (0, output), done.stderr
