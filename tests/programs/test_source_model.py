"""The model's reading of constructs, statements and variables, on text that GCC preprocessed."""

import pytest

from layers.errors import UsageError
from layers.openmp.sharing import expect_attributes


def outline(constructs):
    return [
        (c.directive.name, c.statement and c.statement.kind, *outline(c.children))
        for c in constructs
    ]


def demanded(construct):
    found = expect_attributes(construct)
    return {each.variable.name: each.attribute for each in found if each.required}


def test_a_directive_under_an_unbraced_if_leaves_the_else_alone(read):
    model = read(
        "void f(int x) {\nif (x)\n#pragma omp task\nx++;\nelse\n"
        "#pragma omp parallel\n#pragma omp single\nwhile (x) x--;\n#pragma omp barrier\n}"
    )
    assert outline(model.roots) == [
        ("task", "expression"),
        ("parallel", "directive", ("single", "while")),
        ("barrier", None),
    ]


def test_an_untidy_file_reads_as_a_clean_one(read):
    clean = "void f(int x) {\n#pragma omp task private(x)\nx++;\n}\n"
    untidy = (
        b"\xef\xbb\xbfvoid f(int x) { // caf\xe9\r\n\t#  pragma\tomp task private(x)\r\nx++;\r\n}"
    )
    one, other = read(clean).constructs[0], read(untidy, "it's \xe9.c").constructs[0]
    assert (one.directive, one.line, one.statement) == (other.directive, 2, other.statement)


@pytest.mark.parametrize(
    ("declaration", "attribute"),
    [
        ("int v", "firstprivate"),
        ("enum { A } v", "firstprivate"),
        ("_Complex double v", "firstprivate"),
        ("_Complex float v = 2 * 1.0iF", "firstprivate"),
        ("int *v", "map:pointer"),
        ("int (*v)[4]", "map:pointer"),
        ("int (*v)(int)", "map:pointer"),
        ("int *v[4]", "map:tofrom"),
        ("typedef int row[4]; row v", "map:tofrom"),
        ("union { int a; } v", "map:tofrom"),
        ("size_t v", "firstprivate"),
        ("div_t v", "map:tofrom"),
        ("int w; __typeof__(w) v", "firstprivate"),
        ("int w; __typeof__(w + 1) v", None),
        ("typedef float four __attribute__((vector_size(16))); four v", None),
    ],
)
def test_the_type_decides_the_implicit_map(read, declaration, attribute):
    model = read(
        f"#include <stdlib.h>\nvoid g(void *);\nvoid f(void) {{ {declaration};\n"
        "#pragma omp target\ng(&v);\n}"
    )
    assert demanded(model.constructs[0]).get("v") == attribute


@pytest.mark.parametrize(
    ("statement", "is_demanded"),
    [
        ("r = v;", True),
        ("if (r > sizeof(int)) r = v;", True),
        ("r = r && v;", True),
        ("r = sizeof(v);", False),
        ("r = 0 && v;", False),
        ("r = 1 ? 2 : v;", False),
        ("if (0) r = v;", False),
        ("(void)v;", False),
        ("{ int v = 1; r = v; }", False),
        ("r = s.v;", False),
    ],
)
def test_only_a_use_that_every_compiler_sees_is_demanded(read, statement, is_demanded):
    model = read(
        f"struct {{ int v; }} s;\nvoid f(int r, int v) {{\n#pragma omp task\n{statement}}}"
    )
    assert ("v" in demanded(model.constructs[0])) == is_demanded


def test_a_task_shares_only_what_its_team_shares(read):
    model = read(
        "int global;\nvoid f(int team, int own) {\n#pragma omp parallel private(own)\n"
        "{ int local; static int kept;\n#pragma omp task\nglobal = team + own + local + kept; }}"
    )
    assert demanded(model.constructs[1]) == {
        **dict.fromkeys(("global", "team", "kept"), "shared"),
        **dict.fromkeys(("own", "local"), "firstprivate"),
    }


@pytest.mark.parametrize(
    ("clause", "expected"), [("", {"x": "firstprivate"}), ("default(private)", {})]
)
def test_a_private_copy_on_an_inner_leaf_needs_nothing_from_target(read, clause, expected):
    model = read(f"void f(int x) {{\n#pragma omp target teams {clause}\nx = 1; }}")
    assert demanded(model.constructs[0]) == expected


def test_old_c_may_leave_out_int(read):
    model = read(
        "static total;\nadd(a, n) long *a; { register i = n;\n#pragma omp target\n"
        "total = a[i] + n; }\nmain() {\n#pragma omp barrier\n}"
    )
    scalars = dict.fromkeys(("total", "i", "n"), "firstprivate")
    assert demanded(model.constructs[0]) == {**scalars, "a": "map:pointer"}
    assert [construct.function for construct in model.constructs] == ["add", "main"]
    assert model.has_main


def test_a_variable_of_a_system_header_is_seen(read):
    model = read('#include <stdio.h>\nvoid f(void) {\n#pragma omp task\nfputs("", stderr); }')
    assert demanded(model.constructs[0]) == {"stderr": "shared"}


def test_a_function_may_be_named_noreturn(read):
    model = read("void noreturn(void);\nvoid f(int n) {\n#pragma omp task\n{ noreturn(); n++; } }")
    assert demanded(model.constructs[0]) == {"n": "firstprivate"}


def test_gnu_statements_are_read(read):
    model = read(
        "void f(int n) { void *p = &&end;\nswitch (n) { case 1 ... 4: goto *p; }\n"
        "#pragma omp task\nn = ({ int m = n; m; });\nend: ; }"
    )
    assert demanded(model.constructs[0]) == {"n": "firstprivate"}


def test_a_member_hides_a_global_and_gets_no_attribute(read):
    model = read(
        "int n;\nstruct S { void f(int k) {\n#pragma omp task\nn = k;\n} int n; };", "case.cpp"
    )
    assert demanded(model.constructs[0]) == {"k": "firstprivate"}


def test_code_that_cannot_be_parsed_is_doubted_and_not_guessed(read):
    model = read("void f(int x) {\n#pragma omp task\n{ x = ) ( ; while }\n}")
    assert model.constructs[0].doubt
    assert not demanded(model.constructs[0])


def test_fortran_end_lines_close_constructs_and_give_them_clauses(read):
    model = read(
        "subroutine s(a)\nreal a(8)\n!$OMP PARALLEL &\n!$omp& shared(a)\n!$omp do\ndo i = 1, 8\n"
        "a(i) = 0\nend do\n!$omp end do nowait\n!$omp end parallel\n!$omp barrier\nend\n",
        "case.f90",
    )
    assert outline(model.roots) == [("parallel", None, ("do", "for")), ("barrier", None)]
    assert model.constructs[0].directive.find("shared")
    assert model.constructs[1].directive.find("nowait")


def test_fixed_form_loops_end_at_their_label(read):
    model = read(
        "      subroutine s(a)\n      real a(8)\nC$OMP PARALLEL DO\nC$OMP+SHARED(A)\n"
        "      DO 10 I = 1, 8\n   10 A(I) = 0\nC$OMP BARRIER\n      end\n",
        "case.f",
    )
    assert outline(model.roots) == [("parallel do", "for"), ("barrier", None)]


FORTRAN = """\
module data
  integer :: total
contains
  subroutine work(given, rest)
    use omp_lib
    type pair
      integer :: scalar
    end type
    interface
      subroutine other(table)
        integer table
      end subroutine
    end interface
    integer, parameter :: n = 8
    real(kind=8), dimension(n) :: table
    real*8 given, rest(*), joint
    integer :: i, j, scalar, kept = 0
    integer, pointer :: link
    type(pair) :: both
    common /block/ joint
    {}
  end subroutine
end module
"""


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            "!$omp target\ntable(n) = scalar + both%kept + link + joint + x\n!$omp end target",
            {"table": "map:tofrom", "both": "map:tofrom", "scalar": "firstprivate"}
            | {"link": "map:tofrom", "joint": "firstprivate", "x": "firstprivate"},
        ),
        (
            "!$omp task\ntotal = given + kept + rest(1)\nprint *, 'table'\n!$omp end task",
            {"total": "shared", "kept": "shared", "given": "firstprivate"},
        ),
        (
            "!$omp parallel do\ndo i = 1, n\ndo j = 1, n\ntable(i) = j\nend do\nend do",
            {"table": "shared", "j": "private"},
        ),
        (
            "!$omp do collapse(2)\ndo i = 1, n\ndo j = 1, n\nend do\nend do",
            {"i": "private", "j": "private"},
        ),
        (
            "!$omp target map(to: table(1:n)) private(/block/)\ntable(1) = 0\n!$omp end target",
            {"table": "map:to"},
        ),
        ("!$omp task\nassociate (scalar => kept)\nscalar = 1\nend associate\n!$omp end task", {}),
    ],
    ids=["maps", "task", "sequential loop", "collapsed loops", "section", "associate"],
)
def test_fortran_declarations_decide_the_attributes(read, code, expected):
    model = read(FORTRAN.format(code), "case.f90")
    assert demanded(model.constructs[0]) == expected


def test_macros_are_expanded_in_directives_that_gcc_lacks(read):
    loop = "#pragma omp stripe sizes(N)\nfor (int i = 0; i < 8; i++);\n"
    model = read(f"void f(void) {{\n#define N 2\n{loop}#undef N\n#define N 4\n{loop}}}")
    assert [c.directive.find("sizes").argument for c in model.constructs] == ["2", "4"]


def test_code_may_nest_deeper_than_python_recurses(read):
    model = read("void f(int x) {\n#pragma omp task\n" + "{" * 3000 + "x++;" + "}" * 3001)
    assert demanded(model.constructs[0]) == {"x": "firstprivate"}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("#pragma omp task\n" * 500, "nested deeper than the limit of 64"),
        ("#pragma omp barrier\n" * 10_001, "more directives than the limit"),
        (f'"{"x" * (9 << 20)}"', "larger than the limit of 8 MiB"),
    ],
    ids=["deep", "many", "large"],
)
def test_input_beyond_a_limit_is_refused(read, body, message):
    with pytest.raises(UsageError, match=message):
        read(f"void f(void) {{\n{body};}}")


def test_bounds_are_computed_as_in_generated_code(read):
    declarations = "enum { N = 3 }; typedef const int row[N * 2]; row a[sizeof(short)]; int b[n];"
    [region] = read(f"void f(int n) {{ {declarations}\n#pragma omp task\nb[0] = **a; }}").constructs
    found = {variable.name: (variable.extents, variable.const) for variable in region.uses}
    assert found == {"a": ((2, 6), True), "b": ((None,), False)}
