"""Write what one thread does with a range of iterations, and the loops that it runs whole."""

from __future__ import annotations

from refc.analysis.loops import read_count
from refc.lowering.c_text import join_lines, write_block, write_if
from refc.lowering.context import Context
from refc.lowering.host.doacross import CURRENT_ITERATION
from refc.lowering.host.privates import Privates, list_leaves
from refc.lowering.iterations import Iteration, IterationSpace
from refc.tree import Leaf

_SCAN = "scan"  # The key of a note: the code between a scan's two phases.


def run_iterations(
    leaf: Leaf,
    space: IterationSpace,
    privates: Privates,
    context: Context,
    first: str,
    stop: str,
    ending: str = "",
) -> str:
    def write_body(at: Iteration) -> str:
        before, between, after = _split_scan(leaf, privates, at.context)
        inner = at.context.note(CURRENT_ITERATION, at).note(_SCAN, between)
        body = space.print_body(inner, must_end=bool(after or ending))
        return join_lines(privates.begin_iteration(at.number), before, body, after, ending)

    return space.run(context, first, stop, write_body, _write_simd_pragma(leaf, privates, context))


def _split_scan(leaf: Leaf, privates: Privates, context: Context) -> tuple[str, str, str]:
    """Write the code before, between and after a scan's phases. The original holds the total."""
    copies = [copy for copy in privates.reductions if copy.reduction.modifier == "inscan"]
    reset = join_lines(copy.initialise(context) for copy in copies)
    add = join_lines(copy.combine(context) for copy in copies)
    load = join_lines(copy.load(context) for copy in copies)
    scans = (child for child in leaf.construct.children if child.name == "scan")
    if any(scan.directive.find("inclusive") for scan in scans):
        return reset, join_lines(add, load), ""
    return load, reset, add


def lower_scan(leaf: Leaf, context: Context) -> str:
    return write_block(context.notes[_SCAN])


def _write_simd_pragma(leaf: Leaf, privates: Privates, context: Context) -> str:
    """Leave the loop to the back end's vectoriser, if `private` and `reduction` say it all.

    Running the iterations in order is always right.
    """
    simd = list_leaves(leaf)[-1]
    construct = leaf.construct
    if simd.name != "simd" or construct.children or simd.find("if") or leaf.find("ordered"):
        return ""
    clauses = [
        f"{clause.name}({read_count(construct, clause.expression, clause.name)})"
        for clause in simd.clauses
        if clause.name in ("safelen", "simdlen") and clause.expression
    ]
    reductions = {copy.reduction.symbol: copy.reduction for copy in privates.reductions}
    for symbol in (symbol for symbol in simd.attributes if symbol not in construct.counters):
        name, reduction = context.access(symbol), reductions.get(symbol)
        if not name.isidentifier():
            return ""
        if simd.list_kinds(symbol) == {"private"}:
            clauses.append(f"private({name})")
        elif reduction and reduction.is_single and reduction.operator in ("+", "*", "min", "max"):
            clauses.append(f"reduction({reduction.operator}: {name})")
        else:
            return ""
    return " ".join(["#pragma omp simd", *clauses])


def lower_simd(leaf: Leaf, context: Context) -> str:
    space, privates = IterationSpace(leaf.construct, context), Privates(leaf, context)
    count = space.count.name
    return write_block(
        space.setup,
        privates.setup,
        run_iterations(leaf, space, privates, privates.context, "0", count),
        write_if(count, privates.copy_out),
        space.finish(context, privates.counters),
        privates.copy_out_conditional(in_team=False),
        privates.combine(is_alone=leaf.name == "simd"),
        privates.release,
    )


def lower_tile(leaf: Leaf, context: Context) -> str:
    construct = leaf.construct
    space = IterationSpace(construct, context)
    counters = (loop.counter for loop in space.nest.loops if not construct.declares(loop.counter))
    return write_block(
        space.setup,
        space.run(context, "0", space.count.name, lambda at: space.print_body(at.context)),
        space.finish(context, {counter: context.access(counter) for counter in counters}),
    )
