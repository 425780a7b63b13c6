"""Freezing, comparing, focused reruns and resuming, on the host device."""

import json
import signal
import subprocess
import sys
import time

from support import write_script


def compare(project, *arguments, **options):
    ran = project.run("compare", *arguments, **options)
    return ran, ran.report["rows"][0]


def test_frozen_files_move_to_another_runtime_without_their_compiler(project):
    project.add("scale")
    compiler = write_script(project.root / "rex", 'exec refc "$@"')
    project.measure("scale", "--compiler", f"rex:{compiler}", "--out", "old.json", samples=5)
    compiler.unlink()
    arguments = ("bench", "--frozen", "old.json", "--runtime", "llvm-22", "--out", "new.json")
    ran = project.run(*arguments, env={"SHARED_MS": "60"})
    (row,) = ran.report["rows"]
    assert ran.status == 0 and "shared-shift" in {finding["class"] for finding in row["findings"]}
    assert len(row["reruns"][0]["native"]["samples"]) > len(row["times"]["native"]["samples"])

    ran, row = compare(project, "old.json", "new.json")
    assert {d["name"] for d in ran.report["differences"]} == {"runtime", "runtime libraries"}
    assert "shared-shift" in row["changes"] and row["rerun"] and not ran.report["warnings"]


def test_a_regression_gets_a_rerun_and_fails(project):
    project.add("scale", '[native]\nflags = ["-DTIMED_MS=40"]')
    project.measure("scale", "--out", "old.json", samples=5)
    slower = '[native]\nflags = ["-DTIMED_MS=40"]\n[candidate]\nflags = ["-DTIMED_MS=100"]'
    project.add("scale", slower, files={"offset.txt": "1"})
    project.measure("scale", "--out", "new.json", samples=5)
    first_pass = json.loads((project.root / "new.json").read_text())["rows"]["scale"]["runs"]
    (project.root / ".report.json").rename(project.root / "report.json")

    ran, row = compare(project, "old.json", "new.json")
    assert (ran.status, row["verdict"]) == (1, "regression")
    assert {"candidate-regressed", "winner-flipped"} <= set(row["changes"])
    assert "more than one thing" in ran.report["warnings"][0]
    saved = json.loads((project.root / "new.json").read_text())["rows"]["scale"]
    assert saved["runs"] == first_pass and len(saved["reruns"]) == 1

    assert compare(project, "old.json", "report.json")[0].status == 1
    ran, row = compare(project, "report.json", "old.json", "--no-rerun")
    assert (ran.status, row["verdict"]) == (0, "moved")
    ran, row = compare(project, "old.json", "old.json")
    assert (ran.status, row["changes"], ran.report["differences"]) == (0, [], [])


def test_an_interrupted_campaign_keeps_its_rows_and_resumes(project):
    project.add("first")
    project.add("second", '[native]\nflags = ["-DTIMED_MS=500"]')
    out = project.root / "campaign.json"
    arguments = ["first", "second", "--out", out]
    argv = [sys.executable, "-m", "layers", "bench", "--device", "host", "--samples", "1"]
    with subprocess.Popen([*argv, "--max-samples", "1", *arguments], cwd=project.root) as child:
        while child.poll() is None and not (out.exists() and json.loads(out.read_text())["rows"]):
            time.sleep(0.02)
        child.send_signal(signal.SIGTERM)
    kept = json.loads(out.read_text())["rows"]
    assert list(kept) == ["first"]
    ran = project.run("bench", "--judge", out)
    assert ran.status == 1 and ran.report["rows"][1]["findings"][0]["code"] == "gpu.not-measured"

    assert project.bench(*arguments).status == 0
    rows = json.loads(out.read_text())["rows"]
    assert rows["first"] == kept["first"] and rows["second"]["runs"]
