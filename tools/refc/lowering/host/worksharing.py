"""Lower `for`, `distribute`, `loop` and `sections`, whose logical iterations libomp hands out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from refc.analysis.leaves import bind_clause, ends_with_barrier, find_binding
from refc.diagnostics import make_unsupported
from refc.lowering.c_text import join_lines, write_block, write_call, write_if, write_under
from refc.lowering.context import Context, Temporary
from refc.lowering.host.cancellation import is_cancellable, offer_exit, wait_for_team
from refc.lowering.host.doacross import is_doacross, surround_doacross
from refc.lowering.host.libomp import ask, tell
from refc.lowering.host.loop_bodies import lower_simd, run_iterations
from refc.lowering.host.privates import Privates
from refc.lowering.iterations import NUMBER, IterationSpace
from refc.tree import Leaf, Node

_KINDS = {"static": 34, "dynamic": 35, "guided": 36, "runtime": 37, "auto": 38}
_STATIC_CHUNKED, _DISTRIBUTE, _DISTRIBUTE_CHUNKED = 33, 92, 91
_ORDERED_OFFSET, _MONOTONIC, _NONMONOTONIC = 32, 1 << 29, 1 << 30

RunChunk = Callable[[Context, str, str], str]


@dataclass(frozen=True)
class _Schedule:
    code: int
    chunk: str = "1"

    @property
    def is_static(self) -> bool:
        return self.code in (_KINDS["static"], _STATIC_CHUNKED, _DISTRIBUTE, _DISTRIBUTE_CHUNKED)

    @property
    def is_for_teams(self) -> bool:
        return self.code in (_DISTRIBUTE, _DISTRIBUTE_CHUNKED)


@dataclass(frozen=True)
class _TeamChunk:
    """What `distribute` gave a team, for the loop leaf inside it to share out again."""

    space: IterationSpace
    first: Temporary
    stop: Temporary


def lower_loop(leaf: Leaf, context: Context) -> str:
    lowerers = {"teams": lower_distribute, "parallel": lower_for, "thread": lower_simd}
    return lowerers[find_binding(leaf)](leaf, context)


def lower_for(leaf: Leaf, context: Context) -> str:
    given: _TeamChunk | None = context.notes.get(leaf.construct)
    space = given.space if given else IterationSpace(leaf.construct, context)
    count = context.locate(space.count)
    first, stop = (
        (context.locate(given.first), context.locate(given.stop)) if given else ("0", count)
    )
    privates = Privates(leaf, context)
    schedule = _choose_schedule(leaf, context, privates, count)
    is_ordered = leaf.find("ordered") and not is_doacross(leaf)
    ending = tell(context, "dispatch_fini_8u") if is_ordered else ""

    def run_chunk(inner: Context, begin: str, end: str) -> str:
        return run_iterations(leaf, space, privates, inner, begin, end, ending)

    loop, last = _share(leaf, privates, schedule, (first, stop, count), run_chunk)
    if is_doacross(leaf):
        loop = surround_doacross(space, context, loop)
    results = join_lines(privates.copy_out, space.finish(context, privates.counters))
    bounds = [operand for each in space.nest.loops for operand in each.operands]
    if chunk := bind_clause(leaf, "schedule"):
        bounds.append(chunk)
    is_racing = any(node.uses(symbol) for node in bounds for symbol in privates.written)
    setup = [] if given else space.setup
    return _finish_team_work(
        leaf, context, privates, setup, loop, write_if(last, results), is_racing=is_racing
    )


def lower_distribute(leaf: Leaf, context: Context) -> str:
    space, privates = IterationSpace(leaf.construct, context), Privates(leaf, context)
    refuse_conditional(leaf, privates)
    chunk = context.spell_clause(leaf, "dist_schedule")
    schedule = _Schedule(_DISTRIBUTE_CHUNKED, chunk) if chunk else _Schedule(_DISTRIBUTE)
    is_composite = leaf.inner is not None and leaf.inner.name != "simd"

    def run_chunk(inner: Context, begin: str, end: str) -> str:
        if not is_composite:
            return run_iterations(leaf, space, privates, inner, begin, end)
        given = _TeamChunk(
            space, inner.make_temporary("first", NUMBER), inner.make_temporary("stop", NUMBER)
        )
        limits = inner.define(given.first, begin), inner.define(given.stop, end)
        return join_lines(limits, inner.note(leaf.construct, given).lower_inner(leaf))

    count = space.count.name
    loop, last = _share(leaf, privates, schedule, ("0", count, count), run_chunk)
    results = write_if(last, privates.copy_out, space.finish(context, privates.counters))
    return write_block(
        space.setup, privates.setup, loop, results, privates.combine(), privates.release
    )


def refuse_conditional(leaf: Leaf, privates: Privates) -> None:
    if privates.is_conditional:
        message = f"'{leaf.name}' can't find the last assignment to a variable"
        raise make_unsupported("conditional lastprivate", message, leaf.token)


def lower_sections(leaf: Leaf, context: Context) -> str:
    body = leaf.construct.body
    assert body
    marked = [
        child for child in body.children if child.construct and child.construct.name == "section"
    ]
    leading = [child for child in body.children if child not in marked]
    if leading:  # The first section needs no directive.
        marked.insert(
            0, Node("block", "", leading, body.tokens, leading[0].first, leading[-1].last)
        )
    privates, number = Privates(leaf, context), context.make_name("section")

    def guard(node: Node) -> Callable[[Context], str]:
        return lambda inner: write_under(
            f"if ({number} == {marked.index(node)})", inner.print(node)
        )

    def run_chunk(inner: Context, begin: str, end: str) -> str:
        header = f"for ({NUMBER.name} {number} = {begin}; {number} < {end}; {number}++)"
        text = inner.replace_all({node: guard(node) for node in marked}).print(body)
        return write_under(header, privates.begin_iteration(number), text)

    count = str(len(marked))
    loop, last = _share(leaf, privates, _Schedule(_KINDS["static"]), ("0", count, count), run_chunk)
    return _finish_team_work(leaf, context, privates, [], loop, write_if(last, privates.copy_out))


def _choose_schedule(leaf: Leaf, context: Context, privates: Privates, count: str) -> _Schedule:
    if any(copy.reduction.modifier == "inscan" for copy in privates.reductions):
        return _Schedule(_STATIC_CHUNKED, count)  # One thread runs a scan, in order.
    kind = leaf.schedule.kind if leaf.schedule else "static"
    order = leaf.find("order")
    if order and order.find_word("order-modifier") != "unconstrained":
        kind = "static"  # Loops of the same length must give each thread the same iterations.
    chunk = context.spell_clause(leaf, "schedule")
    code = _STATIC_CHUNKED if chunk and kind == "static" else _KINDS[kind]
    if leaf.find("ordered") and not is_doacross(leaf):
        code += _ORDERED_OFFSET
    elif kind != "static":
        is_free = leaf.schedule and "nonmonotonic" in leaf.schedule.modifiers
        is_free = is_free and not (privates.is_conditional or privates.has_results)
        code |= _NONMONOTONIC if is_free else _MONOTONIC
    return _Schedule(code, chunk or "1")


def _share(
    leaf: Leaf,
    privates: Privates,
    schedule: _Schedule,
    limits: tuple[str, str, str],
    run_chunk: RunChunk,
) -> tuple[str, str]:
    """Run this thread's chunks of `first` to `stop`. Also name a flag: it ran the last of all."""
    first, stop, count = limits
    label, context = offer_exit(leaf, leaf.name, privates.context)
    hints = ("begin", "final", "end", "stride", "last", "ignored", "skips")
    lower, upper, end, stride, last, ignored, skips = map(context.make_name, hints)
    chunk = [
        f"{NUMBER.name} {end} = {upper} < {stop} ? {upper} + 1 : {stop};",
        run_chunk(context, lower, end),
        f"{last} |= {end} == {count};" if privates.has_results else "",
    ]
    if label:  # libomp hands out all the chunks of a cancelled loop, and waits until it has.
        chunk = [
            f"if ({skips}) continue;",
            write_block(chunk),
            "continue;",
            f"{label}: {skips} = 1;",
        ]
    outputs = (f"&{ignored}", f"&{lower}", f"&{upper}", f"&{stride}")
    size = context.make_name("chunk")
    if schedule.is_static:
        start = tell(context, "for_static_init_8u", schedule.code, *outputs, 1, size)
        end_loop = tell(context, "for_static_fini")
        if schedule.is_for_teams:  # libomp would look for a league where there may be none.
            start, end_loop = (
                write_if("rex_count_teams() > 1", text) for text in (start, end_loop)
            )
        test, step = (
            f"{lower} < {stop} && {lower} <= {upper}",
            f"{lower} += {stride}, {upper} += {stride}",
        )
        loop = join_lines(start, write_under(f"for (; {test}; {step})", chunk), end_loop)
    else:
        start = tell(context, "dispatch_init_8u", schedule.code, lower, upper, 1, size)
        loop = join_lines(
            start, write_under(f"while ({ask(context, 'dispatch_next_8u', *outputs)})", chunk)
        )
    loop = write_if(
        f"{first} < {stop}",
        f"{NUMBER.name} {lower} = {first}, {upper} = {stop} - 1;",
        f"int64_t {stride} = {stop}, {size} = {schedule.chunk};",
        f"int32_t {ignored} = 0{f', {skips} = 0' if label else ''};",
        loop,
    )
    return join_lines(
        f"int {last} = 0;" if privates.has_results else "", privates.admit_tasks(loop)
    ), last


def _finish_team_work(
    leaf: Leaf,
    context: Context,
    privates: Privates,
    setup: list[str],
    loop: str,
    results: str,
    *,
    is_racing: bool = False,
) -> str:
    """Put the set-up, the results and the barriers around a shared loop.

    It `is_racing` if one thread could write a result while another still reads the original.
    """
    is_cancelled = is_cancellable(leaf.construct, leaf.name)
    waits = is_cancelled or ends_with_barrier(leaf)
    return write_block(
        setup,
        privates.setup,
        tell(context, "barrier") if is_racing or privates.reads_written else "",
        loop,
        results,
        privates.copy_out_conditional(in_team=True),
        privates.combine(),
        privates.release,
        write_call("rex_end_cancellable_loop", context.frame.thread) if is_cancelled else "",
        wait_for_team(context) if waits else "",
    )
