"""Compare two campaigns part by part: each kernel, the copies, the launch overhead, the counts.

A kernel is what a compiler controls, and its time has little noise. So it is judged by itself,
however small a share of its row it is.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from statistics import median

from gpu_bench.campaigns.report import ChangedCount, ComparedPart, ComparedVerdict, Shift
from gpu_bench.report import BenchRow, Count, Interval, KernelRow, TimePart
from gpu_bench.runner.record import SIDES, Device, Samples
from gpu_bench.runner.statistics import (
    PLAIN_KERNEL_CHANGE,
    Movement,
    estimate_part_ratio,
    measure_movement,
)
from gpu_bench.units import format_ratio, format_seconds
from gpu_bench.verdicts.evidence import NAMES
from gpu_bench.verdicts.movement import PLAIN_REGRESSION, has_regressed
from gpu_bench.verdicts.parts import COPIES, KERNELS, LAUNCHING

# A report of the first release holds only medians. On a GPU, noise never moves those this far.
_PLAIN_WITHOUT_SAMPLES = 1.25


def compare_kernels(old: BenchRow, new: BenchRow, device: Device) -> list[ComparedPart]:
    compared = []
    for before, after in _pair_kernels(old.kernels, new.kernels):
        earlier, passes = _list_passes(before)[-1], _list_passes(after)
        movement = measure_movement(earlier, passes[-1], estimate_part_ratio)
        verdict = _judge_kernel(earlier, passes, movement, device)
        counts = [*_compare_grids(before, after), *compare_counts(before.counts, after.counts)]
        compared.append(_sum_up(after.name, earlier, passes[-1], new, verdict, counts))
    return compared


def compare_parts(old: BenchRow, new: BenchRow) -> list[ComparedPart]:
    """Compare the kernels' sum, the copies and the launch overhead. None fails a row by itself."""
    earlier = {part.name: part for part in old.parts}
    compared = []
    for after in (part for part in new.parts if part.name in (KERNELS, COPIES, LAUNCHING)):
        before = earlier.get(after.name)
        if before and min(before.native, before.candidate, after.native, after.candidate) > 0:
            was, now = _list_passes(before)[-1], _list_passes(after)[-1]
            verdict = _name_movement(measure_movement(was, now, estimate_part_ratio))
            compared.append(_sum_up(after.name, was, now, new, verdict, []))
    return compared


def compare_counts(old: Sequence[Count], new: Sequence[Count]) -> list[ChangedCount]:
    earlier = {count.name: count for count in old}
    changed = []
    for after in new:
        before = earlier.get(after.name, after)
        pairs = ((before.native, after.native), (before.candidate, after.candidate))
        changed += [
            ChangedCount(after.name, side, was, now)
            for side, (was, now) in zip(SIDES, pairs, strict=True)
            if was != now
        ]
    return changed


def describe_kernel(kernel: ComparedPart) -> str:
    """Say how a kernel moved, what else changed in it, and how much of its row it is."""
    happened = {"regression": "regressed", "suspected-regression": "may have regressed"}
    text = (
        f"the kernel {kernel.name} {happened.get(kernel.verdict, 'moved')}: the candidate's went "
        f"from {format_seconds(kernel.old)} to {format_seconds(kernel.new)}, a factor of "
        f"{format_ratio(kernel.shift.candidate)}, and native's by a factor of "
        f"{format_ratio(kernel.shift.native)}; it is {kernel.share:.1%} of the candidate's time"
    )
    return f"{text}; {describe_counts(kernel.counts)}" if kernel.counts else text


def describe_counts(counts: Sequence[ChangedCount]) -> str:
    def spell(value: int | str) -> str:
        return f"{value:,}" if isinstance(value, int) else value

    return ", ".join(
        f"{NAMES[count.side]}'s {count.name} went from {spell(count.old)} to {spell(count.new)}"
        for count in counts
    )


def _pair_kernels(
    old: Sequence[KernelRow], new: Sequence[KernelRow]
) -> Iterator[tuple[KernelRow, KernelRow]]:
    """Pair kernels by name. An edit moves their lines, and then the order of launch pairs them."""
    has_moved_lines = sorted(k.name for k in old) != sorted(k.name for k in new)
    if has_moved_lines and len(old) == len(new):
        yield from zip(old, new, strict=True)
        return
    unpaired = list(old)
    for kernel in new:
        if partner := next((other for other in unpaired if other.name == kernel.name), None):
            unpaired.remove(partner)
            yield partner, kernel


def _list_passes(part: TimePart | KernelRow) -> list[Samples]:
    return part.passes or [Samples(native=[part.native], candidate=[part.candidate])]


def _judge_kernel(
    earlier: Samples, passes: Sequence[Samples], movement: Movement, device: Device
) -> ComparedVerdict:
    slowdown = (movement.candidate, movement.margin)
    if not movement.candidate.low:  # Each campaign has a single time.
        least = min(ratio.estimate for ratio in slowdown)
        if device == "cuda" and least > PLAIN_KERNEL_CHANGE:
            return "regression" if least > _PLAIN_WITHOUT_SAMPLES else "suspected-regression"
    if not has_regressed(earlier, passes[-1], estimate_part_ratio):
        return _name_movement(movement)
    plain = PLAIN_KERNEL_CHANGE if device == "cuda" else PLAIN_REGRESSION
    is_repeated = len(passes) > 1 and has_regressed(earlier, passes[0], estimate_part_ratio)
    if is_repeated or min(ratio.low for ratio in slowdown) > plain:
        return "regression"
    return "suspected-regression"


def _name_movement(movement: Movement) -> ComparedVerdict:
    if movement.moved:
        return "moved"
    return "inconclusive" if movement.could_hide(PLAIN_REGRESSION) else "unchanged"


def _compare_grids(old: KernelRow, new: KernelRow) -> list[ChangedCount]:
    pairs = ((old.native_grid, new.native_grid), (old.candidate_grid, new.candidate_grid))
    return [
        ChangedCount("grid", side, was, now)
        for side, (was, now) in zip(SIDES, pairs, strict=True)
        if was != now
    ]


def _sum_up(
    name: str,
    old: Samples,
    new: Samples,
    row: BenchRow,
    verdict: ComparedVerdict,
    counts: list[ChangedCount],
) -> ComparedPart:
    assert row.times
    seconds, whole = median(new["candidate"]), (row.times, *row.reruns)[-1].candidate.median
    return ComparedPart(
        name=name,
        old=median(old["candidate"]),
        new=seconds,
        share=seconds / whole,
        shift=Shift(*map(Interval.of, measure_movement(old, new, estimate_part_ratio))),
        counts=counts,
        verdict=verdict,
    )
