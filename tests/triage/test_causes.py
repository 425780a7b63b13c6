"""Failures that share a cause form one group."""

import pytest

from layers.cases import Program
from layers.causes import group_failures
from layers.crashes import name_crash
from layers.results import CaseResult, Finding, Outcome
from support import run_layers, write_files, write_script

CLANG_STACK = """the compiler exited with status 1: PLEASE submit a bug report to https://x/y
3.\t/tmp/{file}:3:5: Generating code for declaration 'main'
0  libLLVM.so.19.1      0x00007fb639ab73c6 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) + 54
2  libLLVM.so.19.1      0x00007fb6399fd210
3  libc.so.6            0x00007fb63865a050
4  libclang-cpp.so.19.1 0x00007fb64267717c clang::CodeGen::GetAddrOfBlockDecl(clang::Var*) + 44
"""


@pytest.mark.parametrize(
    ("printed", "name"),
    [
        (CLANG_STACK, "a crash in clang::CodeGen::GetAddrOfBlockDecl"),
        (
            "killed\nrose: /src/omp_lowering.cpp:812: void f(): Assertion `node != NULL' failed.",
            "Assertion `node != NULL' failed at omp_lowering.cpp:812",
        ),
        (
            "exited\n{file}:7:9: internal compiler error: in expand_omp, at omp-expand.cc:10",
            "internal compiler error: in expand_omp at omp-expand.cc:10",
        ),
        (
            "exited\nduring GIMPLE pass: ompexp\n{file}:7:9: internal compiler error: Segmentation "
            "fault\n0x7f3709628249 __libc_start_call_main",
            "internal compiler error: Segmentation fault, in the pass ompexp",
        ),
        ("exited\nfatal error: error in backend: Cannot select: 0x562c6d46: i8", "Cannot select"),
        (
            'exited\nTraceback (most recent call last):\n  File "/a/b/lower.py", line 7, in f\n'
            "    d[key]\nKeyError: '{file}'",
            "KeyError at lower.py:7",
        ),
        ("the compiler was killed by signal 11 (Segmentation fault)", "Segmentation fault"),
    ],
)
def test_a_crash_has_one_name_in_every_program(printed, name):
    assert {name_crash(printed.replace("{file}", file)) for file in ("a.c", "b2.c")} == {name}


def fail(case_id, code="parser.clause-lost", **subject):
    return CaseResult(case_id, Outcome.FAILED, (Finding(code, "wrong", **subject),))


def test_a_clause_is_one_cause_on_every_construct_and_a_construct_with_every_clause():
    constructs = ["parallel", "for", "task"]
    results = [fail(f"p{n}", construct=name, clause="private") for n, name in enumerate(constructs)]
    clauses = ["grainsize", "num_tasks", "nogroup", "untied"]
    results += [fail(f"t{n}", construct="taskloop", clause=name) for n, name in enumerate(clauses)]
    groups = group_failures("parser", results, ())
    assert [(group.cause, len(group.cases)) for group in groups] == [
        ("the taskloop construct", 4),
        ("the private clause", 3),
    ]


def test_passing_programs_clear_the_directives_that_they_share_with_wrong_answers(tmp_path):
    directives = {"atomic": "atomic", "ordered": "for ordered", "fine": "for"}
    cases, results = [], []
    for kind, directive in directives.items():
        for number in range(4):
            path = tmp_path / f"{kind}{number}.c"
            path.write_text(f"#pragma omp parallel\n#pragma omp {directive}\n" + ";" * (9 - number))
            cases.append(Program(path.name, path))
            passed = CaseResult(path.name, Outcome.PASSED)
            results.append(passed if kind == "fine" else fail(path.name, "cpu.wrong-output"))
    groups = group_failures("cpu", results, cases)
    assert {(group.cause, len(group.cases), group.smallest) for group in groups} == {
        ("the atomic construct", 4, "atomic3.c"),
        ("the ordered clause", 4, "ordered3.c"),
    }


@pytest.mark.parametrize("dropped", [["firstprivate"], ["firstprivate", "reduction"]])
def test_each_seeded_fault_that_breaks_over_a_hundred_cases_is_one_group(tmp_path, dropped):
    constructs = ["parallel", "for", "sections", "parallel for", "teams", "taskloop"]
    clauses = ["firstprivate(v{})", "reduction(+: v{})", "private(v{})"]
    lines = [
        f"#pragma omp {c} {k.format(n)}\n" for c in constructs for k in clauses for n in range(18)
    ]
    write_files(tmp_path, {"list.txt": "".join(lines)})
    spoil = "; ".join(rf"s/ {name} *([^)]*)//" for name in dropped)
    compiler = write_script(tmp_path / "rex", f"refc \"$@\" && sed -i '{spoil}' rose_*")
    ran = run_layers("run", "list.txt", "--compiler", f"rex:{compiler}", "-j1", cwd=tmp_path)
    groups = {group["cause"]: len(group["cases"]) for group in ran.report["groups"]}
    assert groups == {f"the {name} clause": 108 for name in dropped}
    assert all(cause in ran.out for cause in groups)
