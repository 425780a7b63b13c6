"""Compare the devices that kernels ran on, and the copies that were made, with the original's.

A compiler may merge, split and pack copies, pass a scalar by value, and copy more to a device than
is needed. So only the bytes that no copy of the same size accounts for are compared, and only a
copy that changes its destination is ever demanded or forbidden.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from cpu_equiv.observations.demands import Demands
from layers.execution.ompt.traces import Copy, Trace
from layers.results import Finding

_LARGEST_SCALAR = 16  # Anything up to this size may reach the device as an argument.


def compare_devices(found: Trace, original: Trace, demands: Demands) -> Iterator[Finding]:
    if not (found.is_whole and original.is_whole):
        return
    own, right = Counter(found.kernels), Counter(original.kernels)
    # One region may take several kernels, unless a clause decides whether it is offloaded.
    if own.keys() != right.keys() or (demands.chooses_devices and own != right):
        message = f"the kernels that ran were {_describe(own)}, but must be {_describe(right)}"
        yield Finding("cpu.wrong-device", message, construct="target", clause="device")
        return
    for device in sorted({copy.device for copy in (*found.copies, *original.copies)}):
        for direction in ("to", "from"):
            made, wanted = (
                [c for c in trace.copies if (c.device, c.direction) == (device, direction)]
                for trace in (found, original)
            )
            place = f"{direction} device {device}"
            least = _LARGEST_SCALAR if direction == "to" else 0
            missing = _find_uncovered([copy for copy in wanted if copy.size > least], made)
            if missing and direction in demands.demanded_copies:
                message = f"the maps demand a copy of {max(missing)} bytes {place}, "
                message += "which is missing or shorter"
                yield Finding("cpu.copy-missing", message, construct="target", clause="map")
            invented = _find_uncovered(made, wanted)
            if invented and direction == "from" and not demands.has_temporaries:
                message = f"a copy of {max(invented)} bytes {place} changes the host's memory, "
                message += "and the maps allow no copy of that size"
                yield Finding("cpu.copy-invented", message, construct="target", clause="map")


def _find_uncovered(copies: Sequence[Copy], others: Sequence[Copy]) -> list[int]:
    """The sizes of the copies that change something, and that `others` can't stand for."""
    needed = Counter(copy.size for copy in copies if copy.changes)
    offered = Counter(copy.size for copy in others)
    idle = Counter(copy.size for copy in copies if not copy.changes)
    unmatched, spare = needed - offered, offered - needed - idle
    is_covered = sum(unmatched.elements()) <= sum(spare.elements())
    return [] if is_covered else list(unmatched)


def _describe(kernels: Counter[int]) -> str:
    parts = (f"{count} on device {device}" for device, count in sorted(kernels.items()))
    return ", ".join(parts) or "none"
