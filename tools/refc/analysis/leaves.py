"""What the checks and both lowerings ask about a leaf and its clauses."""

from __future__ import annotations

from refc.analysis.operands import find_variable
from refc.directives.groups import TEAMS, TRANSPARENT
from refc.frontend import types
from refc.frontend.pragmas import governs_statement
from refc.tree import Leaf, Node, Symbol


def bind_clause(leaf: Leaf, name: str) -> Node | None:
    """Bind the expression of a clause, if the leaf has the clause and that has an expression."""
    clause = leaf.find(name)
    return leaf.construct.bind(clause.expression) if clause and clause.expression else None


def list_variables(leaf: Leaf, name: str) -> list[Symbol]:
    """List the variables in the leaf's clauses of this name."""
    items = (item for clause in leaf.find_all(name) for item in clause.items)
    return [symbol for item in items if (symbol := find_variable(leaf.construct, item))]


def list_around(leaf: Leaf) -> list[Leaf]:
    """List the enclosing leaves that make a region, from the innermost."""
    return [outer for outer in leaf.list_enclosing() if outer.name not in TRANSPARENT]


def find_binding(loop: Leaf) -> str:
    """Find who shares a `loop` construct: `teams`, `parallel` or `thread`."""
    if clause := loop.find("bind"):
        assert clause.keyword
        return clause.keyword
    around = list_around(loop)
    return around[0].name if around and around[0].name in TEAMS else "thread"


def ends_with_barrier(leaf: Leaf) -> bool:
    """Whether worksharing needs a barrier of its own. A combined `parallel` brings one."""
    return not leaf.find("nowait") and leaf is leaf.construct.leaves[0]


def orders_only_lanes(ordered: Leaf) -> bool:
    return bool(ordered.find("simd")) and not ordered.find("threads")


def find_unclaimed_statement(leaf: Leaf) -> Node | None:
    """Find the statement after a metadirective whose chosen variant governs none."""
    is_claimed = leaf.name == "nothing" or governs_statement(leaf.construct.directive)
    return None if is_claimed or leaf.name == "section" else leaf.construct.body


def name_cancelled(leaf: Leaf) -> str:
    """Name the kind of construct that a `cancel` or a `cancellation point` is for."""
    return next(clause.name for clause in leaf.clauses if clause.name != "if")


def is_base_pointer(target: Leaf, symbol: Symbol) -> bool:
    """Whether only what a pointer points to is mapped, which makes the pointer firstprivate."""
    attributes = target.attributes.get(symbol, ())
    return types.is_pointer(symbol.type) and not any(found.is_whole for found in attributes)
