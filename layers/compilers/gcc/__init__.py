"""GCC, read through its tree dumps."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from layers.cases import DirectiveCase, Language, Program
from layers.compilers import Compiler, NativeCompiler
from layers.errors import CompilerFailure
from layers.toolchains import Tool

if TYPE_CHECKING:
    from layers.evidence.facts import Facts
    from layers.evidence.reprints import Reprint
    from layers.evidence.tree import Tree


class Gcc(Compiler):
    layers = ("parser", "ast", "semantic", "cpu")
    default_command = "gcc"
    # Every error, each on one plain line.
    reading_flags = (
        "-fopenmp",
        "-fmax-errors=0",
        "-fno-diagnostics-show-caret",
        "-fdiagnostics-color=never",
    )

    @cached_property
    def front_end(self) -> Tool:
        """Its tool for reading, with messages in English."""
        return Tool(self.tool.argv, {**self.tool.env, "LC_ALL": "C"})

    def _ask(self, option: str) -> str:
        from layers import process

        timeout = min(self.workspace.timeout, 10)
        ran = process.run([*self.tool.argv, option], env=self.tool.env, timeout=timeout)
        return ran.out.strip() if ran.ok else ""

    @cached_property
    def major(self) -> int | None:
        number = self._ask("-dumpversion").split(".")[0]
        return int(number) if number.isdigit() else None

    @property
    def release(self) -> str:
        return f"gcc-{self.major}" if self.major else "gcc"

    def default_openmp(self) -> str:
        """GCC's `_OPENMP` stays at 4.5 while it implements most of the later versions."""
        return "5.2" if (self.major or 0) >= 13 else "5.1"

    def takes_language(self, language: Language, layer: str, whole_program: bool) -> bool:
        return language != "fortran"

    @property
    def _is_script(self) -> bool:
        with Path(self.tool.argv[0]).open("rb") as program:
            return program.read(4) != b"\x7fELF"

    def list_own_files(self) -> list[Path] | None:
        if self._is_script or len(self.settings.command or ()) > 1:
            return None
        parts = ("cc1", "cc1plus", "f951", "libgomp.so", "specs")
        paths = [Path(self._ask(f"-print-file-name={part}")) for part in parts]
        paths += [Path(self._ask(f"-print-prog-name={part}")) for part in parts[:3]]
        return [Path(self.tool.argv[0]), *(path for path in paths if path.is_absolute())]

    def preprocessor(self, language: Language) -> Tool:
        if self._is_script:  # A wrapper is under test as a whole, so it can't vouch for the source.
            argv = super().preprocessor(language).argv
            return Tool(tuple(word for word in argv if "_OPENMP" not in word))
        return Tool((*self.tool.argv, "-fopenmp"), self.tool.env)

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

    @property
    def native(self) -> NativeCompiler:
        return NativeCompiler(self.tool, "libgomp")
