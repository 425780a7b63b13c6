"""Which GCC is under test, what it supports, and how it is run."""

from __future__ import annotations

import os
import re
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from layers.cases import Language
from layers.compilers.dumping import DumpingCompiler
from layers.compilers.wrappers import is_wrapper
from layers.errors import Unavailable
from layers.toolchains import Tool
from layers.toolchains.gcc import FRONT_ENDS, read_managed
from layers.toolchains.native import NativeCompiler, list_lenient_gcc_flags, write_gcc_recipe

_PROGRAMS = (*FRONT_ENDS.values(), "collect2", "lto1", "lto-wrapper", "as", "ld")
_LIBRARIES = ("specs", "libgomp.so", "libgomp.spec", "include/omp.h", "finclude/omp_lib.mod")


class Gcc(DumpingCompiler):
    layers = ("parser", "ast", "semantic", "cpu")
    default_command = "gcc"
    readers = "layers.compilers.gcc"
    families: ClassVar[dict[Language, str]] = {"c": "gcc", "c++": "g++", "fortran": "gfortran"}

    @cached_property
    def tool(self) -> Tool:
        """Find its command.

        `gcc-N` names the managed install of that release, or else a program on `PATH`.
        """
        name, *arguments = tuple(self.settings.command or (self.default_command,))
        numbered = re.fullmatch(r"gcc-(\d+)", name)
        if numbered and (install := read_managed(int(numbered[1]))):
            return Tool((*install.tool.argv, *arguments, *self.settings.flags), self.settings.env)
        try:
            return super().tool
        except Unavailable as error:
            if not numbered:
                raise
            raise Unavailable(error.message, f"layers toolchain install {name}") from None

    @cached_property
    def front_end(self) -> Tool:
        """Its tool for reading, with messages in English."""
        return Tool(self.tool.argv, {**self.tool.env, "LC_ALL": "C"})

    def _ask(self, option: str) -> str:
        from layers import process

        timeout = min(self.workspace.timeout, 10)
        ran = process.run([*self.tool.argv, option], env=self.front_end.env, timeout=timeout)
        return ran.out.strip() if ran.ok else ""

    @cached_property
    def major(self) -> int | None:
        number = self._ask("-dumpversion").split(".")[0]
        return int(number) if number.isdigit() else None

    @property
    def release(self) -> str:
        return f"gcc-{self.major}" if self.major else "gcc"

    def default_openmp(self) -> str:
        """Go by the release, since `_OPENMP` stays at 4.5 while GCC gains the later versions."""
        if self.major and self.major < 12:
            return "5.0" if self.major >= 9 else "4.5"
        return "5.1" if self.major == 12 else "5.2"

    @cached_property
    def _own_files(self) -> dict[str, Path]:
        """The programs and libraries that the driver would find, by name."""
        listed = dict(re.findall(r"(?m)^(\w+): =(.*)", self._ask("-print-search-dirs")))
        search_path = self.tool.env.get("PATH", os.environ.get("PATH", ""))
        found: dict[str, Path] = {}
        for names, folders in (
            (_PROGRAMS, f"{listed.get('programs', '')}:{search_path}"),
            (_LIBRARIES, listed.get("libraries", "")),
        ):
            for folder in filter(None, folders.split(":")):
                found = {n: Path(folder, n) for n in names if Path(folder, n).is_file()} | found
        return found

    def takes_language(self, language: Language, layer: str, whole_program: bool) -> bool:  # noqa: FBT001
        """Look for the front end: C++ and Fortran are packages that may not be installed."""
        return language == "c" or FRONT_ENDS[language] in self._own_files

    @cached_property
    def _is_wrapper(self) -> bool:
        return is_wrapper(self.tool.argv[0], (self.settings.command or ())[1:])

    def list_own_files(self) -> list[Path] | None:
        if self._is_wrapper or "cc1" not in self._own_files or "-wrapper" in self.tool.argv:
            return None
        parts = self._own_files
        if any(is_wrapper(parts[name], ()) for name in FRONT_ENDS.values() if name in parts):
            return None
        return [Path(self.tool.argv[0]), *sorted(parts.values())]

    def preprocessor(self, language: Language) -> Tool:
        # A wrapper is under test as a whole, so it can't vouch for the source. Nor can a non-GCC.
        if self._is_wrapper or not self.major:
            argv = super().preprocessor(language).argv
            return Tool(tuple(word for word in argv if "_OPENMP" not in word))
        if language == "fortran":  # It is preprocessed as C, which lacks this macro.
            return Tool((*self.tool.argv, "-fopenmp", "-D__GFORTRAN__=1"), self.tool.env)
        return Tool(
            (*self.tool.argv, "-fopenmp", *self.list_lenient_flags(language)), self.tool.env
        )

    def list_lenient_flags(self, language: Language) -> tuple[str, ...]:
        return list_lenient_gcc_flags(language, self.tool.argv)

    @property
    def native(self) -> NativeCompiler:
        return self.native_in("c")

    def native_in(self, language: Language) -> NativeCompiler:
        recipe = write_gcc_recipe(language, self.tool.argv)
        return NativeCompiler(self.tool, "libgomp", None, self.release, "gcc", recipe)
