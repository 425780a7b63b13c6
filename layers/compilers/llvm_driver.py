"""What Clang and Flang have in common: their installs, and their `-fopenmp-version`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from layers.cases import DirectiveCase, Language, Program
from layers.compilers import OPENMP_DATES, find_program
from layers.compilers.dumping import DumpingCompiler
from layers.compilers.wrappers import is_wrapper
from layers.errors import Unavailable
from layers.toolchains import Tool
from layers.toolchains.llvm import Llvm, find_owner, list_installs, read_prefix
from layers.toolchains.native import NativeCompiler, Recipe, find_newest_openmp

if TYPE_CHECKING:
    from layers.openmp.directives import Directive

_USUAL_OPENMP = "5.1"


class LlvmDriver(DumpingCompiler):
    """`default_command` is the name of its program in an install."""

    toolchain: ClassVar[str]  # What `layers toolchain install` calls it, with the usual release.

    def write_recipe(self, llvm: Llvm | None, language: Language) -> Recipe:
        raise NotImplementedError

    @cached_property
    def _program(self) -> Path:
        name = (self.settings.command or (self.default_command,))[0]
        wanted = re.fullmatch(rf"{self.default_command}(?:-(\d+))?", name)
        if not wanted:
            return find_program(name)
        for install in list_installs():
            tool = install.find_tool(self.default_command)
            if tool and (not wanted[1] or install.major == int(wanted[1])):
                return Path(tool.argv[0])
        try:
            return find_program(name)
        except Unavailable as error:
            family, _, usual = self.toolchain.partition("-")
            remedy = f"layers toolchain install {family}-{wanted[1] or usual}"
            raise Unavailable(error.message, remedy) from None

    @cached_property
    def llvm(self) -> Llvm | None:
        """Its install. None behind a wrapper, even one that lies among an install's programs."""
        if is_wrapper(self._program, (self.settings.command or ())[1:]):
            return None
        owner = find_owner(self._program)
        own = owner.find_tool(self.default_command) if owner else None
        return owner if own and Path(own.argv[0]).resolve() == self._program.resolve() else None

    @cached_property
    def tool(self) -> Tool:
        arguments = (self.settings.command or ())[1:]
        env = (self.llvm.env if self.llvm else {}) | self.settings.env
        return Tool((str(self._program), *arguments, *self.settings.flags), env)

    @cached_property
    def front_end(self) -> Tool:
        """Its tool for reading. Naming a crash's stack frames would take seconds."""
        return Tool(self.tool.argv, {**self.tool.env, "LLVM_DISABLE_SYMBOLIZATION": "1"})

    @cached_property
    def major(self) -> int | None:
        if self.llvm:
            return self.llvm.major
        version = re.search(r"version (\d+)\.", self.describe_version())
        return int(version[1]) if version else None

    @property
    def release(self) -> str:
        return f"{self.default_command}-{self.major}" if self.major else self.default_command

    def takes_language(self, language: Language, layer: str, whole_program: bool) -> bool:  # noqa: FBT001
        return language in self.families

    def list_own_files(self) -> list[Path] | None:
        return [self._program, *self.llvm.list_files()] if self.llvm else None

    def default_openmp(self) -> str:
        return self._flagged_openmp or find_newest_openmp(self.major)

    @cached_property
    def _flagged_openmp(self) -> str | None:
        """The version that the user's own flags demand."""
        words = " ".join((*(self.settings.command or ()), *self.settings.flags))
        versions = [".".join(pair) for pair in re.findall(r"-fopenmp-version=(\d)(\d)", words)]
        return versions[-1] if versions and versions[-1] in OPENMP_DATES else None

    @property
    def openmp_flags(self) -> tuple[str, ...]:
        return self.spell_openmp(self.openmp)

    def spell_openmp(self, version: str) -> tuple[str, ...]:
        """The flags for a version. `_OPENMP` stays at the claimed one, so `#if` chooses alike."""
        version = self._flagged_openmp or version
        flags = "-fopenmp", f"-fopenmp-version={version.replace('.', '')}"
        macro = "-U_OPENMP", f"-D_OPENMP={OPENMP_DATES[self.openmp]}"
        return flags if version == self.openmp else flags + macro

    def fit_case(self, case: DirectiveCase) -> str:
        """The version that suits a bare directive."""
        from layers.openmp.directives import read_directive

        return fit_openmp([read_directive(case.text)], self.openmp, case.openmp)

    def fit_openmp_flags(self, program: Program) -> tuple[str, ...]:
        """The flags of the version that suits this program."""
        directives = (active.directive for active in self.read_source(program).directives)
        stated = program.find("openmp")
        version = fit_openmp(directives, self.openmp, stated.value if stated else None)
        return self.spell_openmp(version)

    @property
    def native(self) -> NativeCompiler:
        return self.native_in(self.first_language)

    def native_in(self, language: Language) -> NativeCompiler:
        return self._make_native(language, self.openmp_flags)

    def native_for(self, program: Program) -> NativeCompiler:
        return self._make_native(program.language, self.fit_openmp_flags(program))

    def _make_native(self, language: Language, openmp_flags: tuple[str, ...]) -> NativeCompiler:
        llvm = self._runtimes
        env = (llvm.env if llvm else {}) | self.tool.env
        tool = Tool((*self.tool.argv, *openmp_flags[1:]), env)
        recipe = self.write_recipe(llvm, language)
        return NativeCompiler(tool, "libomp", llvm, self.release, self.default_command, recipe)

    @cached_property
    def _runtimes(self) -> Llvm | None:
        """The install whose libomp it links. A wrapper is asked where its compiler lives."""
        if self.llvm:
            return self.llvm
        from layers import process

        ran = process.run([*self.tool.argv, "-print-resource-dir"], env=self.tool.env, timeout=60)
        parents = Path(ran.out.strip()).parents
        return read_prefix(parents[2]) if ran.ok and len(parents) > 2 else None


def fit_openmp(directives: Iterable[Directive], claimed: str, stated: str | None = None) -> str:
    """The version to compile for: Clang's default, or a newer one that the directives need.

    From 5.2 on, LLVM makes errors of forms that OpenMP only deprecates.
    """
    from layers.openmp.features import find_version, list_features

    versions = [_USUAL_OPENMP, stated or _USUAL_OPENMP]
    for directive in directives:
        versions.append(_USUAL_OPENMP if stated else find_version(directive))
        if directive.find("map") and "map(iterator)" in list_features(directive):
            versions.append("5.2")  # Clang dates it one version late.
    return min(claimed, max(versions))
