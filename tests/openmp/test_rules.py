"""Respellings inside clauses, and what a new entry in the table brings with it."""

import subprocess
import sys

import pytest

from layers.openmp.directives import read_directive
from layers.openmp.equivalence import compare_directives

SIMD = "declare variant(f) match(construct={simd(%s)})"


@pytest.mark.parametrize(
    ("text", "printed", "is_same"),
    [
        ("tile apply(for private(x) nowait, fuse)", "tile apply(for private(x), nowait, fuse)", 1),
        ("tile apply(for private(x) nowait, fuse)", "tile apply(for private(x), fuse)", 0),
        (SIMD % "simdlen(4) inbranch", SIMD % "inbranch, simdlen(4)", 1),
        (SIMD % "simdlen(4) inbranch", SIMD % "inbranch, simdlen(8)", 0),
        ("for reduction(original(sharing=shared), +: x)", "for reduction(original(shared),+:x)", 1),
        ("for reduction(original(shared), +: x)", "for reduction(original(private), +: x)", 0),
    ],
)
def test_only_a_harmless_respelling_is_the_same(text, printed, is_same):
    differences = compare_directives(read_directive(text), [read_directive(printed)])
    assert (not differences) == bool(is_same)


NEW_CLAUSE = """
from layers.openmp import table
from layers.openmp.entries import ClauseEntry, Trait

entry = ClauseEntry("pinned", "list", {"6.0": ["task"]}, Trait.ATTRIBUTE | Trait.PRIVATISES)
table.CLAUSE_ENTRIES += (entry,)

from layers.compilers.harness import build_context
from layers.compilers.printed import list_clause_facts
from layers.openmp.constructs import Construct, Variable
from layers.openmp.directives import read_directive
from layers.openmp.equivalence import compare_directives
from layers.openmp.features import find_version
from layers.openmp.sharing import expect_attributes

text = "#pragma omp task pinned(a, b)"
directive = read_directive(text)
assert find_version(directive) == "6.0"
assert read_directive("c$omp taskpinned(a, b)").clauses == directive.clauses
assert not compare_directives(directive, [read_directive("task pinned(b) pinned(a)")])
assert "int a; int b;" in build_context(text, "c").before
construct = Construct(directive, text, "x.c", 1)
construct.visible.update(a=Variable("a"), b=Variable("b"))
expected = [(found.variable.name, found.attribute) for found in expect_attributes(construct)]
stated = [(fact.name, fact.attribute) for fact in list_clause_facts(directive)]
assert expected == stated == [("a", "pinned"), ("b", "pinned")]
"""


def test_a_new_clause_is_one_entry():
    ran = subprocess.run([sys.executable, "-c", NEW_CLAUSE], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
