"""A layered test framework for OpenMP compilers."""

__version__ = "0.1.0"
