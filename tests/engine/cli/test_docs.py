"""The commands in the manual print what it says, and its links lead somewhere."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
# A command goes on through a here-document or indented lines, and its output follows.
COMMAND = re.compile(r"^\$ (.*<<END\n(?s:.*?)^END\n|.*\n(?: .*\n)*)((?:[^$`].*\n)*)", re.MULTILINE)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```console" in page.read_text()], ids=str
)
def test_commands(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    programs = Path(os.environ["TICKSET_BIN"]).parent
    environment = {**os.environ, "PATH": f"{programs}:{os.environ['PATH']}"}
    commands = COMMAND.findall(page.read_text())
    assert commands
    for command, output in commands:
        shell = ["bash", "-eo", "pipefail", "-c", command]
        done = subprocess.run(shell, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert (done.returncode, done.stdout) == (0, output), done.stderr


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_links(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text())
    for path, anchor in re.findall(r"\]\(([^:)#]*)#?([^:)]*)\)", prose):
        target = page.parent / (path or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
