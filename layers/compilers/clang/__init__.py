"""Clang, from `PATH`, `LLVM_OPENMP_INSTALL` or `layers toolchain install`."""

from layers.compilers.clang.driver import Clang

__all__ = ["Clang"]
