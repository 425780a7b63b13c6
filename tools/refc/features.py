"""What refc parses, but declines to lower. docs/refc.md repeats this list."""

from __future__ import annotations

FEATURES: dict[str, str] = {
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


def list_unsupported() -> dict[str, str]:
    """The host's and the device's features, each with what it means."""
    from refc.lowering.device.features import FEATURES as DEVICE_FEATURES

    return FEATURES | DEVICE_FEATURES
