"""An adapter that is a working compiler with one fault between its stages."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Callable, Sequence, Set
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, replace

from layers import registry
from layers.calibration.fault import Fault, Stage
from layers.cases import Case, DirectiveCase, Language, Program
from layers.compilers import Compiler
from layers.errors import CompilerFailure
from layers.evidence.facts import Facts
from layers.evidence.generated import GeneratedFiles
from layers.evidence.reprints import Reprint
from layers.evidence.tree import Tree
from layers.files import write_atomically
from layers.programs.preprocessing import Source
from layers.toolchains import Tool
from layers.workspace import Workspace

Evidence = TypeVar("Evidence")

# Up to a comment, which may hold an annotation.
_PRAGMA = re.compile(r"(?m)^[ \t]*#[ \t]*pragma[ \t]+omp\b(?:\\\n|(?!//|/\*).)*")
_METHODS: dict[Stage, str] = {
    "parser": "reprint_program",
    "ast": "build_tree",
    "semantic": "analyse",
    "lowering": "translate",
}


class Seeded(Compiler):
    """A compiler with one fault, and a workspace of its own so that no other reuses its files."""

    def __init__(self, healthy: Compiler, fault: Fault, workspace: Workspace):
        # Another kind keeps its failures out of what `layers run --failed` remembers.
        super().__init__(replace(healthy.settings, kind="seeded"), workspace, healthy.name)
        self._healthy, self._fault = healthy, fault
        self._marker = workspace.root / "fault-applied"  # A file, since workers apply it.
        self.profile = healthy.profile  # type: ignore[misc]

    @property
    def has_changed_something(self) -> bool:
        return self._marker.exists()

    def may_change(self, case: Case, layer: str) -> bool:
        """Whether the fault may reach this case. Any other need not be run."""
        stage: Stage = next((stage for stage in _METHODS if stage == layer), "lowering")
        if not self._reaches(stage) or (self._fault.spoils and stage != self._fault.stage):
            return False
        if isinstance(case, DirectiveCase):
            return self._fault.spoils or self._fault.misread(case.text) != case.text
        if not isinstance(case, Program):
            return True
        if not self.takes_language(case.language, layer, whole_program=True):
            return False
        return any(self._changes(replace(case, path=p), stage) for p in (case.path, *case.sources))

    def _changes(self, program: Program, stage: Stage) -> bool:
        if not self._fault.spoils:
            return self._misread(program) is not None
        try:
            healthy = getattr(self._healthy, _METHODS[stage])(program)
        except CompilerFailure:
            return False
        return stage != "parser" and self._fault.spoil(healthy) != healthy

    # Evidence

    def reprint_directives(self, cases: Sequence[DirectiveCase]) -> list[Reprint | CompilerFailure]:
        if self._fault.stage != "parser":
            return self._healthy.reprint_directives(cases)
        misread = [replace(case, text=self._fault.misread(case.text)) for case in cases]
        answers = self._healthy.reprint_directives(misread)
        spoilt = [self._fault.spoil((c.text, a))[1] for c, a in zip(cases, answers, strict=True)]
        if misread != list(cases) or spoilt != answers:
            self._marker.touch()
        return spoilt

    def reprint_program(self, program: Program) -> list[Reprint]:
        return self._run("parser", self._healthy.reprint_program, program)

    def build_tree(self, program: Program) -> Tree:
        return self._run("ast", self._healthy.build_tree, program)

    def analyse(self, program: Program) -> Facts:
        return self._run("semantic", self._healthy.analyse, program)

    def translate(self, program: Program) -> GeneratedFiles:
        return self._run("lowering", self._healthy.translate, program)

    def _run(self, stage: Stage, run: Callable[[Program], Evidence], program: Program) -> Evidence:
        if self._reaches(stage) and (text := self._misread(program)) is not None:
            name = hashlib.sha256(os.fsencode(program.path)).hexdigest()[:16]
            # Generated names depend on the path, so a second run must read the same copy.
            copy = self._marker.parent / name / program.path.name
            write_atomically(copy, text)
            flags = (f"-I{program.path.parent}", *program.flags)
            evidence: Evidence = _relocate(
                run(replace(program, path=copy, flags=flags)), copy, program.path
            )
            self._marker.touch()
            return evidence
        evidence = run(program)
        if stage == self._fault.stage != "parser":
            healthy, evidence = evidence, self._fault.spoil(evidence)
            if evidence != healthy:
                self._marker.touch()
        return evidence

    def _reaches(self, stage: Stage) -> bool:
        return self._fault.stage in registry.list_up_to(stage)

    def _misread(self, program: Program) -> str | None:
        """The text with its active directives misread and its lines in place, if that differs."""
        source = self.read_source(program)
        active = {found.line for found in source.directives if found.file == str(program.path)}

        def change(match: re.Match[str]) -> str:
            first, breaks = source.text.count("\n", 0, match.start()) + 1, match[0].count("\n")
            text = match[0].replace("\\\n", "")
            misread = self._fault.misread(text)
            if misread == text or active.isdisjoint(range(first, first + breaks + 1)):
                return match[0]
            return misread + " \\\n" * breaks

        text = _PRAGMA.sub(change, source.text)
        return text if text != source.text else None

    # In all else it is the healthy compiler.

    @property
    def release(self) -> str:
        return self._healthy.release

    @property
    def tool(self) -> Tool:
        return self._healthy.tool

    def default_openmp(self) -> str:
        return self._healthy.openmp

    def takes_language(self, language: Language, layer: str, whole_program: bool) -> bool:  # noqa: FBT001
        # The signature is that of `Compiler`, which is public.
        return self._healthy.takes_language(language, layer, whole_program)

    def list_unsupported(self) -> frozenset[str]:
        return self._healthy.list_unsupported()

    def find_lacking(self, features: Set[str], language: Language) -> Set[str]:
        return self._healthy.find_lacking(features, language)

    def find_admitted_lack(self, failure: CompilerFailure) -> str | None:
        return self._healthy.find_admitted_lack(failure)

    def declares_unsupported(self, feature: str) -> bool:
        return self._healthy.declares_unsupported(feature)

    def require(self) -> None:
        self._healthy.require()

    def describe_version(self) -> str:
        return self._healthy.describe_version()

    def preprocessor(self, language: Language) -> Tool:
        return self._healthy.preprocessor(language)

    def read_source(self, program: Program) -> Source:
        return self._healthy.read_source(program)


def _relocate(value: Any, copy: Path, original: Path) -> Any:
    """Make the evidence of a misread copy name the file that the checks read."""
    if isinstance(value, list | tuple):
        return type(value)(_relocate(part, copy, original) for part in value)
    if isinstance(value, Struct):
        return replace(value, **{k: _relocate(v, copy, original) for k, v in asdict(value).items()})
    return str(original) if value == str(copy) else value
