"""`atomic` on the host: each access becomes an atomic operation, or is made under a lock."""

from __future__ import annotations

from collections.abc import Sequence

from layers.evidence.offload import Call, Event, Store
from layers.evidence.values import Value
from lowering_tests.accesses import Access, Root, find_root, list_accesses, mark_exclusive
from lowering_tests.regions import Region
from lowering_tests.review import Review, Truth
from lowering_tests.runtime_calls import is_call

# GCC's numbers for the memory orders that are at least as strong as each clause.
_ORDERS = {"seq_cst": (5,), "acq_rel": (4, 5), "release": (3, 4, 5), "acquire": (2, 4, 5)}


def name_access(region: Region) -> str:
    """Return `read`, `write` or `update`. A capture and a comparison are updates."""
    directive = region.construct.directive
    if directive.find("capture"):
        return "update"
    return next((name for name in ("read", "write") if directive.find(name)), "update")


def check_atomics(
    review: Review, regions: Sequence[Region], code: Sequence[Event], stores: Sequence[Store]
) -> None:
    """Judge a function's atomic constructs. `stores` are all of that function's in the source."""
    roots = {region: _find_operand(region) for region in regions}
    protected = {id(store) for region in regions for store in _list_protected(region)}
    plain = [store for store in stores if id(store) not in protected]
    for index, region in enumerate(regions):
        kind, root = name_access(region), roots[region]
        alike = [roots[other] for other in regions[: index + 1] if name_access(other) == kind]
        accesses = list(list_accesses(code, region.scope))
        served = _list_operations(region, code, accesses, set(roots.values()) - {None})
        # An operation on the variable of another construct is that construct's.
        foreign = set(roots.values()) - {root, None} if root else set()
        usable = [other for other in served if other not in foreign]
        if kind == "read":
            racy = _find_plain_read(region, code, plain)
        else:
            racy = _find_plain_store(region, accesses, plain)
        holds: bool | None = (
            not racy and len(served) >= len(alike) and len(usable) >= alike.count(root)
        )
        if not holds and kind != "update" and may_be_volatile(review):
            holds = None
        with review.about(region.construct):
            if review.is_broken(holds, "an atomic access that may be a volatile one", region.place):
                message = f"{region} became a plain {kind}, without a lock or an atomic operation"
                review.report("atomic-lost", message, racy.place if racy else region.place)
            elif holds and root:
                _check_order(review, region, [a for a in accesses if a.root == root], code)


def _check_order(review: Review, region: Region, own: list[Access], code: Sequence[Event]) -> None:
    """Judge the memory order that a clause names, where GCC's built-in functions are given one."""
    clause = next(filter(region.construct.directive.find, _ORDERS), None)
    kind = name_access(region)
    calls = [a.event for a in own if isinstance(a.event, Call) and _can_serve(a, kind)]
    orders = [_read_order(call) for call in calls]
    if not clause or not calls or None in orders:
        return
    wanted = {"read": "acquire", "write": "release"}.get(kind) if clause == "acq_rel" else None
    holds: Truth = any(order in _ORDERS[wanted or clause] for order in orders)
    if not holds and any(is_call(event, "flush", "atomic_start") for event in code):
        holds = None
    if review.is_broken(holds, "a memory order that a fence may supply", region.place):
        message = f"{region} has a weaker memory order than {clause}"
        review.report("order-weakened", message, calls[0].place, clause=clause)


def _read_order(call: Call) -> int | None:
    position = -2 if "compare_exchange" in call.name else -1  # The last one is for a failure.
    has_order = call.name.startswith("__atomic_") and len(call.arguments) > 1
    return call.arguments[position].constant if has_order else None


def _can_serve(access: Access, kind: str) -> bool:
    own = {"read": "atomic load", "write": "atomic store"}.get(kind)
    return access.kind in ("atomic update", own)


def _find_operand(region: Region) -> Root | None:
    """Return the variable that the construct accesses atomically, if that can be traced."""
    stores, scope = region.stores or [], region.scope
    roots = {find_root(store.address, scope) for store in stores}
    if name_access(region) == "read":
        roots = {_find_loaded(store.value.resolve(scope.variables)) for store in stores}
    elif len(stores) > 1:  # Of a capture's two variables, only the atomic one is also read.
        parts = (part for store in stores for part in store.value.resolve(scope.variables).walk())
        roots = roots.intersection(map(_find_loaded, parts)) if len(roots) > 1 else set()
    root = roots.pop() if len(roots) == 1 else None
    return root if root and root[0] not in scope.copied | scope.references else None


def _find_loaded(value: Value) -> Root | None:
    return value.operands[0].find_root() if value.op == "load" else None


def _list_protected(region: Region) -> list[Store]:
    """Return the construct's stores to its atomic variable."""
    stores, root = region.stores or [], _find_operand(region)
    if name_access(region) == "read":
        return []
    return [s for s in stores if len(stores) == 1 or find_root(s.address, region.scope) == root]


def _list_operations(
    region: Region, code: Sequence[Event], accesses: list[Access], operands: set[Root | None]
) -> list[Root | None]:
    """Return the variable of each atomic operation or locked store of an atomic construct.

    `operands` are the variables of all the function's atomic constructs.
    """
    kind, scope = name_access(region), region.scope
    atomic = [access.root for access in accesses if _can_serve(access, kind)]
    # Outside any other construct, a store to the function's own variable is no access.
    is_local = not region.construct.parent and all(store.local for store in region.stores or ())
    if region.stores is None or is_local or kind == "read":
        return [*atomic, *(None for event in code if is_call(event, "atomic_start", "critical"))]
    roots = operands | {find_root(store.address, scope) for store in region.stores}
    locked = (access.root for access in accesses if access.exclusive and access.kind == "store")
    return atomic + [
        root
        for root in locked
        if None in roots or not root or root in roots or root[0] not in scope.variables
    ]


def _find_plain_store(
    region: Region, accesses: list[Access], plain: Sequence[Store]
) -> Event | None:
    """Find an unprotected store to the construct's variable that the source doesn't account for."""
    if not (root := _find_operand(region)):
        return None
    allowed = sum(find_root(store.address, region.scope) == root for store in plain)
    racy = [access.event for access in accesses if access.root == root and access.is_racy_store]
    return racy[0] if len(racy) > allowed else None


def _find_plain_read(region: Region, code: Sequence[Event], plain: Sequence[Store]) -> Event | None:
    """Find an unprotected `v = x`, if the source reads `x` so only in atomic constructs."""
    root = _find_operand(region)

    def copies_operand(event: Event) -> bool:
        if not root or not isinstance(event, Store):
            return False
        is_direct = event.value.op == "load" or event.value.name == root[0]
        return is_direct and _find_loaded(event.value.resolve(region.scope.variables)) == root

    if sum(map(copies_operand, plain)) > 1:
        return None
    unprotected = (event for event, exclusive in mark_exclusive(code) if not exclusive)
    return next(filter(copies_operand, unprotected), None)


def may_be_volatile(review: Review) -> bool:
    """Whether an access may be volatile, which is atomic for an aligned word on our hosts."""
    files = review.model.files
    return files is None or any("volatile" in file.text for file in files)
