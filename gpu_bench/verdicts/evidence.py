"""One row of a campaign, arranged for the checks, and the shape of what a check answers."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec import Struct

from gpu_bench.report import RowCheck, RowFinding
from gpu_bench.runner.record import (
    Campaign,
    Device,
    Purpose,
    RowPlan,
    RowRecord,
    RunRecord,
    Side,
    read_blob,
)

NAMES: dict[Side, str] = {"native": "native", "candidate": "the candidate"}


class RowEvidence(Struct, frozen=True):
    campaign: Campaign
    plan: RowPlan
    record: RowRecord

    @property
    def device(self) -> Device:
        return self.campaign["plan"]["device"]

    @property
    def all_runs(self) -> list[RunRecord]:
        return [run for runs in (self.record["runs"], *self.record["reruns"]) for run in runs]

    def list_runs(self, side: Side, *purposes: Purpose) -> list[RunRecord]:
        """A side's runs that ended well, for any purpose or for these."""
        runs = (run for run in self.all_runs if run["side"] == side and not run["failure"])
        return [run for run in runs if not purposes or run["purpose"] in purposes]

    @property
    def both_ran(self) -> bool:
        return bool(self.list_runs("native") and self.list_runs("candidate"))

    def read_text(self, blob: str | None) -> str:
        """Read a blob so that every byte survives, and texts are equal only if their bytes are."""
        data = read_blob(self.campaign["blobs"], blob) if blob else b""
        return data.decode(errors="surrogateescape")


class Answer(Struct, frozen=True):
    check: RowCheck
    findings: list[RowFinding] = []


def conclude(name: str, findings: Iterable[RowFinding], detail: str) -> Answer:
    """Answer with one finding for each code and place, however many runs show it."""
    unique: dict[object, RowFinding] = {}
    for finding in findings:
        unique.setdefault((finding.code, finding.file, finding.line), finding)
    failures = [finding.message for finding in unique.values() if finding.withholds]
    check = (
        RowCheck(name, "failed", "; ".join(failures))
        if failures
        else RowCheck(name, "passed", detail)
    )
    return Answer(check, list(unique.values()))


def skip(name: str, reason: str = "a side didn't run") -> Answer:
    return Answer(RowCheck(name, "not-checked", reason))
