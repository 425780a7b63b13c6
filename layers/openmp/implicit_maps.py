"""What a `target` construct does with a variable that no clause maps (OpenMP 5.2, 5.8.1)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from layers.evidence.facts import Basis
from layers.openmp.constructs import Construct, Variable
from layers.openmp.directives import Directive, split_tokens
from layers.openmp.expectations import (
    MAPS,
    Expectation,
    expect_anything,
    expect_error,
    expect_one_of,
)
from layers.openmp.lists import ListItem

UNKNOWN_CATEGORY = "?"

# A Fortran compiler passes an address or a descriptor beside the data.
_DESCRIPTORS = frozenset({"map:to", "map:alloc", "map:pointer", "firstprivate"})


def expect_map(
    construct: Construct, variable: Variable, listed: Sequence[tuple[str, ListItem]]
) -> Expectation:
    """Work out a variable's map. `listed` has the clauses of inner leaves that name it."""
    found = _apply_rules(construct.directive, variable, listed)
    if found.accepted & MAPS:
        found = replace(found, companions=found.companions | list_map_companions(variable))
    if any(variable in used.captures for inner in construct.walk() for used in inner.uses):
        # A closure that is mapped brings what it captures, by reference or as a pointer.
        is_copied = variable.shape in ("scalar", "pointer")
        found = replace(
            found,
            equivalents=found.equivalents | MAPS if is_copied else found.equivalents,
            companions=found.companions | MAPS | {"firstprivate"},
        )
    return found


def list_map_companions(variable: Variable) -> frozenset[str]:
    """What a compiler may state beside a variable's map, for the way to its data."""
    if variable.indirection or variable.is_dummy or variable.is_character:
        return _DESCRIPTORS
    if variable.is_reference or variable.is_member:
        return _DESCRIPTORS - {"map:to"}
    return frozenset()


def find_behaviour(directive: Directive, clause_name: str, variable: Variable) -> str | None:
    """What `default` or `defaultmap` says for a variable's category, or `UNKNOWN_CATEGORY`."""
    category = _find_category(variable)
    for clause in directive.find_all(clause_name):
        behaviour, *named = ("".join(part) for part in split_tokens(clause.tokens or (), ":"))
        if named in ([], ["all"], [category]):
            return behaviour
        if category == UNKNOWN_CATEGORY:
            return UNKNOWN_CATEGORY
    return None


def _find_category(variable: Variable) -> str:
    if variable.indirection:
        return variable.indirection
    if variable.shape in ("array", "struct"):
        return "aggregate"
    is_unsure = variable.shape == "unknown" or variable.is_character
    return UNKNOWN_CATEGORY if is_unsure else variable.shape


def _apply_rules(
    directive: Directive, variable: Variable, listed: Sequence[tuple[str, ListItem]]
) -> Expectation:
    if variable.declare_target == "enter":  # It is present, so a map of it moves nothing.
        allowed = {"map:tofrom", "map:alloc", *list_map_companions(variable)}
        return expect_one_of(variable, "it is a declare target variable", allowed)
    for clause, item in listed:
        if clause in ("reduction", "lastprivate", "linear"):
            reason = f"a combined target construct lists it in {clause}"
            pointers = frozenset(() if item.is_whole else ("map:pointer", "firstprivate"))
            return replace(_expect(variable, "map:tofrom", reason), companions=pointers)
    if variable.declare_target == "link":
        return _expect(variable, "map:tofrom", "a link clause lists it")
    if variable.is_captured:
        return expect_anything(variable, "compilers differ on mapping what a lambda captures")
    if variable.is_assumed_size:
        return expect_anything(variable, "an assumed-size array has no size to map")
    is_bare = directive.leaves == ("target",)
    if is_bare and find_behaviour(directive, "default", variable) not in (None, "shared"):
        return expect_anything(variable, "the checks lack OpenMP 6.0's rule for 'default' here")
    behaviour = find_behaviour(directive, "defaultmap", variable)
    if variable.is_member:
        if behaviour not in (None, "default", "tofrom"):
            return expect_anything(variable, "compilers differ on members under 'defaultmap'")
        return _expect_member(variable)
    if behaviour in (None, "default"):
        return _expect_by_type(variable)
    reason = f"of defaultmap({behaviour})"
    if behaviour == "none":
        return expect_error(variable, "defaultmap(none)")
    if behaviour in ("firstprivate", "private"):
        return _expect(variable, behaviour, reason)
    if behaviour in ("present", "storage"):  # 5.1 says alloc for present, and 6.0 storage.
        section = ("map:pointer",) if variable.shape == "pointer" else ()
        return _expect(variable, "map:alloc", reason, "map:tofrom", *section)
    if f"map:{behaviour}" in MAPS:
        return _expect(variable, f"map:{behaviour}", reason)
    return expect_anything(variable, "the checks can't tell the category of its type")


def _expect_member(variable: Variable) -> Expectation:
    """Expect a member's map. Compilers map the whole object, or only the members in use."""
    reason = "a target region maps the object that 'this' points at"
    is_pointer = variable.shape in ("pointer", "unknown") and variable.name != "this"
    pointer = ("map:pointer", "map:alloc") if is_pointer else ()
    return _expect(variable, "map:tofrom", reason, *pointer)


def _expect_by_type(variable: Variable) -> Expectation:
    if variable.indirection or variable.is_target:
        attribute = variable.indirection or "target"
        return _expect(variable, "map:tofrom", f"it has the {attribute} attribute")
    if variable.is_character:
        return _expect(variable, "map:tofrom", "it is a character variable that no clause maps")
    if variable.shape == "unknown":
        return expect_anything(variable, "the checks can't tell the map of its type")
    if variable.is_closure:  # A private copy serves as well, since nothing is copied back.
        return _expect(variable, "map:to", "it is a closure", "firstprivate", "map:tofrom")
    if variable.is_optional and variable.shape == "scalar":  # An absent one has no value to copy.
        return _expect(variable, "firstprivate", "it is a scalar that no clause maps", "map:tofrom")
    if variable.shape == "scalar":
        return _expect(variable, "firstprivate", "it is a scalar that no clause maps")
    if variable.shape == "pointer":  # The base pointer of such a section is firstprivate.
        return _expect(
            variable, "map:pointer", "it is a pointer that no clause maps", "firstprivate"
        )
    # A copy serves as well for what can't change, and that is how Clang passes a closure.
    copied = ("firstprivate",) if variable.const and variable.shape == "struct" else ()
    reason = "it is an array or a struct that no clause maps"
    return _expect(variable, "map:tofrom", reason, *copied)


def _expect(variable: Variable, attribute: str, reason: str, *equivalents: str) -> Expectation:
    if attribute == "map:tofrom" and variable.const:
        equivalents += ("map:to",)  # Nothing can be copied back to it.
    basis = Basis.IMPLICIT_MAP if attribute in MAPS else Basis.IMPLICIT_PRIVATE
    return Expectation(variable, attribute, basis, reason, equivalents=frozenset(equivalents))
