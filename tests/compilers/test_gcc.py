"""GCC through the layers: C, C++ and Fortran pass, and a faulty wrapper around it is caught."""

import shutil

import pytest

from layers.cases import LANGUAGE_BY_SUFFIX, Program
from layers.compilers import open_compiler
from layers.compilers.gcc.spellings import respell
from layers.config import load_config
from layers.openmp.directives import read_directive
from layers.workspace import open_workspace
from support import run_layers, write_files, write_script

needs_fortran = pytest.mark.skipif(not shutil.which("gfortran"), reason="apt-get install gfortran")

C_PROGRAM = """\
void smooth(int n, double *p, int scale) {
  double rows[n];
#pragma omp parallel firstprivate(scale)
  rows[0] = scale;
#pragma omp target parallel for nowait map(to : rows[0 : n])
  for (int i = 0; i < n; i++) p[i] = rows[i];
}
"""
CXX_PROGRAM = """\
struct Counter {
  int count;
  Counter(int first) {
#pragma omp parallel private(count)
    count = first;
  }
};
void run(int a, int b) {
#pragma omp parallel
  a++;
#pragma omp task
  a++;
  auto later = [&] {
#pragma omp parallel
    b++;
  };
  later();
  Counter counter(1);
}
template <class T> void unused(T x) {
#pragma omp task shared(x)
  x++;
}
"""
FORTRAN_PROGRAM = """\
subroutine step(a, n, total)
  integer :: n, i, total, ticket
  integer, allocatable :: a(:)
  !$omp target teams distribute parallel do map(tofrom : a(1 : n)) &
  !$omp& num_teams(n / 2)
  do i = 1, n
    !$omp atomic capture
    ticket = a(1)
    a(1) = a(1) + 1
    !$omp end atomic
  end do
  !$omp parallel private(ticket) reduction(ior : total)
  !$omp single
  ticket = n
  !$omp end single copyprivate(ticket)
  !$omp end parallel
end subroutine
"""
ICE_AFTER_THE_DUMP = """\
gcc "$@" || exit
[[ " $* " == *" -S "* ]] || exit 0
echo "during GIMPLE pass: ompexp" >&2; echo "x.c:1:1: internal compiler error: oops" >&2; exit 1
"""


@pytest.fixture
def workspace():
    with open_workspace() as opened:
        yield opened


def run_front(folder, compiler="gcc"):
    return run_layers(
        "run", ".", "--up-to", "semantic", "--keep-going", "--compiler", compiler, cwd=folder
    )


def list_facts(folder, workspace, name, text):
    write_files(folder, {name: text})
    program = Program(name, folder / name, LANGUAGE_BY_SUFFIX[(folder / name).suffix])
    facts = open_compiler("gcc", load_config(), workspace).analyse(program)
    return {c.line: {(v.name, v.attribute) for v in c.variables} for c in facts.constructs}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("x.c", C_PROGRAM),
        ("x.cpp", CXX_PROGRAM),
        pytest.param("x.f90", FORTRAN_PROGRAM, marks=needs_fortran),
    ],
    ids=["c", "c++", "fortran"],
)
def test_programs_pass_however_they_are_saved(tmp_path, name, text):
    write_files(tmp_path, {f'[é] "100%"/{name}': text.replace("\n", "\r\n")})
    ran = run_front(tmp_path)
    assert ran.status == 0, ran.out
    assert "implicitly firstprivate" not in ran.out or name == "x.cpp"  # It has an unused template.
    assert [list(ran.outcomes(layer).values()) for layer in ran.statuses] == [["passed"]] * 3


def test_temporaries_are_not_taken_for_variables(tmp_path, workspace):
    facts = list_facts(tmp_path, workspace, "x.c", C_PROGRAM)
    assert facts[3] - {("n", "shared")} == {("scale", "firstprivate"), ("rows", "shared")}
    assert {("rows", "map:to"), ("p", "map:pointer"), ("n", "firstprivate")} <= facts[5]


def test_functions_with_like_directives_are_told_apart(tmp_path, workspace):
    facts = list_facts(tmp_path, workspace, "x.cpp", CXX_PROGRAM)
    assert (facts[9], facts[11]) == ({("a", "shared")}, {("a", "firstprivate")})
    assert ("b", "shared") in facts[14]


@needs_fortran
def test_fortran_loops_have_their_facts(tmp_path, workspace):
    facts = list_facts(tmp_path, workspace, "x.f90", FORTRAN_PROGRAM)
    assert ("i", "private") in facts[4]
    assert {("total", "reduction"), ("n", "shared")} <= facts[12]


@pytest.mark.parametrize(
    ("macro", "codes"),
    [
        (
            "firstprivate(x)=",
            {"parser.clause-lost", "ast.clause-missing", "semantic.sharing-wrong"},
        ),
        ("nowait=", {"parser.clause-lost", "ast.clause-missing"}),
        ("to=from", {"parser.clause-changed", "ast.clause-wrong", "semantic.map-wrong"}),
    ],
)
def test_a_wrapper_that_changes_a_clause_is_caught(tmp_path, macro, codes):
    write_files(tmp_path, {"x.c": C_PROGRAM})
    wrapper = write_script(tmp_path / "cc", f"exec gcc '-D{macro}' \"$@\"")
    ran = run_front(tmp_path, f"gcc:{wrapper}")
    assert set().union(*map(ran.codes, ran.statuses)) == codes


@needs_fortran
def test_a_clause_lost_from_an_end_directive_is_caught(tmp_path):
    write_files(tmp_path, {"x.f90": FORTRAN_PROGRAM})
    wrapper = write_script(tmp_path / "cc", "gcc \"$@\"; sed -i 's/ copyprivate(ticket)//' dump; :")
    ran = run_front(tmp_path, f"gcc:{wrapper}")
    assert (ran.codes("parser"), ran.codes("ast")) == (
        {"parser.clause-lost"},
        {"ast.clause-missing"},
    )


def test_a_crash_in_a_later_pass_is_not_blamed_on_the_front_layers(tmp_path):
    write_files(tmp_path, {"x.c": C_PROGRAM})
    ran = run_front(tmp_path, f"gcc:{write_script(tmp_path / 'cc', ICE_AFTER_THE_DUMP)}")
    assert ran.status == 0, ran.out
    assert "ompexp" in " ".join(ran.layer("semantic")["cases"][0]["notes"])


def test_a_language_that_is_not_installed_is_unsupported(tmp_path):
    write_files(tmp_path, {"x.c": C_PROGRAM, "x.cpp": CXX_PROGRAM, "x.f90": FORTRAN_PROGRAM})
    body = '[[ $1 == -print-search-dirs ]] && exec echo "programs: =/nowhere"; exec gcc "$@"'
    ran = run_front(tmp_path, f"gcc:{write_script(tmp_path / 'cc', body)}")
    assert sorted(ran.outcomes("ast").values()) == ["passed", "unsupported", "unsupported"]


def test_the_cache_watches_the_compiler_proper_but_cannot_know_a_wrapper(tmp_path, workspace):
    def list_own(command):
        return open_compiler(f"gcc:{command}", load_config(), workspace).list_own_files()

    assert {"gcc", "cc1", "libgomp.so", "omp.h"} <= {file.name for file in list_own("gcc -O1")}
    assert list_own("nice gcc") is None
    assert list_own(write_script(tmp_path / "cc", 'exec gcc "$@"')) is None
    write_script(tmp_path / "cc1", "exit 0")
    assert list_own(f"gcc -B{tmp_path}/") is None


@pytest.mark.parametrize(
    ("source", "dumped", "respelled"),
    [
        ("for schedule(guided, 2 * n)", ["for schedule(guided,n * 2)"], "for schedule(guided, …)"),
        ("parallel num_threads(4)", ["parallel num_threads(5)"], "parallel num_threads(5)"),
        ("parallel for", ["parallel", "for nowait"], "parallel for"),
        ("for", ["for nowait"], "for nowait"),
        ("parallel private(a, b)", ["parallel private(a)"], "parallel private(a)"),
    ],
)
def test_respelling_copies_nothing_from_the_source(source, dumped, respelled):
    assert respell(dumped, read_directive(source)) == f"#pragma omp {respelled}"


def test_the_block_after_a_standalone_directive_is_not_nested_in_it(tmp_path):
    block = "for (int i = 0; i < 2; i++) {\n#pragma omp task\n  n++;\n}\n"
    openings = ("target enter data map(to: n)", "target update to(n)", "taskwait depend(in: n)")
    body = "".join(f"#pragma omp {opening}\n{block}" for opening in openings)
    write_files(tmp_path, {"x.c": f"void f(int n) {{\n{body}}}\n"})
    ran = run_front(tmp_path)
    assert set(ran.statuses.values()) == {"passed"}, ran.out


@needs_fortran
def test_a_device_array_with_a_descriptor_keeps_its_clause(tmp_path):
    text = "subroutine s(p)\n  integer, pointer :: p(:)\n  !$omp target has_device_addr(p)\n"
    write_files(tmp_path, {"x.f90": f"{text}  p(1) = 1\n  !$omp end target\nend\n"})
    ran = run_front(tmp_path)
    assert set(ran.statuses.values()) == {"passed"}, ran.out


STATICS = {
    "x.cpp": """struct S { static int all[2]; }; void (*hook)(int); int own;
#pragma omp threadprivate(own)
void f() {
#pragma omp parallel
  hook(S::all[1] + own);
}
""",
    "x.f90": """common /c/ all(2), hook /t/ own
!$omp threadprivate(/t/)
all = 0
!$omp parallel if(hook > 0)
!$omp single
own = all(1) + hook
!$omp end single
!$omp end parallel
end
""",
}


@pytest.mark.parametrize("name", ["x.cpp", pytest.param("x.f90", marks=needs_fortran)])
def test_the_symbol_table_tells_shared_statics_from_threadprivate(tmp_path, workspace, name):
    write_files(tmp_path, {name: STATICS[name]})
    program = Program(name, tmp_path / name, LANGUAGE_BY_SUFFIX[(tmp_path / name).suffix])
    facts = open_compiler("gcc", load_config(), workspace).analyse(program)
    [parallel] = (found for found in facts.constructs if found.name == "parallel")
    implied = {fact.name: fact.attribute for fact in parallel.implied}
    assert implied == {"all": "shared", "hook": "shared", "own": "threadprivate"}
