"""Private copies on the host: threads work on their own, and only the result reaches the original.

The generated code's stores are traced to the variable that each one changes. A store to the
original is allowed as often as the source has one outside the construct.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from layers.evidence.offload import Call, Event, Scalar, Store
from layers.evidence.values import Value, combine
from lowering_tests.accesses import Access, Root, find_root, list_accesses
from lowering_tests.formulas import Scope
from lowering_tests.regions import Item, Region
from lowering_tests.review import Review

# The operator that combines two partial results. Those of `-` are added.
_COMBINERS = {"+": "+", "-": "+", "*": "*", "&": "&", "|": "|", "^": "^", "&&": "&&", "||": "||"}
_IDENTITIES = {"+": 0, "-": 0, "*": 1, "&": -1, "|": 0, "^": 0, "&&": 1, "||": 0}
_LEAST_EXTREME = 127  # No type's limits are nearer to zero.
_ASKS_FOR_COPY = re.compile("reduc|taskred")
_BUILT_IN = ("integer", "real", "scalar", "pointer")


def check_private_copies(
    review: Review, region: Region, start: Event, code: Sequence[Event], others: Sequence[Store]
) -> None:
    """Judge the stores of `code`, which was generated for the construct from its `start` on.

    `others` are the source's stores outside the construct, which may lie in `code` too.
    """
    if not (region.copies or region.reductions) or region.dead:
        return
    scope = region.scope
    accesses = list(list_accesses(code, scope))
    written = [find_root(store.address, scope) for store in region.stores or ()]
    allowed = [find_root(store.address, scope) for store in others]
    for item in (*region.copies, *region.reductions):
        root = find_root(item.storage.begin, scope)
        if not root or region.stores is None or _is_untraced(region, item, root, accesses):
            review.leave_undecided(f"the copies of a {item.clause} item", region.place)
            continue
        own = [access for access in accesses if access.root == root]
        review.count()
        if item.clause == "reduction":
            racy = [a for a in accesses if a.is_racy_store and _is_merged(a, own, scope)]
            _check_reduction(
                review, region, item, own + racy, allowed.count(root), is_written=root in written
            )
            if not review.has_reported("reduction-"):
                _check_first_value(review, item, own, region)
            continue
        stores = [access.event for access in own if isinstance(access.event, Store)]
        is_last = any(
            other.clause == "lastprivate" and other.name == item.name for other in region.copies
        )
        if is_last:
            stores = [s for s in stores if _is_in_loop(s, start) and not _is_copy(s, scope)]
        if len(stores) > allowed.count(root):
            message = f"this changes the original of {item}, which {region} privatises"
            review.report("private-shared", message, stores[0].place, clause=item.clause)
        elif item.clause == "lastprivate" and not own and root in written:
            message = f"the last value of {item} never reaches the original"
            review.report("result-lost", message, start.place, clause=item.clause)


def check_task_reductions(review: Review, region: Region, code: Sequence[Event]) -> None:
    """Judge the code of a task, which must ask the runtime for its copies or merge its own."""
    accesses = list(list_accesses(code, region.scope))
    asks = any(isinstance(event, Call) and _ASKS_FOR_COPY.search(event.name) for event in code)
    for item in (*region.reductions, *region.joined):
        root = find_root(item.storage.begin, region.scope)
        racy = [access for access in accesses if access.root == root and access.is_racy_store]
        holds = not racy if root and not (asks and racy) else None
        if review.is_broken(holds, "the copies of a reduction across tasks", region.place):
            message = f"each task changes a shared {item} here, and not its own copy"
            review.report("reduction-shared", message, racy[0].event.place, clause="reduction")


def check_combiner(review: Review, item: Item, store: Store, scope: Scope) -> None:
    """Judge the operator of a store such as `sum = sum + partial`."""
    wanted = _COMBINERS.get(item.kind)
    value = store.value.resolve(scope.variables)
    old = combine("load", store.address.resolve(scope.variables))
    is_combination = value.op in (*_COMBINERS, "/") and any(map(old.equals, value.operands))
    # For truth values a bitwise operator serves as well as the logical one.
    if wanted and is_combination and value.op[0] != wanted[0]:
        message = f"the partial results of {item} are combined with another operator"
        review.report("reduction-operator", message, store.place, wanted, value.op, "reduction")


def _check_reduction(
    review: Review, region: Region, item: Item, own: list[Access], allowed: int, *, is_written: bool
) -> None:
    racy = [access for access in own if access.is_racy_store]
    safe = [access for access in own if access.exclusive and access.kind != "atomic load"]
    if len(racy) > allowed and (safe or len(racy) > allowed + 1):
        message = f"each thread changes a shared {item} here, and not its own copy"
        review.report("reduction-shared", message, racy[0].event.place, clause="reduction")
    elif len(racy) > allowed:
        message = f"each thread updates {item} here without a lock or an atomic operation"
        review.report("reduction-unlocked", message, racy[-1].event.place, clause="reduction")
    elif not own and is_written and not _is_combined_elsewhere(review, item, region.scope):
        message = f"the partial results of {item} never reach the original"
        review.report("result-lost", message, region.place, clause="reduction")
    elif not allowed:
        for access in safe:
            if isinstance(access.event, Store):
                check_combiner(review, item, access.event, region.scope)


def _check_first_value(review: Review, item: Item, own: list[Access], region: Region) -> None:
    """Judge the value from which the copy of a scalar starts, where an assignment gives it."""
    operator = item.kind
    merge = next((a.event for a in own if isinstance(a.event, Store) and a.exclusive), None)
    if not merge or not item.storage.scalar or operator not in (*_IDENTITIES, "max", "min"):
        return
    first = _find_first_store(review, merge, region.scope)
    # If the copy's declaration has a value, the first assignment is one of the source's.
    if not first or any(store.value == first.value for store in region.stores or ()):
        return
    value = first.value
    if value.op == "constant":
        is_wrong = not _is_identity(operator, value.number, item.storage.scalar)
    else:  # Counting the original twice changes nothing for the other operators.
        is_wrong = operator in ("+", "-", "*", "^") and value.name == item.name
    if is_wrong:
        message = f"each copy of {item} starts from a value that changes the result"
        review.report("reduction-identity", message, first.place, found=value, clause="reduction")


def _find_first_store(review: Review, merge: Store, scope: Scope) -> Store | None:
    """Find the first assignment to the copy which `merge` reads."""
    parts = (merge.value,) if merge.value.op == "variable" else merge.value.operands
    read = (part for part in parts if part.op == "variable")
    copies = [part for part in read if part.name not in scope.variables]
    if len(copies) != 1:
        return None
    address = copies[0].operands[0].operands[0]
    events = review.model.functions[merge.function].events
    first = next((e for e in events if isinstance(e, Store) and e.address == address), None)
    return first if first and first.local else None


def _is_identity(operator: str, number: int, scalar: Scalar) -> bool:
    if operator in _IDENTITIES:
        is_all_ones = operator == "&" and number > 0 and not number & (number + 1)
        return number == _IDENTITIES[operator] or is_all_ones
    if scalar.name == "_Bool":
        return bool(number) == (operator == "min")
    if scalar.signed is not True and not scalar.real and number == (0 if operator == "max" else -1):
        return True
    return number <= -_LEAST_EXTREME if operator == "max" else number >= _LEAST_EXTREME


def _is_merged(access: Access, own: list[Access], scope: Scope) -> bool:
    """Whether it changes a copy that all threads share, which is then merged into the original."""
    if not access.root or access.root[1] or access.root[0] in scope.variables:
        return False
    merges = (other.event for other in own if isinstance(other.event, Store))
    return any(access.root[0] in merge.value.list_variables() for merge in merges)


def _is_combined_elsewhere(review: Review, item: Item, scope: Scope) -> bool:
    """Whether threads leave their results in an array, which is combined after the join."""
    root = find_root(item.storage.begin, scope)
    stores = (event for event in review.model.list_events() if isinstance(event, Store))
    values = (store.value for store in stores if find_root(store.address, scope) == root)
    return any(_is_own_element(part, scope) for value in values for part in value.walk())


def _is_own_element(value: Value, scope: Scope) -> bool:
    if value.op != "load" or value.operands[0].op == "address":
        return False
    root = find_root(value, scope)
    return not root or root[0] not in scope.variables


def _is_untraced(region: Region, item: Item, root: Root, accesses: list[Access]) -> bool:
    """Whether the original may appear under another name, or behind another pointer."""
    name, depth = root
    if name in region.scope.copied or not {"task", "inscan"}.isdisjoint(item.listed.modifiers):
        return True
    if item.clause not in ("reduction", "lastprivate"):
        return False
    if any(access.root == root for access in accesses):
        return False
    is_class = region.scope.cplusplus and item.storage.kind not in _BUILT_IN
    return is_class or any(
        access.root == (name, depth + 1) or (not access.root and access.kind != "call")
        for access in accesses
        if access.exclusive or isinstance(access.event, Call) or item.clause == "lastprivate"
    )


def _is_in_loop(event: Event, start: Event) -> bool:
    loops = (guard for guard in event.guards if not guard.condition)
    return any(guard not in start.guards for guard in loops)


def _is_copy(store: Store, scope: Scope) -> bool:
    """Whether it copies a private array's element, or a private variable under a condition."""
    value = store.value
    if value.op == "variable":
        is_own = value.name not in scope.variables or value.name == store.address.name
        return is_own and store.guards[-1].condition is not None
    return _is_own_element(value, scope)
