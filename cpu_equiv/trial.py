"""Run the build under test at each thread count, and judge each run by the best evidence.

That is `X.expected` first, then the test's own checks, then a vote among other builds.
"""

from __future__ import annotations

import signal
from collections.abc import Iterator

from msgspec.structs import replace

from cpu_equiv.excuses import Excuses
from cpu_equiv.expected_output import ExpectedOutput
from cpu_equiv.findings import report_difference, report_failed_check, report_ruling
from cpu_equiv.launches import LaunchCheck
from cpu_equiv.own_checks import find_failed_check, prints_only_a_verdict
from cpu_equiv.panel import Panel
from cpu_equiv.runs import Channel, Run
from cpu_equiv.votes import Ballot
from cpu_equiv.witnesses import Build, Witness
from layers.execution.executable import Executable
from layers.execution.outputs import Difference, is_nan, split_numbers
from layers.results import Finding, Verdict

REPEATS = 2  # Where a race could hide: one plain run, and one shaken with its grid reversed.
QUICK_REPEATS = 4  # A team on the host gets more tries if its runs are short.
QUICK_SECONDS = 0.5
RERUNS = 2  # Of a quick run that failed, to tell whether the failure is flaky.
_LARGE_STACK = "256M"


class Trial:
    """The runs of the build under test, up to the first that fails."""

    def __init__(self, panel: Panel, executable: Executable):
        self._panel, self._executable = panel, executable
        self._runner, self._traits = panel.runner, panel.traits
        self._settings = settings = panel.runner.settings
        has_device = panel.lineup.has_device
        build = Build("the compiler", panel.family, lambda: executable, has_device=has_device)
        self._own = Witness(build, panel.runner)
        self._launches = LaunchCheck(panel)
        self._notes: list[str] = []
        self._facts: dict[str, bool] = {}  # Whether each had sure evidence in every run.
        self._is_flaky = False
        self._expected = None
        if settings.expected is not None:
            self._expected = ExpectedOutput(settings.expected, panel, self._notes)
        self._excuses = Excuses(panel, self._expected)

    def judge(self) -> Verdict:
        if self._panel.lineup.context.bless and self._expected:
            self._expected.rewrite(self._own)
        verdict = self._judge_runs()
        unstable = [
            f"unstable: in the {channel} of {witness.name}, {line}"
            for witness in self._panel.references
            for channel, lines in witness.instabilities.items()
            for line in lines
        ]
        if verdict.unsupported:
            return verdict
        checked = sum(self._facts.values())
        notes = tuple(dict.fromkeys([*self._notes, *unstable]))
        unchecked, lasting = len(self._facts) - checked, not self._is_flaky
        return replace(verdict, notes=notes, checked=checked, unchecked=unchecked, lasting=lasting)

    def _judge_runs(self) -> Verdict:
        least = 0  # Smaller teams are too small for the program.
        for threads in sorted(self._settings.threads):
            for run in self._repeat(threads) if threads >= least else ():
                if note := self._excuses.explain_small_team(run):
                    self._notes.append(note)
                    # Waiting out a hang at each count would take too long.
                    least = max(self._settings.threads) if run.problem else threads + 1
                    kept = tuple(count for count in self._settings.threads if count >= least)
                    self._runner.settings = replace(self._settings, threads=kept)
                    break
                verdict = self._judge_run(run)
                if verdict and verdict.findings and self._panel.forget_kept_runs():
                    verdict = self._judge_run(run)
                if verdict:
                    return self._rerun(run, verdict) if verdict.findings else verdict
        if run.launches:
            on_gpu = self._panel.lineup.context.options.get("device") == "cuda"
            device = "the GPU" if on_gpu else "the host device"
            self._notes.append(f"kernel launches on {device}: {len(run.launches)}")
        return Verdict()

    def _repeat(self, threads: int) -> Iterator[Run]:
        """Run once at a thread count, and again wherever a race could hide."""
        is_largest = threads == max(self._settings.threads)
        first = self._runner.run(self._executable, threads)
        yield first
        count = 1
        if first.launches or first.completed.seconds >= QUICK_SECONDS:
            count = REPEATS if is_largest else 1
        elif self._traits.is_concurrent and (threads > 1 or is_largest):
            count = QUICK_REPEATS
        for repeat in range(1, count):
            yield self._runner.run(self._executable, threads, repeat)

    def _rerun(self, run: Run, verdict: Verdict) -> Verdict:
        """Mark a failure as flaky if the same run can pass. It fails all the same."""
        if run.completed.ending in ("timeout", "flood"):
            return verdict
        for _ in range(RERUNS if run.completed.seconds < QUICK_SECONDS else 1):
            if not self._judge_run(self._runner.run(self._executable, run.threads, run.seed)):
                self._is_flaky = True
                self._notes.append("flaky: the same run passed when it was tried again")
                marked = (replace(f, message=f"flaky: {f.message}") for f in verdict.findings)
                return replace(verdict, findings=tuple(marked))
        if self._needs_larger_stacks(run):
            remedy = f"OMP_STACKSIZE={_LARGE_STACK}"
            self._notes.append(f"a thread's stack may overflow: it passes with 'env = {remedy}'")
        return verdict

    def _needs_larger_stacks(self, run: Run) -> bool:
        is_segfault = run.completed.status == -signal.SIGSEGV
        return is_segfault and self._own.passes(run.threads, {"OMP_STACKSIZE": _LARGE_STACK})

    def _judge_run(self, run: Run) -> Verdict | None:
        """Return None if the run is right."""
        self._record("exit status")
        if run.is_second_try:
            self._is_flaky = True
            self._notes.append("flaky: a run died of a wrong assertion in libomp, and was repeated")
        if self._settings.scripted and self._settings.scripted.output:
            self._record("stdout")
        if failed := find_failed_check(run, self._settings):
            if reason := self._excuses.explain_unsupported(run, failed):
                return Verdict(unsupported=reason)
            finding = report_failed_check(run, failed, self._excuses.describe_others(run))
            return Verdict((finding,), failure=failed.outcome)
        findings = tuple(filter(None, (self._check_launches(run), self._check_answer(run))))
        if findings and self._expected and (reason := self._excuses.explain_lack_of_device(run)):
            return Verdict(unsupported=reason)
        return Verdict(findings) if findings else None

    def _record(self, fact: str, doubt: str | None = None) -> None:
        self._facts[fact] = self._facts.get(fact, True) and not doubt
        if doubt:
            self._notes.append(f"{fact} unchecked: {doubt}")

    def _check_launches(self, run: Run) -> Finding | None:
        if not self._panel.lineup.has_device:
            return None
        if not self._panel.lineup.sees_launches:
            self._record("offload", "the launches of this compiler's runtime can't be observed")
            return None
        self._record("offload")
        return self._launches.check(run)

    def _check_answer(self, run: Run) -> Finding | None:
        channels = self._list_open_channels(run)
        voters = self._panel.voters
        if self._expected:
            self._record("stdout")
            if finding := self._expected.check(run):
                return finding
            voters = self._list_credible(run, channels, self._expected)
        for channel in channels:
            ruling = Ballot(self._panel, self._own, run, channel).decide(voters)
            self._record(channel, ruling.reason if ruling.result == "undecided" else None)
            if ruling.result == "outvoted":
                self._notes.append(f"the reference is outvoted on {channel}: {ruling.reason}")
            elif ruling.result in ("wrong", "disputed"):
                return report_ruling(run, channel, ruling)
        return None if self._expected else self._check_nan(run)

    def _list_open_channels(self, run: Run) -> list[Channel]:
        """List what only a vote can judge. If that is nothing, no other build is made."""
        traits, completed = self._traits, run.completed
        is_settled = self._settings.scripted is not None or (
            traits.checks_itself and prints_only_a_verdict(run, self._panel.program)
        )
        if is_settled and not self._expected:
            return []
        is_status_open = self._expected and self._settings.status is None
        is_open: dict[Channel, object] = {
            "stdout": not self._expected and (completed.stdout or traits.prints),
            "exit status": is_status_open and (completed.status or traits.may_fail),
            # A program that dies as it should leaves its runtime's words there.
            "stderr": not run.problem and (run.read("stderr") or traits.writes_stderr),
            "files": run.files or traits.writes_files,
        }
        return [channel for channel, reason in is_open.items() if reason]

    def _list_credible(
        self, run: Run, channels: list[Channel], expected: ExpectedOutput
    ) -> list[Witness]:
        """List the voters that give `X.expected`. One is enough if it agrees on all the rest."""
        credible = (w for w in self._panel.voters if expected.is_given_by(w, run.threads))
        if not channels or not (first := next(credible, None)):
            return []
        differs = any(first.compare(run.read(name), run.threads, name) for name in channels)
        return [first, *credible] if differs else [first]

    def _check_nan(self, run: Run) -> Finding | None:
        if self._settings.mode.name != "numeric":
            return None
        for channel in ("stdout", "stderr", "files"):
            for number, line in enumerate(run.read(channel), 1):
                if "nan" in line.lower() and any(map(is_nan, split_numbers(line)[1])):
                    reason = "holds a NaN, which only an X.expected can vouch for"
                    difference = Difference(number, "a number", line)
                    return report_difference("cpu.nan", run, channel, difference, reason)
        return None
