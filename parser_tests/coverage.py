"""Count the cases of each directive and clause of the specification."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from layers.cases import Case, DirectiveCase
from layers.openmp.directives import read_directive
from layers.openmp.features import list_features
from layers.openmp.specification import CLAUSES, DIRECTIVES


class CoverageRow(Struct, frozen=True):
    kind: Literal["directive", "clause"]
    name: str
    openmp: str  # The version that added it.
    valid: int
    invalid: int


def count_coverage(cases: Iterable[Case]) -> list[CoverageRow]:
    """A row for every directive, then for every clause. A compound case counts for each leaf."""
    counts = {True: Counter[str](), False: Counter[str]()}
    for case in cases:
        if isinstance(case, DirectiveCase):
            counts[case.valid].update(list_features(read_directive(case.text)))
    valid, invalid = counts[True], counts[False]
    directives = [
        CoverageRow("directive", name, version, valid[name], invalid[name])
        for name, version in sorted(DIRECTIVES.items())
    ]
    return directives + [
        CoverageRow("clause", name, version, valid[f"{name}()"], invalid[f"{name}()"])
        for name, version in sorted(CLAUSES.items())
    ]
