"""REX, or any command that takes its flags and writes its files.

`modes` runs it and `failures` reads its aborts. `probes` learn what this build does. `reprints`,
`tree` and `facts` give the evidence of the first three layers.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from layers.cases import Case, DirectiveCase, Language, Program
from layers.compilers import Compiler
from layers.compilers.wrappers import is_binary
from layers.errors import CompilerFailure
from layers.evidence.facts import Facts, Profile

if TYPE_CHECKING:
    from layers.compilers.rex.probes import Probes
    from layers.evidence.generated import GeneratedFiles
    from layers.evidence.reprints import Reprint
    from layers.evidence.tree import Tree


class Rex(Compiler):
    default_command = "rose-compiler"
    profile = Profile(
        launch_sizes=frozenset({"num_teams(256)", "num_threads(128)"}),
        absent_schedule="static",
        maps_copies=True,
    )

    @cached_property
    def _probes(self) -> Probes:
        from layers.compilers.rex.probes import Probes

        return Probes(self)

    def default_openmp(self) -> str:
        return self._probes.openmp or super().default_openmp()

    def takes_language(self, language: Language, layer: str, whole_program: bool) -> bool:  # noqa: FBT001
        return not self._probes.lacks_language(language)

    def declares_unsupported(self, feature: str) -> bool:
        """Whether declining this feature is excused.

        REX's own tag is its declaration. A wrapper is asked for its list.
        """
        from layers import process
        from layers.compilers.rex.failures import UNSUPPORTED_TAG

        def ask() -> list[str]:
            argv = [*self.tool.argv, "--list-unsupported"]
            ran = process.run(argv, env=self.tool.env, timeout=self.workspace.timeout)
            return ran.out.splitlines() if ran.ok else []

        if super().declares_unsupported(feature) or UNSUPPORTED_TAG.fullmatch(feature):
            return True
        return feature in self.workspace.once(("unsupported", self.tool.argv), ask)

    def require(self) -> None:
        from layers.compilers.rex.abilities import require_testable

        self._settle_helpers()
        require_testable(self._probes)

    def require_for(self, layer: str, cases: Sequence[Case]) -> None:
        from layers.compilers.rex.abilities import require_helper
        from layers.compilers.rex.helpers import HOST_HEADER, REGISTRATION

        if layer in ("cpu", "gpu") and cases:
            require_helper(self._probes, self.settings.helpers, HOST_HEADER)
            if any(map(_may_offload, cases)):
                require_helper(self._probes, self.settings.helpers, REGISTRATION)

    def describe_abilities(self) -> dict[str, str]:
        from layers.compilers.rex.abilities import describe_abilities

        self._settle_helpers()
        return describe_abilities(self._probes, self.settings.helpers)

    def list_own_files(self) -> list[Path] | None:
        """List its program, if that is REX itself.

        Only REX's own executable can be known: a script or `env` may run anything.
        """
        program = Path(self.tool.argv[0])
        is_driver = program.name in ("rose-compiler", "parseOmp", "roseomp")
        return [program] if is_binary(program) and is_driver else None

    def reprint_directives(self, cases: Sequence[DirectiveCase]) -> list[Reprint | CompilerFailure]:
        from layers.compilers.rex.reprints import reprint_directives

        return reprint_directives(self, self._probes, cases)

    def reprint_program(self, program: Program) -> list[Reprint]:
        from layers.compilers.rex.reprints import reprint_program

        return reprint_program(self, self._probes, program)

    def build_tree(self, program: Program) -> Tree:
        from layers.compilers.rex.tree import build_tree

        return build_tree(self, self._probes, program)

    def analyse(self, program: Program) -> Facts:
        from layers.compilers.rex.facts import analyse

        return analyse(self, self._probes, program)

    def translate(self, program: Program) -> GeneratedFiles:
        from layers.compilers.rex.modes import translate

        self._settle_helpers()
        key = ("translate", self.tool.argv, program.path, program.flags)
        return self.workspace.once(key, lambda: translate(self, program))

    def _settle_helpers(self) -> None:
        """Look for the helper files, unless the settings name their folder.

        A folder that is found acts as the setting does, so the cache watches it too.
        """
        from layers.compilers.rex.helpers import find_helpers

        if not self.settings.helpers and (found := find_helpers(self.tool.argv)):
            self.settings = replace(self.settings, helpers=str(found))


def _may_offload(case: Case) -> bool:
    if not isinstance(case, Program):
        return True
    return any(re.search(rb"omp\s+target", p.read_bytes()) for p in (case.path, *case.sources))
