"""Any compiler that makes executables, driven by the commands that the configuration gives.

Nothing of it is read but its exit status, its messages and the programs that it builds.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from layers.cases import DirectiveCase, Language, Program
from layers.compilers import OPENMP_DATES, find_program
from layers.compilers.command.trial import Abilities, CommandTrial
from layers.compilers.probes import ProbedCompiler
from layers.config import LanguageCommand
from layers.errors import CompilerFailure, Unavailable, UsageError
from layers.toolchains import Tool
from layers.toolchains.native import OFFLOAD_ENV, Device, NativeCompiler, Recipe

if TYPE_CHECKING:
    from layers.evidence.reprints import Reprint


class Command(ProbedCompiler):
    layers = ("parser", "cpu")
    families: ClassVar[dict[Language, str]] = {"c": "", "c++": "", "fortran": ""}

    @cached_property
    def _tables(self) -> dict[Language, LanguageCommand]:
        """The configured languages. A plain `command` is tried for each that is not listed."""
        settings = self.settings
        given = dict(zip(self.families, (settings.c, settings.cxx, settings.fortran), strict=True))
        tables = {key: table for key, table in given.items() if isinstance(table, LanguageCommand)}
        commands = [table.command for table in tables.values()]
        if not (settings.command or (commands and all(commands))):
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
        with self.workspace.scratch_folder() as folder:
            timeout = max(self.workspace.timeout, 60)
            return CommandTrial(
                self.find_tool(language), language, folder, timeout
            ).find_abilities()

    def default_openmp(self) -> str:
        date = self.find_abilities(self.first_language).date
        return max((name for name, since in OPENMP_DATES.items() if since <= date), default="3.0")

    def takes_language(self, language: Language, layer: str, whole_program: bool) -> bool:  # noqa: FBT001
        return language in self._tables and self._works(language)

    def describe_abilities(self) -> dict[str, str]:
        return {"languages": ", ".join(key for key in self._tables if self._works(key))}

    def reprint_directives(self, cases: Sequence[DirectiveCase]) -> list[Reprint | CompilerFailure]:
        from layers.compilers.command.acceptance import AcceptanceAsker

        languages = {case.language for case in cases}
        return AcceptanceAsker(self, {key: self._find_checker(key) for key in languages}).ask(cases)

    def reprint_program(self, program: Program) -> list[Reprint]:
        from layers.compilers.command.acceptance import accept_program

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
