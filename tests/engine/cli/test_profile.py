"""tickset profile. These check counts and sums, and nothing about speed."""

import json
import shutil
import subprocess

import pytest

HOT_KEY = "</script><img src=x onerror=alert(1)>"
QUERY = "--id id --op op --tick tick --by key --agg total=sum(x)"


def profile(program, options="", ticks=600):
    """Each tick replaces a group of its own, and changes the hot one with three rows."""
    lines = ["tick,op,id,key,x"]
    for tick in range(1, ticks + 1):
        lines += [f"{tick},U,hot{i},{HOT_KEY},{tick}" for i in range(3)]
        lines += [f"{tick},I,{tick},key{tick},1", f"{tick},D,{tick - 1},,"]
    program.write("log.csv", "\n".join(lines))
    run = program.run(f"profile log.csv {QUERY} --json report.json {options}")
    return run, json.loads((program.directory / "report.json").read_text())


def test_counts_and_times_add_up(program):
    run, report = profile(program, "--load-ticks 2")
    assert (report["rows"], report["ticks"]) == (3000, 600)
    assert (report["load"]["rows"], report["load"]["ticks"]) == (10, 2)
    assert report["groups"] == {"live": 2, "added": 601, "freed": 599}
    assert report["output_sets"]["modified"] == {"ticks": 599, "rows": 599, "ranges": 599}
    assert report["rows_reported"] == 601 + 599 + 599
    assert sum(report["phases"].values()) == pytest.approx(report["seconds"], rel=0.05)
    assert 0 < report["apply_seconds"] < report["seconds"]
    assert 0 < report["tick_p50_us"] <= report["tick_p99_us"] <= report["tick_max_us"]
    assert report["peak_bytes"] == sum(report["memory"].values()) > 0
    assert report["hottest_keys"][0]["rows"] == 1800
    assert sum(step["ticks"] for step in report["timeline"]) == 600
    assert sum(step["hottest_key_rows"][0] for step in report["timeline"]) == 1800

    slowest = report["slowest_ticks"][0]
    assert slowest["us"] == pytest.approx(report["tick_max_us"], rel=1e-3)
    place = f"log.csv, lines {5 * slowest['tick'] - 3}-{5 * slowest['tick'] + 1}"
    assert slowest["place"] == place
    assert place in run.text


def test_memory_does_not_follow_dead_keys(program):
    short, long = (profile(program, ticks=ticks)[1]["peak_bytes"] for ticks in (2000, 20_000))
    assert long <= short * 1.1


def test_trace_has_each_tick_with_its_phases_inside(program):
    profile(program, "--trace trace.json", ticks=50)
    events = json.loads((program.directory / "trace.json").read_text())["traceEvents"]
    spans = [event for event in events if event["ph"] == "X"]
    ticks = [span for span in spans if span["name"] == "tick"]
    assert [tick["args"]["tick"] for tick in ticks] == list(range(1, 51))
    sources = [span for span in spans if span["name"] == "source table"]
    for tick, source in zip(ticks, sources, strict=True):
        assert (
            tick["ts"] <= source["ts"] <= source["ts"] + source["dur"] <= tick["ts"] + tick["dur"]
        )


def test_empty_log_has_a_profile(program):
    assert profile(program, ticks=0)[1]["ticks"] == 0


def test_page_draws_itself_and_keeps_keys_as_text(program):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if browser is None:
        pytest.skip("Chromium is not installed")
    profile(program, "--html page.html")
    flags = [
        "--headless",
        "--no-sandbox",  # Which it needs to run as root, as CI does.
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        f"--user-data-dir={program.directory / 'browser'}",
        "--dump-dom",
    ]
    page = subprocess.run(
        [browser, *flags, (program.directory / "page.html").as_uri()],
        capture_output=True,
        text=True,
        check=True,
        timeout=120,
    ).stdout
    assert page.count("<polyline") == 3
    assert page.count("<rect") > 100
    assert page.count("log.csv, lines") == 10  # Five in the data, and five in the last table drawn.
    assert "&lt;/script&gt;&lt;img" in page
    assert "<img" not in page
