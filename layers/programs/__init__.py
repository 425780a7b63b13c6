"""The checks' own reading of a program: its names, types and constructs, in each language."""
