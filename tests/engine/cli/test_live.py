"""Pipes, signals and terminals. Tests wait for what must happen, and never time it."""

import contextlib
import os
import pty
import select
import signal
import time

import pytest

PATIENCE = 60
HOSTILE = "\x1b]0;title\x07\x9b2J"


@pytest.fixture
def start(program):
    with contextlib.ExitStack() as cleanup:

        def start(command, **streams):
            process = cleanup.enter_context(program.start(command, **streams))
            cleanup.callback(process.kill)
            return process

        yield start


@pytest.fixture
def terminal():
    screen, device = pty.openpty()
    yield screen, device
    os.close(screen)
    os.close(device)


def send(process, text):
    os.write(process.stdin.fileno(), text.encode())


def read_until(stream, text):
    descriptor = stream if isinstance(stream, int) else stream.fileno()
    seen = b""
    while text.encode() not in seen:
        assert select.select([descriptor], [], [], PATIENCE)[0], seen
        more = os.read(descriptor, 65536)
        assert more, seen
        seen += more
    return seen.decode()


def test_changes_come_while_the_pipe_is_open(start):
    process = start("replay - --by k --agg s=sum(x) --emit changes --tick-ms 5")
    send(process, "k,x\na,1\n")
    assert read_until(process.stdout, "a,1\n") == "tick,op,k,s\n1,insert,a,1\n"
    send(process, "a,2\nb,")
    assert read_until(process.stdout, "\n") == "2,update,a,3\n"
    assert process.communicate(b"45\n")[0] == b"3,insert,b,45\n"


def test_silence_ends_a_transaction(start):
    process = start("replay - --tick t --agg sum(x) --emit changes --tick-ms 5")
    send(process, '{"t": 7, "x": 1}\n{"t": 7, "x": 2}\n')
    assert read_until(process.stdout, "3\n").endswith("\n7,insert,3\n")


def test_interrupt_drops_a_transaction_that_is_not_whole(start):
    process = start("replay - --tick t --agg sum(x) --emit changes")
    send(process, "t,x\n1,1\n2,2\n")
    read_until(process.stdout, "1,insert,1\n")
    process.send_signal(signal.SIGINT)
    assert process.wait(PATIENCE) == 130
    assert process.stdout.read() == b""


def test_interrupt_writes_the_result_so_far(start):
    process = start("replay - --agg s=sum(x) --tick-ms 5 --slow-tick-ms 0")
    send(process, "x\n1\n2\n")
    assert "standard input, lines 2-3" in read_until(process.stderr, "\n")
    process.send_signal(signal.SIGINT)
    assert process.wait(PATIENCE) == 130
    assert process.stdout.read() == b"s\n3\n"


def test_closed_output_ends_quietly(start):
    process = start("replay - --agg sum(x) --emit changes --tick-rows 1")
    process.stdout.close()
    send(process, "x\n1\n")
    assert process.wait(PATIENCE) == 0
    assert process.stderr.read() == b""


def test_snapshot_is_always_whole_and_catches_up(start, program):
    process = start("replay - --by k --agg n=count() --emit snapshot -o now.csv --tick-ms 5")
    snapshot = program.directory / "now.csv"
    wholes = [None, "k,n\na,1\n", "k,n\na,1\nb,1\n"]
    for step, lines in enumerate(["k\na\n", "b\n"]):
        send(process, lines)
        deadline = time.monotonic() + PATIENCE
        while (seen := snapshot.read_text() if snapshot.exists() else None) != wholes[step + 1]:
            assert seen == wholes[step]
            assert time.monotonic() < deadline
            time.sleep(0.002)


def test_terminal_gets_an_aligned_table_with_no_control_characters(start, program, terminal):
    screen, device = terminal
    program.write("log.csv", f"k,x\n日本,1000\n{HOSTILE},\n")
    start("replay log.csv --by k --agg s=sum(x)", stdout=device)
    assert read_until(screen, "1000\r\n").splitlines() == [
        "k                            s",
        "------------------------  ----",
        r"\x1b]0;title\x07\u009b2J  NULL",
        "日本                      1000",
    ]


def test_message_has_no_control_characters(program):
    errors = program.replay(f"k,x\n1,{HOSTILE}\n", "--agg sum(x)", status=1).errors
    assert errors.rstrip("\n").isprintable()


def test_watch_marks_changed_rows(start, terminal):
    screen, device = terminal
    process = start("replay - --by k --agg n=count() --watch --tick-ms 5", stdout=device)
    send(process, "k\na\nb\n")
    read_until(screen, "+ b  1")
    send(process, "b\n")
    assert "\n  a  1" in read_until(screen, "* b  2")
    process.stdin.close()
    assert "\x1b[?1049l" in read_until(screen, "\nb  2\r\n")


def test_long_run_shows_progress_on_a_terminal(start, terminal):
    screen, device = terminal
    process = start("replay - --agg count() --tick-rows 1", stderr=device)
    send(process, "x\n")
    for _ in range(PATIENCE * 20):
        send(process, "1\n")
        if select.select([screen], [], [], 0.05)[0]:
            break
    assert "lines" in read_until(screen, "/s")
