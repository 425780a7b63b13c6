"""The model's reading of Fortran's names, which come from fparser."""

import pytest

from layers.openmp.sharing import expect_attributes
from support import write_files

MODULE = "module store\nreal :: table(4)\ninteger :: total\nend module\n"


def demanded(construct):
    found = expect_attributes(construct)
    return {each.variable.name: each.attribute for each in found if each.required}


def unit(declarations, directive, code):
    return (
        f"subroutine s(d)\n{declarations}\n!$omp {directive}\n{code}\n!$omp end {directive}\nend\n"
    )


@pytest.mark.parametrize(
    ("declarations", "attribute"),
    [
        ("", "firstprivate"),
        ("dimension v(4)", "map:tofrom"),
        ("real v\ndimension v(4)", "map:tofrom"),
        ("common /c/ v(4)", "map:tofrom"),
        ("allocatable v", "map:tofrom"),
        ("pointer :: v(:)", "map:tofrom"),
        ("real, target :: v", "map:tofrom"),
        ("character*4 v", "map:tofrom"),
        ("complex(kind=8) v", "firstprivate"),
        ("type t\ninteger v(2)\nend type\ninteger v", "firstprivate"),
        ("parameter (v = 1)", None),
        ("external v", None),
        ("enum, bind(c)\nenumerator :: v = 1\nend enum", None),
        ("equivalence (v, w)", None),
        ("use absent", None),
        ("use absent, only: w", "firstprivate"),
        ("use omp_lib", "firstprivate"),
        ("include 'absent.h'", None),
    ],
)
def test_the_declaration_decides_the_implicit_map(read, declarations, attribute):
    model = read(unit(declarations, "target", "call g(v)"), "case.f90")
    assert demanded(model.constructs[0]).get("v") == attribute


@pytest.mark.parametrize(
    ("declarations", "attribute"),
    [("", "firstprivate"), ("save", "shared"), ("save v", "shared"), ("data v /1./", "shared")],
)
def test_a_task_shares_what_is_saved(read, declarations, attribute):
    model = read(unit(declarations, "task", "v = d"), "case.f90")
    assert demanded(model.constructs[0]) == {"v": attribute, "d": "firstprivate"}


@pytest.mark.parametrize(
    ("code", "is_demanded"),
    [
        ("if (v > 0) call g()", True),
        ("print *, v", True),
        ("call g(key=v)", True),
        ("d = sum(v, 1, 2, 3)", True),
        ("call g(v=d)", False),
        ("d = kind(v)", False),
        ("d = d%v", False),
        ("if (.false.) d = v", False),
        ("block\nreal v\nv = 1\nend block", False),
    ],
)
def test_only_a_use_that_every_compiler_sees_is_demanded(read, code, is_demanded):
    model = read(unit("real v", "task", code), "case.f90")
    assert ("v" in demanded(model.constructs[0])) == is_demanded


def test_a_module_may_be_in_another_file(read, tmp_path):
    write_files(tmp_path, {"store.f90": MODULE})
    text = unit("use store, heights => table", "target", "heights(1) = total")
    model = read(text, "case.f90", sources=["store.f90"])
    assert demanded(model.constructs[0]) == {"table": "map:tofrom", "total": "firstprivate"}


def test_a_variable_of_an_absent_module_is_unknown(read):
    model = read(unit("use store", "task", "total = 1"), "case.f90")
    [total] = expect_attributes(model.constructs[0])
    assert total.is_unknown
    assert "'store'" in total.reason


def test_an_included_file_is_read(read_source, read, tmp_path):
    write_files(tmp_path, {"sizes.h": "common /c/ v\n!$omp threadprivate(/c/)\n"})
    text = unit("include 'sizes.h'", "parallel", "v = 1")
    assert read_source(text, "case.f90").includes == (str(tmp_path / "sizes.h"),)
    _, parallel = read(text, "case.f90").constructs
    assert (parallel.line, demanded(parallel)) == (3, {"v": "threadprivate"})


def test_only_a_continuation_may_lack_the_blank_after_its_sentinel(read):
    text = "!$ompbarrier\n!$omp task &\n!$ompprivate(v)\nv = 1\n!$omp end task\nend\n"
    [task] = read(text, "case.f90").constructs
    assert demanded(task) == {"v": "private"}


@pytest.mark.parametrize(
    ("text", "has_main"),
    [(MODULE, False), (f"{MODULE}use store\ntotal = 1\nend\n", True), ("program p\nend\n", True)],
)
def test_a_main_program_needs_no_heading(read, text, has_main):
    assert read(text, "case.f90").has_main == has_main


@pytest.mark.parametrize(
    ("directive", "attribute"),
    [("parallel", "private"), ("teams", None), ("teams if(teams: d > 0)", "private")],
)
def test_a_sequential_counter_is_private_on_teams_only_since_5_2(read, directive, attribute):
    code = f"!$omp {directive}\ndo k = 1, 2\nend do\n!$omp end {directive.split()[0]}\nend\n"
    assert demanded(read(code, "case.f90").constructs[0]).get("k") == attribute
