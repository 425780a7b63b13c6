"""Check that analysis keeps each directive and clause, and adds nothing but attributes."""

from __future__ import annotations

from layers.evidence.facts import Profile
from layers.openmp.directives import Directive
from layers.openmp.entries import Trait
from layers.openmp.equivalence import Difference, compare_directives
from layers.openmp.lists import read_list
from layers.openmp.specification import CLAUSES_OF, list_clauses
from semantic_tests.review import ConstructReview

_ATTRIBUTES = list_clauses(Trait.ATTRIBUTE)
# Analysis may complete or move these, so the other checks judge them by their meaning.
_JUDGED_AS_FACTS = ("map", "schedule", "shared", "private", "firstprivate")
# A compiler may be done with these before its analysis.
_MAY_VANISH = frozenset({"metadirective", "nothing", "error", "assumes", "declare variant"})


def check_directive_kept(review: ConstructReview) -> bool:
    """Return whether a compiler that lists every directive has all the leaves of this one."""
    directive = review.construct.directive
    if directive.boundary == "end" or not _MAY_VANISH.isdisjoint(directive.leaves):
        return True
    review.checked.add("the directive")
    kept = [review.leaves[leaf] for part in review.parts for leaf in part.leaves]
    if len(kept) < len(review.leaves):
        found = " ".join(kept)
        change = f"became '{found}'" if kept else "is lost"
        message = f"after analysis, '{directive.name}' {change}"
        review.report("semantic.construct-missing", message, directive.name, found or "nothing")
    return len(kept) >= len(review.leaves)


def check_clauses(review: ConstructReview, profile: Profile) -> None:
    if review.findings or not review.printed:
        return
    review.checked.add("the directive")
    for change in compare_directives(review.construct.directive, review.printed):
        if change.kind == "invented" and not _may_add(review, change, profile):
            _report(review, "semantic.clause-invented", change)
        elif change.kind in ("lost", "changed") and change.clause not in _JUDGED_AS_FACTS:
            _report(review, "semantic.clause-changed", change)
    for part in review.printed:
        _check_takers(review, part)


def _may_add(review: ConstructReview, change: Difference, profile: Profile) -> bool:
    if change.clause in (*_ATTRIBUTES, "schedule"):
        return True
    is_launch = review.construct.is_target_region and len(review.leaves) > 1
    return is_launch and change.found in profile.launch_sizes


def _check_takers(review: ConstructReview, part: Directive) -> None:
    """Check that each added attribute stands on a leaf that takes its clause."""
    for clause in (clause for clause in part.clauses if clause.name in _ATTRIBUTES):
        modifiers = [word for item in read_list(clause)[:1] for word in item.modifiers]
        leaves = [leaf for leaf in part.leaves if leaf in modifiers] or part.leaves
        is_taken = any(clause.name in CLAUSES_OF.get(leaf, ()) for leaf in leaves)
        if not is_taken and clause not in review.construct.directive.clauses:
            text, where = f"{clause.name}({clause.argument})", " ".join(leaves)
            message = f"after analysis, '{text}' is on '{where}', which doesn't take it"
            code = "semantic.clause-misplaced"
            review.report(code, message, "nothing", f"{where} {text}", clause=clause.name)


def _report(review: ConstructReview, code: str, change: Difference) -> None:
    expected, found = change.expected or "nothing", change.found or "nothing"
    review.report(
        code, f"after analysis, {change.describe()}", expected, found, clause=change.clause
    )
