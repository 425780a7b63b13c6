"""The report of `layers run` or `layers release` as a section."""

from __future__ import annotations

import msgspec

from layers.reports.document import Group, Item, Section, State, Table
from layers.reports.sections import Json
from layers.reports.text import describe_group, describe_layer, list_some, name_status
from layers.results import (
    CaseResult,
    FailureGroup,
    LayerResult,
    Outcome,
    RunResult,
    Status,
)

MAX_GROUPS = 50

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
    empty = [layer.name for layer in run.layers if layer.checked_nothing]
    others = [layer for layer in run.layers if not layer.checked_nothing]
    names = {s: [layer.name for layer in others if layer.status is s] for s in Status}
    state: State
    if names[Status.FAILED]:
        headline, state = f"The lowest layer that fails is {names[Status.FAILED][0]}", "failed"
    elif names[Status.UNAVAILABLE]:
        headline, state = f"The {names[Status.UNAVAILABLE][0]} layer could not run", "error"
    elif names[Status.PASSED]:
        headline, state = f"Passed: {', '.join(names[Status.PASSED])}", "passed"
    elif empty:
        headline, state = "Nothing was checked", "skipped"
    else:
        headline, state = "No layer applies", "skipped"
    groups = [_group_layer(layer, run.groups) for layer in run.layers]
    title = f"{'Release of' if run.versions else 'Layers of'} {run.compiler}"
    warnings = [f"the {name} layer checked nothing" for name in empty]
    facts = list(run.versions.items())
    if run.shard:
        facts.append(("shard", f"{run.shard.index} of {run.shard.count}"))
    cases = (case for layer in run.layers for case in layer.cases)
    if changed := list(dict.fromkeys(case.id for case in cases if case.output_changed)):
        facts.append(("changed output", list_some(changed)))
    return Section(title, headline, state, groups, warnings, _tabulate_groups(run), facts=facts)


def _tabulate_groups(run: RunResult) -> Table | None:
    rows = [
        (f"{len(group.cases)}{mark}", group.layer, group.code, group.cause, group.smallest)
        for groups, mark in ((run.groups, ""), (run.known_groups, " known"))
        for group in groups[:MAX_GROUPS]
    ]
    return Table(("failures", "layer", "code", "cause", "smallest case"), rows) if rows else None


def _group_layer(layer: LayerResult, causes: list[FailureGroup]) -> Group:
    """Describe a layer. Each cause's smallest failure is first, since a format may show few."""
    first = {g.smallest: rank for rank, g in enumerate(causes) if g.layer == layer.name}
    cases = sorted(layer.cases, key=lambda case: first.get(case.id, len(causes)))
    shared = (g for g in causes if g.layer == layer.name and len(g.cases) > 1)
    remarks = {name: f"one of {describe_group(group)}" for group in shared for name in group.cases}
    items = [_describe_case(case, layer, remarks.get(case.id)) for case in cases]
    state = "skipped" if layer.checked_nothing else _LAYER_STATES[layer.status]
    return Group(layer.name, items, state, name_status(layer), describe_layer(layer), layer.seconds)


def _describe_case(case: CaseResult, layer: LayerResult, remark: str | None) -> Item:
    state, outcome = _CASE_STATES[case.outcome], case.outcome.value
    if layer.is_empty_pass(case):
        state, outcome = "skipped", "unchecked"
    notes = [*case.notes, *filter(None, [remark, case.kept and f"reproduce it with {case.kept}"])]
    return Item(case.id, state, outcome, case.findings, notes, case.replay, seconds=case.seconds)
