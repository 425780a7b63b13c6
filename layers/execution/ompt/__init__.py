"""Our OMPT tools: the tracer, which logs what the runtimes do, and the pacer, for races."""

from __future__ import annotations

from pathlib import Path

from layers.errors import Unavailable
from layers.execution.artifacts import compile_support
from layers.toolchains.llvm import Llvm

_FOLDER = Path(__file__).parent


def build_tool(name: str, llvm: Llvm, folder: Path) -> Path:
    """Put the library of `tracer` or `pacer` in `folder`."""
    patterns = ("lib/clang/*/include/omp-tools.h", "include/omp-tools.h")
    header = next((found for pattern in patterns for found in llvm.prefix.glob(pattern)), None)
    if not header:
        raise Unavailable(f"the LLVM in {llvm.prefix} has no omp-tools.h", remedy_install(llvm))
    options = ("-shared", "-fno-builtin", "-idirafter", str(header.parent), "-ldl")
    return compile_support(_FOLDER / f"{name}.c", folder / f"liblayers_{name}.so", *options)


def remedy_install(llvm: Llvm) -> str:
    return f"layers toolchain install llvm-{llvm.major}"
