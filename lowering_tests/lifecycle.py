"""Lifecycle: the runtime starts once, before any user code, and is not torn down.

Registering the device image takes a fifth of a second. If it comes late, a timer counts it.
"""

from __future__ import annotations

from layers.evidence.offload import Call, DataCall, Event, Function, Jump, Launch, Store
from layers.evidence.offload import Statement as Code
from layers.rex_output.dialects import FINI, INIT
from lowering_tests.review import Review
from lowering_tests.source_file import SourceFile
from lowering_tests.timelines import find_index

# What a compiler puts at the top of `main` for its host constructs.
_PRELUDE = ("__kmpc_global_thread_num", "__kmpc_begin", "XOMP_init")


def check_lifecycle(review: Review, original: SourceFile | None, *, program_offloads: bool) -> None:
    model = review.model
    main = model.functions.get("main")
    inits, finis = _find_uses(review, INIT), _find_uses(review, FINI)
    for call in inits:
        if call.function != "main" or call.name != INIT:
            where = f"'{call.function}'" if call.name == INIT else f"'{call.name}'"
            review.report("init-outside-main", f"{INIT}() is called by {where}", call.place)
    if main and model.dialect.calls_init:
        review.count(1 if program_offloads else 0)
        if not inits and program_offloads:
            review.report("init-missing", f"main never calls {INIT}()", main.place)
        if own := [call for call in inits if call.function == "main" and call.name == INIT]:
            _check_init(review, main, own)
    if main and model.dialect.calls_fini:
        _check_fini(review, main, finis, required=program_offloads)
    elif len(finis) > (original.count_calls(FINI) if original else 0):
        message = f"{FINI}() was inserted, which adds the runtime's teardown to the program's time"
        review.report("fini-inserted", message, finis[-1].place)


def _find_uses(review: Review, name: str) -> list[Call]:
    calls = (event for event in review.model.list_events() if isinstance(event, Call))
    return [call for call in calls if name in (call.name, *call.references)]


def _check_init(review: Review, main: Function, calls: list[Call]) -> None:
    first, *others = [call for call in calls if not call.dead] or calls[:1]
    position = find_index(main.events, first)
    for call in others:
        review.report("init-repeated", f"main calls {INIT}() again", call.place)
    for event in main.events[position:]:
        lands = event.lands if isinstance(event, Jump) and not event.dead else None
        if lands is not None and lands <= position and not first.guards:
            review.report("init-repeated", f"this jump leads back to {INIT}()", event.place)
    if first.dead or first.guards:
        how = "can never run" if first.dead else "is in a branch or a loop"
        review.report("init-conditional", f"the call of {INIT}() {how}", first.place)
    elif earlier := _find_user_code(main.events[:position]):
        what = f"the call of {earlier.name}()" if isinstance(earlier, Call) else "the code"
        message = f"{what} on line {earlier.place.line} runs before {INIT}()"
        review.report("init-late", message, first.place)


def _find_user_code(events: tuple[Event, ...]) -> Event | None:
    after_prelude = False
    for event in events:
        if isinstance(event, Store):  # Its statement follows.
            continue
        is_prelude = isinstance(event, Call) and event.name in _PRELUDE
        stores_result = after_prelude and isinstance(event, Code)
        if not (event.dead or is_prelude or stores_result):
            return event
        after_prelude = is_prelude
    return None


def _check_fini(review: Review, main: Function, calls: list[Call], *, required: bool) -> None:
    """Check the teardown, in the one dialect that has it."""
    if required and all(call.dead for call in calls):
        review.report("fini-missing", f"in this dialect main must call {FINI}()", main.place)
    for call in calls:
        if call.function != "main":
            review.report("fini-misplaced", f"{FINI}() is called outside main", call.place)
        elif call.name == FINI and not call.dead:
            _check_after_fini(review, main, call)


def _check_after_fini(review: Review, main: Function, fini: Call) -> None:
    for event in main.events[find_index(main.events, fini) + 1 :]:
        if isinstance(event, Jump):
            return
        if _needs_runtime(review, event, set()):
            message = f"line {event.place.line} still needs the runtime after {FINI}()"
            review.report("fini-misplaced", message, fini.place)
            return


def _needs_runtime(review: Review, event: Event, seen: set[str]) -> bool:
    if not isinstance(event, Call):
        return isinstance(event, Launch | DataCall)
    callees = {event.name, *event.references} & review.model.functions.keys() - seen
    seen |= callees
    inner = (other for name in callees for other in review.model.functions[name].events)
    return event.name == FINI or any(_needs_runtime(review, other, seen) for other in inner)
