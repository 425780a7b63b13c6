"""Interruptions, full disks and rival runs lose nothing, and never give a false pass."""

import os
import resource
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import pytest

from layers import process
from layers.run.workers import WorkerDied, Workers
from support import is_running, write_files


def start(project, *arguments, **options):
    return subprocess.Popen(
        [sys.executable, "-m", "layers", "run", *arguments],
        cwd=project.folder,
        env={**os.environ, **project.env},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )


def wait_for_text(path):
    deadline = time.monotonic() + 120
    while not (path.exists() and path.read_text().endswith("\n")):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return path.read_text()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_ends_the_compiler_and_what_it_started(project, tmp_path, number):
    pids = tmp_path / "pids"
    project.set_faults(b=f"setsid sleep 600 & echo $$ $! > {pids}; sleep 600")
    write_files(project.folder, {"report.json": "earlier"})
    project.env["TMPDIR"] = str(scratch := tmp_path / "scratch")
    scratch.mkdir()
    with start(project, "list.txt", "--json", "report.json") as run:
        started = wait_for_text(pids).split()
        run.send_signal(number)
        printed = run.communicate()[0]
    assert run.returncode in (128 + number, -number)
    assert "Traceback" not in printed
    assert not any(map(is_running, started))
    assert (project.folder / "report.json").read_text() == "earlier"
    assert number == signal.SIGKILL or not list(scratch.iterdir())
    project.set_faults(b="reject")
    assert project.run("list.txt").status == 1


def test_a_signal_that_comes_as_a_program_starts_ends_it_too(tmp_path):
    pids = tmp_path / "pids"

    class Interrupted(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            wait_for_text(pids)
            signal.raise_signal(signal.SIGTERM)

    def run_in_worker(script):
        subprocess.Popen = Interrupted
        process.run(["sh", "-c", script, pids], timeout=60)

    script = 'setsid sleep 30 & echo $$ $! > "$0"; sleep 30'
    [(_, answer)] = Workers(run_in_worker).map([script], jobs=1)
    assert isinstance(answer, WorkerDied)
    assert not any(map(is_running, pids.read_text().split()))


def test_an_interrupted_run_keeps_its_finished_verdicts(project, tmp_path):
    marker = tmp_path / "marker"
    write_files(
        project.folder,
        {"list.txt": "".join(f"#pragma omp flush(v{n})\n" for n in range(700))},
    )
    project.set_faults(v699=f"test -e {marker} || {{ echo > {marker}; sleep 600; }}")
    with start(project, "list.txt", "-j", "1") as run:
        wait_for_text(marker)
        run.send_signal(signal.SIGINT)
        run.communicate()
    assert project.run("list.txt").status == 0
    assert "v699" in project.asked
    assert len(project.asked) < 700


@pytest.mark.parametrize("damage", ["garbage", "truncated", "flipped", "folder"])
def test_a_corrupt_cache_only_forgets(project, damage):
    project.set_faults(a="reject")
    project.run("list.txt", "--accept-failures")
    (project.folder / "known-failures.toml").unlink()
    [store] = Path(project.env["LAYERS_CACHE_DIR"]).glob("*.sqlite")
    data = store.read_bytes()
    assert b"parser.valid-rejected" in data
    store.unlink()
    if damage == "folder":
        store.mkdir()
    else:
        flipped = data.replace(b"parser.valid-rejected", b"parser.valid-rejectec")
        store.write_bytes({"garbage": b"x" * 9000, "truncated": data[:5000]}.get(damage, flipped))
    for _ in range(2):
        ran = project.run("list.txt")
        assert (ran.status, ran.codes("parser")) == (1, {"parser.valid-rejected"})
        assert list(ran.outcomes("parser").values()) == ["failed", "passed", "passed", "passed"]


def test_a_write_that_fails_leaves_the_old_file_and_is_no_pass(project):
    def forbid_large_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))

    before = "version = 1\n" + "# a comment that is worth keeping\n" * 4
    write_files(project.folder, {"known-failures.toml": before})
    project.set_faults(a="reject")
    with start(project, "list.txt", "--accept-failures", preexec_fn=forbid_large_files) as run:
        printed = run.communicate()[0]
    assert run.returncode == 2
    assert "known-failures.toml: can't write the file" in printed
    assert (project.folder / "known-failures.toml").read_text() == before
    assert len(list(project.folder.iterdir())) == 3


def test_a_report_that_can_not_be_written_is_no_pass(project):
    ran = project.run("list.txt", "--json", "/dev/full", report=False)
    assert ran.status == 2
    assert "No space left on device" in ran.err


def test_runs_at_once_keep_each_other_s_accepted_failures(project):
    project.set_faults(**dict.fromkeys("abcd", "sleep 0.3; exit 1"))
    ids = [f"list.txt::#pragma omp parallel private({name})" for name in "abcd"]
    runs = [start(project, "list.txt", "--case", case, "--accept-failures") for case in ids]
    for run in runs:
        assert "Traceback" not in run.communicate()[0]
    assert [run.returncode for run in runs] == [0] * 4
    entries = tomllib.loads((project.folder / "known-failures.toml").read_text())["failure"]
    assert sorted(entry["case"] for entry in entries) == ids


def test_watch_runs_again_when_a_case_or_the_compiler_changes(project):
    def read_run():
        lines = iter(run.stdout.readline, "watching for changes; Ctrl-C ends\n")
        return "".join(line or pytest.fail("the watcher ended") for line in lines)

    with start(project, ".", "--watch") as run:
        try:
            assert "4 passed" in read_run()
            write_files(project.folder, {"new.txt": "#pragma omp task shared(e)\n"})
            assert "5 passed" in read_run()
            project.set_faults(e="reject")
            assert "4 passed, 1 failed" in read_run()
        finally:
            run.send_signal(signal.SIGINT)
            run.communicate()
    assert run.returncode == 128 + signal.SIGINT
