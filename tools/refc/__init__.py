"""A source-to-source OpenMP compiler for C, with the stages and output files of REX."""
