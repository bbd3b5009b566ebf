"""Whatever goes wrong, the exit status says so and an earlier output file is left whole."""

import gzip
import resource
import signal
import time

import pyarrow as pa
import pytest

LOG = ("k,x\n" + "".join(f"key {i},{i}\n" for i in range(20_000))).encode()
QUERY = "--by k --agg sum(x)"


def limit_file_size():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))


@pytest.mark.parametrize("emit", ["final", "changes", "snapshot"])
@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.parquet", "out.arrow"])
def test_no_room_for_the_output_file(program, name, emit):
    program.write("log.csv", LOG)
    old = program.write(name, "old")
    command = f"replay log.csv {QUERY} --emit {emit} -o {name}"
    with program.start(command, preexec_fn=limit_file_size) as process:
        assert b"cannot write" in process.stderr.read()
    assert (process.returncode, old.read_text()) == (1, "old")
    assert len(list(program.directory.iterdir())) == 2


def test_full_device(program):
    assert "No space left" in program.replay(LOG, f"{QUERY} -o /dev/full", status=1).errors


@pytest.mark.parametrize(
    "log",
    [gzip.compress(LOG)[:-9], pa.compress(LOG, "zstd", asbytes=True)[:-9], b'k,"x', b'k,x\n"a'],
    ids=["gzip", "zstd", "header", "row"],
)
def test_truncated_input(program, log):
    old = program.write("out.csv", "old")
    program.replay(log, f"{QUERY} -o out.csv", status=1)
    assert old.read_text() == "old"


def test_kill_while_writing(program):
    old = program.write("out.csv", "old")
    with program.start(f"replay - {QUERY} --emit changes -o out.csv") as process:
        process.stdin.write(LOG)
        process.stdin.flush()
        while not any(path.stat().st_size for path in program.directory.glob(".tickset-*")):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    assert (process.returncode, old.read_text()) == (-signal.SIGKILL, "old")
