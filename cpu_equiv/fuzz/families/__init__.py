"""The kinds of construct. Each module's `build` writes one, and works out what it must print.

Every program is valid, race-free and deterministic, and gives the same output at any thread count,
with or without a device.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping

from msgspec import Struct

from cpu_equiv.fuzz.families import (
    atomics,
    device_addresses,
    loops,
    maps,
    reductions,
    sharing,
    structures,
    target_tasks,
    task_reductions,
    tasks,
)
from cpu_equiv.fuzz.families.cxx import ranges as cxx_ranges
from cpu_equiv.fuzz.families.cxx import reductions as cxx_reductions
from cpu_equiv.fuzz.families.cxx import sharing as cxx_sharing
from cpu_equiv.fuzz.families.fortran import loops as fortran_loops
from cpu_equiv.fuzz.families.fortran import reductions as fortran_reductions
from cpu_equiv.fuzz.families.fortran import sharing as fortran_sharing
from cpu_equiv.fuzz.recipes import Chooser, Recipe, Value
from cpu_equiv.fuzz.samples import Sample
from layers.cases import Language

FAMILY = "family"
FAMILIES: dict[Language, dict[str, Callable[[Chooser], Sample]]] = {
    "c": {
        "loop": loops.build,
        "reduction": reductions.build,
        "atomic": atomics.build,
        "sharing": sharing.build,
        "task": tasks.build,
        "map": maps.build,
        "structure": structures.build,
        "device_address": device_addresses.build,
        "target_task": target_tasks.build,
        "task_reduction": task_reductions.build,
    },
    "c++": {
        "cxx_sharing": cxx_sharing.build,
        "cxx_reduction": cxx_reductions.build,
        "cxx_range": cxx_ranges.build,
    },
    "fortran": {
        "fortran_sharing": fortran_sharing.build,
        "fortran_reduction": fortran_reductions.build,
        "fortran_loop": fortran_loops.build,
    },
}


class Built(Struct, frozen=True):
    recipe: Recipe
    sample: Sample


def build(choose: Chooser, languages: Collection[Language] = tuple(FAMILIES)) -> Built:
    builders = {name: one for language in languages for name, one in FAMILIES[language].items()}
    sample = builders[choose.pick(FAMILY, tuple(builders))](choose)
    return Built(choose.recipe, sample)


def rebuild(values: Mapping[str, Value]) -> Built:
    return build(Chooser.replaying(values))
