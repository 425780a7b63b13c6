"""What the OpenMP specification says: its words, how a directive is read, and its rules.

It shares no code with any compiler under test: a checker that shares a compiler's parser shares
its mistakes.
"""
