"""The kinds of construct. Each module's `build` writes one, and works out what it must print.

Every program is valid, race-free and deterministic, and gives the same output at any thread count,
with or without a device.
"""

from __future__ import annotations

from collections.abc import Mapping

from msgspec import Struct

from cpu_equiv.fuzz.families import atomics, loops, maps, reductions, sharing, tasks
from cpu_equiv.fuzz.recipes import Chooser, Recipe, Value
from cpu_equiv.fuzz.samples import Sample

FAMILY = "family"
_BUILDERS = {
    "loop": loops.build,
    "reduction": reductions.build,
    "atomic": atomics.build,
    "sharing": sharing.build,
    "task": tasks.build,
    "map": maps.build,
}


class Built(Struct, frozen=True):
    recipe: Recipe
    sample: Sample


def build(choose: Chooser) -> Built:
    sample = _BUILDERS[choose.pick(FAMILY, tuple(_BUILDERS))](choose)
    return Built(choose.recipe, sample)


def rebuild(values: Mapping[str, Value]) -> Built:
    return build(Chooser.replaying(values))
