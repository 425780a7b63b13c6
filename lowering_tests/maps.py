"""Maps: each row's bits follow the clauses and the implicit rules, and its size the section.

Each list item and each implicitly mapped variable is a `Need`. Compilers add rows of their own,
for a member's parent or a pointer's attachment, so a need is met if any row of its variable fits.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from layers.evidence.offload import Argument, DataCall, Dialect, Launch, MapBits
from layers.evidence.values import ZERO, Value, combine, missing
from layers.openmp.directives import join_tokens
from layers.openmp.lists import read_list
from layers.openmp.sharing import Expectation, expect_attributes
from lowering_tests.formulas import Scope, agree, find_variable
from lowering_tests.matching import find_scope
from lowering_tests.original import Item, Region, Storage
from lowering_tests.review import Review

NONE, TO, FROM = MapBits(0), MapBits.TO, MapBits.FROM
DIRECTION = TO | FROM
LITERAL_BYTES = 8

_TYPES = {"to": TO, "from": FROM, "tofrom": DIRECTION}
_TYPES |= dict.fromkeys(("alloc", "release", "delete", "storage"), NONE)
_DEFAULT_TYPES = {"target enter data": TO, "target exit data": FROM}
_MODIFIERS = {
    "always": MapBits.ALWAYS,
    "close": MapBits.CLOSE,
    "present": MapBits.PRESENT,
    "delete": MapBits.DELETE,
}
_POINTER_ATTRIBUTES = ("map:pointer", "firstprivate", "is_device_ptr")
_SHARING = ("firstprivate", "lastprivate", "reduction", "linear", "in_reduction", "is_device_ptr")
_UNKNOWN = Storage(missing("its address"), missing("its size"))


@dataclass(frozen=True)
class Need:
    variable: str
    text: str
    reason: str  # Completes "because".
    storage: Storage
    directions: tuple[MapBits, ...]
    required: bool = True
    literal: bool | None = False  # None: either way.
    implicit: bool | None = False
    private: bool = False  # Unless it is a literal, it needs a private copy.
    modifiers: MapBits | None = NONE


class Problem(NamedTuple):
    code: str | None  # None if it can't be decided.
    message: str
    expected: str = ""
    found: str = ""


def check_maps(review: Review, region: Region, event: Launch | DataCall) -> None:
    if event.arrays.arguments is None:
        return
    scope = find_scope(region, event)
    rows: dict[str | None, list[Argument]] = {}
    for row in event.arrays.arguments:
        if not row.bits & MapBits.ATTACH:
            if region.conditions:
                row = _assume_offloading(row, region, scope)
            rows.setdefault(find_variable(row, scope.variables), []).append(row)
    all_traced = not region.construct.doubt
    for need in _list_needs(review, region, event):
        if need.variable in rows:
            verdicts = (list(_judge(need, row, scope)) for row in rows[need.variable])
            _report(review, event, min(verdicts, key=_weigh))
        elif need.required and (need.variable in scope.copied or (scope.moved and None in rows)):
            all_traced = False
            review.leave_undecided("rows whose variable can't be traced", event.place)
        elif need.required:
            message = f"no argument carries '{need.text}' for {region}, though {need.reason}"
            review.report("map-missing", message, event.place)
    known = {item.name for c in region.construct.directive.clauses for item in read_list(c)}
    if isinstance(event, Launch):
        known |= region.variables.keys()
    for name in sorted(scope.variables.intersection(rows) - known):
        if any(row.bits & DIRECTION for row in rows[name]) and all_traced:
            message = f"'{name}' is copied, but {region} neither lists nor uses it"
            review.report("map-unexpected", message, event.arrays.types_place or event.place)


def _assume_offloading(row: Argument, region: Region, scope: Scope) -> Argument:
    """A row may be empty when the `if` clause is false, lest it read through a null pointer."""
    tests = [combine("!=", value, ZERO) for value in region.conditions.values()]

    def simplify(value: Value) -> Value:
        spelled = value.resolve(scope.variables)
        if spelled.op == "?:" and spelled.operands[2] == ZERO:
            guard = combine("!=", spelled.operands[0], ZERO)
            if any(agree(test, guard, scope) is not False for test in tests):
                return spelled.operands[1]
        return value

    return Argument(
        simplify(row.base), simplify(row.begin), simplify(row.size), row.bits, row.variable
    )


def _weigh(problems: list[Problem]) -> tuple[int, int]:
    """The row that starts at the item is the one that was meant."""
    misplaced = any(problem.code == "map-address" for problem in problems)
    return misplaced, sum(100 if problem.code else 1 for problem in problems)


def _report(review: Review, event: Launch | DataCall, problems: list[Problem]) -> None:
    for code, message, expected, found in problems:
        arrays = event.arrays
        place = {"map-size": arrays.sizes_place, "map-address": None}.get(
            code or "", arrays.types_place
        )
        if code:
            review.report(code, message, place or event.place, expected, found)
        else:
            review.leave_undecided(message, event.place)


# What the source needs


def _list_needs(review: Review, region: Region, event: Launch | DataCall) -> Iterator[Need]:
    is_launch = isinstance(event, Launch)
    expectations = expect_attributes(region.construct) if is_launch else []
    used = {e.variable.name for e in expectations if e.required}
    listed = [item for item in region.items if item.clause != "reduction"]
    for item in listed:
        if not item.listed.name or "iterator" in item.listed.modifiers:
            review.leave_undecided("a list item with an iterator or no variable", region.place)
            continue
        need = _need_item(region, item, listed)
        if is_launch:
            # REX passes a scalar by value unless it must come back.
            by_value = _is_small_scalar(item.storage) is not False and item.listed.is_whole
            literal = None if by_value and not need.directions[0] & FROM else False
            need = replace(need, required=need.variable in used, literal=literal)
        elif isinstance(event, DataCall) and region.name == "target data":
            # Each of the two calls ignores what is meant for the other.
            ignored = FROM if event.action == "begin" else TO
            others = tuple(bits & ~ignored for bits in need.directions)
            modifiers = None if event.action == "end" else need.modifiers
            need = replace(need, directions=need.directions + others, modifiers=modifiers)
        yield need
    for expectation in expectations:
        if all(item.listed.name != expectation.variable.name for item in listed):
            if expectation.is_unknown:
                review.leave_undecided(f"a variable's map: {expectation.reason}", region.place)
            elif implied := _need_variable(region, expectation, review.model.dialect):
                yield implied


def _need_item(region: Region, item: Item, listed: list[Item]) -> Need:
    name = item.listed.name or ""
    direction = merged = _find_direction(region, item)
    storage = item.storage
    words = set(item.listed.modifiers)
    modifiers: MapBits | None = MapBits(sum(_MODIFIERS.get(word, 0) for word in words))
    for other in listed:
        if other is not item and other.listed.tokens == item.listed.tokens:
            merged, modifiers = merged | _find_direction(region, other), None
        elif other is not item and other.listed.name == name and storage.kind == "record":
            storage = _UNKNOWN  # A struct that is mapped with its own members goes in pieces.
    directions: tuple[MapBits, ...] = (direction, merged)
    if (variable := region.construct.visible.get(name)) and variable.const:
        directions += (direction & ~FROM,) if variable.shape != "pointer" else ()
    reason = f"a {item.clause} clause lists it"
    text = join_tokens(item.listed.tokens)
    return Need(name, text, reason, storage, directions, modifiers=modifiers)


def _find_direction(region: Region, item: Item) -> MapBits:
    if item.clause != "map":
        return _TYPES[item.clause]
    written = (_TYPES[word] for word in item.listed.modifiers if word in _TYPES)
    return next(written, _DEFAULT_TYPES.get(region.name, DIRECTION))


def _need_variable(region: Region, expectation: Expectation, dialect: Dialect) -> Need | None:
    variable, attribute = expectation.variable, expectation.attribute or ""
    storage = region.variables[variable.name]
    clauses = region.construct.directive.clauses
    named = any(
        variable.name in (clause.tokens or ()) for clause in clauses if clause.name in _SHARING
    )
    implicit = None if named or not dialect.marks_arguments else True
    need = Need(variable.name, variable.name, expectation.reason, storage, (NONE, TO))
    need = replace(need, required=expectation.required, implicit=implicit)
    if attribute in _POINTER_ATTRIBUTES and variable.shape == "pointer":
        begin = storage.content or missing(variable.name)
        if attribute != "map:pointer" or not dialect.marks_arguments:
            return replace(need, storage=Storage(begin, ZERO, "any size", base=begin), literal=None)
        return replace(need, storage=Storage(begin, ZERO, base=begin), directions=(NONE,))
    if attribute == "firstprivate":
        if not dialect.marks_arguments:
            return replace(need, literal=None)
        return replace(need, literal=_is_small_scalar(storage), private=True)
    if attribute.startswith("map:"):
        accepted = (a.removeprefix("map:") for a in (attribute, *expectation.equivalents))
        directions = tuple(_TYPES[word] for word in accepted if word in _TYPES)
        if not dialect.marks_arguments and not named:
            directions += (TO,)  # These dialects map an unlisted array `to`.
        for item in region.items:
            if item.listed.name == variable.name and not item.listed.is_whole:
                storage = _UNKNOWN  # A reduction's section, or all of its array, may be mapped.
        by_default = any(clause.name == "defaultmap" for clause in clauses)
        literal = (
            None if _is_small_scalar(storage) is not False and not directions[0] & FROM else False
        )
        modifiers = None if by_default else NONE
        return replace(
            need, storage=storage, directions=directions, literal=literal, modifiers=modifiers
        )
    return None


def _is_small_scalar(storage: Storage) -> bool | None:
    size = storage.size.constant
    if storage.kind in ("array", "record", "pointer") or (size or 0) > LITERAL_BYTES:
        return False
    return True if size and storage.kind in ("integer", "real") else None


# Whether a row meets a need


def _judge(need: Need, row: Argument, scope: Scope) -> Iterator[Problem]:
    bits = MapBits(row.bits & sum(MapBits))
    is_literal = MapBits.LITERAL in bits
    about = f"'{need.text}'"
    # Teams that update one firstprivate copy together need it in memory, and not in a parameter.
    is_copy = need.private and MapBits.PRIVATE in bits and not is_literal
    if need.literal not in (None, is_literal) and not is_copy:
        how = "by value" if need.literal else "by address"
        message = f"{about} must be passed {how}, because {need.reason}"
        wanted = (bits ^ MapBits.LITERAL) & ~DIRECTION | need.directions[0]
        yield Problem("map-literal", message, _show(wanted), _show(bits))
        return
    if not is_literal and bits & DIRECTION not in need.directions:
        message = f"{about} is copied in the wrong direction; {need.reason}"
        wanted = bits & ~DIRECTION | need.directions[0]
        yield Problem("map-direction", message, _show(wanted), _show(bits))
    elif need.private and not is_literal and bits & (MapBits.PRIVATE | TO) != MapBits.PRIVATE | TO:
        message = f"{about} needs an initialised private copy, because {need.reason}"
        yield Problem("map-modifier", message, _show(bits | MapBits.PRIVATE | TO), _show(bits))
    if need.implicit not in (None, MapBits.IMPLICIT in bits):
        message = (
            f"{about} must {'have' if need.implicit else 'lack'} the implicit bit: {need.reason}"
        )
        yield Problem("map-implicit", message, _show(bits ^ MapBits.IMPLICIT), _show(bits))
    judged = MapBits(sum(_MODIFIERS.values())) | (NONE if need.private else MapBits.PRIVATE)
    if need.modifiers is not None and not is_literal and bits & judged != need.modifiers:
        message = f"the modifier bits of {about} are not those of the source"
        yield Problem("map-modifier", message, _show(bits & ~judged | need.modifiers), _show(bits))
    yield from _judge_storage(need, row, scope)


def _judge_storage(need: Need, row: Argument, scope: Scope) -> Iterator[Problem]:
    if row.bits & MapBits.NON_CONTIGUOUS:  # Its row points at a table of the pieces.
        yield Problem(None, "a section that is not in one piece")
        return
    storage = need.storage
    begin, base = storage.begin, storage.base
    if row.bits & MapBits.LITERAL and storage.kind != "any size":
        begin = base = storage.content or missing(need.text)
    pairs = [
        ("map-address", "start", begin, row.begin),
        ("map-size", "size", storage.size, row.size),
    ]
    if storage.kind == "any size":
        del pairs[1]
    if base and not row.bits & MapBits.PTR_AND_OBJ:
        pairs.append(("map-address", "base", base, row.base))
    for code, what, wanted, given in pairs:
        verdict = agree(wanted, given, scope)
        if verdict is False and code == "map-size":  # No valid section has a negative length.
            verdict = agree(_at_least_zero(wanted), _at_least_zero(given), scope)
        if verdict is None:
            yield Problem(None, f"an item's {what}, which can't be worked out")
        elif not verdict:
            message = f"the {what} of '{need.text}' is not the source's"
            yield Problem(code, message, scope.show(wanted), scope.show(given))
    owner = find_variable(Argument(row.base, row.base, row.size, row.bits), scope.variables)
    if owner not in (None, need.variable) and not (row.variable or base):
        message = f"'{need.text}' has another variable as its base"
        yield Problem("map-address", message, need.variable, scope.show(row.base))


def _at_least_zero(size: Value) -> Value:
    return combine("?:", combine("<", size, ZERO), ZERO, size)


def _show(bits: MapBits) -> str:
    return f"{int(bits)} ({(bits.name or 'none').lower().replace('|', ', ')})"
