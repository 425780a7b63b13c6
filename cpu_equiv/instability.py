"""Learn where a build disagrees with itself, and hold another output to everything else.

An instability is excused as narrowly as the runs allow:

- A floating-point number that moves only in its last digits may move a little further.
- Another number that varies is masked. The rest of its line still counts.
- Lines that change places may do so among themselves only.
- Lines whose text varies are counted. If threads merely interleaved them, so are their characters.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import accumulate, pairwise
from operator import and_
from typing import TypeVar

from layers.execution.outputs import (
    Difference,
    Mode,
    Shape,
    are_close,
    find_difference,
    find_unmatched,
    is_nan,
    split_numbers,
)

Lines = Sequence[str]
Value = TypeVar("Value")

ROUNDING_SPREAD = 1e-3  # A number that moves by more, relatively, is not just rounded differently.
ROUNDING_MARGIN = 4  # Another order of summation may land this many spreads outside those seen.
MASK = "<varies>"

_FLOAT = re.compile(r"[-+]?(?:\d*\.\d+(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+)")


class Rounding:
    """The numbers that depend on the order of a floating-point reduction."""

    def __init__(self, runs: Sequence[Lines]):
        seen: dict[tuple[Shape, int, int], list[str]] = defaultdict(list)
        for lines in runs:
            for shape, occurrence, numbers in _number_lines(lines):
                for column, number in enumerate(numbers):
                    seen[shape, occurrence, column].append(number)
        self._bands: dict[tuple[Shape, int, int], tuple[float, float, str]] = {}
        for place, numbers in seen.items():
            if len(set(numbers)) > 1 and any(map(_FLOAT.fullmatch, numbers)):
                values = [float(n) for n in numbers if n[-1].isdigit() and "x" not in n]
                low, high = min(values), max(values)
                if len(values) == len(numbers) and high - low <= ROUNDING_SPREAD * abs(high):
                    margin = ROUNDING_MARGIN * (high - low)
                    self._bands[place] = (low - margin, high + margin, f"~{numbers[0]}")

    def apply(self, lines: Lines) -> list[str]:
        """Write each such number alike, if it is within its band."""
        if not self._bands:
            return list(lines)
        rounded = []
        for line, (shape, occurrence, numbers) in zip(lines, _number_lines(lines), strict=True):
            written = list(numbers)
            for column, number in enumerate(numbers):
                band = self._bands.get((shape, occurrence, column))
                if band and "x" not in number and band[0] <= float(number) <= band[1]:
                    written[column] = band[2]
            rounded.append(line if written == numbers else _join(shape, written))
        return rounded


class Pattern:
    """What all of one build's runs at a thread count have in common."""

    def __init__(self, runs: Sequence[Lines], mode: Mode, at_any_count: Sequence[Lines] = ()):
        self._mode = mode
        self._original = runs[0]
        self._rounding = Rounding([*runs, *at_any_count] if mode.name != "numeric" else [])
        runs = [self._settle(lines) for lines in runs]
        self._stable: Counter[str] = reduce(and_, map(Counter, runs))
        rests = [list((Counter(lines) - self._stable).elements()) for lines in runs]
        self._characters = _common(Counter("".join(rest)) for rest in rests)
        self._learn_masks(rests)
        masked, free = zip(*map(self._mask, runs), strict=True)
        self._masked = masked[0]
        self._free_count = _common(map(len, free))
        self._free_shapes = {split_numbers(line)[0] for lines in free for _, line in lines}
        self._spans = _find_unordered([[line for _, line in lines] for lines in masked])
        self._changed = [new != old for new, old in zip(runs[0], self._original, strict=True)]

    def find_difference(self, lines: Lines) -> Difference | None:
        settled = self._settle(lines)
        masked, free = self._mask(settled)
        wanted, found = self._arrange(self._masked), self._arrange(masked)
        difference = find_difference([t for _, t in wanted], [t for _, t in found], self._mode)
        if difference:
            if difference.line is None or difference.found is None:
                return Difference(None, difference.expected, None)
            index = found[difference.line - 1][0]
            return Difference(index + 1, difference.expected, lines[index])
        if self._free_count is None:
            strange = (i for i, line in free if split_numbers(line)[0] not in self._free_shapes)
            return next((Difference(i + 1, None, lines[i]) for i in strange), None)
        rest = (Counter(settled) - self._stable).elements()
        reshuffled = self._characters is None or Counter("".join(rest)) == self._characters
        if len(free) == self._free_count and reshuffled:
            return None
        return find_unmatched(self._original, lines)

    def describe(self) -> list[str]:
        """Say which lines of the first run are unstable."""
        kept = {index for index, line in self._masked if MASK not in line}
        varying = [i for i, changed in enumerate(self._changed) if changed or i not in kept]
        moving = [self._masked[i][0] for start, end in self._spans for i in range(start, end)]
        kinds = {"from run to run": varying, "in order": moving}
        return [
            f"{_name_lines(indices)} {how}, such as {self._original[indices[0]][:80]!r}"
            for how, indices in kinds.items()
            if indices
        ]

    def _settle(self, lines: Lines) -> list[str]:
        """Remove the differences that are only rounding."""
        if self._mode.name != "numeric":
            return self._rounding.apply(lines)
        places = _number_lines(self._original)
        first = {place[:2]: line for place, line in zip(places, self._original, strict=True)}
        settled = []
        for line, (shape, occurrence, _) in zip(lines, _number_lines(lines), strict=True):
            twin = first.get((shape, occurrence), line)
            settled.append(twin if twin != line and are_close(twin, line, self._mode) else line)
        return settled

    def _learn_masks(self, rests: Sequence[Lines]) -> None:
        """For each shape of unstable line, keep the columns that are together alike in all runs."""
        rows: dict[Shape, list[list[list[str]]]] = defaultdict(lambda: [[] for _ in rests])
        for run, rest in enumerate(rests):
            for shape, numbers in map(split_numbers, rest):
                rows[shape][run].append(numbers)
        self._kept_columns: dict[Shape, list[int]] = {}
        self._shapes_with_nan: set[Shape] = set()
        for shape, tables in rows.items():
            if _common(map(len, tables)) is None:
                continue
            kept: list[int] = []
            keys: list[list[int]] = [[0] * len(table) for table in tables]
            for column in range(len(shape) - 1):
                longer = [
                    [hash((key, row[column])) for key, row in zip(old, table, strict=True)]
                    for old, table in zip(keys, tables, strict=True)
                ]
                if _common(map(sorted, longer)) is not None:
                    kept.append(column)
                    keys = longer
            self._kept_columns[shape] = kept
            if any(is_nan(number) for table in tables for row in table for number in row):
                self._shapes_with_nan.add(shape)

    def _mask(self, lines: Lines) -> tuple[list[tuple[int, str]], list[tuple[int, str]]]:
        """Part lines, with their indices, into those that can be compared and the free ones."""
        stable = self._stable.copy()
        masked, free = [], []
        for index, line in enumerate(lines):
            if stable[line]:
                stable[line] -= 1
                masked.append((index, line))
                continue
            shape, numbers = split_numbers(line)
            if shape not in self._kept_columns:
                free.append((index, line))
                continue
            kept, nan_varies = set(self._kept_columns[shape]), shape in self._shapes_with_nan
            written = [
                number if column in kept or (is_nan(number) and not nan_varies) else MASK
                for column, number in enumerate(numbers)
            ]
            masked.append((index, _join(shape, written)))
        if stable.total():  # A stable line is missing, so show what stands in its place.
            return sorted([*masked, *free]), []
        return masked, free

    def _arrange(self, lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
        arranged = list(lines)
        for start, end in self._spans:
            arranged[start:end] = sorted(arranged[start:end], key=lambda line: line[1])
        return arranged


def _find_unordered(runs: Sequence[Lines]) -> list[tuple[int, int]]:
    """The stretches in which lines change places. Every run holds the same lines."""
    sums = [accumulate(map(hash, lines), initial=0) for lines in runs]
    cuts = [i for i, column in enumerate(zip(*sums, strict=False)) if len(set(column)) == 1]
    return [(start, end) for start, end in pairwise(cuts) if end - start > 1]


def _number_lines(lines: Lines) -> Iterator[tuple[Shape, int, list[str]]]:
    """Each line's shape, how many lines of that shape precede it, and its numbers."""
    earlier: Counter[Shape] = Counter()
    for shape, numbers in map(split_numbers, lines):
        yield shape, earlier[shape], numbers
        earlier[shape] += 1


def _join(shape: Shape, numbers: Sequence[str]) -> str:
    parts = [part for pair in zip(shape, [*numbers, ""], strict=True) for part in pair]
    return " ".join(filter(None, parts))


def _common(values: Iterable[Value]) -> Value | None:
    first, *rest = values
    return first if all(value == first for value in rest) else None


def _name_lines(indices: Sequence[int]) -> str:
    if len(indices) == 1:
        return f"line {indices[0] + 1} varies"
    if len(indices) <= 6:
        return f"lines {', '.join(str(index + 1) for index in indices)} vary"
    return f"{len(indices)} of lines {indices[0] + 1} to {indices[-1] + 1} vary"
