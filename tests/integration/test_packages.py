"""Each kind of package is made, and runs the README's job outside the checkout.

This compiles the project three times. FetchContent and pip's git URL see only what is committed.
"""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGES = ROOT / "build/packages"
ENVIRONMENT = Path(os.environ["CMAKE_PREFIX_PATH"])
SYSTEM_PYTHON = "/usr/bin/python3"
BARE = {"PATH": "/usr/bin:/bin"}
WITHOUT_THE_BUILD = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

PYTHON_JOB = """
import {}
import pyarrow.compute, pyarrow.csv
log = pyarrow.csv.read_csv("examples/orders.csv")
orders = tickset.Table({{"id": "BIGINT", "side": "VARCHAR", "quantity": "BIGINT"}}, id="id")
book = orders.group_by("side", ["orders=count()", "volume=sum(quantity * 1)"])
orders.tick(log, op="action")
print(*book.schema, sep=",")
for row in pyarrow.table(book).to_pylist():
    print(*row.values(), sep=",")
"""


def run(*command, env=WITHOUT_THE_BUILD):
    done = subprocess.run(command, capture_output=True, text=True, check=False, env=env)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def first_block(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[1]


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def assert_replays(program):
    arguments = shlex.split(first_block("README.md", "sh").splitlines()[0])[1:]
    assert run(program, *arguments, env=BARE) == first_block("README.md", "text")


def assert_host_builds(*options):
    run("cmake", "-S", "examples/host", "-B", "host", "-G", "Ninja", *options)
    run("cmake", "--build", "host", "-j", str(os.cpu_count()))
    assert run("host/host") == first_block("docs/embedding.md", "text")


def assert_needs_no_environment(binary):
    listing = run("ldd", binary, env=BARE)
    assert "libarrow" in listing and str(ENVIRONMENT) not in listing and "not found" not in listing


def test_archive(tmp_path):
    run(ROOT / "run", "archive")
    run("tar", "xf", max(PACKAGES.glob("*.tar.gz"), key=os.path.getmtime))
    (prefix,) = tmp_path.glob("tickset-*")
    assert_needs_no_environment(prefix / "bin/tickset")
    assert_replays(prefix / "bin/tickset")
    assert_host_builds(f"-Dtickset_ROOT={prefix}")


def test_fetch_content_builds_only_the_core():
    fetch = first_block("docs/install.md", "cmake").replace("GIT_URL", ROOT.as_uri())
    project = Path("examples/host/CMakeLists.txt")
    project.write_text(re.sub(r"find_package\(tickset.*", fetch, project.read_text()))
    assert_host_builds()
    built = {library.name for library in Path("host").rglob("*.a")}
    assert built == {"libtickset_rowset.a", "libtickset_aggregation.a"}
    assert not re.search("(?m)^_?(Arrow|GTest|Python)", Path("host/CMakeCache.txt").read_text())


def test_wheel_beside_pyarrow_in_a_plain_virtual_environment(tmp_path):
    run(ROOT / "run", "wheel", SYSTEM_PYTHON)
    run(SYSTEM_PYTHON, "-m", "venv", "venv")
    run("venv/bin/pip", "install", "pyarrow", max(PACKAGES.glob("*.whl"), key=os.path.getmtime))
    assert_needs_no_environment(*tmp_path.rglob("_native*.so"))
    assert_replays("venv/bin/tickset")
    for imports in ["pyarrow, tickset", "tickset, pyarrow"]:
        printed = run("venv/bin/python", "-c", PYTHON_JOB.format(imports), env=BARE)
        assert printed == first_block("README.md", "text")


def test_pip_install_from_git_inside_the_environment():
    run(ENVIRONMENT / "bin/python", "-m", "venv", "--system-site-packages", "venv")
    run(ROOT / "run", "exec", "venv/bin/pip", "install", f"git+{ROOT.as_uri()}")
    assert_replays("venv/bin/tickset")
    printed = run("venv/bin/python", "-c", PYTHON_JOB.format("pyarrow, tickset"))
    assert printed == first_block("README.md", "text")
