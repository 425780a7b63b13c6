"""The instruction sets that generated code needs, as when REX lowers `simd` to intrinsics."""

from __future__ import annotations

import platform
import re
from pathlib import Path
from typing import NamedTuple

from layers.errors import Unavailable


class UnfitProcessor(Unavailable):
    """The program needs instructions that this machine lacks, through no fault of the compiler."""


class InstructionSet(NamedTuple):
    name: str
    intrinsic: str  # Matches the names that need it.
    features: tuple[str, ...]  # As compilers' `-m` flags spell them.

    @property
    def flags(self) -> list[str]:
        """Its flags, without the fused multiply-add that would round scalar code differently."""
        return [*(f"-m{feature}" for feature in self.features), "-ffp-contract=off"]


# The widest comes first.
_SETS = (
    InstructionSet(
        "AVX-512", r"\b_mm512_|\b__mmask\d", ("avx512f", "avx512dq", "avx512vl", "avx512bw")
    ),
    InstructionSet("AVX2", r"\b_mm256_|\b_mm_(?:i32gather|fmadd)", ("avx2", "fma")),
    InstructionSet("SSE4.2", r"\b_mm_", ("sse4.2",)),
)


def find_instruction_set(code: str) -> InstructionSet | None:
    """Find the widest set that the code uses. Off x86-64 that raises `UnfitProcessor`."""
    needed = next((found for found in _SETS if re.search(found.intrinsic, code)), None)
    if needed and platform.machine() != "x86_64":
        raise _report_lacking(needed)
    return needed


def require_processor(needed: InstructionSet) -> None:
    present = Path("/proc/cpuinfo").read_text().split()
    if not all(feature.replace(".", "_") in present for feature in needed.features):
        raise _report_lacking(needed)


def _report_lacking(needed: InstructionSet) -> UnfitProcessor:
    message = f"the generated code uses {needed.name}, which this processor lacks"
    return UnfitProcessor(message, f"run it on a processor with {needed.name}")
