"""Make a failing case small, and keep it a valid test.

An `outline` of the text says what can be cut, and `passes` turns that into edits, largest first.
`search` tries them, and asks the `referee` whether the fault is still there.
"""
