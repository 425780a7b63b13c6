"""Clang's OpenMP structure, as tree evidence."""

from __future__ import annotations

from layers.cases import Program
from layers.compilers.clang.constructs import DumpedDirective, DumpedProgram, read_program
from layers.compilers.clang.driver import Clang
from layers.compilers.printed import convert_directive
from layers.evidence.tree import DirectiveNode, Statement, StatementKind, Tree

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
    dumped = read_program(clang, program)
    return Tree(
        tuple(_convert(root, dumped) for root in dumped.roots),
        hidden_directives=frozenset(name for name, _ in dumped.unprinted.values()),
    )


def _convert(construct: DumpedDirective, dumped: DumpedProgram) -> DirectiveNode:
    return convert_directive(
        construct.text or "",
        *dumped.places[construct.line],
        construct.function,
        _convert_statement(*construct.statement, dumped) if construct.statement else None,
        (_convert(child, dumped) for child in construct.children),
    )


def _convert_statement(kind: str, line: int, dumped: DumpedProgram) -> Statement:
    place = dumped.places[line][1] if line in dumped.places else None
    if kind.endswith("Directive"):
        return Statement("directive", place)
    if kind.endswith("Stmt"):
        return Statement(_STATEMENTS.get(kind, "other"), place)
    return Statement("expression", place)
