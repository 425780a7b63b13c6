"""What each directive is associated with: a block, a nest of loops, declarations or nothing."""

from __future__ import annotations

from layers.openmp.directives import Directive, join_tokens, read_directive, split_tokens
from layers.openmp.entries import Association as Association
from layers.openmp.entries import Role
from layers.openmp.operands import evaluate_integer
from layers.openmp.specification import DIRECTIVE_TABLE, list_associated, list_directives

TRANSFORMATIONS = list_directives(Role.TRANSFORMATION) & list_associated("loop")
LOOP_LEAVES = list_associated("loop") - TRANSFORMATIONS


def find_association(directive: Directive) -> Association:
    last = directive.leaves[-1] if directive.leaves else "nothing"
    if directive.boundary or last.startswith("declare"):
        return "declarative"
    if last == "metadirective":
        kinds = {find_association(variant) for variant in list_variants(directive)}
        return "loop" if "loop" in kinds else "block" if "block" in kinds else "standalone"
    if last == "ordered" and (directive.find("depend") or directive.find("doacross")):
        return "standalone"
    return DIRECTIVE_TABLE[last].association if last in DIRECTIVE_TABLE else "block"


def list_variants(metadirective: Directive) -> list[Directive]:
    """The directives that a metadirective may become."""
    variants = []
    for clause in metadirective.clauses:
        tokens = clause.tokens or ()
        if clause.name == "when":
            tokens = tokens[len(split_tokens(tokens, ":")[0]) + 1 :]
        if tokens:
            variants.append(read_directive(f"{metadirective.sentinel} {join_tokens(tokens)}"))
    return variants


def count_loops(directive: Directive) -> int | None:
    """How many loops of its nest a directive takes, or None if no literal says so."""
    clauses = (*directive.find_all("collapse"), *directive.find_all("ordered"))
    counts = [evaluate_integer(clause.tokens) for clause in clauses if clause.tokens]
    return None if None in counts else max(filter(None, counts), default=1)
