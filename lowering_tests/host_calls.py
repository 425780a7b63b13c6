"""Host constructs, as far as the output alone shows: paired `__kmpc` calls and sound forks."""

from __future__ import annotations

from layers.evidence.offload import Call, Function, Jump
from lowering_tests.review import Review
from lowering_tests.runtime_calls import FORK, find_lock, find_outlined, name_call
from lowering_tests.timelines import find_escape, find_index, run_together

# The call that closes each. Those of the first line are made only by the thread that was chosen.
_CHOSEN = {"single": "end_single", "master": "end_master", "masked": "end_masked"}
_CLOSERS = _CHOSEN | {
    "critical": "end_critical",
    "ordered": "end_ordered",
    "taskgroup": "end_taskgroup",
    "serialized_parallel": "end_serialized_parallel",
    "for_static_init": "for_static_fini",
    "atomic_start": "atomic_end",
    "omp_task_begin_if0": "omp_task_complete_if0",
}


def check_host_calls(review: Review) -> None:
    for function in review.model.functions.values():
        calls = [event for event in function.events if isinstance(event, Call) and name_call(event)]
        _check_pairs(review, function, [call for call in calls if not call.dead])
        for index, call in enumerate(calls):
            name = name_call(call)
            if name == FORK:
                _check_fork(review, call)
            elif name == "dispatch_init":
                _check_dispatch(review, call, calls[index + 1 :])


def _check_dispatch(review: Review, init: Call, following: list[Call]) -> None:
    names = (name_call(call) or "" for call in following)
    if next((name for name in names if name.startswith("dispatch_")), "") != "dispatch_next":
        review.report("call-unpaired", f"no __kmpc_dispatch_next follows {init.name}", init.place)


def _check_fork(review: Review, fork: Call) -> None:
    name = find_outlined(fork)
    if not (outlined := review.model.functions.get(name or "")):
        if name and not review.model.shows_outlined:
            review.leave_undecided("an outlined function that is in another file", fork.place)
        else:
            review.report("outlined-missing", "the forked function is not defined", fork.place)
        return
    stated, passed = fork.arguments[1].constant, len(fork.arguments) - 3
    taken = outlined.parameter_count - 2  # After the two thread ids.
    review.count()
    # The runtime reads no more than the count says, so a further argument does no harm.
    if not 0 <= taken <= (passed if stated is None else stated) <= passed:
        message = f"the fork counts {stated} arguments and passes {passed}; '{name}' takes {taken}"
        review.report("fork-arguments", message, fork.place)


def _check_pairs(review: Review, function: Function, calls: list[Call]) -> None:
    opened: list[Call] = []
    for call in calls:
        name = name_call(call)
        if name in _CLOSERS:
            review.count()
            opened.append(call)
        elif name in _CLOSERS.values():
            fitting = [other for other in opened if _CLOSERS[name_call(other) or ""] == name]
            if not fitting:
                review.report("call-unpaired", f"{call.name} closes nothing", call.place)
            elif not _leaves_early(function, fitting[-1], call):
                if problem := _explain_pair(function, fitting[-1], call):
                    review.report("call-unpaired", f"{call.name} {problem}", call.place)
                opened.pop(find_index(opened, fitting[-1]))
    for call in opened:
        closer = _CLOSERS[name_call(call) or ""]
        review.report("call-unpaired", f"no __kmpc_{closer} follows {call.name}", call.place)


def _leaves_early(function: Function, opener: Call, closer: Call) -> bool:
    """Whether it closes the construct on a side exit, as a cancellation does."""
    following = function.events[find_index(function.events, closer) + 1 :]
    same_branch = (event for event in following if event.guards == closer.guards)
    own_guards = 1 if name_call(opener) in _CHOSEN else 0
    deeper = len(closer.guards) > len(opener.guards) + own_guards
    return deeper and any(isinstance(event, Jump) for event in same_branch)


def _explain_pair(function: Function, opener: Call, closer: Call) -> str | None:
    partner = f"the {opener.name} of line {opener.place.line}"
    guards = closer.guards
    if name_call(opener) in _CHOSEN:
        if len(guards) != len(opener.guards) + 1:
            return f"must run on exactly the thread that {partner} chose"
        guards = guards[:-1]
    if not run_together(opener.guards, guards):
        return f"doesn't run exactly when {partner} does"
    if name_call(opener) == "critical":
        locks = [find_lock(call) for call in (opener, closer) if call.arguments]
        if locks and not locks[0].equals(locks[-1]):
            return f"releases another lock than {partner} took"
    jump = find_escape(function.events, opener, closer)
    if jump and not _is_closed_before(function, jump, closer):
        return f"is passed over by the '{jump.keyword}' of line {jump.place.line}"
    return None


def _is_closed_before(function: Function, jump: Jump, closer: Call) -> bool:
    earlier = function.events[: find_index(function.events, jump)]
    return any(
        isinstance(event, Call) and event.name == closer.name and event.guards == jump.guards
        for event in earlier
    )
