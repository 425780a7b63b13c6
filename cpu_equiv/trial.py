"""Run the build under test at each thread count, and judge every run against the witnesses."""

from __future__ import annotations

import difflib
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from cpu_equiv.runs import CHANNELS, Channel, Run
from cpu_equiv.votes import SHARED_MEMORY, Ballot
from cpu_equiv.witnesses import Panel, Witness, count_threads, read_as_saved
from layers.execution.executable import Executable
from layers.execution.outputs import Difference, find_difference, is_nan, split_numbers
from layers.files import write_atomically
from layers.programs.model import read_model
from layers.results import Finding, Outcome, Verdict

REPEATS = 2  # At each thread count: one plain run, and one shaken with its grid reversed.
QUICK_REPEATS = 4  # A race needs more tries, which a team on the host gets if its runs are short.
QUICK_SECONDS = 0.5

_CODES: dict[Channel, str] = {
    "stdout": "cpu.wrong-output",
    "stderr": "cpu.wrong-stderr",
    "exit status": "cpu.wrong-status",
}
_ENDINGS = {
    "signal": ("cpu.crashed", Outcome.CRASHED),
    "timeout": ("cpu.timeout", Outcome.TIMEOUT),
    "flood": ("cpu.flood", Outcome.FAILED),
    "unstartable": ("cpu.build-failed", Outcome.FAILED),
    "exit": ("cpu.left-processes", Outcome.FAILED),
}


class Trial:
    """The runs of the build under test, up to the first that fails."""

    def __init__(self, panel: Panel, executable: Executable, bless: bool):
        self._panel, self._executable, self._bless = panel, executable, bless
        self._settings = panel.runner.settings
        self._expected = self._settings.expected
        self._expected_file = panel.program.sidecar(".expected")
        self._own = Witness("the compiler", panel.family, lambda: executable, panel.runner)
        self._notes: list[str] = []

    def judge(self) -> Verdict:
        if self._bless and self._expected is not None:
            self._rewrite_expected()
        return self._judge_at(self._settings.threads)

    def _judge_at(self, counts: Sequence[int]) -> Verdict:
        for threads in counts:
            for repeat in range(QUICK_REPEATS):
                run = self._panel.runner.run(self._executable, threads, repeat)
                if threads < max(counts) and self._needs_more_threads(run):
                    runner = self._panel.runner
                    runner.settings = replace(runner.settings, threads=(max(counts),))
                    return self._judge_at(runner.settings.threads)
                if run.problem:
                    code, outcome = _ENDINGS[run.completed.ending]
                    return Verdict((self._explain_ending(run, code),), failure=outcome)
                findings = filter(None, (self._check_offload(run), self._check_answer(run)))
                if found := tuple(findings):
                    return Verdict(found, self._list_notes())
                is_quick = run.completed.seconds < QUICK_SECONDS and not run.launches
                if repeat + 1 >= REPEATS and not (is_quick and threads > 1):
                    break
        if status := run.completed.status:
            self._notes.append(f"it exits with status {status}, as the reference does")
        if run.launches:
            self._notes.append(f"kernel launches on the host device: {len(run.launches)}")
        return Verdict(notes=self._list_notes())

    def _needs_more_threads(self, run: Run) -> bool:
        """A program whose threads wait for each other hangs in a small team, whoever built it."""
        if run.completed.ending != "timeout" or self._expected is not None:
            return False
        reference = self._panel.references[0]
        theirs = reference.probe(run.threads, {})
        if not theirs or theirs.completed.ending != "timeout":
            return False
        note = f"at {count_threads(run.threads)} it hangs, as the build by {reference.name} does"
        self._notes.append(f"{note}, so only the largest team was compared")
        return True

    def _list_notes(self) -> tuple[str, ...]:
        unstable = [
            f"unstable: in the {channel} of {witness.name}, {line}"
            for witness in self._panel.references
            for channel, lines in witness.instabilities.items()
            for line in lines
        ]
        return tuple(dict.fromkeys([*self._notes, *unstable]))

    def _explain_ending(self, run: Run, code: str) -> Finding:
        reference = self._panel.references[0]
        reference.list_runs(run.threads)
        crashes = reference.instabilities.get("exit status")
        fate = reference.problem or ("crashes in some runs" if crashes else "ends normally")
        message = f"at {count_threads(run.threads)} the program {run.problem}; "
        message += f"the reference, {reference.name}, {fate}"
        last_words = [line[:300] for line in run.completed.err[-4000:].splitlines()[-10:]]
        return Finding(code, message, detail=self._show_commands(run, last_words))

    def _check_offload(self, run: Run) -> Finding | None:
        """It must launch at least as many kernels as Clang's build of the original does."""
        if not self._panel.offloads or self._panel.family == "gcc":
            return None
        launched = sum(launch.offloaded for launch in run.launches)
        needed, why = len(run.launches), "were attempted"
        clangs = (w for w in self._panel.voters if w.family == "clang")
        if witness := next((w for w in clangs if w.list_runs(run.threads)), None):
            while launched < _count_launches(witness, run) and witness.sample_more(run.threads):
                pass
            if (count := _count_launches(witness, run)) > needed:
                needed, why = count, f"run in the build by {witness.name}"
        elif not needed and _always_offloads(self._panel):
            needed, why = 1, "must run"
        if launched >= needed:
            return None
        message = f"at {count_threads(run.threads)} {launched} kernels ran on the device, "
        message += f"but {needed} {why}"
        return Finding("cpu.not-offloaded", message, detail=self._show_commands(run, []))

    def _check_answer(self, run: Run) -> Finding | None:
        voters, channels = self._panel.voters, CHANNELS
        if self._expected is None:
            self._panel.references[0].list_runs(run.threads, REPEATS)
        elif finding := self._check_expected(run, self._expected):
            return finding
        else:
            channels = CHANNELS[1:]
            credible = (w for w in voters if self._is_credible(w, run.threads, self._expected))
            if not (first := next(credible, None)):
                return self._check_unwitnessed(run)
            if not any(first.compare(run.read(c), run.threads, c) for c in channels):
                return None
            voters = [first, *credible]
        for channel in channels:
            ruling = Ballot(self._panel, self._own, run, channel).decide(voters)
            if ruling.result == "outvoted":
                self._notes.append(f"the reference is outvoted on {channel}: {ruling.reason}")
            elif ruling.result != "agreed":
                code = _CODES[channel] if ruling.result == "wrong" else "cpu.disputed"
                state = "is wrong" if ruling.result == "wrong" else "is disputed"
                runs = self._panel.references[0].list_runs(run.threads)
                right = runs[0].read(channel) if runs else []
                reason = f"{state}: {ruling.reason}"
                return self._report(code, run, channel, ruling.difference, reason, right)
        return self._check_nan(run) if self._expected is None else None

    def _check_expected(self, run: Run, expected: str) -> Finding | None:
        right, lines = read_as_saved(expected), read_as_saved(run.completed.stdout)
        difference = find_difference(right, lines, self._settings.mode)
        if not difference or self._adopt_blanks(right, run) or self._is_excused(right, run):
            return None
        reason = f"differs from {self._expected_file.name}"
        if self._lacks_only_a_device(right, lines, run.threads):
            reason = f"is disputed: maps decide {self._expected_file.name}, and this build shares "
            reason += "the host's memory, so it can't be judged"
            return self._report("cpu.disputed", run, "stdout", difference, reason, right)
        return self._report(_CODES["stdout"], run, "stdout", difference, reason, right)

    def _adopt_blanks(self, right: list[str], run: Run) -> bool:
        """Editors add and trim blanks at the ends of lines, so the reference decides on those."""
        lines = read_as_saved(run.completed.stdout)
        saved, printed = (
            read_as_saved("\n".join(line.rstrip(" \t") for line in side)) for side in (right, lines)
        )
        if find_difference(saved, printed, self._settings.mode):
            return False
        if self._panel.references[0].compare(run.read("stdout"), run.threads, "stdout"):
            return False
        self._expected = "\n".join(lines)
        self._notes.append(f"{self._expected_file.name} differs only in blanks at ends of lines")
        return True

    def _lacks_only_a_device(self, right: list[str], lines: list[str], threads: int) -> bool:
        """Whether a build that is right on a device gives these very lines without one."""
        if not self._panel.offloads or self._panel.family != "gcc":
            return False
        for witness in self._panel.voters:
            if not witness.compare(right, threads, "stdout", patient=False):
                unified = witness.probe(threads, SHARED_MEMORY)
                output = read_as_saved(unified.completed.stdout) if unified else right
                return not find_difference(output, lines, self._settings.mode)
        return False

    def _is_excused(self, right: list[str], run: Run) -> bool:
        """Whether it differs from `X.expected` only where the program is unstable by nature.

        One build's unstable value may be that compiler's own race, so it takes a second.
        """
        panel, lines = self._panel, run.read("stdout")
        second = next((w for w in panel.others if w.family == "gcc"), panel.serial)
        reordered = Counter(right) == Counter(lines)
        return not any(
            witness.compare(output, run.threads, "stdout")
            for witness in [panel.references[0], *([] if reordered else [second])]
            for output in (lines, right)
        )

    def _is_credible(self, witness: Witness, threads: int, expected: str) -> bool:
        """A build that gets `X.expected` wrong has no say on the exit status or on stderr."""
        right = read_as_saved(expected)
        if not (runs := witness.list_runs(threads)):
            self._notes.append(f"{witness.name} {witness.problem}")
            return False
        own = read_as_saved(runs[0].completed.stdout)
        if find_difference(right, own, self._settings.mode):
            witness.list_runs(threads, 3)
            if witness.compare(right, threads, "stdout", patient=False):
                self._notes.append(f"{witness.name} doesn't give {self._expected_file.name}")
                return False
        return True

    def _check_unwitnessed(self, run: Run) -> Finding | None:
        if not run.completed.status:
            return None
        difference = Difference(1, "status 0", run.read("exit status")[0])
        reason = "is wrong: no other build vouches for a failure"
        return self._report(_CODES["exit status"], run, "exit status", difference, reason, [])

    def _check_nan(self, run: Run) -> Finding | None:
        if self._settings.mode.name != "numeric":
            return None
        for channel in ("stdout", "stderr"):
            for number, line in enumerate(run.read(channel), 1):
                if "nan" in line.lower() and any(map(is_nan, split_numbers(line)[1])):
                    reason = "holds a NaN, which only an X.expected can vouch for"
                    difference = Difference(number, "a number", line)
                    return self._report("cpu.nan", run, channel, difference, reason, [])
        return None

    def _rewrite_expected(self) -> None:
        """`X.expected` outranks any compiler, so only all of them together may replace it."""
        builds = [self._own, *self._panel.voters]
        threads = self._settings.threads
        runs = [w.list_runs(count, 3) for w in builds for count in threads]
        outputs = {run.completed.stdout for found in runs for run in found}
        name = self._expected_file.name
        right, mode = read_as_saved(self._expected or ""), self._settings.mode
        if not any(find_difference(right, read_as_saved(output), mode) for output in outputs):
            return
        if all(runs) and len(outputs) == 1 and all(r.completed.ok for f in runs for r in f):
            write_atomically(self._expected_file, output := outputs.pop())
            self._expected = "\n".join(read_as_saved(output))
            self._notes.append(f"wrote {name}, on which every build agrees")
        else:
            self._notes.append(f"left {name} alone: not every run of every build agrees")

    def _report(
        self,
        code: str,
        run: Run,
        channel: Channel,
        difference: Difference | None,
        reason: str,
        right: list[str],
    ) -> Finding:
        difference = difference or Difference(None, None, None)
        in_text = channel != "exit status"
        place = f"line {difference.line} of {channel}" if difference.line and in_text else channel
        message = f"at {count_threads(run.threads)}, {place} {reason}"
        if difference.expected is None and difference.found is None:
            return Finding(code, message, detail=self._show_commands(run, []))
        start = max((difference.line or 1) - 4, 0)
        old, new = (lines[start : start + 12] for lines in (right, run.read(channel)))
        diff = difflib.unified_diff(old, new, "expected", "found", lineterm="", n=2)
        context = [_shorten(line) for line in diff if not line.startswith("@@")]
        wanted, found = _excerpt(difference.expected, difference.found)
        shown = context if in_text and len(right) > 1 else []
        return Finding(
            code, message, expected=wanted, found=found, detail=self._show_commands(run, shown)
        )

    def _show_commands(self, run: Run, lines: list[str]) -> str:
        stdin = f" < {self._panel.program.sidecar('.stdin').name}" if self._settings.stdin else ""
        return "\n".join([f"$ {run.command}{stdin}", *lines])


def _count_launches(witness: Witness, run: Run) -> int:
    runs = witness.list_runs(run.threads)
    return min((sum(launch.offloaded for launch in r.launches) for r in runs), default=0)


def _always_offloads(panel: Panel) -> bool:
    """Whether `main` itself holds a target region that no clause can keep on the host."""
    return any(
        region.function == "main" and not any(map(region.directive.find, ("if", "device")))
        for source in panel.sources
        for region in read_model(source).target_regions
    )


def _excerpt(expected: str | None, found: str | None) -> tuple[str, str]:
    """Both lines, cut to where they part if they are long."""
    same = 0
    for a, b in zip(expected or "", found or "", strict=False):
        if a != b:
            break
        same += 1
    start = same - 40 if same > 120 else 0
    wanted, seen = (
        "no such line" if line is None else _shorten(("…" if start else "") + line[start:])
        for line in (expected, found)
    )
    differ_unseen = wanted != seen and wanted.split() == seen.split()
    return (repr(wanted), repr(seen)) if differ_unseen else (wanted, seen)


def _shorten(line: str) -> str:
    text = line if len(line) <= 200 else f"{line[:200]}…"
    return text if text.isprintable() else repr(text)
