"""Check that the target regions really ran on the device."""

from __future__ import annotations

from functools import cached_property

from cpu_equiv.findings import describe_run
from cpu_equiv.panel import LOWERED, Panel
from cpu_equiv.runs import Run, count_threads
from cpu_equiv.witnesses import Witness
from layers.programs.model import read_model
from layers.results import Finding

_CHOOSES_DEVICE = {"OMP_TARGET_OFFLOAD", "OMP_DEFAULT_DEVICE"}


class LaunchCheck:
    """A build must launch as many kernels as another compiler's build of the original does."""

    def __init__(self, panel: Panel):
        self._panel = panel
        chooses_device = not _CHOOSES_DEVICE.isdisjoint(panel.runner.settings.env)
        self._may_stay_on_host = chooses_device or panel.traits.may_ask_for_host

    def check(self, run: Run) -> Finding | None:
        launched = _count_launches(run)
        needed, why = 0 if self._may_stay_on_host else len(run.launches), "were attempted"
        if launched >= needed and not self._is_plain(run):
            witnesses = (w for w in self._panel.voters if w.has_device)
            if witness := next((w for w in witnesses if w.list_runs(run.threads)), None):
                while launched < _count_fewest(witness, run) and witness.sample_more(run.threads):
                    pass
                needed, why = _count_fewest(witness, run), f"run in the build by {witness.name}"
            elif not self._may_stay_on_host and any(self._regions):
                needed, why = 1, "must run"
        if launched >= needed:
            return None
        message = f"at {count_threads(run.threads)} {launched} kernels ran on the device, "
        return Finding(
            "cpu.not-offloaded", f"{message}but {needed} {why}", detail=describe_run(run)
        )

    def _is_plain(self, run: Run) -> bool:
        """Say whether the launches leave no doubt, so that no witness need be built."""
        if not run.launches or _count_launches(run) < len(run.launches):
            return False
        if len({launch.kernel for launch in run.launches}) < len(self._regions):
            return False
        # A source-to-source compiler writes the launch itself, and may skip it in some calls.
        return self._panel.family != LOWERED or all(self._regions)

    @cached_property
    def _regions(self) -> list[bool]:
        """For each target region, whether it is in `main` and no clause can keep it on the host."""
        return [
            region.function == "main" and not any(map(region.directive.find, ("if", "device")))
            for source in self._panel.lineup.sources
            for region in read_model(source).target_regions
        ]


def _count_launches(run: Run) -> int:
    return sum(launch.offloaded for launch in run.launches)


def _count_fewest(witness: Witness, run: Run) -> int:
    return min(map(_count_launches, witness.list_runs(run.threads)), default=0)
