"""The gpu layer's cases: each benchmark is one row, measured now or taken from a saved result.

Options: `device` is cuda or host, `campaign` is where the rows are saved, and `gpu-result` is a
campaign that was measured elsewhere. A row that has moved since the campaign `against` is rerun.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from gpu_bench.bundles.bundle import BundleOptions
from gpu_bench.bundles.identity import digest_compiler, digest_definition
from gpu_bench.bundles.rig import find_rig
from gpu_bench.bundles.sources import read_sources
from gpu_bench.bundles.translation import translate
from gpu_bench.campaigns.measurement import measure, open_bundle
from gpu_bench.campaigns.store import open_campaign, open_either
from gpu_bench.report import BenchReport, BenchRow
from gpu_bench.runner.record import Campaign, Device, RowPlan, move_aside, save_campaign
from gpu_bench.spec import Bench, read_bench
from gpu_bench.verdicts import bless_row, judge_campaign, judge_row
from gpu_bench.verdicts.factors import digest_translation
from layers.cases import Case
from layers.cases.flags import anchor_flags
from layers.errors import UsageError
from layers.layer import Context
from layers.results import Finding, Verdict
from layers.toolchains.llvm import find_llvm


def prepare_run(context: Context) -> None:
    """Raise `Unavailable` if nothing can be measured, and `UsageError` for a foreign result."""
    if not (given := context.options.get("gpu-result")):
        find_rig(context.compiler, _choose_device(context))
    else:
        campaign = open_campaign(Path(given))
        plan, machine = campaign["plan"], campaign["machine"]
        if plan["device"] != "cuda" or not (machine and machine["gpu"]):
            raise UsageError("this is no GPU result: it was measured on the host device", given)
        if plan["setup"]["compiler_digest"] != digest_compiler(context.compiler):
            message = (
                f"this was built by another compiler than {context.compiler.name} as it is now"
            )
            raise UsageError(f"{message}: the hashes of their files and flags differ", given)
    saved = _locate_campaign(context)
    if given and saved.resolve() == Path(given).resolve():
        raise UsageError("the new campaign would overwrite this result", given)
    if saved.exists():
        move_aside(saved)


def check_case(case: Case, context: Context) -> Verdict:
    name = case.id.removeprefix("gpu:") if case.id != "." else case.path.parent.name
    bench = read_bench(case.path, name, _choose_device(context), bless=context.bless)
    notes = []
    if given := context.options.get("gpu-result"):
        campaign = open_campaign(Path(given))
        plan = _find_same_row(campaign, bench, context, given)
        notes.append(f"taken from {given}")
    else:
        rig = find_rig(context.compiler, _choose_device(context))
        against = context.options.get("against")
        options = BundleOptions(earlier=open_either(Path(against))[1] if against else None)
        with open_bundle([bench], rig, options, lambda _message: None) as bundle:
            campaign = measure(bundle, None, None, lambda _message: None)
        plan = campaign["plan"]["rows"][0]
    if campaign["plan"]["device"] == "host":
        notes.append("measured on the host device, so this is no GPU result")
    if context.bless and bench.spec.output.baseline:
        notes.append(bless_row(campaign, plan, bench.folder / bench.spec.output.baseline))
    _add_row(campaign, plan, _locate_campaign(context))
    return _as_verdict(judge_row(campaign, plan), bench, notes)


def report_rows(context: Context) -> BenchReport | None:
    saved = _locate_campaign(context)
    return judge_campaign(open_campaign(saved)) if saved.exists() else None


def _locate_campaign(context: Context) -> Path:
    return Path(context.options.get("campaign") or context.workspace.root / "campaign.json")


def _choose_device(context: Context) -> Device:
    is_host = context.options.get("device") == "host" and not context.options.get("gpu-result")
    return "host" if is_host else "cuda"


def _find_same_row(campaign: Campaign, bench: Bench, context: Context, given: str) -> RowPlan:
    """Find a benchmark's row by its hashes, since names depend on where a command was run."""
    sources = read_sources(bench, find_llvm(), context.workspace.timeout).hashes
    identity = (sources, digest_definition(bench))
    rows = campaign["plan"]["rows"]
    if not (row := next((r for r in rows if (r["sources"], r["definition"]) == identity), None)):
        raise UsageError(
            f"{given} has no row built from these sources and this bench.toml", bench.path
        )
    build = row["builds"]["candidate"]["timed"]
    # What lies behind a wrapper script can change unseen, so the files are generated again.
    if frozen := build["translation"]:
        blobs: dict[str, str] = {}
        flags = anchor_flags((*bench.spec.flags, *bench.spec.candidate.flags), bench.folder)
        fresh = translate(bench, bench.folder, flags, context.compiler, blobs)
        if digest_translation(fresh, blobs) != digest_translation(frozen, campaign["blobs"]):
            message = f"the compiler now generates other files than those measured in {given}"
            raise UsageError(message, bench.path)
    return row


def _add_row(campaign: Campaign, row: RowPlan, path: Path) -> None:
    """Add a row to the saved campaign. Cases run one at a time, so each can rewrite the file."""
    name = row["name"]
    whole = open_campaign(path) if path.exists() else None
    plan = campaign["plan"].copy()
    plan["rows"] = [
        *(r for r in (whole["plan"]["rows"] if whole else ()) if r["name"] != name),
        row,
    ]
    merged = campaign.copy()
    merged["plan"] = plan
    merged["rows"] = {key: record for key, record in campaign["rows"].items() if key == name}
    if whole:
        merged["rows"] = whole["rows"] | merged["rows"]
        merged["blobs"] = whole["blobs"] | campaign["blobs"]
    path.parent.mkdir(parents=True, exist_ok=True)
    save_campaign(merged, path)


def _as_verdict(row: BenchRow, bench: Bench, notes: list[str]) -> Verdict:
    if row.verdict != "withheld":
        notes = [f"{row.verdict}: {' '.join(row.explanation)}", *notes]
    checked = sum(check.status != "not-checked" for check in row.checks)
    unchecked = sum(finding.class_ == "weak-comparison" for finding in row.findings)
    findings = tuple(_list_failures(row, bench))
    return Verdict(findings, tuple(notes), checked=checked, unchecked=unchecked)


def _list_failures(row: BenchRow, bench: Bench) -> Iterator[Finding]:
    for found in row.findings:
        if found.withholds:
            file = str(bench.folder / found.file) if found.file else None
            message = f"{found.class_}: {found.message}"
            yield Finding(found.code, message, file, found.line, detail=found.evidence)
