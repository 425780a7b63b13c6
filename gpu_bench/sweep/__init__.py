"""Time two versions of a row-wise kernel over several row widths.

`definition` reads `sweep.toml`, `rigs` says where it runs, `driver` builds and runs it, and
`report` judges the samples.
"""
