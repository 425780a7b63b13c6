"""Flang, from `PATH`, `LLVM_OPENMP_INSTALL` or `layers toolchain install`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from layers.cases import DirectiveCase, Program
from layers.compilers.flang.driver import FlangDriver
from layers.errors import CompilerFailure

if TYPE_CHECKING:
    from layers.evidence.facts import Facts
    from layers.evidence.reprints import Reprint
    from layers.evidence.tree import Tree


class Flang(FlangDriver):
    """The evidence of each layer. Its readers are imported late, since a cached run needs none."""

    def reprint_directives(self, cases: Sequence[DirectiveCase]) -> list[Reprint | CompilerFailure]:
        from layers.compilers.flang.reprints import reprint_directives

        return reprint_directives(self, cases)

    def reprint_program(self, program: Program) -> list[Reprint]:
        from layers.compilers.flang.reprints import reprint_program

        return reprint_program(self, program)

    def build_tree(self, program: Program) -> Tree:
        from layers.compilers.flang.tree import build_tree

        return build_tree(self, program)

    def analyse(self, program: Program) -> Facts:
        from layers.compilers.flang.facts import analyse

        return analyse(self, program)
