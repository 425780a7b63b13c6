"""The kind `command`, driving Clang and GCC as if we didn't know them."""

import pytest

from layers.compilers.command.acceptance import respell_messages
from layers.errors import read_diagnostics
from layers.toolchains.llvm import find_llvm
from layers.toolchains.native import HOST_TRIPLE
from support import run_layers, write_files, write_script

GCC = """\
[compilers.mine]
kind = "command"
c = "gcc -fopenmp"
cxx = { command = "g++", flags = ["-fopenmp"] }
fortran = "gfortran -fopenmp"
"""
DIRECTIVES = """\
#pragma omp parallel for private(a)
EXPECT: invalid
#pragma omp paralel
EXPECT: invalid
#pragma omp for schedule(sometimes)
#pragma omp parallel private(ns::x)
!$omp parallel do private(a)
EXPECT: invalid
!$omp do schedule(sometimes)
"""
SUM = """\
#include <stdio.h>
int main(void) {
  int total = 0, kept = 1;
#pragma omp target map(tofrom : total) map(to : kept)
  total = 6, kept = 2;
  printf("%d %d\\n", total, kept);
}
"""
FORTRAN = (
    "k = 0\n!$omp parallel do reduction(+:k)\ndo i = 1, 3\nk = k + i\nend do\nprint *, k\nend\n"
)


def run(folder, compiler, *arguments):
    return run_layers("run", ".", "--compiler", compiler, *arguments, cwd=folder)


def test_five_lines_give_the_parser_and_cpu_layers_in_three_languages(tmp_path):
    files = {"x.txt": DIRECTIVES, "sum.f90": FORTRAN, "sum.expected": "6\n"}
    write_files(tmp_path, {"layers.toml": GCC, **files})
    ran = run(tmp_path, "mine", "--up-to", "cpu")
    assert ran.status == 0, ran.out
    assert list(ran.outcomes("parser").values()) == ["passed"] * 7
    assert ran.outcomes("cpu") == {"sum.f90": "passed"}


def test_offload_flags_give_target_regions_memory_of_their_own(tmp_path):
    llvm = find_llvm()
    flags = ["-fopenmp", *(f"-L{folder}" for folder in llvm.library_folders)]
    settings = (
        f'[compilers.mine]\nkind = "command"\ncommand = "{llvm.clang.argv[0]}"\nflags = {flags}\n'
        f'offload = ["-fopenmp-targets={HOST_TRIPLE}"]\n'
        f'env = {{ LD_LIBRARY_PATH = "{llvm.env["LD_LIBRARY_PATH"]}" }}\n'
    )
    write_files(tmp_path, {"layers.toml": settings, "sum.c": SUM, "sum.expected": "6 1\n"})
    ran = run(tmp_path, "mine", "--only", "cpu")
    assert ran.outcomes("cpu") == {"sum.c": "passed"}, ran.out


def test_wrong_acceptance_and_wrong_rejection_fail(tmp_path):
    text = "#pragma omp parallel private(a)\nEXPECT: invalid\n#pragma omp for schedule(sometimes)\n"
    write_files(tmp_path, {"x.txt": text})
    misread = "sed -i 's/sometimes/static/; s/private/privy/' *.c"
    wrapper = write_script(tmp_path / "cc", f'{misread}; exec gcc "$@"')
    codes = run(tmp_path, f"command:{wrapper}", "--only", "parser").codes("parser")
    assert codes == {"parser.invalid-accepted", "parser.valid-rejected"}


def test_a_command_that_leaves_directives_off_is_not_tested(tmp_path):
    write_files(tmp_path, {"x.txt": DIRECTIVES})
    wrapper = write_script(tmp_path / "cc", 'exec gcc "$@" -fno-openmp -lgomp')
    ran = run(tmp_path, f"command:{wrapper}", "--only", "parser")
    assert ran.status == 3 and "can't build and run an OpenMP program" in ran.out + ran.err


@pytest.mark.parametrize(
    ("table", "message"),
    [('kind = "command"', "needs a command"), ('kind = "gcc"\nfortran = "x"', "takes 'fortran'")],
)
def test_a_wrong_table_is_explained(tmp_path, table, message):
    write_files(tmp_path, {"layers.toml": f"[compilers.mine]\n{table}\n", "x.txt": DIRECTIVES})
    ran = run(tmp_path, "mine", "--only", "parser")
    assert ran.status == 2 and message in ran.err


@pytest.mark.parametrize(
    "message",
    [
        '"x.f90", line 12: error: bad',
        "x.f90(12): error #5082: bad",
        "NVFORTRAN-S-0034-bad (x.f90: 12)",
        "ftn-100 ftn: ERROR MAIN, File = x.f90, Line = 12, Column = 3",
        "x.f90:12:3:\n\n   12 | code\n      |   1\nError: bad",
    ],
)
def test_other_forms_of_messages_name_their_line(message):
    assert [(e.file, e.line) for e in read_diagnostics(respell_messages(message))] == [
        ("x.f90", 12)
    ]
    harmless = message.replace("rror", "Warning").replace("ERROR", "WARNING").replace("-S-", "-W-")
    assert not read_diagnostics(respell_messages(harmless))
