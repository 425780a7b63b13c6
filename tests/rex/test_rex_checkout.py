"""`layers init` in a tree that is laid out as REX's is, and the search for REX's helper files."""

import tomllib

import pytest

from layers.compilers.rex.helpers import IN_SOURCES, find_helpers
from support import run_layers, write_files, write_script

TESTS = "tests/nonsmoke/functional/CompileTests/OpenMP_tests"
LOWERING = "tests/nonsmoke/functional/roseTests/ompLoweringTests"
PROGRAM = "int main(void) {\n#pragma omp parallel\n  ;\n  return 0;\n}\n"
TWICE = "void f(int x) {\n#pragma omp parallel private(x) shared(x)\n  x = 1;\n}\n"
CHECKOUT = {
    **{f"{TESTS}/{name}.c": PROGRAM for name in ("parsed", "lowered", "compared", "corrupted")},
    f"{TESTS}/twice.c": TWICE,
    f"{TESTS}/section_invalid.c": "not C",
    f"{TESTS}/parseOmp.C": '#include "rose.h"\nint main() {}\n',
    f"{TESTS}/referenceResults/rose_parsed.c.output": "#pragma omp parallel\n",
    f"{TESTS}/referenceResults/rose_gone.c.output": "#pragma omp parallel\n",
    f"{TESTS}/CMakeLists.txt": """
set(C_TESTCODES parsed.c lowered.c compared.c corrupted.c)
add_semantic_negative(twice_is_rejected twice.c C "REX_OMP_SEMANTIC[sharing]: x")
add_test(NAME corrupt COMMAND bash -c "driver --corrupt corrupted.c; test $? -eq 134")
""",
    f"{LOWERING}/CMakeLists.txt": """
set(OMP_C_RUNTIME_BASE_CASES lowered.c compared.c)
set(OMP_C_SEMANTIC_CASES compared.c)
""",
}


def test_init_sends_each_program_as_far_as_rex_does(tmp_path):
    write_files(tmp_path, CHECKOUT)
    write_files(tmp_path, {"build/CMakeCache.txt": f"CMAKE_HOME_DIRECTORY:INTERNAL={tmp_path}\n"})
    (tmp_path / "build/bin").mkdir()
    write_script(tmp_path / "build/bin/rose-compiler", 'exec refc "$@"')
    assert run_layers("init", cwd=tmp_path, report=False).status == 0
    listed = run_layers("list", cwd=tmp_path, report=False).out.replace(f"{TESTS}/", "")
    highest = {line.split()[1]: line.split()[0] for line in listed.splitlines()}
    assert highest == {
        "parsed.c": "ast",
        "corrupted.c": "ast",
        "twice.c": "semantic",
        "lowered.c": "lowering",
        "compared.c": "cpu",
    }
    ran = run_layers("run", "--only", "semantic", "-k", "twice", cwd=tmp_path)
    assert (ran.status, ran.outcomes("semantic")) == (0, {f"{TESTS}/twice.c": "passed"})


def test_init_keeps_a_file_that_exists_and_refuses_a_tree_without_openmp(tmp_path):
    assert run_layers("init", cwd=tmp_path, report=False).status == 2
    write_files(tmp_path, {"src/a.c": PROGRAM, "layers.toml": "# mine\n"})
    assert run_layers("init", cwd=tmp_path, report=False).status == 2
    assert (tmp_path / "layers.toml").read_text() == "# mine\n"
    assert run_layers("init", "--force", cwd=tmp_path, report=False).status == 0
    assert tomllib.loads((tmp_path / "layers.toml").read_text())["suite"][0]["include"]


def test_saved_lines_without_a_program_are_an_error(tmp_path):
    write_files(tmp_path, {"a.c": PROGRAM, "referenceResults/rose_b.c.output": "\n"})
    ran = run_layers("run", ".", "--only", "ast", cwd=tmp_path)
    assert ran.status == 2
    assert "rose_b.c.output" in ran.err


@pytest.mark.parametrize(
    ("driver", "file", "content"),
    [
        ("rex/build/bin/rose-compiler", "rex/README", ""),
        ("out/bin/rose-compiler", "out/CMakeCache.txt", "CMAKE_HOME_DIRECTORY:INTERNAL={}/rex\n"),
        (
            "usr/bin/rose-compiler",
            "usr/lib/librose.so",
            f"\0{{}}/rex/{IN_SOURCES}/omp_lowering.cpp",
        ),
    ],
    ids=["built inside", "built elsewhere", "installed"],
)
def test_helpers_are_found_in_the_source_tree(tmp_path, driver, file, content):
    helpers = {f"rex/{IN_SOURCES}/{name}": "" for name in ("rex_kmp.h", "register_cubin.cpp")}
    installed = {"usr/include/rose/rex_kmp.h": ""}
    write_files(tmp_path, {driver: "", file: content.format(tmp_path), **helpers, **installed})
    assert find_helpers([str(tmp_path / driver)]) == tmp_path / "rex" / IN_SOURCES
