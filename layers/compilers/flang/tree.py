"""Flang's OpenMP structure, as tree evidence."""

from __future__ import annotations

from collections import defaultdict

from layers.cases import Program
from layers.compilers.flang.constructs import read_program
from layers.compilers.flang.driver import Flang
from layers.compilers.printed import convert_directive
from layers.evidence.tree import DirectiveNode, Gap, Tree


def build_tree(flang: Flang, program: Program) -> Tree:
    """Build the tree. The dump has no lines, so a node has that of the directive it matches."""
    children: dict[int | None, list[DirectiveNode]] = defaultdict(list)
    for index, found in reversed(list(enumerate(read_program(flang, program)))):
        file, line = found.place or (None, None)
        node = convert_directive(found.text, file, line, None, None, children[index][::-1])
        children[found.node.parent].append(node)
    return Tree(tuple(children[None][::-1]), gaps=frozenset({Gap.LINES, Gap.STATEMENTS}))
