"""Compare the clauses of a directive with those of the nodes that stand for it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from layers.evidence.tree import HIDDEN, DirectiveNode, Gap, Tree
from layers.openmp.directives import Clause, Directive, read_directive, tokenise
from layers.openmp.equivalence import compare_directives
from layers.openmp.specification import CLAUSES_OF
from layers.programs.model import Construct
from layers.results import Finding

_CODES = {"lost": "ast.clause-missing", "invented": "ast.clause-unexpected"}


def read_node(node: DirectiveNode, *, fortran: bool) -> Directive:
    def read_tokens(text: str | None) -> tuple[str, ...] | None:
        return None if text is None else tuple(tokenise(text.lower() if fortran else text))

    name = read_directive(node.name)
    clauses = tuple(Clause(clause.name, read_tokens(clause.argument)) for clause in node.clauses)
    return Directive(name.leaves, read_tokens(node.argument), clauses, fortran, name.boundary)


def join_parts(parts: Sequence[Directive]) -> Directive:
    """The compound directive that was cut into these."""
    return replace(
        parts[0],
        leaves=tuple(leaf for part in parts for leaf in part.leaves),
        clauses=tuple(clause for part in parts for clause in part.clauses),
    )


def check_clauses(construct: Construct, parts: list[Directive], tree: Tree) -> Iterator[Finding]:
    directive, place = construct.directive, (construct.file, construct.line, None)
    if directive.argument is None:
        parts = [replace(p, argument=None) if p.argument == (HIDDEN,) else p for p in parts]
    differences = compare_directives(
        directive,
        parts,
        hidden_clauses=tree.hidden_clauses,
        adds_clauses=Gap.OWN_CLAUSES in tree.gaps,
    )
    for difference in differences:
        yield Finding(
            _CODES.get(difference.kind, "ast.clause-wrong"),
            f"in the node of '{directive.name}', {difference.describe()}",
            *place,
            difference.expected or "nothing",
            difference.found or "nothing",
            construct=directive.name,
            clause=difference.clause,
        )
    for part in parts:
        for clause in part.clauses:
            if _takes(directive, clause) and not _takes(part, clause):
                message = f"the '{clause.name}' clause is on a node that doesn't take it"
                taker = next(n for n in directive.leaves if clause.name in CLAUSES_OF.get(n, ()))
                yield Finding(
                    "ast.clause-misplaced", message, *place, f"on '{taker}'", f"on '{part.name}'"
                )


def list_hidden_clauses(directive: Directive, tree: Tree) -> Iterator[str]:
    places = ("", *(f"{name}/" for name in (directive.name, *directive.leaves)))
    for clause in directive.clauses:
        if any(place + clause.name in tree.hidden_clauses for place in places):
            yield clause.name


def _takes(directive: Directive, clause: Clause) -> bool:
    return any(clause.name in CLAUSES_OF.get(leaf, ()) for leaf in directive.leaves)
