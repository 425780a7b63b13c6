"""Compare two outputs: words exactly, and numbers within a benchmark's tolerance."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import zip_longest

from gpu_bench.judging.evidence import make_printable
from gpu_bench.runner.record import Rules

Output = Mapping[str, str | None]  # Text by stream. None is a missing file.

_SHOWN_LINES = 5
_SHOWN_WIDTH = 200
# Digits inside a name, or between the dots of a version, are no number.
_NUMBER = re.compile(r"(?<![\w.])([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?!\.?\d)", re.ASCII)


def find_difference(one: Output, other: Output, rules: Rules, names: tuple[str, str]) -> str | None:
    """Show the first lines that differ, under the names of the two outputs."""
    shown: list[str] = []
    for stream in dict.fromkeys([*one, *other]):
        first, second = one.get(stream, ""), other.get(stream, "")
        if first is None or second is None:
            if first != second:
                shown.append(f"{stream}: {names[first is not None]} has no such file")
        elif first != second:
            shown += _compare_stream(stream, first, second, rules, names)
    return make_printable("\n".join(shown)) or None


def _compare_stream(
    stream: str, first: str, second: str, rules: Rules, names: tuple[str, str]
) -> list[str]:
    if "\0" in first or "\0" in second:
        return [f"{stream}: the binary contents differ"]
    pairs = list(zip_longest(_split_lines(first), _split_lines(second)))
    differing = [n for n, (a, b) in enumerate(pairs) if a != b and not _are_close(a, b, rules)]
    if not differing:
        return []
    width = max(map(len, names)) + 1
    shown = [f"{stream}: {len(differing)} of {len(pairs)} compared lines differ"]
    for index in differing[:_SHOWN_LINES]:
        lines = ["(no such line)" if line is None else line for line in pairs[index]]
        start = max(0, _find_departure(*lines) - _SHOWN_WIDTH // 2)
        shown.append(f"line {index + 1}")
        for name, line in zip(names, lines, strict=True):
            shown.append(f"  {name + ':':<{width}} {line[start : start + _SHOWN_WIDTH]}")
    return shown


def _split_lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").rstrip("\n").split("\n") if text.strip("\n") else []


def _find_departure(one: str, other: str) -> int:
    return next((i for i, (a, b) in enumerate(zip_longest(one, other)) if a != b), 0)


def _are_close(one: str | None, other: str | None, rules: Rules) -> bool:
    if one is None or other is None or not (rules["rtol"] or rules["atol"]):
        return False
    first, second = _NUMBER.split(one), _NUMBER.split(other)
    # Padding moves with a number's width.
    if [word.split() for word in first[::2]] != [word.split() for word in second[::2]]:
        return False
    numbers = zip(first[1::2], second[1::2], strict=True)
    return all(a == b or _is_within(float(a), float(b), rules) for a, b in numbers)


def _is_within(a: float, b: float, rules: Rules) -> bool:
    return abs(a - b) <= rules["atol"] + rules["rtol"] * min(abs(a), abs(b))
