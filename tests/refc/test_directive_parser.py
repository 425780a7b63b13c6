"""refc's directive parser: its typed form, its errors and its limits."""

import pytest

from refc.directives import (
    Association,
    DirectiveError,
    check_in_program,
    distribute_clauses,
    find_fortran_directives,
    parse_directive,
    reprint,
)
from refc.directives.constants import evaluate_integer


def refuse(text, language="c"):
    with pytest.raises(DirectiveError) as caught:
        parse_directive(text, language)
    return caught.value


def test_a_directive_is_typed_and_its_spans_index_the_source():
    text = "#pragma omp target teams map(always, to : s.p[1 : n], x) num_teams(2 : 4 * 2)"
    directive = parse_directive(text)
    assert (directive.leaves, directive.association) == (("target", "teams"), Association.BLOCK)
    mapped, teams = directive.clauses
    assert text[slice(*mapped.span)] == "map(always, to : s.p[1 : n], x)"
    assert mapped.find_word("map-type") == "to"
    section, whole = mapped.items
    assert (section.base, section.designator.text, whole.is_name) == ("s", "s.p", True)
    assert [(s.lower.text, s.length.text) for s in section.subscripts] == [("1", "n")]
    assert evaluate_integer(teams.find_modifier("lower-bound").expression) == 2
    assert evaluate_integer(teams.expression) == 8


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("#  pragma  omp for/**/private (x,y),nowait//z", "#pragma omp for private(x, y) nowait"),
        ("#pragma omp parallel pri\\\nvate(x)", "#pragma omp parallel private(x)"),
        ("omp target_data map(always to:x)", "#pragma omp target data map(always, to: x)"),
        ("#pragma omp simd linear(val(x):2)", "#pragma omp simd linear(val(x): 2)"),
        ('#pragma omp error message("a  /*b*/")', '#pragma omp error message("a  /*b*/")'),
        ("!$OMP ENDPARALLELDO ! done", "!$omp end parallel do"),
        ("C$OMP PARALLELDOFIRST PRIVATE(X)", "!$omp parallel do firstprivate(X)"),
        ("!$omp do & ! why\n!$omp& nowait", "!$omp do nowait"),
        ("c$omp do\nc$omp+ private(x,\nc$omp+y)", "!$omp do private(x, y)"),
    ],
)
def test_reprint(text, printed):
    assert reprint(parse_directive(text)) == printed


@pytest.mark.parametrize(
    ("body", "culprit", "message"),
    [
        ("paralel for", "paralel", "did you mean 'parallel'?"),
        ("parallel privat(x)", "privat", "did you mean 'private'?"),
        ("for schedule(dynamc)", "dynamc", "did you mean 'dynamic'?"),
        ("target map(alway, to : x)", "alway", "did you mean 'always'?"),
        ("parallel do", "do", "did you mean 'for'?"),
        ("parallel schedule(static)", "schedule", "not allowed on 'parallel'"),
        ("for collapse(2) collapse(3)", "collapse(3)", "only once"),
        ("unroll full partial(2)", "partial", "exclude each other"),
        ("metadirective default(for) otherwise(simd)", "otherwise", "exclude each other"),
        ("target data device(0)", "target", "needs a clause: map"),
        ("parallel num_threads(2 + / 3)", "/", "unexpected '/'"),
        ("parallel private(x", "(", "never closed"),
        ("for collapse(1 - 1)", "1 - 1", "positive integer"),
    ],
)
def test_an_error_points_at_its_cause(body, culprit, message):
    text = f"#pragma omp {body}"
    error = refuse(text)
    assert message in error.message
    assert error.column == text.index(culprit) + 1


@pytest.mark.parametrize(
    ("operand", "language", "kind"),
    [
        ("(struct S){1, 2}.f", "c", "member"),
        ("(int[3]){[1] = 2}[1]", "c", "subscript"),
        ("(struct { int a[2]; }){.a[1] = 2}.a", "c", "member"),
        ("(size_t)-1 > n", "c", "binary"),
        ("(T *)p", "c", "cast"),
        ("a ? b : c ? d : e", "c", "conditional"),
        ("typename T::size(1)", "c++", "call"),
        ("std::min<int, int>(a, b)", "c++", "call"),
        ('R"(a)b)"[0]', "c++", "subscript"),
        (".not. a == b", "fortran", "unary"),
        ("1.eq.n", "fortran", "binary"),
    ],
)
def test_expressions_are_read_without_scope(operand, language, kind):
    expression = parse_directive(f"task final({operand})", language).clauses[0].expression
    assert (expression.kind, expression.text) == (kind, operand)


def test_a_conditional_is_an_lvalue_only_in_cxx():
    text = "#pragma omp task depend(out : (a > b) ? b : c)"
    assert parse_directive(text, "c++").clauses[0].items[0].text == "(a > b) ? b : c"
    assert "not a variable" in refuse(text).message
    assert "not a variable" in refuse(text.replace(": c", ": 1"), "c++").message


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("parallel private(x) shared(x)", "can't be both private and shared"),
        ("parallel private(x, x)", "listed twice"),
        ("parallel private(a[1])", "whole variables"),
        ("parallel private(thistle[1])", "whole variables"),
        ("parallel if(a) if(parallel : b)", "each must name its directive"),
        ("target device(ancestor : 2)", "only ancestor"),
    ],
)
def test_restrictions_that_hold_only_in_a_program(body, message):
    directive = parse_directive(f"#pragma omp {body}")
    with pytest.raises(DirectiveError, match=message):
        check_in_program(directive)


def test_clauses_go_to_their_leaves():
    directive = parse_directive(
        "omp target parallel for map(a) private(x) if(parallel : n) nowait reduction(+ : s)"
    )
    shares = {leaf: [c.name for c in own] for leaf, own in distribute_clauses(directive).items()}
    assert shares == {
        "target": ["map", "nowait"],
        "parallel": ["if"],
        "for": ["private", "reduction"],
    }


def test_fortran_directives_are_found_in_both_forms():
    free = (
        "\ufeffx = 1\r\n  !$OMP do &\r\n! note\r\n!$omp & private(x)\r\n! $omp do\r\n!$omp end do"
    )
    assert find_fortran_directives(free, fixed_form=False) == [
        (2, "!$omp do  private(x)"),
        (6, "!$omp end do"),
    ]
    fixed = f"{'c$omp parallel':72}SEQ00010\n*$omp+ shared(x)\n      x = 1\n"
    [(line, text)] = find_fortran_directives(fixed, fixed_form=True)
    assert (line, text.split()) == (1, ["c$omp", "parallel", "shared(x)"])


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("parallel private(" + "x, " * 30_000 + "y)", "longer than the limit"),
        ("parallel if(" + "(" * 20_000 + "x" + ")" * 20_001, "nest deeper than the limit"),
        ("reverse " + "apply(reverse " * 100 + ")" * 100, "nest deeper than the limit"),
        ("parallel if(x / " + '"\\' * 30_000, "quote is empty or never closed"),
    ],
    ids=["length", "brackets", "directives", "quotes"],
)
def test_limits(body, message):
    assert message in refuse(f"#pragma omp {body}").message


@pytest.mark.parametrize(
    "body",
    [
        "parallel if(" + "(" * 250 + "x" + ")" * 251,
        "parallel if(" + "!" * 3000 + "x)",
        "parallel if(" + " + ".join(["x"] * 3000) + ")",
        "target parallel for " + " ".join(f"private(v{i}) allocate(v{i})" for i in range(1500)),
    ],
    ids=["brackets", "prefixes", "terms", "clauses"],
)
def test_large_directives_within_the_limits_are_reprinted(body):
    assert reprint(parse_directive(f"#pragma omp {body}")) == f"#pragma omp {body}"
