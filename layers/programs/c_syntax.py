"""Questions about pieces of a C syntax tree that need no walk of the whole program."""

from __future__ import annotations

import re
from collections.abc import Callable

from tree_sitter import Node

from layers.evidence.tree import StatementKind
from layers.openmp.constructs import Variable
from layers.programs.c_declarators import split_declarator
from layers.programs.c_text import MARKER, read_node

STATEMENT_KINDS: dict[str, StatementKind] = {
    "compound_statement": "block",
    "for_statement": "for",
    "while_statement": "while",
    "do_statement": "do",
    "if_statement": "if",
    "switch_statement": "switch",
    "expression_statement": "expression",
}

_MARKER = MARKER.encode()
_NAME = re.compile(r"\b[^\W\d]\w*")
_CALL = re.compile(r"\w\s*\(")
_SIZE = re.compile(r"\b(?:sizeof|_?[aA]lignof)\s*(?:\((?:[^()]|\([^()]*\))*\)|\w+)")
_LONGEST_CONSTANT = 200


def holds_directive(node: Node) -> bool:
    return _MARKER in (node.text or b"")


def is_directive(node: Node) -> bool:
    return (node.text or b"").removeprefix(b"while (").startswith(_MARKER)


def may_be_folded(operation: Node, find_variable: Callable[[str], Variable | None]) -> bool:
    """Whether a compiler may drop an operand of a binary operation.

    Compilers drop the `x` of `0 && x` and of `x * 0` before they look for variables.
    """
    operator, operands = operation.children[1].type, operation.named_children
    if operator in ("&&", "||"):
        return any(may_be_constant(operand, find_variable) for operand in operands)
    literals = (operand for operand in operands if operand.type == "number_literal")
    return operator in ("*", "&") and any(literal.text == b"0" for literal in literals)


def may_be_constant(node: Node, find_variable: Callable[[str], Variable | None]) -> bool:
    if node.end_byte - node.start_byte > _LONGEST_CONSTANT:
        return False
    text = _SIZE.sub("1", read_node(node))
    variables = filter(None, map(find_variable, _NAME.findall(text)))
    return not _CALL.search(text) and all(v.const and v.shape == "scalar" for v in variables)


def find_counter(loop: Node) -> str:
    start = loop.child_by_field_name("initializer") or loop
    if start.type == "expression_statement" and start.named_children:
        start = start.named_children[0]
    if (declarator := start.child_by_field_name("declarator")) is not None:
        name = split_declarator(declarator).name
    else:
        name = start.child_by_field_name("left")
    return read_node(name).strip("() ") if name is not None else ""


def breaks_statements(body: Node) -> bool:
    """Whether a syntax error reaches beyond a single expression or declaration."""
    return _has_error_outside(body, ("expression_statement", "declaration", "return_statement"))


def breaks_declarations(function: Node) -> bool:
    """Whether a syntax error reaches beyond a single expression."""
    return _has_error_outside(function, ("expression_statement", "return_statement"))


def _has_error_outside(root: Node, kinds: tuple[str, ...]) -> bool:
    stack = [root]
    while stack:
        node = stack.pop()
        if node.type in kinds and not holds_directive(node) and not node.children[-1].is_missing:
            continue
        if node.is_error or node.is_missing:
            return True
        stack += (child for child in node.children if child.has_error or child.is_missing)
    return False
