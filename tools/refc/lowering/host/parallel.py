"""`parallel` and `teams`: a region becomes a function, which libomp runs on each thread."""

from __future__ import annotations

from refc.analysis.operands import find_variable
from refc.lowering.code import block, copy_bytes, lines, run, under, when
from refc.lowering.context import Context
from refc.lowering.host.cancellation import end_parallel, offer_exit
from refc.lowering.host.frames import OutlinedFrame
from refc.lowering.host.libomp import LOCATION, enclose, spell_clause, spell_thread, tell
from refc.lowering.host.privates import Privates
from refc.tree import Leaf

_BINDINGS = {"primary": 2, "master": 2, "close": 3, "spread": 4}


def lower_parallel(leaf: Leaf, context: Context) -> str:
    function, arguments, packing = _outline(leaf, context)
    requests = []
    if threads := spell_clause(leaf, "num_threads", context):
        requests.append(tell(context, "push_num_threads", threads))
    if binding := leaf.find("proc_bind"):
        requests.append(tell(context, "push_proc_bind", _BINDINGS[binding.keyword or ""]))
    fork = lines(requests, run("__kmpc_fork_call", LOCATION, 1, function, arguments))
    condition = spell_clause(leaf, "if", context)
    if condition is None:
        return block(packing, fork)
    ids = context.fresh("ids")
    alone = lines(
        f"int32_t {ids}[] = {{{spell_thread(context)}, 0}};",
        enclose(context, "serialized_parallel", run(function, ids, f"{ids} + 1", arguments)),
    )
    return block(packing, f"{under(f'if ({condition})', fork)} else {block(alone)}")


def lower_teams(leaf: Leaf, context: Context) -> str:
    function, arguments, packing = _outline(leaf, context)
    teams = spell_clause(leaf, "num_teams", context) or "0"
    if condition := spell_clause(leaf, "if", context):
        teams = f"{condition} ? {teams} : 1"
    limit = spell_clause(leaf, "thread_limit", context) or "0"
    request = tell(context, "push_num_teams", teams, limit) if {teams, limit} != {"0"} else ""
    return block(packing, request, run("__kmpc_fork_teams", LOCATION, 1, function, arguments))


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
        body = lines(copies, tell(inner, "barrier"), body)
    parameters = "int32_t *__global_tid, int32_t *__bound_tid, void **__shared"
    frame.define(f"static void {frame.name}({parameters})", privates.surround(body))
    if not frame.slots:
        return frame.name, "(void **)0", frame.salvage()
    arguments = context.fresh("shared")
    packing = f"void *{arguments}[] = {{{', '.join(slot.address for slot in frame.slots)}}};"
    return frame.name, arguments, lines(frame.salvage(), packing)


def _copy_in(leaf: Leaf, frame: OutlinedFrame) -> list[str]:
    items = (item for clause in leaf.find_all("copyin") for item in clause.items)
    copies = []
    for symbol in filter(None, (find_variable(leaf.construct, item) for item in items)):
        own, primary = frame.context.access(symbol), frame.pass_variable(symbol)
        copies.append(when(f"&{own} != &{primary}", copy_bytes(own, primary)))
    return copies
