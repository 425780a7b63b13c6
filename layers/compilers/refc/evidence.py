"""Copy what each of refc's stages holds into the evidence types."""

from __future__ import annotations

import os
from pathlib import Path
from typing import cast, get_args

from layers.evidence.facts import ConstructFacts, Facts, Schedule, VariableFact
from layers.evidence.generated import GeneratedFiles
from layers.evidence.reprints import Reprint
from layers.evidence.tree import ClauseNode, DirectiveNode, Statement, StatementKind, Tree
from refc.directives import Clause, reprint, reprint_clause
from refc.stages import Compilation
from refc.tree import Construct, Leaf, Node, Token


def read_reprints(compilation: Compilation) -> list[Reprint]:
    return [
        Reprint((reprint(directive),), _name_file(token), token.lineno)
        for token, directive in compilation.directives.items()
    ]


def read_tree(compilation: Compilation) -> Tree:
    return Tree(tuple(map(_read_construct, compilation.unit.roots)), compilation.print_tree())


def read_facts(compilation: Compilation) -> Facts:
    leaves = (leaf for construct in compilation.analysed.constructs for leaf in construct.leaves)
    return Facts(tuple(_read_leaf(leaf) for leaf in leaves if leaf.attributes or leaf.schedule))


def read_files(compilation: Compilation) -> GeneratedFiles:
    files = compilation.lower()
    device = f"rex_lib_{Path(compilation.path).stem}.cu"
    return GeneratedFiles(files, next(iter(files)), device if device in files else None)


def _name_file(token: Token) -> str:
    return os.path.normpath(Path(token.filename).absolute())


def _read_construct(construct: Construct) -> DirectiveNode:
    directive, body = construct.directive, construct.body
    return DirectiveNode(
        directive.name,
        _name_file(construct.token),
        construct.token.lineno,
        construct.function.name if construct.function else None,
        _read_argument(directive.argument) if directive.argument else None,
        tuple(ClauseNode(clause.name, _read_argument(clause)) for clause in directive.clauses),
        _read_statement(body) if body else None,
        tuple(map(_read_construct, construct.children)),
    )


def _read_argument(clause: Clause) -> str | None:
    parentheses = reprint_clause(clause).removeprefix(clause.name)
    return parentheses[1:-1] if parentheses else None


def _read_statement(node: Node) -> Statement:
    is_named = node.kind in get_args(StatementKind)
    return Statement(cast("StatementKind", node.kind) if is_named else "other", node.token.lineno)


def _read_leaf(leaf: Leaf) -> ConstructFacts:
    variables = dict.fromkeys(
        VariableFact(symbol.name, attribute.kind)
        for symbol, attributes in leaf.attributes.items()
        for attribute in attributes
    )
    found = leaf.schedule
    schedule = Schedule(found.kind, found.chunk, found.modifiers) if found else None
    place = _name_file(leaf.token), leaf.token.lineno
    return ConstructFacts(leaf.name, *place, tuple(variables), schedule)
