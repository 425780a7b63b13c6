"""The build under test and the builds of the original, as the observations make and run them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from cpu_equiv.expected_output import ExpectedOutput
from cpu_equiv.observations.demands import Demands
from cpu_equiv.own_checks import find_failed_check
from cpu_equiv.panel import Panel
from cpu_equiv.runs import Run, Runner
from layers.execution.executable import Executable
from layers.execution.native import find_runtimes
from layers.execution.ompt import build_libgomp_stand_in
from layers.results import Finding
from layers.toolchains.llvm import Llvm, find_llvm
from layers.toolchains.native import NativeCompiler

MAX_SECONDS = 15.0  # An observed run is slower, and no verdict waits long for one.

Rebuild = Callable[[Path, Sequence[str]], Executable]


class Observation:
    """The findings of the observations, and the facts that they could and could not check."""

    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self.notes: list[str] = []
        self.checked = self.unchecked = 0

    def record(self, findings: Sequence[Finding] = ()) -> None:
        self.checked += 1
        self.findings += findings

    def leave(self, fact: str, reason: str) -> None:
        self.unchecked += 1
        self.notes.append(f"{fact} unchecked: {reason}")


class Subject:
    def __init__(self, panel: Panel, executable: Executable, rebuild: Rebuild):
        """`rebuild` makes the build under test again in a folder, with further flags."""
        self.lineup, self.executable, self.rebuild = panel.lineup, executable, rebuild
        self.settings, self.folder = panel.runner.settings, panel.runner.folder
        self._panel = panel
        self.demands = Demands(panel.lineup.sources)
        self.compiler = panel.lineup.context.compiler.native_for(panel.program)
        self._runner = Runner(self.settings, self.folder, min(panel.runner.timeout, MAX_SECONDS))

    @cached_property
    def llvm(self) -> Llvm:
        """The install whose libomp the build under test is observed on."""
        return self.find_llvm(self.compiler)

    @cached_property
    def references(self) -> list[NativeCompiler]:
        """One other compiler of each family, those on libomp first."""
        by_family: dict[str, NativeCompiler] = {}
        for opinion in sorted(self.lineup.opinions, key=lambda c: c.runtime != "libomp"):
            by_family.setdefault(opinion.vote, opinion)
        return list(by_family.values())

    def is_right(self, run: Run) -> bool:
        """Whether a run passes the test's own checks, and gives its `X.expected`."""
        if find_failed_check(run, self.settings):
            return False
        expected = self.settings.expected
        return expected is None or ExpectedOutput(expected, self._panel, []).matches(run)

    def find_llvm(self, compiler: NativeCompiler | None) -> Llvm:
        return (find_runtimes(compiler) if compiler else None) or find_llvm()

    def run(
        self,
        executable: Executable,
        compiler: NativeCompiler | None,
        threads: int,
        variables: Mapping[str, str],
        preload: Sequence[str] = (),
    ) -> Run:
        """Run a build by `compiler`, or lowered code, on libomp."""
        if compiler and compiler.runtime == "libgomp":
            preload = [*preload, build_libgomp_stand_in(find_llvm(), self.folder).name]
            variables = {**variables, "LD_BIND_NOW": "1"}  # A missing entry point stops it at once.
        return self._runner.run(executable, threads, extra=variables, preload=preload)
