"""Find the first difference between two outputs: exactly, as sorted lines, or as numbers."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from cpu_equiv.settings import Mode

NUMBER = re.compile(
    r"(0x[0-9a-fA-F]+|[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
    r"|[-+]?(?<![A-Za-z])(?i:nan|inf(?:inity)?)(?![A-Za-z]))",
    re.ASCII,
)

Shape = tuple[str, ...]


class Difference(Struct, frozen=True):
    line: int | None  # In the output that is being judged, from 1.
    expected: str | None  # None where there is no such line.
    found: str | None


def split_numbers(line: str) -> tuple[Shape, list[str]]:
    """Part a line's text from its numbers. Padding is dropped, since it varies with them."""
    parts = NUMBER.split(line)
    return tuple(text.strip(" ") for text in parts[::2]), parts[1::2]


def is_nan(number: str) -> bool:
    return number.lower().endswith("nan")


def find_difference(expected: Sequence[str], found: Sequence[str], mode: Mode) -> Difference | None:
    if mode.name == "sorted":
        return find_unmatched(expected, found)
    for number, (wanted, line) in enumerate(zip(expected, found, strict=False), 1):
        if wanted != line and not (mode.name == "numeric" and are_close(wanted, line, mode)):
            return Difference(number, wanted, line)
    common = min(len(expected), len(found))
    if len(expected) == len(found):
        return None
    return Difference(common + 1, *(next(iter(side[common:]), None) for side in (expected, found)))


def find_unmatched(expected: Sequence[str], found: Sequence[str]) -> Difference | None:
    """Compare in any order: give the first line of each side that the other lacks."""
    missing = Counter(expected)
    surplus = None
    for number, line in enumerate(found, 1):
        if missing[line]:
            missing[line] -= 1
        elif not surplus:
            surplus = number
    wanted = next(missing.elements(), None)
    if surplus:
        return Difference(surplus, wanted, found[surplus - 1])
    return None if wanted is None else Difference(None, wanted, None)


def are_close(expected: str, found: str, mode: Mode) -> bool:
    """The text must be the same, and each number within `atol + rtol * |expected|`."""
    import numpy

    (shape, wanted), (found_shape, numbers) = split_numbers(expected), split_numbers(found)
    if shape != found_shape:
        return False
    pairs = [
        (a, b) for a, b in zip(wanted, numbers, strict=True) if a != b and not is_nan(a) & is_nan(b)
    ]
    if any(number.startswith("0x") for pair in pairs for number in pair):
        return False
    right, actual = numpy.array(pairs, dtype=numpy.float64).reshape(-1, 2).T
    with numpy.errstate(all="ignore"):
        close = numpy.isclose(actual, right, rtol=mode.rtol, atol=mode.atol, equal_nan=False)
    # Two different texts that both overflow are not known to be close.
    return bool((close & numpy.isfinite(right)).all())
