"""Clang, from `PATH`, `LLVM_OPENMP_INSTALL` or `layers toolchain install`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from layers.cases import DirectiveCase, Language, Program
from layers.compilers import OPENMP_DATES, Compiler, NativeCompiler, find_program
from layers.compilers.clang import support
from layers.compilers.wrappers import is_wrapper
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
    # Old C, which says nothing about OpenMP.
    lenient_flags = tuple(
        f"-Wno-error={name}"
        for name in (
            *("implicit-function-declaration", "implicit-int", "int-conversion", "return-type"),
            *("incompatible-pointer-types", "incompatible-function-pointer-types", "register"),
        )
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
        """None behind a wrapper, even one that lies among an install's programs."""
        if is_wrapper(self._program, (self.settings.command or ())[1:]):
            return None
        owner = find_owner(self._program)
        is_own = owner and Path(owner.clang.argv[0]).resolve() == self._program.resolve()
        return owner if is_own else None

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
        return self._flagged_openmp or support.find_claimed_openmp(self.major)

    @cached_property
    def _flagged_openmp(self) -> str | None:
        """The version that the user's own flags demand."""
        words = " ".join((*(self.settings.command or ()), *self.settings.flags))
        versions = [".".join(pair) for pair in re.findall(r"-fopenmp-version=(\d)(\d)", words)]
        return versions[-1] if versions and versions[-1] in OPENMP_DATES else None

    def list_unsupported(self) -> frozenset[str]:
        return super().list_unsupported() | support.list_lacking(self.major)

    @property
    def openmp_flags(self) -> tuple[str, ...]:
        return self.spell_openmp(self.openmp)

    def spell_openmp(self, version: str) -> tuple[str, ...]:
        """The flags for a version. `_OPENMP` stays at the claimed one, so `#if` chooses alike."""
        version = self._flagged_openmp or version
        flags = "-fopenmp", f"-fopenmp-version={version.replace('.', '')}"
        macro = "-U_OPENMP", f"-D_OPENMP={OPENMP_DATES[self.openmp]}"
        return flags if version == self.openmp else flags + macro

    def fit_openmp_flags(self, program: Program) -> tuple[str, ...]:
        """The flags of the version that suits this program."""
        directives = (active.directive for active in self.read_source(program).directives)
        stated = program.find("openmp")
        version = support.fit_openmp(directives, self.openmp, stated.value if stated else None)
        return self.spell_openmp(version)

    @cached_property
    def front_end(self) -> Tool:
        """Its tool for reading. Naming a crash's stack frames would take seconds."""
        return Tool(self.tool.argv, {**self.tool.env, "LLVM_DISABLE_SYMBOLIZATION": "1"})

    def takes_language(self, language: Language, layer: str, whole_program: bool) -> bool:
        return language != "fortran"

    def list_own_files(self) -> list[Path] | None:
        return [self._program, *self.llvm.list_files()] if self.llvm else None

    def preprocessor(self, language: Language) -> Tool:
        """A wrapper is under test as a whole, so it can't vouch for the source."""
        tool = self.tool if self.llvm else self._plain_twin
        if not tool:
            return super().preprocessor(language)
        return Tool((*tool.argv, *self.openmp_flags, *self.lenient_flags), tool.env)

    @cached_property
    def _plain_twin(self) -> Tool | None:
        """An installed Clang of the same release, which has the same macros and headers."""
        flags = self.settings.preprocessor_flags
        twins = (install.clang for install in list_installs() if install.major == self.major)
        return next((Tool((*twin.argv, *flags), twin.env) for twin in twins), None)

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
        return self._make_native(self.openmp_flags)

    def native_for(self, program: Program) -> NativeCompiler:
        return self._make_native(self.fit_openmp_flags(program))

    def _make_native(self, openmp_flags: tuple[str, ...]) -> NativeCompiler:
        argv = (*self.tool.argv, *openmp_flags[1:])
        return NativeCompiler(Tool(argv, self.tool.env), "libomp", self.llvm)
