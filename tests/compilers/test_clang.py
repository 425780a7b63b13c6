"""Clang through the layers: real programs pass, and a faulty wrapper around it is caught."""

import shlex
from pathlib import Path

import pytest

from layers.cases import Program
from layers.compilers import open_compiler
from layers.config import load_config
from layers.openmp.directives import read_directive
from layers.openmp.equivalence import compare_directives
from layers.toolchains.llvm import find_llvm
from layers.workspace import open_workspace
from support import run_layers, write_files, write_script

PROGRAM = """\
#include <assert.h>
#include <math.h>
#define EACH _Pragma("omp parallel for schedule(dynamic, 2) firstprivate(scale)")
double sum(double *p, int n, double scale) {
  double table[8] = {0}, total = 0;
  EACH
  for (int i = 0; i < n; i++) assert(!isnan(p[i] * scale));
#pragma omp target teams distribute reduction(+ : total)
  for (int i = 0; i < 8; i++) total += table[i] + p[i] + n;
#pragma omp target exit data map(from : table)
  return total;
}
"""


@pytest.fixture
def workspace():
    with open_workspace() as opened:
        yield opened


def wrap(folder, before="", after=""):
    """A script around the real Clang: `before` runs first, and `after` filters what it prints."""
    llvm = find_llvm()
    libraries = shlex.quote(llvm.env["LD_LIBRARY_PATH"])
    clang = f'LD_LIBRARY_PATH={libraries} {shlex.quote(llvm.clang.argv[0])} "$@"'
    return f"clang:{write_script(folder / 'cc', f'set -o pipefail; {before}{clang} {after}')}"


def test_facts_come_from_the_tree_and_the_generated_code(tmp_path, workspace):
    write_files(tmp_path, {"sum.c": PROGRAM})
    clang = open_compiler("clang", load_config(), workspace)
    loop, target, leaving = clang.analyse(Program("sum", tmp_path / "sum.c")).constructs
    stated = [{(v.name, v.attribute) for v in c.variables} for c in (loop, target, leaving)]
    assert (loop.line, loop.schedule.kind, loop.schedule.chunk) == (6, "dynamic", "2")
    assert stated[0] == {("scale", "firstprivate"), ("n", "shared"), ("p", "shared")}
    assert stated[1] == {
        *(("total", "reduction"), ("total", "map:tofrom"), ("table", "map:tofrom")),
        *(("p", "map:pointer"), ("n", "firstprivate")),
    }
    assert stated[2] == {("table", "map:from")}


def test_deprecated_spellings_old_c_and_cxx_pass(tmp_path):
    files = {
        "old.c": "int g;\n#pragma omp declare target to(g)\nf(x) {\n"
        "#pragma omp parallel reduction(- : x)\n  x -= undeclared();\n}\n",
        "scoped.cpp": "namespace n { int g; }\nusing namespace n;\nint x;\nvoid f() {\n"
        "#pragma omp parallel private(g) shared(::x)\n  g = x;\n}\n",
        "generic.cpp": "template <class T> T twice(T x) {\n#pragma omp task shared(x)\n  x += x;\n"
        "  return x;\n}\nint use() { return twice(1) + twice(2.0); }\n",
    }
    write_files(tmp_path, files)
    ran = run_layers("run", ".", "--up-to", "semantic", "--compiler", "clang", cwd=tmp_path)
    assert ran.status == 0, ran.out
    assert list(ran.outcomes("semantic").values()) == ["passed"] * 3


def test_a_wrapper_that_drops_a_clause_fails_each_layer(tmp_path):
    write_files(tmp_path, {"sum.c": PROGRAM, "list.txt": "#pragma omp task firstprivate(scale)\n"})
    compiler = wrap(tmp_path, before="set -- '-Dfirstprivate(x)=' \"$@\"; ")
    ran = run_layers(
        *("run", "sum.c", "list.txt", "--up-to", "semantic", "--keep-going"),
        *("--compiler", compiler),
        cwd=tmp_path,
    )
    assert list(ran.outcomes("parser").values()) == ["failed"] * 2
    assert ran.codes("parser") == {"parser.clause-lost"}
    assert ran.codes("ast") == {"ast.clause-missing"}
    assert ran.codes("semantic") == {"semantic.fact-missing"}


@pytest.mark.parametrize(
    ("written", "printed", "same"),
    [("g", "n::g", True), ("::g", "g", True), ("m::g", "n::g", False), ("big", "…g", False)],
)
def test_a_name_may_be_printed_in_full(written, printed, same):
    source, reprint = (read_directive(f"parallel private({name})") for name in (written, printed))
    assert (compare_directives(source, [reprint]) == []) == same


def test_a_crash_and_a_hang_are_blamed_on_their_directives(tmp_path):
    lines = [f"#pragma omp task priority({number})" for number in range(6)]
    write_files(tmp_path, {"list.txt": "\n".join(lines)})
    faults = "grep -qs 'priority(1)' *.c && kill -SEGV $$; grep -qs 'priority(4)' *.c && sleep 60; "
    ran = run_layers(
        *("run", "list.txt", "--only", "parser", "--timeout", "3"),
        *("--compiler", wrap(tmp_path, before=faults)),
        cwd=tmp_path,
    )
    outcomes = [outcome for _, outcome in sorted(ran.outcomes("parser").items())]
    assert outcomes == ["passed", "crashed", "passed", "passed", "timeout", "passed"]


@pytest.mark.parametrize("body", ["exit 0", "exit 1"])
def test_a_compiler_that_does_nothing_passes_nothing(tmp_path, body):
    cases = "#pragma omp barrier\nEXPECT: invalid\n#pragma omp barrier nowait\n"
    write_files(tmp_path, {"list.txt": cases, "sum.c": PROGRAM})
    compiler = f"clang:{write_script(tmp_path / 'cc', body)}"
    ran = run_layers("run", ".", "--only", "parser", "--compiler", compiler, cwd=tmp_path)
    assert list(ran.outcomes("parser").values()) == ["failed"] * 3


def test_what_a_release_lacks_is_unsupported(tmp_path):
    cases = "#pragma omp assume no_openmp\n#pragma omp reverse\n#pragma omp barrier\n"
    write_files(tmp_path, {"list.txt": cases})
    ran = run_layers("run", ".", "--only", "parser", "--compiler", "clang:clang-19", cwd=tmp_path)
    assert sorted(ran.outcomes("parser").values()) == ["passed", "unsupported", "unsupported"]


def test_the_cache_watches_an_install_but_cannot_know_a_wrapper(tmp_path, workspace):
    own = open_compiler("clang", load_config(), workspace).list_own_files()
    assert any(Path(file).name.startswith("libclang-cpp") for file in own)
    (tmp_path / "lib/clang/19").mkdir(parents=True)
    (tmp_path / "bin").mkdir()
    lookalike = write_script(tmp_path / "bin/clang", "exit 0")
    assert open_compiler(f"clang:{lookalike}", load_config(), workspace).list_own_files() is None


def test_what_a_region_does_not_capture_is_static_or_a_private_counter(tmp_path, workspace):
    loop = "for (i = 0; i < n; i++) { int own = g; }"
    text = f"int g;\nvoid f(int n) {{ int i;\n#pragma omp parallel for\n{loop}\n}}\n"
    write_files(tmp_path, {"x.c": text})
    facts = open_compiler("clang", load_config(), workspace).analyse(Program("x", tmp_path / "x.c"))
    implied = {fact.name: fact.attribute for fact in facts.constructs[0].implied}
    assert implied == {"i": "private", "g": "shared"}


def test_a_shared_member_is_checked_through_this(tmp_path):
    write_files(tmp_path, {"x.cpp": "struct S { int m; void f() {\n#pragma omp task\nm++; } };\n"})
    ran = run_layers("run", "x.cpp", "--only", "semantic", "--compiler", "clang", cwd=tmp_path)
    [case] = ran.layer("semantic")["cases"]
    assert (case["outcome"], case["checked"], case["unchecked"]) == ("passed", 2, 0)
