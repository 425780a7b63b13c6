"""Check that one reprint says what its directive says."""

from __future__ import annotations

from itertools import pairwise

from layers.evidence.reprints import Reprint
from layers.evidence.tree import HIDDEN
from layers.openmp.directives import SENTINEL, Directive, read_directive
from layers.openmp.equivalence import Difference, compare_directives
from layers.results import Finding

_CODES = {
    "directive": "parser.directive-changed",
    "lost": "parser.clause-lost",
    "changed": "parser.clause-changed",
    "invented": "parser.clause-invented",
    "malformed": "parser.reprint-malformed",
}
_MAX_FINDINGS = 10


def check_reprint(text: str, reprint: Reprint) -> list[Finding]:
    if not reprint.lines:
        message = "the directive is accepted, but nothing is printed for it"
        return [] if reprint.limit else [Finding("parser.reprint-missing", message, expected=text)]
    found = "\n".join(reprint.lines)
    return [
        Finding(
            _CODES[each.kind],
            f"in the reprint, {each.describe()}",
            expected=text,
            found=found,
            clause=each.clause,
        )
        for each in compare_reprint(text, reprint)[:_MAX_FINDINGS]
    ]


def list_unchecked(reprint: Reprint) -> list[str]:
    """Notes on what the compiler doesn't show, so that a pass claims no more than was seen."""
    notes = [reprint.limit] if reprint.limit else []
    if any(HIDDEN in line for line in reprint.lines):
        notes.append("the compiler doesn't show some operands or subscripts")
    return notes


def count_facts(text: str, reprint: Reprint) -> tuple[int, int]:
    """Count the checked and the unchecked. The facts are acceptance, the name and each clause."""
    directive = read_directive(text)
    if not reprint.lines:
        return 1, 1 + len(directive.clauses)
    printed = (clause for line in reprint.lines for clause in read_directive(line).clauses)
    partial = {clause.name for clause in printed if HIDDEN in (clause.tokens or ())}
    for hidden in reprint.hidden_clauses:
        place, _, name = hidden.rpartition("/")
        if place in ("", directive.name, *directive.leaves):
            partial.add(name)
    unchecked = sum(clause.name in partial for clause in directive.clauses)
    return 2 + len(directive.clauses) - unchecked, unchecked


def compare_reprint(text: str, reprint: Reprint) -> list[Difference]:
    expected = read_directive(text)
    found = [read_directive(line) for line in reprint.lines]
    for line, part in zip(reprint.lines, found, strict=True):
        is_foreign = not SENTINEL.match(line) or (part.fortran and not expected.fortran)
        has_gap = _has_empty_item(part) and not _has_empty_item(expected)
        if is_foreign or has_gap or part.unclosed > expected.unclosed:
            return [Difference("malformed", None, text, line)]
    return compare_directives(
        expected, found, hidden_clauses=reprint.hidden_clauses, adds_clauses=reprint.adds_clauses
    )


def _has_empty_item(directive: Directive) -> bool:
    """Whether a list has a gap. Fortran's `a(:, 1)` counts, but it does so in the source too."""
    lists = (directive.argument, *(clause.tokens for clause in directive.clauses))
    pairs = (pair for tokens in lists if tokens for pair in pairwise(("(", *tokens, ")")))
    return any(left + right in ("(,", ",,", ",)", ",:", ":,") for left, right in pairs)
