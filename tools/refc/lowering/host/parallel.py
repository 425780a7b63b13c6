"""Lower `parallel` and `teams` to a function that libomp runs on each thread."""

from __future__ import annotations

from refc.analysis.leaves import list_variables
from refc.lowering.c_text import (
    copy_bytes,
    join_lines,
    write_block,
    write_call,
    write_if,
    write_under,
)
from refc.lowering.context import Context
from refc.lowering.frame import LOCATION
from refc.lowering.host.cancellation import end_parallel, offer_exit
from refc.lowering.host.libomp import enclose, tell
from refc.lowering.host.outlines import OutlinedFrame
from refc.lowering.host.privates import Privates
from refc.tree import Leaf

_BINDINGS = {"primary": 2, "master": 2, "close": 3, "spread": 4}


def lower_parallel(leaf: Leaf, context: Context) -> str:
    function, arguments, packing = _outline(leaf, context)
    requests = []
    if threads := context.spell_clause(leaf, "num_threads"):
        requests.append(tell(context, "push_num_threads", threads))
    if binding := leaf.find("proc_bind"):
        requests.append(tell(context, "push_proc_bind", _BINDINGS[binding.keyword or ""]))
    fork = join_lines(requests, write_call("__kmpc_fork_call", LOCATION, 1, function, arguments))
    condition = context.spell_clause(leaf, "if")
    if not condition:
        return write_block(packing, fork)
    ids = context.make_name("ids")
    alone = join_lines(
        f"int32_t {ids}[] = {{{context.frame.thread}, 0}};",
        enclose(context, "serialized_parallel", write_call(function, ids, f"{ids} + 1", arguments)),
    )
    return write_block(
        packing, f"{write_under(f'if ({condition})', fork)} else {write_block(alone)}"
    )


def lower_teams(leaf: Leaf, context: Context) -> str:
    function, arguments, packing = _outline(leaf, context)
    teams = context.spell_clause(leaf, "num_teams") or "0"
    if condition := context.spell_clause(leaf, "if"):
        teams = f"{condition} ? {teams} : 1"
    limit = context.spell_clause(leaf, "thread_limit") or "0"
    request = tell(context, "push_num_teams", teams, limit) if {teams, limit} != {"0"} else ""
    return write_block(
        packing, request, write_call("__kmpc_fork_teams", LOCATION, 1, function, arguments)
    )


def _outline(leaf: Leaf, context: Context) -> tuple[str, str, str]:
    """Write the region's function. Give its name, its argument, and the code that makes that."""
    frame = OutlinedFrame(leaf, context, "*__global_tid")
    privates = Privates(leaf, frame.context)
    copies = _copy_in(leaf, frame)
    label, inner = (
        (None, privates.context) if leaf.inner else offer_exit(leaf, "parallel", privates.context)
    )
    body = end_parallel(inner.lower_inner(leaf), label, inner)
    if copies or (privates.reads_written and leaf.name == "parallel"):
        body = join_lines(copies, tell(inner, "barrier"), body)
    parameters = "int32_t *__global_tid, int32_t *__bound_tid, void **__shared"
    frame.define(f"static void {frame.name}({parameters})", privates.surround(body))
    if not frame.slots:
        return frame.name, "(void **)0", frame.salvage()
    arguments = context.make_name("shared")
    packing = f"void *{arguments}[] = {{{', '.join(slot.address for slot in frame.slots)}}};"
    return frame.name, arguments, join_lines(frame.salvage(), packing)


def _copy_in(leaf: Leaf, frame: OutlinedFrame) -> list[str]:
    copies = []
    for symbol in list_variables(leaf, "copyin"):
        own, primary = frame.context.access(symbol), frame.pass_variable(symbol)
        copies.append(write_if(f"&{own} != &{primary}", copy_bytes(own, primary)))
    return copies
