"""Say whether a draft still shows the fault, and is still a valid test."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from layers.cases import Case, Program
from layers.compilers import Compiler
from layers.errors import CompilerFailure, UsageError
from layers.execution.showing import Showing
from layers.layer import Context, Layer, Probe, load_layer
from layers.results import Outcome
from layers.triage.drafts import Draft
from layers.triage.faults import Fault, Glance, judge_case, must_be_refused
from layers.triage.reduction.hazards import Hazards
from layers.triage.reduction.search import Rigour

_FLAKY_LOOKS = 3


class Referee:
    def __init__(self, fault: Fault, case: Case, context: Context, peers: Sequence[Compiler]):
        """`case` is the original, and `peers` are the other compilers."""
        self.fault, self._context, self._case, self._peers = fault, context, case, peers
        self._layer = load_layer(fault.layer)
        self.probe: Probe | None = None
        self.hazards: Hazards | None = None
        self._answers: dict[tuple[str, ...], bytes] = {}  # Of the drafts that passed every check.
        if isinstance(case, Program):
            self.probe = self._layer.open_probe(case, context, fault.finding)
            if self.showing and not self.showing.agreeing:
                raise UsageError(
                    "no other build gets this program right, so nothing can tell whether a "
                    "smaller one still goes wrong; the case itself may be at fault",
                    case.path,
                )
            if not must_be_refused(case):
                self.hazards = Hazards(case, context, self.showing, runs=self.runs_programs)
        self.peer = None if self.runs_programs else self._find_peer()
        if not self.peer and self._needs_peer():
            raise UsageError(
                "the finding rests on what the case states, and no other installed compiler passes "
                "the case, so nothing can tell whether a smaller one is still right",
                case.path,
            )

    @property
    def showing(self) -> Showing | None:
        return self.probe.showing if self.probe else None

    @property
    def runs_programs(self) -> bool:
        return self.fault.layer == "cpu"

    def check(self, draft: Draft, rigours: Sequence[Rigour]) -> bool:
        try:
            with self._write(draft) as case:
                if self.probe and self.showing and isinstance(case, Program):
                    return self._check_run(draft, case, rigours, self.probe)
                return self._check_compilation(case, rigours)
        except (UsageError, CompilerFailure):  # The edit has broken the program.
            return False

    def find_answer(self, draft: Draft) -> bytes | None:
        """The right stdout of a draft that has passed every check, if it has a steady one."""
        if not (self.probe and self.showing):
            return None
        if (texts := tuple(draft.files.values())) in self._answers:
            return self._answers[texts] or None
        with self._write(draft) as case:
            assert isinstance(case, Program)
            return self.probe.agree(case, self._context) or None

    def list_inherited(self, draft: Draft) -> list[str]:
        """The hazards of the original that a draft still has."""
        with self._write(draft) as case:
            if self.hazards and isinstance(case, Program):
                return self.hazards.list_inherited(case)
        return []

    def _check_compilation(self, case: Case, rigours: Sequence[Rigour]) -> bool:
        if Rigour.QUICK in rigours:
            if not self.fault.find_in(judge_case(self._quick, case, self._context)):
                return False
            if self.hazards and isinstance(case, Program) and not self.hazards.is_well_formed(case):
                return False
        if self.peer and (Rigour.QUICK if self._needs_peer() else Rigour.FULL) in rigours:
            return self._is_passed_by(self.peer, case)
        return Rigour.FULL not in rigours or not self.probe or self._fails_the_layer(case)

    def _check_run(
        self, draft: Draft, program: Program, rigours: Sequence[Rigour], probe: Probe
    ) -> bool:
        hazards = self.hazards
        assert hazards
        if Rigour.QUICK in rigours or Rigour.SAFE in rigours:
            right = probe.show(program, self._context)
            if right is None or (Rigour.QUICK in rigours and not hazards.is_well_formed(program)):
                return False
            if Rigour.SAFE in rigours and not hazards.runs_cleanly(program, right):
                return False
        if Rigour.FULL not in rigours:
            return True
        if (agreed := probe.agree(program, self._context)) is None:
            return False
        self._answers[tuple(draft.files.values())] = agreed
        if agreed:
            program.sidecar(".expected").write_bytes(agreed)
        return self._fails_the_layer(program)

    def _fails_the_layer(self, case: Case) -> bool:
        looks = range(_FLAKY_LOOKS if self.showing and self.showing.is_flaky else 1)
        return any(self.fault.find_in(judge_case(self._layer, case, self._context)) for _ in looks)

    @cached_property
    def _quick(self) -> Layer:
        return Glance(self._layer, self.probe) if self.probe else self._layer

    def _find_peer(self) -> Compiler | None:
        passing = (
            peer for peer in self._peers if self._is_passed_by(peer, self._case, surely=True)
        )
        return next(passing, None)

    def _is_passed_by(self, peer: Compiler, case: Case, *, surely: bool = False) -> bool:
        """Whether a peer passes the case. Unless `surely`, no verdict is a pass too."""
        verdict = judge_case(self._layer, case, Context(peer))
        return verdict.outcome is Outcome.PASSED if verdict else not surely

    def _needs_peer(self) -> bool:
        """Whether only the case's own word says what is right, which a cut may make untrue."""
        case, code = self._case, self.fault.finding.code
        if self.runs_programs or code in ("compiler.crashed", "compiler.timeout"):
            return False
        if isinstance(case, Program):
            return must_be_refused(case) or bool(case.find("facts"))
        return must_be_refused(case) or code.endswith("rejected")

    @contextmanager
    def _write(self, draft: Draft) -> Iterator[Case]:
        with self._context.workspace.scratch_folder() as folder:
            yield draft.write(folder)
