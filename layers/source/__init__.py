"""The checks' own reading of a case, from which they derive what must hold.

It shares no code with any compiler under test: a checker that shares a compiler's parser shares
its mistakes.
"""
