"""Lower `ordered` with dependences. Iterations wait for each other by their logical indices."""

from __future__ import annotations

from refc.diagnostics import make_error
from refc.directives import Clause, Expression
from refc.lowering.c_text import join_lines, write_block, write_if
from refc.lowering.context import Context
from refc.lowering.host.libomp import tell
from refc.lowering.iterations import Iteration, IterationSpace, spell_stride
from refc.tree import Leaf

CURRENT_ITERATION = "iteration"  # The key of a note.


def is_doacross(loop: Leaf) -> bool:
    """Whether a loop has `ordered(n)`, or, as OpenMP 6.0 allows, `ordered` and dependences."""
    clause, body = loop.find("ordered"), loop.construct.body
    assert body
    if clause is None:
        return False
    inner = (node.construct for node in body.walk(into_directives=False) if node.construct)
    return bool(clause.expression) or any(c.name == "ordered" and not c.body for c in inner)


def surround_doacross(space: IterationSpace, context: Context, loop: str) -> str:
    counts = [context.locate(bounds.count) for bounds in space.bounds.values()]
    if len(counts) != len(space.nest.levels) or space.nest.transformations:
        message = "'ordered(n)' needs rectangular loops that no directive transforms"
        raise make_error(message, space.nest.loops[0].node.token)
    table = context.make_name("dimensions")
    dimensions = ", ".join(f"{{0, rex_max({count} - 1, 0), 1}}" for count in counts)
    return join_lines(
        f"struct rex_loop_range {table}[] = {{{dimensions}}};",
        tell(context, "doacross_init", len(counts), table),
        loop,
        tell(context, "doacross_fini"),
    )


def lower_doacross(leaf: Leaf, context: Context) -> str:
    at: Iteration = context.notes[CURRENT_ITERATION]
    return write_block(_lower_dependence(leaf, clause, at, context) for clause in leaf.clauses)


def _lower_dependence(leaf: Leaf, clause: Clause, at: Iteration, context: Context) -> str:
    vector, indices = context.make_name("vector"), [f"(int64_t)({i})" for i in at.indices.values()]
    if clause.find_word("dependence-type") == "source":
        declaration = f"int64_t {vector}[] = {{{', '.join(indices)}}};"
        return join_lines(declaration, tell(context, "doacross_post", vector))
    if "omp_cur_iteration" in clause.expressions[0].names:
        tests, indices = _step_back(indices, at, context)
    else:
        tests, indices = _shift(leaf, clause.expressions, indices, at, context)
    declaration = f"int64_t {vector}[] = {{{', '.join(indices)}}};"
    return write_if(" && ".join(tests) or "1", declaration, tell(context, "doacross_wait", vector))


def _step_back(indices: list[str], at: Iteration, context: Context) -> tuple[list[str], list[str]]:
    """Spell the indices of the logical iteration before this one, and a test that there is one."""
    counts = [context.locate(at.bounds[level.loop].count) for level in at.indices if level.loop]
    earlier = []
    for depth, (index, count) in enumerate(zip(indices, counts, strict=True)):
        borrows = " && ".join(f"!{inner}" for inner in indices[depth + 1 :]) or "1"
        earlier.append(f"{borrows} ? ({index} + {count} - 1) % {count} : {index}")
    return [f"({' || '.join(indices)})"], earlier


def _shift(
    leaf: Leaf, sink: tuple[Expression, ...], indices: list[str], at: Iteration, context: Context
) -> tuple[list[str], list[str]]:
    """Spell the indices of a sink, and tests that it doesn't fall between two iterations.

    libomp itself ignores a sink outside the loops.
    """
    loops = [level.loop for level in at.indices if level.loop]
    tests, shifted = [], []
    for loop, part, index in zip(loops, sink, indices, strict=True):
        if part.kind == "name":
            shifted.append(index)
            continue
        offset = context.bind({loop.counter: "0L"}).spell_expression(leaf, part)
        stride = f"(int64_t){spell_stride(at.bounds[loop].stride, context)}"
        tests.append(f"(int64_t){offset} % {stride} == 0")
        shifted.append(f"{index} {'+' if loop.increases else '-'} (int64_t){offset} / {stride}")
    return tests, shifted
