"""Our OMPT tools: the tracer, which logs what the runtimes do, and the pacer, for races."""

from __future__ import annotations

import re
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
        remedy = f"layers toolchain install llvm-{llvm.major}"
        raise Unavailable(f"the LLVM in {llvm.prefix} has no omp-tools.h", remedy)
    options = ("-shared", "-fno-builtin", "-idirafter", str(header.parent), "-ldl")
    return compile_support(_FOLDER / f"{name}.c", folder / f"liblayers_{name}.so", *options)


def build_libgomp_stand_in(llvm: Llvm, folder: Path) -> Path:
    """Make a library that, preloaded, takes libgomp's name and hands its calls to libomp.

    libgomp has no tool interface, but libomp has most of its entry points.
    """
    libomp = llvm.find_library("libomp.so")
    assert libomp
    linking = f"-Wl,-soname,libgomp.so.1,-rpath,{libomp.parent},--no-as-needed"
    output = folder / "liblayers_gomp.so"
    return compile_support(_FOLDER / "stand_in.c", output, "-shared", linking, str(libomp))


def calls_libgomp_device(executable: Path) -> bool:
    """Whether it calls libgomp for a device construct, which libomp has no entry point for."""
    return b"GOMP_target_" in executable.read_bytes()


def has_untraced_loops(executable: Path) -> bool:
    """Whether it calls libgomp for loops that the stand-in reports wrongly or not at all."""
    return re.search(rb"GOMP_loop_(?:ull|doacross)_", executable.read_bytes()) is not None
