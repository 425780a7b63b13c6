"""Compare two outputs: exactly, as sorted lines, or with a tolerance on numbers.

The cpu layer and the benchmarks both compare here. A case has a right answer, so its `rtol` scales
with the expected number. A benchmark has two equal sides, so its `rtol` scales with the smaller.
"""

from __future__ import annotations

import math
import re
import struct
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Literal

from msgspec import Struct

_DECIMAL = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_NUMBER = re.compile(
    rf"(0x[0-9a-fA-F]+|{_DECIMAL}|[-+]?(?<![A-Za-z])(?i:nan|inf(?:inity)?)(?![A-Za-z]))", re.ASCII
)
# It leaves out digits inside a name, or between the dots of a version.
_FREE_NUMBER = re.compile(rf"(?<![\w.])({_DECIMAL})(?!\.?\d)", re.ASCII)
_FORTRAN_REAL = re.compile(
    r"(?<![\w.])([-+]?(?:\d+\.\d*|\.\d+))(?:[eEdD]([-+]?\d+)|([-+]\d{3}))?(?!\.?\d)", re.ASCII
)
_FORTRAN_INFINITY = re.compile(r"\+?\bInf(?:inity)?\b")
_FORTRAN_PADDING = re.compile(r"(?<=[(,=]) | (?=[),=])")
_LARGEST_SINGLE = 3.4028235e38

Shape = tuple[str, ...]


class Mode(Struct, frozen=True):
    name: str = "exact"  # Or `sorted`, or `numeric`, which alone has a tolerance.
    rtol: float = 1e-6
    atol: float = 0.0
    sides: Literal["expected first", "equal"] = "expected first"


class Difference(Struct, frozen=True):
    line: int | None  # In the output that is being judged, from 1.
    expected: str | None  # None where there is no such line.
    found: str | None


def find_difference(expected: Sequence[str], found: Sequence[str], mode: Mode) -> Difference | None:
    """Return the first difference."""
    if mode.name == "sorted":
        return find_unmatched(expected, found)
    return next(list_differences(expected, found, mode), None)


def list_differences(
    expected: Sequence[str], found: Sequence[str], mode: Mode
) -> Iterator[Difference]:
    """Compare line by line, and yield each pair that differs."""
    for number, (wanted, line) in enumerate(zip_longest(expected, found), 1):
        if wanted == line:
            continue
        both_exist = wanted is not None and line is not None
        if not (both_exist and mode.name == "numeric" and are_close(wanted, line, mode)):
            yield Difference(number, wanted, line)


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
    """Say whether two lines have the same text, and numbers within the tolerance."""
    split = _split_words if mode.sides == "equal" else split_numbers
    (shape, wanted), (found_shape, numbers) = split(expected), split(found)
    return shape == found_shape and all(
        _is_within(a, b, mode) for a, b in zip(wanted, numbers, strict=True)
    )


def split_numbers(line: str) -> tuple[Shape, list[str]]:
    """Part a line's text from its numbers. Padding is dropped, since it varies with them."""
    parts = _NUMBER.split(line)
    return tuple(text.strip(" ") for text in parts[::2]), parts[1::2]


def is_nan(number: str) -> bool:
    return number.lower().endswith("nan")


def spell_by_value(line: str) -> str:
    """Respell a line of Fortran output without the blanks and digits that a compiler may choose."""
    line = _FORTRAN_INFINITY.sub("Inf", _FORTRAN_REAL.sub(_spell_real, line))
    return _FORTRAN_PADDING.sub("", " ".join(line.split()))


def _split_words(line: str) -> tuple[Shape, list[str]]:
    parts = _FREE_NUMBER.split(line)
    return tuple(" ".join(text.split()) for text in parts[::2]), parts[1::2]


def _is_within(expected: str, found: str, mode: Mode) -> bool:
    if expected == found or (is_nan(expected) and is_nan(found)):
        return True
    if expected.startswith("0x") or found.startswith("0x"):
        return False
    right, actual = float(expected), float(found)
    # Two different texts that both overflow are not known to be close.
    if not (math.isfinite(right) and math.isfinite(actual)):
        return False
    scale = min(abs(right), abs(actual)) if mode.sides == "equal" else abs(right)
    return abs(actual - right) <= mode.atol + mode.rtol * scale


def _spell_real(number: re.Match[str]) -> str:
    """Spell a real with the fewest digits, as Flang does. gfortran gives a default real nine."""
    value = float(f"{number[1]}e{number[2] or number[3] or 0}")
    if not math.isfinite(value):
        return number[0]
    if abs(value) <= _LARGEST_SINGLE and float(f"{_round_to_single(value):.8e}") == value:
        single = _round_to_single(value)
        candidates = (float(f"{single:.{digits}e}") for digits in range(9))
        value = next(c for c in candidates if c == value or _round_to_single(c) == single)
    # A sign may be all that parts it from the number before.
    return f" {value!r}" if number[0][0] in "+-" else repr(value)


def _round_to_single(value: float) -> float:
    if abs(value) > _LARGEST_SINGLE:
        return math.inf
    return float(struct.unpack("f", struct.pack("f", value))[0])
