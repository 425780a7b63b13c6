"""Read the statement forms of `atomic`, in the specification's letters: x, v, r, e and expr."""

from __future__ import annotations

from dataclasses import replace

from refc.diagnostics import make_error
from refc.frontend import types
from refc.frontend.expressions import find_type, is_same_expression
from refc.tree import Atomic, Construct, Node

_OPERATORS = ("+", "*", "-", "/", "&", "^", "|", "<<", ">>")


def read_atomic(construct: Construct) -> Atomic:
    assert construct.body
    named = {clause.name for clause in construct.directive.clauses}
    statement = construct.body
    form = " ".join(n for n in ("read", "write", "compare", "capture") if n in named) or "update"
    if "capture" in named:
        found = _read_capture(statement, compares="compare" in named)
    elif "compare" in named:
        found = _read_compare(statement.unwrap())
    elif "read" in named:
        pair = _read_assignment(statement)
        found = pair and Atomic("read", pair[1], v=pair[0])
    else:
        found = _read_write(statement) if "write" in named else _read_update(statement)
    if not found or not _is_lvalue(found.x):
        raise make_error(
            f"this statement has none of the forms of 'atomic {form}'", statement.token
        )
    type = find_type(found.x)
    if types.is_known(type) and not types.is_scalar(type):
        raise make_error(f"'atomic' needs a scalar, which '{found.x.text}' is not", found.x.token)
    return found


def _is_lvalue(node: Node) -> bool:
    is_part = node.operator in ("__real__", "__imag__")
    return is_part or node.is_dereference or node.kind in ("name", "subscript", "member")


def _unwrap_expression(node: Node) -> Node:
    return node.children[0] if node.kind == "expression" else node


def _read_assignment(node: Node) -> tuple[Node, Node] | None:
    node = _unwrap_expression(node)
    return (node.children[0], node.children[1]) if node.operator == "=" else None


def _read_write(node: Node) -> Atomic | None:
    pair = _read_assignment(node)
    return pair and Atomic("write", *pair)


def _read_update(node: Node) -> Atomic | None:
    node = _unwrap_expression(node)
    if node.operator in ("++", "--"):
        captures = "old" if node.kind == "postfix" else "new"
        return Atomic("update", node.children[0], None, node.operator[0], captures=captures)
    if node.kind != "assignment":
        return None
    x, value = node.children
    if node.operator[:-1] in _OPERATORS:
        return Atomic("update", x, value, node.operator[:-1], captures="new")
    if node.operator == "=" and value.kind == "binary" and value.operator in _OPERATORS:
        for own, other in (value.children, value.children[::-1]):
            if is_same_expression(x, own):
                swapped = own is not value.children[0]
                return Atomic("update", x, other, value.operator, swapped, captures="new")
    return None


def _read_comparison(test: Node, assignment: tuple[Node, Node] | None) -> Atomic | None:
    if not assignment or test.operator not in ("<", ">", "=="):
        return None
    x, value = assignment
    is_equality = test.operator == "=="
    for own, other in (test.children, test.children[::-1]):
        if is_same_expression(x, own) and (is_equality or is_same_expression(other, value)):
            e, swapped = other if is_equality else value, own is not test.children[0]
            return Atomic("compare", x, value, test.operator, swapped, e, captures="new")
    return None


def _read_compare(node: Node) -> Atomic | None:
    if node.kind == "if" and len(node.children) == 2:
        return _read_comparison(node.children[0], _read_assignment(node.children[1].unwrap()))
    pair = _read_assignment(node)
    if pair and pair[1].kind == "conditional" and is_same_expression(pair[0], pair[1].children[2]):
        return _read_comparison(pair[1].children[0], (pair[0], pair[1].children[1]))
    return None


def _read_capture(statement: Node, *, compares: bool) -> Atomic | None:
    read_change = _read_compare if compares else _read_update
    node = statement.unwrap()
    if node.kind == "if":
        return _read_branches(node.children[0], node) if compares else None
    if node.kind != "block":
        pair = _read_assignment(node)
        change = pair and read_change(pair[1])
        return replace(change, v=pair[0]) if pair and change else None
    if len(node.children) != 2:
        return None
    first, second = node.children
    for captures, reading, changing in (("old", first, second), ("new", second, first)):
        pair = _read_assignment(reading)
        change = read_change(changing)
        if not change and not compares and captures == "old":
            change = _read_write(changing)
        if pair and change and is_same_expression(pair[1], change.x):
            return replace(change, v=pair[0], captures=captures)
    result = _read_assignment(first)  # { r = x == e; if (r) … }
    if (
        compares
        and result
        and second.kind == "if"
        and is_same_expression(result[0], second.children[0])
    ):
        change = _read_branches(result[1], second)
        return change and replace(change, r=result[0])
    return None


def _read_branches(test: Node, branch: Node) -> Atomic | None:
    """Read `if (x == e) { x = d; } else { v = x; }`. With `r` as its test, it needs no `else`."""
    change = _read_comparison(test, _read_assignment(branch.children[1].unwrap()))
    if not change or change.operator != "==":
        return None
    if len(branch.children) == 2:
        return change if test is not branch.children[0] else None
    pair = _read_assignment(branch.children[2].unwrap())
    if pair and is_same_expression(pair[1], change.x):
        return replace(change, v=pair[0], captures="failed")
    return None
