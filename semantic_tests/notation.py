"""Set aside the maps that are a compiler's notation for a copy, and no claim about data motion.

Such a compiler writes `map(to: n)` for a scalar that is firstprivate, and its lowering then passes
the value. The text can't show whether it does, so the lowering layer judges these variables.
"""

from __future__ import annotations

from layers.evidence.facts import Basis
from layers.openmp.directives import Directive
from layers.openmp.lists import read_list
from layers.openmp.specification import MAP_TYPES
from semantic_tests.review import ConstructReview

COPIES = {"private", "firstprivate", "map:pointer"}


def defer_mapped_copies(review: ConstructReview) -> None:
    """Take such maps out of what is stated. One that the rules demand as a map stays."""
    if not review.construct.is_target_region or not review.parts:
        return
    spellings = _list_spellings(review.construct.directive)
    for name, attributes in review.stated[review.parts[0].leaves].items():
        if attributes & spellings and _gets_copy(review, name, attributes):
            attributes -= spellings
            review.deferred.add(name)
        elif attributes & spellings and _has_unknown_type(review, name):
            review.deferred.add(name)  # It may be a copy, or else the map means what it says.


def _list_spellings(directive: Directive) -> set[str]:
    """Return the maps that may stand for a copy: `to`, and the source's first that copies in."""
    for clause in directive.find_all("map"):
        modifiers = (word for item in read_list(clause)[:1] for word in item.modifiers)
        kind = next((word for word in modifiers if word in MAP_TYPES), "tofrom")
        if kind in ("to", "tofrom"):
            return {"map:to", f"map:{kind}"}
    return {"map:to"}


def _has_unknown_type(review: ConstructReview, name: str) -> bool:
    return any(variable.shape == "unknown" for variable in review.find_outer(name))


def _gets_copy(review: ConstructReview, name: str, stated: set[str]) -> bool:
    if not (variable := next(iter(review.find_outer(name)), None)):
        return False
    expectations = review.rules.expect(variable, 0)
    if any(e.basis is Basis.CLAUSE and e.attribute not in COPIES for e in expectations):
        return False
    if variable.shape == "scalar" and "reduction" in stated:  # Its result may return by a buffer.
        return True
    return any(
        not found.is_unknown
        and (found.accepted & COPIES or found.companions & {"private", "firstprivate"} & stated)
        for found in expectations
    )
