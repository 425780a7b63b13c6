"""Build and run a program under ThreadSanitizer with Archer, and read the races that it reports."""

from __future__ import annotations

import re
from pathlib import Path

from msgspec import Struct

from layers import process
from layers.execution.executable import PROGRAM_NAME
from layers.execution.lines import LINE_TABLES
from layers.execution.ompt import build_tool
from layers.execution.ompt.traces import LOG_VARIABLE, read_trace
from layers.toolchains.llvm import Llvm

SANITIZE = "-fsanitize=thread"
SHARED_RUNTIME = "-shared-libsan"

_REPORT = re.compile(r"(?s)WARNING: ThreadSanitizer: data race.*?\nSUMMARY: ")
_ACCESS = re.compile(r"(?m)^  ((?:Previous )?(?:[Aa]tomic )?\w+ of size \d+) .*\n((?:    #.*\n)*)")
_FRAME = re.compile(rf"\({PROGRAM_NAME}\+0x([0-9a-f]+)\)")
# libomp reuses the memory of tasks and of its allocators without telling ThreadSanitizer.
_RUNTIMES_MEMORY = re.compile(r"Location is heap block.*\n +#0 .*\n +#1 .*\(libg?omp[.t]")


class RacingAccess(Struct, frozen=True):
    kind: str  # Such as `write of size 4`.
    address: int  # Of the instruction, in the executable.


Race = tuple[RacingAccess, ...]


def find_shared_runtime(llvm: Llvm) -> Path | None:
    return next(llvm.prefix.glob("lib*/clang/*/lib/*/libclang_rt.tsan*.so"), None)


def list_sanitizer_flags(llvm: Llvm | None) -> tuple[str, ...]:
    """The flags for a compiler, given its install if it is one of LLVM's."""
    runtime = find_shared_runtime(llvm) if llvm else None
    # Linking the static runtime takes as long as the rest of a small build.
    shared = (SHARED_RUNTIME, f"-Wl,-rpath,{runtime.parent}") if runtime else ()
    return (SANITIZE, LINE_TABLES, *shared)


def prepare_sanitizer(llvm: Llvm, log: Path) -> dict[str, str] | None:
    """The variables under which a run reports its races beside `log`, or None without Archer."""
    if not (archer := llvm.find_library("libarcher.so")):
        return None
    options = {
        "log_path": f'"{log}"',
        "symbolize": 0,
        "ignore_noninstrumented_modules": 1,
        "hard_rss_limit_mb": process.TEST_PROGRAM_MEMORY >> 20,
        "atexit_sleep_ms": 0,
        "exitcode": 0,
    }
    return {
        "TSAN_OPTIONS": " ".join(f"{name}={value}" for name, value in options.items()),
        "OMP_TOOL_LIBRARIES": str(build_tool("pacer", llvm, log.parent)),
        "LAYERS_ARCHER": str(archer),
        LOG_VARIABLE: str(log),
    }


def read_races(log: Path) -> list[Race] | None:
    """List the races of the program's own code in its own memory, or None if Archer never ran."""
    if not read_trace(log):
        return None
    text = "".join(file.read_text(errors="replace") for file in log.parent.glob(f"{log.name}.*"))
    races = []
    for report in _REPORT.findall(text):
        accesses = [_read_access(kind, stack) for kind, stack in _ACCESS.findall(report)]
        if accesses and all(accesses) and not _RUNTIMES_MEMORY.search(report):
            races.append(tuple(filter(None, accesses)))
    return races


def _read_access(kind: str, stack: str) -> RacingAccess | None:
    """Read an access that the program makes itself, or through one call such as `memcpy`."""
    frames = map(_FRAME.search, stack.splitlines()[:2])
    if not (frame := next(filter(None, frames), None)):
        return None
    return RacingAccess(kind.lower().removeprefix("previous "), int(frame[1], 16))
