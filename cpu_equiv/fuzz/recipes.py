"""The named choices from which a sample is built.

A family offers only options that keep its program valid, simplest first. So any recipe can be
edited and built again: a value that is missing, or no longer on offer, becomes the simplest.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from msgspec import Struct

Value = str | int
Option = TypeVar("Option", bound=Value)


class Choice(Struct, frozen=True):
    value: Value
    options: tuple[Value, ...]
    is_trait: bool  # It changes the kind of program, not just a number in it.

    @property
    def position(self) -> int:
        return self.options.index(self.value)


# A name that ends in `.N` belongs to part N: one loop of a nest, or one task of a graph.
Recipe = dict[str, Choice]


class Chooser:
    """Answers a family's questions, and keeps the recipe."""

    def __init__(self, find_position: Callable[[str, Sequence[Value]], int]):
        self._find_position = find_position
        self.recipe: Recipe = {}

    @classmethod
    def replaying(cls, values: Mapping[str, Value]) -> Chooser:
        def find_position(name: str, options: Sequence[Value]) -> int:
            return options.index(values[name]) if values.get(name) in options else 0

        return cls(find_position)

    def pick(self, name: str, options: Sequence[Option], *, is_trait: bool = True) -> Option:
        value = options[self._find_position(name, options) if len(options) > 1 else 0]
        self.recipe[name] = Choice(value, tuple(options), is_trait)
        return value

    def size(self, name: str, options: Sequence[Option]) -> Option:
        return self.pick(name, options, is_trait=False)

    def flag(self, name: str) -> bool:
        return self.pick(name, (False, True))


def list_values(recipe: Recipe) -> dict[str, Value]:
    return {name: choice.value for name, choice in recipe.items()}


def drop_first_part(values: Mapping[str, Value]) -> dict[str, Value]:
    """Let each part take the choices of the next."""
    shifted = {}
    for name, value in values.items():
        stem, _, part = name.partition(".")
        if part != "0":
            shifted[f"{stem}.{int(part) - 1}" if part else name] = value
    return shifted
