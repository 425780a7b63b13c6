"""Each fault is seeded in the facts that refc really found, and must get its own finding."""

import pytest
from msgspec.structs import replace

from layers.cases.discovery import CaseFinder
from layers.compilers import open_compiler
from layers.config import Config
from layers.errors import UsageError
from layers.evidence.facts import Basis, ConstructFacts, Facts, Profile, Schedule, VariableFact
from layers.layer import Context
from layers.workspace import open_workspace
from semantic_tests import LAYER
from support import write_files

SOURCE = """\
int unused;
void work(int *p, int n) {
  int table[8], i, sum = 0;
#pragma omp target
  table[0] = p[0] + n;
#pragma omp parallel
  {
    int mine = 1;
#pragma omp for reduction(+: sum)
    for (i = 0; i < n; i++) sum += i;
#pragma omp task
    table[1] = mine;
  }
#pragma omp target teams distribute parallel for schedule(dynamic) reduction(+: sum)
  for (i = 0; i < 8; i++) sum += table[i];
}
"""
TARGET, PARALLEL, FOR, TASK, COMPOUND = 4, 6, 9, 11, 14


@pytest.fixture
def judge(tmp_path, monkeypatch):
    def check(change=None, source=SOURCE, profile=None):
        write_files(tmp_path, {"work.c": source})
        with open_workspace() as workspace:
            compiler = open_compiler("refc", Config(tmp_path), workspace)
            [program] = CaseFinder(Config(tmp_path)).find([tmp_path / "work.c"])
            if change:
                analyse = compiler.analyse
                monkeypatch.setattr(compiler, "analyse", lambda case: change(analyse(case)))
            if profile:
                monkeypatch.setattr(compiler, "profile", profile)
            return LAYER.check(program, Context(compiler))

    return check


def codes(verdict):
    return {finding.code.removeprefix("semantic.") for finding in verdict.findings}


def edit(line, leaf, change):
    def apply(facts):
        chosen = [c for c in facts.constructs if c.line == line and leaf in (None, c.name)]
        assert chosen
        changed = (change(c) if c in chosen else c for c in facts.constructs)
        return replace(facts, constructs=tuple(changed))

    return apply


def state(line, name, *attributes, leaf=None):
    def change(construct):
        others = (fact for fact in construct.variables if fact.name != name)
        return replace(construct, variables=(*others, *(VariableFact(name, a) for a in attributes)))

    return edit(line, leaf, change)


def schedule(line, found):
    return edit(line, "for", lambda construct: replace(construct, schedule=found))


def keep_whole(facts):
    """Report the compound construct as Clang does."""
    variables = {"table": ["map:tofrom"], "sum": ["map:tofrom", "reduction"], "i": ["private"]}
    whole = ConstructFacts(
        "target teams distribute parallel for",
        None,
        COMPOUND,
        tuple(VariableFact(name, each) for name in variables for each in variables[name]),
        Schedule("dynamic", "1"),
    )
    return replace(facts, constructs=(*(c for c in facts.constructs if c.line != COMPOUND), whole))


def whole(name, *attributes):
    return lambda facts: state(COMPOUND, name, *attributes)(keep_whole(facts))


FAULTS = {
    "to for tofrom": (state(TARGET, "table", "map:to"), "map-wrong"),
    "to beside tofrom": (state(TARGET, "table", "map:tofrom", "map:to"), "map-wrong"),
    "mapped scalar": (state(TARGET, "n", "map:tofrom"), "map-wrong"),
    "mapped pointer": (state(TARGET, "p", "map:tofrom"), "map-wrong"),
    "unmapped array": (state(TARGET, "table"), "fact-missing"),
    "private for shared": (state(PARALLEL, "n", "private"), "sharing-wrong"),
    "surplus attribute": (state(PARALLEL, "n", "shared", "reduction"), "sharing-wrong"),
    "surplus variable": (state(PARALLEL, "unused", "private"), "sharing-wrong"),
    "shared local": (state(PARALLEL, "mine", "shared"), "sharing-wrong"),
    "shared counter": (state(FOR, "i", "shared"), "sharing-wrong"),
    "forgotten counter": (state(FOR, "i"), "fact-missing"),
    "forgotten clause": (state(FOR, "sum"), "fact-missing"),
    "task shares a private": (state(TASK, "mine", "shared"), "sharing-wrong"),
    "task copies a shared": (state(TASK, "table", "firstprivate"), "sharing-wrong"),
    "copied reduction": (state(COMPOUND, "sum", "firstprivate", leaf="target"), "map-wrong"),
    "mapped counter": (state(COMPOUND, "i", "map:from", leaf="target"), "map-wrong"),
    "whole, to for tofrom": (whole("table", "map:to"), "map-wrong"),
    "whole, unmapped reduction": (whole("sum", "reduction"), "fact-missing"),
    "whole, only shared": (whole("table", "shared"), "fact-missing"),
    "other chunk": (schedule(COMPOUND, Schedule("dynamic", "2")), "schedule-wrong"),
    "no chunk": (schedule(COMPOUND, Schedule("dynamic")), "schedule-wrong"),
    "other kind": (schedule(COMPOUND, Schedule("guided", "1")), "schedule-wrong"),
    "modifier": (schedule(COMPOUND, Schedule("dynamic", "1", ("simd",))), "schedule-wrong"),
    "default with a chunk": (schedule(FOR, Schedule("static", "1")), "schedule-wrong"),
    "no default": (schedule(FOR, None), "schedule-missing"),
    "invented construct": (
        lambda facts: Facts((*facts.constructs, ConstructFacts("task", None, 3))),
        "construct-unexpected",
    ),
}


@pytest.mark.parametrize(("fault", "code"), FAULTS.values(), ids=FAULTS)
def test_a_wrong_fact_is_named(judge, fault, code):
    assert codes(judge(fault)) == {code}


@pytest.mark.parametrize("change", [None, keep_whole])
def test_the_right_facts_pass(judge, change):
    assert not judge(change).findings


def test_a_compiler_that_states_nothing_fails(judge):
    assert codes(judge(lambda _: Facts(()))) == {"fact-missing", "schedule-missing"}


def test_only_a_profile_demands_a_default_schedule(judge):
    assert not judge(schedule(FOR, None), profile=Profile()).findings


def test_a_hidden_basis_excuses_silence_but_no_wrong_fact(judge):
    def hiding(change):
        return lambda facts: replace(change(facts), hidden=frozenset({Basis.IMPLICIT_MAP}))

    silent = judge(hiding(state(TARGET, "table")))
    assert not silent.findings
    assert "the compiler doesn't show implicit maps" in silent.notes
    assert (silent.checked, silent.unchecked) == (judge().checked - 1, 1)
    assert codes(judge(hiding(state(TARGET, "table", "map:to")))) == {"map-wrong"}


def test_an_unknown_type_is_noted(judge):
    verdict = judge(source="void f(int w) { __typeof__(w + 1) v;\n#pragma omp target\nv = 1; }")
    assert not verdict.findings
    assert "not checked at line 2: 'v', because" in verdict.notes[0]
    assert (verdict.checked, verdict.unchecked) == (0, 1)


def annotate(comment, directive="#pragma omp parallel for schedule(guided)"):
    loop = "for (i = 0; i < n; i++) a[i] = 0;"
    return f"void f(int *a, int n) {{ int i;\n{comment}\n{directive}\n{loop}\n}}"


def test_right_expectations_pass(judge):
    comment = "// layers: facts = parallel shared(a, n)\n// layers: facts = schedule(guided, 1)"
    assert not judge(source=annotate(comment)).findings


@pytest.mark.parametrize(
    "facts", ["private(n)", "map(to: a)", "schedule(guided, 2)", "schedule(guided)", "linear(i)"]
)
def test_a_wrong_expectation_fails(judge, facts):
    assert codes(judge(source=annotate(f"// layers: facts = {facts}"))) == {"unexpected"}


@pytest.mark.parametrize(
    ("comment", "message"),
    [
        ("// layers: facts = shard(a)", "did you mean 'shared'"),
        ("// layers: facts = shared(b)", "uses no variable 'b'"),
        ("// layers: facts = shared()", "needs an argument"),
        ("// layers: facts = shared(a", "write facts as clauses"),
        ("// layers: facts = map(a)", "give the map's type"),
        ("// layers: facts = teams shared(a)", "no leaf 'teams'"),
        ("// layers: facts = shared(a)\nn++;", "no active directive follows"),
        ("#if 0\n// layers: facts = shared(a)\n#pragma omp task\n#endif", "no active directive"),
        ("// layers: facts = shared(a)\n// layers: error = x", "never evaluated"),
        ("// layers: error = (", "regular expression"),
        ("// layers: error = .*", "matches every message"),
    ],
)
def test_an_expectation_that_cannot_be_evaluated_is_an_error(judge, comment, message):
    with pytest.raises(UsageError, match=message):
        judge(source=annotate(comment))


def test_an_expectation_in_a_header_is_an_error(judge, tmp_path):
    write_files(tmp_path, {"f.h": annotate("// layers: facts = private(n)")})
    with pytest.raises(UsageError, match="never evaluated in a header"):
        judge(source='#include "f.h"\n')


def test_a_snapshot_of_a_rejected_program_is_an_error(judge, tmp_path):
    write_files(tmp_path, {"work.ast": "SgOmpBarrierStatement\n"})
    with pytest.raises(UsageError, match="never checked"):
        judge(source=annotate("// layers: error = x"))


UNLISTED = "#pragma omp parallel for default(none) shared(a)"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (annotate("// layers: error = 'n'", UNLISTED), set()),
        (annotate("// layers: error = 'n'"), {"error-missed"}),
        (annotate("// layers: error = reduction", UNLISTED), {"error-reason"}),
        ("int g; // layers: error = 'n'\n" + annotate("", UNLISTED), {"error-place"}),
    ],
    ids=["right", "accepted", "other reason", "other place"],
)
def test_an_expected_error_needs_its_place_and_reason(judge, source, expected):
    assert codes(judge(source=source)) == expected


def test_accepting_an_unlisted_variable_fails_without_a_comment(judge, monkeypatch):
    monkeypatch.setattr("layers.compilers.refc.Refc.analyse", lambda *_: Facts(()))
    assert "error-missed" in codes(judge(source=annotate("", UNLISTED)))


@pytest.mark.parametrize(
    ("implied", "wrong", "unchecked"),
    [
        (["shared"], set(), 0),
        (["threadprivate"], {"sharing-wrong"}, 0),
        (["shared", "threadprivate"], set(), 1),
        ([], set(), 1),
    ],
)
def test_silence_is_judged_by_its_meaning_or_is_unchecked(judge, implied, wrong, unchecked):
    silent = ConstructFacts(
        "parallel",
        None,
        3,
        hidden=frozenset({Basis.STATIC_SHARED}),
        implied=tuple(VariableFact("g", attribute) for attribute in implied),
    )
    source = "int g;\nvoid f(void) {\n#pragma omp parallel\ng++; }"
    verdict = judge(lambda _: Facts((silent,)), source)
    assert (codes(verdict), verdict.unchecked, verdict.checked) == (wrong, unchecked, 1 - unchecked)


@pytest.mark.parametrize(("value", "wrong"), [("1", set()), ("chunk", {"sharing-wrong"})])
def test_what_only_a_clause_reads_may_be_copied(judge, value, wrong):
    loop = f"for (int i = 0; i < 4; i++) a[i] = {value};"
    directive = "#pragma omp parallel for schedule(static, chunk)"
    source = f"void f(int *a, int chunk) {{\n{directive}\n{loop}\n}}"
    assert codes(judge(state(2, "chunk", "firstprivate", leaf="parallel"), source)) == wrong
