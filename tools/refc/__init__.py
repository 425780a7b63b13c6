"""A source-to-source OpenMP compiler for C, with the stages and output files of REX."""

__version__ = "0.1.0"
