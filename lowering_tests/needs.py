"""What the source needs of a launch or a data call: one `Need` for each thing that it maps."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from layers.evidence.offload import DataCall, Dialect, Launch, MapBits
from layers.evidence.values import ZERO, missing
from layers.openmp.constructs import Variable
from layers.openmp.directives import join_tokens
from layers.openmp.entries import Trait
from layers.openmp.sharing import Expectation, expect_attributes
from layers.openmp.specification import DEFAULT_MAP_TYPES, list_clauses
from lowering_tests.accesses import find_root
from lowering_tests.regions import UNKNOWN_STORAGE, Item, Region, Storage
from lowering_tests.review import Review
from lowering_tests.source_file import SourceFile

NONE, TO, FROM = MapBits(0), MapBits.TO, MapBits.FROM
DIRECTION = TO | FROM
MODIFIERS = {
    "always": MapBits.ALWAYS,
    "close": MapBits.CLOSE,
    "present": MapBits.PRESENT,
    "delete": MapBits.DELETE,
}
LITERAL_BYTES = 8

_TYPES = {"to": TO, "from": FROM, "tofrom": DIRECTION}
_TYPES |= dict.fromkeys(("alloc", "release", "delete", "storage"), NONE)
_POINTER_ATTRIBUTES = ("map:pointer", "firstprivate", "is_device_ptr")
_SHARING = (list_clauses(Trait.PRIVATISES) - {"private"}) | {"is_device_ptr"}


@dataclass(frozen=True)
class Need:
    """What one row of the arrays must be. Where a field is None, either answer will do."""

    variable: str
    text: str
    reason: str  # Completes "because".
    storage: Storage
    directions: tuple[MapBits, ...]
    required: bool = True
    literal: bool | None = False
    implicit: bool | None = False
    private: bool | None = False  # Unless it is a literal, it needs a private copy.
    modifiers: MapBits | None = NONE
    is_pointer: bool = False  # It may go as a literal, or as a section that starts where it points.
    keeps_pointer: bool = False  # The kernel must get the pointer itself, and not one to a copy.


def list_needs(
    review: Review, original: SourceFile, region: Region, event: Launch | DataCall
) -> Iterator[Need]:
    expectations = expect_attributes(region.construct) if isinstance(event, Launch) else []
    used = {e.variable.name for e in expectations if e.required}
    listed = [item for item in region.items if item.clause != "reduction"]
    for item in listed:
        if not item.name or "iterator" in item.listed.modifiers:
            review.leave_undecided("a list item with an iterator or no variable", region.place)
            continue
        need = _need_item(region, item, listed)
        if isinstance(event, Launch):
            # REX passes a scalar by value unless it must come back.
            by_value = _is_small_scalar(item.storage) is not False and item.listed.is_whole
            literal = None if by_value and not need.directions[0] & FROM else False
            need = replace(need, required=item.name in used, literal=literal)
        elif region.name == "target data":
            # Each of the two calls ignores what is meant for the other.
            ignored = FROM if event.action == "begin" else TO
            others = tuple(bits & ~ignored for bits in need.directions)
            modifiers = None if event.action == "end" else need.modifiers
            need = replace(need, directions=need.directions + others, modifiers=modifiers)
        yield need
    for expectation in (e for e in expectations if e.variable.name != "this"):
        if all(item.name != expectation.variable.name for item in listed):
            if expectation.variable.is_member:
                review.leave_undecided("a member that is mapped with its object", region.place)
            elif expectation.is_unknown:
                review.leave_undecided(f"a variable's map: {expectation.reason}", region.place)
            elif implied := _need_variable(original, region, expectation, review.model.dialect):
                yield implied


def _need_item(region: Region, item: Item, listed: list[Item]) -> Need:
    name = item.name or ""
    direction = merged = _find_direction(region, item)
    storage = item.storage
    words = set(item.listed.modifiers)
    modifiers: MapBits | None = MapBits(sum(MODIFIERS.get(word, 0) for word in words))
    for other in listed:
        if other is not item and other.listed.tokens == item.listed.tokens:
            merged, modifiers = merged | _find_direction(region, other), None
        elif other is not item and other.name == name and storage.kind == "record":
            storage = UNKNOWN_STORAGE  # A struct that is mapped with its members goes in pieces.
    directions: tuple[MapBits, ...] = (direction, merged)
    variable = next(iter(region.construct.find_listed(item.listed)), None)
    if variable and variable.const and variable.shape != "pointer":
        directions += (direction & ~FROM,)
    reason = f"a {item.clause} clause lists it"
    text = join_tokens(item.listed.tokens)
    # Clang marks a closure as implicit, since it maps what the closure captures on its own.
    may_be_closure = region.scope.cplusplus and variable and variable.shape in ("struct", "unknown")
    implicit = None if may_be_closure else False
    return Need(name, text, reason, storage, directions, modifiers=modifiers, implicit=implicit)


def _find_direction(region: Region, item: Item) -> MapBits:
    if item.clause != "map":
        return _TYPES[item.clause]
    written = (_TYPES[word] for word in item.listed.modifiers if word in _TYPES)
    return next(written, _TYPES[DEFAULT_MAP_TYPES.get(region.name, "tofrom")])


def _need_variable(
    original: SourceFile, region: Region, expectation: Expectation, dialect: Dialect
) -> Need | None:
    variable, attribute = expectation.variable, expectation.attribute or ""
    storage = region.variables[variable.name]
    clauses = region.construct.directive.clauses
    named = any(
        variable.name in (clause.tokens or ()) for clause in clauses if clause.name in _SHARING
    )
    marked = True if dialect.marks_arguments and not named else None
    need = Need(variable.name, variable.name, expectation.reason, storage, (TO,))
    need = replace(need, required=expectation.required, implicit=marked)
    if attribute in _POINTER_ATTRIBUTES and variable.shape == "pointer":
        return _need_pointer(need, attribute, dialect)
    is_small = _is_small_scalar(storage)
    is_marked = dialect.marks_aggregates or (dialect.marks_arguments and is_small)
    if attribute == "firstprivate" and is_marked:
        return replace(need, literal=is_small, private=True)
    if not dialect.marks_aggregates:
        need = replace(need, implicit=None)
    if attribute == "firstprivate":
        # A plain copy to the device serves, unless the runtime finds an older one there.
        private = True if _may_be_stale(original, region, variable) else None
        return replace(need, literal=False if is_small is False else None, private=private)
    if attribute.startswith("map:"):
        return _need_map(need, region, expectation)
    return None


def _need_pointer(need: Need, attribute: str, dialect: Dialect) -> Need:
    begin = need.storage.content or missing(need.variable)
    need = replace(need, storage=Storage(begin, ZERO, base=begin), directions=(NONE,))
    if attribute == "map:pointer" and dialect.marks_arguments:
        return need
    keeps_pointer = attribute != "map:pointer"
    return replace(
        need, directions=(NONE, TO), literal=None, is_pointer=True, keeps_pointer=keeps_pointer
    )


def _need_map(need: Need, region: Region, expectation: Expectation) -> Need:
    attributes = (expectation.attribute or "", *expectation.equivalents)
    words = (attribute.removeprefix("map:") for attribute in attributes)
    directions = tuple(_TYPES[word] for word in words if word in _TYPES)
    storage = need.storage
    for item in region.items:
        if item.name == need.variable and not item.listed.is_whole:
            storage = UNKNOWN_STORAGE  # A reduction's section, or all of its array, may be mapped.
    # A constant or a closure needs no way back, so a private copy of it serves as well.
    is_read_only = TO in directions and not region.construct.directive.find("defaultmap")
    may_be_literal = _is_small_scalar(storage) is not False and not directions[0] & FROM
    return replace(
        need,
        storage=storage,
        directions=directions,
        literal=None if may_be_literal else False,
        private=None if is_read_only else False,
        modifiers=None if region.construct.directive.find("defaultmap") else NONE,
    )


def _may_be_stale(original: SourceFile, region: Region, variable: Variable) -> bool:
    """Whether a data directive maps the variable, and the program changes it while it is mapped."""
    for data in original.data:
        names = (item.name or "" for item in data.items if item.clause == "map")
        if not any(data.construct.visible.get(name) is variable for name in names):
            continue
        if data.construct in region.construct.list_enclosing():
            stores = data.stores or []
        elif data.name == "target enter data":
            written = original.list_stores(region.construct.function)
            stores = [store for store in written if (store.place.line or 0) > data.construct.line]
        else:
            continue
        if any(find_root(store.address, region.scope) == (variable.name, 0) for store in stores):
            return True
    return False


def _is_small_scalar(storage: Storage) -> bool | None:
    size = storage.size.constant
    if storage.kind in ("array", "record", "pointer") or (size or 0) > LITERAL_BYTES:
        return False
    return True if size and storage.kind in ("integer", "real", "scalar") else None
