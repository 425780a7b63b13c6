"""REX, or any command that takes its flags and writes its files."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from layers.cases import DirectiveCase, Language, Program
from layers.compilers import Compiler
from layers.errors import CompilerFailure
from layers.evidence.facts import Facts, Profile

if TYPE_CHECKING:
    from layers.evidence.generated import GeneratedFiles
    from layers.evidence.reprints import Reprint
    from layers.evidence.tree import Tree


class Rex(Compiler):
    default_command = "rose-compiler"
    profile = Profile(absent_schedule="static")

    def takes_language(self, language: Language, layer: str, whole_program: bool) -> bool:
        """The lowering, cpu and gpu layers know REX's output for C only."""
        return language == "c" or layer in ("parser", "ast", "semantic")

    def declares_unsupported(self, feature: str) -> bool:
        from layers.compilers.rex.driving import ask_unsupported

        return super().declares_unsupported(feature) or feature in ask_unsupported(self)

    def list_own_files(self) -> list[Path] | None:
        """Only REX's own executable can be known: a script or `env` may run anything."""
        program = Path(self.tool.argv[0])
        with program.open("rb") as stream:
            is_binary = stream.read(4) == b"\x7fELF"
        is_driver = program.name in ("rose-compiler", "parseOmp")
        return [program] if is_binary and is_driver else None

    def reprint_directives(self, cases: Sequence[DirectiveCase]) -> list[Reprint | CompilerFailure]:
        from layers.compilers.rex.reprints import reprint_directives

        return reprint_directives(self, cases)

    def reprint_program(self, program: Program) -> list[Reprint]:
        from layers.compilers.rex.reprints import reprint_program

        return reprint_program(self, program)

    def build_tree(self, program: Program) -> Tree:
        from layers.compilers.rex.tree import build_tree

        return build_tree(self, program)

    def analyse(self, program: Program) -> Facts:
        from layers.compilers.rex.facts import analyse

        return analyse(self, program)

    def translate(self, program: Program) -> GeneratedFiles:
        from layers.compilers.rex.driving import translate

        key = ("translate", self.tool.argv, program.path, program.flags)
        return self.workspace.once(key, lambda: translate(self, program))
