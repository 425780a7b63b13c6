"""Judge a failing case once more, and record what the compiler under test was asked to do."""

from __future__ import annotations

import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from layers import registry
from layers.cases import Case, Program
from layers.compilers import Compiler
from layers.errors import CompilerFailure
from layers.execution.showing import Showing
from layers.layer import Context, load_layer
from layers.run.sources import split_program
from layers.triage.faults import Fault, judge_case, must_be_refused
from layers.triage.repro.steps import RecordedStep, record_steps
from layers.workspace import Workspace

BUILD_FAILURES = ("compiler.crashed", "compiler.rejected", "compiler.timeout", "cpu.build-failed")


@dataclass
class Retrial:
    case: Case
    fault: Fault
    root: Path  # The scratch folder that the steps speak of. It is gone by now.
    steps: list[RecordedStep]  # Empty for a compiler that runs inside layers.
    showing: Showing | None = None  # If there is one, the last step runs the program.

    @property
    def fails_to_build(self) -> bool:
        """Whether the fault is just that the last step fails."""
        is_plain = isinstance(self.case, Program) and not must_be_refused(self.case)
        is_failure = self.fault.finding.code in BUILD_FAILURES
        return is_plain and is_failure and bool(self.steps) and not self.steps[-1].completed.ok


def retry(case: Case, fault: Fault, context: Context) -> Retrial:
    layer = load_layer(fault.layer)
    probe = layer.open_probe(case, context, fault.finding) if isinstance(case, Program) else None
    if probe and probe.showing and probe.showing.channel == "files":
        probe = None
    with context.workspace.scratch_folder() as root:
        compiler = _open_as_command(context.compiler, Workspace(root, context.workspace.timeout))
        afresh = Context(compiler, options=context.options)
        if isinstance(case, Program):  # Our own reading of the case is none of its steps.
            for file in split_program(case):
                compiler.read_source(file)
        with record_steps(root) as steps:
            if probe and isinstance(case, Program):
                with suppress(CompilerFailure):
                    probe.replay(case, afresh)
            elif not fault.find_code_in(judge_case(layer, case, afresh)):
                return Retrial(case, fault, root, [])
    steps = _choose_steps(steps, None if probe else compiler)
    if fault.finding.code in BUILD_FAILURES and isinstance(case, Program):
        while steps[1:] and steps[-1].completed.ok:
            steps.pop()
    return Retrial(case, fault, root, steps, probe.showing if probe else None)


def _open_as_command(compiler: Compiler, workspace: Workspace) -> Compiler:
    """The same compiler, with nothing remembered. The bundled one is started as REX would be."""
    if compiler.settings.kind != "refc":
        return type(compiler)(compiler.settings, workspace)
    settings = replace(compiler.settings, kind="rex", command=(sys.executable, "-m", "refc"))
    adapter: type[Compiler] = registry.load_object(registry.ADAPTERS["rex"])
    return adapter(settings, workspace)


def _choose_steps(steps: list[RecordedStep], compiler: Compiler | None) -> list[RecordedStep]:
    """Drop the questions that need no folder, and all but this compiler's steps if one is given."""
    chosen = []
    given: dict[Path, bytes | Path] = {}
    for step in steps:
        given |= step.given
        argv = step.call.argv
        is_own = not compiler or (argv[0] == compiler.tool.argv[0] and "-E" not in argv)
        if is_own and step.call.cwd:
            step.given, given = given, {}
            chosen.append(step)
    return chosen
