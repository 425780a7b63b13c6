"""Say, for each row of two campaigns, what moved and whether the candidate is to blame."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from statistics import median

from msgspec.structs import replace

from gpu_bench.campaigns.differences import list_differences
from gpu_bench.campaigns.parts import (
    compare_counts,
    compare_kernels,
    compare_parts,
    describe_counts,
    describe_kernel,
)
from gpu_bench.campaigns.report import (
    ChangeKind,
    ComparedRow,
    ComparedVerdict,
    CompareReport,
    Shift,
)
from gpu_bench.report import BenchReport, BenchRow, Interval, RowFinding, Times
from gpu_bench.runner.record import SIDES, Device
from gpu_bench.runner.statistics import MARGIN, Movement, estimate_ratio, measure_movement
from gpu_bench.units import format_ratio, format_seconds
from gpu_bench.verdicts.evidence import NAMES
from gpu_bench.verdicts.explanation import as_sentence, keep_measured
from gpu_bench.verdicts.movement import PLAIN_REGRESSION, find_shared_shift, has_regressed
from gpu_bench.verdicts.outputs import UNSOUND_NATIVE
from gpu_bench.verdicts.parts import KERNELS

_NOISE_FACTOR = 2.0
_NOT_THE_CANDIDATES = ("gpu.native-", "gpu.generator-", "gpu.patch-", *UNSOUND_NATIVE)
_BY_GRAVITY = ("unchanged", "inconclusive", "moved", "suspected-regression", "regression")
_WINS = {"candidate-win", "native-win"}


def compare_reports(old: BenchReport, new: BenchReport, names: tuple[str, str]) -> CompareReport:
    differences = list_differences(old, new)
    warnings = []
    if len(causes := dict.fromkeys(difference.cause for difference in differences)) > 1:
        listed = ", ".join(causes)
        warnings.append(f"more than one thing changed ({listed}), so no one of them can be blamed")
    before, after = ({row.name: row for row in report.rows} for report in (old, new))
    device = new.device if old.device == new.device else None
    rows = [_compare_row(n, before.get(n), after.get(n), device) for n in before | after]
    return CompareReport(
        old=names[0],
        new=names[1],
        old_rig=old.rig,
        new_rig=new.rig,
        gpu_result=old.gpu_result and new.gpu_result,
        differences=differences,
        warnings=warnings,
        rows=rows,
    )


def _compare_row(
    name: str, old: BenchRow | None, new: BenchRow | None, device: Device | None
) -> ComparedRow:
    """Compare a row, or refuse to. `device` is the one that both campaigns ran on, if any."""
    refusal = next(_list_refusals(old, new, device), None)
    if refusal or not (old and new and old.times and new.times and device):
        findings = [refusal] if refusal else []
        # A row that was sound and now is wrong has regressed, whatever its time.
        broke = bool(old and new and old.verdict != "withheld" and device) and any(
            finding.withholds and finding.class_ != "measurement" for finding in findings
        )
        return ComparedRow(
            name=name,
            explanation=[as_sentence(finding.message) for finding in findings],
            old_verdict=old.verdict if old else None,
            new_verdict=new.verdict if new else None,
            changes=["candidate-regressed"] if broke else [],
            findings=findings,
            verdict="regression" if broke else "refused",
        )
    return _add_parts(_compare_whole(old, new), old, new, device)


def _compare_whole(old: BenchRow, new: BenchRow) -> ComparedRow:
    assert old.times and new.times
    before, rerun = (old.times, *old.reruns)[-1], new.reruns[-1] if new.reruns else None
    after = rerun or new.times
    first, movement = (measure_movement(before.samples, t.samples) for t in (new.times, after))
    described = dict(_describe_changes(old, new, before, after, movement))
    findings = list(filter(None, [find_shared_shift(movement)]))
    verdict: ComparedVerdict = "moved" if described or movement.moved else "unchanged"
    explanation = [_describe_sides(before, after, movement), *map(as_sentence, described.values())]
    could_show = None
    if verdict == "unchanged" and movement.could_hide(PLAIN_REGRESSION):
        verdict, reach = "inconclusive", max(movement.candidate.reach, movement.margin.reach)
        could_show = reach - 1 if math.isfinite(reach) else None
        size = f"only one of about {could_show:.0%}" if could_show else "none"
        explanation.append(f"No change shows in the whole, but these samples could show {size}.")
    if "candidate-regressed" in described:
        is_plain = min(movement.candidate.low, movement.margin.low) > PLAIN_REGRESSION
        is_confirmed = is_plain or bool(
            rerun and min(first.candidate.estimate, first.margin.estimate) > 1
        )
        verdict = "regression" if is_confirmed else "suspected-regression"
        message = described["candidate-regressed"]
        findings.append(RowFinding("performance", f"gpu.{verdict}", message, explanation[0]))
    if described or movement.moved or first.moved:
        explanation += _blame_part(old, new) if movement.moved else ()
        explanation.append(_describe_rerun(rerun, movement, verdict))
    return ComparedRow(
        name=new.name,
        explanation=explanation,
        old=before,
        new=new.times,
        rerun=rerun,
        shift=Shift(*map(Interval.of, movement)),
        old_verdict=old.verdict,
        new_verdict=new.verdict,
        changes=list(described),
        findings=findings,
        verdict=verdict,
        could_show=could_show,
    )


def _add_parts(row: ComparedRow, old: BenchRow, new: BenchRow, device: Device) -> ComparedRow:
    """Judge each kernel and part beside the whole. The gravest verdict becomes the row's."""
    kernels, parts = compare_kernels(old, new, device), compare_parts(old, new)
    counts = compare_counts(old.counts, new.counts)
    changes: list[tuple[ChangeKind, ComparedVerdict, str]] = []
    findings = list(row.findings)
    for kernel in kernels:
        if kernel.verdict in ("regression", "suspected-regression"):
            changes.append(("kernel-regressed", kernel.verdict, describe_kernel(kernel)))
            findings.append(RowFinding("performance", f"gpu.{kernel.verdict}", changes[-1][2]))
        elif kernel.verdict == "moved":
            changes.append(("kernel-moved", "moved", describe_kernel(kernel)))
        elif kernel.counts:
            text = f"in the kernel {kernel.name}, {describe_counts(kernel.counts)}"
            changes.append(("counts-changed", "moved", text))
    for part in parts:
        # What both sides gain or lose here is the machine's doing, and the whole shows that.
        if part.name != KERNELS and part.shift.margin.differs:
            moved = format_ratio(part.shift.margin)
            text = f"against native, the candidate's time in {part.name} moved by {moved}"
            changes.append(("part-moved", "moved", text))
    if counts:
        changes.append(("counts-changed", "moved", describe_counts(counts)))
        findings += (found for found in new.findings if found.code == "gpu.extra-copy")
    changes.sort(key=lambda change: -_BY_GRAVITY.index(change[1]))
    sentences = [as_sentence(text) for _, _, text in changes]
    if len(kernels) < max(len(old.kernels), len(new.kernels)):
        sentences.append("Some kernels are in only one campaign, and were not compared.")
    elif kernels and all(kernel.verdict == "unchanged" for kernel in kernels):
        sentences.append("No kernel's time moved.")
    return replace(
        row,
        explanation=[row.explanation[0], *sentences, *row.explanation[1:]],
        changes=list(dict.fromkeys([*row.changes, *(change for change, _, _ in changes)])),
        findings=findings,
        verdict=max([row.verdict, *(verdict for _, verdict, _ in changes)], key=_BY_GRAVITY.index),
        kernels=kernels,
        parts=parts,
        counts=counts,
    )


def _list_refusals(
    old: BenchRow | None, new: BenchRow | None, device: Device | None
) -> Iterator[RowFinding]:
    def refuse(code: str, reason: str) -> RowFinding:
        return RowFinding("measurement", code, f"not compared: {reason}")

    if not (old and new):
        yield refuse("gpu.row-missing", f"only the {'old' if old else 'new'} campaign has this row")
        return
    if not device:
        yield refuse("gpu.device-changed", "only one of the campaigns ran on a GPU")
    sources = [row.factors.get("timing source", "") for row in (old, new)]
    if all(sources) and sources[0] != sources[1]:
        reason = f"its timing source changed from {sources[0]} to {sources[1]}"
        yield refuse("gpu.timing-source-changed", reason)
    for age, row in (("old", old), ("new", new)):
        for finding in (finding for finding in row.findings if finding.withholds):
            message = f"its {age} verdict is withheld: {finding.message}"
            # Only the candidate's own faults count against it.
            if age == "old" or finding.code.startswith(_NOT_THE_CANDIDATES):
                yield refuse("gpu.row-withheld", message)
            else:
                yield RowFinding(finding.class_, finding.code, message, finding.evidence)


def _describe_changes(
    old: BenchRow, new: BenchRow, before: Times, after: Times, movement: Movement
) -> Iterator[tuple[ChangeKind, str]]:
    if shift := find_shared_shift(movement):
        yield "shared-shift", shift.message
    if has_regressed(before.samples, after.samples):
        lost = format_ratio(Interval.of(movement.margin))
        yield (
            "candidate-regressed",
            f"the candidate regressed: against native, its time grew by {lost}",
        )
    ratios = f"from {before.ratio.estimate:.3f} to {after.ratio.estimate:.3f}"
    if {old.verdict, new.verdict} == _WINS:
        yield "winner-flipped", f"the winner flipped to a {new.verdict}, as the ratio went {ratios}"
    elif movement.margin.differs:
        was, now = (abs(math.log(times.ratio.estimate)) for times in (before, after))
        if now < was:
            yield "margin-tightened", f"the margin tightened, as the ratio went {ratios}"
        else:
            yield "margin-widened", f"the margin widened, as the ratio went {ratios}"
    elif movement.native.differs != movement.candidate.differs:
        mover = NAMES["native" if movement.native.differs else "candidate"]
        yield "one-side-moved", f"only {mover}'s move is sure, and the margin shows no change"
    noisier = [
        f"{NAMES[side]}'s spread went from {was.spread:.1%} to {now.spread:.1%}"
        for side, was, now in zip(
            SIDES, (before.native, before.candidate), (after.native, after.candidate), strict=True
        )
        if _has_noise_changed(was.samples, now.samples)
    ]
    if noisier:
        yield "noise-changed", f"the noise changed: {' and '.join(noisier)}"


def _has_noise_changed(old: Sequence[float], new: Sequence[float]) -> bool:
    """Rank the samples' distances from their own median, and ignore noise too small to matter."""
    before, after = (
        [abs(math.log(time / median(times))) + 1e-4 for time in times] for times in (old, new)
    )
    ratio = estimate_ratio(after, before)
    is_large = not 1 / _NOISE_FACTOR < ratio.estimate < _NOISE_FACTOR
    return ratio.differs and is_large and max(median(before), median(after)) > (MARGIN - 1) / 2


def _describe_sides(before: Times, after: Times, movement: Movement) -> str:
    native, candidate = (
        f"from {format_seconds(was.median)} to {format_seconds(now.median)}, "
        f"a factor of {format_ratio(Interval.of(ratio))}"
        for was, now, ratio in (
            (before.native, after.native, movement.native),
            (before.candidate, after.candidate, movement.candidate),
        )
    )
    return f"As a whole, native went {native}; the candidate {candidate}."


def _blame_part(old: BenchRow, new: BenchRow) -> Iterator[str]:
    """Name the part that moved most, among those that the row's source can see."""
    assert old.times and new.times
    earlier = {part.name: part for part in keep_measured(old.parts, old.times)}
    pairs = [(earlier[p.name], p) for p in keep_measured(new.parts, new.times) if p.name in earlier]
    if pairs:
        was, now = max(
            pairs,
            key=lambda p: abs(p[1].native - p[0].native) + abs(p[1].candidate - p[0].candidate),
        )
        native, candidate = (
            f"from {format_seconds(a)} to {format_seconds(b)}"
            for a, b in ((was.native, now.native), (was.candidate, now.candidate))
        )
        yield f"What moved most is {now.name}: {native} for native, {candidate} for the candidate."


def _describe_rerun(rerun: Times | None, movement: Movement, verdict: ComparedVerdict) -> str:
    if rerun:
        result = (
            "the figures are from that" if movement.moved else "what the first pass showed is gone"
        )
        return f"It had a focused rerun of {len(rerun.native.samples)} rounds, and {result}."
    if verdict == "regression":
        return (
            f"It had no focused rerun, but its whole interval lies beyond {PLAIN_REGRESSION:.2f}."
        )
    return "It had no focused rerun, so this rests on the first pass alone."
