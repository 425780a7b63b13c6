"""Tests written for lit and for DejaGnu run as they lie."""

import json
import os

import pytest

from layers.cases.conditions import fit_to_family
from layers.cases.discovery import CaseFinder
from layers.config import Config, load_config
from layers.errors import UsageError
from support import run_layers, write_files


def find(folder, files):
    write_files(folder, files)
    return CaseFinder(Config(folder)).find([folder])


def main(body):
    headers = "#include <omp.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
    return f"{headers}int main(int argc, char **argv) {{\n{body}\n}}\n"


def test_each_build_of_a_lit_test_is_a_case_with_its_own_runs(tmp_path):
    first, second = find(
        tmp_path,
        {
            "lit.cfg": "",
            "sub/a.c": """// RUN: %libomp-compile -DN=1 && env A='b c' %libomp-run 7 \\
// RUN:   2>&1 | %sort-threads | FileCheck --check-prefix ONE %s
// RUN: not %libomp-run
// RUN: %clang -fopenmp -DN=2 -fno-builtin %s -o %t.two && %t.two
""",
        },
    )
    assert (first.id, second.id) == ("sub/a.c", "sub/a.c::-DN=2")
    assert set(first.flags) == {"-DN=1", f"-I{tmp_path}"}
    checked, failing = first.script.runs
    assert (checked.arguments, checked.env, failing.fails) == (("7",), (("A", "b c"),), True)
    assert (checked.output.options, checked.output.order) == (("--check-prefix=ONE",), "by number")
    assert checked.output.with_stderr
    assert fit_to_family(second, "clang").flags == ("-DN=2", "-fno-builtin")
    assert fit_to_family(second, "gcc").flags == ("-DN=2",)


def test_prose_that_says_run_is_no_lit_test(tmp_path):
    [case] = find(tmp_path, {"a.c": "// RUN: gcc -fopenmp a.c && ./a.out\n"})
    assert case.script is None


def test_expected_errors_follow_their_prefix_and_their_place(tmp_path):
    text = """// RUN: %clang_cc1 -verify=expected,new -fopenmp -ferror-limit 100 %s
// expected-error@+1 2 {{a (b)}} old-error@+1 {{no}} expected-note {{here}}
int x; // new-error-re {{c {{.*}} d}} expected-warning {{w}}
"""
    [case] = find(tmp_path, {"a.c": text})
    errors = fit_to_family(case, "clang").find_all("error")
    assert [(e.line, e.value) for e in errors] == [(3, r"(?=.)a\ \(b\)"), (3, r"(?=.)c\ (?:.*)\ d")]
    assert [(e.line, e.value) for e in case.find_all("error")] == [(3, ".")]
    assert case.script.describe_unread() == ["line 3 was not understood: expected-warning {{w}}"]


def test_dejagnu_options_follow_their_selectors(tmp_path):
    text = """/* { dg-do run { target { *-*-linux* && { ! ia32 } } } } */
/* { dg-options "-O1" } */
/* { dg-options "-O2 -fopenmp -fno-ipa-cp" } */
/* { dg-additional-options "-DNO" { target powerpc*-*-* } } */
/* { dg-additional-options "-DYES" { target c } } */
/* { dg-additional-sources "b.c" } */
/* { dg-final { scan-tree-dump "x" "optimized" } } */
"""
    case, _ = find(tmp_path, {"a.c": text, "b.c": ""})
    assert (case.flags, case.script.home_flags) == (("-O2", "-DYES"), ("-fno-ipa-cp",))
    assert case.sources == (tmp_path / "b.c",)
    assert ([line.line for line in case.script.unread], case.script.conditions) == ([7], ())


def test_flang_is_spared_the_machine_flags_of_a_fortran_test(tmp_path):
    [case] = find(tmp_path, {"a.f90": '! { dg-options "-O2 -msse2 -ffixed-form" }\n'})
    assert fit_to_family(case, "flang").flags == ("-O2", "-ffixed-form")
    assert "-msse2" in fit_to_family(case, "gcc").flags


RUN = "// RUN: %libomp-compile-and-run"
DG = "/* { dg-do run } */\n"
SAYS = main('printf("%d\\n", omp_get_cancellation());')
CANCELS = '/* { dg-set-target-env-var OMP_CANCELLATION "true" } */\n'
CASES = {
    "checks": (f"{RUN} | FileCheck %s\n// CHECK: 0\n{SAYS}", "passed"),
    "check_fails": (f"{RUN} | FileCheck %s\n// CHECK: 1\n{SAYS}", "failed"),
    "silent": (f"{RUN} | FileCheck %s\n// CHECK: 1\n{main('')}", "failed"),
    "requires": (f"{RUN}\n// REQUIRES: linux, hwloc\n{main('abort();')}", "unsupported"),
    "not_here": (f"{RUN}\n// UNSUPPORTED: icc, gcc && linux\n{main('abort();')}", "unsupported"),
    "xfail": (f"{RUN}\n// XFAIL: gcc\n{main('return 1;')}", "xfailed"),
    "xpass": (f"{RUN}\n// XFAIL: *\n{main('')}", "xpassed"),
    "shell": (f"// RUN: touch %S/touched; %libomp-compile-and-run\n{main('')}", "unsupported"),
    "filter": (f"{RUN} | %python %S/check.py\n{main('')}", "passed"),
    "libomp": (f"{RUN}\nint kmp_get_blocktime();\n{main('kmp_get_blocktime();')}", "unsupported"),
    "dg_output": (f'{DG}{CANCELS}/* {{ dg-output "^1(\\n|\\r\\n)" }} */\n{SAYS}', "passed"),
    "dg_wrong": (f'{DG}/* {{ dg-output "1" }} */\n{SAYS}', "failed"),
    "dg_dies": (f'{DG}/* {{ dg-shouldfail "why" }} */\n{main("abort();")}', "passed"),
    "dg_lives": (f'{DG}/* {{ dg-shouldfail "why" }} */\n{main("")}', "failed"),
    "dg_compile": (f"/* {{ dg-do compile }} */\n{main('void absent(); absent();')}", "passed"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conventions")
    write_files(folder, {f"{name}.c": text for name, (text, _) in CASES.items()})
    ran = run_layers("run", ".", "--only", "cpu", "-j1", "--compiler=gcc", cwd=folder)
    assert not (folder / "touched").exists()
    return {case["id"].removesuffix(".c"): case for case in ran.layer("cpu")["cases"]}


@pytest.mark.parametrize("name", CASES)
def test_outcome(results, name):
    assert results[name]["outcome"] == CASES[name][1]


def test_a_result_names_the_line_that_failed_or_was_not_understood(results):
    assert results["check_fails"]["findings"][0]["line"] == 2
    for name in ("shell", "filter"):
        assert "line 1 was not understood" in results[name]["notes"][0]
    assert results["filter"]["unchecked"] == 1


@pytest.mark.parametrize("compiler", ["clang", "gcc"])
def test_an_expected_error_must_be_given(tmp_path, compiler):
    lit = "// RUN: %clang_cc1 -verify -fopenmp %s\nvoid f(void) {\n#pragma omp taskyield "
    dg = "/* { dg-do compile } */\nvoid f(void) {\n#pragma omp taskyield "
    files = {
        "lit.c": lit + "nowait // expected-error {{unexpected OpenMP clause 'nowait'}}\n}\n",
        "lit_missed.c": lit + "// expected-error {{anything}}\n}\n",
        "dg.c": dg + 'nowait /* { dg-error "expected end of line" } */\n}\n',
    }
    write_files(tmp_path, files)
    ran = run_layers("run", ".", "--only", "semantic", f"--compiler={compiler}", cwd=tmp_path)
    assert ran.outcomes("semantic") == {
        "lit.c": "passed",
        "lit_missed.c": "failed",
        "dg.c": "passed",
    }


def test_a_linked_folder_is_walked_once(tmp_path):
    write_files(tmp_path, {"elsewhere/a.c": "", "cases/real/b.c": ""})
    for name, target in {"link": "../elsewhere", "alias": "real", "loop": ".."}.items():
        (tmp_path / "cases" / name).symlink_to(target)
    found = CaseFinder(Config(tmp_path)).find([tmp_path / "cases"])
    assert [case.id for case in found] == ["cases/link/a.c", "cases/real/b.c"]


@pytest.mark.parametrize("name", ["a.EXPECTED", "a.expected.txt", "a.c.expected", "a.Stdin"])
@pytest.mark.parametrize("given", [".", "a.c"])
def test_a_misnamed_sidecar_is_refused(tmp_path, name, given):
    write_files(tmp_path, {"a.c": "", name: "1\n"})
    with pytest.raises(UsageError, match=name):
        CaseFinder(Config(tmp_path)).find([tmp_path / given])


def test_each_include_must_match_a_case(tmp_path):
    write_files(tmp_path, {"a/a.c": "", "layers.toml": '[[suite]]\ninclude = ["a/*.c", "b/*.c"]\n'})
    with pytest.raises(UsageError, match=r"'b/\*\.c'"):
        CaseFinder(load_config(tmp_path / "layers.toml")).find_suites()


def test_a_name_that_is_not_utf8_gets_a_message(tmp_path):
    write_files(tmp_path, {os.fsdecode(b"caf\xe9.c"): ""})
    ran = run_layers("run", ".", "--only", "parser", cwd=tmp_path)
    assert (ran.status, "caf\\xe9.c" in ran.err) == (2, True)


def test_init_takes_sources_and_flags_from_the_compilation_database(tmp_path):
    database = [
        {
            "directory": str(tmp_path / "build"),
            "file": f"../src/{name}.c",
            "command": f"cc -I../include -DN=2 -fopenmp -o CMakeFiles/{target}.dir/x.o -c x.c",
        }
        for name, target in (("app", "app"), ("part", "library"), ("tool", "tool"), ("own", "tool"))
    ]
    files = {
        "build/compile_commands.json": json.dumps(database),
        "include/part.h": "int part(void);\n",
        "src/app.c": '#include "part.h"\nint main(void) { return part() != 2; }\n',
        "src/part.c": "int part(void) { return N; }\n",
        "src/tool.c": "int\nmain(void)\n{ }\n",
        "src/own.c": "",
    }
    write_files(tmp_path, files)
    assert run_layers("init", cwd=tmp_path, report=False).status == 0
    app, tool = load_config(tmp_path / "layers.toml").suites
    assert (app.include, app.sources) == (("src/app.c",), ("src/part.c",))
    assert (app.flags, tool.sources) == (("-Iinclude", "-DN=2"), ("src/part.c", "src/own.c"))
