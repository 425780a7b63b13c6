"""Give each clause of a compound directive to its leaves (OpenMP 5.2, section 17.2)."""

from __future__ import annotations

from refc.directives.catalogue import DIRECTIVES
from refc.directives.groups import PRIVATISING, WORKSHARING
from refc.directives.model import Clause, Directive

_ON_INNERMOST = ("private", "linear")
_ON_OUTERMOST = ("nowait", "in_reduction")


def distribute_clauses(directive: Directive) -> dict[str, tuple[Clause, ...]]:
    """Map each leaf to the written clauses that apply to it.

    What a clause implies for the other leaves (`shared` on `parallel`, a map on `target`) is left
    to the analysis.
    """
    return {
        leaf: tuple(c for c in directive.clauses if leaf in find_leaves(directive, c))
        for leaf in directive.leaves
    }


def list_takers(directive: Directive, clause: Clause) -> list[str]:
    """List the leaves that accept a clause, within its directive-name modifier, outermost first."""
    if len(directive.leaves) == 1 and not clause.modifiers:  # Its `ext_` clauses are in no table.
        return list(directive.leaves)
    named = clause.find_word("directive-name")
    return [
        leaf
        for leaf in directive.leaves
        if (clause.name in DIRECTIVES[leaf].clauses or directive.boundary)
        and (not named or f" {leaf} " in f" {named} ")
    ]


def find_leaves(directive: Directive, clause: Clause) -> list[str]:
    """Find the leaves that a clause applies to, outermost first."""
    leaves = list_takers(directive, clause)
    if len(leaves) < 2:
        return leaves
    if clause.name in _ON_INNERMOST:
        return leaves[-1:]
    if clause.name in _ON_OUTERMOST:
        return leaves[:1]
    skipped = _list_skipped(directive, clause, set(leaves))
    return [leaf for leaf in leaves if leaf not in skipped] or leaves[-1:]


def _list_skipped(directive: Directive, clause: Clause, leaves: set[str]) -> set[str]:
    """List the leaves that accept a clause, but leave it to another."""
    skipped = set()
    if clause.name == "firstprivate":
        if leaves & {*WORKSHARING, "taskloop"}:
            skipped.add("parallel")
        if "distribute" in leaves:
            skipped.add("teams")
        elsewhere = _list_bases(directive, ("lastprivate", "map"))
        if all(item.base in elsewhere for item in clause.items):
            skipped.add("target")
    elif clause.name == "reduction":
        if leaves & {*WORKSHARING, "taskloop", "loop"}:
            skipped.add("parallel")
        if "loop" in leaves:
            skipped.add("teams")
    elif clause.name == "default":
        skipped.add("target")
    elif clause.name == "allocate":  # It follows the clauses that privatise its items.
        bases = {item.base for item in clause.items}
        privatising = (c for c in directive.clauses if c.name in PRIVATISING)
        kept = (c for c in privatising if any(item.base in bases for item in c.items))
        skipped = leaves.difference(*(find_leaves(directive, c) for c in kept))
    return skipped


def _list_bases(directive: Directive, names: tuple[str, ...]) -> set[str]:
    return {item.base for c in directive.clauses if c.name in names for item in c.items}
