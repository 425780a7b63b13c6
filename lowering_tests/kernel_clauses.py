"""The clauses that a kernel must apply itself, such as the `if` of a `parallel` in it.

Device code has helpers of any shape, so a clause counts as lost only if nothing in the kernel or
in its launch computes its operand. If something does, the clause is mostly left unchecked.
"""

from __future__ import annotations

from collections.abc import Iterator

from layers.evidence.offload import Call, Kernel, Launch, Store
from layers.evidence.values import ONE, ZERO, Value, combine, negate
from lowering_tests.accesses import find_root
from lowering_tests.conditions import have_same_values
from lowering_tests.host_clauses import name_code
from lowering_tests.regions import Region
from lowering_tests.review import Review

_UNREAD = ("unknown", "call", "missing")
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


def check_kernel_clauses(
    review: Review, target: Region, region: Region, launch: Launch, kernel: Kernel
) -> None:
    """Judge the clauses of `region`, which is the target region or lies in it."""
    for clause, operand in _list_operands(target, region).items():
        holds = None
        if operand and launch.threads.constant != 1 and _can_trace(target, region, operand, kernel):
            wanted = operand.resolve(_list_inputs(target))
            values = {*_list_values(target, launch, kernel)}
            if clause == "if":
                holds = _judge_condition(wanted, values)
                is_folded = bool(operand.constant)  # A condition that is true changes nothing.
            else:
                holds = _judge_number(wanted, values)
                is_folded = operand.resolve() in values
            holds = None if is_folded and not holds else holds
        if review.is_broken(holds, f"the {clause} clause inside a kernel", region.place):
            message = f"neither the kernel nor its launch follows the {clause} clause of {region}"
            review.report(name_code(clause), message, kernel.place, clause=clause)


def _list_operands(target: Region, region: Region) -> dict[str, Value | None]:
    """Return the operand of each clause that the kernel applies, or None if none can be sought."""
    directive = region.construct.directive
    names = ["proc_bind", "filter"]
    names += [] if directive.find("order") else ["schedule", "dist_schedule"]
    names += ["depend"] if region is not target else []
    operands = {name: region.operands.get(name) for name in names if directive.find(name)}
    if "task" in directive.leaves and region.find_condition("task"):
        operands["if"] = None
    # Without a modifier, the condition of `target parallel` has decided the launch already.
    is_decided = region is target and "parallel" not in region.conditions
    condition = region.find_condition("parallel")
    if condition and "parallel" in directive.leaves and not is_decided:
        operands["if"] = condition
    return operands


def _list_inputs(target: Region) -> frozenset[str]:
    return target.scope.variables - target.scope.constants


def _can_trace(target: Region, region: Region, operand: Value, kernel: Kernel) -> bool:
    """Whether the operand would be recognised: it reads only what the kernel gets and keeps."""
    spelled = operand.resolve(_list_inputs(target))
    names = set(spelled.list_variables())
    roots = (find_root(store.address, target.scope) for store in target.stores or ())
    changed = {root[0] for root in roots if root and not root[1]}
    parameters = (parameter for parameter in kernel.parameters if parameter.variable in names)
    # A kernel may give a nested team one thread, whatever its clauses say.
    teams = sum("parallel" in c.directive.leaves for c in region.list_enclosing_in(target))
    return (
        kernel.events is not None
        and target.stores is not None
        and teams <= 1
        and not (spelled.holds(*_UNREAD, "narrow") or target.scope.cplusplus)
        and names.isdisjoint(changed | target.scope.copied)
        and all(parameter.pointer or parameter.read_as for parameter in parameters)
    )


def _list_values(target: Region, launch: Launch, kernel: Kernel) -> Iterator[Value]:
    """Yield each part of what the kernel and its launch compute, over the source's variables."""
    parameters = {parameter.name: parameter for parameter in kernel.parameters}

    def translate(part: Value) -> Value | None:
        address = part.operands[0] if part.op == "load" else part
        if address.op != "address" or not (parameter := parameters.get(address.name)):
            return None
        variable = Value("address", name=parameter.variable or "")
        storage = target.variables.get(variable.name)
        points_at_it = parameter.pointer and storage and storage.kind != "pointer"
        return variable if points_at_it or part.op != "load" else combine("load", variable)

    computed: list[Value] = []
    for event in kernel.events or ():
        computed += (guard.condition for guard in event.guards if guard.condition)
        if isinstance(event, Call | Store):
            computed += event.arguments if isinstance(event, Call) else (event.value,)
    for value in dict.fromkeys(computed):
        yield from value.resolve(parameters).substitute(translate).walk()
    # The host may work an operand out, and pass the result.
    passed = (row.begin for row in launch.arrays.arguments or ())
    for value in (launch.threads, *passed):
        yield from value.resolve(_list_inputs(target)).walk()


def _judge_number(wanted: Value, values: set[Value]) -> bool | None:
    is_default = wanted in (ZERO, ONE)
    names = set(wanted.list_variables())
    is_used = any(value.equals(wanted) or _obscures(value, names) for value in values)
    return None if is_default or is_used else False


def _judge_condition(wanted: Value, values: set[Value]) -> bool | None:
    if not (names := set(wanted.list_variables())):
        return None
    related = [value for value in values if not names.isdisjoint(value.list_variables())]
    choices = list(filter(None, map(_find_team_condition, related)))
    if any(have_same_values(negate(choice), negate(wanted)) for choice in choices):
        return True
    if any(have_same_values(negate(choice), negate(negate(wanted))) for choice in choices):
        return False
    if any(_obscures(value, names) for value in related if value.op in _COMPARISONS):
        return None
    tests = (test for test in _split_condition(wanted) if test.list_variables())
    is_tested = all(any(_tests(value, test) for value in related) for test in tests)
    return None if is_tested else False


def _find_team_condition(value: Value) -> Value | None:
    """Return when a choice between one thread and several takes several, if it is such a one."""
    if value.op != "?:" or ONE not in value.operands[1:] or ZERO in value.operands[1:]:
        return None
    test, if_true, _ = value.operands
    return negate(test) if if_true == ONE else test


def _split_condition(condition: Value) -> Iterator[Value]:
    """Yield the parts of a condition, which nested branches may test one by one."""
    if condition.op in ("&&", "||"):
        for operand in condition.operands:
            yield from _split_condition(operand)
    else:
        yield condition


def _tests(value: Value, test: Value) -> bool:
    ways = negate(value), negate(negate(value))
    return any(have_same_values(way, negate(test)) for way in ways)


def _obscures(value: Value, names: set[str]) -> bool:
    """Whether one of its operands mixes these variables with what can't be read."""
    return any(
        operand.holds(*_UNREAD) and not names.isdisjoint(operand.list_variables())
        for operand in value.operands
    )
