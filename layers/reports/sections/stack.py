"""Sections for `layers run`, `release`, `check` and `calibrate`."""

from __future__ import annotations

import msgspec

from layers.reports.document import Group, Item, Section, State, Table
from layers.reports.sections import Json
from layers.reports.text import describe_layer
from layers.results import Finding, LayerResult, Outcome, RunResult, Status

_CASE_STATES: dict[Outcome, State] = {
    Outcome.PASSED: "passed",
    Outcome.FAILED: "failed",
    Outcome.XPASSED: "failed",
    Outcome.CRASHED: "error",
    Outcome.TIMEOUT: "error",
    Outcome.XFAILED: "skipped",
    Outcome.UNSUPPORTED: "skipped",
}
_LAYER_STATES: dict[Status, State] = {
    Status.PASSED: "passed",
    Status.FAILED: "failed",
    Status.UNAVAILABLE: "error",
    Status.BLOCKED: "skipped",
    Status.NOT_APPLICABLE: "skipped",
}


def describe_run(report: Json) -> Section:
    run = msgspec.convert(report, RunResult)
    names = {s: [layer.name for layer in run.layers if layer.status is s] for s in Status}
    state: State
    if names[Status.FAILED]:
        headline, state = f"The lowest layer that fails is {names[Status.FAILED][0]}", "failed"
    elif names[Status.UNAVAILABLE]:
        headline, state = f"The {names[Status.UNAVAILABLE][0]} layer could not run", "error"
    elif names[Status.PASSED]:
        headline, state = f"Passed: {', '.join(names[Status.PASSED])}", "passed"
    else:
        headline, state = "No layer applies", "skipped"
    groups = [_group_layer(layer) for layer in run.layers]
    title = f"{'Release of' if run.versions else 'Layers of'} {run.compiler}"
    return Section(title, headline, state, groups, facts=list(run.versions.items()))


def _group_layer(layer: LayerResult) -> Group:
    items = [
        Item(c.id, _CASE_STATES[c.outcome], c.outcome.value, c.findings, c.notes, c.replay)
        for c in layer.cases
    ]
    state, status = _LAYER_STATES[layer.status], layer.status.value
    return Group(layer.name, items, state, status, describe_layer(layer), layer.seconds)


def describe_check(report: Json) -> Section:
    findings = msgspec.convert(report["findings"], list[Finding])
    state: State = "failed" if findings else "passed"
    headline = f"Findings: {len(findings)}" if findings else "The invariants that were tried hold"
    group = Group("check", [Item("generated files", state, state, findings)], state)
    return Section("Generated files", headline, state, [group], report.get("notes", ()))


def describe_calibration(report: Json) -> Section:
    faults = report["faults"]
    rows = [(f["name"], f["expected_layer"], f["caught_by"] or "nothing") for f in faults]
    items = [
        Item(f["name"], "passed", "caught")
        if f["caught_by"]
        else Item(f["name"], "failed", "missed", notes=[f["problem"] or "no layer caught it"])
        for f in faults
    ]
    caught = sum(not item.is_failure for item in items)
    cheapest = sum(expected == found for _, expected, found in rows)
    state: State = "passed" if caught == len(faults) and not report["false_alarms"] else "failed"
    return Section(
        "Calibration",
        f"{caught} of {len(faults)} faults were caught, {cheapest} by their cheapest layer",
        state,
        [Group("calibrate", items, state)],
        [f"the unfaulted compiler fails {case}" for case in report["false_alarms"]],
        Table(("fault", "cheapest layer", "caught by"), rows),
    )
