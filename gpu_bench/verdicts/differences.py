"""Compare two outputs: words exactly, and numbers within a benchmark's tolerance."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import zip_longest

from gpu_bench.runner.output_rules import make_printable
from gpu_bench.runner.record import OutputRules
from layers.execution.outputs import Mode, list_differences

Output = Mapping[str, str | None]  # Text by stream. None is a missing file.

_SHOWN_LINES = 5
_SHOWN_WIDTH = 200


def find_difference(
    one: Output, other: Output, rules: OutputRules, names: tuple[str, str]
) -> str | None:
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
    stream: str, first: str, second: str, rules: OutputRules, names: tuple[str, str]
) -> list[str]:
    if "\0" in first or "\0" in second:
        return [f"{stream}: the binary contents differ"]
    name = "numeric" if rules["rtol"] or rules["atol"] else "exact"
    mode = Mode(name, rules["rtol"], rules["atol"], sides="equal")
    one, other = _split_lines(first), _split_lines(second)
    differing = list(list_differences(one, other, mode))
    if not differing:
        return []
    width = max(map(len, names)) + 1
    shown = [f"{stream}: {len(differing)} of {max(len(one), len(other))} compared lines differ"]
    for difference in differing[:_SHOWN_LINES]:
        pair = (difference.expected, difference.found)
        lines = ["(no such line)" if line is None else line for line in pair]
        start = max(0, _find_departure(*lines) - _SHOWN_WIDTH // 2)
        shown.append(f"line {difference.line}")
        for name, line in zip(names, lines, strict=True):
            shown.append(f"  {name + ':':<{width}} {line[start : start + _SHOWN_WIDTH]}")
    return shown


def _split_lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").rstrip("\n").split("\n") if text.strip("\n") else []


def _find_departure(one: str, other: str) -> int:
    return next((i for i, (a, b) in enumerate(zip_longest(one, other)) if a != b), 0)
