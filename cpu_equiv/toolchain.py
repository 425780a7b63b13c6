"""The tools that the layer itself needs. A cached run loads this module and no other."""

from __future__ import annotations

from pathlib import Path

from layers.compilers import Compiler
from layers.toolchains import find_c_compiler
from layers.toolchains.llvm import find_llvm
from layers.toolchains.opinions import list_opinion_files


def list_toolchain_files(compiler: Compiler) -> list[Path]:
    """List the files of every tool that a verdict may rest on."""
    if not compiler.native:
        find_llvm()  # Lowered code is built by it, and runs on its runtimes.
    return [*list_opinion_files(), Path(find_c_compiler().argv[0])]
