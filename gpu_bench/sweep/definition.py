"""Read a `sweep.toml`, and refuse one whose comparison would be unfair."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from gpu_bench.sweep.rigs import SweepRig
from layers.errors import UsageError, suggest
from layers.files import line_of_key, read_text, read_toml

SHIPPED = Path(__file__).with_name("shipped")
FILE_NAME = "sweep.toml"

_SOURCE_LEVEL_O0 = re.compile(r"""optnone|optimize\s*\(?\s*("-?O0"|0\b|off\b)""")


class SweepSide(Struct, frozen=True, forbid_unknown_fields=True):
    source: str
    flags: tuple[str, ...] | None = None  # In place of the sweep's.


class Sweep(Struct, frozen=True, forbid_unknown_fields=True):
    baseline: SweepSide
    candidate: SweepSide
    columns: Annotated[tuple[Annotated[int, Meta(gt=0)], ...], Meta(min_length=1)]
    tolerance: Annotated[float, Meta(ge=0, lt=1)]
    megabytes: Annotated[float, Meta(gt=0, le=4096)] = 64
    flags: tuple[str, ...] = ("-O2", "-fopenmp-simd")
    rigs: dict[str, SweepRig] = {}
    version: int = 1

    def list_flags(self, side: SweepSide) -> tuple[str, ...]:
        return self.flags if side.flags is None else side.flags


def load_sweep(name: str) -> tuple[Sweep, Path]:
    """Find a sweep by its folder, its file, or the name of a shipped one."""
    for path in (Path(name) / FILE_NAME, Path(name), SHIPPED / name / FILE_NAME):
        if path.is_file():
            return read_toml(path, Sweep), path.absolute()
    shipped = [folder.name for folder in SHIPPED.iterdir()]
    raise UsageError(
        f"'{name}' is no shipped sweep and has no {FILE_NAME}; {suggest(name, shipped)}"
    )


def require_fair(sweep: Sweep, path: Path, common_flags: tuple[str, ...]) -> None:
    baseline, candidate = sweep.list_flags(sweep.baseline), sweep.list_flags(sweep.candidate)
    line = line_of_key(path, "flags")
    levels = [flag for flag in (*common_flags, *baseline) if flag.startswith("-O")]
    if not levels or levels[-1] == "-O0":
        message = "the baseline would be built at -O0, so a speedup over it would mean nothing"
        raise UsageError(message, path, line)
    if baseline != candidate:
        both = f"the baseline has '{' '.join(baseline)}' and the candidate '{' '.join(candidate)}'"
        raise UsageError(f"both sides must get the same flags, but {both}", path, line)
    source = path.parent / sweep.baseline.source
    for number, text in enumerate(read_text(source).split("\n"), 1):
        if _SOURCE_LEVEL_O0.search(text.partition("//")[0]):
            raise UsageError("the baseline turns optimisation off, as -O0 does", source, number)
