"""Build both sides of each benchmark, and lay them out with all that the runner needs.

`bundle` is the way in. `rows` plans one benchmark, with `sources` for what it reads, `sides` for
its executables, `translation` for its generated files and `inputs` for its data. `rig` finds the
tools, `identity` hashes them, and `libraries` supplies the OpenMP runtime.
"""
