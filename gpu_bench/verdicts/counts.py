"""Count what has no noise: launches, copies, allocations, and each kernel's resources."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from gpu_bench.report import Count, RowFinding
from gpu_bench.runner.record import SIDES, KernelRecord, Side
from gpu_bench.verdicts.evidence import RowEvidence

LAUNCHES = "launches"

_RESOURCES = {
    "launches": LAUNCHES,
    "registers": "registers",
    "local_bytes": "bytes of spills and stack",
    "shared_bytes": "bytes of shared memory",
}
# The names for a number of copies, and for their bytes.
_TO_DEVICE = ("copies to the device", "bytes to the device")
_FROM_DEVICE = ("copies from the device", "bytes from the device")
_TRACED = ("traced copies", "traced bytes")  # CUPTI also sees the runtime's own.


def list_counts(evidence: RowEvidence) -> list[Count]:
    """Count a whole run of each side. What a record lacks for either side is left out."""
    return _pair_counts(*(dict(_count_side(evidence, side)) for side in SIDES))


def count_resources(native: KernelRecord, candidate: KernelRecord) -> list[Count]:
    def read(kernel: Mapping[str, object]) -> dict[str, int]:
        values = {name: kernel.get(key) for key, name in _RESOURCES.items()}
        return {name: value for name, value in values.items() if isinstance(value, int)}

    return _pair_counts(read(native), read(candidate))


def find_extra_copies(counts: Sequence[Count]) -> RowFinding | None:
    """Report copies that native does without, unless the candidate just ran more steps."""
    extra = {count.name: count for count in counts if count.candidate > count.native}
    names = [name for name in (*_TO_DEVICE, *_FROM_DEVICE) if name in extra]
    names = names or [name for name in _TRACED if name in extra]
    if not names or LAUNCHES in extra:
        return None
    listed = ", ".join(f"{extra[n].candidate:,} {n} against {extra[n].native:,}" for n in names)
    message = f"the candidate copies more than native does: {listed}"
    return RowFinding("performance", "gpu.extra-copy", message)


def _count_side(evidence: RowEvidence, side: Side) -> Iterator[tuple[str, int]]:
    for run in evidence.list_runs(side, "warm-up")[:1]:
        if run["probe"]:
            yield LAUNCHES, sum(kernel["launches"] for kernel in run["probe"]["kernels"])
        if traffic := run.get("traffic"):
            for (count, size), operations in (
                (_TO_DEVICE, traffic["to_device"]),
                (_FROM_DEVICE, traffic["from_device"]),
                (("allocations", "bytes allocated"), traffic["allocations"]),
            ):
                yield count, operations["count"]
                yield size, operations["bytes"]
    for run in evidence.list_runs(side, "traced")[:1]:
        if trace := run["trace"]:
            yield from zip(_TRACED, (trace["copies"], trace["copy_bytes"]), strict=True)


def _pair_counts(native: Mapping[str, int], candidate: Mapping[str, int]) -> list[Count]:
    return [Count(name, native[name], candidate[name]) for name in native if name in candidate]
