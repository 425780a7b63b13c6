"""Bisect a small history of a compiler, which is a script around GCC."""

import os
import signal
import subprocess
import sys
import time

import pytest

from support import is_running, run_layers, write_files

CASE = """int main(void) {
  int x = 0;
#pragma omp parallel firstprivate(x)
  x++;
}
"""
WORKS = 'exec gcc "$@"'
ASSERTION = r"cc1: a.cc:{line}: f: Assertion \`ok' failed."
CRASHES = f'case "$*" in *case.c*) echo "{ASSERTION}" >&2; exit 134;; esac\n{WORKS}'
REFUSES = 'case "$*" in *case.c*) echo "case.c:1:1: error: no" >&2; exit 1;; esac\n' + WORKS
BUILD = "sh -n cc.in && mkdir -p bin && cp cc.in bin/cc && chmod +x bin/cc && echo built >> tracked"


def git(repo, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    ran = subprocess.run(["git", *identity, *arguments], cwd=repo, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.strip()


def make_history(folder, bodies):
    """The user's checkout is left with a change of their own."""
    repo = folder / "repo"
    write_files(folder, {"case.c": CASE, "repo/tracked": ""})
    git(repo, "init", "--quiet")
    commits = []
    for number, body in enumerate(bodies):
        write_files(repo, {"cc.in": f"#!/bin/sh\n{body}\n", "tracked": f"{number}\n"})
        git(repo, "add", ".")
        git(repo, "commit", "--quiet", "--message", f"Change {number}")
        commits.append(git(repo, "rev-parse", "HEAD"))
    write_files(repo, {"tracked": "unsaved work\n"})
    return repo, commits


def describe_checkout(repo):
    questions = ("status --porcelain --ignored", "diff", "worktree list", "for-each-ref", "reflog")
    return [git(repo, *question.split()) for question in questions]


def list_options(good, build=BUILD):
    options = ["bisect", "case.c", "--repo", "repo", "--good", good, "--bad", "HEAD"]
    return [*options, "--build", build, "--compiler", "gcc:bin/cc", "--only", "parser"]


def test_it_passes_over_broken_builds_and_other_failures(tmp_path):
    crashes = [CRASHES.format(line=line) for line in (10, 12)]
    repo, commits = make_history(tmp_path, [WORKS, REFUSES, "if (", WORKS, *crashes])
    before = describe_checkout(repo)
    ran = run_layers(*list_options(commits[0]), cwd=tmp_path)
    assert (ran.status, ran.report["first_bad"]) == (0, commits[4])
    assert "Change 4" in ran.out
    assert "skip" in {step["result"] for step in ran.report["steps"]}
    assert describe_checkout(repo) == before


@pytest.mark.slow
def test_a_flaky_case_is_repeated(tmp_path):
    count = tmp_path / "count"
    is_third = f"echo >>{count}; [ $(($(wc -l <{count}) % 3)) = 0 ]"
    every_third = f'case "$*" in *case.c*) {is_third} || {WORKS};; esac\n'
    flaky = every_third + CRASHES.format(line=1)
    _, commits = make_history(tmp_path, [WORKS, flaky, flaky, flaky])
    ran = run_layers(*list_options(commits[0]), cwd=tmp_path)
    assert ran.report["first_bad"] == commits[1]
    assert ran.report["looks"] > 10


def test_it_names_every_candidate_that_a_skipped_revision_leaves(tmp_path):
    _, commits = make_history(tmp_path, [WORKS, "if (", CRASHES.format(line=1)])
    ran = run_layers(*list_options(commits[0]), cwd=tmp_path)
    assert (ran.status, ran.report["first_bad"]) == (1, None)
    assert set(ran.report["candidates"]) == set(commits[1:])


@pytest.mark.parametrize(
    ("first", "good", "complaint"),
    [
        (CRASHES.format(line=1), "HEAD~", "fails at --good HEAD~ too"),
        ("if (", "HEAD~", "at --good HEAD~, the build exited"),
        (WORKS, "v9", "'v9' names no commit"),
        (WORKS, "HEAD", "must be older"),
    ],
)
def test_wrong_ends_are_refused(tmp_path, first, good, complaint):
    make_history(tmp_path, [first, CRASHES.format(line=1)])
    ran = run_layers(*list_options(good), cwd=tmp_path)
    assert ran.status == 2 and complaint in ran.err


def test_an_interruption_ends_the_build_and_removes_the_worktree(tmp_path):
    repo, commits = make_history(tmp_path, [WORKS, f"{WORKS} # slow", CRASHES.format(line=1)])
    before, pid = describe_checkout(repo), tmp_path / "pid"
    stall = f"echo $$ >{pid}.new; mv {pid}.new {pid}; exec sleep 600"
    build = f"if grep -q slow cc.in; then {stall}; fi; {BUILD}"
    argv = [sys.executable, "-m", "layers", *list_options(commits[0], build)]
    with subprocess.Popen(argv, cwd=tmp_path) as bisection:
        while not pid.exists():
            assert bisection.poll() is None
            time.sleep(0.05)
        os.kill(bisection.pid, signal.SIGINT)
    assert bisection.returncode == 130
    assert not is_running(int(pid.read_text()))
    assert describe_checkout(repo) == before
