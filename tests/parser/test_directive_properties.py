"""Generated directives: refc's parser and the checks' own reader, each held against the other."""

import re
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from layers.cases.directive_lists import read_directive_list
from layers.evidence.reprints import Reprint
from layers.openmp.directives import read_directive
from layers.openmp.features import find_version
from parser_tests import LAYER
from parser_tests.reprints import check_reprint
from refc.directives import DirectiveError, check_in_program, parse_directive, reprint

seeded = settings(max_examples=200, derandomize=True, deadline=None, database=None)

SHIPPED = [
    case.text
    for path in sorted(LAYER.shipped_cases.rglob("*.txt"))
    for case in read_directive_list(path, path.name)
]
NAMES = st.sampled_from("x n to simd map private in parallel step always val task end".split())


def expressions(operators):
    def grow(inner):
        return (
            st.builds("{} {} {}".format, inner, st.sampled_from(operators.split()), inner)
            | st.builds("({})".format, inner)
            | st.builds("f({}, {})".format, inner, st.integers(1, 9))
        )

    return st.recursive(NAMES, grow, max_leaves=4)


# The clauses of each leaf. {E} is an expression, {L} a list of names and {S} an array section.
CLAUSES = {
    "target": "map(to: {S})|map(always, from: {L})|device({E})|if(target: {E})|nowait"
    "|depend(inout: {S}, {L})|defaultmap(tofrom: scalar)|is_device_ptr({L})",
    "teams": "num_teams({E})|thread_limit({E})",
    "distribute": "dist_schedule(static, {E})",
    "parallel": "num_threads({E})|if(parallel: {E})|default(none)|shared({L})|proc_bind(close)",
    "for": "schedule(monotonic: dynamic, {E})|collapse(2)|lastprivate(conditional: {L})"
    "|reduction(max: {S})|firstprivate({L})",
    "simd": "simdlen(4)|aligned({L}: 32)|nontemporal({L})|linear({L}: step({E}))|private({L})",
    "task": "final({E})|untied|priority({E})|affinity({S})|in_reduction(+: {L})"
    "|depend(iterator(it = 0 : {E}), in: {S})",
    "taskloop": "grainsize(strict: {E})|mergeable|shared({L})",
    "masked": "filter({E})",
    "target update": "to(present: {S})|from({L})",
}
COMPOUNDS = [
    (leaf,) for leaf in ("target", "teams", "parallel", "for", "simd", "task", "target update")
] + [
    ("parallel", "for"),
    ("target", "simd"),
    ("parallel", "masked", "taskloop", "simd"),
    ("target", "teams", "distribute", "parallel", "for", "simd"),
]


@st.composite
def directives(draw):
    """A valid directive, as its head and its clauses."""
    leaves, fortran = draw(st.sampled_from(COMPOUNDS)), draw(st.booleans())
    expression = expressions("+ - * / ** .and. /=" if fortran else "+ - * / % << && != ^ >")
    forms = [form for leaf in leaves for form in CLAUSES[leaf].split("|")]
    chosen = st.lists(
        st.sampled_from(forms), min_size=1, max_size=5, unique_by=lambda f: f.partition("(")[0]
    )
    clauses = []
    for form in draw(chosen):
        section = ("{}({} : {})" if fortran else "{}[{} : {}]").format
        fills = {
            "E": expression,
            "L": st.lists(NAMES, min_size=1, max_size=3, unique=True).map(", ".join),
            "S": st.builds(section, NAMES, expression, expression),
        }
        clauses.append(form.format(**{k: draw(v) for k, v in fills.items() if f"{{{k}}}" in form}))
    name = " ".join(leaves)
    return f"!$omp {name.replace('for', 'do')}" if fortran else f"#pragma omp {name}", clauses


def codes(text, line):
    return {finding.code for finding in check_reprint(text, Reprint((line,)))}


@seeded
@given(directives(), st.sampled_from([" ", ", ", " \t "]))
def test_reprinting_is_stable_and_loses_nothing(directive, separator):
    head, clauses = directive
    text = f"{head} {separator.join(clauses)}"
    parsed = parse_directive(text)
    printed = reprint(parsed)
    assert parse_directive(printed) == parsed
    assert reprint(parse_directive(printed)) == printed
    assert re.findall(r"\w+|[^\s,]", printed) == re.findall(r"\w+|[^\s,]", text)
    assert codes(text, printed) == set()


@seeded
@given(directives(), st.data())
def test_clauses_may_move_but_not_vanish_or_change(directive, data):
    head, clauses = directive
    text = " ".join([head, *clauses])
    first, *rest = data.draw(st.permutations(clauses))
    assert codes(text, " ".join([head, first, *rest])) == set()
    assert codes(text, " ".join([head, *rest])) == {"parser.clause-lost"}
    assert codes(" ".join([head, *rest]), text) == {"parser.clause-invented"}
    if words := [word for word in re.finditer(r"\w+", first) if word.start()]:
        word = data.draw(st.sampled_from(words))
        changed = f"{first[: word.start()]}other{first[word.end() :]}"
        assert codes(text, " ".join([head, changed, *rest]))


@st.composite
def damaged(draw):
    """A shipped directive with a piece replaced by noise, or by the end of another."""
    text, other = draw(st.sampled_from(SHIPPED)), draw(st.sampled_from(SHIPPED))
    start = draw(st.integers(5, len(text)))
    noise = st.text("()[]{},:;?=<>*&%./\\'\"!$ \n01x", max_size=4) | st.text(max_size=2)
    piece = draw(noise | st.integers(0, len(other)).map(lambda cut: other[cut:]))
    return text[:start] + piece + text[start + draw(st.integers(0, 6)) :]


ARBITRARY = damaged() | st.text()


@settings(seeded, max_examples=600)
@given(ARBITRARY, st.sampled_from(["c", "c++", "fortran"]))
def test_refc_raises_only_its_own_error(text, language):
    try:
        parsed = parse_directive(text, language)
    except DirectiveError as error:
        assert 1 <= error.column <= len(text) + 2
        return
    printed = reprint(parsed)
    assert reprint(parse_directive(printed, parsed.language)) == printed
    with suppress(DirectiveError):
        check_in_program(parsed)


@settings(seeded, max_examples=600)
@given(ARBITRARY, ARBITRARY)
def test_the_checks_read_any_text(text, other):
    assert "3.0" <= find_version(read_directive(text)) <= "6.0"
    assert all(code.startswith("parser.") for code in codes(text, other))
    assert codes(text, text) <= {"parser.reprint-malformed"}
