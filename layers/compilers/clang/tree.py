"""Clang's OpenMP structure, as tree evidence."""

from __future__ import annotations

from typing import TYPE_CHECKING

from layers.cases import Program
from layers.compilers.clang.reading import Construct, Reading, read_program
from layers.compilers.printed import convert_directive
from layers.evidence.tree import DirectiveNode, Statement, StatementKind, Tree

if TYPE_CHECKING:
    from layers.compilers.clang import Clang

_STATEMENTS: dict[str, StatementKind] = {
    "CompoundStmt": "block",
    "ForStmt": "for",
    "CXXForRangeStmt": "for",
    "WhileStmt": "while",
    "DoStmt": "do",
    "IfStmt": "if",
    "SwitchStmt": "switch",
}


def build_tree(clang: Clang, program: Program) -> Tree:
    reading = read_program(clang, program)
    return Tree(
        tuple(_convert(root, reading) for root in reading.roots),
        hidden_directives=frozenset(name for name, _ in reading.unprinted.values()),
    )


def _convert(construct: Construct, reading: Reading) -> DirectiveNode:
    return convert_directive(
        construct.text or "",
        *reading.places[construct.line],
        construct.function,
        _convert_statement(*construct.statement, reading) if construct.statement else None,
        (_convert(child, reading) for child in construct.children),
    )


def _convert_statement(kind: str, line: int, reading: Reading) -> Statement:
    place = reading.places[line][1] if line in reading.places else None
    if kind.endswith("Directive"):
        return Statement("directive", place)
    if kind.endswith("Stmt"):
        return Statement(_STATEMENTS.get(kind, "other"), place)
    return Statement("expression", place)
