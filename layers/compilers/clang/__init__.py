"""Clang, from `PATH`, `LLVM_OPENMP_INSTALL` or `layers toolchain install`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from layers.cases import DirectiveCase, Language, Program
from layers.compilers import Compiler, NativeCompiler, find_program
from layers.errors import CompilerFailure, Unavailable
from layers.toolchains import Tool
from layers.toolchains.llvm import MANAGED_VERSIONS, Llvm, find_owner, list_installs

if TYPE_CHECKING:
    from layers.evidence.facts import Facts
    from layers.evidence.offload import OffloadModel
    from layers.evidence.reprints import Reprint
    from layers.evidence.tree import Tree


class Clang(Compiler):
    # Every error, each on one plain line, and no reproducer after a crash.
    quiet_flags = (
        "-ferror-limit=0",
        "-fno-caret-diagnostics",
        "-fno-color-diagnostics",
        "-fno-crash-diagnostics",
        "-Qunused-arguments",
    )

    @cached_property
    def _program(self) -> Path:
        name = (self.settings.command or ("clang",))[0]
        wanted = re.fullmatch(r"clang(?:-(\d+))?", name)
        if not wanted:
            return find_program(name)
        for install in list_installs():
            if not wanted[1] or install.major == int(wanted[1]):
                return Path(install.clang.argv[0])
        try:
            return find_program(name)
        except Unavailable as error:
            remedy = f"layers toolchain install llvm-{wanted[1] or MANAGED_VERSIONS[0]}"
            raise Unavailable(error.message, remedy) from None

    @cached_property
    def llvm(self) -> Llvm | None:
        """None behind a wrapper script."""
        return find_owner(self._program)

    @cached_property
    def tool(self) -> Tool:
        arguments = (self.settings.command or ())[1:]
        env = (self.llvm.env if self.llvm else {}) | self.settings.env
        return Tool((str(self._program), *arguments, *self.settings.flags), env)

    @cached_property
    def major(self) -> int | None:
        if self.llvm:
            return self.llvm.major
        version = re.search(r"version (\d+)\.", self.describe_version())
        return int(version[1]) if version else None

    @property
    def release(self) -> str:
        return f"clang-{self.major}" if self.major else "clang"

    def default_openmp(self) -> str:
        return "6.0" if (self.major or 0) >= 21 else "5.2"

    @property
    def openmp_flags(self) -> tuple[str, ...]:
        return "-fopenmp", f"-fopenmp-version={self.openmp.replace('.', '')}"

    @cached_property
    def front_end(self) -> Tool:
        """Its tool for reading. Naming a crash's stack frames would take seconds."""
        return Tool(self.tool.argv, {**self.tool.env, "LLVM_DISABLE_SYMBOLIZATION": "1"})

    def takes_language(self, language: Language, layer: str, whole_program: bool) -> bool:
        return language != "fortran"

    def list_own_files(self) -> list[Path] | None:
        return [self._program, *self.llvm.list_files()] if self.llvm else None

    def preprocessor(self, language: Language) -> Tool:
        if not self.llvm:  # A wrapper is under test as a whole, so it can't vouch for the source.
            return super().preprocessor(language)
        return Tool((*self.tool.argv, *self.openmp_flags), self.tool.env)

    def reprint_directives(self, cases: Sequence[DirectiveCase]) -> list[Reprint | CompilerFailure]:
        from layers.compilers.clang.reprints import reprint_directives

        return reprint_directives(self, cases)

    def reprint_program(self, program: Program) -> list[Reprint]:
        from layers.compilers.clang.reprints import reprint_program

        return reprint_program(self, program)

    def build_tree(self, program: Program) -> Tree:
        from layers.compilers.clang.tree import build_tree

        return build_tree(self, program)

    def analyse(self, program: Program) -> Facts:
        from layers.compilers.clang.facts import analyse

        return analyse(self, program)

    def model_offload(self, program: Program) -> OffloadModel:
        from layers.compilers.clang.offload import model_offload

        return model_offload(self, program)

    @property
    def native(self) -> NativeCompiler:
        argv = (*self.tool.argv, *self.openmp_flags[1:])
        return NativeCompiler(Tool(argv, self.tool.env), "libomp", self.llvm)
