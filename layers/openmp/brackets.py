"""Match brackets in a sequence of tokens or characters. Unbalanced input is never an error."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

PARENTHESES = "()"
BRACKETS = "()[]{}"
WITH_ANGLES = "()[]{}<>"


def measure_depths(tokens: Iterable[str], pairs: str = BRACKETS) -> Iterator[int]:
    """Yield how many brackets are open after each token. `pairs` alternates opener and closer."""
    steps = dict.fromkeys(pairs[::2], 1) | dict.fromkeys(pairs[1::2], -1)
    depth = 0
    for token in tokens:
        depth += steps.get(token, 0)
        yield depth


def find_closer(tokens: Sequence[str], opener: int, pairs: str = BRACKETS) -> int:
    """The index of the bracket that closes the one at `opener`, or the length if none does."""
    indices = range(opener, len(tokens))
    depths = measure_depths(map(tokens.__getitem__, indices), pairs)
    return next((i for i, depth in zip(indices, depths, strict=True) if depth == 0), len(tokens))


def pair_brackets(tokens: Iterable[str], pair: str) -> Iterator[tuple[int | None, int | None]]:
    """Yield the indices of each opener and its closer, with None for one that is missing.

    Pairs come as they close. The openers that never close come last, innermost first.
    """
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if token == pair[0]:
            opened.append(index)
        elif token == pair[1]:
            yield opened.pop() if opened else None, index
    yield from ((index, None) for index in reversed(opened))


def split_outside(
    tokens: Sequence[str], separator: str, pairs: str = BRACKETS
) -> list[tuple[str, ...]]:
    """Split at each separator that no bracket encloses."""
    parts: list[list[str]] = [[]]
    for token, depth in zip(tokens, measure_depths(tokens, pairs), strict=True):
        if token == separator and depth <= 0:
            parts.append([])
        else:
            parts[-1].append(token)
    return [tuple(part) for part in parts]
