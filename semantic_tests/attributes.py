"""Check a construct's data sharing and maps against the specification's rules."""

from __future__ import annotations

from collections.abc import Container

from layers.evidence.facts import Basis
from layers.openmp.constructs import Variable
from layers.openmp.entries import Role
from layers.openmp.expectations import UNLISTED, Expectation
from layers.openmp.specification import list_directives, list_takers
from semantic_tests.review import ConstructReview, describe

# The leaves that give an attribute to every variable that they use.
_DECIDING_LEAVES = list_directives(Role.TEAM | Role.TASK) | {"target"}
_LAST_VALUES = frozenset({"lastprivate", "linear"})
_LAST_VALUE_TAKERS = list_takers(*_LAST_VALUES)
# A compiler may write these as silence, and its adapter then says what that means.
_SAID_BY_SILENCE = (Basis.LOOP_VARIABLE, Basis.THREADPRIVATE, Basis.STATIC_SHARED)


def check_attributes(review: ConstructReview, words: Container[str]) -> None:
    """Judge what is stated and what is missing. `words` tell a variable from a temporary."""
    for leaves, stated in review.stated.items():
        for name, attributes in stated.items():
            if review.find_outer(name) or review.find_inner(name):
                _check_stated(review, name, attributes, leaves)
            elif name not in review.construct.visible and name in words:
                review.leave_unchecked(name, f"'{name}', which the checks' own reading lacks")
    for variable in review.rules.list_variables():
        for leaf in range(len(review.leaves)):
            for expectation in review.rules.expect(variable, leaf):
                _check_present(review, expectation, leaf)
    if review.construct.doubt:
        review.note(f"implicit attributes, because {review.construct.doubt}")
        if not review.unchecked:
            review.unchecked.add("its variables")


def _check_stated(review: ConstructReview, name: str, stated: set[str], leaves: range) -> None:
    """Check that the rules allow all that the compiler states of a name."""
    outer = review.find_outer(name)
    expectations = [found for v in outer for n in leaves for found in review.rules.expect(v, n)]
    expectations += map(review.rules.expect_inner, review.find_inner(name))
    if review.construct.doubt and not outer:
        return
    if unknown := next((found for found in expectations if found.is_unknown), None):
        _leave_unknown(review, unknown)
        return
    review.checked.add(name)
    allowed = {word for found in expectations for word in found.accepted | found.companions}
    for variable in outer:
        allowed |= _list_written(review, variable, leaves)
        allowed -= _list_misplaced(review, variable, leaves)
    if (wrong := stated - allowed) and name not in review.faulty:
        is_map = any(attribute.startswith("map:") for attribute in wrong)
        nearest = min(expectations, key=lambda found: _rank(found, stated, is_map=is_map))
        _report_wrong(review, nearest, wrong, " ".join(review.leaves[leaves.start : leaves.stop]))


def _list_written(review: ConstructReview, variable: Variable, leaves: range) -> set[str]:
    """What a clause or a loop gives it anywhere in these leaves' groups, unless that is shared.

    A private copy does the same job on any leaf of a group, so compilers place it freely there.
    """
    written: set[str] = set()
    for member in review.find_groups(leaves):
        for found in review.rules.expect(variable, member):
            if found.basis in (Basis.CLAUSE, Basis.LOOP_VARIABLE) and found.attribute != "shared":
                written |= found.accepted
    return written


def _list_misplaced(review: ConstructReview, variable: Variable, leaves: range) -> frozenset[str]:
    """What these leaves can't have: a loop's last value, or a copy that would swallow it."""
    names = review.leaves[leaves.start : leaves.stop]
    if len(names) == len(review.leaves) or not _LAST_VALUE_TAKERS.isdisjoint(names):
        return frozenset()
    if _returns_last_value(review, variable) and "target" not in names:
        return _LAST_VALUES | {"private", "firstprivate"}
    return _LAST_VALUES


def _returns_last_value(review: ConstructReview, variable: Variable) -> bool:
    return any(review.rules.list_items(variable, clause) for clause in _LAST_VALUES)


def _rank(expectation: Expectation, stated: set[str], *, is_map: bool) -> tuple[bool, ...]:
    """Among the leaves of a whole compound construct, blame the one that was likely meant."""
    attribute = expectation.attribute or ""
    is_met = not attribute or bool(stated & expectation.accepted)
    return is_met, not expectation.required, attribute.startswith("map:") != is_map


def _check_present(review: ConstructReview, expectation: Expectation, leaf: int) -> None:
    """Check that what the rules demand is stated, unless the compiler can't show it."""
    variable, where = expectation.variable, review.leaves[leaf]
    name = variable.name
    if expectation.is_unknown and where in _DECIDING_LEAVES:
        _leave_unknown(review, expectation)
    elif where == "target" and name in review.deferred:
        note = f"how '{name}' reaches the device, which the lowering layer judges"
        review.leave_unchecked(name, note)
    elif variable.is_member and expectation.basis is Basis.IMPLICIT_MAP:
        _check_member_reached(review, expectation, range(1))
    elif variable.is_member and expectation.basis is Basis.IMPLICIT_SHARED:
        _check_member_reached(review, expectation, range(len(review.leaves)))
    elif expectation.required and name not in review.faulty:
        _check_demanded(review, expectation, leaf)


def _leave_unknown(review: ConstructReview, expectation: Expectation) -> None:
    name = expectation.variable.name
    review.unchecked.add(name)
    if not review.construct.doubt:
        review.note(f"'{name}', because {expectation.reason}")


def _check_member_reached(review: ConstructReview, expectation: Expectation, leaves: range) -> None:
    """Count a member as checked if it is stated by itself, or is reached through `this`."""
    name = expectation.variable.name
    if name == "this" or not review.rules.references.get(expectation.variable):
        return
    if review.find_stated(name, leaves) or review.find_stated("this", leaves):
        review.checked.add(name)
    else:
        review.leave_unchecked(name, f"'{name}', a member of which the compiler shows nothing")


def _check_demanded(review: ConstructReview, expectation: Expectation, leaf: int) -> None:
    name, where = expectation.variable.name, review.leaves[leaf]
    if expectation.attribute == UNLISTED:
        demand = f"{expectation.reason} demands a clause for '{name}'"
        message = f"{demand}, but the compiler accepted it"
        _report(review, name, "semantic.error-missed", message, "an error", "none")
        return
    stated = review.find_stated(name, _list_bearers(review, expectation, leaf))
    if stated & expectation.accepted or (stated and review.is_passed_on(expectation, leaf)):
        return
    is_silent = not stated and expectation.basis in _SAID_BY_SILENCE
    if is_silent and (implied := review.find_implied(name)):
        review.checked.add(name)
        if implied not in expectation.accepted:
            _report_wrong(review, expectation, {implied}, where)
    elif review.excuses(expectation.basis):
        review.unchecked.add(name)
    elif review.construct.in_template and expectation.basis is not Basis.CLAUSE:
        note = "whether implicit attributes are stated, because it is in a template"
        review.leave_unchecked(name, note)
    elif stated - _list_explained(review, expectation):
        _report_wrong(review, expectation, stated, where)
    else:
        message = (
            f"the compiler doesn't state that '{name}' is {expectation.attribute} on '{where}'; "
            f"it must be, because {expectation.reason}"
        )
        wanted, found = f"{name}: {expectation.attribute}", f"{name}: {describe(stated)}"
        _report(review, name, "semantic.fact-missing", message, wanted, found)


def _list_bearers(review: ConstructReview, expectation: Expectation, leaf: int) -> list[int]:
    """The leaves on which an attribute does the job that it has on this one."""
    if expectation.attribute == "shared":
        return [leaf]
    group = review.find_group(leaf)
    needs_loop = review.leaves[leaf] == "simd" and expectation.basis is Basis.CLAUSE
    if needs_loop or _returns_last_value(review, expectation.variable):
        return [n for n in group if n == leaf or review.leaves[n] in _LAST_VALUE_TAKERS]
    return list(group)


def _list_explained(review: ConstructReview, missing: Expectation) -> set[str]:
    """The attributes that other rules give a variable, and that so don't contradict this one."""
    everywhere = range(len(review.leaves))
    others = (found for n in everywhere for found in review.rules.expect(missing.variable, n))
    return {attribute for found in others if found.attribute for attribute in found.accepted}


def _report_wrong(
    review: ConstructReview, expectation: Expectation, stated: set[str], where: str
) -> None:
    name, attribute = expectation.variable.name, expectation.attribute
    is_map = any(word.startswith("map:") for word in (attribute or "", *stated))
    demand = f"must be {attribute}" if attribute else "can't be"
    _report(
        review,
        name,
        "semantic.map-wrong" if is_map else "semantic.sharing-wrong",
        f"'{name}' is {describe(stated)} on '{where}', but {demand}, because {expectation.reason}",
        f"{name}: {attribute or 'no attribute of its own'}",
        f"{name}: {describe(stated)}",
    )


def _report(
    review: ConstructReview, name: str, code: str, message: str, expected: str, found: str
) -> None:
    review.faulty.add(name)
    review.checked.add(name)
    review.report(code, message, expected, found)
