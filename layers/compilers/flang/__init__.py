"""Flang, from `PATH`, `LLVM_OPENMP_INSTALL` or `layers toolchain install`."""

from layers.compilers.flang.driver import Flang

__all__ = ["Flang"]
