"""The report of `layers check` as a section."""

from __future__ import annotations

import msgspec

from layers.reports.document import Group, Item, Section, State
from layers.reports.sections import Json
from layers.results import Finding


def describe_check(report: Json) -> Section:
    findings = msgspec.convert(report["findings"], list[Finding])
    state: State = "failed" if findings else "passed"
    headline = f"Findings: {len(findings)}" if findings else "The invariants that were tried hold"
    group = Group("check", [Item("generated files", state, state, findings)], state)
    return Section("Generated files", headline, state, [group], report.get("notes", ()))
