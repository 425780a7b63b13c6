"""GCC's OpenMP structure, as tree evidence."""

from __future__ import annotations

from layers.cases import Program
from layers.compilers.gcc.constructs import UNUSED_TEMPLATE, read_program
from layers.compilers.gcc.driver import Gcc
from layers.compilers.gcc.spellings import HIDDEN_CLAUSES
from layers.compilers.printed import convert_directive, nest_nodes
from layers.evidence.tree import Gap, Tree
from layers.programs.model import read_model


def build_tree(gcc: Gcc, program: Program) -> Tree:
    """Build the tree. The dump has no lines, so a node has that of the directive it matches."""
    constructs = read_program(gcc, program)
    nodes = {}
    for index, found in enumerate(constructs):
        if found.text:
            place = found.source.file, found.source.line
            nodes[index] = found.parent, convert_directive(found.text, *place, found.function)
    gaps = {Gap.LINES, Gap.STATEMENTS}
    gaps |= {Gap.TEMPLATES for found in constructs if found.limit == UNUSED_TEMPLATE}
    if program.language == "c++" and _has_lambda_in_construct(gcc, program):
        gaps.add(Gap.NESTING)
    undumped = (found for found in constructs if found.limit not in (None, UNUSED_TEMPLATE))
    return Tree(
        nest_nodes(nodes),
        gaps=frozenset(gaps),
        hidden_directives=frozenset(found.source.directive.name for found in undumped),
        hidden_clauses=HIDDEN_CLAUSES,
    )


def _has_lambda_in_construct(gcc: Gcc, program: Program) -> bool:
    """Whether nesting can't be shown, since GCC dumps a lambda as a function of its own."""
    constructs = read_model(gcc.read_source(program)).constructs
    return any(construct.is_apart and construct.parent for construct in constructs)
