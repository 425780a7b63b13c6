"""Lower the constructs that stay in place between calls of libomp, such as `single`."""

from __future__ import annotations

from refc.analysis.leaves import list_variables, orders_only_lanes
from refc.lowering.c_text import (
    copy_bytes,
    join_lines,
    spell_call,
    write_block,
    write_call,
    write_if,
)
from refc.lowering.context import Context
from refc.lowering.frame import LOCATION
from refc.lowering.host.cancellation import wait_for_team
from refc.lowering.host.doacross import lower_doacross
from refc.lowering.host.libomp import (
    ask,
    enclose,
    hold_lock,
    tell,
)
from refc.lowering.host.privates import Privates
from refc.tree import Leaf


def lower_single(leaf: Leaf, context: Context) -> str:
    privates, chosen = Privates(leaf, context), context.make_name("chosen")
    body = privates.surround(privates.context.lower_inner(leaf))
    return write_block(
        f"int {chosen} = {ask(context, 'single')};",
        write_if(chosen, body, tell(context, "end_single")),
        _copy_to_team(leaf, context, chosen),
        "" if leaf.find("nowait") else wait_for_team(context),
    )


def _copy_to_team(leaf: Leaf, context: Context, chosen: str) -> str:
    variables = [context.access(symbol) for symbol in list_variables(leaf, "copyprivate")]
    if not variables:
        return ""
    own, source = context.make_name("own"), context.make_name("source")
    copies = (
        copy_bytes(variable, f"*(char *){source}[{index}]")
        for index, variable in enumerate(variables)
    )
    return join_lines(
        f"void *{own}[] = {{{', '.join(f'(void *)&{variable}' for variable in variables)}}};",
        f"void **{source} = {spell_call('rex_broadcast', context.frame.thread, own, chosen)};",
        write_if(f"!{chosen}", copies),
    )


def lower_scope(leaf: Leaf, context: Context) -> str:
    privates = Privates(leaf, context)
    body = privates.context.lower_inner(leaf)
    start = tell(context, "barrier") if privates.reads_written else ""
    end = "" if leaf.find("nowait") else wait_for_team(context)
    return write_block(privates.surround(join_lines(start, body)), end)


def lower_masked(leaf: Leaf, context: Context) -> str:
    """Lower `masked` or `master`."""
    filters = [context.spell_clause(leaf, "filter") or 0] if leaf.name == "masked" else []
    body = context.lower_inner(leaf)
    return write_block(
        write_if(ask(context, leaf.name, *filters), body, tell(context, f"end_{leaf.name}"))
    )


def lower_critical(leaf: Leaf, context: Context) -> str:
    lock = f"critical_{leaf.construct.directive.argument_name}"
    return write_block(hold_lock(context, lock, context.lower_inner(leaf)))


def lower_ordered(leaf: Leaf, context: Context) -> str:
    if leaf.construct.body is None:
        return lower_doacross(leaf, context)
    body = context.lower_inner(leaf)
    return write_block(body if orders_only_lanes(leaf) else enclose(context, "ordered", body))


def lower_barrier(leaf: Leaf, context: Context) -> str:
    return wait_for_team(context)


def lower_flush(leaf: Leaf, context: Context) -> str:
    return write_call("__kmpc_flush", LOCATION)


def lower_error(leaf: Leaf, context: Context) -> str:
    words = {clause.keyword for clause in leaf.clauses}
    if "execution" not in words:
        return ""
    message = context.spell_clause(leaf, "message") or "0"
    return write_call("__kmpc_error", LOCATION, 1 if "warning" in words else 2, message)


def lower_plain(leaf: Leaf, context: Context) -> str:
    """Lower a directive that changes nothing in what its statement does."""
    return write_block(context.lower_inner(leaf)) if leaf.construct.body else ""
