"""Say, for each row of two campaigns, what moved and whether the candidate is to blame."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from statistics import median

from gpu_bench.campaigns.differences import list_differences
from gpu_bench.campaigns.report import Change, ComparedRow, CompareReport, Outcome, Shift
from gpu_bench.judging.evidence import NAMES, format_seconds
from gpu_bench.judging.explanation import as_sentence, format_ratio, keep_measured
from gpu_bench.judging.movement import find_shared_shift
from gpu_bench.report import BenchReport, Finding, Interval, Row, Times
from gpu_bench.runner.record import SIDES
from gpu_bench.runner.statistics import MARGIN, Movement, estimate_ratio, measure_movement

# With no rerun to confirm it, a regression's whole interval must lie beyond this.
PLAIN_REGRESSION = 1.10
_NOISE_FACTOR = 2.0
_NOT_THE_CANDIDATES = ("gpu.native-", "gpu.generator-", "gpu.result-missing", "gpu.patch-")
_WINS = {"candidate-win", "native-win"}


def compare_reports(old: BenchReport, new: BenchReport, names: tuple[str, str]) -> CompareReport:
    differences = list_differences(old, new)
    warnings = []
    if len(causes := dict.fromkeys(difference.cause for difference in differences)) > 1:
        listed = ", ".join(causes)
        warnings.append(f"more than one thing changed ({listed}), so no one of them can be blamed")
    before, after = ({row.name: row for row in report.rows} for report in (old, new))
    rows = [
        _compare_row(name, before.get(name), after.get(name), old.device == new.device)
        for name in before | after
    ]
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


def _compare_row(name: str, old: Row | None, new: Row | None, is_same_device: bool) -> ComparedRow:
    refusal = next(_list_refusals(old, new, is_same_device), None)
    if refusal or not (old and new and old.times and new.times):
        findings = [refusal] if refusal else []
        # A row that was sound and now is wrong has regressed, whatever its time.
        broke = bool(old and new and old.verdict != "withheld" and is_same_device) and any(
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
    before, rerun = (old.times, *old.reruns)[-1], new.reruns[-1] if new.reruns else None
    after = rerun or new.times
    first, movement = (measure_movement(before.samples, t.samples) for t in (new.times, after))
    described = dict(_describe_changes(old, new, before, after, movement))
    findings = list(filter(None, [find_shared_shift(movement)]))
    verdict: Outcome = "moved" if described or movement.moved else "unchanged"
    explanation = [_describe_sides(before, after, movement), *map(as_sentence, described.values())]
    is_vague = any(r.low < 1 / PLAIN_REGRESSION or r.high > PLAIN_REGRESSION for r in movement)
    if verdict == "unchanged" and is_vague:
        verdict = "inconclusive"
        explanation.append("No change shows, but these samples could hide one of a tenth.")
    if "candidate-regressed" in described:
        is_plain = min(movement.candidate.low, movement.margin.low) > PLAIN_REGRESSION
        is_confirmed = is_plain or bool(
            rerun and min(first.candidate.estimate, first.margin.estimate) > 1
        )
        verdict = "regression" if is_confirmed else "suspected-regression"
        message = described["candidate-regressed"]
        findings.append(Finding("performance", f"gpu.{verdict}", message, explanation[0]))
    if described or movement.moved or first.moved:
        explanation += _blame_part(old, new) if movement.moved else ()
        explanation.append(_describe_rerun(rerun, movement, verdict))
    return ComparedRow(
        name=name,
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
    )


def _list_refusals(old: Row | None, new: Row | None, is_same_device: bool) -> Iterator[Finding]:
    def refuse(code: str, reason: str) -> Finding:
        return Finding("measurement", code, f"not compared: {reason}")

    if not (old and new):
        yield refuse("gpu.row-missing", f"only the {'old' if old else 'new'} campaign has this row")
        return
    if not is_same_device:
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
                yield Finding(finding.class_, finding.code, message, finding.evidence)


def _has_regressed(before: Times, after: Times, movement: Movement) -> bool:
    """It got slower by more than native did, in proportion and in seconds.

    A cost that both sides gain is a larger share of the faster one's time, but no fault of it.
    """
    shared = max(after.native.median - before.native.median, 0)
    beyond = estimate_ratio(after.candidate.samples, [t + shared for t in before.candidate.samples])
    return all(r.differs and r.estimate > 1 for r in (movement.candidate, movement.margin, beyond))


def _describe_changes(
    old: Row, new: Row, before: Times, after: Times, movement: Movement
) -> Iterator[tuple[Change, str]]:
    if shift := find_shared_shift(movement):
        yield "shared-shift", shift.message
    if _has_regressed(before, after, movement):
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
    return f"Native went {native}; the candidate {candidate}."


def _blame_part(old: Row, new: Row) -> Iterator[str]:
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


def _describe_rerun(rerun: Times | None, movement: Movement, verdict: Outcome) -> str:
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
