"""Flang's OpenMP structure, as tree evidence."""

from __future__ import annotations

from layers.cases import Program
from layers.compilers.flang.constructs import read_program
from layers.compilers.flang.driver import Flang
from layers.compilers.printed import convert_directive, nest_nodes
from layers.evidence.tree import Gap, Tree


def build_tree(flang: Flang, program: Program) -> Tree:
    """Build the tree. The dump has no lines, so a node has that of the directive it matches."""
    nodes = {
        index: (found.node.parent, convert_directive(found.text, *found.place or (None, None)))
        for index, found in enumerate(read_program(flang, program))
    }
    return Tree(nest_nodes(nodes), gaps=frozenset({Gap.LINES, Gap.STATEMENTS}))
