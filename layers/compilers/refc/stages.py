"""Run refc's stages, so that a refusal, a crash or a hang in one fails that stage of that case."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from layers import process
from layers.cases import DirectiveCase
from layers.errors import CompilerFailure, Crashed, Declined, Diagnostic, Rejected
from layers.evidence.facts import Facts
from layers.evidence.generated import GeneratedFiles
from layers.evidence.reprints import Reprint
from layers.evidence.tree import Tree
from refc.diagnostics import CompileError, describe_crash
from refc.directives import DirectiveError, parse_directive, reprint

Result = TypeVar("Result")


class StageResults(Struct, frozen=True):
    reprints: list[Reprint] | CompilerFailure
    tree: Tree | CompilerFailure
    facts: Facts | CompilerFailure
    files: GeneratedFiles | CompilerFailure


def reprint_directive(case: DirectiveCase, timeout: float) -> Reprint | CompilerFailure:
    return _attempt(lambda: Reprint((reprint(parse_directive(case.text, case.language)),)), timeout)


def compile_program(path: Path, flags: Sequence[str], timeout: float) -> StageResults:
    from layers.compilers.refc import evidence
    from refc.options import select_preprocessor_flags
    from refc.stages import Compilation

    compilation = Compilation(str(path), select_preprocessor_flags(flags))
    failure: CompilerFailure | None = None

    def run_stage(read: Callable[[Compilation], Result]) -> Result | CompilerFailure:
        nonlocal failure
        if failure:
            return failure
        answer = _attempt(lambda: read(compilation), timeout)
        failure = answer if isinstance(answer, CompilerFailure) else None
        return answer

    return StageResults(
        run_stage(evidence.read_reprints),
        run_stage(evidence.read_tree),
        run_stage(evidence.read_facts),
        run_stage(evidence.read_files),
    )


def _attempt(stage: Callable[[], Result], timeout: float) -> Result | CompilerFailure:
    try:
        with process.time_limit(timeout):
            return stage()
    except CompilerFailure as failure:
        return failure
    except DirectiveError as failure:
        return Rejected(failure.message, [Diagnostic(failure.message, column=failure.column)])
    except CompileError as failure:
        return _convert_refusal(failure)
    except Exception as failure:
        return Crashed(describe_crash(failure))


def _convert_refusal(refusal: CompileError) -> CompilerFailure:
    """Turn refc's error into a `CompilerFailure`.

    A program that is declined in one place and wrong in another counts as rejected.
    """
    found = sorted(refusal.diagnostics, key=lambda diagnostic: bool(diagnostic.feature))
    diagnostics = [
        Diagnostic(d.text, d.location.filename, d.location.lineno, d.location.column) for d in found
    ]
    if feature := found[0].feature:
        return Declined(feature, diagnostics, str(refusal))
    return Rejected(found[0].text, diagnostics, str(refusal))
