"""No run passes by accident, and none loses a user's file."""

import json
import os
import tomllib

import click
import pytest

from layers.cli import main
from layers.reports import terminal, write_json
from layers.results import CaseResult, Finding, Outcome, RunResult, Verdict, sum_up_layer
from layers.run.blame import find_machine_fault
from layers.run.known_failures import KnownFailures
from layers.run.known_file import KnownFailure
from support import run_layers, write_files, write_script

LOOP = "#pragma omp for reduction(+: a) schedule(static) private(b)\n"
PROGRAM = "void f(int x) {\n#pragma omp parallel private(x)\n  x = 1;\n}\n"
OLD = 'compiler = "old"\n[compilers.old]\nkind = "echo"\nopenmp = "4.5"\n'


def test_a_pass_that_checked_nothing_does_not_look_like_one(capsys):
    def show(*checked):
        cases = [CaseResult(str(n), Outcome.PASSED, checked=n, unchecked=1) for n in checked]
        layers = [sum_up_layer("ast", cases, 0)]
        terminal.TerminalReport().finish_run(RunResult(compiler="c", layers=layers))
        return " ".join(capsys.readouterr().out.split())

    assert show(0, 4).startswith(
        "ast passed 1 passed, 1 with nothing checked; facts: 4 checked, 2 unchecked"
    )
    assert "passed" not in show(0)


def test_a_pipe_gets_progress_that_names_the_slow_case(capsys, monkeypatch):
    monkeypatch.setattr(terminal, "_LOG_SECONDS", -1)
    report = terminal.TerminalReport()
    report.start_layer("cpu", 3)
    report.wait_for("x.c", 61)
    assert capsys.readouterr().out == "running cpu: 0/3; x.c has run for 61 s\n"


def test_strict_fails_on_an_unsupported_case_and_is_not_remembered(project):
    write_files(project.folder, {"layers.toml": OLD, "new.txt": "#pragma omp masked filter(e)"})
    ran = project.run(".", "--strict", "--accept-failures")
    assert (ran.status, ran.codes("parser")) == (1, {"strict.unsupported"})
    assert "--strict" in ran.layer("parser")["cases"][-1]["replay"]
    assert project.run(".").status == 0


def test_a_known_failure_does_not_hide_the_loss_of_another_clause(tmp_path):
    def run(*lost, options=()):
        cuts = "".join(f"s/ {clause} *([^)]*)//;" for clause in lost)
        write_script(tmp_path / "rex", f"refc \"$@\" || exit\nsed -i '{cuts}' rose_*")
        arguments = ("x.c", "--only", "parser", "--compiler", "rex:./rex", *options)
        return run_layers("run", *arguments, cwd=tmp_path)

    write_files(tmp_path, {"x.c": f"int a, b;\nvoid f() {{\n{LOOP}for (int i = 0; i < 9; i++);}}"})
    assert (
        "known in parser, 1 case" in run("schedule", options=["--accept-failures", "--known"]).out
    )
    [entry] = tomllib.loads((tmp_path / "known-failures.toml").read_text())["failure"]
    assert (entry["construct"], entry["clause"]) == ("for", "schedule")
    assert run("schedule", "reduction").status == 1


@pytest.mark.parametrize(
    ("versions", "majors"), [("19", [19]), (">=19, <23", [19, 22]), ("!=19", [18, 22, 23])]
)
def test_an_entry_holds_for_a_range_of_versions(versions, majors):
    entry = KnownFailure("clang", "cpu", "x.c", "cpu.crashed", versions=versions)
    assert [n for n in (18, 19, 22, 23) if entry.applies_to("dev", f"clang-{n}")] == majors
    assert not entry.applies_to("gcc-19", "gcc-19")


def test_a_known_failure_does_not_hide_the_same_fault_in_another_variable(tmp_path):
    def judge(expected):
        finding = Finding("semantic.wrong", "", expected=expected, clause="private")
        return Verdict((finding,))

    known = KnownFailures(tmp_path, "cc", "cc")
    known.accept("semantic", "x.c", judge("a: private"))
    outcomes = [
        known.resolve("semantic", "x.c", tmp_path, judge(f"{n}: private")).outcome for n in "ab"
    ]
    assert outcomes == ["xfailed", "failed"]


def test_a_known_failure_does_not_hide_the_same_fault_in_a_further_place(tmp_path):
    def judge(count):
        return Verdict(tuple(Finding("lowering.lost", "", line=n + 1) for n in range(count)))

    def accept(count):
        known = KnownFailures(tmp_path, "cc", "cc")
        known.accept("lowering", "x.c", judge(count))
        known.save()
        saved = KnownFailures(tmp_path, "cc", "cc")
        return [saved.resolve("lowering", "x.c", tmp_path, judge(n)).outcome for n in (1, 2, 3)]

    assert accept(1) == ["xfailed", "failed", "failed"]
    assert accept(2) == ["xfailed", "xfailed", "failed"]


def test_a_named_folder_without_a_case_is_not_skipped(tmp_path):
    write_files(tmp_path, {"x.c": PROGRAM, "empty/notes.md": ""})
    ran = run_layers("run", "x.c", "empty", "--only", "parser", cwd=tmp_path)
    assert (ran.status, "empty: this folder has no case" in ran.err) == (2, True)


def test_accepting_a_pass_cancels_a_ranged_entry_for_that_release_only(tmp_path):
    def resolve(release):
        known = KnownFailures(tmp_path, release, release)
        return known.resolve("cpu", "x.c", tmp_path, Verdict()).outcome

    entry = 'compiler = "clang"\nversions = ">=19"\nlayer = "cpu"\ncase = "x.c"\ncode = "cpu.nan"\n'
    write_files(tmp_path, {"known-failures.toml": f"[[failure]]\n{entry}"})
    known = KnownFailures(tmp_path, "clang-22", "clang-22")
    known.accept("cpu", "x.c", Verdict())
    known.save()
    assert [resolve("clang-19"), resolve("clang-22")] == ["xpassed", "passed"]


def test_a_compiler_that_takes_nothing_is_not_accepted(project):
    write_files(project.folder, {"x.c": PROGRAM})
    for case, compiler in (("list.txt", "rex:/bin/false"), ("x.c", "gcc:/bin/true")):
        ran = project.run(case, "--compiler", compiler, "--accept-failures")
        assert ran.status == 3
        assert not list(project.folder.glob("known-*"))


def test_a_full_disk_is_neither_a_known_failure_nor_a_right_rejection(project):
    write_files(project.folder, {"bad.txt": "EXPECT: invalid\n#pragma omp parallel privat(a)\n"})
    project.set_faults(a="/bin/echo text > /dev/full")
    ran = project.run(".", "--accept-failures")
    assert (ran.status, ran.codes("parser")) == (1, {"layers.internal-error"})
    assert "passed" not in [
        outcome for name, outcome in ran.outcomes("parser").items() if "(a)" in name
    ]
    assert not (project.folder / "known-failures.toml").exists()
    assert not find_machine_fault('    3 | puts("No space left on device")')


def test_a_case_that_passed_and_is_now_declined_fails_until_accepted(project):
    assert project.run("list.txt", "--no-cache").status == 0
    project.set_faults(a="decline")
    assert project.run("list.txt", "--no-cache").codes("parser") == {"compiler.now-unsupported"}
    assert project.run("list.txt", "--accept-failures").status == 0


def test_a_fresh_checkout_knows_the_accepted_passes(project, tmp_path):
    project.set_faults(b="decline")
    assert project.run("list.txt", "--accept-failures").status == 0
    project.folder = project.folder.rename(tmp_path / "checkout")
    project.env["LAYERS_CACHE_DIR"] = str(tmp_path / "empty")
    project.set_faults(a="decline", b="decline")
    ran = project.run("list.txt")
    assert list(ran.outcomes("parser").values()) == ["failed", "unsupported", "passed", "passed"]
    assert ran.codes("parser") == {"compiler.now-unsupported"}


def test_a_lack_that_the_user_declares_is_no_loss(project):
    passes = '[passes.old]\nparser = ["new.txt::#pragma omp masked filter(e)"]\n'
    files = {"new.txt": "#pragma omp masked filter(e)", "known-passes.toml": passes}
    write_files(project.folder, {"layers.toml": OLD, **files})
    assert project.run(".").status == 0


def test_removing_an_entry_keeps_the_other_comments_and_the_file_s_mode(project):
    def write_entry(name, reason):
        case = f"list.txt::#pragma omp parallel private({name})"
        return (
            f'# about {name}\n[[failure]]\ncompiler = "echo"\nlayer = "parser"\ncase = "{case}"\n'
            f'code = "parser.valid-rejected"\nreason = """{reason}"""\n'
        )

    parts = ["version = 1\n", write_entry("a", "\n[[failure]]\n"), "# loose\n"]
    parts += [write_entry("b", ""), write_entry("c", ""), "# the end\n"]
    file = project.folder / "known-failures.toml"
    file.write_text("\n".join(parts))
    file.chmod(0o640)
    project.set_faults(b="reject")
    assert project.run("list.txt", "--accept-failures").status == 0
    assert file.read_text() == "\n".join(parts[index] for index in (0, 2, 3, 5))
    assert file.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ("run --html a.c", PROGRAM),
        ("run --markdown list.txt", f"## loops\n{LOOP}"),
        ("run --json a.expected", ""),
        ("run --junit Makefile", "all:"),
        ("bench --bundle a.c", PROGRAM),
        ("sweep softmax --plot in.dat", "1"),
        ("bisect a.c --json a.c", PROGRAM),
    ],
)
def test_an_output_never_overwrites_an_input(tmp_path, arguments, text):
    name, *words, file = arguments.split()
    write_files(tmp_path, {file: text})
    command = main.get_command(None, name)
    with pytest.raises(click.BadParameter, match="is an input"):
        command.make_context(name, [*words, str(tmp_path / file)])


def test_a_header_whose_name_is_not_utf_8_is_watched_and_can_be_reported(tmp_path):
    def run(*options):
        return run_layers(
            "run", "x.c", "--compiler", "gcc", "--only", "parser", *options, cwd=tmp_path
        )

    name = os.fsdecode(b"caf\xe9.h")
    write_files(tmp_path, {"x.c": b'#include "caf\xe9.h"\n', name: PROGRAM})
    assert run().status == 0
    write_json(tmp_path / "named.json", {"file": name})
    assert json.loads((tmp_path / "named.json").read_text()) == {"file": name}
    write_files(tmp_path, {name: PROGRAM.replace("private(x)", "private(none)")})
    assert run("--html", "r.html", "--junit", "r.xml", "--github").status == 1


def test_work_begun_above_a_layer_that_then_fails_leaves_no_trace(tmp_path):
    """The last parser case fails only once an idle worker has begun on the next layer."""
    wait = f"for i in $(seq 600); do [ -e {tmp_path}/begun ] && exit 1; sleep 0.1; done"
    body = f"[[ $* != *slow.c ]] || {{ {wait}; }}\n"
    body += f"[[ $* != *ast_only*quick.c ]] || touch {tmp_path}/begun\n"
    write_script(tmp_path / "rex", f'{body}exec refc "$@"')
    write_files(tmp_path, {"slow.c": PROGRAM, "quick.c": PROGRAM})
    ran = run_layers("run", ".", "-j2", "--compiler", "rex:./rex", cwd=tmp_path)
    assert ran.outcomes("parser") == {"quick.c": "passed", "slow.c": "failed"}
    assert (ran.statuses["ast"], ran.outcomes("ast")) == ("blocked", {})
