"""The `if` and `device` clauses: a call runs exactly when, and where, its directive says.

A condition may become a branch around the call, or a choice among the call's arguments. Both are
compared with the clause by their truth tables, for numbers around the constants that they hold.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence

from layers.evidence.offload import DataCall, Event, Launch
from layers.evidence.values import ONE, ZERO, Value, combine, constant, negate, sample
from layers.rex_output.dialects import RUNTIME_PREFIXES
from lowering_tests.formulas import Scope, agree, list_names
from lowering_tests.regions import Region
from lowering_tests.review import Review
from lowering_tests.source_file import SourceFile

_HOST_DEVICE, _DEFAULT_DEVICE = constant(1 << 40), constant(-1)
_DEVICE_ROUTINES = {
    "omp_get_initial_device": _HOST_DEVICE,
    "omp_get_num_devices": _HOST_DEVICE,
    "omp_get_default_device": _DEFAULT_DEVICE,
}
_LONGEST_RUN = 8


def check_offload_clauses(
    review: Review, original: SourceFile, region: Region, event: Launch | DataCall
) -> None:
    # The end of a data region is compared with its begin.
    is_end = isinstance(event, DataCall) and (region.name, event.action) == ("target data", "end")
    if event.device is None or region.dead or is_end:
        return
    condition = region.find_condition(region.construct.directive.leaves[0])
    if condition:
        wanted = combine("&&", condition, _leaves_host(region.device or _DEFAULT_DEVICE))
        if not check_condition(
            review, region, condition, event, _leaves_host(event.device), wanted
        ):
            return
    _check_device(review, original, region, event, condition or ONE)


def check_condition(
    review: Review,
    region: Region,
    condition: Value,
    event: Event,
    effect: Value = ONE,
    wanted: Value | None = None,
    *,
    may_skip: bool = False,
    clause: str = "if",
) -> bool:
    """Judge that the event runs, and has its `effect`, when `wanted` (or the clause) holds.

    With `may_skip` it need not run then, but it never may otherwise. Return False after a finding.
    """
    scope = region.locate_scope(event)
    holds = _judge(wanted or condition, event, effect, scope, may_skip=may_skip)
    if review.is_broken(holds, f"the condition of {clause}, which can't be traced", event.place):
        given = _join(_list_related(condition, [*_list_conditions(event), effect], scope))
        shown = "never" if event.dead else "always" if given == ONE else _spell(given, scope)
        message = f"the {clause} clause of {region} doesn't decide this call"
        expected = scope.show(condition)
        review.report(f"{clause}-changed", message, event.place, expected, shown, clause)
    return holds is not False


def _check_device(
    review: Review, original: SourceFile, region: Region, event: Launch | DataCall, condition: Value
) -> None:
    scope, given = region.locate_scope(event), event.device or _DEFAULT_DEVICE
    choices = [region.device or _DEFAULT_DEVICE]
    fixed = review.model.dialect.fixed_device
    if fixed is not None and not region.device and not original.sets_default_device:
        choices.append(constant(fixed))
    holds: bool | None = any(
        _match(combine("?:", condition, choice, ZERO), combine("?:", condition, given, ZERO), scope)
        for choice in choices
    )
    if not holds:
        holds = agree(choices[0], given, scope)
    if review.is_broken(holds, "a device number that can't be traced", event.place):
        wanted = scope.show(region.device) if region.device else "-1 (the default device)"
        message = f"this call doesn't go to the device of {region}"
        review.report("device-changed", message, event.place, wanted, scope.show(given), "device")


def _leaves_host(device: Value) -> Value:
    """Return the condition that a device number is not the host's."""
    return combine("!=", device, _HOST_DEVICE)


def _judge(
    wanted: Value, event: Event, effect: Value, scope: Scope, *, may_skip: bool
) -> bool | None:
    conditions = _list_conditions(event)
    related = _list_related(wanted, conditions, scope)
    shows_in_effect = bool(_list_related(wanted, [effect], scope))
    # The source's own branches may test the same variables, so any run of guards may be meant.
    runs = list(_list_runs(related)) if not event.dead else [ZERO]
    if (shows_in_effect or not related) and not event.dead:
        runs.append(ONE)
    for run in runs:
        given = combine("&&", run, effect)
        expected = combine("&&", wanted, given if may_skip else ONE)
        if _match(expected, given, scope) and _implies(given, wanted, scope):
            return True
    known = _settle(wanted.resolve(), ONE)
    if not related and not shows_in_effect and known.op == "constant":
        happens = not event.dead and _settle(effect.resolve(), ONE) != ZERO
        if happens == bool(known.number) or (may_skip and not happens):
            return True
    return False if _is_traced(wanted, [*conditions, effect], scope) else None


def _is_traced(wanted: Value, tests: list[Value], scope: Scope) -> bool:
    """Whether the clause's condition would have been recognised among the generated tests."""
    spelled = _spell(wanted, scope)
    if spelled.holds("unknown", "narrow") or not scope.copied.isdisjoint(spelled.list_variables()):
        return False
    if scope.cplusplus and spelled.holds("call"):  # It may be a cast, or be folded.
        return False
    clear, opaque = [], False
    for test in (_spell(test, scope) for test in tests):
        strangers = set(test.list_variables()) - scope.variables
        unread = list_names(test, "missing") - list_names(spelled, "missing")
        if strangers or unread or test.holds("unknown"):
            opaque = True
        else:
            clear.append(test)
    shown = set().union(*map(_list_operands, clear))
    if _list_operands(spelled) <= shown:
        return True
    if opaque:
        return False
    # What is missing from the tests was dropped, unless the compiler could work it out.
    changing = set(spelled.list_variables()) - scope.constants
    return not spelled.holds("missing") or bool(changing and changing.isdisjoint(shown))


def _implies(given: Value, wanted: Value, scope: Scope) -> bool:
    """Whether no answer of the runtime makes `given` hold where `wanted` doesn't."""
    is_excess = combine("&&", given, negate(wanted))
    return all(_match(ZERO, is_excess, scope, (answer,)) for answer in (ONE, ZERO))


def _match(
    wanted: Value, given: Value, scope: Scope, answers: Sequence[Value] = (ONE, ZERO)
) -> bool:
    """Compare them by the source's names, and then with its constants folded."""
    for kept in (scope.variables, scope.variables - scope.constants):
        left = _settle(wanted.resolve(kept), ONE)
        for answer in answers:
            if have_same_values(left, _settle(given.resolve(kept), answer)):
                return True
    return False


def have_same_values(left: Value, right: Value) -> bool:
    """Compare them for numbers around zero and around each constant that they hold."""
    numbers = {part.number for part in (*left.walk(), *right.walk()) if part.op == "constant"}
    numbers.discard(_HOST_DEVICE.number)
    near = {number + step for number in (0, *numbers) for step in (-1, 0, 1)}
    pool = (0, 0, 1000, *sorted(near))
    return left == right or sample(left, pool) == sample(right, pool)


def _settle(value: Value, answer: Value) -> Value:
    """Put numbers for OpenMP's device routines, and `answer` for each question to the runtime."""

    def find(part: Value) -> Value | None:
        if part.op != "call":
            return None
        return answer if part.name.startswith(RUNTIME_PREFIXES) else _DEVICE_ROUTINES.get(part.name)

    return value.substitute(find)


def _spell(value: Value, scope: Scope) -> Value:
    return _settle(value.resolve(scope.variables), ONE)


def _list_conditions(event: Event) -> list[Value]:
    return [guard.condition for guard in event.guards if guard.condition]


def _list_related(wanted: Value, tests: Sequence[Value], scope: Scope) -> list[Value]:
    """Return the tests that share a variable or a function with `wanted`."""
    operands = _list_operands(_spell(wanted, scope))
    return [test for test in tests if operands & _list_operands(_spell(test, scope))]


def _list_operands(value: Value) -> set[str]:
    return {part.name for part in value.walk() if part.op in ("address", "call", "missing")}


def _list_runs(tests: list[Value]) -> Iterator[Value]:
    for end in range(len(tests), 0, -1):
        for start in reversed(range(max(end - _LONGEST_RUN, 0), end)):
            yield _join(tests[start:end])


def _join(tests: Sequence[Value]) -> Value:
    return functools.reduce(lambda a, b: combine("&&", a, b), tests) if tests else ONE
