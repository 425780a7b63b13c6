"""Read canonical loops, and the nest that a directive governs.

A nest has the source's loops, and the `levels` that run them, outermost first. Without a
transformation there is a level for each loop. `tile` parts a level into a grid and a tile.
"""

from __future__ import annotations

from refc.diagnostics import make_error
from refc.directives import Association, Expression
from refc.directives.groups import TRANSFORMATIONS
from refc.frontend import types
from refc.frontend.expressions import evaluate, find_type
from refc.tree import CanonicalLoop, Construct, Level, LoopNest, Node, Symbol

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!="}


def read_count(construct: Construct, expression: Expression, what: str) -> int:
    value = evaluate(construct.bind(expression), through_const=True)
    if value is None or value < 1:
        message = f"the argument of '{what}' must be a positive integer constant"
        raise make_error(message, construct.locate(expression))
    return value


def read_nest(construct: Construct) -> LoopNest:
    directive = construct.directive
    counts = {
        clause.name: read_count(construct, clause.expression, clause.name)
        for clause in directive.clauses
        if clause.name in ("collapse", "ordered") and clause.expression
    }
    nest = LoopNest(collapsed=counts.get("collapse", 1))
    if counts.get("ordered", nest.collapsed) < nest.collapsed:
        raise make_error(
            "'ordered' must name at least as many loops as 'collapse'", construct.token
        )
    if directive.name in TRANSFORMATIONS:
        nest.levels = _transform(construct, nest, 0)
    else:
        nest.levels = _read_levels(construct, construct.body, max(counts.values(), default=1), nest)
    _check_counters(construct, nest)
    return nest


def _read_levels(
    owner: Construct, statement: Node | None, wanted: int, nest: LoopNest
) -> list[Level]:
    """Read at least `wanted` levels."""
    levels: list[Level] = []
    while len(levels) < wanted:
        found = _find_loop(statement, nested=bool(levels))
        if found is None:
            problem = f"needs {wanted} nested loops" if levels else "must be followed by a for loop"
            raise make_error(f"'{owner.name}' {problem}", owner.token)
        if found.construct:
            nest.transformations.append(found.construct)
            return levels + _transform(found.construct, nest, wanted - len(levels))
        nest.loops.append(_read_loop(found))
        levels.append(Level(nest.loops[-1]))
        statement = nest.loops[-1].body
    return levels


def _find_loop(statement: Node | None, *, nested: bool) -> Node | None:
    """Find the loop in a statement. A `nested` one may have braces and other statements too."""
    if statement is None or statement.kind == "for":
        return statement
    if construct := statement.construct:
        is_loop = construct.directive.association == Association.LOOP
        return statement if is_loop and construct.name in TRANSFORMATIONS else None
    if statement.kind != "block" or not nested:
        return None
    found = [loop for child in statement.children if (loop := _find_loop(child, nested=True))]
    return found[0] if len(found) == 1 else None


def _transform(construct: Construct, nest: LoopNest, wanted: int) -> list[Level]:
    directive = construct.directive
    sizes: list[Node | int] = []
    if clause := directive.find("sizes"):
        sizes += map(construct.bind, clause.expressions)
    elif (clause := directive.find("partial")) and wanted:
        sizes.append(
            read_count(construct, clause.expression, "partial") if clause.expression else 1
        )
    elif directive.name == "unroll" and wanted:
        raise make_error(
            "'unroll' leaves no loop for another directive without 'partial'", construct.token
        )
    for size in sizes:
        if isinstance(size, Node) and (value := evaluate(size)) is not None and value < 1:
            raise make_error("a tile's size must be positive", size.token)
    depth = 2 if directive.name == "interchange" else 1
    inner = _read_levels(
        construct, construct.body, max(len(sizes) or depth, wanted - len(sizes)), nest
    )
    parts = [
        Level(None, whole, size, part)
        for part in ("grid", "tile")
        for whole, size in zip(inner, sizes, strict=False)
    ]
    return parts + inner[len(sizes) :]


def _check_counters(construct: Construct, nest: LoopNest) -> None:
    counters = [loop.counter for loop in nest.loops]
    for depth, loop in enumerate(nest.loops):
        for part, node in ((each, node) for each in loop.operands for node in each.walk()):
            symbol = node.symbol
            if symbol is None or symbol in counters:
                continue
            if construct.declares(symbol) and symbol.position < part.first:
                message = (
                    f"a loop of a nest can't depend on '{symbol.name}', which the nest declares"
                )
                raise make_error(message, node.token)
        name = loop.counter.name
        if loop.counter in counters[:depth]:
            raise make_error(f"'{name}' counts two loops of one nest", loop.node.token)
        for other in nest.loops[: depth + 1]:
            if loop.step and loop.step.uses(other.counter):
                message = f"the step of a canonical loop can't depend on '{other.counter.name}'"
                raise make_error(message, loop.step.token)
        if loop.upper.uses(loop.counter) or loop.lower.uses(loop.counter):
            raise make_error(
                f"the bounds of a canonical loop can't depend on '{name}'", loop.node.token
            )


def _read_loop(node: Node) -> CanonicalLoop:
    start, test, increment, _ = node.children
    counter, lower = _read_start(start, node)
    if not (types.is_integer(counter.type) or types.is_pointer(counter.type)):
        raise make_error(
            f"the loop variable '{counter.name}' must be an integer or a pointer", start.token
        )
    comparison, upper = _read_test(test, counter, node)
    step, subtracts = _read_increment(increment, counter, node)
    stride = evaluate(step) if step else 1
    if stride is not None and subtracts:
        stride = -stride
    if comparison == "!=" and stride not in (1, -1):
        raise make_error(
            "a canonical loop that tests with '!=' must step by 1 or -1", increment.token
        )
    increases = stride == 1 if comparison == "!=" else comparison in ("<", "<=")
    wraps = step is not None and types.is_unsigned(find_type(step)) and not increases
    if stride is not None and (stride == 0 or ((stride > 0) != increases and not wraps)):
        message = f"the increment must move '{counter.name}' towards the bound of the loop"
        raise make_error(message, increment.token)
    return CanonicalLoop(node, counter, lower, comparison, upper, step, subtracts, increases)


def _read_start(start: Node, loop: Node) -> tuple[Symbol, Node]:
    if start.kind == "declaration" and len(start.children) == 1:
        declarator = start.children[0]
        if declarator.symbol and len(declarator.children) == 2:
            value = declarator.children[1]
            if values := value.children if value.kind == "braces" else [value]:
                return declarator.symbol, values[0]
    elif start.operator == "=":
        target, value = start.children
        if target.symbol:
            return target.symbol, value
    raise make_error(
        "a canonical loop must start by setting one variable, as in 'i = 0'", loop.token
    )


def _read_test(test: Node, counter: Symbol, loop: Node) -> tuple[str, Node]:
    if test.operator in _MIRRORED:
        left, right = test.children
        for side, comparison, bound in (
            (left, test.operator, right),
            (right, _MIRRORED[test.operator], left),
        ):
            if side.symbol is counter:
                if types.is_floating(find_type(bound)):
                    raise make_error(
                        "the bound of a canonical loop must be an integer", bound.token
                    )
                return comparison, bound
    message = f"a canonical loop must compare '{counter.name}' with <, <=, >, >= or !="
    raise make_error(message, loop.token)


def _read_increment(increment: Node, counter: Symbol, loop: Node) -> tuple[Node | None, bool]:
    sign, operands = increment.operator, increment.children
    if operands and operands[0].symbol is counter:
        if sign in ("++", "--"):
            return None, sign == "--"
        if sign in ("+=", "-=") and not types.is_floating(find_type(operands[1])):
            return operands[1], sign == "-="
        if sign == "=" and operands[1].kind == "binary":
            left, right = operands[1].children
            if left.symbol is counter and operands[1].operator in ("+", "-"):
                return right, operands[1].operator == "-"
            if right.symbol is counter and operands[1].operator == "+":
                return left, False
    raise make_error(
        f"a canonical loop must add to '{counter.name}', or subtract from it", loop.token
    )
