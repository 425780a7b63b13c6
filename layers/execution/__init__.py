"""Build programs, run them, and watch what they do.

`native` builds a program as it was written, `lowered` builds a source-to-source compiler's output,
and `cuda` builds either for a GPU. Each gives an `executable`. `shim/` lets generated kernels run
on the host, `ompt/` and `sanitizer` observe a run, and `outputs` compares two runs. `node/` is what
a bundle takes along to another machine.
"""
