"""Input that must be refused by name, and valid input that must not be."""

import pytest

from layers.cases import Program
from layers.cases.directive_lists import read_directive_list
from layers.errors import UsageError
from layers.programs.preprocessing import require_valid
from layers.toolchains import find_c_compiler
from support import write_files


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("case.c", "\ufeff\ufeff#pragma omp requires unified_address\n", 1),
        ("case.c", "void f(void) {\n  \u200b#pragma omp barrier\n}\n", 2),
        ("case.c", "void f(void) {\n#pragma\u00a0omp barrier\n}\n", 2),
        ("case.cpp", "void f() {\n#pragma o\u2060mp barrier\n}\n", 2),
        ("case.f90", "program p\n!\u200b$omp barrier\nend\n", 2),
    ],
)
def test_a_hidden_directive_is_refused(read_source, name, text, line):
    with pytest.raises(UsageError, match="invisible character U") as refusal:
        read_source(text, name)
    assert refusal.value.line == line


def test_a_hidden_directive_is_refused_in_a_header_and_in_a_list(read_source, tmp_path):
    hidden = "\u200b#pragma omp barrier\n"
    write_files(tmp_path, {"hidden.h": hidden, "list.txt": hidden})
    with pytest.raises(UsageError, match="zero width space"):
        read_source('#include "hidden.h"\n')
    with pytest.raises(UsageError, match="zero width space"):
        read_directive_list(tmp_path / "list.txt", "list")


def test_an_invisible_character_in_a_comment_is_harmless(read_source):
    source = read_source("\ufeff#pragma omp barrier // a\u00a0note\n// \u200b#pragma omp task\n")
    assert [active.directive.name for active in source.directives] == ["barrier"]


@pytest.mark.parametrize("name", ["case.f90", "user.f90"])
def test_fortran_with_bare_carriage_returns_is_refused(read_source, tmp_path, name):
    texts = {"case.f90": "integer i\ri = 1\rend\r", "user.f90": "include 'case.f90'\r\n"}
    write_files(tmp_path, texts)
    with pytest.raises(UsageError, match="bare carriage return") as refusal:
        read_source(texts[name], name)
    assert refusal.value.file == tmp_path / "case.f90"


def test_a_macro_that_expands_without_end_is_refused(read_source):
    with pytest.raises(UsageError, match="expands without end"):
        read_source("#define D(x) x x x x\n" + "D(" * 20 + "a" + ")" * 20)


@pytest.mark.parametrize(
    ("code", "is_valid"),
    [("omp_impex_t how = omp_not_impex;", True), ("omp_lokc_t lock;", False), ("int;;)", False)],
)
def test_only_what_an_old_omp_h_lacks_is_excused(tmp_path, code, is_valid):
    write_files(tmp_path, {"x.c": f"#include <omp.h>\nvoid f(void) {{ {code} }}\n"})
    try:
        require_valid(Program("x.c", tmp_path / "x.c"), find_c_compiler(), 60)
    except UsageError:
        assert not is_valid
    else:
        assert is_valid


def test_a_function_defined_again_as_a_variant_is_valid(tmp_path):
    plain, case = "void f(void) {}\n", Program("x.c", tmp_path / "x.c")
    opening = "#pragma omp begin declare variant match(construct={parallel})\n"
    case.path.write_text(f"{plain}{opening}{plain}#pragma omp end declare variant\n")
    require_valid(case, find_c_compiler(), 60)
    case.path.write_text(plain + plain)
    with pytest.raises(UsageError, match="not valid C"):
        require_valid(case, find_c_compiler(), 60)
