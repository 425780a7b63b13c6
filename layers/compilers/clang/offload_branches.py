"""Work out under which conditions each block of a function runs, in the order of its text."""

from __future__ import annotations

import functools
import itertools
from collections import defaultdict
from collections.abc import Sequence

from layers.evidence.offload import Guard
from layers.evidence.values import ONE, Value, combine, missing, negate

MAX_PATHS = 16

Path = tuple[Guard, ...]  # The arms that are taken on one way from the entry.


class Branches:
    def __init__(self, loop_heads: set[str]):
        self._loop_heads = loop_heads
        self._edges: dict[str, dict[str, list[Path]]] = defaultdict(dict)  # By target, then source.
        self._serials = itertools.count(0, 2)  # The two arms of a branch get neighbours.
        self._block = ""
        self._paths: list[Path] = [()]

    @property
    def guards(self) -> Path:
        """Those of the current block."""
        common = _find_common(self._paths)
        condition = _describe(self._paths, len(common))
        return common if condition == ONE else (*common, Guard(-1, condition))

    def enter(self, block: str) -> None:
        self._block = block
        paths = _merge([path for paths in self._edges[block].values() for path in paths] or [()])
        self._paths = paths if len(paths) <= MAX_PATHS else [_find_common(paths)]

    def jump(self, targets: Sequence[str], condition: Value | None = None) -> None:
        """Leave the block. With a condition there are two targets, and the first is for true."""
        arms: list[Path] = [()] * len(targets)
        if condition and self._block not in self._loop_heads:
            serial = next(self._serials)
            arms = [(Guard(serial, condition),), (Guard(serial + 1, negate(condition)),)]
        for target, arm in zip(targets, arms, strict=False):
            self._edges[target][self._block] = [(*path, *arm) for path in self._paths]

    def choose(self, arrivals: dict[str, Value]) -> Value:
        """Return the value of a `phi`, given the value for each block that leads here."""
        edges = self._edges[self._block]
        if not arrivals or arrivals.keys() - edges.keys():
            return missing("a value that a loop changes")
        common = len(_find_common([path for block in arrivals for path in edges[block]]))
        *others, (_, value) = arrivals.items()
        for block, arriving in others:
            condition = _describe(edges[block], common)
            if condition == ONE:
                return missing("a value that depends on a loop or a switch")
            value = combine("?:", condition, arriving, value)
        return value


def _merge(paths: list[Path]) -> list[Path]:
    """Join two paths that differ only in the arm of their last branch, as long as any do."""
    by_serials = {tuple(guard.serial for guard in path): path for path in paths}
    waiting = sorted(by_serials, key=len)
    while waiting:
        serials = waiting.pop()
        twin = (*serials[:-1], serials[-1] ^ 1) if serials else None
        if twin is not None and serials in by_serials and twin in by_serials:
            del by_serials[twin]
            by_serials[serials[:-1]] = by_serials.pop(serials)[:-1]
            waiting.append(serials[:-1])
    return list(by_serials.values())


def _find_common(paths: Sequence[Path]) -> Path:
    columns = zip(*paths, strict=False)
    same = itertools.takewhile(lambda guards: len({g.serial for g in guards}) == 1, columns)
    return tuple(guards[0] for guards in same)


def _describe(paths: Sequence[Path], start: int) -> Value:
    """Return the condition that any of the paths is taken, from their guard `start` on."""
    terms = [[guard.condition or ONE for guard in path[start:]] for path in paths]
    if not all(terms):
        return ONE
    joined = (functools.reduce(functools.partial(combine, "&&"), term) for term in terms)
    return functools.reduce(functools.partial(combine, "||"), joined)
