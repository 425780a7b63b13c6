"""One construct under review: what the compiler states of it, and what the checks conclude."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from layers.evidence.facts import Basis, ConstructFacts, Schedule
from layers.results import Finding
from layers.source.directives import tokenise
from layers.source.lists import find_base
from layers.source.matching import Part
from layers.source.model import Construct, Variable
from layers.source.sharing import Rules

_GROUP_STARTS = ("teams", "parallel", "taskloop")


class Review:
    def __init__(
        self, construct: Construct, parts: Sequence[Part[ConstructFacts]], hidden: frozenset[Basis]
    ):
        self.construct = construct
        self.leaves = construct.directive.leaves
        self.rules = Rules(construct)
        self.parts = parts
        self.findings: list[Finding] = []
        self.notes: dict[str, None] = {}
        self.excused: set[Basis] = set()
        self.faulty: set[str] = set()  # Variables that have a finding, and need no second one.
        self.compared = False
        self._hidden = hidden
        self._stated = {part.leaves: _index_attributes(part.report) for part in parts}

    def find_group(self, leaf: int) -> range:
        """The leaves that run on the same threads as this one, such as `parallel` and `for`.

        A private copy does the same job on any of them, so compilers place clauses freely there.
        """
        starts = [i for i, name in enumerate(self.leaves) if name in _GROUP_STARTS or i == 0]
        starts += [1] if self.leaves[0] == "target" else []
        first = max(start for start in starts if start <= leaf)
        return range(first, min((s for s in starts if s > leaf), default=len(self.leaves)))

    def list_stated(self, part: Part[ConstructFacts]) -> dict[str, set[str]]:
        return self._stated[part.leaves]

    def find_stated(self, name: str, leaves: Iterable[int]) -> set[str]:
        chosen = set(leaves)
        parts = (stated for own, stated in self._stated.items() if chosen.intersection(own))
        return {attribute for stated in parts for attribute in stated.get(name, ())}

    def find_schedule(self) -> Schedule | None:
        return next((part.report.schedule for part in self.parts if part.report.schedule), None)

    def find_outer(self, name: str) -> Variable | None:
        listed = (variable for variable in self.rules.list_variables() if variable.name == name)
        return self.construct.visible.get(name) or next(listed, None)

    def find_inner(self, name: str) -> list[Variable]:
        declared = (variable for inner in self.construct.walk() for variable in inner.declared)
        return [variable for variable in declared if variable.name == name]

    def excuses(self, basis: Basis | None) -> bool:
        """Whether the compiler can't show such facts. The verdict then says so."""
        if basis in self._hidden:
            self.excused.add(basis)
        return basis in self._hidden

    def note(self, text: str) -> None:
        self.notes[text] = None

    def report(
        self, code: str, message: str, expected: str, found: str, line: int | None = None
    ) -> None:
        file, line = self.construct.file, line or self.construct.line
        self.findings.append(Finding(code, message, file, line, expected=expected, found=found))


def describe(attributes: Iterable[str]) -> str:
    return " and ".join(sorted(attributes)) or "nothing"


def _index_attributes(facts: ConstructFacts) -> dict[str, set[str]]:
    stated: dict[str, set[str]] = {}
    for fact in facts.variables:
        stated.setdefault(find_base(tokenise(fact.name)) or fact.name, set()).add(fact.attribute)
    return stated
