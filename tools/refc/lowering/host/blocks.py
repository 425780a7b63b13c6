"""Constructs that stay in place, between calls of libomp: `single`, `critical` and their like."""

from __future__ import annotations

from refc.analysis.operands import find_variable
from refc.lowering.code import block, call, copy_bytes, lines, run, when
from refc.lowering.context import Context
from refc.lowering.host.cancellation import wait_for_team
from refc.lowering.host.doacross import lower_doacross
from refc.lowering.host.libomp import (
    LOCATION,
    ask,
    enclose,
    spell_clause,
    spell_thread,
    tell,
    under_lock,
)
from refc.lowering.host.privates import Privates
from refc.tree import Leaf


def lower_single(leaf: Leaf, context: Context) -> str:
    privates, chosen = Privates(leaf, context), context.fresh("chosen")
    body = privates.surround(privates.context.lower_inner(leaf))
    return block(
        f"int {chosen} = {ask(context, 'single')};",
        when(chosen, body, tell(context, "end_single")),
        _copy_to_team(leaf, context, chosen),
        "" if leaf.find("nowait") else wait_for_team(context),
    )


def _copy_to_team(leaf: Leaf, context: Context, chosen: str) -> str:
    items = (item for clause in leaf.find_all("copyprivate") for item in clause.items)
    symbols = filter(None, (find_variable(leaf.construct, item) for item in items))
    variables = [context.access(symbol) for symbol in symbols]
    if not variables:
        return ""
    own, source = context.fresh("own"), context.fresh("source")
    copies = (
        copy_bytes(variable, f"*(char *){source}[{index}]")
        for index, variable in enumerate(variables)
    )
    return lines(
        f"void *{own}[] = {{{', '.join(f'(void *)&{variable}' for variable in variables)}}};",
        f"void **{source} = {call('rex_broadcast', spell_thread(context), own, chosen)};",
        when(f"!{chosen}", copies),
    )


def lower_scope(leaf: Leaf, context: Context) -> str:
    privates = Privates(leaf, context)
    body = privates.context.lower_inner(leaf)
    start = tell(context, "barrier") if privates.reads_written else ""
    end = "" if leaf.find("nowait") else wait_for_team(context)
    return block(privates.surround(lines(start, body)), end)


def lower_masked(leaf: Leaf, context: Context) -> str:
    """Also `master`."""
    filters = [spell_clause(leaf, "filter", context) or 0] if leaf.name == "masked" else []
    body = context.lower_inner(leaf)
    return block(when(ask(context, leaf.name, *filters), body, tell(context, f"end_{leaf.name}")))


def lower_critical(leaf: Leaf, context: Context) -> str:
    argument = leaf.construct.directive.argument
    lock = f"critical_{argument.keyword if argument else ''}"
    return block(under_lock(context, lock, context.lower_inner(leaf)))


def lower_ordered(leaf: Leaf, context: Context) -> str:
    if leaf.construct.body is None:
        return lower_doacross(leaf, context)
    body = context.lower_inner(leaf)
    is_for_threads = leaf.find("threads") or not leaf.find("simd")
    return block(enclose(context, "ordered", body) if is_for_threads else body)


def lower_barrier(leaf: Leaf, context: Context) -> str:
    return wait_for_team(context)


def lower_flush(leaf: Leaf, context: Context) -> str:
    return run("__kmpc_flush", LOCATION)


def lower_error(leaf: Leaf, context: Context) -> str:
    words = {clause.keyword for clause in leaf.clauses}
    if "execution" not in words:
        return ""
    message = spell_clause(leaf, "message", context) or "0"
    return run("__kmpc_error", LOCATION, 1 if "warning" in words else 2, message)


def lower_plain(leaf: Leaf, context: Context) -> str:
    """A directive that changes nothing in what its statement does."""
    return block(context.lower_inner(leaf)) if leaf.construct.body else ""
