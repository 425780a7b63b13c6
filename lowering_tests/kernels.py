"""What a kernel's body must do with its arguments: read literals rightly, and update safely.

Device code has helpers of any shape, so only two things count as wrong: a plain store where
threads would race, and the lack of any call that could stand for the operation.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from layers.evidence.offload import Call, Event, Kernel, Launch, MapBits, Scalar, Store
from layers.evidence.values import Value
from layers.openmp.entries import Role
from layers.openmp.specification import list_directives
from lowering_tests.accesses import find_root
from lowering_tests.atomics import may_be_volatile, name_access
from lowering_tests.formulas import find_variable, is_computed_literal, list_names
from lowering_tests.kernel_barriers import check_kernel_barrier
from lowering_tests.kernel_clauses import check_kernel_clauses
from lowering_tests.regions import Region
from lowering_tests.review import Review
from lowering_tests.source_file import SourceFile

_TEAMS = list_directives(Role.TEAM)
_LOCKING = re.compile(r"(?i)(?<!b)lock|acquire|critical")
_INDIVISIBLE = re.compile(r"(?i)atomic|reduc|combine")
_NEEDED_CALLS = {
    "critical": re.compile(f"{_LOCKING.pattern}|atomic"),
    "flush": re.compile("(?i)fence|flush|barrier|sync"),
}


def check_kernel(
    review: Review, original: SourceFile, region: Region, launch: Launch, kernel: Kernel
) -> None:
    if kernel.has_mode is None:  # The kernel's body is not in evidence.
        return
    _check_literals(review, region, launch, kernel)
    inner = [original.regions[construct] for construct in region.construct.walk()]
    is_serial = launch.teams.constant == 1 and launch.threads.constant == 1
    for own in inner:
        if own.dead:
            continue
        with review.about(own.construct):
            check_kernel_clauses(review, region, own, launch, kernel)
            leaves = (c.directive.leaves for c in own.list_enclosing_in(region))
            if not is_serial and any(map(_TEAMS.intersection, leaves)):
                _check_races(review, own, inner, launch, kernel)


def _check_races(
    review: Review, region: Region, inner: list[Region], launch: Launch, kernel: Kernel
) -> None:
    """Judge one of the regions in `inner`, which are a target region and all that it holds."""
    if region.name == "atomic" and name_access(region) != "read":
        _check_atomic(review, region, inner, kernel)
    elif region.name in _NEEDED_CALLS and kernel.events and launch.threads.constant != 1:
        review.count()
        pattern = _NEEDED_CALLS[region.name]
        if not any(isinstance(e, Call) and pattern.search(e.name) for e in kernel.events):
            message = f"the kernel makes no call that could stand for {region}"
            review.report("call-missing", message, kernel.place)
    if launch.threads.constant != 1:
        check_kernel_barrier(review, region, inner, kernel)
    for item in region.reductions:
        _check_reduction(review, inner[0], region, item.name or "", launch, kernel)


def _check_literals(review: Review, region: Region, launch: Launch, kernel: Kernel) -> None:
    rows = [row for row in launch.arrays.arguments or () if row.bits & MapBits.TARGET_PARAM]
    parameters = kernel.parameters[review.model.dialect.hidden_parameters :]
    if len(rows) != len(parameters) or review.has_reported("kernel-parameters", "map-"):
        return
    for row, parameter in zip(rows, parameters, strict=True):
        name = find_variable(row, region.scope.variables) or ""
        storage = region.variables.get(name)
        if not row.bits & MapBits.LITERAL or not storage or not storage.scalar:
            continue
        if is_computed_literal(row, region.scope):
            continue
        read = parameter.read_as
        holds = _is_same_type(storage.scalar, read) if read else None
        if review.is_broken(holds, "the type as which a kernel reads a literal", kernel.place):
            message = f"the kernel reads the bytes of '{name}' as another type"
            types = (_describe(scalar) for scalar in (storage.scalar, read) if scalar)
            review.report("literal-type", message, kernel.place, *types)


def _is_same_type(written: Scalar, read: Scalar) -> bool:
    signs = {written.signed, read.signed} - {None}
    return written.real == read.real and read.width in (None, written.width) and len(signs) < 2


def _describe(scalar: Scalar) -> str:
    return f"{scalar.name} ({scalar.width} bytes)" if scalar.width else scalar.name


def _check_atomic(review: Review, atomic: Region, inner: list[Region], kernel: Kernel) -> None:
    if kernel.events is None or atomic.stores is None:
        review.leave_undecided("an atomic update in a kernel that can't be read", atomic.place)
        return
    protected = {id(s) for own in inner if own.name == "atomic" for s in own.stores or ()}
    plain = [store for store in inner[0].stores or () if id(store) not in protected]
    names = _list_changed(atomic.stores, atomic)
    racy = None
    if len(names) == 1 and names.isdisjoint(_list_changed(plain, atomic)):
        racy = next(_list_racy_stores(kernel, names.pop()), None)
    calls = [event.name for event in kernel.events if isinstance(event, Call)]
    has_call = any(_INDIVISIBLE.search(name) or _LOCKING.search(name) for name in calls)
    holds: bool | None = has_call and not racy
    if not holds and name_access(atomic) == "write" and may_be_volatile(review):
        holds = None
    if review.is_broken(holds, "an atomic access that may be a volatile one", atomic.place):
        kind = name_access(atomic)
        message = f"{atomic} became a plain {kind}, without a lock or an atomic operation"
        review.report("atomic-lost", message, racy.place if racy else kernel.place)


def _check_reduction(
    review: Review, target: Region, region: Region, name: str, launch: Launch, kernel: Kernel
) -> None:
    carriers = _list_carriers(kernel, name)
    if not carriers:  # It has a buffer of its own.
        return
    if name in region.scope.copied - target.scope.copied:
        _check_team_copy(review, name, carriers, launch, kernel)
        return
    within = {id(store) for store in region.stores or ()}
    outside = [store for store in target.stores or () if id(store) not in within]
    if kernel.events is None or name in _list_changed(outside, region):
        review.leave_undecided("a reduction whose variable the kernel also sets", region.place)
        return
    passed = any(
        isinstance(event, Call) and any(_is_rooted(value, carriers) for value in event.arguments)
        for event in kernel.events
    )
    stores = list(_list_stores(kernel.events, carriers))
    unlocked = list(_list_racy_stores(kernel, name))
    racy = [store for store in unlocked if not _may_be_one_thread(store, in_loops=not passed)]
    is_league = "teams" in region.construct.directive.leaves and launch.teams.constant != 1
    if is_league and not racy:
        racy = [store for store in unlocked if _runs_in_each_team(store)]
    if unlocked and not racy:
        review.leave_undecided("a reduction that may be finished by one thread", region.place)
        return
    review.count()
    if racy and passed:
        message = f"each thread changes the shared '{name}' here, and not its own copy"
        review.report("reduction-shared", message, racy[0].place, clause="reduction")
    elif racy:
        message = f"each thread updates '{name}' here without a lock or an atomic operation"
        review.report("reduction-unlocked", message, racy[0].place, clause="reduction")
    elif not passed and not stores and name in _list_changed(region.stores or (), region):
        message = f"the partial results of '{name}' never reach the original"
        review.report("result-lost", message, kernel.place, clause="reduction")


def _check_team_copy(
    review: Review, name: str, carriers: frozenset[str], launch: Launch, kernel: Kernel
) -> None:
    """Check that the threads of a team don't all store to the copy that the team passes on."""
    events = _list_unlocked(kernel)
    calls = (event for event in kernel.events or () if isinstance(event, Call))
    merges = (call for call in calls if any(_is_rooted(v, carriers) for v in call.arguments))
    copies = frozenset(v.name for call in merges for v in call.arguments if v.op == "variable")
    for store in _list_stores(events, copies - carriers):
        tests = (guard.condition.resolve() for guard in store.guards if guard.condition)
        is_chosen = any("thread" in name for test in tests for name in list_names(test, "missing"))
        if not is_chosen and launch.threads.constant != 1:
            message = f"each thread changes its team's '{name}' here, and not its own copy"
            review.report("reduction-shared", message, store.place, clause="reduction")
            return


def _may_be_one_thread(store: Store, *, in_loops: bool) -> bool:
    """Whether it stands under a condition, and (unless `in_loops`) outside any loop."""
    conditions = [guard for guard in store.guards if guard.condition]
    return bool(conditions) and (in_loops or len(conditions) == len(store.guards))


def _runs_in_each_team(store: Store) -> bool:
    """Whether its branches and loops choose among the threads of a team, and do no more."""
    tests = (guard.condition.resolve() if guard.condition else None for guard in store.guards)
    return all(test is not None and _asks_only_for_thread(test) for test in tests)


def _asks_only_for_thread(test: Value) -> bool:
    names = {name for name in list_names(test, "missing") if not name.startswith("offsetof")}
    return names == {"threadIdx"} and not test.holds("unknown", "call", "address")


def _list_changed(stores: Sequence[Store], region: Region) -> set[str]:
    roots = (find_root(store.address, region.scope) for store in stores)
    return {root[0] if root else "" for root in roots}


def _list_carriers(kernel: Kernel, name: str) -> frozenset[str]:
    """Return the parameters that point at a variable of the source."""
    return frozenset(p.name for p in kernel.parameters if p.variable == name and p.pointer)


def _list_racy_stores(kernel: Kernel, name: str) -> Iterator[Store]:
    return _list_stores(_list_unlocked(kernel), _list_carriers(kernel, name))


def _list_unlocked(kernel: Kernel) -> Sequence[Event]:
    """Return the events that come before the kernel takes any lock."""
    events = kernel.events or ()
    locks = (i for i, e in enumerate(events) if isinstance(e, Call) and _LOCKING.search(e.name))
    return events[: next(locks, None)]


def _list_stores(events: Sequence[Event], carriers: frozenset[str]) -> Iterator[Store]:
    stores = (event for event in events if isinstance(event, Store) and not event.dead)
    return (store for store in stores if not store.local and _is_rooted(store.address, carriers))


def _is_rooted(address: Value, carriers: frozenset[str]) -> bool:
    root = address.resolve(carriers).find_root()
    return root is not None and root[0] in carriers
