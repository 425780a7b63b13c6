"""Check that analysis only adds to a directive: what the source wrote must still be there."""

from __future__ import annotations

from layers.openmp.directives import read_directive
from layers.openmp.equivalence import compare_directives
from semantic_tests.review import Review

# Analysis may complete or move these, so the other checks judge them by their meaning.
_JUDGED_AS_FACTS = ("map", "schedule", "shared", "private", "firstprivate")


def check_clauses_kept(review: Review) -> None:
    printed = [part.report.printed for part in review.parts]
    if review.findings or not printed or not all(printed):
        return
    found = [read_directive(text) for text in filter(None, printed)]
    for change in compare_directives(review.construct.directive, found, adds_clauses=True):
        if change.clause not in _JUDGED_AS_FACTS and change.kind in ("lost", "changed"):
            review.report(
                "semantic.clause-changed",
                f"after analysis, {change.describe()}",
                change.expected or "nothing",
                change.found or "nothing",
            )
