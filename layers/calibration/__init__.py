"""Seed one fault at a time into a working compiler, and see which layer catches it.

`faults` lists transformations of what enters or leaves a stage, `seeded` is the adapter that
applies one, and `trials` runs the ordinary scheduler on it. No check can tell that it is there.
"""
