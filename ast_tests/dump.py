"""Print OpenMP structure under the names of REX's classes. It holds no line, name or address."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ast_tests.structure import Node
from layers.openmp.directives import Clause, Directive, join_tokens, split_tokens

INDENT = "  "

_STATEMENTS = {
    "block": "SgBasicBlock",
    "for": "SgForStatement",
    "while": "SgWhileStmt",
    "do": "SgDoWhileStmt",
    "if": "SgIfStmt",
    "switch": "SgSwitchStatement",
    "expression": "SgExprStatement",
    "other": "SgStatement",
}
_FORTRAN_STATEMENTS = {"for": "SgFortranDo", "other": "SgBasicBlock"}
# REX splits only `parallel` followed by one of these. Other compound directives have a class each.
_SPLIT_AFTER_PARALLEL = ("for", "do", "sections", "workshare")
_CLAUSES_OF_PARALLEL = ("if", "num_threads", "default", "shared", "copyin", "proc_bind")


def dump_tree(roots: Sequence[Node]) -> list[str]:
    return [line for root in roots for line in _dump_node(root, 0)]


def split_as_rex(directive: Directive) -> list[Directive]:
    first, *rest = directive.leaves or ("",)
    if first != "parallel" or not rest or rest[0] not in _SPLIT_AFTER_PARALLEL:
        return [directive]
    outer = tuple(clause for clause in directive.clauses if _belongs_to_parallel(clause))
    inner = tuple(clause for clause in directive.clauses if not _belongs_to_parallel(clause))
    return [
        replace(directive, leaves=("parallel",), clauses=outer),
        replace(directive, leaves=tuple(rest), clauses=inner),
    ]


def _belongs_to_parallel(clause: Clause) -> bool:
    return clause.name in _CLAUSES_OF_PARALLEL and (clause.tokens or ())[:2] != ("simd", ":")


def _dump_node(node: Node, depth: int) -> Iterator[str]:
    for part in split_as_rex(node.directive):
        yield INDENT * depth + _name_directive(part) + _print_argument(part.argument)
        depth += 1
        for clause in part.clauses:
            yield INDENT * depth + _name_clause(clause, part) + _print_argument(clause.tokens)
    names = _FORTRAN_STATEMENTS if node.directive.fortran else _STATEMENTS
    if node.statement in names:
        yield INDENT * depth + names[node.statement]
        depth += 1
    for child in node.children:
        yield from _dump_node(child, depth)


def _name_directive(directive: Directive) -> str:
    name = directive.name
    if name == "ordered" and (directive.find("depend") or directive.find("doacross")):
        name = "ordered depend"
    return f"SgOmp{_capitalise(name)}Statement"


def _name_clause(clause: Clause, directive: Directive) -> str:
    name = clause.name
    if directive.name == "depobj" and name == "update":
        name = "depobj update"
    elif directive.name == "requires" and name.startswith("ext_"):
        return f"SgOmpExtImplementationDefinedRequirementClause {name}"
    return f"SgOmp{_capitalise(name)}Clause"


def _capitalise(name: str) -> str:
    return "".join(word.capitalize() for word in name.replace("_", " ").split())


def _print_argument(tokens: Sequence[str] | None) -> str:
    """Print it as in `map(to: a[0:n], b)`, with a space after each colon outside brackets."""
    if tokens is None:
        return ""
    return f" ({': '.join(map(join_tokens, split_tokens(tokens, ':')))})"
