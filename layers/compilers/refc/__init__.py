"""The bundled reference compiler, run inside the worker process."""

from __future__ import annotations

import importlib.util
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from layers.cases import DirectiveCase, Language, Program
from layers.compilers import Compiler
from layers.errors import CompilerFailure, UsageError
from layers.evidence.facts import Facts, Profile
from layers.toolchains import find_c_compiler

if TYPE_CHECKING:
    from layers.compilers.refc.stages import StageResults
    from layers.evidence.generated import GeneratedFiles
    from layers.evidence.reprints import Reprint
    from layers.evidence.tree import Tree

Result = TypeVar("Result")


class Refc(Compiler):
    default_command = "refc"
    profile = Profile(absent_schedule="static")

    def takes_language(self, language: Language, layer: str, whole_program: bool) -> bool:  # noqa: FBT001
        return language == "c" or not whole_program

    def declares_unsupported(self, feature: str) -> bool:
        from refc.features import FEATURES

        return super().declares_unsupported(feature) or feature in FEATURES

    def require(self) -> None:
        if self.settings.command:
            raise UsageError("the bundled refc takes no command; run another as 'rex:COMMAND'")
        find_c_compiler()

    def describe_version(self) -> str:
        from refc import __version__

        return f"refc {__version__}"

    def list_own_files(self) -> list[Path] | None:
        package = importlib.util.find_spec("refc")
        assert package and package.origin
        files = Path(package.origin).parent.rglob("*.*")
        return sorted(file for file in files if file.parent.name != "__pycache__")

    def reprint_directives(self, cases: Sequence[DirectiveCase]) -> list[Reprint | CompilerFailure]:
        from layers.compilers.refc.stages import reprint_directive

        return [reprint_directive(case, self.workspace.timeout) for case in cases]

    def reprint_program(self, program: Program) -> list[Reprint]:
        return _unwrap(self._compile(program).reprints)

    def build_tree(self, program: Program) -> Tree:
        return _unwrap(self._compile(program).tree)

    def analyse(self, program: Program) -> Facts:
        return _unwrap(self._compile(program).facts)

    def translate(self, program: Program) -> GeneratedFiles:
        return _unwrap(self._compile(program).files)

    def _compile(self, program: Program) -> StageResults:
        """Compile a program once in a run.

        All stages run together: a layer's case may go to any worker, and a tree can't travel.
        """
        from layers.compilers.refc.stages import compile_program

        flags, timeout = (*self.settings.flags, *program.flags), self.workspace.timeout
        key = ("refc", program.path, flags)
        return self.workspace.once(key, lambda: compile_program(program.path, flags, timeout))


def _unwrap(answer: Result | CompilerFailure) -> Result:
    if isinstance(answer, CompilerFailure):
        raise answer
    return answer
