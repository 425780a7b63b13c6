"""`atomic` on the host: each access becomes an atomic operation, or is made under a lock."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from layers.evidence.offload import Event, Store
from lowering_tests.accesses import Access, find_root, list_accesses
from lowering_tests.regions import Region
from lowering_tests.review import Review
from lowering_tests.runtime_calls import is_call


def name_access(region: Region) -> str:
    """Return `read`, `write` or `update`. A capture and a comparison are updates."""
    directive = region.construct.directive
    if directive.find("capture"):
        return "update"
    return next((name for name in ("read", "write") if directive.find(name)), "update")


def check_atomics(
    review: Review, regions: Sequence[Region], code: Sequence[Event], plain: Sequence[Store]
) -> None:
    """Judge a function's atomic constructs. `plain` are its other stores in the source."""
    earlier = Counter[str]()
    for region in regions:
        kind = name_access(region)
        earlier[kind] += 1
        accesses = list(list_accesses(code, region.scope))
        operations = [access for access in accesses if _can_serve(access, kind)]
        racy = _find_racy_store(region, accesses, plain)
        holds: bool | None = (
            not racy and len(operations) + _count_locked(region, code, accesses) >= earlier[kind]
        )
        # A volatile access of an aligned word is atomic on the hosts that LLVM offloads from.
        if not holds and kind == "read":
            holds = None
        elif not holds and kind == "write":
            holds = None if any(isinstance(e, Store) and e.volatile for e in code) else False
        with review.about(region.construct):
            if review.is_broken(holds, "an atomic access that may be a volatile one", region.place):
                message = f"{region} became a plain {kind}, without a lock or an atomic operation"
                review.report("atomic-lost", message, racy.event.place if racy else region.place)


def _count_locked(region: Region, code: Sequence[Event], accesses: list[Access]) -> int:
    """Count the locked stores that may be the construct's, or all locks if stores don't show.

    Outside any other construct, a store to the function's own variable is no access.
    """
    is_local = not region.construct.parent and all(store.local for store in region.stores or ())
    if region.stores is None or is_local or name_access(region) == "read":
        return sum(is_call(event, "atomic_start", "critical") for event in code)
    roots = {find_root(store.address, region.scope) for store in region.stores}
    locked = (access.root for access in accesses if access.exclusive and access.kind == "store")
    return sum(
        None in roots or not root or root in roots or root[0] not in region.scope.variables
        for root in locked
    )


def _can_serve(access: Access, kind: str) -> bool:
    own = {"read": "atomic load", "write": "atomic store"}.get(kind)
    return access.kind in ("atomic update", own)


def _find_racy_store(
    region: Region, accesses: list[Access], plain: Sequence[Store]
) -> Access | None:
    """Find an unprotected store to the construct's variable that the source doesn't account for.

    A capture stores to two variables, and only one of them atomically.
    """
    scope = region.scope
    roots = {find_root(store.address, scope) for store in region.stores or ()}
    if name_access(region) == "read" or len(roots) != 1 or None in roots:
        return None
    allowed = sum(find_root(store.address, scope) in roots for store in plain)
    racy = [access for access in accesses if access.root in roots and access.is_racy_store]
    return racy[0] if len(racy) > allowed else None
