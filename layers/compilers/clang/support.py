"""What each release of Clang claims and lacks. Releases 19 and 22 were tried."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from layers.openmp.directives import Directive

_DEFAULT_OPENMP = "5.1"
# Features (see `layers.openmp.features`), under the last release that is known to lack them.
_LACKED_UNTIL = {
    19: (
        *("assume", "allocate(allocator)", "allocate(align)", "flush/seq_cst()"),
        *("scope/firstprivate()", "scope/allocate()", "defaultmap(all)", "when(target_device)"),
        *("to(iterator)", "from(iterator)", "uses_allocators(traits)"),
    ),
    22: (
        *("reverse_offload()", "device(ancestor)", "num_teams(lower-bound)", "allocators"),
        *("begin metadirective", "end metadirective", "depobj/destroy(argument)"),
        "uses_allocators(memspace)",
        # Of OpenMP 6.0:
        *("taskgraph", "task iteration", "split", "declare induction", "groupprivate"),
        *("parallel single", "target loop", "transparent()", "safesync()", "induction()"),
        *("apply()", "memscope()", "replayable()", "device_safesync()", "init_complete()"),
        *("local()", "combiner()", "dispatch/interop()", "depobj/init()", "init(fr)", "init(attr)"),
        *("target/device_type()", "target/priority()", "firstprivate(saved)", "num_threads(list)"),
        *("target data/depend()", "target data/nowait()", "target data/nogroup()"),
        *("map(storage)", "map(ref_ptr)", "map(ref_ptee)", "map(ref_ptr_ptee)"),
        *("private(directive-name)", "firstprivate(directive-name)"),
        *("untied(argument)", "no_openmp_constructs(argument)"),
    ),
}


def find_claimed_openmp(major: int | None) -> str:
    return "6.0" if (major or 0) >= 21 else "5.2"


@functools.cache
def list_lacking(major: int | None) -> frozenset[str]:
    """Of an unknown or newer release, nothing is excused."""
    tables = (names for last, names in _LACKED_UNTIL.items() if major and major <= last)
    return frozenset(name for names in tables for name in names)


def fit_openmp(directives: Iterable[Directive], claimed: str, stated: str | None = None) -> str:
    """The version to compile for: Clang's default, or a newer one that the directives need.

    From 5.2 on, Clang makes errors of forms that OpenMP only deprecates.
    """
    from layers.openmp.features import find_version, list_features

    versions = [_DEFAULT_OPENMP, stated or _DEFAULT_OPENMP]
    for directive in directives:
        versions.append(_DEFAULT_OPENMP if stated else find_version(directive))
        if directive.find("map") and "map(iterator)" in list_features(directive):
            versions.append("5.2")  # Clang dates it one version late.
    return min(claimed, max(versions))
