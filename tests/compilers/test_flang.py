"""Flang through the layers: real programs pass, and its decisions are read rightly."""

import pytest

from layers.cases import Program
from layers.compilers import open_compiler
from layers.compilers.flang.dump import parse_dump
from layers.config import load_config
from layers.errors import NoEvidence
from layers.workspace import open_workspace
from support import run_layers, write_files

MODULE = """\
module sizes
  integer, parameter :: n = 8
end module
"""
PROGRAM = """\
! layers: sources = sizes.f90
program main
  use sizes
  include 'omp_lib.h'
  integer :: i, k, total, scale, table(n)
  total = 0; scale = 2; table = 1; k = 0
  !$omp target teams distribute reduction(+ : total) &
  !$omp& dist_schedule(static, 4) num_teams(n / 4) map(to : table(1 : n))
  do i = 1, n
    total = total + table(i) * scale
  end do
  !$omp parallel private(k)
  k = 1
  associate (first => table(1))
  !$omp single
  !$omp task
  total = total + k + scale
  !$omp end task
  !$omp end single nowait
  end associate
  !$omp end parallel
  print *, total
end program
"""
DIRECTIVES = """\
!$omp parallel do private(a) schedule(dynamic, n / 2)
!$omp end single copyprivate(x)
!$omp declare reduction(merge : real(8) : omp_out = omp_out + omp_in)
!$omp error at(execution) message('it''s "late"')
!$omp allocators allocate(x)
!$omp target map(mapper(m), to : s)
EXPECT: invalid
!$omp parallel private(x
EXPECT: invalid
!$omp do schedule(sometimes)
!$omp reverse
#pragma omp barrier
"""


def test_a_program_with_a_module_passes_every_layer_that_flang_has(tmp_path):
    files = {"main.f90": PROGRAM, "sizes.f90": MODULE, "main.expected": "19\n"}
    write_files(tmp_path, files)
    ran = run_layers("run", "main.f90", "--up-to", "cpu", "--compiler", "flang", cwd=tmp_path)
    assert ran.status == 0, ran.out
    for layer in ("parser", "ast", "semantic", "cpu"):
        assert list(ran.outcomes(layer).values()) == ["passed"]


def test_facts_come_from_the_symbols_and_the_generated_code(tmp_path):
    write_files(tmp_path, {"main.f90": PROGRAM, "sizes.f90": MODULE})
    program = Program("main", tmp_path / "main.f90", "fortran", sources=(tmp_path / "sizes.f90",))
    with open_workspace() as workspace:
        flang = open_compiler("flang", load_config(), workspace)
        constructs, tree = flang.analyse(program).constructs, flang.build_tree(program)
    facts = {c.line: {(v.name, v.attribute) for v in c.variables} for c in constructs}
    assert {("total", "map:tofrom"), ("scale", "firstprivate"), ("i", "private")} <= facts[7]
    assert facts[16] == {("k", "firstprivate"), ("total", "shared"), ("scale", "shared")}
    [single] = tree.roots[1].children
    assert [clause.name for clause in single.clauses] == ["nowait"]
    assert [node.name for node in single.children] == ["task"]


def test_a_fault_of_flang_is_found(tmp_path):
    """A scalar with the target attribute must be mapped, and Flang makes it firstprivate."""
    text = "subroutine s\ninteger, target :: a\n!$omp target\na = 1\n!$omp end target\nend\n"
    write_files(tmp_path, {"x.f90": text})
    ran = run_layers("run", "x.f90", "--only", "semantic", "--compiler", "flang", cwd=tmp_path)
    assert ran.codes("semantic") == {"semantic.map-wrong"}


def test_directives_are_reprinted_rejected_or_declined(tmp_path):
    write_files(tmp_path, {"x.txt": DIRECTIVES})
    ran = run_layers("run", "x.txt", "--only", "parser", "--compiler", "flang", cwd=tmp_path)
    assert list(ran.outcomes("parser").values()) == ["passed"] * 8 + ["unsupported"] * 2, ran.out


def test_an_empty_dump_is_no_evidence():
    with pytest.raises(NoEvidence):
        parse_dump("")


@pytest.mark.parametrize("compiler", ["flang", "gcc"])
def test_a_module_that_no_source_defines_is_the_fault_of_the_case(tmp_path, compiler):
    write_files(tmp_path, {"x.f90": "use absent\n!$omp barrier\nend\n"})
    ran = run_layers("run", "x.f90", "--only", "parser", "--compiler", compiler, cwd=tmp_path)
    assert ran.codes("parser") == {"case.invalid"} and "'absent'" in ran.out
