"""ompparser, through its `omp_roundtrip` program. It prints each directive again, or `NULL`."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from layers.cases import USUAL_SUFFIXES, DirectiveCase, Language, Program
from layers.compilers import Compiler
from layers.compilers.wrappers import is_binary
from layers.errors import CompilerFailure, Crashed, Diagnostic, NoEvidence, Rejected

if TYPE_CHECKING:
    from layers.evidence.reprints import Reprint

_TOTAL = re.compile(r"(?m)^TOTAL OPENMP PRAGMAS: (\d+)\n")
_REFUSAL = "ompparser could not parse the directive"


class Ompparser(Compiler):
    layers = ("parser",)
    default_command = "omp_roundtrip"

    def takes_language(self, language: Language, layer: str, whole_program: bool) -> bool:  # noqa: FBT001
        return True

    def describe_version(self) -> str:
        return "omp_roundtrip reports no version"

    def list_own_files(self) -> list[Path] | None:
        program = Path(self.tool.argv[0])
        return [program] if is_binary(program) and len(self.settings.command or ()) <= 1 else None

    def reprint_directives(self, cases: Sequence[DirectiveCase]) -> list[Reprint | CompilerFailure]:
        answers: dict[int, Reprint | CompilerFailure] = {}
        for language in USUAL_SUFFIXES:
            own = [index for index, case in enumerate(cases) if case.language == language]
            found = self._reprint([cases[index].text for index in own], language)
            answers.update(zip(own, found, strict=True))
        return [answers[index] for index in range(len(cases))]

    def reprint_program(self, program: Program) -> list[Reprint]:
        """Reprint a program's directives as a list.

        It has no preprocessor, so it gets the active directives with their macros expanded.
        """
        from msgspec.structs import replace

        directives = self.read_source(program).directives
        answers = self._reprint([active.text for active in directives], program.language)
        reprints = []
        for active, answer in zip(directives, answers, strict=True):
            if isinstance(answer, CompilerFailure):
                place = Diagnostic(answer.message, active.file, active.line)
                raise type(answer)(answer.message, [place], answer.output)
            reprints.append(replace(answer, file=active.file, line=active.line))
        return reprints

    def _reprint(self, texts: list[str], language: Language) -> list[Reprint | CompilerFailure]:
        from layers.compilers.harness.batches import answer_in_batches

        attempt = functools.partial(self._attempt, language)
        return answer_in_batches(texts, attempt, self.workspace.timeout)

    def _attempt(
        self, language: Language, texts: Sequence[str], timeout: float
    ) -> dict[int, Reprint | CompilerFailure]:
        from layers import process
        from layers.evidence.reprints import Reprint
        from layers.execution.invocation import classify

        with self.workspace.scratch_folder() as folder:
            file = folder / f"directives{USUAL_SUFFIXES[language]}"
            file.write_text("".join(f"{_tidy(text)}\n" for text in texts), encoding="utf-8")
            argv = [*self.tool.argv, file.name]
            ran = process.run(argv, cwd=folder, env=self.tool.env, timeout=timeout)
        # It answers a refusal with `NULL`, an error and status 0, so any other status is a crash.
        if not ran.ok and (failure := classify(ran)):
            is_refusal = isinstance(failure, Rejected)
            raise Crashed(failure.message, (), failure.output) if is_refusal else failure
        total = _TOTAL.search(ran.out)
        lines = ran.out[total.end() :].splitlines() if total else []
        if not total or int(total[1]) != len(texts) or len(lines) != len(texts):
            message = "omp_roundtrip did not print one line for each directive"
            raise NoEvidence(message, (), ran.transcript())
        return {
            position: Rejected(_REFUSAL)
            if line == "NULL"
            else Reprint((line,) if line.strip() else ())
            for position, line in enumerate(lines)
        }


def _tidy(text: str) -> str:
    """Its line reader knows one spelling of the sentinel, and joins a line that ends in `&`."""
    text = re.sub(r"^\s*#\s*pragma\s+omp\s*", "#pragma omp ", text)
    return f"{text} ," if text.rstrip().endswith(("&", "\\")) else text
