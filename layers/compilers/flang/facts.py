"""What Flang decided about each construct: sharing from its symbols, implicit maps from HLFIR."""

from __future__ import annotations

import re
from collections.abc import Iterator

from layers.cases import Program
from layers.compilers.flang.constructs import read_program
from layers.compilers.flang.driver import FlangDriver, run_front_end
from layers.compilers.printed import list_clause_facts, read_schedule
from layers.errors import Crashed, Rejected
from layers.evidence.facts import ATTRIBUTES, Basis, ConstructFacts, Facts, VariableFact
from layers.openmp.directives import read_directive

_HIDDEN = frozenset({Basis.THREADPRIVATE, Basis.SCHEDULE_DEFAULT})
_FROM_SYMBOLS = frozenset(
    {Basis.LOOP_VARIABLE, Basis.IMPLICIT_SHARED, Basis.STATIC_SHARED, Basis.IMPLICIT_PRIVATE}
)
# `OmpFirstPrivate` is `firstprivate`.
_ATTRIBUTE_BY_FLAG = {f"omp{name.replace('_', '')}": name for name in ATTRIBUTES}
_HLFIR = (
    *("-emit-hlfir", "-o", "-"),
    *("-mmlir", "--mlir-print-debuginfo", "-mmlir", "--mlir-print-local-scope"),
)
_MAP = re.compile(r" *(%\w+) = omp\.map\.info .*?map_clauses\(([^()]*)\) capture\((\w+)\)(.*)")
_TARGET = re.compile(r"( *)omp\.target (.*)\{")
_PLACE = re.compile(r'\} .*?loc\(.*?"([^"]*)":(\d+):\d+')


def analyse(flang: FlangDriver, program: Program) -> Facts:
    constructs = read_program(flang, program)
    implicit_maps: dict[int, list[VariableFact]] = {}
    limits: tuple[str, ...] = ()
    if any(read_directive(found.text).leaves[0] == "target" for found in constructs):
        key = ("flang maps", flang.tool.argv, program.path, program.flags)
        try:
            implicit_maps = flang.workspace.once(key, lambda: _read_implicit_maps(flang, program))
        except (Crashed, Rejected):  # That is no fault of this stage, and `cpu` meets it again.
            limits = ("Flang could not generate the code that shows implicit maps",)
    facts = []
    for found in constructs:
        directive = read_directive(found.text)
        file, line = found.place or (None, None)
        variables = list_clause_facts(directive)
        variables += (
            VariableFact(name, _ATTRIBUTE_BY_FLAG[flag.lower()])
            for name, flags in (found.flags or {}).items()
            for flag in flags
            if flag.lower() in _ATTRIBUTE_BY_FLAG
        )
        hidden = _FROM_SYMBOLS if found.flags is None else frozenset()
        if directive.leaves[0] == "target":
            variables += implicit_maps.get(line or 0, ())
            if line not in implicit_maps:
                hidden |= {Basis.IMPLICIT_MAP, Basis.IMPLICIT_PRIVATE}
        unique, schedule = tuple(dict.fromkeys(variables)), read_schedule(directive)
        facts.append(ConstructFacts(directive.name, file, line, unique, schedule, hidden=hidden))
    return Facts(tuple(facts), _HIDDEN, limits)


def _read_implicit_maps(flang: FlangDriver, program: Program) -> dict[int, list[VariableFact]]:
    """The variables that each target construct captures by itself, by the construct's line."""
    maps: dict[str, re.Match[str]] = {}
    unclosed: list[tuple[str, list[VariableFact]]] = []  # Each with its indentation.
    targets: dict[int, list[VariableFact]] = {}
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


def _list_captures(operands: str, maps: dict[str, re.Match[str]]) -> Iterator[VariableFact]:
    entries = re.search(r"map_entries\(([^:]*)", operands)
    for value in re.findall(r"(%\w+) ->", entries[1]) if entries else ():
        if not (entry := maps.get(value)) or "implicit" not in entry[2]:
            continue
        name = re.search(r'name = "([a-z][\w$]*)"', entry[4])
        # An allocatable or a pointer is mapped as its descriptor, with its data as a member.
        member = re.search(r"members\((%\w+)", entry[4])
        data = maps.get(member[1], entry) if member else entry
        words = set((data if "var_ptr_ptr" in data[4] else entry)[2].split(", "))
        if name and entry[3] == "ByCopy":
            yield VariableFact(name[1], "firstprivate")
        elif name:
            direction = next((word for word in ("tofrom", "to", "from") if word in words), "alloc")
            yield VariableFact(name[1], f"map:{direction}")
