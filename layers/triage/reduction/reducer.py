"""Reduce one failing case from start to end, and write the result."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from layers.cases import Case, Program
from layers.compilers import Compiler
from layers.errors import UsageError
from layers.layer import Context, Probe
from layers.triage.drafts import Draft, make_draft
from layers.triage.faults import Fault
from layers.triage.reduction.edits import Span
from layers.triage.reduction.outline import Kind
from layers.triage.reduction.referee import Referee
from layers.triage.reduction.search import ALL_PASSES, OutOfTime, Rigour, Search
from layers.triage.reduction.sheets import Sheet

# These describe the whole program, so no smaller one can be held to them.
_WHOLE_PROGRAM_SETTINGS = re.compile(r"(?m)^(?:(?://|!) layers: kernels =|PASS:).*\n")
_WHOLE_PROGRAM_SUFFIXES = (".expected", ".ast", ".output")
_LEAST_TIMEOUT = 10.0
_PATIENCE = 10


@dataclass
class Reduction:
    original: Draft
    result: Draft
    answer: bytes | None = None  # For `X.expected`.
    agreeing: tuple[str, ...] = ()
    trials: int = 0
    stop: OutOfTime | KeyboardInterrupt | SystemExit | None = None  # What cut the search short.
    notes: list[str] = field(default_factory=list)

    @property
    def is_interrupted(self) -> bool:
        return isinstance(self.stop, KeyboardInterrupt | SystemExit)

    def write(self, folder: Path) -> Case:
        folder.mkdir(parents=True, exist_ok=True)
        expected = (folder / self.result.name).with_suffix(".expected")
        if self.answer:
            expected.write_bytes(self.answer)
        else:
            expected.unlink(missing_ok=True)
        return self.result.write(folder)


class Reducer:
    def __init__(self, case: Case, fault: Fault, context: Context, peers: Sequence[Compiler] = ()):
        """Study the failure. Raises `UsageError` if it can't be reduced, and says why."""
        self._case, self._fault, self._context = case, fault, context
        self.draft = _drop_whole_program_checks(make_draft(case))
        self._referee = Referee(fault, case, context, peers)
        started = time.monotonic()
        if not any(self._referee.check(self.draft, [Rigour.QUICK]) for _ in range(2)):
            raise UsageError(
                f"{fault.finding.code} doesn't show in a copy of the case. It may be flaky, or "
                "rest on a snapshot, on saved lines or on a count that no smaller program has",
                case.path,
            )
        self._trial_seconds = time.monotonic() - started

    @property
    def probe(self) -> Probe | None:
        return self._referee.probe

    def reduce(
        self,
        *,
        kinds: Collection[Kind] = ALL_PASSES.keys(),
        jobs: int = 1,
        deadline: float | None = None,
        announce: Callable[[Draft], None] = lambda _draft: None,
    ) -> Reduction:
        """Search for a small case. After an interruption or the deadline, give the best so far."""
        referee, workspace = self._referee, self._context.workspace
        sheet = Sheet(self.draft, keeps_main=referee.runs_programs)
        search = Search(sheet, referee.check, jobs=jobs, deadline=deadline, announce=announce)
        reduction = Reduction(self.draft, self.draft, notes=self._list_limits())
        timeout = workspace.timeout
        if not self._fault.finding.code.endswith("timeout"):
            workspace.timeout = min(timeout, max(_LEAST_TIMEOUT, _PATIENCE * self._trial_seconds))
        try:
            try:
                passes = {k: rigour for k, rigour in self._choose_passes().items() if k in kinds}
                search.run(passes, self._find_focus() if "statements" in kinds else None)
            except (OutOfTime, KeyboardInterrupt, SystemExit) as stop:
                reduction.stop = stop
                search.settle()
            inherited = referee.list_inherited(search.best)
            reduction.notes += (f"as in the original, {found}" for found in inherited)
        except KeyboardInterrupt as stop:  # A second one: keep what has been checked already.
            reduction.stop = stop
        finally:
            workspace.timeout = timeout
        reduction.result, reduction.trials = _drop_unread_inputs(search.best), search.trials
        if referee.showing:
            reduction.answer = referee.find_answer(reduction.result)
            reduction.agreeing = referee.showing.agreeing
        return reduction

    def _choose_passes(self) -> dict[Kind, Rigour]:
        if self.draft.is_directive:
            return {"clauses": Rigour.SAFE}
        if self._referee.showing and self._referee.showing.needs_maps:
            return {
                k: rigour for k, rigour in ALL_PASSES.items() if k not in ("directives", "clauses")
            }
        return ALL_PASSES

    def _list_limits(self) -> list[str]:
        showing, hazards = self._referee.showing, self._referee.hazards
        notes = [
            f"no installed compiler could look for {gap}"
            for gap in (hazards.gaps if hazards else ())
        ]
        if showing and showing.needs_maps:
            notes.append("no clause was cut: the fault needs a device, and no right build has one")
        if showing and showing.is_flaky:
            notes.append("the fault doesn't show in every run")
        return notes

    def _find_focus(self) -> Span | None:
        """The line of the finding, if it is in the main file and the program isn't run."""
        finding, case = self._fault.finding, self._case
        if not isinstance(case, Program) or self._referee.showing or finding.file != str(case.path):
            return None
        lines = self.draft.files[self.draft.name].splitlines(keepends=True)
        if not finding.line or finding.line > len(lines):
            return None
        start = sum(map(len, lines[: finding.line - 1]))
        return Span(start, start + len(lines[finding.line - 1]))


def _drop_whole_program_checks(draft: Draft) -> Draft:
    main = _WHOLE_PROGRAM_SETTINGS.sub("", draft.files[draft.name])
    stem = Path(draft.name).stem
    data = {
        name: file
        for name, file in draft.data.items()
        if not (name.endswith(_WHOLE_PROGRAM_SUFFIXES) and stem in name)
    }
    return replace(draft, files={**draft.files, draft.name: main}, data=data)


def _drop_unread_inputs(draft: Draft) -> Draft:
    text = draft.files[draft.name]
    data = {
        name: file for name, file in draft.data.items() if name in text or file.suffix == ".stdin"
    }
    return replace(draft, data=data)
