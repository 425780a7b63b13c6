"""Maps: each row's bits follow the clauses and the implicit rules, and its size the section.

Each list item and each implicitly mapped variable is a `Need`. Compilers add rows of their own,
for a member's parent or a pointer's attachment, so a need is met if any row of its variable fits.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from layers.evidence.offload import MEMBER_OF, Argument, DataCall, Launch, MapBits
from layers.evidence.values import ZERO, Value, combine, missing
from layers.openmp.lists import read_list
from lowering_tests.formulas import Scope, agree, find_variable, is_computed_literal
from lowering_tests.needs import DIRECTION, MODIFIERS, NONE, TO, Need, list_needs
from lowering_tests.pointers import check_length
from lowering_tests.reduction_buffers import check_buffer
from lowering_tests.regions import Region
from lowering_tests.review import Review
from lowering_tests.source_file import SourceFile
from lowering_tests.timelines import Timelines

# A row's bits, its start and its size.
_FACTS_PER_ROW = 3


class Problem(NamedTuple):
    code: str | None  # None if it can't be decided.
    message: str
    expected: str = ""
    found: str = ""


def check_maps(
    review: Review,
    original: SourceFile,
    region: Region,
    event: Launch | DataCall,
    timelines: Timelines,
) -> None:
    if event.arrays.arguments is None:
        return
    scope = region.locate_scope(event)
    rows: dict[str | None, list[Argument]] = {}
    for row in event.arrays.arguments:
        if not row.bits & MapBits.ATTACH:
            if region.conditions:
                row = _assume_offloading(row, region, scope)
            rows.setdefault(find_variable(row, scope.variables), []).append(row)
    all_traced = not region.construct.doubt
    untraced = rows.get(None, [])
    for need in list_needs(review, original, region, event):
        reduced = next((i for i in region.reductions if i.name == need.variable), None)
        if (
            reduced
            and isinstance(event, Launch)
            and check_buffer(review, region, reduced, event, untraced, timelines)
        ):
            continue
        own = rows.get(need.variable, [])
        if not need.required:
            own = [row for row in own if not is_computed_literal(row, scope)]
        if own:
            verdicts = (list(_judge(need, row, scope)) for row in own)
            _report(review, event, min(verdicts, key=_weigh))
            if need.is_pointer and not need.keeps_pointer:
                check_length(review, original, region, event, need, own[0])
        elif need.required and _may_be_untraced(need, scope, untraced):
            all_traced = False
            review.leave_undecided("rows whose variable can't be traced", event.place)
        elif need.required:
            review.count()
            message = f"no argument carries '{need.text}' for {region}, though {need.reason}"
            review.report("map-missing", message, event.place)
    known = {item.name for item in region.items}
    known |= {item.name for c in region.construct.directive.clauses for item in read_list(c)}
    if isinstance(event, Launch):
        known |= region.variables.keys()
        allocators = region.construct.directive.find_all("uses_allocators")
        known |= {token for clause in allocators for token in clause.tokens or ()}
    for name in sorted(scope.variables.intersection(rows) - known):
        # A mapped closure or object brings its own members, whose names may be any.
        whole = (row for row in rows[name] if not (scope.cplusplus and row.bits & MEMBER_OF))
        if any(row.bits & DIRECTION for row in whole) and all_traced:
            message = f"'{name}' is copied, but {region} neither lists nor uses it"
            review.report("map-unexpected", message, event.arrays.types_place or event.place)


def _may_be_untraced(need: Need, scope: Scope, untraced: list[Argument]) -> bool:
    return need.variable in scope.copied or (bool(untraced) and (scope.moved or scope.cplusplus))


def _assume_offloading(row: Argument, region: Region, scope: Scope) -> Argument:
    """Return the row as it is when the `if` clause holds. Otherwise it may be empty."""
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
    """Rank a row by its problems. One that starts at the item is the one that was meant."""
    misplaced = any(problem.code == "map-address" for problem in problems)
    return misplaced, sum(100 if problem.code else 1 for problem in problems)


def _report(review: Review, event: Launch | DataCall, problems: list[Problem]) -> None:
    review.count(max(_FACTS_PER_ROW - sum(not problem.code for problem in problems), 1))
    for code, message, expected, found in problems:
        arrays = event.arrays
        place = {"map-size": arrays.sizes_place, "map-address": None}.get(
            code or "", arrays.types_place
        )
        if code:
            review.report(code, message, place or event.place, expected, found)
        else:
            review.leave_undecided(message, event.place)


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
    if need.keeps_pointer and not is_literal and agree(ZERO, row.size, scope) is False:
        message = f"{about} must reach the kernel unchanged, because {need.reason}"
        wanted = bits & ~DIRECTION | MapBits.LITERAL
        yield Problem("map-literal", message, _show(wanted), f"{scope.show(row.size)} bytes")
        return
    if not is_literal and bits & DIRECTION not in need.directions:
        message = f"{about} is copied in the wrong direction; {need.reason}"
        wanted = bits & ~DIRECTION | need.directions[0]
        yield Problem("map-direction", message, _show(wanted), _show(bits))
    elif need.private and not is_literal and bits & (MapBits.PRIVATE | TO) != MapBits.PRIVATE | TO:
        message = f"{about} needs an initialised private copy, because {need.reason}"
        yield Problem("map-modifier", message, _show(bits | MapBits.PRIVATE | TO), _show(bits))
    if need.implicit not in (None, MapBits.IMPLICIT in bits):
        verb = "have" if need.implicit else "lack"
        message = f"{about} must {verb} the implicit bit: {need.reason}"
        yield Problem("map-implicit", message, _show(bits ^ MapBits.IMPLICIT), _show(bits))
    judged = MapBits(sum(MODIFIERS.values())) | (MapBits.PRIVATE if need.private is False else NONE)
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
    if row.bits & MapBits.LITERAL and not need.is_pointer:
        begin = base = storage.content or missing(need.text)
    pairs = [
        ("map-address", "start", begin, row.begin),
        ("map-size", "size", storage.size, row.size),
    ]
    if need.is_pointer:  # `check_length` judges its size.
        del pairs[1]
    if base and not row.bits & MapBits.PTR_AND_OBJ:
        pairs.append(("map-address", "base", base, row.base))
    for code, what, wanted, given in pairs:
        verdict = agree(wanted, given, scope)
        if verdict is False and code == "map-size":  # No valid section has a negative length.
            verdict = agree(_at_least_zero(wanted), _at_least_zero(given), scope)
        elif verdict is False and storage.scalar and storage.scalar.name == "_Bool":
            verdict = agree(combine("!=", wanted, ZERO), given, scope)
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
