"""Any compiler that makes executables, driven by the commands that the configuration gives.

Nothing of it is read but its exit status, its messages and the programs that it builds.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from msgspec import Struct

from layers.cases import USUAL_SUFFIXES, DirectiveCase, Language, Program
from layers.compilers import OPENMP_DATES, find_program
from layers.compilers.probes import ProbedCompiler
from layers.config import LanguageCommand
from layers.errors import CompilerFailure, Unavailable, UsageError
from layers.toolchains import Tool
from layers.toolchains.native import OFFLOAD_ENV, OLD_C_FLAGS, Device, NativeCompiler, Recipe

if TYPE_CHECKING:
    from layers.evidence.reprints import Reprint
    from layers.process import Completed

# Each prints `_OPENMP` if directives are on, and needs its language's library in order to link.
_C_TRIAL = """#include <stdio.h>
#include <omp.h>
int main(void) {
  int threads = 0;
#pragma omp parallel reduction(+ : threads)
  threads += omp_get_num_threads() > 0;
#ifdef __cplusplus
  delete new volatile int;
  try { throw threads; } catch (int) {}
#endif
  return printf("%ld\\n", (long)_OPENMP) < 0;
}
"""
_FORTRAN_TRIAL = """program trial
  use omp_lib
  !$ print *, openmp_version
end program
"""


class Abilities(Struct, frozen=True):
    """What trying one language's command showed."""

    date: int  # Its `_OPENMP`.
    openmp: tuple[str, ...]  # `-fopenmp`, if its own flags leave directives off.
    lenient: tuple[str, ...]
    libraries: tuple[str, ...]
    warnings: tuple[str, ...]  # The flags that make it mention a directive that it ignores.


class Command(ProbedCompiler):
    layers = ("parser", "cpu")
    families: ClassVar[dict[Language, str]] = {"c": "", "c++": "", "fortran": ""}

    @cached_property
    def _tables(self) -> dict[Language, LanguageCommand]:
        """The configured languages. A plain `command` is tried for all, unless any is listed."""
        settings = self.settings
        given = dict(zip(self.families, (settings.c, settings.cxx, settings.fortran), strict=True))
        tables = {key: table for key, table in given.items() if isinstance(table, LanguageCommand)}
        if not all(table.command or settings.command for table in tables.values()) or not (
            tables or settings.command
        ):
            example = "such as --compiler 'command:nvc -mp', or c = \"nvc -mp\" in layers.toml"
            raise UsageError(f"the kind 'command' needs a command, {example}")
        return (dict.fromkeys(given, LanguageCommand()) if settings.command else {}) | tables

    def find_tool(self, language: Language) -> Tool:
        table = self._tables[language]
        first, *rest = tuple(table.command or self.settings.command or ())
        argv = (str(find_program(first)), *rest, *self.settings.flags, *table.flags)
        return Tool(argv, self.settings.env)

    @property
    def tool(self) -> Tool:
        return self.find_tool(next(iter(self._tables)))

    @property
    def release(self) -> str:
        table = next(iter(self._tables.values()))
        return f"command:{Path((table.command or self.settings.command or ('',))[0]).name}"

    def require(self) -> None:
        """Every language that is listed by name must work, or else at least one."""
        named = [key for key, table in self._tables.items() if table != LanguageCommand()]
        for language in named or [self.first_language]:
            self.find_abilities(language)

    @property
    def first_language(self) -> Language:
        working = (language for language in self._tables if self._works(language))
        return next(working, next(iter(self._tables)))

    def _works(self, language: Language) -> bool:
        return isinstance(self._try_once(language), Abilities)

    def find_abilities(self, language: Language) -> Abilities:
        found = self._try_once(language)
        if isinstance(found, str):
            message = (
                f"the command for {language} can't build and run an OpenMP program:\n{found}\n"
            )
            raise Unavailable(message, "correct its command, flags and env in layers.toml")
        return found

    @cached_property
    def _trials(self) -> dict[Language, Abilities | str]:
        return {}

    def _try_once(self, language: Language) -> Abilities | str:
        if language not in self._trials:
            key = ("command trial", self.settings, language)
            self._trials[language] = self.workspace.once(key, lambda: self._try(language))
        return self._trials[language]

    def _try(self, language: Language) -> Abilities | str:
        """Build and run a small program, or else return what went wrong."""
        from layers import process

        tool, timeout = self.find_tool(language), max(self.workspace.timeout, 60)
        name = f"trial{USUAL_SUFFIXES[language]}"
        with self.workspace.scratch_folder() as folder:
            (folder / name).write_text(_FORTRAN_TRIAL if language == "fortran" else _C_TRIAL)

            def run(*argv: str) -> Completed:
                return process.run(argv, cwd=folder, env=tool.env, timeout=timeout)

            def keep_if_taken(*flags: str) -> tuple[str, ...]:
                ran = run(*tool.argv, *openmp, *flags, "-c", name)
                is_named = any(flag.lstrip("-").split("=")[-1] in ran.err for flag in flags)
                return flags if ran.ok and not is_named else ()

            problems = []
            for openmp in ((), ("-fopenmp",)):
                ran = run(*tool.argv, *openmp, name, "-o", "trial")
                ran = run("./trial") if ran.ok else ran
                if ran.ok and ran.out.strip().isdigit():
                    old = ("-ffree-line-length-none",) if language == "fortran" else OLD_C_FLAGS
                    lenient, warnings = keep_if_taken(*old), keep_if_taken("-Wunknown-pragmas")
                    # Clang and GCC call libatomic for types such as long double.
                    has_atomic = run(*tool.argv, *openmp, name, "-latomic", "-o", "trial").ok
                    libraries = ("-lm", "-latomic") if has_atomic else ("-lm",)
                    return Abilities(int(ran.out), openmp, lenient, libraries, warnings)
                problems.append("its directives are off" if ran.ok else ran.transcript(8))
        return "\n".join(dict.fromkeys(problems))

    def default_openmp(self) -> str:
        date = self.find_abilities(self.first_language).date
        return max((name for name, since in OPENMP_DATES.items() if since <= date), default="3.0")

    def takes_language(self, language: Language, layer: str, whole_program: bool) -> bool:
        return language in self._tables and self._works(language)

    def describe_abilities(self) -> dict[str, str]:
        return {"languages": ", ".join(key for key in self._tables if self._works(key))}

    def reprint_directives(self, cases: Sequence[DirectiveCase]) -> list[Reprint | CompilerFailure]:
        from layers.compilers.acceptance import AcceptanceAsker

        languages = {case.language for case in cases}
        return AcceptanceAsker(self, {key: self._find_checker(key) for key in languages}).ask(cases)

    def reprint_program(self, program: Program) -> list[Reprint]:
        from layers.compilers.acceptance import accept_program

        return accept_program(self, self._find_checker(program.language), program)

    def _find_checker(self, language: Language) -> Tool:
        """The command that compiles a file without linking it."""
        tool, found = self.find_tool(language), self.find_abilities(language)
        argv = (*tool.argv, *found.openmp, *found.lenient, *found.warnings, "-c")
        return Tool(argv, {"LC_ALL": "C", "LLVM_DISABLE_SYMBOLIZATION": "1", **tool.env})

    @property
    def native(self) -> NativeCompiler:
        return self.native_in(self.first_language)

    def native_in(self, language: Language) -> NativeCompiler:
        found = self.find_abilities(language)
        offload = self._tables[language].offload or self.settings.offload
        devices = {"host": Device(offload, OFFLOAD_ENV)} if offload else {}
        recipe = Recipe(found.openmp, found.lenient, found.libraries, devices=devices)
        return NativeCompiler(self.find_tool(language), "", None, self.name, self.release, recipe)
