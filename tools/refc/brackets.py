"""Match brackets in a sequence of tokens, each given as its text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import accumulate

MAX_DEPTH = 256  # As in Clang.
CLOSER_OF = {"(": ")", "[": "]", "{": "}", "<:": ":>", "<%": "%>"}

_DEPTH_CHANGES = dict.fromkeys(CLOSER_OF, 1) | dict.fromkeys(CLOSER_OF.values(), -1)


def track_depth(texts: Iterable[str]) -> Iterator[int]:
    """Yield how many brackets are open after each token."""
    return accumulate(_DEPTH_CHANGES.get(text, 0) for text in texts)


def measure_depth(texts: Iterable[str]) -> int:
    """Count the brackets that these tokens leave open."""
    return sum(_DEPTH_CHANGES.get(text, 0) for text in texts)


def match_bracket(texts: Iterable[str]) -> int | None:
    """Find the index of the token that closes the first. One that is no bracket closes itself."""
    return next((index for index, depth in enumerate(track_depth(texts)) if depth <= 0), None)
