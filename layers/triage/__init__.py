"""From a failure to its fix: keep it, reduce it, export it, and find the commit that caused it.

`faults` says when two failures are the same, and `drafts` makes a case that stands alone.
`repro`, `reduction`, `exports` and `bisection` build on those two. Failures are grouped in
`layers.causes`, since every run needs that.
"""
