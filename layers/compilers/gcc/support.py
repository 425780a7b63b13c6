"""What each release of GCC claims and lacks. Only release 12 was tried."""

from __future__ import annotations

import functools

# Features (see `layers.openmp.features`), under the last release that is taken to lack them.
_LACKED_UNTIL = {
    12: (
        *("assume", "assumes", "begin declare target", "taskwait/nowait()"),
        *("depend(inoutset)", "update(inoutset)", "depend(omp_all_memory)"),
        *("reverse_offload()", "device(ancestor)", "unified_address()", "unified_shared_memory()"),
    ),
    13: (
        *("allocate", "allocators", "indirect()"),
        *("map(present)", "to(present)", "from(present)", "defaultmap(present)"),
    ),
    14: (
        *("metadirective", "tile", "unroll", "interop", "dispatch"),
        *("adjust_args()", "append_args()", "match(target_device)", "match(dispatch)"),
    ),
    15: (
        *("declare mapper", "map(mapper)", "to(mapper)", "from(mapper)", "uses_allocators()"),
        *("map(iterator)", "to(iterator)", "from(iterator)", "to(stride)", "from(stride)"),
        *("depend(shaping)", "to(shaping)", "from(shaping)"),
        *("begin declare variant", "end declare variant", "use_device_addr(section)"),
    ),
}


def find_claimed_openmp(major: int | None) -> str:
    """GCC's `_OPENMP` stays at 4.5 while it implements most of the later versions."""
    if major and major < 12:
        return "5.0" if major >= 9 else "4.5"
    return "5.1" if major == 12 else "5.2"


@functools.cache
def list_lacking(major: int | None) -> frozenset[str]:
    """Of an unknown or newer release, nothing is excused."""
    tables = (names for last, names in _LACKED_UNTIL.items() if major and major <= last)
    return frozenset(name for names in tables for name in names)
