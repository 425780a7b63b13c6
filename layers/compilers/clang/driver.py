"""Which Clang is under test, what it supports, and how it is run."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path

from layers.cases import Language, Program
from layers.compilers import OPENMP_DATES, Compiler, find_program
from layers.compilers.clang import support
from layers.compilers.invocation import invoke
from layers.compilers.wrappers import is_wrapper
from layers.errors import Unavailable
from layers.toolchains import Tool
from layers.toolchains.llvm import MANAGED_VERSIONS, Llvm, find_owner, list_installs, read_prefix
from layers.toolchains.native import (
    OLD_C_FLAGS,
    OLD_CLANG_FLAGS,
    NativeCompiler,
    write_clang_recipe,
)


class ClangDriver(Compiler):
    # Every error, each on one plain line, and no reproducer after a crash.
    quiet_flags = (
        "-ferror-limit=0",
        "-fno-caret-diagnostics",
        "-fno-color-diagnostics",
        "-fno-crash-diagnostics",
        "-Qunused-arguments",
    )
    lenient_flags = (*OLD_C_FLAGS, *OLD_CLANG_FLAGS)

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

    @cached_property
    def _runtimes(self) -> Llvm | None:
        """The install whose libomp it links. A wrapper is asked where its Clang lives."""
        if self.llvm:
            return self.llvm
        from layers import process

        ran = process.run([*self.tool.argv, "-print-resource-dir"], env=self.tool.env, timeout=60)
        parents = Path(ran.out.strip()).parents
        return read_prefix(parents[2]) if ran.ok and len(parents) > 2 else None

    @property
    def native(self) -> NativeCompiler:
        return self.native_in("c")

    def native_in(self, language: Language) -> NativeCompiler:
        return self._make_native(language, self.openmp_flags)

    def native_for(self, program: Program) -> NativeCompiler:
        return self._make_native(program.language, self.fit_openmp_flags(program))

    def _make_native(self, language: Language, openmp_flags: tuple[str, ...]) -> NativeCompiler:
        llvm = self._runtimes
        env = (llvm.env if llvm else {}) | self.tool.env
        tool = Tool((*self.tool.argv, *openmp_flags[1:]), env)
        recipe = write_clang_recipe(llvm, language)
        return NativeCompiler(tool, "libomp", llvm, self.release, "clang", recipe)


def run_front_end(clang: ClangDriver, program: Program, folder: Path, *options: str | Path) -> str:
    """Run Clang with a program's flags and `options`, and return what it printed."""
    flags = (*clang.fit_openmp_flags(program), *clang.quiet_flags, *clang.lenient_flags, "-w")
    arguments = [*flags, *program.flags, *options]
    return invoke(clang.front_end, arguments, folder, clang.workspace.timeout).out
