"""One construct under review: what the compiler states of it, and what the checks conclude."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from layers.evidence.facts import Basis, ConstructFacts, Schedule
from layers.openmp.constructs import Construct, Variable
from layers.openmp.directives import Directive, read_directive, tokenise
from layers.openmp.entries import Role
from layers.openmp.expectations import Expectation
from layers.openmp.lists import ListItem, find_key, read_list
from layers.openmp.sharing import find_rules
from layers.openmp.specification import list_directives
from layers.programs.matching import Part
from layers.results import Finding

Stated = dict[str, set[str]]  # The attributes of each name.

_GROUP_STARTS = list_directives(Role.TEAM | Role.TASK)


class ConstructReview:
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
        # Each holds names of variables, and words for other facts. Unchecked wins over checked.
        self.checked: set[str] = set()
        self.unchecked: set[str] = set()
        unshown = [part.report.hidden for part in parts]
        self._hidden = hidden | frozenset.intersection(*unshown) if unshown else hidden
        self.stated: dict[range, Stated] = {part.leaves: {} for part in parts}  # By their leaves.
        for part in parts:
            for leaves, name, attribute in self._place_facts(part):
                self.stated.setdefault(leaves, {}).setdefault(name, set()).add(attribute)

    @cached_property
    def printed(self) -> list[Directive]:
        """Its parts after analysis, if the compiler prints them all."""
        texts = [part.report.printed or "" for part in self.parts]
        return list(map(read_directive, texts)) if all(texts) else []

    def name_base(self, item: Sequence[str]) -> str:
        """The name of the variable that a list item is part of, even if `use` renames it."""
        key = find_key(item) or ""
        variable = self.construct.visible.get(key) if self.construct.directive.fortran else None
        return variable.name if variable else key.rpartition(":")[2]

    def _place_facts(self, part: Part[ConstructFacts]) -> Iterator[tuple[range, str, str]]:
        """Give each fact its leaves: all of its part's, or those that `shared(teams: x)` names."""
        places: dict[tuple[str, str], list[range]] = defaultdict(list)
        printed = part.report.printed if len(part.leaves) > 1 else None
        for clause in read_directive(printed or "").clauses:
            for item in read_list(clause):
                named = [i for i in part.leaves if self.leaves[i] in item.modifiers]
                leaves = range(named[0], named[-1] + 1) if named else part.leaves
                places[self.name_base(item.tokens), clause.name].append(leaves)
        for fact in part.report.variables:
            for name in self._name_all(tokenise(fact.name)):
                for leaves in places.get((name, fact.attribute), [part.leaves]):
                    yield leaves, name, fact.attribute

    def _name_all(self, item: Sequence[str]) -> list[str]:
        """Name an item's variable, or each variable of a common block."""
        if item and item[0] == "/":
            members = self.construct.find_listed(ListItem(None, tuple(item), ()))
            return [member.name for member in members]
        return [self.name_base(item)]

    def find_group(self, leaf: int) -> range:
        """The leaves that run on the same threads as this one, such as `parallel` and `for`."""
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

    def find_stated(self, name: str, leaves: Iterable[int]) -> set[str]:
        chosen = set(leaves)
        parts = (stated for own, stated in self.stated.items() if chosen.intersection(own))
        return {attribute for stated in parts for attribute in stated.get(name, ())}

    def find_implied(self, name: str) -> str | None:
        """What the compiler's silence means for a name, unless namesakes leave that open."""
        facts = (fact for part in self.parts for fact in part.report.implied)
        attributes = {fact.attribute for fact in facts if self.name_base((fact.name,)) == name}
        return attributes.pop() if len(attributes) == 1 else None

    def find_schedule(self) -> Schedule | None:
        return next((part.report.schedule for part in self.parts if part.report.schedule), None)

    def find_outer(self, name: str) -> list[Variable]:
        """The variables from outside that have a name. In C++, `a::x` and `b::x` are both `x`."""
        return self._used.get(name) or list(filter(None, [self.construct.visible.get(name)]))

    def find_inner(self, name: str) -> list[Variable]:
        return self._declared.get(name, [])

    @cached_property
    def _used(self) -> dict[str, list[Variable]]:
        return _index_by_name(self.rules.list_variables())

    @cached_property
    def _declared(self) -> dict[str, list[Variable]]:
        return _index_by_name(found for inner in self.construct.walk() for found in inner.declared)

    def excuses(self, basis: Basis | None) -> bool:
        """Whether the compiler can't show such facts. The verdict then says so."""
        if basis in self._hidden:
            self.excused.add(basis)
        return basis in self._hidden

    def leave_unchecked(self, fact: str, note: str) -> None:
        self.unchecked.add(fact)
        self.note(note)

    def note(self, text: str) -> None:
        self.notes[text] = None

    def report(
        self,
        code: str,
        message: str,
        expected: str,
        found: str,
        *,
        line: int | None = None,
        clause: str | None = None,
    ) -> None:
        construct = self.construct
        finding = Finding(
            code,
            message,
            construct.file,
            line or construct.line,
            expected=expected,
            found=found,
            construct=construct.directive.name,
            clause=clause,
        )
        self.findings.append(finding)


def describe(attributes: Iterable[str]) -> str:
    return " and ".join(sorted(attributes)) or "nothing"


def _index_by_name(variables: Iterable[Variable]) -> dict[str, list[Variable]]:
    index: dict[str, list[Variable]] = {}
    for variable in variables:
        index.setdefault(variable.name, []).append(variable)
    return index
