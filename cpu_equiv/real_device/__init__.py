"""Run target programs on a real GPU, here or through a bundle, and judge them like any other run.

`jobs` builds a case and lays it out, `job_runner` runs such folders on any machine that has Python,
and `recordings` hands its results to the trial as if the program had just run.
"""
