"""Choose the function that lowers each leaf on the host."""

from __future__ import annotations

from refc.directives import Association
from refc.lowering.c_text import write_block
from refc.lowering.context import Context, Lower
from refc.lowering.host import blocks, loop_bodies, parallel, tasks, worksharing
from refc.lowering.host.atomics import lower_atomic
from refc.lowering.host.cancellation import lower_cancel
from refc.lowering.host.dependences import lower_depobj, wait_for_dependences
from refc.lowering.host.reductions import join_task_reductions, list_reductions
from refc.tree import Leaf

_LOWERERS: dict[str, Lower] = {
    "parallel": parallel.lower_parallel,
    "teams": parallel.lower_teams,
    "for": worksharing.lower_for,
    "distribute": worksharing.lower_distribute,
    "loop": worksharing.lower_loop,
    "sections": worksharing.lower_sections,
    "simd": loop_bodies.lower_simd,
    "scan": loop_bodies.lower_scan,
    "tile": loop_bodies.lower_tile,
    "single": blocks.lower_single,
    "scope": blocks.lower_scope,
    "master": blocks.lower_masked,
    "masked": blocks.lower_masked,
    "critical": blocks.lower_critical,
    "ordered": blocks.lower_ordered,
    "barrier": blocks.lower_barrier,
    "flush": blocks.lower_flush,
    "error": blocks.lower_error,
    **dict.fromkeys(("section", "unroll", "assume", "nothing"), blocks.lower_plain),
    "atomic": lower_atomic,
    "task": tasks.lower_task,
    "taskloop": tasks.lower_taskloop,
    "taskgroup": tasks.lower_taskgroup,
    "taskwait": tasks.lower_taskwait,
    "taskyield": tasks.lower_taskyield,
    "depobj": lower_depobj,
    "cancel": lower_cancel,
    "cancellation point": lower_cancel,
}


def lower_on_host(leaf: Leaf, context: Context) -> str:
    if leaf.construct.directive.association == Association.DECLARATIVE:
        return ""
    return _LOWERERS[leaf.name](leaf, context)


def run_as_target_task(leaf: Leaf, context: Context, lower: Lower) -> str:
    """Wait for a target task's dependences, and then run it at once, as `nowait` allows."""
    waiting = wait_for_dependences(leaf, context)
    joining, inner = join_task_reductions(list_reductions(leaf, "in_reduction"), context)
    text = lower(leaf, inner)
    return write_block(waiting, joining, text) if waiting or joining else text
