"""Say in a few sentences why a row's time moved."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gpu_bench.report import KernelRow, RowVerdict, TimePart, Times
from gpu_bench.runner.record import SIDES
from gpu_bench.runner.statistics import MARGIN
from gpu_bench.units import format_ratio, format_seconds
from gpu_bench.verdicts.evidence import NAMES
from gpu_bench.verdicts.parts import COPIES, EXIT, HOST_CODE, KERNELS, LAUNCHING, START

_NOTABLE_SHARE = 0.2  # Of a gap. Smaller parts go unmentioned.
_DOMINANT_SHARE = 0.5
_MINOR_SHARE = 0.1
_UNTIMED_FACTOR = 5


def as_sentence(text: str) -> str:
    """End a text with a full stop, and capitalise its first word unless that is a file's name."""
    opens_plainly = text.partition(" ")[0].removesuffix("'s").isalpha()
    return (text[:1].upper() + text[1:] if opens_plainly else text).rstrip(".") + "."


def explain_times(
    times: Times,
    parts: Sequence[TimePart],
    kernels: Sequence[KernelRow],
    verdict: RowVerdict,
    erased_gap: str | None,
    could_show: float | None,
) -> Iterator[str]:
    candidate, native = format_seconds(times.candidate.median), format_seconds(times.native.median)
    rounds = len(times.native.samples)
    counted = "1 round" if rounds == 1 else f"{rounds} rounds"
    yield (
        f"By {times.label}, the candidate takes {candidate} and native {native}: a ratio of "
        f"{format_ratio(times.ratio)} over {counted}."
    )
    measured = keep_measured(parts, times)
    if erased_gap:
        yield as_sentence(erased_gap)
    if verdict in ("candidate-win", "native-win"):
        yield from _attribute_gap(measured, times.candidate.median - times.native.median)
    elif could_show and not (erased_gap and times.source == "wall"):
        yield (
            f"With a spread of {times.native.spread:.0%} for native and "
            f"{times.candidate.spread:.0%} for the candidate, the samples show neither a gap nor "
            f"a tie within {MARGIN - 1:.0%}. They could have shown a gap of about {could_show:.0%}."
        )
    yield from _name_dominant_part(measured, kernels)
    yield from _note_untimed_work(parts, times)
    yield from _compare_kernels(kernels)
    for side, own in zip(SIDES, (times.native, times.candidate), strict=True):
        if own.modes:
            fast, slow = map(format_seconds, own.modes)
            yield as_sentence(f"{NAMES[side]}'s samples fall in two modes, near {fast} and {slow}")


def keep_measured(parts: Sequence[TimePart], times: Times) -> list[TimePart]:
    """The parts that the row's source sees. A timer's host code is what its calls leave of it."""
    if times.source == "wall":
        return list(parts)
    if times.source == "gpu-total":
        return [part for part in parts if part.name in (KERNELS, COPIES)]
    kept = [part for part in parts if part.name not in (HOST_CODE, START, EXIT)]
    native = times.native.median - sum(part.native for part in kept)
    candidate = times.candidate.median - sum(part.candidate for part in kept)
    return [*kept, TimePart(HOST_CODE, max(native, 0), max(candidate, 0))] if kept else []


def _attribute_gap(parts: Sequence[TimePart], gap: float) -> Iterator[str]:
    notable = [
        part for part in parts if gap and (part.candidate - part.native) / gap > _NOTABLE_SHARE
    ]
    notable.sort(key=lambda part: -abs(part.candidate - part.native))
    shares = [
        f"{part.name} ({format_seconds(part.candidate)} against {format_seconds(part.native)})"
        for part in notable
    ]
    if shares:
        yield f"The gap of {format_seconds(abs(gap))} comes from {' and '.join(shares)}."


def _name_dominant_part(parts: Sequence[TimePart], kernels: Sequence[KernelRow]) -> Iterator[str]:
    total = sum(part.native for part in parts)
    for part in parts:
        if part.name != KERNELS and part.native > _DOMINANT_SHARE * total:
            text = f"{part.native / total:.0%} of native's time goes to {part.name}"
            if part.name == LAUNCHING and (launches := sum(kernel.launches for kernel in kernels)):
                text += (
                    f", {format_seconds(part.native / launches)} for each of {launches:,} launches"
                )
            is_minor = sum(kernel.native for kernel in kernels) < _MINOR_SHARE * total
            yield f"{text}, so kernels can move this row little." if is_minor else f"{text}."


def _note_untimed_work(parts: Sequence[TimePart], times: Times) -> Iterator[str]:
    host = sum(part.native for part in parts if part.name == HOST_CODE)
    if times.source != "wall" and host > _UNTIMED_FACTOR * times.native.median:
        yield f"Outside this measure, the program spends {format_seconds(host)} in host code."


def _compare_kernels(kernels: Sequence[KernelRow]) -> Iterator[str]:
    native, candidate = sum(k.native for k in kernels), sum(k.candidate for k in kernels)
    if not native:
        return
    text = f"The candidate's kernels take {candidate / native:.2f} of native's time"
    widest = max(kernels, key=lambda kernel: abs(kernel.candidate - kernel.native))
    if 1 / MARGIN < candidate / native < MARGIN:
        yield f"{text}."
        return
    text += (
        f"; {widest.name} differs most, with {format_seconds(widest.candidate)} "
        f"against {format_seconds(widest.native)}"
    )
    if widest.candidate_grid != widest.native_grid:
        text += f", on a grid of {widest.candidate_grid} against {widest.native_grid}"
    yield f"{text}."
