"""What Flang decided about each construct: sharing from its symbols, implicit maps from HLFIR."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct

from layers.cases import Program
from layers.compilers.flang.constructs import read_program
from layers.compilers.flang.driver import Flang, run_front_end
from layers.compilers.printed import list_clause_facts, read_schedule
from layers.errors import Crashed, NoEvidence, Rejected
from layers.evidence.facts import Basis, ConstructFacts, Facts, VariableFact
from layers.openmp.directives import Directive, read_directive, tokenise
from layers.openmp.entries import Role
from layers.openmp.expectations import ANYTHING
from layers.openmp.specification import list_associated, list_directives

_HIDDEN = frozenset({Basis.THREADPRIVATE, Basis.SCHEDULE_DEFAULT})
_FROM_SYMBOLS = frozenset(
    {Basis.LOOP_VARIABLE, Basis.IMPLICIT_SHARED, Basis.STATIC_SHARED, Basis.IMPLICIT_PRIVATE}
)
_DECLARATIVE = list_associated("declarative")
_TEAMS = list_directives(Role.TEAM)
_RESULTS = ("reduction", "in_reduction", "lastprivate", "linear")
# `OmpFirstPrivate` is `firstprivate`.
_ATTRIBUTE_BY_FLAG = {f"omp{name.replace('_', '')}": name for name in ANYTHING}
_HLFIR = (
    *("-emit-hlfir", "-o", "-"),
    *("-mmlir", "--mlir-print-debuginfo", "-mmlir", "--mlir-print-local-scope"),
)
_MAP = re.compile(r" *(%\w+) = omp\.map\.info .*?map_clauses\(([^()]*)\) capture\((\w+)\)(.*)")
_TARGET = re.compile(r"( *)omp\.target (.*)\{")
_PLACE = re.compile(r'\} .*?loc\(.*?"([^"]*)":(\d+):\d+')


class Capture(Struct, frozen=True):
    """A variable that a target construct maps."""

    fact: VariableFact
    is_implicit: bool  # Otherwise a clause asked for it, or the construct's result needs it.


def analyse(flang: Flang, program: Program) -> Facts:
    constructs = read_program(flang, program)
    implicit_maps: dict[int, list[Capture]] = {}
    limits: tuple[str, ...] = ()
    if any(read_directive(found.text).leaves[0] == "target" for found in constructs):
        try:
            implicit_maps = flang.read_once(program, _read_implicit_maps)
        except (Crashed, NoEvidence, Rejected):  # Not this stage's fault: `cpu` meets it again.
            limits = ("Flang could not generate the code that shows implicit maps",)
    facts = []
    for found in constructs:
        directive = read_directive(found.text)
        file, line = found.place or (None, None)
        if directive.name in _DECLARATIVE:
            continue
        variables = [*list_clause_facts(directive), *_list_sharing(directive, found.flags or {})]
        hidden = _FROM_SYMBOLS if found.flags is None else frozenset()
        if directive.leaves[0] == "target":
            mapped = {tokenise(v.name)[0] for v in variables if v.attribute.startswith("map:")}
            passed_on = {v.name for v in variables if v.attribute in _RESULTS} - mapped
            captures = implicit_maps.get(line or 0, ())
            variables += (c.fact for c in captures if c.is_implicit or c.fact.name in passed_on)
            if line not in implicit_maps:
                hidden |= {Basis.IMPLICIT_MAP, Basis.IMPLICIT_PRIVATE}
        unique, schedule = tuple(dict.fromkeys(variables)), read_schedule(directive)
        # Without its scope, a namesake of a threadprivate variable could not be told from it.
        own = () if found.flags is None else found.threadprivate
        implied = tuple(VariableFact(name, "threadprivate") for name in own)
        facts.append(
            ConstructFacts(directive.name, file, line, unique, schedule, None, hidden, implied)
        )
    return Facts(tuple(facts), _HIDDEN, limits)


def _list_sharing(directive: Directive, flags: dict[str, list[str]]) -> Iterator[VariableFact]:
    """Turn flags into facts. A variable that Flang gives no copy stays the original: shared."""
    shares = not _TEAMS.isdisjoint(directive.leaves) and all(
        clause.tokens == ("shared",) for clause in directive.find_all("default")
    )
    for name, own in flags.items():
        attributes = [_ATTRIBUTE_BY_FLAG[f.lower()] for f in own if f.lower() in _ATTRIBUTE_BY_FLAG]
        if {"OmpExplicit", "OmpPreDetermined"} <= {*own} and attributes[1:]:
            attributes = [attribute for attribute in attributes if attribute != "private"]
        for attribute in attributes or (["shared"] if shares else []):
            yield VariableFact(name, attribute)


def _read_implicit_maps(flang: Flang, program: Program) -> dict[int, list[Capture]]:
    """The variables that each target construct maps, by the construct's line."""
    maps: dict[str, re.Match[str]] = {}
    unclosed: list[tuple[str, list[Capture]]] = []  # Each with its indentation.
    targets: dict[int, list[Capture]] = {}
    for line in run_front_end(flang, program, *_HLFIR).split("\n"):
        if found := _MAP.match(line):
            maps[found[1]] = found
        elif target := _TARGET.match(line):
            unclosed.append((target[1], list(_list_captures(target[2], maps))))
        elif unclosed and line.startswith(unclosed[-1][0] + "}"):
            captures = unclosed.pop()[1]
            if place := _PLACE.search(line):  # An operation's place follows its region.
                targets[int(place[2])] = captures
    return targets


def _list_captures(operands: str, maps: dict[str, re.Match[str]]) -> Iterator[Capture]:
    entries = re.search(r"map_entries\(([^:]*)", operands)
    for value in re.findall(r"(%\w+) ->", entries[1]) if entries else ():
        entry = maps.get(value)
        if not entry or not (name := re.search(r'name = "([a-z][\w$]*)"', entry[4])):
            continue
        # An allocatable or a pointer is mapped as its descriptor, with its data as a member.
        member = re.search(r"members\((%\w+)", entry[4])
        data = maps.get(member[1], entry) if member else entry
        words = (data if "var_ptr_ptr" in data[4] else entry)[2].split(", ")
        directions = (f"map:{word}" for word in words if f"map:{word}" in ANYTHING)
        attribute = next(directions, "firstprivate" if entry[3] == "ByCopy" else "map:alloc")
        yield Capture(VariableFact(name[1], attribute), "implicit" in entry[2])
