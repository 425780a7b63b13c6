"""Show one failure again at the least cost: two builds, and one run of each."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from msgspec.structs import replace

from cpu_equiv.builds import build_under_test, read_sources
from cpu_equiv.checks import check_program
from cpu_equiv.expected_output import ExpectedOutput
from cpu_equiv.findings import CODES
from cpu_equiv.own_checks import find_failed_check
from cpu_equiv.panel import Lineup, Panel
from cpu_equiv.runs import Channel, Run, Runner
from cpu_equiv.settings import Settings, list_settings
from cpu_equiv.trial import QUICK_REPEATS
from cpu_equiv.votes import SHARED_MEMORY
from cpu_equiv.witnesses import MIN_RUNS, Witness
from layers.cases import Program
from layers.cases.scripts import Script
from layers.execution.executable import Executable
from layers.execution.showing import Showing
from layers.layer import Context, Probe
from layers.results import Finding, Verdict

_CHANNELS = {code: channel for channel, code in CODES.items()}
_ENDINGS = ("cpu.crashed", "cpu.timeout", "cpu.flood", "cpu.wrong-status")
_STUDIED_SEEDS = 12
_SAMPLES = 5  # Of the failing run, to learn whether it is flaky.
_FLAKY_TRIES = 12
_LEAST_TIMEOUT = 2.0
_PATIENCE = 20  # A smaller program that takes this many times longer is caught in a loop.


def open_probe(program: Program, context: Context, finding: Finding) -> Probe | None:
    """Open a probe for the finding, unless it takes more than a build or a plain run to show."""
    if finding.code.startswith("compiler.") or finding.code == "cpu.build-failed":
        return CpuProbe(finding.code)
    if finding.code not in (*_CHANNELS, *_ENDINGS):
        return None
    probe = CpuProbe(finding.code)
    probe.study(program, context)
    return probe if probe.showing else None


class CpuProbe(Probe):
    def __init__(self, code: str):
        self._code = code
        self._channel: Channel = _CHANNELS.get(code, "exit status")
        self._script_index = self._seed = 0
        self._timeout: float | None = None
        self._is_stable = True  # The right output is the same in every run.
        self._is_steady = True  # And in every team that is large enough.
        self._needs_shared_memory = False
        self._right_lines: set[str] = set()  # The original's, if it printed a wrong one too.

    def study(self, program: Program, context: Context) -> None:
        """Find a run that shows the fault, and the builds that get it right."""
        for index in range(len(list_settings(program))):
            self._script_index = index
            with self._open(program, context) as panel:
                own = _build(panel)
                for run in _list_runs(panel.runner, own):
                    if agreeing := self._list_agreeing(panel, run):
                        self._learn(panel, own, run, agreeing)
                        return
                    if not self.showing and self._fails_by_itself(panel, run):
                        self._seed = run.seed
                        self.showing = self._describe(panel.runner.settings, run)
                    if run.completed.ending == "timeout":
                        break
            if self.showing:
                return

    def check(self, program: Program, context: Context) -> Verdict | None:
        if self.showing:
            return (
                Verdict(checked=1)
                if self._is_clear(program, context)
                else check_program(program, context)
            )
        script = program.script or Script(home="")
        goal: Literal["compile", "link"] = "compile" if script.goal == "compile" else "link"
        return check_program(replace(program, script=replace(script, goal=goal)), context)

    def replay(self, program: Program, context: Context) -> None:
        if not self.showing:
            self.check(program, context)
            return
        with self._open(program, context) as panel:
            panel.runner.timeout = context.workspace.timeout
            panel.runner.run(_build(panel), self.showing.threads, self._seed)

    def show(self, program: Program, context: Context) -> bytes | None:
        assert self.showing
        threads = self.showing.threads
        with self._open(program, context) as panel:
            panel.runner.settings = replace(panel.runner.settings, threads=(threads,))
            own, reference = _build(panel), self._find_witnesses(panel)[0]
            for attempt in range(_FLAKY_TRIES if self.showing.is_flaky else 1):
                run = panel.runner.run(own, threads, self._seed + attempt)
                if self._right_lines and self._right_lines.issuperset(run.read(self._channel)):
                    continue  # It has lost its wrong lines, and no other build is needed to tell.
                is_wrong = self._is_wrong(panel, run, reference)
                if is_wrong and self._is_no_matter_of_maps(panel, own, reference):
                    return reference.list_runs(threads)[0].completed.stdout
                if run.problem or reference.problem:
                    break
        return None

    def agree(self, program: Program, context: Context) -> bytes | None:
        assert self.showing
        threads = self.showing.threads
        with self._open(program, context) as panel:
            first, *others = self._find_witnesses(panel)
            runs = first.list_runs(threads, MIN_RUNS)
            if not runs or not all(self._agrees(other, runs[0]) for other in others):
                return None
            counts = [count for count in panel.runner.settings.threads if count >= threads]
            outputs = {
                run.completed.stdout for count in counts for run in first.list_runs(count, 2)
            }
            if self._is_steady and (len(outputs) != 1 or first.problem):
                return None
            return outputs.pop() if len(outputs) == 1 else b""

    @contextmanager
    def _open(self, program: Program, context: Context) -> Iterator[Panel]:
        sources = read_sources(program, context)
        choices = list_settings(program)
        settings = choices[min(self._script_index, len(choices) - 1)]
        with context.workspace.scratch_folder() as folder:
            runner = Runner(settings, folder, self._timeout or context.workspace.timeout)
            yield Panel(Lineup(program, sources, context, folder), runner)

    def _is_clear(self, program: Program, context: Context) -> bool:
        """Whether the run that showed the fault passes the case's own checks and `X.expected`."""
        assert self.showing
        with self._open(program, context) as panel:
            is_settled = self._channel == "stdout" and panel.runner.settings.expected is not None
            if self.showing.is_flaky or not (is_settled or self._code in _ENDINGS):
                return False
            run = panel.runner.run(_build(panel), self.showing.threads, self._seed)
            return not find_failed_check(run, panel.runner.settings) and _gives_expected(panel, run)

    def _find_witnesses(self, panel: Panel) -> list[Witness]:
        assert self.showing
        by_name = {witness.name: witness for witness in (*panel.voters, panel.serial)}
        return [by_name[name] for name in self.showing.agreeing]

    def _is_wrong(self, panel: Panel, run: Run, reference: Witness) -> bool:
        """Whether the run has the fault's symptom, and the reference has none."""
        failed = find_failed_check(run, panel.runner.settings)
        if failed and failed.code != self._code:
            return False
        if not failed and self._code not in _CHANNELS:
            return False
        if not reference.list_runs(run.threads, 1 if self._is_stable else MIN_RUNS):
            return False
        lines = run.read(self._channel)
        return bool(failed or reference.compare(lines, run.threads, self._channel, patient=False))

    def _is_no_matter_of_maps(self, panel: Panel, own: Executable, reference: Witness) -> bool:
        """Whether the fault shows on shared memory too, where the original's did.

        A reference without a device also differs from a right build whose maps were cut.
        """
        if not (self._needs_shared_memory and self.showing):
            return True
        run = panel.runner.run(own, self.showing.threads, self._seed, SHARED_MEMORY)
        return self._is_wrong(panel, run, reference)

    def _agrees(self, witness: Witness, run: Run) -> bool:
        channels: tuple[Channel, ...] = ("stdout", self._channel)
        return not any(witness.compare(run.read(name), run.threads, name) for name in channels)

    def _fails_by_itself(self, panel: Panel, run: Run) -> bool:
        """Whether the case's own checks, or its `X.expected`, find the fault in a run."""
        if failed := find_failed_check(run, panel.runner.settings):
            return failed.code == self._code
        return self._channel == "stdout" and not _gives_expected(panel, run)

    def _list_agreeing(self, panel: Panel, run: Run) -> list[Witness]:
        """One build of each family that is right where this run is wrong, the best first."""
        settings = panel.runner.settings
        failed = find_failed_check(run, settings)
        is_settled = settings.expected is not None and self._channel == "stdout"
        needs_no_vote = failed or is_settled or self._code not in _CHANNELS
        if needs_no_vote and not self._fails_by_itself(panel, run):
            return []
        agreeing: dict[str, Witness] = {}
        for witness in (*panel.voters, panel.serial):
            if witness.family in agreeing or not (runs := witness.list_runs(run.threads)):
                continue
            lines = run.read(self._channel)
            is_wrong = bool(failed or witness.compare(lines, run.threads, self._channel))
            if settings.expected is not None:
                is_right = _gives_expected(panel, runs[0])
            else:
                is_right = all(self._agrees(other, runs[0]) for other in agreeing.values())
            if is_wrong and is_right:
                agreeing[witness.family] = witness
            elif not (needs_no_vote or agreeing) and witness in panel.references:
                return []  # This run is right.
        # The best has OpenMP, and a device just if the build under test has.
        # Among such, LLVM's compilers are the slowest to start.
        has_device = panel.lineup.has_device
        slow = {found.name for found in panel.lineup.opinions if found.llvm}
        return sorted(
            agreeing.values(),
            key=lambda w: (w is panel.serial, w.has_device != has_device, w.name in slow),
        )

    def _learn(self, panel: Panel, own: Executable, run: Run, agreeing: list[Witness]) -> None:
        settings, reference = panel.runner.settings, agreeing[0]
        right = reference.list_runs(run.threads, MIN_RUNS)
        counts = [count for count in settings.threads if count >= run.threads]
        outputs = {other.completed.stdout for n in counts for other in reference.list_runs(n, 2)}
        self._seed = run.seed
        right_lines = set(right[0].read(self._channel))
        if self._code not in _ENDINGS and not right_lines.issuperset(run.read(self._channel)):
            self._right_lines = right_lines
        self._is_stable = len({tuple(other.read(self._channel)) for other in right}) == 1
        self._is_steady = len(outputs) == 1
        slowest = max(other.completed.seconds for other in right)
        if self._code != "cpu.timeout":
            slowest = max(slowest, run.completed.seconds)
        self._timeout = min(panel.runner.timeout, max(_LEAST_TIMEOUT, _PATIENCE * slowest))
        repeats = range(_SAMPLES if run.completed.seconds < 0.5 else 0)
        again = (panel.runner.run(own, run.threads, run.seed) for _ in repeats)
        is_flaky = not all(self._is_wrong(panel, other, reference) for other in again)
        lacks_device = panel.lineup.has_device and not reference.has_device
        if lacks_device:
            unified = panel.runner.run(own, run.threads, run.seed, SHARED_MEMORY)
            self._needs_shared_memory = self._is_wrong(panel, unified, reference)
        self.showing = replace(
            self._describe(settings, run),
            right=tuple(other.completed for other in right),
            agreeing=tuple(witness.name for witness in agreeing),
            is_flaky=is_flaky,
            needs_maps=lacks_device and not self._needs_shared_memory,
        )

    def _describe(self, settings: Settings, run: Run) -> Showing:
        return Showing(
            channel="ending" if self._code in _ENDINGS else self._channel,
            threads=run.threads,
            largest_team=max(settings.threads),
            arguments=settings.arguments,
            env=settings.env,
            stdin=settings.stdin,
            inputs=settings.inputs,
            mode=settings.mode,
            expected=settings.expected,
            found=run.completed,
        )


def _build(panel: Panel) -> Executable:
    compiler, folder = panel.lineup.context.compiler, panel.runner.folder / "own"
    return build_under_test(panel.program, compiler, folder, offload=panel.traits.offloads)


def _list_runs(runner: Runner, executable: Executable) -> Iterator[Run]:
    """Run it plainly and then shaken, since a fault that needs no shaking is easier to report."""
    counts = sorted(runner.settings.threads)
    for seed in range(_STUDIED_SEEDS):
        for threads in counts[-1:] if seed >= QUICK_REPEATS else counts:
            yield runner.run(executable, threads, seed)


def _gives_expected(panel: Panel, run: Run) -> bool:
    expected = panel.runner.settings.expected
    return expected is None or ExpectedOutput(expected, panel, []).matches(run)
