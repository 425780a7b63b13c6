"""The specification's rules for data-sharing and data-mapping attributes, leaf by leaf.

Section numbers are those of OpenMP 5.2: 5.1.1 gives the attributes, 5.8.1 the implicit maps, and
17.2 the leaves that a compound directive's clauses apply to.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import replace

from layers.evidence.facts import Basis
from layers.openmp.associations import LOOP_LEAVES
from layers.openmp.constructs import Construct, Variable
from layers.openmp.entries import Role, Trait
from layers.openmp.expectations import (
    MAPS,
    UNLISTED,
    Expectation,
    expect_anything,
    expect_error,
    expect_one_of,
)
from layers.openmp.features import find_version
from layers.openmp.implicit_maps import (
    UNKNOWN_CATEGORY,
    expect_map,
    find_behaviour,
    list_map_companions,
)
from layers.openmp.lists import ListItem, find_map_type, read_list
from layers.openmp.specification import (
    ATTRIBUTE_CLAUSES,
    list_clauses,
    list_directives,
    list_takers,
)

__all__ = ["UNLISTED", "Expectation", "Rules", "expect_attributes", "find_rules"]

_PRIVATE_COPIES = list_clauses(Trait.PRIVATISES)
_COUNTER_COPIES = _PRIVATE_COPIES - list_clauses(Trait.REDUCES)
_TASKS = list_directives(Role.TASK)
_TEAMS = list_directives(Role.TEAM)
# The leaves on which each clause gives its list items an attribute.
_CLAUSE_LEAVES = {
    clause: list_takers(clause) - {"declare simd", "declare mapper"} for clause in ATTRIBUTE_CLAUSES
}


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
        self._strangers: dict[str, Variable] = {}  # Listed, but unknown to the reader.
        for clause in construct.directive.clauses:
            for item in read_list(clause) if clause.name in _CLAUSE_LEAVES else ():
                for variable in construct.find_listed(item) or self._find_strangers(item):
                    self._listed.setdefault(variable, []).append((clause.name, item))
        self._references: dict[Variable, bool] | None = None
        self._expected: dict[tuple[Variable, int], list[Expectation]] = {}

    def _find_strangers(self, item: ListItem) -> list[Variable]:
        name = (item.key or "").rpartition(":")[2]
        if not name.isidentifier():
            return []
        stranger = Variable(name, doubt="the checks can't find its declaration")
        return [self._strangers.setdefault(name, stranger)]

    def list_items(self, variable: Variable, clause: str) -> list[ListItem]:
        """The items of such clauses that are, or are part of, a variable."""
        return [item for name, item in self._listed.get(variable, ()) if name == clause]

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
        """List a variable's attributes on a leaf: one, or more if several clauses list it."""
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
        """The attribute, on any leaf, of a variable that is declared inside the construct."""
        if variable.doubt:
            return expect_anything(variable, variable.doubt)
        if variable.static:
            others = frozenset({"threadprivate"} if variable.threadprivate else ())
            others |= MAPS | {"firstprivate"} if self._construct.is_target_region else set()
            reason = "it is static, and declared inside the construct"
            return Expectation(variable, "shared", None, reason, required=False, equivalents=others)
        counts = variable in (
            *self._construct.loop_variables,
            *self._construct.possible_loop_variables,
        )
        others = frozenset({"linear", "lastprivate"} if counts else ())
        reason = "it is declared inside the construct"
        return Expectation(variable, "private", None, reason, required=False, equivalents=others)

    def _find_clauses(self, variable: Variable) -> set[str]:
        return {clause for clause, _ in self._listed.get(variable, ())}

    def _names(self, variable: Variable, *clauses: str) -> bool:
        written = (c for c in self._construct.directive.clauses if c.name in clauses)
        return any(variable.name in (clause.tokens or ()) for clause in written)

    def _is_only_an_operand(self, variable: Variable) -> bool:
        """Whether a clause reads it, as `allocate` reads an allocator, and nothing else uses it."""
        clauses = (clause.name for clause in self._construct.directive.clauses)
        return variable not in self.list_variables() and self._names(variable, *clauses)

    def _list_outward_references(self) -> Iterator[tuple[Variable, bool]]:
        """The uses that enclosing constructs see. A private copy hides one, unless it is filled."""
        for variable in self.list_variables():
            clauses = self._find_clauses(variable)
            hidden = "private" in clauses or variable in self._construct.loop_variables
            copied = not clauses.isdisjoint(_PRIVATE_COPIES - {"private"})
            used = self.references.get(variable, False) and not self._construct.doubt
            used &= not self._construct.is_apart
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
                attribute = f"map:{find_map_type(item, self._leaves[0])}"
                if item.is_member:
                    companions = MAPS | {"firstprivate"}
                elif not item.is_whole and variable.shape in ("pointer", "unknown"):
                    companions = frozenset({"firstprivate", "map:pointer", "map:alloc"})
                companions |= list_map_companions(variable)
            elif self._leaves[leaf] == "target":
                companions = (
                    MAPS | {"firstprivate"} if clause not in _PRIVATE_COPIES else companions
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
            is_array = variable.shape == "array" and (variable.indirection or variable.is_dummy)
            if clause == "has_device_addr" and is_array:
                merged |= {"firstprivate"}  # A copy of its descriptor holds the same address.
            yield Expectation(
                variable, attribute, Basis.CLAUSE, reason, required, merged, companions
            )

    def _matters(self, variable: Variable, clause: str) -> bool:
        """Whether a clause's item must be stated. A compiler may drop one that is never used."""
        if variable is self._strangers.get(variable.name):
            return False
        if self._construct.directive.fortran:
            return variable.block is None or self.references.get(variable, False)
        moves_data = clause == "map" and not self._construct.is_target_region
        return moves_data or self.references.get(variable, False)

    def _find_merged_map(self, variable: Variable) -> frozenset[str]:
        """What `map(to: a) map(from: a)` and the like may be merged into."""
        items = (item for clause, item in self._listed[variable] if clause == "map")
        types = {find_map_type(item, self._leaves[0]) for item in items if item.is_whole}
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

    # Predetermined and implicit attributes

    def _expect_implicit(self, variable: Variable, leaf: int) -> Expectation:
        construct, name = self._construct, self._leaves[leaf]
        if variable in construct.loop_variables:
            return self._expect_counter(variable, leaf)
        if construct.doubt:
            return expect_anything(variable, construct.doubt)
        if variable in construct.inner_counters:
            return self._expect_fortran_counter(variable, leaf)
        if variable.doubt:
            return expect_anything(variable, variable.doubt)
        if variable.name == "this" and variable.is_member and name != "target":
            return expect_one_of(variable, "it is only a pointer", ("shared", "firstprivate"))
        if variable in construct.possible_loop_variables:
            return expect_anything(variable, "it may be the variable of an associated loop")
        if name == "task" and self._names(variable, "detach"):
            reason = "it is the event of a detach clause"
            return Expectation(
                variable, "firstprivate", Basis.IMPLICIT_PRIVATE, reason, required=False
            )
        if self._names(variable, "uses_allocators"):
            return expect_anything(variable, "compilers differ on allocators and their traits")
        if variable.threadprivate and name == "target":
            return expect_anything(variable, "it is threadprivate, and in a target region")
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
            return expect_one_of(variable, reason, inherited)
        # Compilers fold constants, and so never see them used.
        folded = variable.const and variable.shape not in ("array", "struct", "pointer")
        # They reach a member through `this`, and a captured variable through its closure.
        is_indirect = variable.is_member or variable.is_captured
        certain = self.references.get(variable, False) and not folded and not is_indirect
        if name == "target" and self._find_default(variable) == "private":
            certain &= bool(self._find_clauses(variable))  # An inner leaf's copy hides its uses.
        # Bounds may be copied before the tasks exist, and so may what only a clause reads.
        if (name == "taskloop" and not certain) or self._is_only_an_operand(variable):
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
                return Expectation(
                    variable, "shared", None, "it gets the last value", required=False
                )
            if name == "target":  # `simd` and `loop` make it lastprivate, and so may map it.
                outer = self._expect_map(variable).accepted
                outer |= {"map:tofrom"} if self._leaves[-1] in ("simd", "loop") else set()
            return expect_one_of(variable, reason, _COUNTER_COPIES | outer)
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
        # OpenMP 5.2 added `teams` to this rule, and a compiler may follow an older version.
        is_ruled = self._leaves[leaf] != "teams" or find_version(self._construct.directive) >= "5.2"
        if variable in self._construct.sequential_counters and leaf == privatisers[-1] and is_ruled:
            return Expectation(variable, "private", Basis.LOOP_VARIABLE, reason)
        # Around the construct that makes it private, compilers give it what they find handy.
        handy = _COUNTER_COPIES | {"shared", "map:tofrom"}
        if variable.declare_target:
            handy |= self._expect_map(variable).accepted
        return expect_one_of(variable, reason, handy)

    def _expect_sharing(self, variable: Variable, leaf: int) -> Expectation:
        name, default = self._leaves[leaf], self._find_default(variable)
        shared = Basis.STATIC_SHARED if variable.static else Basis.IMPLICIT_SHARED
        if self._find_clauses(variable) - {"map", "is_device_ptr", "has_device_addr"}:
            return Expectation(variable, "shared", shared, "an inner leaf has its clause")
        if variable.is_assumed_size:  # A compiler may copy its address.
            reason, address = "it is an assumed-size array", frozenset({"firstprivate"})
            return Expectation(
                variable, "shared", shared, reason, required=False, equivalents=address
            )
        if variable.is_member or variable.is_static_member or variable.is_captured:
            if default in ("private", "firstprivate"):
                return expect_anything(
                    variable, "compilers differ on members and captures under 'default'"
                )
            default = None if default == "none" else default
        if default == UNKNOWN_CATEGORY:
            return expect_anything(variable, "its type is unknown")
        if variable.static and variable.owner and default:
            return expect_anything(variable, "compilers differ on static variables under 'default'")
        if default == "none":
            return expect_error(variable, "default(none)")
        if default:
            basis = shared if default == "shared" else Basis.IMPLICIT_PRIVATE
            return Expectation(variable, default, basis, f"of default({default})")
        if name in _TEAMS:
            return Expectation(variable, "shared", shared, f"'{name}' shares what no clause lists")
        is_shared = self._is_shared_by_team(variable, leaf)
        if is_shared is None:
            reason = "compilers differ on whether the team shares it"
            either = frozenset({"shared", "firstprivate"})
            return expect_one_of(variable, reason, either)
        if is_shared:
            return Expectation(variable, "shared", shared, "the whole team shares it")
        reason = "it isn't shared by the whole team"
        return Expectation(variable, "firstprivate", Basis.IMPLICIT_PRIVATE, reason)

    def _walk_outwards(self, variable: Variable, leaf: int) -> Iterator[tuple[Rules, int]]:
        """The leaves around a leaf that the variable comes through, innermost first."""
        yield from ((self, index) for index in reversed(range(leaf)))
        parent = self._construct.parent
        if parent and variable.owner is not parent and not self._construct.is_apart:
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
        if variable.may_be_automatic or variable.is_captured:
            return None
        return variable.static or variable.is_member

    def _expect_map(self, variable: Variable) -> Expectation:
        return expect_map(self._construct, variable, self._listed.get(variable, ()))

    def _find_default(self, variable: Variable) -> str | None:
        return find_behaviour(self._construct.directive, "default", variable)

    def _find_defaultmap(self, variable: Variable) -> str | None:
        return find_behaviour(self._construct.directive, "defaultmap", variable)
