"""Build both sides into one program, and run it for a shape."""

from __future__ import annotations

import re
from pathlib import Path

import msgspec
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection
from msgspec import Struct

from gpu_bench.sweep.definition import Sweep
from gpu_bench.sweep.rigs import SweepRig
from layers import process
from layers.errors import Crashed, Rejected, Unavailable, UsageError
from layers.execution.invocation import invoke
from layers.toolchains import Tool

BYTES_PER_ELEMENT = 8  # A float is read and a float is written.

_DRIVER = Path(__file__).with_name("driver.c")
_BUILD_SECONDS = 300
_EXPONENTIAL = re.compile(r"exp", re.I)


class DriverOutput(Struct, frozen=True):
    """What the driver prints."""

    vector_bits: int
    error: float
    pairs: list[tuple[int, int]]  # Nanoseconds of the baseline and of the candidate.


def build_driver(sweep: Sweep, origin: Path, tool: Tool, rig: SweepRig, folder: Path) -> Path:
    exponentials = {}
    for name, side in (("baseline", sweep.baseline), ("candidate", sweep.candidate)):
        source = origin.parent / side.source
        flags = [*rig.flags, *sweep.list_flags(side), f"-Dkernel={name}_kernel"]
        try:
            invoke(tool, [*flags, "-c", source, "-o", f"{name}.o"], folder, _BUILD_SECONDS)
        except Rejected as error:
            raise UsageError(f"the {name} doesn't compile:\n{error.output}", source) from None
        defined, imported = _read_symbols(folder / f"{name}.o")
        if f"{name}_kernel" not in defined:
            raise UsageError(f"the {name} defines no function named 'kernel'", source)
        exponentials[name] = sorted(filter(_EXPONENTIAL.search, imported))
    if exponentials["baseline"] != exponentials["candidate"]:
        calls = "; ".join(
            f"the {k} calls {', '.join(v) or 'none'}" for k, v in exponentials.items()
        )
        raise UsageError(f"both sides must use the same libm exponential, but {calls}", origin)
    link = [*rig.flags, "-O2", _DRIVER, "baseline.o", "candidate.o", *rig.link_flags, "-lm"]
    invoke(tool, [*map(str, link), "-o", "driver"], folder, _BUILD_SECONDS)
    return folder / "driver"


def count_rows(megabytes: float, columns: int) -> int:
    return max(1, round(megabytes * 1e6 / (BYTES_PER_ELEMENT * columns)))


def measure(
    driver: Path, rig: SweepRig, rows: int, columns: int, count: int, timeout: float
) -> DriverOutput:
    argv = [*rig.launcher, str(driver), str(rows), str(columns), str(count)]
    ran = process.run(argv, timeout=timeout)
    if ran.ending == "unstartable":
        raise Unavailable(f"the rig's launcher {ran.describe_ending()}", "check its `launcher`")
    try:
        if ran.ok:
            return msgspec.json.decode(ran.out.splitlines()[-1], type=DriverOutput)
    except (IndexError, msgspec.DecodeError):
        raise Crashed(f"at {columns} columns the program printed no samples") from None
    raise Crashed(f"at {columns} columns the program {ran.describe_ending()}", (), ran.transcript())


def _read_symbols(path: Path) -> tuple[set[str], set[str]]:
    """The names that an object file defines, and those that it imports."""
    with path.open("rb") as stream:
        if stream.read(4) != b"\x7fELF":
            raise UsageError("a sweep needs real object files, so it can't use -flto")
        table = ELFFile(stream).get_section_by_name(".symtab")
        assert isinstance(table, SymbolTableSection)
        imported = {s.name for s in table.iter_symbols() if s["st_shndx"] == "SHN_UNDEF"}
        return {symbol.name for symbol in table.iter_symbols()} - imported, imported
