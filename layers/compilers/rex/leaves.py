"""Line up two lists of directives that may cut compound ones in different places."""

from __future__ import annotations

import difflib
from collections.abc import Iterable

from layers.programs.matching import read_leaves


def align_leaves(names: Iterable[str], others: Iterable[str]) -> dict[int, int]:
    """For each index into `names`, the index into `others` of the directive that has its leaves."""
    ours, theirs = (
        [(leaf, index) for index, name in enumerate(side) for leaf in read_leaves(name)]
        for side in (names, others)
    )
    leaves = [leaf for leaf, _ in ours], [leaf for leaf, _ in theirs]
    return {
        ours[block.a + offset][1]: theirs[block.b + offset][1]
        for block in difflib.SequenceMatcher(None, *leaves, autojunk=False).get_matching_blocks()
        for offset in range(block.size)
    }
