"""Hold a run to `X.expected`, which outranks every compiler."""

from __future__ import annotations

from collections import Counter

from cpu_equiv.findings import CODES, report_difference
from cpu_equiv.panel import Panel
from cpu_equiv.runs import Run
from cpu_equiv.witnesses import MIN_RUNS, Witness
from layers.execution.outputs import find_difference, spell_by_value
from layers.files import decode_text, write_atomically
from layers.results import Finding


class ExpectedOutput:
    def __init__(self, text: str, panel: Panel, notes: list[str]):
        self._panel, self._notes = panel, notes
        self._settings = panel.runner.settings
        self._file = panel.program.sidecar(".expected")
        self._lines = self._split(text)

    def matches(self, run: Run) -> bool:
        return not find_difference(self._lines, self._read(run), self._settings.mode)

    def check(self, run: Run) -> Finding | None:
        difference = find_difference(self._lines, self._read(run), self._settings.mode)
        if not difference or self._adopt_blanks(run) or self._is_excused(run):
            return None
        reason = f"differs from {self._file.name}"
        return report_difference(CODES["stdout"], run, "stdout", difference, reason, self._lines)

    def is_given_by(self, witness: Witness, threads: int) -> bool:
        """Say whether a build gets it right. One that doesn't has no say on other channels."""
        if not (runs := witness.list_runs(threads)):
            return False
        if self.matches(runs[0]):
            return True
        witness.list_runs(threads, MIN_RUNS)
        if witness.compare(self._lines, threads, "stdout", patient=False):
            self._notes.append(f"{witness.name} doesn't give {self._file.name}")
            return False
        return True

    def rewrite(self, own: Witness) -> None:
        """Replace the file, but only with what every run of every build prints."""
        builds = [own, *(voter for voter in self._panel.voters if voter.executable)]
        runs = [w.list_runs(count, MIN_RUNS) for w in builds for count in self._settings.threads]
        every_run = [run for found in runs for run in found]
        if all(map(self.matches, every_run)):
            return
        outputs = {tuple(run.read("stdout")) for run in every_run}
        is_unanimous = len(builds) > 1 and all(runs) and len(outputs) == 1
        if is_unanimous and all(run.completed.ok for run in every_run):
            write_atomically(self._file, every_run[0].completed.stdout)
            self._lines = self._read(every_run[0])
            self._notes.append(f"wrote {self._file.name}, on which every build agrees")
        else:
            self._notes.append(f"left {self._file.name} alone: not every run of every build agrees")

    def _read(self, run: Run) -> list[str]:
        return self._split(decode_text(run.completed.stdout))

    def _split(self, text: str) -> list[str]:
        """Split into lines without the last newlines, which an editor may change."""
        lines = text.split("\n")
        if self._settings.by_value:
            lines = list(map(spell_by_value, lines))
        while lines and not lines[-1]:
            lines.pop()
        return lines

    def _adopt_blanks(self, run: Run) -> bool:
        """Let a witness decide on blanks at the ends of lines, which editors add and trim."""
        saved, printed = (
            self._split("\n".join(line.rstrip(" \t") for line in side))
            for side in (self._lines, self._read(run))
        )
        if find_difference(saved, printed, self._settings.mode):
            return False
        witness = self._panel.find_witness(run.threads)
        if witness and witness.compare(run.read("stdout"), run.threads, "stdout"):
            return False
        self._lines = self._read(run)
        self._notes.append(f"{self._file.name} differs only in blanks at ends of lines")
        return True

    def _is_excused(self, run: Run) -> bool:
        """Say whether it differs only where the program is unstable by nature.

        One build's unstable value may be that compiler's own race, so it takes a second.
        """
        panel, lines = self._panel, run.read("stdout")
        if not (first := panel.find_witness(run.threads)):
            return False
        known = (panel.family, first.family)
        second = next((w for w in panel.voters if w.family not in known), panel.serial)
        is_reordered = Counter(self._lines) == Counter(lines)
        return not any(
            witness.compare(output, run.threads, "stdout")
            for witness in ([first] if is_reordered else [first, second])
            for output in (lines, self._lines)
        )
