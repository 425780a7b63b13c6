"""Fortran programs in the cpu layer, with gfortran and Flang as each other's second opinion."""

import pytest

from layers.toolchains.opinions import list_second_opinions
from support import run_layers, write_files, write_script

SUMS = """module sums
contains
  real function tenth_of_sum(n)
    integer :: n, i, total
    total = 0
    !$omp parallel do reduction(+: total)
    do i = 1, n
      total = total + i
    end do
    tenth_of_sum = total / 550.0
  end function
end module
"""
MAIN = """! layers: sources = sums.f90
program main
  use sums
  print *, 'sum', tenth_of_sum(10), 1d0 / 3, (1.0, -2.5), .true., (i, i = 1, 40)
end program
"""
FIXED = """C     Fixed form, with a continued directive.
      PROGRAM FIXED
      N = 0
C$OMP PARALLEL DO
C$OMP& REDUCTION(+: N)
      DO 10 I = 1, 10
         N = N + I
   10 CONTINUE
      IF (N .NE. 55) STOP 1
      END
"""
FAULTY = """program main
#ifdef FAULTY
  print *, 0.10000001
#else
  print *, 0.1
#endif
end program
"""
LARGE = """program main
  call fill
contains
  subroutine fill
    integer :: cells(8000000)
    cells = 1
    if (sum(cells) /= size(cells)) stop 1
  end subroutine
end program
"""
NEEDS_DEVICE = """program main
  use omp_lib
#ifdef __flang__
#error only one family builds this
#endif
  !$omp target
  !$omp end target
  if (omp_get_num_devices() < 1) stop 1
end program
"""
FILES = {
    "large_local.f90": LARGE,
    "main.f90": MAIN,
    "sums.f90": SUMS,
    "fixed.f": FIXED,
    "last_digit.F90": FAULTY,
    "stops.f90": "program main\n  stop 3\nend program\n",
    "stated_stop.f90": "! layers: exit = 3\nprogram main\n  print *, 1\n  stop 3\nend program\n",
    "saved.f90": "program main\n  print *, 0.1, 12\nend program\n",
    "needs_device.F90": NEEDS_DEVICE,
    "saved.expected": " .1 12\n",
}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fortran")
    write_files(folder, FILES)
    compiler = write_script(folder / "faulty-gcc", 'exec gcc -DFAULTY "$@"')
    ran = run_layers("run", ".", "--only", "cpu", "-j1", f"--compiler=gcc:{compiler}", cwd=folder)
    return {case["id"]: case for case in ran.layer("cpu")["cases"]}


@pytest.mark.parametrize(
    "name", ["main.f90", "fixed.f", "stated_stop.f90", "saved.f90", "large_local.f90"]
)
def test_a_right_program_passes_with_all_of_it_checked(cases, name):
    assert (cases[name]["outcome"], cases[name]["unchecked"]) == ("passed", 0)
    assert not any("outvoted" in note for note in cases[name]["notes"])


@pytest.mark.parametrize(
    ("name", "code"), [("last_digit.F90", "cpu.wrong-output"), ("stops.f90", "cpu.wrong-status")]
)
def test_a_wrong_value_or_a_stop_code_fails(cases, name, code):
    assert [finding["code"] for finding in cases[name]["findings"]] == [code]


def test_a_test_that_asks_for_a_device_is_unsupported_where_no_compiler_has_one(cases):
    assert cases["needs_device.F90"]["outcome"] == "unsupported"


COUNTED = """! layers: threads = 2
program main
  integer :: count = 0
  !$omp parallel
  !$omp atomic
  count = count + 1
  !$omp end parallel
  if (count < 1) stop 1
end program
"""
LOSES_ATOMICS = """for word; do
  case $word in *.f90) [ -s "$word" ] && sed '/omp atomic/d' "$word" > e.f90 && word=e.f90;; esac
  words+=("$word")
done
exec {command} "${{words[@]}}"
"""


@pytest.mark.parametrize("kind", ["gcc", pytest.param("flang", marks=pytest.mark.slow)])
def test_a_race_that_the_other_familys_build_lacks_is_the_compilers(tmp_path, kind):
    [flang] = (found.tool for found in list_second_opinions("fortran") if found.vote == "flang")
    command = "gcc" if kind == "gcc" else flang.argv[0]
    write_files(tmp_path, {"counted.f90": COUNTED})
    compiler = write_script(tmp_path / "faulty", LOSES_ATOMICS.format(command=command))
    arguments = ("run", "counted.f90", "--only", "cpu", f"--compiler={kind}:{compiler}")
    assert run_layers(*arguments, cwd=tmp_path, env=flang.env).codes("cpu") == {"cpu.race"}


LEAGUE = """! layers: threads = 1
program main
  integer :: i, cells(600)
  !$omp teams distribute parallel do num_teams(300)
  do i = 1, 600
    cells(i) = 1
  end do
  if (sum(cells) /= 600) stop 1
end program
"""


@pytest.mark.slow
def test_our_limit_on_threads_fails_no_large_league(tmp_path):
    write_files(tmp_path, {"league.f90": LEAGUE})
    ran = run_layers("run", "league.f90", "--only", "cpu", "--compiler", "flang", cwd=tmp_path)
    assert ran.outcomes("cpu") == {"league.f90": "passed"}
