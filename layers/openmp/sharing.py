"""The specification's rules for data-sharing and data-mapping attributes, leaf by leaf.

Section numbers are those of OpenMP 5.2: 5.1.1 gives the attributes, 5.8.1 the implicit maps, and
17.2 the leaves that a compound directive's clauses apply to.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace

from layers.evidence.facts import ATTRIBUTES, Basis
from layers.openmp.associations import LOOP_LEAVES
from layers.openmp.constructs import Construct, Variable
from layers.openmp.directives import split_tokens
from layers.openmp.lists import ListItem, read_list
from layers.openmp.specification import DEFAULT_MAP_TYPES

ANYTHING = frozenset(ATTRIBUTES)
UNLISTED = "unlisted"  # In place of an attribute: `default(none)` or the like forbids the use.

_MAPS = frozenset(attribute for attribute in ATTRIBUTES if attribute.startswith("map:"))
_PRIVATE_COPIES = {"private", "firstprivate", "lastprivate", "linear", "reduction", "in_reduction"}
_COUNTER_COPIES = frozenset({"private", "firstprivate", "lastprivate", "linear"})
_TASKS = {"task", "taskloop"}
_TEAMS = {"parallel", "teams"}
_WORKSHARING = {"for", "do", "sections"}
_CATEGORIES = {"array": "aggregate", "struct": "aggregate"}
# The leaves on which each clause gives its list items an attribute.
_CLAUSE_LEAVES = {
    "shared": {*_TEAMS, *_TASKS},
    "private": {*_TEAMS, *_TASKS, *LOOP_LEAVES, "target", "sections", "single", "scope"},
    "firstprivate": {*_TEAMS, *_TASKS, *_WORKSHARING, "target", "distribute", "single", "scope"},
    "lastprivate": {*LOOP_LEAVES, "sections"},
    "linear": {"for", "do", "simd"},
    "reduction": {*_TEAMS, *_WORKSHARING, "simd", "loop", "taskloop", "scope"},
    "in_reduction": {*_TASKS, "target"},
    "task_reduction": {"taskgroup"},
    "is_device_ptr": {"target", "dispatch"},
    "has_device_addr": {"target", "dispatch"},
    "map": {"target", "target data", *DEFAULT_MAP_TYPES},
}


@dataclass(frozen=True)
class Expectation:
    """An attribute that one leaf construct gives one variable."""

    variable: Variable
    attribute: str | None  # One of `ATTRIBUTES`, or `UNLISTED`. None if it has none, or unknown.
    basis: Basis | None
    reason: str  # Completes "because".
    required: bool = True  # False if a compiler may leave it unsaid, or not pass it to a kernel.
    equivalents: frozenset[str] = frozenset()  # What a compiler may state in its place.
    companions: frozenset[str] = frozenset()  # What a compiler may state beside it.

    @property
    def accepted(self) -> frozenset[str]:
        return self.equivalents | {self.attribute} if self.attribute else self.equivalents

    @property
    def is_unknown(self) -> bool:
        return self.attribute is None and self.equivalents == ANYTHING


def expect_attributes(construct: Construct, leaf: int = 0) -> list[Expectation]:
    """What a leaf, given by its index, does with each outer variable that it lists or uses.

    For the maps of a target region, ask for its first leaf.
    """
    rules = find_rules(construct)
    return [found for variable in rules.list_variables() for found in rules.expect(variable, leaf)]


@functools.lru_cache(maxsize=4096)
def find_rules(construct: Construct) -> Rules:
    """The rules for a construct. They are kept, since inner and outer constructs ask each other."""
    return Rules(construct)


class Rules:
    """The rules, applied to one construct."""

    def __init__(self, construct: Construct):
        self._construct = construct
        self._leaves = construct.directive.leaves
        self._listed: dict[Variable, list[tuple[str, ListItem]]] = {}
        strangers: dict[str, Variable] = {}  # Members, and variables of system headers.
        for clause in construct.directive.clauses:
            for item in read_list(clause) if clause.name in _CLAUSE_LEAVES else ():
                if item.name:
                    variable = construct.visible.get(item.name)
                    variable = variable or strangers.setdefault(item.name, Variable(item.name))
                    self._listed.setdefault(variable, []).append((clause.name, item))
        self._references: dict[Variable, bool] | None = None
        self._expected: dict[tuple[Variable, int], list[Expectation]] = {}

    def list_variables(self) -> list[Variable]:
        """The variables from outside the construct that it lists or uses."""
        return list({**self._listed, **self.references})

    @property
    def references(self) -> dict[Variable, bool]:
        """The outer variables that its statement uses, and whether a compiler must see that."""
        if self._references is None:
            found = dict(self._construct.uses)
            for child in self._construct.children:
                for variable, certain in find_rules(child)._list_outward_references():
                    found[variable] = certain or found.get(variable, False)
            self._references = {
                variable: certain and variable not in self._construct.possible_loop_variables
                for variable, certain in found.items()
                if variable.owner is not self._construct
            }
        return self._references

    def expect(self, variable: Variable, leaf: int) -> list[Expectation]:
        """Never empty. Only clauses can give a variable more than one attribute."""
        if (variable, leaf) not in self._expected:
            self._expected[variable, leaf] = self._work_out(variable, leaf)
        return self._expected[variable, leaf]

    def _work_out(self, variable: Variable, leaf: int) -> list[Expectation]:
        if explicit := list(self._expect_explicit(variable, leaf)):
            return explicit
        implicit = self._expect_implicit(variable, leaf)
        clauses = self._find_clauses(variable)
        is_mapped = implicit.basis is Basis.IMPLICIT_MAP and "private" not in clauses
        if clauses - {"shared"} and not is_mapped:
            # 17.2 gives the clause to other leaves, but compilers place it in several ways.
            implicit = replace(implicit, required=False)
        return [replace(implicit, companions=implicit.companions | clauses & _PRIVATE_COPIES)]

    def expect_inner(self, variable: Variable) -> Expectation:
        """For a variable that is declared inside the construct, on any leaf."""
        if variable.static:
            others = frozenset({"threadprivate"} if variable.threadprivate else ())
            others |= _MAPS | {"firstprivate"} if self._construct.is_target_region else set()
            reason = "it is static, and declared inside the construct"
            return Expectation(variable, "shared", None, reason, False, others)
        counts = variable in (
            *self._construct.loop_variables,
            *self._construct.possible_loop_variables,
        )
        others = frozenset({"linear", "lastprivate"} if counts else ())
        reason = "it is declared inside the construct"
        return Expectation(variable, "private", None, reason, False, others)

    def _find_clauses(self, variable: Variable) -> set[str]:
        return {clause for clause, _ in self._listed.get(variable, ())}

    def _names(self, variable: Variable, *clauses: str) -> bool:
        written = (c for c in self._construct.directive.clauses if c.name in clauses)
        return any(variable.name in (clause.tokens or ()) for clause in written)

    def _list_outward_references(self) -> Iterator[tuple[Variable, bool]]:
        """A private copy hides its uses from enclosing constructs. A copied value doesn't."""
        for variable in self.list_variables():
            clauses = self._find_clauses(variable)
            hidden = "private" in clauses or variable in self._construct.loop_variables
            copied = not clauses.isdisjoint(_PRIVATE_COPIES - {"private"})
            used = self.references.get(variable, False) and not self._construct.doubt
            if "private" in (self._find_default(variable), self._find_defaultmap(variable)):
                hidden = not clauses
            yield variable, used and (copied or not hidden)

    # Explicit attributes

    def _expect_explicit(self, variable: Variable, leaf: int) -> Iterator[Expectation]:
        clauses = self._find_clauses(variable)
        for clause, item in self._listed.get(variable, ()):
            if not self._applies(clause, item, clauses, leaf):
                continue
            attribute, companions = clause, frozenset[str]()
            if clause == "map":
                attribute = f"map:{self._find_map_type(item)}"
                if item.is_member:
                    companions = _MAPS | {"firstprivate"}
                elif not item.is_whole and variable.shape in ("pointer", "unknown"):
                    companions = frozenset({"firstprivate", "map:pointer", "map:alloc"})
            elif self._leaves[leaf] == "target":
                companions = (
                    _MAPS | {"firstprivate"} if clause not in _PRIVATE_COPIES else companions
                )
                companions |= {"map:tofrom"} if clause == "in_reduction" else set()
            elif clause.endswith("reduction") and not item.is_whole:
                companions = frozenset({"shared", "firstprivate"})  # For the rest, or the pointer.
            if clause == "in_reduction" and "simd" in self._leaves:
                companions |= {"reduction"}  # The lanes of a task need copies of their own.
            if variable in self._construct.loop_variables:
                companions |= {"private", "lastprivate", "linear"}
            if self._leaves[leaf] in {*_TEAMS, *_TASKS} and clause in ("lastprivate", "reduction"):
                companions |= {"shared"}  # The original, which gets the result.
            reason, required = f"the {clause} clause lists it", self._matters(variable, clause)
            merged = self._find_merged_map(variable) if clause == "map" else frozenset()
            yield Expectation(
                variable, attribute, Basis.CLAUSE, reason, required, merged, companions
            )

    def _matters(self, variable: Variable, clause: str) -> bool:
        """A compiler may drop a clause's item that the construct never uses."""
        if self._construct.directive.fortran:
            return True
        if variable is not self._construct.visible.get(variable.name):
            return False
        moves_data = clause == "map" and not self._construct.is_target_region
        return moves_data or self.references.get(variable, False)

    def _find_merged_map(self, variable: Variable) -> frozenset[str]:
        """What `map(to: a) map(from: a)` and the like may be merged into."""
        items = (item for clause, item in self._listed[variable] if clause == "map")
        types = {self._find_map_type(item) for item in items if item.is_whole}
        if {"to", "from"} <= types:
            return frozenset({"map:tofrom"})
        return frozenset(f"map:{kind}" for kind in types - {"alloc"} if len(types) > 1)

    def _applies(self, clause: str, item: ListItem, clauses: set[str], leaf: int) -> bool:
        name = self._leaves[leaf]
        takers = [taker for taker in self._leaves if taker in _CLAUSE_LEAVES[clause]]
        if name not in takers:
            return False
        if named := set(item.modifiers) & set(takers) - {"task"}:
            return name in named
        if clause in ("private", "linear"):
            return name == takers[-1]
        if clause == "firstprivate" and name == "target":
            return clauses.isdisjoint({"map", "lastprivate"})
        if clause == "firstprivate" and name == "teams":
            return "distribute" not in takers
        if clause in ("firstprivate", "reduction") and name == "parallel":
            return name == takers[-1]
        return not (clause == "reduction" and name == "teams" and "loop" in takers)

    def _find_map_type(self, item: ListItem) -> str:
        written = (word for word in item.modifiers if f"map:{word}" in _MAPS)
        default = "alloc" if "storage" in item.modifiers else DEFAULT_MAP_TYPES.get(self._leaves[0])
        return next(written, default or "tofrom")

    # Predetermined and implicit attributes

    def _expect_implicit(self, variable: Variable, leaf: int) -> Expectation:
        construct, name = self._construct, self._leaves[leaf]
        if variable in construct.loop_variables:
            return self._expect_counter(variable, leaf)
        if construct.doubt:
            return _unknown(variable, construct.doubt)
        if variable in construct.inner_counters:
            return self._expect_fortran_counter(variable, leaf)
        if variable in construct.possible_loop_variables:
            return _unknown(variable, "it may be the variable of an associated loop")
        if name == "task" and self._names(variable, "detach"):
            reason = "it is the event of a detach clause"
            return Expectation(variable, "firstprivate", Basis.IMPLICIT_PRIVATE, reason, False)
        if self._names(variable, "uses_allocators"):
            return _unknown(variable, "compilers differ on allocators and their traits")
        if variable.threadprivate and name == "target":
            return _unknown(variable, "it is threadprivate, and in a target region")
        if variable.threadprivate:
            found = Expectation(variable, "threadprivate", Basis.THREADPRIVATE, "it is declared so")
            is_demanded = name in _TEAMS | _TASKS and not variable.thread_local
            found = replace(found, required=is_demanded)
        elif name == "target":
            found = self._expect_map(variable)
        elif name in _TEAMS | _TASKS:
            found = self._expect_sharing(variable, leaf)
        else:
            outer = self._find_outer(variable, leaf)
            if outer and outer[0].is_unknown:
                return outer[0]
            inherited = {a for expectation in outer for a in expectation.accepted} | {"shared"}
            inherited |= set() if outer or variable.static else {"private"}
            reason = f"'{name}' only inherits it"
            return Expectation(variable, None, None, reason, False, frozenset(inherited))
        # Compilers fold constants, and so never see them used.
        folded = variable.const and variable.shape not in ("array", "struct", "pointer")
        certain = self.references.get(variable, False) and not folded
        if name == "target" and self._find_default(variable) == "private":
            certain &= bool(self._find_clauses(variable))  # An inner leaf's copy hides its uses.
        if name == "taskloop" and not certain:  # Bounds may be copied before the tasks exist.
            found = replace(found, equivalents=found.equivalents | {"firstprivate"})
        return replace(found, required=found.required and certain)

    def _expect_counter(self, variable: Variable, leaf: int) -> Expectation:
        name = self._leaves[leaf]
        reason = "it is the variable of an associated loop"
        if name not in LOOP_LEAVES:
            if name == "target" and self._find_clauses(variable) & {"lastprivate", "linear"}:
                return self._expect_map(variable)
            outer = frozenset({"shared"})
            if name in _TEAMS and "lastprivate" in self._find_clauses(variable):
                return Expectation(variable, "shared", None, "it gets the last value", False)
            if name == "target":  # `simd` and `loop` make it lastprivate, and so may map it.
                outer = self._expect_map(variable).accepted
                outer |= {"map:tofrom"} if self._leaves[-1] in ("simd", "loop") else set()
            return Expectation(variable, None, None, reason, False, _COUNTER_COPIES | outer)
        attribute, equivalents = "private", set()
        if name == "simd":  # OpenMP 6.0 makes the linear one lastprivate too.
            attribute = "linear" if len(self._construct.loop_variables) == 1 else "lastprivate"
            equivalents = {"lastprivate"}
        elif name == "loop":
            attribute, equivalents = "lastprivate", {"private", "linear"}
        elif "simd" in self._leaves:
            equivalents = {"lastprivate", "linear"}
        # The loops of outer leaves get counters of their own, which a compiler names as it likes.
        required = leaf == len(self._leaves) - 1
        # Tasks write the last value back to the original.
        original = frozenset({"shared"} if name == "taskloop" and equivalents else ())
        accepted = frozenset(equivalents)
        return Expectation(
            variable, attribute, Basis.LOOP_VARIABLE, reason, required, accepted, original
        )

    def _expect_fortran_counter(self, variable: Variable, leaf: int) -> Expectation:
        reason = "it is the variable of a sequential loop"
        privatisers = [i for i, name in enumerate(self._leaves) if name in _TEAMS | _TASKS]
        if variable in self._construct.sequential_counters and leaf == privatisers[-1]:
            return Expectation(variable, "private", Basis.LOOP_VARIABLE, reason)
        # Around the construct that makes it private, compilers give it what they find handy.
        handy = _COUNTER_COPIES | {"shared", "map:tofrom"}
        return Expectation(variable, None, None, reason, False, handy)

    def _expect_sharing(self, variable: Variable, leaf: int) -> Expectation:
        name, default = self._leaves[leaf], self._find_default(variable)
        shared = Basis.STATIC_SHARED if variable.static else Basis.IMPLICIT_SHARED
        if self._find_clauses(variable) - {"map", "is_device_ptr", "has_device_addr"}:
            return Expectation(variable, "shared", shared, "an inner leaf has its clause")
        if default == "?":
            return _unknown(variable, "its type is unknown")
        if variable.static and variable.owner and default:
            return _unknown(variable, "compilers differ on static variables under 'default'")
        if default == "none":
            return _unlisted(variable, "default(none)")
        if default:
            basis = shared if default == "shared" else Basis.IMPLICIT_PRIVATE
            return Expectation(variable, default, basis, f"of default({default})")
        if name in _TEAMS:
            return Expectation(variable, "shared", shared, f"'{name}' shares what no clause lists")
        is_shared = self._is_shared_by_team(variable, leaf)
        if is_shared is None:
            reason = "compilers differ on whether the team shares it"
            either = frozenset({"shared", "firstprivate"})
            return Expectation(variable, None, None, reason, False, either)
        if is_shared:
            return Expectation(variable, "shared", shared, "the whole team shares it")
        reason = "it isn't shared by the whole team"
        return Expectation(variable, "firstprivate", Basis.IMPLICIT_PRIVATE, reason)

    def _walk_outwards(self, variable: Variable, leaf: int) -> Iterator[tuple[Rules, int]]:
        """The leaves around a leaf that the variable comes through, innermost first."""
        yield from ((self, index) for index in reversed(range(leaf)))
        parent = self._construct.parent
        if parent and variable.owner is not parent:
            yield from find_rules(parent)._walk_outwards(variable, len(parent.directive.leaves))

    def _find_outer(self, variable: Variable, leaf: int) -> list[Expectation]:
        for rules, index in self._walk_outwards(variable, leaf):
            return rules.expect(variable, index)
        return []

    def _is_shared_by_team(self, variable: Variable, leaf: int) -> bool | None:
        for rules, index in self._walk_outwards(variable, leaf):
            name = rules._leaves[index]
            expectations = rules.expect(variable, index)
            attributes = {expectation.attribute for expectation in expectations}
            if attributes & _PRIVATE_COPIES or (
                name in _TEAMS and variable in rules._construct.loop_variables
            ):
                return False
            if name == "target" or any(expectation.is_unknown for expectation in expectations):
                return None
            if rules._names(variable, "use_device_ptr", "use_device_addr"):
                return None
            if name in _TEAMS:
                return True
            if name in _TASKS and "shared" not in attributes:
                return None
        return None if variable.may_be_automatic else variable.static

    def _expect_map(self, variable: Variable) -> Expectation:
        def mapped(attribute: str, reason: str, *equivalents: str) -> Expectation:
            if attribute == "map:tofrom" and variable.const:
                equivalents += ("map:to",)  # Nothing can be copied back to it.
            basis = Basis.IMPLICIT_MAP if attribute in _MAPS else Basis.IMPLICIT_PRIVATE
            return Expectation(variable, attribute, basis, reason, True, frozenset(equivalents))

        if variable.declare_target == "enter":
            reason = "it is a declare target variable"
            return Expectation(variable, None, None, reason, False, frozenset({"map:tofrom"}))
        for clause, item in self._listed.get(variable, ()):
            if clause in ("reduction", "lastprivate", "linear"):
                found = mapped("map:tofrom", f"a combined target construct lists it in {clause}")
                pointers = frozenset(() if item.is_whole else ("map:pointer", "firstprivate"))
                return replace(found, companions=pointers)
        if variable.declare_target == "link":
            return mapped("map:tofrom", "a link clause lists it")
        behaviour = self._find_defaultmap(variable)
        if behaviour == "none":
            return _unlisted(variable, "defaultmap(none)")
        if behaviour in ("firstprivate", "private"):
            return mapped(behaviour, f"of defaultmap({behaviour})")
        if behaviour in ("present", "storage"):  # 5.1 says alloc for present, and 6.0 storage.
            section = ("map:pointer",) if variable.shape == "pointer" else ()
            return mapped("map:alloc", f"of defaultmap({behaviour})", "map:tofrom", *section)
        if f"map:{behaviour}" in _MAPS:
            return mapped(f"map:{behaviour}", f"of defaultmap({behaviour})")
        if variable.shape == "unknown" or behaviour not in (None, "default"):
            return _unknown(variable, "the checks can't tell the map of its type")
        if variable.shape == "scalar":
            return mapped("firstprivate", "it is a scalar that no clause maps")
        if variable.shape == "pointer":  # The base pointer of such a section is firstprivate.
            return mapped("map:pointer", "it is a pointer that no clause maps", "firstprivate")
        return mapped("map:tofrom", "it is an array or a struct that no clause maps")

    def _find_default(self, variable: Variable) -> str | None:
        return self._find_behaviour("default", variable)

    def _find_defaultmap(self, variable: Variable) -> str | None:
        return self._find_behaviour("defaultmap", variable)

    def _find_behaviour(self, clause_name: str, variable: Variable) -> str | None:
        """What the clause for the variable's category says, or `?` if that is unknown."""
        for clause in self._construct.directive.find_all(clause_name):
            behaviour, *category = ("".join(p) for p in split_tokens(clause.tokens or (), ":"))
            if category in ([], ["all"], [_CATEGORIES.get(variable.shape, variable.shape)]):
                return behaviour
            if variable.shape == "unknown":
                return "?"
        return None


def _unknown(variable: Variable, reason: str) -> Expectation:
    return Expectation(variable, None, None, reason, False, ANYTHING)


def _unlisted(variable: Variable, clause: str) -> Expectation:
    # Before OpenMP 4.0 a const variable was predetermined shared, and compilers still differ.
    return Expectation(variable, UNLISTED, None, clause, not variable.const, ANYTHING)
