"""Trace what the program asks of the runtimes, and compare that with a trace of the original."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path

from cpu_equiv.observations.devices import compare_devices
from cpu_equiv.observations.subject import Observation, Subject
from cpu_equiv.observations.teams import compare_teams
from cpu_equiv.settings import THREAD_COUNTS
from layers.errors import CompilerFailure
from layers.execution.executable import Executable
from layers.execution.lines import Line, find_lines
from layers.execution.ompt import build_tool, has_untraced_loops
from layers.execution.ompt.traces import LOG_VARIABLE, UNWATCHED_VARIABLE, Access, Trace, read_trace
from layers.results import Finding
from layers.toolchains.native import NativeCompiler

_TEAMS, _DEVICES, _ACCESSES = "teams and schedules", "devices and copies", "kernels' accesses"
_CONFIRMATIONS = 2
_ASKS_ABOUT_GRID = r"\bomp_get_(?:num_teams|team_num|num_threads|thread_limit)\b"
_PLACES = 12  # Enough for `close` and `spread` to differ in any small team.
_ACCESS_HOOKS = ("-fsanitize-coverage=func,trace-loads,trace-stores", "-fno-sanitize-link-runtime")
_ACCESS_FAULTS = {
    "outside": "at offset {offset} of a mapped section of {size} bytes",
    "freed": "in a section of {size} bytes that is no longer mapped",
    "original": "at offset {offset} of the host's original of a mapped section of {size} bytes",
}

Comparison = Callable[[Trace, Trace], Sequence[Finding]]


class Requests:
    def __init__(self, subject: Subject, observation: Observation):
        self._subject, self._observation, self._demands = subject, observation, subject.demands
        self._offloads = subject.executable.offloads and subject.lineup.sees_launches
        counts = subject.settings.threads
        self._threads = self._demands.choose_threads(
            (3, 4, 2) if counts == THREAD_COUNTS else counts
        )
        self._logs = 0
        self._builds: dict[Path, Executable | None] = {}

    def observe(self) -> None:
        demands, subject = self._demands, self._subject
        facts = [_TEAMS] if demands.has_host_teams else []
        facts += [_DEVICES] if demands.uses_devices and self._offloads else []
        if not facts:
            return
        trace = self._trace(subject.executable, subject.compiler)
        if trace and trace.access:
            self._judge_access(trace.access)
            return
        if trace and subject.executable.image and not demands.shares_memory:
            self._observation.record()
        for fact in facts:
            if not trace:
                self._observation.leave(fact, "the program doesn't run under the tracer")
            elif fact == _TEAMS and self._has_only_default_teams(trace):
                self._observation.record()
            elif demands.depends_on_compiler:
                self._observation.leave(fact, "the program may run other code with each compiler")
            elif fact == _TEAMS and demands.may_fall_back:
                self._observation.leave(fact, "a target region's teams may run on the host")
            else:
                compare = self._compare_teams if fact == _TEAMS else self._compare_devices
                self._judge(fact, trace, compare)

    def _has_only_default_teams(self, trace: Trace) -> bool:
        """Whether the trace is right without a look at the original's."""
        return not self._demands.steers_teams and {t.size for t in trace.teams} == {self._threads}

    def _compare_teams(self, trace: Trace, original: Trace) -> list[Finding]:
        own, reference = self._subject.compiler, self._original[0]
        assert reference
        # Lowered code is built by Clang, which runs on libomp.
        in_order = own.vote == reference.vote if own else reference.runtime == "libomp"
        found, right = trace.teams, original.teams
        if not (trace.is_whole and original.is_whole):
            count = min(len(found), len(right)) if in_order else 0
            found, right = found[:count], right[:count]
        return list(compare_teams(found, right, self._demands, in_order=in_order))

    def _compare_devices(self, trace: Trace, original: Trace) -> list[Finding]:
        return list(compare_devices(trace, original, self._demands))

    def _judge(self, fact: str, trace: Trace, compare: Comparison) -> None:
        """Compare with the original. A difference counts only if every run of both shows it."""
        compiler, original, self._demands.lines = self._original
        if not (compiler and original):
            self._observation.leave(fact, "no other compiler's build runs rightly under the tracer")
            return
        findings = compare(trace, original)
        if findings and fact == _DEVICES and self._may_have_parted(trace, original):
            self._observation.leave(fact, "the kernels that run may depend on a default grid")
            return
        for _ in range(_CONFIRMATIONS if findings else 0):
            own = self._trace(self._subject.executable, self._subject.compiler)
            fresh, self._demands.lines = self._trace_original(compiler)
            if not (own and fresh) or compare(own, fresh) != findings:
                self._observation.leave(fact, "they differ from one run to the next")
                return
        self._observation.record(findings[:1])

    def _may_have_parted(self, trace: Trace, original: Trace) -> bool:
        """Whether the builds may have taken other branches, on the grids that they chose."""
        sees_grid = self._subject.lineup.traits.mentions(_ASKS_ABOUT_GRID)
        return sees_grid and len(trace.kernels) != len(original.kernels)

    def _judge_access(self, access: Access) -> None:
        if access.fault == "read-only":
            message = f"a kernel both writes offset {access.offset} of a mapped section of "
            message += f"{access.block_size} bytes, and reads it with a read-only load"
            self._observation.record([Finding("cpu.stale-load", message, construct="target")])
            return
        place = _ACCESS_FAULTS[access.fault].format(offset=access.offset, size=access.block_size)
        compiler = self._original[0]
        # The tracer supplies the hooks, to the host code and to the image.
        flags = (*_ACCESS_HOOKS, str(self._tracer), "-Xoffload-linker", str(self._tracer))
        executable = self._build_original(compiler, "watched", flags) if compiler else None
        original = self._trace(executable, compiler) if executable else None
        if not original or original.access:
            whose = (
                "the original does too" if original else "no other build shows whose fault it is"
            )
            self._observation.leave(_ACCESSES, f"a kernel {access.verb} {place}, but {whose}")
        else:
            message = f"a kernel {access.verb} {place}, which the original doesn't"
            self._observation.record([Finding("cpu.stray-access", message, construct="target")])

    # The original

    @cached_property
    def _original(self) -> tuple[NativeCompiler | None, Trace | None, dict[int, Line]]:
        """The first trace of the original. Compilers on libomp lead: they show every schedule."""
        lineup = self._subject.lineup
        for compiler in sorted(lineup.opinions, key=lambda opinion: opinion.runtime != "libomp"):
            has_device = "host" in compiler.build.devices
            if has_device or not self._offloads:
                key = ("trace", compiler.tool.argv, self._offloads, lineup.identity)
                take = partial(self._trace_original, compiler)
                trace, lines = lineup.context.keep((*key, self._subject.settings), take)
                if trace:
                    return compiler, trace, lines
        return None, None, {}

    def _trace_original(self, compiler: NativeCompiler) -> tuple[Trace | None, dict[int, Line]]:
        executable = self._subject.lineup.plan(compiler, offload=self._offloads).make()
        if isinstance(executable, str):
            return None, {}
        if not (trace := self._trace(executable, compiler, as_reference=True)):
            return None, {}
        calls = [call for t in trace.teams for call in (t.call, *(loop.call for loop in t.loops))]
        return trace, find_lines(executable.path, calls)

    def _build_original(
        self, compiler: NativeCompiler, purpose: str, flags: Sequence[str]
    ) -> Executable | None:
        folder = self._subject.folder / f"{purpose}-{compiler.name}"
        if folder not in self._builds:
            try:
                self._builds[folder] = self._subject.lineup.build(
                    compiler, folder, flags, offload=self._offloads
                )
            except CompilerFailure:
                self._builds[folder] = None
        return self._builds[folder]

    @cached_property
    def _tracer(self) -> Path:
        return build_tool("tracer", self._subject.llvm, self._subject.folder)

    def _trace(
        self, executable: Executable, compiler: NativeCompiler | None, *, as_reference: bool = False
    ) -> Trace | None:
        """Trace one run, or give None if it fails. A reference must give the right answer too."""
        subject = self._subject
        if compiler and compiler.runtime == "libgomp" and has_untraced_loops(executable.path):
            return None
        self._logs += 1
        log = subject.folder / f"trace-{self._logs}"
        # A runtime schedule then shows as one that no compiler would choose by itself.
        variables = {"OMP_SCHEDULE": "dynamic,5", "KMP_DYNAMIC_MODE": "thread_limit"}
        if self._demands.binds_threads:
            everywhere = f"{{{','.join(map(str, sorted(os.sched_getaffinity(0))))}}}"
            variables["OMP_PLACES"] = ",".join([everywhere] * _PLACES)
            variables["OMP_PROC_BIND"] = self._demands.choose_binding()
        variables = {k: v for k, v in variables.items() if k not in subject.settings.env}
        variables[LOG_VARIABLE] = str(log)
        if self._demands.shares_memory:
            variables[UNWATCHED_VARIABLE] = "1"
        run = subject.run(
            executable, compiler, self._threads, variables, preload=[self._tracer.name]
        )
        is_sound = subject.is_right(run) if as_reference else run.completed.ending == "exit"
        return read_trace(log) if is_sound else None
