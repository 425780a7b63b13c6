"""Check a construct's data sharing and maps against the specification's rules."""

from __future__ import annotations

from layers.evidence.facts import Basis
from layers.openmp.sharing import UNLISTED, Expectation
from layers.programs.model import Variable
from semantic_tests.review import Review, describe


def check_attributes(review: Review) -> None:
    for part in review.parts:
        for name, attributes in review.list_stated(part).items():
            _check_stated(review, name, attributes, part.leaves)
    for variable in review.rules.list_variables():
        for leaf in range(len(review.leaves)):
            for expectation in review.rules.expect(variable, leaf):
                _check_present(review, expectation, leaf)
    if review.construct.doubt:
        review.note(f"implicit attributes, because {review.construct.doubt}")
    elif review.construct.directive.fortran and review.construct.statement:
        review.note("implicit attributes of module, common and implicitly typed variables")


def _check_stated(review: Review, name: str, stated: set[str], leaves: range) -> None:
    """Whatever the compiler states must be something that the rules allow."""
    expectations = [review.rules.expect_inner(inner) for inner in review.find_inner(name)]
    allowed: set[str] = set()
    if variable := review.find_outer(name):
        own = [found for leaf in leaves for found in review.rules.expect(variable, leaf)]
        expectations = own + expectations
        allowed = _list_written(review, variable, leaves)
    elif review.construct.doubt:
        return
    if not expectations or any(expectation.is_unknown for expectation in expectations):
        return
    review.compared = True
    allowed = allowed.union(*(found.accepted | found.companions for found in expectations))
    if (wrong := stated - allowed) and name not in review.faulty:
        is_map = any(attribute.startswith("map:") for attribute in wrong)
        nearest = min(expectations, key=lambda found: _rank(found, stated, is_map))
        _report_wrong(review, nearest, wrong, " ".join(review.leaves[leaves.start : leaves.stop]))


def _list_written(review: Review, variable: Variable, leaves: range) -> set[str]:
    """What a clause or a loop gives it anywhere in these leaves' groups, unless that is shared."""
    written: set[str] = set()
    for member in review.find_groups(leaves):
        for found in review.rules.expect(variable, member):
            if found.basis in (Basis.CLAUSE, Basis.LOOP_VARIABLE) and found.attribute != "shared":
                written |= found.accepted
    return written


def _rank(expectation: Expectation, stated: set[str], is_map: bool) -> tuple[bool, ...]:
    """Among the leaves of a whole compound construct, blame the one that was likely meant."""
    attribute = expectation.attribute or ""
    is_met = not attribute or bool(stated & expectation.accepted)
    return is_met, not expectation.required, attribute.startswith("map:") != is_map


def _check_present(review: Review, expectation: Expectation, leaf: int) -> None:
    """Whatever the rules demand must be stated, unless the compiler can't show it."""
    name, where = expectation.variable.name, review.leaves[leaf]
    if expectation.is_unknown and not review.construct.doubt:
        review.note(f"'{name}', because {expectation.reason}")
    if not expectation.required or name in review.faulty:
        return
    if where == "target" and name in review.deferred:
        review.note(f"how '{name}' reaches the device, which the lowering layer judges")
        return
    if expectation.attribute == UNLISTED:
        review.faulty.add(name)
        message = (
            f"{expectation.reason} demands a clause for '{name}', but the compiler accepted it"
        )
        review.report("semantic.error-missed", message, "an error", "none")
        return
    stated = review.find_stated(name, review.find_group(leaf))
    if stated & expectation.accepted or review.excuses(expectation.basis):
        return
    if review.construct.in_template and expectation.basis is not Basis.CLAUSE:
        review.note("whether implicit attributes are stated, because it is in a template")
        return
    if stated and review.is_passed_on(expectation, leaf):
        return
    if stated - _list_explained(review, expectation):
        _report_wrong(review, expectation, stated, where)
        return
    review.faulty.add(name)
    message = (
        f"the compiler doesn't state that '{name}' is {expectation.attribute} on '{where}'; "
        f"it must be, because {expectation.reason}"
    )
    wanted = f"{name}: {expectation.attribute}"
    review.report("semantic.fact-missing", message, wanted, f"{name}: {describe(stated)}")


def _list_explained(review: Review, missing: Expectation) -> set[str]:
    """The attributes that other rules give a variable, and that so don't contradict this one."""
    everywhere = range(len(review.leaves))
    others = (found for n in everywhere for found in review.rules.expect(missing.variable, n))
    return {attribute for found in others if found.attribute for attribute in found.accepted}


def _report_wrong(review: Review, expectation: Expectation, stated: set[str], where: str) -> None:
    name, attribute = expectation.variable.name, expectation.attribute
    review.faulty.add(name)
    is_map = any(word.startswith("map:") for word in (attribute or "", *stated))
    demand = f"must be {attribute}" if attribute else "can't be"
    review.report(
        "semantic.map-wrong" if is_map else "semantic.sharing-wrong",
        f"'{name}' is {describe(stated)} on '{where}', but {demand}, because {expectation.reason}",
        f"{name}: {attribute or 'no attribute of its own'}",
        f"{name}: {describe(stated)}",
    )
