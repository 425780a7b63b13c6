"""Ask the other builds about a failing run: is it the compiler's fault, or the circumstances'?"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from cpu_equiv.expected_output import ExpectedOutput
from cpu_equiv.own_checks import FailedCheck, find_failed_check, skips_itself
from cpu_equiv.panel import Panel
from cpu_equiv.runs import Run, count_threads
from cpu_equiv.traits import DEVICE_ROUTINE
from cpu_equiv.votes import SHARED_MEMORY
from cpu_equiv.witnesses import Witness

MAX_ASKED = 3  # The builds that are asked whether they fail the test's own checks too.

_ASKS_ABOUT_DEVICES = r"\bomp_get_(?:num_devices|initial_device|device_num)\b"
_RUNTIME_BY_PREFIX = {"KMP": "libomp", "LIBOMP": "libomp", "GOMP": "libgomp"}


class Excuses:
    def __init__(self, panel: Panel, expected: ExpectedOutput | None):
        self._panel, self._lineup, self._expected = panel, panel.lineup, expected
        self._settings = panel.runner.settings

    def explain_small_team(self, run: Run) -> str | None:
        """Say so if the team is too small for the program, whoever built it."""
        largest = max(self._settings.threads)
        if run.threads == largest or self._expected or skips_itself(run):
            return None
        if not (failed := find_failed_check(run, self._settings)) or self._find_passing(run):
            return None
        if not (witness := next((w for w in self._ask(run) if w.passes(largest)), None)):
            return None
        both = f"it {failed.what}, and the build by {witness.name} fails too"
        return f"at {count_threads(run.threads)} {both}, so only larger teams were judged"

    def explain_unsupported(self, run: Run, failed: FailedCheck) -> str | None:
        """Say why a run that fails the test's own checks tells nothing about the compiler."""
        is_status = failed.code == "cpu.wrong-status"
        if is_status and run.completed.status and skips_itself(run):
            return f"the test skips itself: it {failed.what}"
        for name in self._settings.env:
            owner = _RUNTIME_BY_PREFIX.get(name.partition("_")[0], self._lineup.runtime)
            if owner != self._lineup.runtime:
                return f"it fails with {name} set, which is {owner}'s own variable"
        is_mandatory = (self._settings.env.get("OMP_TARGET_OFFLOAD") or "").lower() == "mandatory"
        if is_mandatory and self._lineup.traits.offloads and not self._lineup.has_device:
            return "it makes offloading mandatory, and the compiler has no device"
        if is_status and self._may_need_device(run):
            lack = f"no compiler here has a device for {self._panel.program.language}"
            return f"it fails without a device, no other build passes, and {lack}"
        return self.explain_lack_of_device(run)

    def explain_lack_of_device(self, run: Run) -> str | None:
        """Excuse a compiler without a device, if a right build goes wrong alike without its own."""
        for witness in self._panel.with_device:
            if not (right := witness.probe(run.threads)) or not self._is_right(right):
                continue
            unified = witness.probe(run.threads, SHARED_MEMORY)
            is_alike = unified and not self._is_right(unified) and self._fail_alike(run, unified)
            if not (is_alike or self._fails_for_counting_devices(run)):
                return None
            need = "it needs a device with memory of its own, which the compiler lacks"
            return f"{need}: the build by {witness.name} passes only with one"
        return self._explain_shared_memory(run)

    def _fails_for_counting_devices(self, run: Run) -> bool:
        """Whether it asks about the devices, and no build that has none passes.

        libomptarget may still count its devices when offloading is disabled.
        """
        counts = self._lineup.traits.mentions(_ASKS_ABOUT_DEVICES)
        failed = find_failed_check(run, self._settings)
        is_status = failed is not None and failed.code == "cpu.wrong-status"
        return counts and is_status and not self._find_passing(run)

    def _explain_shared_memory(self, run: Run) -> str | None:
        """Excuse an output that a build with a device, even a faulty one, gives only without it."""
        if find_failed_check(run, self._settings):
            return None
        for witness in self._panel.with_device:
            apart, unified = (witness.probe(run.threads, env) for env in ({}, SHARED_MEMORY))
            if apart and unified:
                is_shared = self._fail_alike(run, unified) and not self._fail_alike(run, apart)
                need = "its maps decide its output, and the compiler has no device"
                return need if is_shared and not self._is_right(unified) else None
        return None

    def describe_others(self, run: Run) -> str:
        """Say how the other builds fare with the test's own checks."""
        if witness := self._find_passing(run):
            return f"the build by {witness.name} passes"
        if names := ", ".join(witness.name for witness in self._ask(run)):
            return f"no build passes (also tried: {names}), so the case may be at fault"
        return "no other compiler builds it, so the case may be at fault"

    def _ask(self, run: Run) -> Iterator[Witness]:
        """Yield the builds that can be run."""
        voters, limit = self._panel.voters, MAX_ASKED
        if run.completed.ending == "timeout":
            # A hang takes long, so one is asked. Its own family divides work among threads alike.
            voters, limit = sorted(voters, key=lambda w: w.family != self._lineup.family), 1
        return islice((voter for voter in voters if voter.probe(run.threads)), limit)

    def _find_passing(self, run: Run) -> Witness | None:
        return next((witness for witness in self._ask(run) if witness.passes(run.threads)), None)

    def _may_need_device(self, run: Run) -> bool:
        """Whether every build of an offloading program fails, and none could have a device.

        One family's failure may be its own fault, unless the program asks about the devices.
        """
        lineup = self._lineup
        if not lineup.traits.offloads or lineup.has_device or lineup.with_device:
            return False
        is_shared = any(witness.family != lineup.family for witness in self._ask(run))
        asks = lineup.traits.mentions(f"{_ASKS_ABOUT_DEVICES}|{DEVICE_ROUTINE.pattern}")
        return (is_shared or asks) and not self._find_passing(run)

    def _is_right(self, run: Run) -> bool:
        is_sound = not find_failed_check(run, self._settings)
        return is_sound and (not self._expected or self._expected.matches(run))

    def _fail_alike(self, run: Run, other: Run) -> bool:
        own, theirs = (find_failed_check(one, self._settings) for one in (run, other))
        if own and theirs:
            return own.code == theirs.code
        return not own and not theirs and run.read("stdout") == other.read("stdout")
