"""The other builds of one case. Each is made, and run, only when its answer is needed."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from msgspec import Struct

from cpu_equiv.instability import Pattern
from cpu_equiv.own_checks import find_failed_check
from cpu_equiv.runs import Channel, Run, Runner, count_threads
from layers.execution.executable import Executable
from layers.execution.outputs import Difference, Mode, find_difference

MAX_RUNS = 16  # At a thread count. Two threads then hide a race once in 30,000 times.
MIN_RUNS = 3  # However slow the program is: one plain, one shaken, one skewed.
SKEWED_REPEATS = (2, 5)
MAX_KEPT_BYTES = 1 << 18

Keep = Callable[[tuple[object, ...], Callable[[], "Run | str"]], "Run | str"]


class Build(Struct, frozen=True):
    """A compiler's build of the original program, which may not have been made yet."""

    name: str
    family: str  # Releases of one compiler share their faults, and so one vote.
    make: Callable[[], Executable | str]  # The text says why there is none.
    identity: object = None  # All that it depends on, but for the case and the installed tools.
    has_device: bool = False  # Its target regions get memory of their own.


class _NotKept(Exception):
    """Carries a run past `keep`: one that is too large, or that the load may have timed out."""

    def __init__(self, run: Run):
        self.run = run


class Witness:
    """The runs of one build, with one case's settings."""

    def __init__(self, build: Build, runner: Runner, keep: Keep | None = None):
        self.name, self.family, self.has_device = build.name, build.family, build.has_device
        self.problem: str | None = None  # Why it has no answer.
        self.instabilities: dict[Channel, list[str]] = {}
        self._build, self._runner, self._keep = build, runner, keep
        self._runs: dict[int, list[Run]] = defaultdict(list)
        self._attempts: Counter[int] = Counter()
        self._failures: dict[int, str] = {}  # Why it has no answer at a thread count.
        self._probes: dict[tuple[object, ...], Run | str] = {}
        self._is_recalled = False

    @cached_property
    def executable(self) -> Executable | None:
        made = self._build.make()
        if isinstance(made, str):
            self.problem = made
            return None
        return made

    def list_runs(self, threads: int, at_least: int = 1) -> list[Run]:
        """Its runs at a thread count, or none if it has a problem there."""
        while self._attempts[threads] < at_least or not self._runs[threads]:
            if threads in self._failures:
                break
            self._add_run(threads)
        self.problem = self._failures.get(threads)
        return [] if self.problem else self._runs[threads]

    def sample_more(self, threads: int) -> bool:
        """Double its runs, unless enough have been tried or they have used up the time limit."""
        attempts = self._attempts[threads]
        seconds = sum(run.completed.seconds for run in self._runs[threads])
        if attempts >= MIN_RUNS and seconds > self._runner.timeout / 2:
            return False
        self.list_runs(threads, min(max(2 * attempts, MIN_RUNS), MAX_RUNS))
        return self._attempts[threads] > attempts

    def probe(self, threads: int, settings: Mapping[str, str] | None = None) -> Run | None:
        """One run, however it ends, or None if there is no build."""
        run = self._run(threads, 0, settings or {})
        return run if isinstance(run, Run) else None

    def passes(self, threads: int, settings: Mapping[str, str] | None = None) -> bool:
        """Whether a run passes the test's own checks."""
        run = self.probe(threads, settings)
        return run is not None and not find_failed_check(run, self._runner.settings)

    def forget_kept_runs(self) -> bool:
        """Run afresh from now on. Say whether any answer had come from an earlier day."""
        was_recalled, self._is_recalled, self._keep = self._is_recalled, False, None
        if was_recalled:
            for record in (self._runs, self._attempts, self._failures, self._probes):
                record.clear()
        return was_recalled

    def compare(
        self, lines: Sequence[str], threads: int, channel: Channel, *, patient: bool = True
    ) -> Difference | None:
        """Say how an output differs from this build's, beyond where the build differs from itself.

        If `patient`, a difference stands only once further runs have failed to explain it.
        """
        mode = self._runner.settings.mode if channel != "exit status" else Mode()
        while runs := self.list_runs(threads):
            outputs = [run.read(channel) for run in runs]
            differences = [find_difference(output, lines, mode) for output in outputs]
            if not all(differences):
                return None
            difference = differences[0]
            if channel != "exit status" and len(runs) > 1:
                pattern = self._learn(outputs, channel, mode)
                difference = pattern.find_difference(lines)
                if unstable := pattern.describe():
                    self.instabilities[channel] = unstable
            if not difference or not (patient and self.sample_more(threads)):
                return difference
        return Difference(None, None, None)

    def _learn(self, outputs: list[list[str]], channel: Channel, mode: Mode) -> Pattern:
        counts = self._runner.settings.threads
        everywhere = [run.read(channel) for threads in counts for run in self.list_runs(threads)]
        if self.has_device:
            # A GPU's grid doesn't follow OMP_NUM_THREADS, so any count's order is open to it.
            own = sorted(outputs[0])
            outputs = outputs + [output for output in everywhere if sorted(output) == own]
        return Pattern(outputs, mode, everywhere)

    def _add_run(self, threads: int) -> None:
        repeat = self._attempts[threads]
        self._attempts[threads] += 1
        skew = self._skew(repeat) if repeat in SKEWED_REPEATS else {}
        run = self._run(threads, repeat, skew)
        if isinstance(run, str):
            self._failures[threads] = run
        elif not (failed := find_failed_check(run, self._runner.settings)):
            self._runs[threads].append(run)
        elif skew:  # A program may fairly choke on a clock that jumps.
            pass
        elif run.completed.ending == "signal" and (self._runs[threads] or repeat < MIN_RUNS):
            # A runtime that crashes now and then must not make the verdict a matter of chance.
            self.instabilities["exit status"] = [f"a run {failed.what}"]
        else:
            self._failures[threads] = f"{failed.what} at {count_threads(threads)}"

    def _skew(self, repeat: int) -> dict[str, str]:
        """Move what the machine or the implementation chooses, so that lines which show it vary."""
        moved = {"LAYERS_SKEW": str(repeat), "OMP_NUM_TEAMS": str(repeat + 1)}
        return {
            name: value for name, value in moved.items() if name not in self._runner.settings.env
        }

    def _run(self, threads: int, repeat: int, extra: Mapping[str, str]) -> Run | str:
        key = (threads, repeat, *extra.items())
        if key not in self._probes:
            self._probes[key] = self._recall_or_run(key, threads, repeat, extra)
        return self._probes[key]

    def _recall_or_run(
        self, key: tuple[object, ...], threads: int, repeat: int, extra: Mapping[str, str]
    ) -> Run | str:
        is_fresh = False

        def run_now() -> Run | str:
            nonlocal is_fresh
            is_fresh = True
            if not self.executable:
                return str(self._build.make())
            run = self._runner.run(self.executable, threads, repeat, extra)
            size = sum(map(len, (run.completed.stdout, run.completed.stderr, *run.files.values())))
            if run.completed.ending == "timeout" or size > MAX_KEPT_BYTES:
                raise _NotKept(run)
            return run

        settings = self._runner.settings
        identity = (self.name, self._build.identity, settings.arguments, settings.env, *key)
        try:
            answer = self._keep(identity, run_now) if self._keep else run_now()
        except _NotKept as passed_on:
            return passed_on.run
        self._is_recalled |= not is_fresh
        return answer
