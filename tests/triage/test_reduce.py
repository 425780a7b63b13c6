"""Reduce real and seeded faults, and run what is exported."""

import os
import re
import shutil
import signal
import subprocess
import sys

import pytest

from layers.calibration.faults import FAULTS
from layers.calibration.seeded import Seeded
from layers.compilers import open_compiler
from layers.config import Config
from layers.layer import Context
from layers.triage.drafts import Draft
from layers.triage.duplicates import Sighting
from layers.triage.faults import find_fault, find_first_fault, load_cases
from layers.triage.reduction.reducer import Reducer
from layers.triage.reduction.referee import Referee
from layers.triage.reduction.search import Rigour
from layers.workspace import open_workspace
from support import ROOT, run_layers, write_files

READINGS = ROOT / "docs/tutorial/readings.c"
# GCC 12 runs no iteration of this loop.
COUNT_DOWN = """#include <stdio.h>
int main(void) {{
  int count = 0, steps[4]{start};
#pragma omp parallel for schedule(dynamic) {clauses}
  for (unsigned i = 3; i > 0; i -= 1)
    count += steps[{index}];
  printf("%d\\n", count);
}}
"""
SOUND = {"start": " = {1, 2, 3, 4}", "clauses": "reduction(+: count)", "index": "i"}
# GCC 12 crashes on this nest.
SLOPE = """  int slope = 1;
#pragma omp parallel for collapse(2)
  for (int i = 1; i < 4; i += 1)
    for (int j = slope * i + 4; j > 1; j -= 1)
      readings[0] = 0;
"""


@pytest.fixture
def open_context(tmp_path):
    with open_workspace() as workspace:
        yield lambda choice: Context(open_compiler(choice, Config(tmp_path), workspace))


def load(folder, files):
    write_files(folder, files)
    return load_cases(folder / next(iter(files)), Config(folder), (), None)


def reduce(folder, *arguments):
    return run_layers("reduce", *arguments, "--out", "out", "-j1", cwd=folder, report=False)


def run_lit(folder, first_on_path=None):
    """A folder that is first on PATH can put a mended compiler in the faulty one's place."""
    path = os.pathsep.join(filter(None, [first_on_path and str(first_on_path), os.environ["PATH"]]))
    argv = [sys.executable, "-c", "import lit.main; lit.main.main()", "-v", folder]
    return subprocess.run(argv, env={**os.environ, "PATH": path}, capture_output=True, text=True)


def test_a_crash_is_reduced_and_exported(tmp_path, compiler):
    text = READINGS.read_text().replace("  free(readings);\n", f"{SLOPE}  free(readings);\n")
    write_files(tmp_path, {"big.c": text})
    forms = [word for form in ("lit", "dejagnu", "rex", "report") for word in ("--emit", form)]
    ran = reduce(tmp_path, "big.c", "--compiler", "gcc", "--only", "cpu", *forms)
    assert ran.status == 0, ran.err
    assert (
        "clang-19 doesn't have the fault" in ran.out
        and "the lowest layer that fails is cpu" in ran.out
    )
    assert (tmp_path / "big.c").read_text() == text
    small = (tmp_path / "out/big.c").read_text()
    assert len(small.splitlines()) <= 13 and "slope * i" in small and "{ dg-do link }" in small
    saved = (tmp_path / "out/referenceResults/rose_big.c.output").read_text()
    assert saved == "#pragma omp for collapse(2)\n"
    report = (tmp_path / "out/report.md").read_text()
    [commands] = re.findall(r"(?s)```sh\n(.*?)```", report)
    typed = subprocess.run(["sh", "-c", commands], cwd=tmp_path / "out", capture_output=True)
    assert b"internal compiler error" in typed.stderr and "12.2" in report
    assert "Failed: 1" in run_lit(tmp_path / "out").stdout
    compiler.become(f'exec {shutil.which("gcc")} "$@" -fno-openmp').path.rename(tmp_path / "gcc")
    assert run_lit(tmp_path / "out", tmp_path).returncode == 0


@pytest.mark.slow
def test_the_lit_test_of_a_wrong_reprint_asks_layers(tmp_path, compiler):
    write_files(
        tmp_path, {"a.c": "void f(int x) {\n#pragma omp parallel firstprivate(x)\n  x++;\n}\n"}
    )
    compiler.become("refc \"$@\" && sed -i 's/ firstprivate *([^)]*)//' rose_*")
    options = ("--compiler", f"rex:{compiler.path}", "--seconds", "0.001", "--emit", "lit")
    assert reduce(tmp_path, "a.c", *options).status == 0
    assert "parser.clause-lost" in run_lit(tmp_path / "out").stdout
    compiler.become('exec refc "$@"')
    assert run_lit(tmp_path / "out").returncode == 0


@pytest.mark.slow
def test_a_wrong_answer_comes_down_to_a_valid_test(tmp_path, compiler):
    ran = reduce(tmp_path, READINGS, "--compiler", "gcc", "--emit", "lit", "--emit", "dejagnu")
    assert ran.status == 0, ran.err
    small = (tmp_path / "out/readings.c").read_text().splitlines()
    assert len([line for line in small if not line.startswith("/")]) <= 15
    for choice, codes in {"gcc": {"cpu.wrong-output"}, "clang": set(), "refc": set()}.items():
        judged = run_layers("run", "out", "--only", "cpu", "--compiler", choice, cwd=tmp_path)
        assert judged.codes("cpu") == codes
    assert "Failed: 1" in run_lit(tmp_path / "out").stdout
    compiler.become(f'exec {shutil.which("gcc")} "$@" -fno-openmp').path.rename(tmp_path / "gcc")
    assert run_lit(tmp_path / "out", tmp_path).returncode == 0


def test_a_cut_that_makes_the_test_invalid_is_refused(tmp_path, open_context):
    [case] = load(tmp_path, {"down.c": COUNT_DOWN.format(**SOUND), "down.expected": "9\n"})
    context = open_context("gcc")
    referee = Referee(find_fault(case, context, ["cpu"]), case, context, ())
    cuts = {"unset": {"start": ""}, "race": {"clauses": ""}, "overflow": {"index": "i + 1"}}
    accepted = [
        name
        for name, cut in {"sound": {}, **cuts}.items()
        if referee.check(
            Draft({"down.c": COUNT_DOWN.format(**SOUND | cut)}, ("down.c",), "c"),
            [Rigour.QUICK, Rigour.SAFE],
        )
    ]
    assert accepted == ["sound"]


@pytest.mark.parametrize(
    ("name", "file", "needed"),
    [
        ("parser reads max as min", "readings.c", r"omp (parallel|for) reduction\(max : most\)\n"),
        (
            "parser reads max as min",
            "list.txt",
            r"^#pragma omp (parallel|for) reduction\(max: b\)\n",
        ),
        ("analysis forgets a task's captures", "readings.c", r"omp task\b"),
    ],
)
def test_a_finding_of_a_lower_layer_is_kept(tmp_path, open_context, name, file, needed):
    directives = "#pragma omp for\n#pragma omp parallel for private(a) reduction(max: b, c) if(x)\n"
    cases = load(tmp_path, {file: directives if file == "list.txt" else READINGS.read_text()})
    healthy = open_context("refc").compiler
    seed = next(fault for fault in FAULTS if fault.name == name)
    context = Context(Seeded(healthy, seed, healthy.workspace))
    case, fault = find_first_fault(cases, context, [seed.expected_layer])
    reduction = Reducer(case, fault, context).reduce()
    text = reduction.result.files[file]
    assert re.search(needed, text) and len(text.splitlines()) <= 8, text
    small = reduction.write(tmp_path / "out")
    assert find_fault(small, context, [fault.layer]).finding.code == fault.finding.code
    assert not find_fault(small, Context(healthy), [fault.layer])


@pytest.mark.slow
def test_the_reducer_tells_forms_of_one_fault_from_another_fault(tmp_path, open_context):
    context, program = open_context("gcc"), COUNT_DOWN.format(**SOUND)
    texts = [
        program,
        program.replace("parallel for", "parallel for firstprivate(steps) num_threads(2)"),
        program.replace("parallel for schedule(dynamic)", "taskloop"),
    ]
    sightings = []
    for number, text in enumerate(texts):
        [case] = load(tmp_path, {f"{number}.c": text})
        sightings.append(Sighting(case, find_fault(case, context, ["cpu"]), context))
    assert [sightings[0].is_like(other) for other in sightings[1:]] == [True, False]


def test_out_of_time_the_result_still_fails(tmp_path):
    write_files(tmp_path, {"a.c": f"int main(void) {{\n  int readings[1];\n{SLOPE}}}\n"})
    options = ("--compiler", "gcc", "--only", "cpu")
    ran = reduce(tmp_path, "a.c", *options, "--seconds", "0.001")
    assert ran.status == 0 and "cut short" in ran.out
    assert run_layers("run", "out", *options, cwd=tmp_path).codes("cpu") == {"compiler.crashed"}


@pytest.mark.slow
def test_an_interruption_leaves_the_best_result_so_far(tmp_path, compiler):
    """The compiler interrupts layers once it is given a program without the last assignment."""
    calls = "".join(f"  readings[0] = {number};\n" for number in range(8))
    write_files(tmp_path, {"a.c": f"int main(void) {{\n  int readings[1];\n{calls}{SLOPE}}}\n"})
    compiler.become(
        "for word; do case $word in */a.c) file=$word;; esac; done\n"
        f'if [ -n "$file" ] && ! grep -q "= 7;" $file && mkdir {tmp_path}/once 2>/dev/null; then\n'
        f'  kill -{signal.SIGINT:d} $PPID\nfi\nexec gcc "$@"'
    )
    options = ("--compiler", f"gcc:{compiler.path}", "--only", "cpu")
    assert reduce(tmp_path, "a.c", *options).status == 130
    assert len((tmp_path / "out/a.c").read_text()) < len((tmp_path / "a.c").read_text())
    assert run_layers("run", "out", *options, cwd=tmp_path).codes("cpu") == {"compiler.crashed"}


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        (["out/a.c", "--compiler", "gcc", "--only", "cpu"], 2, "would overwrite this input"),
        (["out/a.c", "--only", "parser"], 1, "has no failure in parser"),
        (["out"], 2, "this is a folder"),
    ],
)
def test_what_cannot_be_reduced_is_refused(tmp_path, arguments, status, complaint):
    text = f"int main(void) {{\n  int readings[1];\n{SLOPE}}}\n"
    write_files(tmp_path, {"out/a.c": text})
    ran = reduce(tmp_path, *arguments)
    assert ran.status == status and complaint in ran.err
    assert (tmp_path / "out/a.c").read_text() == text
