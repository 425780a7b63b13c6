"""Learn which kernels a program launched. `shim/observer.c` writes the log that is read here."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from layers.execution.artifacts import SHIM_FOLDER, compile_support

OBSERVER_SOURCE = SHIM_FOLDER / "observer.c"  # It includes `launch.h` from beside it.
OBSERVER_LIBRARY = "liblayers_observer.so"
LOG_VARIABLE = "LAYERS_LAUNCH_LOG"


class Launch(Struct, frozen=True):
    kernel: int  # Kernels are numbered from 0, in the order of their first launch.
    teams: int  # As requested; 0 leaves the choice to the runtime.
    threads: int
    offloaded: bool


def build_observer(folder: Path) -> Path:
    """Put the library in `folder`. Link it before libomptarget, or name it in `LD_PRELOAD`."""
    options = ("-shared", f"-Wl,-soname,{OBSERVER_LIBRARY}", "-ldl")
    return compile_support(OBSERVER_SOURCE, folder / OBSERVER_LIBRARY, *options)


def read_launches(log: Path) -> list[Launch]:
    """Read the file that `LOG_VARIABLE` named. A program that launched nothing may leave none."""
    if not log.exists():
        return []
    with log.open(errors="replace") as lines:
        return parse_launches(lines)


def parse_launches(lines: Iterable[str]) -> list[Launch]:
    kernels: dict[str, int] = {}
    distinct: dict[str, Launch] = {}  # A long log repeats a few lines.
    launches = []
    for line in lines:
        if line not in distinct:
            try:
                address, teams, threads, status = line.split()
                kernel = kernels.setdefault(address, len(kernels))
                distinct[line] = Launch(kernel, int(teams), int(threads), status == "0")
            except ValueError:  # The program wrote to a descriptor that it doesn't own.
                continue
        launches.append(distinct[line])
    return launches
