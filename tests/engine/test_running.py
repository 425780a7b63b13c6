import os
import pty
import shlex
import subprocess
import sys

import pytest

import layers
from support import run_layers, write_files


def outcomes(ran):
    return "".join(case["outcome"][0] for case in ran.layer("parser")["cases"])


def test_an_adapter_from_outside_runs_and_its_missing_stages_do_not_apply(project):
    ran = project.run("list.txt")
    assert ran.status == 0
    assert ran.report["schema"] == 1
    assert ran.statuses == {
        "parser": "passed",
        **dict.fromkeys(("ast", "semantic", "lowering", "cpu"), "not-applicable"),
    }
    assert sorted(project.asked) == ["a", "b", "c", "d"]


def test_every_public_name_can_be_imported():
    assert all(getattr(layers, name).__name__ == name for name in layers.__all__)
    assert not hasattr(layers, "Scheduler")


def test_a_failure_shows_its_line_and_a_command_that_replays_it(project):
    project.set_faults(b="drop")
    ran = project.run("list.txt")
    assert ran.status == 1
    assert outcomes(ran) == "pfpp"
    [finding] = ran.layer("parser")["cases"][1]["findings"]
    assert (finding["file"], finding["line"]) == (str(project.folder / "list.txt"), 2)
    assert "2 | #pragma omp parallel private(b)\n" in ran.out
    assert all(word in ran.out for word in ("^", finding["code"], "expected:", "found:"))
    assert "\x1b" not in ran.out and "\r" not in ran.out
    replay = shlex.split(ran.out.partition("replay: ")[2].splitlines()[0])
    again = project.run(*replay[2:])
    assert (again.status, project.asked) == (1, ["b"])


def test_a_terminal_gets_progress_and_colour(project):
    ours, theirs = pty.openpty()
    env = {**os.environ, **project.env, "TERM": "xterm", "NO_COLOR": ""}
    argv = [sys.executable, "-m", "layers", "run", "list.txt"]
    subprocess.run(argv, cwd=project.folder, env=env, stdout=theirs, check=True)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    assert "] 0/4" in shown
    assert "\x1b[32m" in shown


@pytest.mark.parametrize(
    ("fault", "outcome"),
    [
        ("die", "crashed"),
        ("kill -SEGV $$", "crashed"),
        ("sleep 600", "timeout"),
        ("yes", "crashed"),
    ],
)
def test_a_compiler_that_dies_or_hangs_fails_its_case_alone(project, fault, outcome):
    project.set_faults(c=fault)
    ran = project.run("list.txt", "--timeout", "1" if outcome == "timeout" else "60")
    assert ran.status == 1
    assert list(ran.outcomes("parser").values()) == ["passed", "passed", outcome, "passed"]


def test_a_crash_is_no_right_rejection(project):
    write_files(project.folder, {"bad.txt": "EXPECT: invalid\n#pragma omp parallel privat(a)\n"})
    project.set_faults(a="reject")
    assert project.run("bad.txt").status == 0
    project.set_faults(a="kill -ABRT $$")
    assert outcomes(project.run("bad.txt")) == "c"


def test_keywords_select_cases_and_selecting_none_is_an_error(project):
    write_files(project.folder, {"other.txt": "#pragma omp task shared(e)\n"})
    assert project.run(".", "-k", "task or not list").status == 0
    assert project.asked == ["e"]
    ran = project.run(".", "-k", "no such words")
    assert (ran.status, ran.report) == (2, None)
    assert "selects no case" in ran.err


def test_a_timeout_that_would_never_pass_is_refused(project):
    ran = project.run("list.txt", "--timeout", "nan")
    assert (ran.status, "nan is no number" in ran.err) == (2, True)


def test_shards_part_the_cases_between_them(project):
    write_files(
        project.folder, {"list.txt": "".join(f"#pragma omp flush(v{n})\n" for n in range(30))}
    )
    seen = [project.run("list.txt", "--shard", f"{n}/3").outcomes("parser") for n in (1, 2, 3)]
    assert all(seen)
    assert sum(map(len, seen)) == len(set().union(*seen)) == 30
    assert project.run("list.txt", "--shard", "4/3").status == 2


def test_last_failures_run_first_and_can_run_alone(project):
    project.set_faults(c="reject")
    project.run("list.txt")
    project.run("list.txt", "--no-cache", "-j", "1")
    assert project.asked == ["c", "a", "b", "d"]
    project.set_faults()
    assert project.run("list.txt", "--failed").status == 0
    assert project.asked == ["c"]
    assert project.run("list.txt", "--failed").status == 2


def test_a_layer_with_only_unsupported_cases_fails(project):
    settings = 'compiler = "old"\n[compilers.old]\nkind = "echo"\nopenmp = "4.5"\n'
    write_files(
        project.folder, {"layers.toml": settings, "new.txt": "#pragma omp masked filter(e)"}
    )
    both = project.run(".")
    assert (both.status, outcomes(both)) == (0, "ppppu")
    assert "1 unsupported" in both.out
    alone = project.run("new.txt")
    assert (alone.status, alone.statuses["parser"]) == (1, "failed")


def test_a_missing_compiler_is_unavailable(project):
    ran = project.run("list.txt", "--compiler", "rex:/no/such/rose-compiler")
    assert ran.status == 3
    assert list(ran.statuses.values()) == ["unavailable", *["blocked"] * 4]
    assert "to mend it" in ran.out


def test_a_misspelled_compiler_gets_its_likely_spelling(project):
    ran = project.run("list.txt", "--compiler", "clnag")
    assert ran.status == 2
    assert "did you mean 'clang'" in ran.err


def test_list_names_cases_and_counts_coverage(project):
    listed = run_layers("list", "list.txt", cwd=project.folder)
    assert [case["id"] for case in listed.layer("parser")["cases"]] == [
        f"list.txt::#pragma omp parallel private({name})" for name in "abcd"
    ]
    covered = run_layers("list", "list.txt", "--coverage", cwd=project.folder)
    valid = {row["name"]: row["valid"] for row in covered.report["coverage"] if row["valid"]}
    assert valid == {"parallel": 4, "private": 4}
    assert "missing: " in covered.out


def test_every_layer_ships_its_cases(tmp_path):
    """`make test` runs them."""
    listed = run_layers("list", cwd=tmp_path).report["layers"]
    least = {"parser": 1000, "ast": 100, "semantic": 100, "lowering": 40, "cpu": 100, "gpu": 9}
    assert [layer["name"] for layer in listed] == list(least)
    assert all(len(layer["cases"]) >= least[layer["name"]] for layer in listed)
