"""Build programs that run without a GPU, with target regions on libomptarget's host device.

`native` builds a program as it was written, `lowered` builds a source-to-source compiler's output,
and both give an `executable`. `shim/` holds the C and C++ that is built into them.
"""
