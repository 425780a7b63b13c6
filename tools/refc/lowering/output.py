"""Hold what the parts of one translation share: names, and text outside any construct."""

from __future__ import annotations

import os
from collections import Counter
from pathlib import Path

from refc.diagnostics import Reporter
from refc.tree import Leaf, Unit


class Output:
    def __init__(self, unit: Unit):
        self.unit = unit
        self.stem = Path(unit.path).stem
        self.errors = Reporter()
        self.top: list[str] = []  # After `#include "rex_kmp.h"`.
        self.bottom: list[str] = []  # At the end of the host file.
        self.outlined: list[str] = []  # After the function that is being printed.
        self._counts: Counter[str] = Counter()
        self._regions = 0

    def declare_once(self, declaration: str) -> None:
        if declaration not in self.top:
            self.top.append(declaration)

    def make_name(self, hint: str) -> str:
        self._counts[hint] += 1
        return f"__{hint}_{self._counts[hint]}"

    def name_region(self, leaf: Leaf) -> str:
        """Make a new name of the form `OUT__<counter>__<hash>__<function>__<line>__`."""
        self._regions += 1
        digest = sum(os.fsencode(self.unit.path))
        name = leaf.construct.function_name
        return f"OUT__{self._regions}__{digest}__{name}__{leaf.token.lineno}__"
