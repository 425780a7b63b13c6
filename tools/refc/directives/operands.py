"""Read the simple forms of argument: keywords, names, list items, declarations."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from refc.directives.expressions import read_expression, read_type
from refc.directives.groups import C_REDUCTIONS
from refc.directives.model import (
    Argument,
    Declaration,
    Expression,
    Keyword,
    Language,
    ListItem,
    Modifier,
)
from refc.directives.names import LEAVES, read_leaves
from refc.directives.tokens import Run, suggest

_DESIGNATORS = ("name", "subscript", "member", "call", "shaping")
_FORTRAN_REDUCTIONS = ("+", "-", "*")
_FORTRAN_RELATIONS = (".not.", ".eq.", ".ne.", ".lt.", ".le.", ".gt.", ".ge.")


def read_keyword(run: Run, choices: Collection[str]) -> Keyword:
    if run.words not in choices:
        if suggestion := suggest(run.words, choices):
            raise run.refuse(f"unknown keyword '{run.words}'", suggestion)
        found = f", not '{run.words}'" if run else ""
        raise run.refuse(f"expected {' or '.join(list(choices)[:12])}{found}")
    return Keyword(run.words, run.span)


def read_name(run: Run) -> Keyword:
    if len(run) != 1 or not run.is_word(0):
        raise run.refuse("expected one name")
    return Keyword(run.words, run.span)


def read_reduction_identifier(run: Run) -> Modifier:
    name = run.words.replace(" ", "")
    if run.language == "fortran":
        is_dotted = name.startswith(".") and len(run) == 1 and run.tokens[0].kind == "symbol"
        is_operator = name in _FORTRAN_REDUCTIONS or (is_dotted and name not in _FORTRAN_RELATIONS)
    else:
        is_operator = len(run) == 1 and name in C_REDUCTIONS
        if run.language == "c++" and len(run) == 2 and run.peek(0).endswith("operator"):
            is_operator = run.peek(1) in C_REDUCTIONS
    if not is_operator and (len(run) != 1 or not run.is_word(0)):
        raise run.refuse(
            f"'{name}' is not a reduction identifier" if run else "expected an operator"
        )
    return Modifier("reduction-identifier", run.words if len(run) == 1 else name, (), run.span)


def read_item(run: Run) -> ListItem:
    """Read a variable, a part of one, an lvalue or a common block."""
    if not run:
        raise run.refuse("a list item is missing")
    if run.language == "fortran" and len(run) == 3 and run.peek(0) == run.peek(2) == "/":
        block = f"/{read_name(run[1:2]).text}/"
        return ListItem(Expression("name", block, (), run.span, run.source))
    expression = read_expression(run, also=("sections",))
    if not _may_be_lvalue(expression, run.language):
        raise run.refuse(f"'{expression.text}' is not a variable, so it can't be a list item")
    return ListItem(expression)


def _may_be_lvalue(expression: Expression, language: Language) -> bool:
    pending = [expression]
    while pending:
        node = pending.pop()
        is_dereference = node.kind == "unary" and node.operator == "*"
        if node.kind == "parentheses":
            pending += node.operands
        elif node.kind == "conditional" and language == "c++":  # In C, it is never an lvalue.
            pending += node.operands[1:]
        elif not is_dereference and node.kind not in _DESIGNATORS:
            return False
    return True


def read_iteration(run: Run) -> Expression:
    """Read `i`, `i + d` or `i - d`, of a sink vector."""
    if not run.is_word(0) or run.peek(1) not in ("", "+", "-"):
        raise run.refuse("expected a loop variable, with or without an offset")
    return read_expression(run)


def read_statement(run: Run) -> list[Expression]:
    """Read a combiner or an initializer, where a comma is C's operator."""
    parts = [run] if run.language == "fortran" else run.split(",")
    return [read_expression(part) for part in parts]


def read_induction_type(run: Run) -> Expression:
    """Read a type, or `(type, step type)`."""
    if run.peek(0) != "(" or run.find_closer(0) != len(run) - 1:
        return read_type(run)
    types = tuple(read_type(part) for part in run[1:-1].split(","))
    if len(types) != 2:
        raise run.refuse("expected the variable's type and the step's")
    return Expression("parentheses", "", types, run.span, run.source)


def read_declaration(run: Run, *, needs_type: bool = True) -> Declaration:
    """Read `type name`, or Fortran's `type :: name`."""
    name, specifiers = read_name(run[-1:]), run[:-1]
    if run.language == "fortran" and specifiers:
        if specifiers.peek(len(specifiers) - 1) == "::":
            specifiers = specifiers[:-1]
        elif needs_type:
            raise run[-1:].refuse("expected '::' before the variable")
    declared_type = read_type(specifiers) if needs_type or len(run) > 1 else None
    return Declaration(declared_type, name.text, (), run.span)


# [type] name = begin : end [: step]
def _read_iterator(run: Run) -> Declaration:
    head, limits = run.partition("=")
    parts = limits.split(":")
    if head is None or len(parts) not in (2, 3):
        raise run.refuse("expected an iterator, as in 'i = begin : end'")
    declaration = read_declaration(head, needs_type=False)
    return replace(declaration, range=tuple(map(read_expression, parts)), span=run.span)


def _read_directive_name(run: Run) -> Keyword:
    leaves, stop = read_leaves(run)
    if not leaves or stop < len(run):
        raise run.refuse(f"'{run.words}' is not a directive", suggest(run.words, LEAVES))
    return Keyword(" ".join(leaves), run.span)


def _read_sharing(run: Run) -> Keyword:
    value = run[2:] if run[:2].words == "sharing =" else run
    return read_keyword(value, ("default", "private", "shared"))


def _read_parameter(run: Run) -> Argument:
    """Read a parameter's name, its position, or a range of positions."""
    expression = read_expression(run, also=("section",))
    return ListItem(expression) if expression.kind == "name" else expression


def _read_preference(run: Run) -> Expression:
    """Read a foreign runtime, or `{fr(...), attr(...)}`."""
    if run.peek(0) != "{" or run.find_closer(0) != len(run) - 1:
        return read_expression(run)
    parts = run[1:-1].split(",")
    for part in parts:
        read_keyword(part if part.find_call() is None else part[:1], ("fr", "attr"))
    return Expression("braces", "", tuple(map(read_expression, parts)), run.span, run.source)


def _read_one(read: Callable[[Run], Argument]) -> Callable[[Run], Sequence[Argument]]:
    return lambda run: [read(run)]


def _read_many(read: Callable[[Run], Argument]) -> Callable[[Run], Sequence[Argument]]:
    return lambda run: [read(part) for part in run.split(",")]


FORMS: dict[str, Callable[[Run], Sequence[Argument]]] = {
    "name": _read_one(read_name),
    "item": _read_one(read_item),
    "expression": _read_one(read_expression),
    "sharing": _read_one(_read_sharing),
    "statement": read_statement,
    "list": _read_many(read_item),
    "expressions": _read_many(read_expression),
    "preferences": _read_many(_read_preference),
    "parameters": _read_many(_read_parameter),
    "iterators": _read_many(_read_iterator),
    "directive_names": _read_many(_read_directive_name),
}
