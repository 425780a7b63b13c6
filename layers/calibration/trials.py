"""Run the stack on each seeded compiler until a check objects."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from msgspec import Struct

from layers.calibration.fault import Fault
from layers.calibration.seeded import Seeded
from layers.compilers import Compiler
from layers.config import Config
from layers.errors import Unavailable
from layers.reports.progress import Observer
from layers.results import SCHEMA, CaseResult, LayerResult, Status
from layers.run.plan import Plan, Request
from layers.run.scheduler import Scheduler
from layers.workspace import Workspace

# A fault that merely makes the program invalid says nothing about the checks.
_ACCIDENTS = ("compiler.", "case.", "layers.", "known.", "cpu.build", "gpu.build")

# It changes only spacing, but takes the path of every other misreading.
NO_FAULT = Fault("no fault", "parser", "parser", misread=lambda text: f"{text} ")


class Trial(Struct, frozen=True):
    name: str
    expected_layer: str
    caught_by: str | None = None
    case: str | None = None
    code: str | None = None
    problem: str | None = None  # Why the trial is void.


class Calibration(Struct, frozen=True, kw_only=True):
    schema: int = SCHEMA
    kind: str = "calibrate"
    compiler: str
    faults: list[Trial]
    false_alarms: list[str]  # Cases that fail with no fault seeded.

    @property
    def exit_status(self) -> int:
        return int(bool(self.false_alarms) or not all(trial.caught_by for trial in self.faults))


class _Caught(Exception):
    pass


class _FirstCatch(Observer):
    """Stops the run at the first finding that counts."""

    def __init__(self, code: str):
        self._code, self._layer = code, ""

    def start_layer(self, name: str, total: int) -> None:
        self._layer = name

    def finish_case(self, result: CaseResult | None) -> None:
        if not result or not result.outcome.gates:
            return
        for finding in result.findings:
            if finding.code.startswith(self._code) and not finding.code.startswith(_ACCIDENTS):
                raise _Caught(self._layer, result.id, finding.code)


class Trials:
    def __init__(self, request: Request, config: Config, healthy: Compiler, plan: Plan):
        self._request, self._config, self._healthy, self._plan = request, config, healthy, plan

    def try_fault(self, fault: Fault) -> Trial:
        with self._seed(fault) as seeded:
            try:
                for layer, cases in self._plan.items():
                    changed = [case for case in cases if seeded.may_change(case, layer)]
                    self._run(seeded, {layer: changed}, _FirstCatch(fault.code))
            except _Caught as caught:
                return Trial(fault.name, fault.expected_layer, *caught.args)
            problem = None if seeded.has_changed_something else "the fault changed nothing"
        return Trial(fault.name, fault.expected_layer, problem=problem)

    def find_false_alarms(self, plan: Plan) -> list[str]:
        with self._seed(NO_FAULT) as seeded:
            layers = self._run(seeded, plan, Observer())
        return [case.id for layer in layers for case in layer.cases if case.outcome.gates]

    def _run(self, seeded: Seeded, plan: Plan, observer: Observer) -> list[LayerResult]:
        if not any(plan.values()):
            return []
        layers = Scheduler(self._request, self._config, seeded, observer).run_layers(plan)
        for layer in layers:
            if layer.status is Status.UNAVAILABLE:
                message, _, remedy = (layer.reason or "").partition("; to mend it: ")
                raise Unavailable(message, remedy)
        return layers

    @contextmanager
    def _seed(self, fault: Fault) -> Iterator[Seeded]:
        shared = self._healthy.workspace
        with shared.scratch_folder() as folder:
            yield Seeded(self._healthy, fault, Workspace(folder, shared.timeout))
