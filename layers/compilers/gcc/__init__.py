"""GCC, read through its tree dumps."""

from layers.compilers.gcc.driver import Gcc

__all__ = ["Gcc"]
