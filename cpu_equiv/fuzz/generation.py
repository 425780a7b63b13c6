"""Have Hypothesis make a family's choices."""

from __future__ import annotations

import functools
import random
from collections.abc import Sequence

from hypothesis import given, settings, strategies

from cpu_equiv.fuzz.families import FAMILIES, Built, build
from cpu_equiv.fuzz.recipes import Chooser, Value
from layers.cases import Language

_ENTROPY_BYTES = 4096


@functools.cache
def _positions(count: int) -> strategies.SearchStrategy[int]:
    """Favour the simplest option, or the commonest fault would be in nearly every sample."""
    return strategies.sampled_from([*range(count), *[0] * max(1, count // 3)])


@strategies.composite
def constructs(draw: strategies.DrawFn, languages: Sequence[Language]) -> Built:
    def find_position(_name: str, options: Sequence[Value]) -> int:
        return draw(_positions(len(options)))

    return build(Chooser(find_position), languages)


def generate(
    seed: int, indices: range, languages: Sequence[Language] = tuple(FAMILIES)
) -> list[Built]:
    """The constructs at these places in a seed's endless series.

    Hypothesis's own seeding mixes in constants from whichever modules are loaded, so each
    construct gets its own stream of bytes instead.
    """
    made: list[Built] = []

    @settings(database=None, deadline=None)
    @given(constructs(languages))
    def collect(built: Built) -> None:
        made.append(built)

    for index in indices:
        entropy = random.Random(f"{seed}/{index}").randbytes(_ENTROPY_BYTES)
        collect.hypothesis.fuzz_one_input(entropy)  # type: ignore[attr-defined]
    return made
