"""Run a loop nest as logical iterations, numbered from 0, so that one code path serves every loop.

Counts are unsigned 64-bit numbers and are computed without overflow. A counter is declared anew in
each iteration, from its number. A tile always has its full size: what falls outside is skipped.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from refc.diagnostics import CompileError, make_unsupported
from refc.frontend import types
from refc.frontend.expressions import evaluate, find_type
from refc.frontend.tokens import OTHER_PRAGMA
from refc.lowering.c_text import join_lines, write_if, write_under
from refc.lowering.context import Context, Rewrite, Temporary
from refc.tree import CanonicalLoop, Construct, Level, Node, Scalar, Symbol

NUMBER = Scalar("unsigned long long")


@dataclass(frozen=True)
class Bounds:
    lower: Temporary
    stride: Temporary | int  # Positive, whichever way the loop runs.
    count: Temporary


@dataclass(frozen=True)
class Iteration:
    """A point inside the generated loops."""

    context: Context
    number: str = "0"  # Among the iterations that the directive shares out.
    bounds: Mapping[CanonicalLoop, Bounds] = field(default_factory=dict)
    indices: Mapping[Level, str] = field(default_factory=dict)


Body = Callable[[Iteration], str]


class IterationSpace:
    def __init__(self, construct: Construct, context: Context):
        """`setup` must stand where `context` does."""
        assert construct.nest
        self._construct, self.nest = construct, construct.nest
        self._shared = self.nest.levels[: self.nest.collapsed]
        self._sizes: dict[Level, Temporary] = {}  # Of a tile, by the level that it cuts.
        self.setup: list[str] = []
        self.bounds: dict[CanonicalLoop, Bounds] = {}  # Of loops that depend on no other.
        for loop in self.nest.loops:
            if not self._depends_on_counters(loop):
                self.bounds[loop] = _measure(loop, context, self.setup)
        start = Iteration(context, bounds=self.bounds)
        for level in self.nest.levels:
            self._measure_tiles(level, start)
        self.count = context.make_temporary("count", NUMBER)
        self._is_rectangular = all(_find_loop(level) in self.bounds for level in self._shared)
        if self._is_rectangular:
            self.setup.append(context.define(self.count, self._count_rectangle(start)))
        elif any(level.whole for level in self._shared):
            raise self._decline_tiling()
        else:
            self.setup.append(context.define(self.count, "0"))
            self.setup.append(self._walk(self._shared, start, self.count.name, "", lambda *_: ""))

    def _depends_on_counters(self, loop: CanonicalLoop) -> bool:
        counters = self._construct.counters
        return any(loop.lower.uses(counter) or loop.upper.uses(counter) for counter in counters)

    def _decline_tiling(self) -> CompileError:
        message = "a transformed loop's bounds depend on another loop of its nest"
        return make_unsupported("loop transformation", message, self._construct.token)

    def _measure_tiles(self, level: Level, at: Iteration) -> None:
        if level.whole is None or level.whole in self._sizes:
            return
        if _find_loop(level) not in self.bounds:
            raise self._decline_tiling()
        self._measure_tiles(level.whole, at)
        context, whole = at.context, self._spell_count(level.whole, at)
        size = context.spell_operand(level.size) if isinstance(level.size, Node) else level.size
        self._sizes[level.whole] = tile = context.make_temporary("tile", NUMBER)
        self.setup.append(context.define(tile, f"rex_max(rex_min({size}, {whole}), 1)"))

    def _spell_count(self, level: Level, at: Iteration) -> str:
        if level.whole is None:
            return at.context.locate(at.bounds[_find_loop(level)].count)
        size = at.context.locate(self._sizes[level.whole])
        whole = self._spell_count(level.whole, at)
        return size if level.part == "tile" else f"(({whole} + {size} - 1) / {size})"

    def _spell_last_index(self, level: Level, at: Iteration) -> str:
        if level.whole is None:
            return f"({self._spell_count(level, at)} - 1)"
        sign = "%" if level.part == "tile" else "/"
        return f"({self._spell_last_index(level.whole, at)} {sign} {self._sizes[level.whole].name})"

    def _count_rectangle(self, at: Iteration) -> str:
        counts = [self._spell_count(level, at) for level in self._shared]
        if not any(level.whole for level in self._shared):
            return " * ".join(counts)
        # The count ends at the last iteration that runs, since its thread copies results out.
        last = "0"
        for level, count in zip(self._shared, counts, strict=True):
            last = f"({last} * {count} + {self._spell_last_index(level, at)})"
        sources = (self.bounds[_find_loop(level)].count.name for level in self._shared)
        return f"{' && '.join(dict.fromkeys(sources))} ? {last} + 1 : 0"

    # Running

    def run(self, context: Context, first: str, stop: str, body: Body, pragma: str = "") -> str:
        """Run the iterations from `first` to before `stop`. A `pragma` may govern their loop."""
        start = Iteration(context, bounds=self.bounds)
        rest = self.nest.levels[len(self._shared) :]
        number = context.make_name("iteration")
        if self._is_rectangular:
            indices = self._split_number(number, start)
            inside = self._enter(self._shared, indices, replace(start, number=number), rest, body)
            return join_lines("" if rest else pragma, _count_up(number, first, stop, inside))
        passed = context.make_name("passed")

        def run_row(level: Level, count: str, at: Iteration) -> str:
            at = replace(at, number=number)
            inside = self._enter([level], [f"({number} - {passed})"], at, rest, body)
            begin = f"{first} > {passed} ? {first} : {passed}"
            return _count_up(number, begin, f"{stop} && {number} < {passed} + {count}", inside)

        walk = self._walk(self._shared, start, passed, f" && {passed} < {stop}", run_row)
        return join_lines(f"{NUMBER.name} {passed} = 0;", walk)

    def _split_number(self, number: str, at: Iteration) -> list[str]:
        counts = [self._spell_count(level, at) for level in self._shared]
        indices = []
        for depth, count in enumerate(counts):
            quotient = " / ".join([number, *counts[depth + 1 :]])
            indices.append(f"({quotient} % {count})" if depth else quotient)
        return indices

    def _walk(
        self,
        levels: Sequence[Level],
        at: Iteration,
        passed: str,
        limit: str,
        run_row: Callable[[Level, str, Iteration], str],
    ) -> str:
        """Go through the outer loops of a non-rectangular nest, adding each row to `passed`."""
        level, *inner = levels
        setup, at = self._prepare(level, at)
        count = self._spell_count(level, at)
        if not inner:
            return join_lines(setup, run_row(level, count, at), f"{passed} += {count};")
        index = at.context.make_name("index")

        def go_on(inside: Iteration) -> str:
            return self._walk(inner, inside, passed, limit, run_row)

        entered = self._enter([level], [index], at, (), go_on)
        return join_lines(setup, _count_up(index, "0", count + limit, entered))

    def _prepare(self, level: Level, at: Iteration) -> tuple[list[str], Iteration]:
        loop = _find_loop(level)
        setup: list[str] = []
        if loop not in at.bounds:
            at = replace(at, bounds={**at.bounds, loop: _measure(loop, at.context, setup)})
        return setup, at

    def _enter(
        self,
        levels: Sequence[Level],
        indices: Sequence[str],
        at: Iteration,
        rest: Sequence[Level],
        body: Body,
    ) -> str:
        """Give `levels` their indices, and then loop over the `rest`."""
        if not levels and not rest:
            return body(at)
        if not levels:
            setup, at = self._prepare(rest[0], at)
            index = at.context.make_name("index")
            inside = self._enter(rest[:1], [index], at, rest[1:], body)
            return join_lines(setup, _count_up(index, "0", self._spell_count(rest[0], at), inside))
        level, index = levels[0], indices[0]
        at = replace(at, indices={**at.indices, level: index})
        if level.loop:
            declaration, context = _declare_counter(
                level.loop, at.bounds[level.loop], index, at.context
            )
            inside = self._enter(levels[1:], indices[1:], replace(at, context=context), rest, body)
            return join_lines(declaration, inside)
        parts = {
            other.part: text for other, text in at.indices.items() if other.whole is level.whole
        }
        assert level.whole
        if len(parts) < 2:
            return self._enter(levels[1:], indices[1:], at, rest, body)
        size = at.context.locate(self._sizes[level.whole])
        whole = f"(({parts['grid']}) * {size} + {parts['tile']})"
        inside = self._enter([level.whole, *levels[1:]], [whole, *indices[1:]], at, rest, body)
        return write_if(f"{whole} < {self._spell_count(level.whole, at)}", inside)

    def print_body(self, context: Context, *, must_end: bool = False) -> str:
        """Print the innermost body, with the code between the loops around it.

        With `must_end`, a `continue` in it doesn't skip what follows.
        """
        loops = self.nest.loops
        must_end |= any(
            len(loop.body.unwrap().children) > 1
            for loop in loops[:-1]
            if loop.body.unwrap().kind == "block"
        )
        must_end &= any(node.kind == "continue" for node in loops[-1].body.walk())

        def strip_header(node: Node) -> Rewrite:
            body = node.children[-1]

            def rewrite(inner: Context) -> str:
                text = inner.salvage(node.first + 1, body.first) + inner.print(body)
                return (
                    f"do {{ {text} }} while (0);" if must_end and node is loops[-1].node else text
                )

            return rewrite

        nodes = [*(loop.node for loop in loops), *(c.node for c in self.nest.transformations)]
        statement = self._construct.body
        assert statement
        edits = {_take_in_pragmas(node): strip_header(node) for node in nodes}
        return context.replace_all(edits).print(_take_in_pragmas(statement))

    def finish(self, context: Context, results: Mapping[Symbol, str]) -> str:
        """Give counters, whose lvalues are `results`, the values that the loops would leave."""

        def assign(loops: Sequence[CanonicalLoop], at: Iteration) -> str:
            if not any(loop.counter in results for loop in loops):
                return ""
            loop = loops[0]
            setup, at = self._prepare(Level(loop), at)
            bounds = at.bounds[loop]
            count = at.context.locate(bounds.count)
            if loop.counter in results:
                setup.append(
                    f"{results[loop.counter]} = {_spell_value(loop, bounds, count, at.context)};"
                )
            declaration, inner = _declare_counter(loop, bounds, f"{count} - 1", at.context)
            following = assign(loops[1:], replace(at, context=inner))
            return join_lines(setup, following and write_if(count, declaration, following))

        return assign(self.nest.loops, Iteration(context, bounds=self.bounds))


def _find_loop(level: Level) -> CanonicalLoop:
    while level.whole:
        level = level.whole
    assert level.loop
    return level.loop


def _count_up(index: str, first: str, stop: str, body: str) -> str:
    return write_under(f"for ({NUMBER.name} {index} = {first}; {index} < {stop}; {index}++)", body)


def _take_in_pragmas(node: Node) -> Node:
    """Extend a loop over the pragmas before it, since `#pragma unroll` must go with its loop."""
    first = node.first
    while node.tokens[first - 1].type == OTHER_PRAGMA and not node.tokens[first].before.strip():
        first -= 1
    return replace(node, first=first)


def _measure(loop: CanonicalLoop, context: Context, setup: list[str]) -> Bounds:
    type = types.remove_const(loop.counter.type)
    lower, count = context.make_temporary("lower", type), context.make_temporary("count", NUMBER)
    upper = context.make_name("upper")
    setup.append(
        f"{_declare_like_counter(loop, lower.name, context)} = {context.spell(loop.lower)};"
    )
    stride = _measure_stride(loop, context, setup)
    if types.is_pointer(type):
        setup.append(f"__typeof__({lower.name}) {upper} = {context.spell(loop.upper)};")
        ends = [upper, lower.name]
    else:  # As in C, the test converts both sides to one type.
        setup.append(
            f"__auto_type {upper} = {context.spell_operand(loop.upper)} + 0 * {lower.name};"
        )
        wide = _spell_wide_type(loop)
        ends = [f"({wide}){upper}", f"({wide})(__typeof__({upper})){lower.name}"]
    distance = " - ".join(ends if loop.increases else reversed(ends))
    test = loop.test
    if test == "!=" and types.is_unsigned(type):  # It may wrap around.
        setup.append(context.define(count, f"(__typeof__({lower.name}))({distance})"))
        return Bounds(lower, stride, count)
    test = test if test != "!=" else "<" if loop.increases else ">"
    span = distance if loop.is_inclusive else f"{distance} - 1"
    steps = f"({span}) / {spell_stride(stride, context)} + 1"
    if stride == 1:
        steps = f"{distance} + 1" if loop.is_inclusive else distance
    setup.append(context.define(count, f"{lower.name} {test} {upper} ? {steps} : 0"))
    return Bounds(lower, stride, count)


def _measure_stride(loop: CanonicalLoop, context: Context, setup: list[str]) -> Temporary | int:
    if loop.step is None:
        return 1
    is_negated, step_type = loop.subtracts == loop.increases, find_type(loop.step)
    value = evaluate(loop.step)
    if value is not None and 0 < (magnitude := -value if is_negated else value) < 1 << 31:
        return magnitude
    wide = _spell_wide_type(loop)
    text = f"{'-' if is_negated else ''}({wide}){context.spell_operand(loop.step)}"
    if is_negated and types.is_unsigned(step_type):  # Adding it wraps around, as in `i += -2u`.
        size = min(types.measure_size(step_type) or 8, types.measure_size(loop.counter.type) or 8)
        text += f" & {(1 << 8 * size) - 1:#x}" if size < 8 else ""
    stride = context.make_temporary("stride", Scalar(wide))
    setup.append(context.define(stride, text))
    return stride


def spell_stride(stride: Temporary | int, context: Context) -> str:
    return str(stride) if isinstance(stride, int) else context.locate(stride)


def _spell_wide_type(loop: CanonicalLoop) -> str:
    return "unsigned __int128" if types.measure_size(loop.counter.type) == 16 else NUMBER.name


def _spell_value(loop: CanonicalLoop, bounds: Bounds, index: str, context: Context) -> str:
    offset = index if index.isidentifier() else f"({index})"
    if bounds.stride != 1:
        offset += f" * {spell_stride(bounds.stride, context)}"
    return f"{context.locate(bounds.lower)} {'+' if loop.increases else '-'} {offset}"


def _declare_like_counter(loop: CanonicalLoop, name: str, context: Context) -> str:
    counter, start = loop.counter, loop.node.children[0]
    if start.kind != "declaration":
        return context.declare_like(counter, name)
    if not types.has_run_time_length(counter.type):
        return context.declare(counter.type, name)
    # Only its own declaration can name a pointer to an array of run-time length.
    tokens = start.tokens
    end = max(i for i in range(counter.position, loop.lower.first) if tokens[i].type == "EQUALS")
    declared = replace(start, first=counter.position, last=counter.position)
    declaration = replace(start, first=loop.node.first + 2, last=end - 1)
    return context.replace(declared, lambda _: name).spell(declaration)


def _declare_counter(
    loop: CanonicalLoop, bounds: Bounds, index: str, context: Context
) -> tuple[str, Context]:
    name = loop.counter.name
    declaration = _declare_like_counter(loop, name, context)
    value = _spell_value(loop, bounds, index, context)
    return f"{declaration} = {value};", context.bind({loop.counter: name})
