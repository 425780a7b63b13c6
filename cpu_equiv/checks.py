"""Build a program with the compiler under test, and hand it to a `Trial`, which judges its runs."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from cpu_equiv import LAYER
from cpu_equiv.runs import Runner
from cpu_equiv.settings import read_settings
from cpu_equiv.trial import Trial
from cpu_equiv.witnesses import BUILD_TIMEOUT, Panel
from layers.cases import Program
from layers.compilers import Compiler
from layers.errors import CompilerFailure, Rejected, UsageError
from layers.execution.executable import Executable
from layers.execution.lowered import build_lowered, translate_all
from layers.execution.native import build_native
from layers.layer import Context
from layers.programs.model import read_model
from layers.programs.preprocessing import Source
from layers.results import Finding, Verdict
from layers.toolchains.llvm import find_llvm

_UNDEFINED = re.compile(r"undefined (?:reference to|symbol:) [`']?([^'\n]+)")


class BackEndFailure(CompilerFailure):
    """The compiler succeeded, but what it wrote doesn't build."""


def check_program(program: Program, context: Context) -> Verdict | None:
    units = [replace(program, path=path) for path in (program.path, *program.sources)]
    sources = [context.read_source(unit) for unit in units]
    if not _is_runnable(program, sources):
        return None
    settings = read_settings(program)
    with context.workspace.scratch_folder() as folder:
        runner = Runner(settings, folder, context.workspace.timeout)
        panel = Panel(program, sources, context.compiler, runner)
        try:
            executable = build_under_test(program, context.compiler, folder / "own", panel.offloads)
        except (Rejected, BackEndFailure) as failure:
            _require_linkable(panel, failure)
            if isinstance(failure, Rejected):
                raise
            message = f"the generated code doesn't build: {failure}"
            return Verdict((Finding("cpu.build-failed", message, detail=failure.output),))
        return Trial(panel, executable, context.bless).judge()


def build_under_test(
    program: Program, compiler: Compiler, folder: Path, offload: bool
) -> Executable:
    timeout = compiler.workspace.timeout
    if native := compiler.native_for(program):
        return build_native(program, native, folder, timeout=timeout, offload=offload)
    units = translate_all(compiler, program)
    try:
        return build_lowered(
            units,
            find_llvm(),
            folder,
            timeout=max(timeout, BUILD_TIMEOUT),
            flags=(*compiler.settings.preprocessor_flags, *program.flags),
            openmp=compiler.openmp,
            interleave=True,
        )
    except CompilerFailure as failure:
        raise BackEndFailure(failure.message, failure.diagnostics, failure.output) from None


def _is_runnable(program: Program, sources: Sequence[Source]) -> bool:
    if read_model(sources[0]).has_main:
        return True
    sidecars = [file for file in map(program.sidecar, (".expected", ".stdin")) if file.exists()]
    own = [a for a in program.annotations if a.key in LAYER.keys and a.file == program.path]
    if not sidecars and not own:
        return False
    if any(read_model(source).has_main for source in sources[1:]):
        return True
    what = sidecars[0].name if sidecars else f"'{own[0].key}'"
    line = None if sidecars else own[0].line
    raise UsageError(f"{what} is never evaluated: the program has no main", program.path, line)


def _require_linkable(panel: Panel, failure: CompilerFailure) -> None:
    """Blame the case if it calls a function that none of its files defines."""
    missing = _UNDEFINED.search(failure.output)
    if missing and not any(witness.executable for witness in (*panel.voters, panel.serial)):
        advice = "name its other files in 'sources', or a library in 'flags'"
        raise UsageError(f"no compiler links it: '{missing[1]}' is undefined; {advice}")
