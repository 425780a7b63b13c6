"""Run the lark grammar, and build `Expression` nodes as it reduces.

Importing lark takes longer than parsing a file's directives, so this module is loaded only for an
operand of several tokens. The grammar is small enough to need no cached table.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import lark

from refc.directives.model import DirectiveError, Expression, Span

Part = Expression | lark.Token

_LEVELS = (
    ".eqv. .neqv.",
    "|| or .or.",
    "&& and .and.",
    ".not.",
    "| bitor",
    "^ xor",
    "& bitand",
    "== != not_eq /= .eq. .ne.",
    "< > <= >= .lt. .gt. .le. .ge.",
    "<=>",
    "<< >> //",
    "+ -",
    "* / %",
    "** .* ->*",
)
# Fortran's user-defined binary operators, which are absent, bind loosest.
_PRECEDENCE = {name: level for level, names in enumerate(_LEVELS, 1) for name in names.split()}


def parse_terminals(terminals: Sequence[tuple[str, Expression]], end: int) -> Expression:
    """Parse tokens, each given as its terminal and its leaf. `end` is where they stop."""
    try:
        return _load_parser().parse(terminals)  # type: ignore[return-value]
    except lark.UnexpectedToken as error:
        if error.token.type == "$END":
            raise DirectiveError("the expression is incomplete", end + 1) from None
        leaf = error.token.value
        message = f"unexpected '{leaf.text}' in an expression"
        raise DirectiveError(message, leaf.span.start + 1) from None


class _Terminals(lark.lexer.Lexer):
    def __init__(self, configuration: object):
        pass

    def lex(self, terminals: Any) -> Iterator[lark.Token]:  # type: ignore[override]
        for terminal, leaf in terminals:
            token = lark.Token(terminal, leaf.operator)
            token.value = leaf
            yield token


def _unwrap(node: Part) -> Expression:
    return node if isinstance(node, Expression) else node.value


def _build(
    kind: str, nodes: Sequence[Part], operator: str = "", operands: Sequence[Part] | None = None
) -> Expression:
    """Make a node that spans `nodes`. Its operands are those that aren't punctuation."""
    first, last = _unwrap(nodes[0]), _unwrap(nodes[-1])
    if operands is None:
        operands = [node for node in nodes if isinstance(node, Expression)]
    span = Span(first.span.start, last.span.end)
    return Expression(kind, operator, tuple(map(_unwrap, operands)), span, first.source)


def _join(left: Expression, operator: str, right: Expression) -> Expression:
    # In Fortran, `.not. a == b` and `-a**2` apply the prefix last.
    if left.kind == "unary" and (left.operator == ".not." or operator == "**"):
        level = _PRECEDENCE.get(left.operator, len(_LEVELS))
        if level < _PRECEDENCE.get(operator, 0):
            inner = _build("binary", [left.operands[0], right], operator)
            return _build("unary", [left, right], left.operator, [inner])
    return _build("binary", [left, right], operator)


def _name_field(token: Part) -> Expression:
    leaf = _unwrap(token)
    if leaf.kind != "name":
        raise DirectiveError(f"'{leaf.text}' can't name a member", leaf.span.start + 1)
    return replace(leaf, kind="field")


class _Builder(lark.Transformer[lark.Token, Expression]):
    """Builds a node for each rule of `expression.lark`, in the method of that rule's name."""

    def leaf(self, nodes: list[Part]) -> Expression:
        return _unwrap(nodes[0])

    def binary(self, nodes: list[Part]) -> Expression:
        return _build("binary", nodes, "?:" if nodes[1] == ":" else str(nodes[1]))

    def conditional(self, nodes: list[Part]) -> Expression:
        return _build("conditional", nodes)

    def chain(self, nodes: list[Part]) -> Expression:
        operands, operators = [_unwrap(nodes[0])], list[str]()

        def reduce_down_to(level: int) -> None:
            while operators and _PRECEDENCE.get(operators[-1], 0) >= level:
                right = operands.pop()
                operands.append(_join(operands.pop(), operators.pop(), right))

        for operator, operand in zip(map(str, nodes[1::2]), nodes[2::2], strict=True):
            level = _PRECEDENCE.get(operator, 0)
            reduce_down_to(level + 1 if operator == "**" else level)  # `**` groups to the right.
            operators.append(operator)
            operands.append(_unwrap(operand))
        reduce_down_to(0)
        return operands[0]

    def prefix(self, nodes: list[Part]) -> Expression:
        return _build("unary", nodes, str(nodes[0]))

    def postfix(self, nodes: list[Part]) -> Expression:
        return _build("postfix", nodes, str(nodes[1]))

    def cast(self, nodes: list[Part]) -> Expression:
        return _build("cast", nodes, operands=nodes)

    def shaping(self, nodes: list[Part]) -> Expression:
        return _build("shaping", nodes)

    def parentheses(self, nodes: list[Part]) -> Expression:
        return _build("parentheses", nodes)

    def braces(self, nodes: list[Part]) -> Expression:
        return _build("braces", nodes)

    def call(self, nodes: list[Part]) -> Expression:
        return _build("call", nodes)

    def subscript(self, nodes: list[Part]) -> Expression:
        array, *indices = (node for node in nodes if isinstance(node, Expression))
        index = functools.reduce(lambda left, right: _join(left, ",", right), indices)
        return _build("subscript", nodes, operands=[array, index])

    def member(self, nodes: list[Part]) -> Expression:
        return _build("member", nodes, str(nodes[1]), [nodes[0], _name_field(nodes[2])])

    def designated(self, nodes: list[Part]) -> Expression:
        named = (node for node in nodes if isinstance(node, Expression) or node.type == "OPERAND")
        operands = [node if isinstance(node, Expression) else _name_field(node) for node in named]
        return _build("designated", nodes, operands=operands)

    def section(self, nodes: list[Part]) -> Expression:
        first = _unwrap(nodes[0])
        omitted = Expression(
            "omitted", "", (), Span(first.span.start, first.span.start), first.source
        )
        parts, position = [omitted] * 3, 0
        for node in nodes:
            if isinstance(node, Expression):
                parts[position] = node
            else:
                position += 1
        return _build("section", nodes, operands=parts)


@functools.cache
def _load_parser() -> lark.Lark:
    grammar = Path(__file__).with_name("expression.lark").read_text(encoding="utf-8")
    return lark.Lark(
        grammar, parser="lalr", lexer=_Terminals, transformer=_Builder(), maybe_placeholders=False
    )
