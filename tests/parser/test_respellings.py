"""Which reprints say the same as their directive, and which version a directive needs."""

import pytest

from layers.evidence.reprints import Reprint
from layers.evidence.tree import HIDDEN
from layers.openmp.directives import read_directive
from layers.openmp.features import find_version, list_features
from parser_tests.reprints import check_reprint


def with_sentinel(body):
    return body if "$" in body[:2] else f"#pragma omp {body}"


def codes(text, *lines, **limits):
    reprint = Reprint(tuple(map(with_sentinel, lines)), **limits)
    return [f.code.removeprefix("parser.") for f in check_reprint(with_sentinel(text), reprint)]


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("for private(x,y),nowait", "for nowait private (y) private (x)"),
        ("parallel num_threads((n) + (2 * 4))", "parallel num_threads(n + 8)"),
        ("parallel num_threads(0x10u)", "parallel num_threads(16)"),
        ("target map(a[:n])", "target map(tofrom: a[0:n])"),
        ("target enter data map(a)", "target_enter_data map(to: a)"),
        ("target map(always to: x)", "target map(to, always: x)"),
        ("for schedule(dynamic)", "for schedule(nonmonotonic: dynamic, 1)"),
        ("simd linear(val(x): 2)", "simd linear(x: step(2))"),
        ("parallel proc_bind(master)", "parallel proc_bind(primary)"),
        ("declare target to(x)", "declare target enter(x)"),
        ("ordered depend(sink: i - 1)", "ordered doacross(sink: i + -1)"),
        ("metadirective default(for)", "metadirective otherwise(for)"),
        ("parallel if(parallel: n)", "parallel if(n)"),
        ("atomic", "atomic update"),
        ("task if(static_cast<unsigned>(n))", "task if(static_cast<unsigned int>(n))"),
        ("task if(sizeof(long unsigned int))", "task if(sizeof(unsigned long))"),
        ("C$OMP PARALLELDO IF(N .GT. 1)", "!$omp parallel do if(n > 1)"),
    ],
)
def test_a_harmless_respelling_passes(text, printed):
    assert codes(text, printed) == []


@pytest.mark.parametrize(
    ("text", "printed", "code"),
    [
        ("for nowait", "for", "clause-lost"),
        ("for private(x, y)", "for private(x)", "clause-lost"),
        ("critical(name)", "critical", "clause-lost"),
        ("for", "for nowait", "clause-invented"),
        ("for nowait", "for nowait nowait", "clause-invented"),
        ("for private(x)", "for private(X)", "clause-changed"),
        ("target map(x)", "target map(to: x)", "clause-changed"),
        ("target map(always, to: x)", "target map(to: x)", "clause-changed"),
        ("target map(a[1:n])", "target map(a[:n])", "clause-changed"),
        ("target map(a[0:n])", "target map(a)", "clause-changed"),
        ("for schedule(static, 1)", "for schedule(static)", "clause-changed"),
        ("for schedule(nonmonotonic: dynamic)", "for schedule(dynamic)", "clause-changed"),
        ("for reduction(+: x)", "for reduction(*: x)", "clause-changed"),
        ("parallel if((a + b) * c)", "parallel if(a + b * c)", "clause-changed"),
        ("target parallel if(parallel: n)", "target parallel if(n)", "clause-invented"),
        ("task if((long long)n)", "task if((long)n)", "clause-changed"),
        ("task if((signed char)n)", "task if((char)n)", "clause-changed"),
        ("tile sizes(2, 4)", "tile sizes(4, 2)", "clause-changed"),
        ('error message("a b")', 'error message("ab")', "clause-changed"),
        ("metadirective default(for nowait)", "metadirective default(for)", "clause-changed"),
        ("parallel for", "parallel", "directive-changed"),
        ("!$omp end do", "!$omp do", "directive-changed"),
        ("for private(x)", "for private(x", "reprint-malformed"),
        ("for linear(x: val, step(2))", "for linear(x: , step(2))", "reprint-malformed"),
        ("barrier", "!$omp barrier", "reprint-malformed"),
    ],
)
def test_a_change_of_meaning_fails(text, printed, code):
    assert codes(text, printed) == [code]


def test_a_compound_directive_may_be_cut_between_its_leaves():
    text = "parallel for num_threads(2) schedule(guided)"
    assert codes(text, "parallel num_threads(2)", "for schedule(guided)") == []
    assert codes(text, "parallel num_threads(2)", "for") == ["clause-lost"]
    assert codes(text, "for schedule(guided)", "parallel num_threads(2)") == ["directive-changed"]


def test_only_what_an_adapter_declares_may_be_hidden():
    text = "atomic read hint(1)"
    assert codes(text, "atomic read", hidden_clauses=frozenset({"atomic/hint"})) == []
    assert codes(text, "atomic read", hidden_clauses=frozenset({"critical/hint"})) != []
    assert codes("target map(a[0:n])", f"target map(a{HIDDEN})") == []
    assert codes("target map(ab[0:n])", f"target map(a{HIDDEN})") == ["clause-changed"]
    assert codes("for", "for private(i)", adds_clauses=True) == []
    assert codes("for nowait", "for private(i)", adds_clauses=True) == ["clause-lost"]


def test_an_empty_reprint_needs_a_reason():
    assert codes("barrier") == ["reprint-missing"]
    assert codes("barrier", limit="the dump has no such directive") == []


def test_deep_and_repetitive_reprints_are_judged():
    nested = "reverse " + "apply(reverse " * 60 + "{}" + ")" * 60
    assert codes(nested.format(""), nested.format("nowait")) == ["clause-changed"]
    assert codes("for " + "nowait " * 5000, "for ordered " + "nowait " * 5000) == [
        "clause-invented"
    ]
    brackets = "parallel if(" + "(" * 900 + "{}" + ")" * 901
    assert codes(brackets.format("x"), brackets.format("y")) == ["clause-changed"]


@pytest.mark.parametrize(
    ("text", "version"),
    [
        ("parallel for private(tile, simd) no_such_clause", "3.0"),
        ("for reduction(max: x)", "3.1"),
        ("!$omp do reduction(max: x)", "3.0"),
        ("target map(to: a[0:n])", "4.0"),
        ("target map(present)", "4.0"),
        ("target parallel", "4.5"),
        ("for reduction(+: a[0:n])", "4.5"),
        ("simd if(n)", "5.0"),
        ("parallel for simd if(n)", "4.0"),
        ("target map(present, to: x)", "5.1"),
        ("parallel default(private)", "5.1"),
        ("!$omp parallel default(private)", "3.0"),
        ("metadirective default(tile sizes(2))", "5.1"),
        ("target enter data map(x)", "5.2"),
        ("!$omp do nowait", "5.2"),
        ("!$omp end do nowait", "3.0"),
        ("for nowait(n)", "6.0"),
        ("target_data map(x)", "6.0"),
        ("target map(to, always: x)", "6.0"),
        ("atomic read acquire", "5.0"),
        ("atomic update acquire", "5.1"),
    ],
)
def test_the_version_follows_from_the_directive(text, version):
    assert find_version(read_directive(with_sentinel(text))) == version


def test_features_name_leaves_clauses_and_modifiers():
    features = list_features(read_directive("#pragma omp target teams map(close, to: x)"))
    assert {"target teams", "teams", "map()", "map(close)", "target/map(close)"} <= features
    assert "teams/map()" not in features
