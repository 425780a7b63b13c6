"""`layers fuzz`: write OpenMP programs whose output is known, and find those a compiler gets wrong.

A family in `families/` turns a series of named choices (`recipes`) into code and its right output
(a `samples.Sample`). `generation` has Hypothesis make the choices, `packs` tries many samples in
one compile, `shrinking` reduces a failure to the choices that matter, and `campaign` directs them.
"""
