"""Give a loop construct of C or C++ the counters of the loops that it takes."""

from __future__ import annotations

from collections.abc import Iterable

from layers.openmp.associations import LOOP_LEAVES, count_loops
from layers.openmp.constructs import Construct, Variable


def assign_counters(construct: Construct, nest: Iterable[Variable | Construct]) -> None:
    """Record the counters that a construct takes, or may take.

    `nest` has the counters of its loops and the directives between them, outermost first.
    """
    is_loop = not LOOP_LEAVES.isdisjoint(construct.directive.leaves)
    count = count_loops(construct.directive) if is_loop else None
    for level in nest:
        if isinstance(level, Construct):
            count = None  # A transformation makes loops of its own.
        elif count is None:
            construct.possible_loop_variables.append(level)
        else:
            construct.loop_variables.append(level)
            if (count := count - 1) <= 0:
                return
