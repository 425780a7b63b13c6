"""Were explicit launch clauses preserved?

Native is the witness of what each clause came to at run time: Clang requests its value, and zero
where there is no clause. The probe clamps both sides' requests to the widest block a GPU takes.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from gpu_bench.report import RowFinding
from gpu_bench.runner.record import KernelRecord, Range, RunRecord, TargetConstruct
from gpu_bench.verdicts.evidence import Answer, RowEvidence, conclude, skip

Dimension = Literal["teams", "threads"]

WIDEST_BLOCK = 1024

# Clang's names end in `_FUNCTION_lLINE`, and REX's in `__FUNCTION__LINE__kernel__`.
_LINE_IN_NAME = re.compile(r"_l(\d+)(?:_\d+)?$|__(\d+)__kernel__$")


class Pair(Struct, frozen=True):
    """One target region, as each side launched it."""

    native: KernelRecord
    candidate: KernelRecord | None
    constructs: list[TargetConstruct]  # Those at its line. Only several files make that several.

    @property
    def name(self) -> str:
        if len(self.constructs) == 1:
            return f"{self.constructs[0]['file']}:{self.constructs[0]['line']}"
        return re.sub(r"^__omp_offloading_\w+?_\w+?_", "", self.native["name"])


def pair_kernels(
    native: RunRecord, candidate: RunRecord, constructs: Sequence[TargetConstruct]
) -> list[Pair]:
    """Pair kernels in the order of their first launch, or by line if a side has more of them."""
    ours, theirs = _list_kernels(native), _list_kernels(candidate)
    lines = [_read_line(kernel) for kernel in ours]
    by_line = len(ours) != len(theirs) or sorted(lines) == sorted(map(_read_line, theirs))
    pairs = []
    for kernel, line in zip(ours, lines, strict=True):
        partner = next((k for k in theirs if not by_line or _read_line(k) == line), None)
        theirs = [other for other in theirs if other is not partner]
        pairs.append(Pair(kernel, partner, [c for c in constructs if c["line"] == line]))
    return pairs


def find_traced(run: RunRecord, kernel: KernelRecord) -> KernelRecord | None:
    traced = run["trace"]["kernels"] if run["trace"] else []
    return next((other for other in traced if other["name"] == kernel["name"]), None)


def format_range(values: Range) -> str:
    least, most = values["least"], values["most"]
    return f"{least} to {most}" if least != most else str(most or "default")


def check_launches(evidence: RowEvidence) -> Answer:
    name = "launch clauses"
    findings: list[RowFinding] = []
    pairs: list[Pair] = []
    for purpose in ("validation", "warm-up", "timed", "traced"):
        natives = [run for run in evidence.list_runs("native", purpose) if _list_kernels(run)]
        for run in filter(
            _list_kernels, evidence.list_runs("candidate", purpose) if natives else ()
        ):
            pairs = pair_kernels(natives[0], run, evidence.plan["constructs"])
            findings += (found for pair in pairs for found in _check_pair(pair, natives[0], run))
    if not pairs:
        return skip(name, "a side launched no kernel")
    explicit = sum(any(_find_clause(pair, d) for d in ("teams", "threads")) for pair in pairs)
    detail = f"{explicit} of {len(pairs)} kernels have explicit clauses, and each kept them"
    detail = detail if explicit else "no kernel has an explicit clause that a launch shows"
    for pair in pairs:
        written = [clause for construct in pair.constructs for clause in construct["clauses"]]
        if "num_threads" in written and not _find_clause(pair, "threads"):
            detail += f"; the num_threads nested in {pair.name} can't be seen in a launch"
    return conclude(name, findings, detail)


def _check_pair(
    pair: Pair, native_run: RunRecord, candidate_run: RunRecord
) -> Iterator[RowFinding]:
    construct = pair.constructs[0] if len(pair.constructs) == 1 else None

    def blame(code: str, message: str, shown: str | None = None) -> RowFinding:
        text = "\n".join(filter(None, (construct and construct["text"], shown))) or None
        file, line = (construct["file"], construct["line"]) if construct else (None, None)
        return RowFinding("fairness", code, message, text, file, line)

    if not pair.candidate:
        yield blame("gpu.kernel-missing", f"the candidate never launched the kernel {pair.name}")
        return
    really = find_traced(native_run, pair.native), find_traced(candidate_run, pair.candidate)
    for dimension in ("teams", "threads"):
        if not (clause := _find_clause(pair, dimension)):
            continue
        wanted, found = _find_wanted(pair, dimension), pair.candidate[dimension]
        if not (found["most"] or pair.native[dimension]["most"]):
            continue  # Like native, it leaves the clause to the device's runtime.
        is_same_count = pair.native["launches"] == pair.candidate["launches"]
        # The runtime may clamp a request, as long as it does that to native too.
        granted = really[0][dimension] if really[0] else wanted
        for got in (found, *([really[1][dimension]] if really[1] else [])):
            if clause == "thread_limit":
                is_kept = got["least"] > 0 and got["most"] <= wanted["most"]
            else:
                is_kept = any(
                    _is_same(got, other, is_same_count=is_same_count) for other in (wanted, granted)
                )
            if not is_kept:
                message = (
                    f"{pair.name} has an explicit {clause}, which came to {format_range(wanted)}, "
                    f"but the candidate launched {format_range(got)} {dimension}"
                )
                shown = f"native: {pair.native['name']}\ncandidate: {pair.candidate['name']}"
                yield blame(f"gpu.{dimension}-changed", message, shown)


def _find_clause(pair: Pair, dimension: Dimension) -> str | None:
    """The clause that fixes a dimension. With no source to ask, a request of 1 counts as none."""
    asked = _find_wanted(pair, dimension)["most"]
    names = ("num_teams",) if dimension == "teams" else ("num_threads", "thread_limit")
    if not pair.constructs:
        return names[0] if asked > 1 else None
    written = {clause for construct in pair.constructs for clause in construct["clauses"]}
    return next((name for name in names if name in written and asked), None)


def _find_wanted(pair: Pair, dimension: Dimension) -> Range:
    """The teams or threads that the source asks for.

    Clang applies a nested `num_threads` on the device, so the source must witness that one.
    """
    asked = pair.native[dimension]
    if dimension == "threads" and not asked["most"] and len(pair.constructs) == 1:
        count = min(pair.constructs[0].get("nested_threads", 0), WIDEST_BLOCK)
        return Range(least=count, most=count, sum=count * pair.native["launches"])
    return asked


def _is_same(one: Range, other: Range, *, is_same_count: bool) -> bool:
    has_same_ends = (one["least"], one["most"]) == (other["least"], other["most"])
    return has_same_ends and (one["sum"] == other["sum"] or not is_same_count)


def _list_kernels(run: RunRecord) -> list[KernelRecord]:
    return run["probe"]["kernels"] if run["probe"] else []


def _read_line(kernel: KernelRecord) -> int:
    found = _LINE_IN_NAME.search(kernel["name"])
    return int(found[1] or found[2]) if found else 0
