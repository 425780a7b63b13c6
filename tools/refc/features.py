"""The features that refc parses, but declines to lower. Its manual repeats these tables."""

from __future__ import annotations

HOST_FEATURES = {
    "c++": "a C++ program; `parse_only` still reads its directives",
    "fortran": "a Fortran program; `parse_only` still reads its directives",
    "line control": "line markers that hide where in the file a token stands",
    "nested function": "GNU C's functions inside functions",
    "local type": "a type that an outlined function can't name, such as a local vector type",
    "thread-local": "a `_Thread_local` variable of a function, used in an outlined region",
    "reduction item": "a reduction on a member, or on a section behind a second pointer",
    "conditional lastprivate": "`lastprivate(conditional:)` on `distribute` or `taskloop`",
    "loop transformation": "`fuse`, `interchange`, `reverse`, `split`, `stripe` and `apply`",
    "variant": "`begin declare variant`, `dispatch`, vector variants, and run-time selectors",
    "allocate directive": "`allocate` with an alignment or an allocator of the program's own",
    "requires": "offloading with unified shared memory, self maps or reverse offload",
    "array shaping": "a `depend` item that is a part of a shaped array",
    "interop": "the `interop` directive",
    "openmp 6.0": "the other directives and clauses that are new in 6.0, such as `taskgraph`",
}

DEVICE_FEATURES = {
    "device type": "a type that CUDA lacks or lays out differently, such as long double",
    "device expression": "C with no CUDA counterpart, such as _Generic or inline assembly",
    "device call": "a library function that the device lacks, or a variadic function",
    "device variable": "a global that a device function uses without declare target",
    "device construct": "a directive that can't run in a kernel, such as scan or a nested target",
    "device clause": "a clause or modifier that offload lowering lacks, such as an iterator",
    "device list item": "a list item that is no variable, member, element or section",
    "declare mapper": "user-defined mappers",
}
FEATURES = HOST_FEATURES | DEVICE_FEATURES
