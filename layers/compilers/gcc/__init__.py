"""GCC, read through its tree dumps."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from layers.cases import DirectiveCase, Program
from layers.compilers.gcc.driver import GccDriver
from layers.errors import CompilerFailure

if TYPE_CHECKING:
    from layers.evidence.facts import Facts
    from layers.evidence.reprints import Reprint
    from layers.evidence.tree import Tree


class Gcc(GccDriver):
    """The evidence of each layer. Its readers are imported late, since a cached run needs none."""

    def reprint_directives(self, cases: Sequence[DirectiveCase]) -> list[Reprint | CompilerFailure]:
        from layers.compilers.gcc.reprints import reprint_directives

        return reprint_directives(self, cases)

    def reprint_program(self, program: Program) -> list[Reprint]:
        from layers.compilers.gcc.reprints import reprint_program

        return reprint_program(self, program)

    def build_tree(self, program: Program) -> Tree:
        from layers.compilers.gcc.tree import build_tree

        return build_tree(self, program)

    def analyse(self, program: Program) -> Facts:
        from layers.compilers.gcc.facts import analyse

        return analyse(self, program)
