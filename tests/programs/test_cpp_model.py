"""The model's reading of C++, whose names and types come from libclang."""

import pytest

from layers.openmp.sharing import expect_attributes


def attributes(construct):
    return {found.variable.name: found.attribute for found in expect_attributes(construct)}


def demanded(construct):
    found = expect_attributes(construct)
    return {each.variable.name: each.attribute for each in found if each.required}


@pytest.mark.parametrize(
    ("declaration", "attribute"),
    [
        ("auto v = 1.5", "firstprivate"),
        ("auto v = &n", "map:pointer"),
        ("int &v = n", "firstprivate"),
        ("using Row = int[4]; Row v", "map:tofrom"),
        ("decltype(table) v", "map:tofrom"),
        ("auto &v = table", "map:tofrom"),
        ("auto v = table", "map:pointer"),
        ("auto v = given", "map:pointer"),
        ("Box<int>::Item v", "firstprivate"),
        ("Box<int> v", "map:tofrom"),
        ("using inner::v", "map:tofrom"),
        ("using namespace inner", "map:tofrom"),
        ("enum class E { a } v", "firstprivate"),
        ("auto v = [n] { return n; }", "map:to"),
    ],
)
def test_the_type_decides_the_implicit_map(read, declaration, attribute):
    model = read(
        "template <class T> struct Box { using Item = T; T item; };\n"
        "namespace inner { long v[2]; }\nvoid g(void *);\n"
        f"void f(int n, int given[4]) {{ int table[4]; {declaration};\n"
        "#pragma omp target\ng(&v);\n}",
        "case.cpp",
    )
    assert demanded(model.constructs[0]) == {"v": attribute}


def test_standard_headers_are_read(read):
    model = read(
        "#include <array>\n#include <cstdio>\n#include <tuple>\n"
        "void f(std::array<int, 3> a, std::size_t n) { auto first = std::get<0>(std::tuple{n});\n"
        "#pragma omp target\na[n] = first;\n}",
        "case.cpp",
    )
    expected = {"a": "map:tofrom", "n": "firstprivate", "first": "firstprivate"}
    assert demanded(model.constructs[0]) == expected


def test_an_inherited_member_is_not_the_global_of_its_name(read):
    model = read(
        "int n;\nstruct Base { double n[4]; };\nstruct S : Base { void f() {\n"
        "#pragma omp target map(to: this->n[0:2])\nn[0] = 1;\n} };",
        "case.cpp",
    )
    member = model.constructs[0].visible["n"]
    assert (member.is_member, member.extents, member.size, member.element_size) == (
        True,
        (4,),
        32,
        8,
    )
    assert attributes(model.constructs[0])["n"] == "map:to"


def test_variables_of_one_name_are_kept_apart(read):
    model = read(
        "namespace a { int x; }\nnamespace b { int x; }\nvoid f() {\n"
        "#pragma omp parallel private(a::x)\na::x = b::x;\n}",
        "case.cpp",
    )
    found = [each.attribute for each in expect_attributes(model.constructs[0])]
    assert found == ["private", "shared"]


@pytest.mark.parametrize(
    ("calls", "attribute"),
    [("f(1); f(2.5);", "firstprivate"), ("f(Pair());", "map:tofrom"), ("f(1); f(Pair());", None)],
)
def test_instances_decide_a_dependent_type_if_they_agree(read, calls, attribute):
    model = read(
        "struct Pair { int u, v; };\nvoid g(void *);\ntemplate <class T> void f(T x) {\n"
        f"#pragma omp target\ng(&x);\n}}\nvoid run() {{ {calls} }}",
        "case.cpp",
    )
    assert model.constructs[0].in_template
    assert attributes(model.constructs[0]) == {"x": attribute}


def test_a_task_in_a_lambda_is_apart_from_the_team_around_it(read):
    model = read(
        "void f(int outer) {\n#pragma omp parallel\n{ auto post = [&](int given) {\n"
        "#pragma omp task\ngiven += outer;\n}; post(1); }\n}",
        "case.cpp",
    )
    assert demanded(model.constructs[1]) == {"given": "firstprivate"}
    assert attributes(model.constructs[0]) == {"outer": "shared"}


def test_a_declare_target_block_marks_its_variables(read):
    model = read(
        "#pragma omp declare target\nint inside[2];\n#pragma omp end declare target\n"
        "int outside[2];\nvoid f() {\n#pragma omp target\ninside[0] = outside[0];\n}",
        "case.cpp",
    )
    assert demanded(model.constructs[2]) == {"outside": "map:tofrom"}


def test_an_error_casts_doubt_on_its_own_function_only(read):
    model = read(
        "void f(int x) { Missing m;\n#pragma omp task\nx++;\n}\n"
        "int main() { int x;\n#pragma omp task\nx++;\n}",
        "case.cpp",
    )
    assert [demanded(construct) for construct in model.constructs] == [{}, {"x": "firstprivate"}]
    assert model.has_main


def test_code_that_nests_too_deeply_is_doubted(read):
    deep = "{" * 3000 + "x++;" + "}" * 3000
    model = read(f"void f(int x) {{\n#pragma omp task\n{deep}}}\nint main() {{}}", "case.cpp")
    assert model.constructs[0].doubt
    assert model.has_main


def test_main_may_lack_its_type(read):
    model = read("int g;\nmain ()\n{ int x;\n#pragma omp task\nx++;\n}", "case.cpp")
    assert demanded(model.constructs[0]) == {"x": "firstprivate"}


def test_a_method_named_main_is_no_main_program(read):
    assert not read("struct S { int main() { return 0; } };", "case.cpp").has_main


@pytest.mark.parametrize(
    ("attribute", "names"),
    [
        ("[[omp::directive(for, private(x))]]", ["for"]),
        ("[ [ omp :: directive (for\n private(x)) ] ]", ["for"]),
        ("[[using omp: directive(for private(x))]]", ["for"]),
        (
            "[[omp::sequence(directive(parallel), omp::directive(for private(x)))]]",
            ["parallel", "for"],
        ),
        (
            "[[omp::sequence(sequence(directive(task)), directive(simd private(x)))]]",
            ["task", "simd"],
        ),
    ],
)
def test_attributes_are_directives(read, attribute, names):
    model = read(
        f"void f(int x) {{\n{attribute}\nfor (int i = 0; i < 4; i++) x = i;\n}}", "case.cpp"
    )
    assert [(c.directive.name, c.line) for c in model.constructs] == [(name, 2) for name in names]
    assert demanded(model.constructs[-1]) == {"x": "private"}
    assert model.constructs[-1].statement.line == 3 + attribute.count("\n")


def test_an_attribute_may_hold_a_macro_of_a_system_header(read):
    model = read(
        "#include <limits.h>\nvoid f(int x) {\n"
        "[[omp::directive(task priority(CHAR_BIT) private(x))]]\nx = 1;\n}",
        "case.cpp",
    )
    [task] = model.constructs
    assert (task.directive.find("priority").argument, task.statement.line) == ("8", 4)
