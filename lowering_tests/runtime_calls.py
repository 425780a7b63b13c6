"""Name the calls of the host's runtime by what they do, however they are spelled."""

from __future__ import annotations

import re

from layers.evidence.offload import Call, Event
from layers.evidence.values import Value

FORK = "fork_call"
TASK = "omp_task_alloc"
LOOP_OPENERS = ("for_static_init", "dispatch_init", "sections_init")
DEFERRALS = ("omp_task", "omp_task_with_deps")
WAITS_FOR_DEPENDENCES = ("omp_wait_deps", "omp_taskwait_deps_51")
BARRIERS = ("barrier", "cancel_barrier", "copyprivate", "reduce", "sections_end")
DISTRIBUTE_CHUNKS, _DISTRIBUTE = 91, 92  # libomp's numbers for the two kinds of `dist_schedule`.

# Functions that stand for a call of libomp: helpers, GCC's fences, and ROSE's own runtime.
_SYNONYMS = {
    "rex_create_task": TASK,
    "rex_broadcast": "copyprivate",
    "rex_is_team_cancelled": "cancel_barrier",
    "__sync_synchronize": "flush",
    "__atomic_thread_fence": "flush",
    "XOMP_init": "begin",
    "XOMP_terminate": "end",
    "XOMP_barrier": "barrier",
    "XOMP_flush_all": "flush",
    "XOMP_taskwait": "omp_taskwait",
    "XOMP_master": "is_master",
    "XOMP_critical_start": "critical",
    "XOMP_critical_end": "end_critical",
    "XOMP_ordered_start": "ordered",
    "XOMP_ordered_end": "end_ordered",
    "XOMP_atomic_start": "atomic_start",
    "XOMP_atomic_end": "atomic_end",
    "XOMP_sections_init_next": "sections_init",
    "XOMP_sections_next": "sections_next",
    "XOMP_sections_end": "sections_end",
    "XOMP_sections_end_nowait": "sections_end_nowait",
}
_VARIANT = re.compile(r"_[48]u?$|_with_hint$|_strict$")


def name_call(call: Call) -> str | None:
    """Return a runtime call's name, without its prefix and its variant."""
    if not call.name.startswith("__kmpc_"):
        return _SYNONYMS.get(call.name)
    return _VARIANT.sub("", call.name.removeprefix("__kmpc_"))


def is_call(event: Event, *names: str) -> bool:
    return isinstance(event, Call) and name_call(event) in names


def distributes(call: Call) -> bool:
    """Whether it starts a loop that teams share, and not threads."""
    schedule = call.arguments[2].constant if call.arguments[2:] else None
    return is_call(call, *LOOP_OPENERS) and schedule in (DISTRIBUTE_CHUNKS, _DISTRIBUTE)


def is_foreign(call: Call) -> bool:
    """Whether it belongs to ROSE's own runtime, and has no known counterpart in libomp."""
    return call.name.startswith("XOMP_") and call.name not in _SYNONYMS


def find_lock(call: Call) -> Value:
    """Return the lock's address, which libomp takes after a location and a thread."""
    return call.arguments[:3][-1].resolve()


def locks_reduction(call: Call) -> bool:
    """Whether it takes the compiler's own lock for reductions, and not that of a `critical`."""
    name = find_lock(call).name if is_call(call, "critical") and call.arguments else ""
    return "reduction" in name and "critical" not in name


def find_outlined(start: Call) -> str | None:
    """Return the function that a fork or a task runs. The first argument is only a location."""
    names = (argument.resolve().name for argument in start.arguments[2:])
    return next((name for name in names if name in start.references), None)
