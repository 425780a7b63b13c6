"""One construct under review: what the compiler states of it, and what the checks conclude."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from layers.evidence.facts import Basis, ConstructFacts, Schedule
from layers.openmp.directives import tokenise
from layers.openmp.lists import find_base
from layers.openmp.sharing import Expectation, find_rules
from layers.programs.matching import Part
from layers.programs.model import Construct, Variable
from layers.results import Finding

_GROUP_STARTS = ("teams", "parallel", "taskloop")


class Review:
    def __init__(
        self, construct: Construct, parts: Sequence[Part[ConstructFacts]], hidden: frozenset[Basis]
    ):
        self.construct = construct
        self.leaves = construct.directive.leaves
        self.rules = find_rules(construct)
        self.parts = parts
        self.findings: list[Finding] = []
        self.notes: dict[str, None] = {}
        self.excused: set[Basis] = set()
        self.faulty: set[str] = set()  # Variables that have a finding, and need no second one.
        self.deferred: set[str] = set()  # Variables whose attribute on `target` lowering shows.
        self.compared = False
        unshown = [part.report.hidden for part in parts]
        self._hidden = hidden | frozenset.intersection(*unshown) if unshown else hidden
        self._stated = {part.leaves: _index_attributes(part.report) for part in parts}

    def find_group(self, leaf: int) -> range:
        """The leaves that run on the same threads as this one, such as `parallel` and `for`.

        A private copy does the same job on any of them, so compilers place clauses freely there.
        """
        starts = [i for i, name in enumerate(self.leaves) if name in _GROUP_STARTS or i == 0]
        starts += [1] if self.leaves[0] == "target" else []
        first = max(start for start in starts if start <= leaf)
        return range(first, min((s for s in starts if s > leaf), default=len(self.leaves)))

    def find_groups(self, leaves: range) -> set[int]:
        return {member for leaf in leaves for member in self.find_group(leaf)}

    def is_passed_on(self, expectation: Expectation, leaf: int) -> bool:
        """Whether an inner leaf only shares what an outer leaf of the same report has.

        A compiler that keeps `target teams` whole gives such a variable one attribute, the outer.
        """
        is_inner = any(leaf in part.leaves[1:] for part in self.parts)
        is_implicit = expectation.basis is not Basis.CLAUSE
        return is_inner and is_implicit and expectation.attribute == "shared"

    def list_stated(self, part: Part[ConstructFacts]) -> dict[str, set[str]]:
        return self._stated[part.leaves]

    def find_stated(self, name: str, leaves: Iterable[int]) -> set[str]:
        chosen = set(leaves)
        parts = (stated for own, stated in self._stated.items() if chosen.intersection(own))
        return {attribute for stated in parts for attribute in stated.get(name, ())}

    def find_schedule(self) -> Schedule | None:
        return next((part.report.schedule for part in self.parts if part.report.schedule), None)

    def find_outer(self, name: str) -> Variable | None:
        return self._used.get(name) or self.construct.visible.get(name)

    def find_inner(self, name: str) -> list[Variable]:
        return self._declared.get(name, [])

    @cached_property
    def _used(self) -> dict[str, Variable]:
        return {variable.name: variable for variable in self.rules.list_variables()}

    @cached_property
    def _declared(self) -> dict[str, list[Variable]]:
        declared: dict[str, list[Variable]] = {}
        for inner in self.construct.walk():
            for variable in inner.declared:
                declared.setdefault(variable.name, []).append(variable)
        return declared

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
