"""The report of `layers calibrate` as a section."""

from __future__ import annotations

from layers.reports.document import Group, Item, Section, State, Table
from layers.reports.sections import Json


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
