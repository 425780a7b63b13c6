"""Lower the directives inside device code.

A task runs at once, on the thread that meets it, so nothing has to wait for one. A parallel region
gets the block's threads only where they are in step (see `statements`); in another parallel
region, a task or a function it has one thread.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable

from refc.analysis.leaves import (
    bind_clause,
    ends_with_barrier,
    find_binding,
    find_unclaimed_statement,
    list_variables,
    orders_only_lanes,
)
from refc.diagnostics import make_unsupported
from refc.frontend import types
from refc.lowering.device.atomics import lower_atomic
from refc.lowering.device.cuda_text import Lines, govern, write_block
from refc.lowering.device.effects import find_effects
from refc.lowering.device.expressions import PREFIX
from refc.lowering.device.loops import LoopWriter, Space, measure_space, repeat_chunks, spell_chunk
from refc.lowering.device.privates import DevicePrivates
from refc.lowering.device.regions import (
    is_dealt_singly,
    is_for_one_thread,
    list_forks,
    list_leaves_from,
)
from refc.lowering.device.statements import Printer
from refc.tree import Leaf, Node

# A device has no cancellation, and its tasks are done already.
_WITHOUT_EFFECT = (
    *("taskwait", "taskyield", "cancel", "cancellation point"),
    *("allocate", "declare reduction"),
)
_WITHOUT_OWN_CODE = ("taskgroup", "assume", "unroll", "section", "nothing")


def lower(printer: Printer, leaf: Leaf) -> Lines:
    """Lower a leaf, with all that it governs, to one statement."""
    lines = _lower_leaf(printer, leaf)
    if statement := find_unclaimed_statement(leaf):
        rest = printer.derive_alone().print_statement(statement)
        return write_block([*lines, *printer.run_once(rest)])
    return lines


def _lower_leaf(printer: Printer, leaf: Leaf) -> Lines:
    if leaf.name in _WITHOUT_EFFECT:
        return []
    if printer.is_in_step and not list_forks(leaf):
        return printer.run_once(_lower_leaf(printer.derive_alone(), leaf))
    if leaf.name in _WITHOUT_OWN_CODE:
        return lower_inner(printer, leaf)
    if leaf.name not in _LOWERERS:
        raise make_unsupported(
            "device construct", f"'{leaf.name}' can't run on the device", leaf.token
        )
    return _LOWERERS[leaf.name](printer, leaf)


def lower_inner(printer: Printer, leaf: Leaf) -> Lines:
    if leaf.inner:
        return lower(printer.derive(), leaf.inner)
    return printer.print_statement(leaf.construct.body) if leaf.construct.body else []


def _spell_clause(printer: Printer, leaf: Leaf, name: str) -> str:
    value = bind_clause(leaf, name)
    return printer.print_expression(value, PREFIX) if value else ""


def _lower_with_privates(printer: Printer, leaf: Leaf, team: str = "") -> Lines:
    inner = printer.derive()
    privates = DevicePrivates(inner, [leaf], team)
    return write_block([*privates.begin, *lower_inner(inner, leaf), *privates.end])


def _end_worksharing(printer: Printer, leaf: Leaf, lines: Lines) -> Lines:
    if not ends_with_barrier(leaf):
        return lines
    return write_block([*lines, f"rex_barrier({printer.context});"])


# Teams and threads


def _lower_parallel(
    printer: Printer, leaf: Leaf, inside: Callable[[Printer], Lines] | None = None
) -> Lines:
    inner, outer = printer.derive_alone(), printer.context
    inner.context = team = printer.file.make_name("__rex_team")
    inner.ordered = ""
    privates = DevicePrivates(inner, [leaf], team)
    body = [
        *privates.begin,
        *(inside(inner) if inside else lower_inner(inner, leaf)),
        *privates.end,
    ]
    if not printer.is_in_step:
        return write_block([f"rex_context {team} = rex_fork_alone({outer});", *body])
    assert printer.region
    sets_threads = printer.region.may_call("omp_set_num_threads")
    lines = [f"{outer}.next_threads = rex_broadcast({outer}.next_threads);"] if sets_threads else []
    request, condition = (
        _spell_clause(printer, leaf, "num_threads"),
        _spell_clause(printer, leaf, "if"),
    )
    # The launch has already taken the clauses of the target's own directive into account.
    if leaf.construct is printer.region.leaf.construct or not (
        request or condition or sets_threads
    ):
        lines += [
            "__syncthreads();",
            *write_block([f"rex_context {team} = rex_fork({outer}, blockDim.x);", *body]),
        ]
    else:
        request = request or f"{outer}.next_threads"
        request = f"{condition} ? {request} : 1" if condition else request
        lines.append(f"int {team}_size = rex_gather_team(threadIdx.x ? 0 : {request});")
        fork = f"rex_context {team} = rex_fork({outer}, {team}_size);"
        lines += write_block([fork, *body], f"if (threadIdx.x < {team}_size)")
    return write_block([*lines, "__syncthreads();"])


def _lower_masked(printer: Printer, leaf: Leaf) -> Lines:
    chosen = _spell_clause(printer, leaf, "filter") or "0"
    return write_block(
        govern(f"if ({printer.context}.thread == {chosen})", lower_inner(printer, leaf))
    )


def _lower_single(printer: Printer, leaf: Leaf) -> Lines:
    team = printer.context
    lines = govern(f"if ({team}.thread == 0)", _lower_with_privates(printer, leaf))
    for symbol in list_variables(leaf, "copyprivate"):
        size, variable = (
            printer.measure(symbol.type, leaf.token),
            printer.access(symbol, leaf.token),
        )
        address = variable if types.is_array(symbol.type) else f"&{variable}"
        lines.append(f"rex_copy_private({team}, (void *){address}, {size});")
    return _end_worksharing(printer, leaf, write_block(lines))


def _lower_sections(printer: Printer, leaf: Leaf) -> Lines:
    assert leaf.construct.body
    team, inner = printer.context, printer.derive()
    privates = DevicePrivates(inner, [leaf], team)
    sections: list[list[Node]] = []
    for item in leaf.construct.body.children:
        if not sections or (item.construct and item.construct.name == "section"):
            sections.append([])
        sections[-1].append(item)
    lines = [*privates.begin, *([f"rex_barrier({team});"] if privates.reads_what_it_writes else [])]
    for number, items in enumerate(sections):
        thread = 0 if is_for_one_thread(leaf.construct) else f"{number} % {team}.threads"
        last = privates.last if items is sections[-1] else []
        body = [*write_block(inner.derive().print_items(items)), *last]
        lines += write_block(body, f"if ({team}.thread == {thread})")
    return _end_worksharing(printer, leaf, write_block([*lines, *privates.end]))


def _lower_scope(printer: Printer, leaf: Leaf) -> Lines:
    return _end_worksharing(printer, leaf, _lower_with_privates(printer, leaf, printer.context))


def _lower_task(printer: Printer, leaf: Leaf) -> Lines:
    if leaf.find("detach"):
        raise make_unsupported("device clause", "a device's task can't be detached", leaf.token)
    return _lower_with_privates(printer, leaf)


# Synchronisation


def _lower_critical(printer: Printer, leaf: Leaf) -> Lines:
    name = leaf.construct.directive.argument_name
    lock = f"rex_critical_lock<{zlib.crc32(name.encode())}>()"
    return write_block(
        [f"rex_acquire({lock});", *lower_inner(printer, leaf), f"rex_release({lock});"]
    )


def _lower_ordered(printer: Printer, leaf: Leaf) -> Lines:
    loop = next((outer.construct for outer in leaf.list_enclosing() if outer.name == "for"), None)
    if orders_only_lanes(leaf) or (loop and is_for_one_thread(loop)):
        return lower_inner(printer, leaf)
    if not leaf.construct.body or not printer.ordered:
        message = "on the device, 'ordered' must be a block in the text of its loop"
        raise make_unsupported("device construct", message, leaf.token)
    return write_block([f"rex_await_turn({printer.ordered});", *lower_inner(printer, leaf)])


# Loops


def _lower_for(
    printer: Printer, leaf: Leaf, space: Space | None = None, part: tuple[str, str] | None = None
) -> Lines:
    """Share a loop, or the `part` of it that `distribute` gave this team, among the threads."""
    team = printer.context
    writer = LoopWriter(printer, list_leaves_from(leaf), team, space)
    first, limit = part or ("0", writer.total)
    schedule = leaf.find("schedule")

    def share() -> Lines:
        if is_dealt_singly(leaf):
            return writer.walk(f"{first} + {team}.thread", limit, f"{team}.threads")
        assert schedule
        arguments = (
            first,
            limit,
            spell_chunk(printer, leaf, schedule),
            f"{team}.thread",
            f"{team}.threads",
        )
        return repeat_chunks(printer, arguments, lambda begin, end: writer.walk(begin, end, "1"))

    return _end_worksharing(printer, leaf, writer.write(share))


def _lower_distribute(printer: Printer, leaf: Leaf) -> Lines:
    schedule = leaf.find("dist_schedule")
    chunk = spell_chunk(printer, leaf, schedule) if schedule else "0"

    def deal_out(total: str, run: Callable[[str, str], Lines]) -> Lines:
        return repeat_chunks(printer, ("0", total, chunk, "blockIdx.x", "gridDim.x"), run)

    fork = leaf.inner
    if fork and fork.name == "parallel" and (loop := fork.inner):
        # The threads' copies are made from the originals, and go straight back to them.
        space = measure_space(printer, leaf)

        def run_part(begin: str, end: str) -> Lines:
            return _lower_parallel(
                printer, fork, lambda inner: _lower_for(inner, loop, space, (begin, end))
            )

        return write_block([*space.set_up, *deal_out(space.total, run_part)])
    writer = LoopWriter(printer, list_leaves_from(leaf))
    if not schedule:
        return writer.write(lambda: writer.walk("blockIdx.x", writer.total, "gridDim.x"))
    return writer.write(
        lambda: deal_out(writer.total, lambda begin, end: writer.walk(begin, end, "1"))
    )


def _lower_in_order(printer: Printer, leaf: Leaf) -> Lines:
    """Lower a loop that one thread runs: `simd`, `taskloop`, or `loop` bound to the thread."""
    assert leaf.construct.body
    if leaf.find("grainsize") or leaf.find("num_tasks"):
        effects = find_effects(leaf.construct.body)
        if any(effects.changes(symbol) for symbol, _ in leaf.list_attributes("firstprivate")):
            message = "the device makes one task of a taskloop, whose copies the loop would show"
            raise make_unsupported("device clause", message, leaf.token)
    writer = LoopWriter(printer, list_leaves_from(leaf))
    return writer.write(lambda: writer.walk("0", writer.total, "1"))


def _lower_loop(printer: Printer, leaf: Leaf) -> Lines:
    lowerers = {"teams": _lower_distribute, "parallel": _lower_for, "thread": _lower_in_order}
    return lowerers[find_binding(leaf)](printer, leaf)


_LOWERERS: dict[str, Callable[[Printer, Leaf], Lines]] = {
    "teams": _lower_with_privates,
    "parallel": _lower_parallel,
    "master": _lower_masked,
    "masked": _lower_masked,
    "single": _lower_single,
    "sections": _lower_sections,
    "scope": _lower_scope,
    "task": _lower_task,
    "barrier": lambda printer, _: [f"rex_barrier({printer.context});"],
    "flush": lambda *_: ["__threadfence();"],
    "critical": _lower_critical,
    "ordered": _lower_ordered,
    "atomic": lower_atomic,
    "for": _lower_for,
    "distribute": _lower_distribute,
    "simd": _lower_in_order,
    "taskloop": _lower_in_order,
    "loop": _lower_loop,
}
