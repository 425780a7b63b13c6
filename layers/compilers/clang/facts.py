"""What Clang decided about each construct: its clauses, its implicit ones and its captures.

The dump lists an implicit map without its direction, so that is read from the map types in the
host's IR.
"""

from __future__ import annotations

import re

from layers.cases import Program
from layers.compilers.clang.constructs import (
    DumpedDirective,
    read_flat_text,
    read_program,
    write_flat_file,
)
from layers.compilers.clang.driver import Clang, list_host_ir_flags, run_front_end
from layers.compilers.printed import list_clause_facts, read_schedule
from layers.errors import Crashed
from layers.evidence.facts import Basis, ConstructFacts, Facts, VariableFact
from layers.evidence.offload import MEMBER_OF, MapBits
from layers.openmp.directives import read_directive, tokenise
from layers.openmp.entries import Role
from layers.openmp.lists import find_key
from layers.openmp.specification import list_directives
from layers.programs.model import locate_templated

# Clang's tree has no clause for these. It shows only what a region does not capture.
_HIDDEN = frozenset({Basis.LOOP_VARIABLE, Basis.STATIC_SHARED, Basis.SCHEDULE_DEFAULT})
_SHARING_LEAVES = list_directives(Role.TEAM | Role.TASK)
_INNER_ATTRIBUTES = ("shared", "reduction", "lastprivate", "linear")
_STANDALONE_MAPPERS = ("targetenterdata", "targetexitdata")
_DIRECTIONS = ("map:alloc", "map:to", "map:from", "map:tofrom")

_CONSTANT = re.compile(r"(?m)^(@[\w.]+) = .*constant \[\d+ x \w+\] (.*)")
_LAUNCH_PART = re.compile(
    r"store ptr (@\.offload_map(types|names)[\w.]*),"
    r"|@__tgt_target_kernel\w*\(.*_l(\d+)(?:_\d+)?\.region_id"
)


def analyse(clang: Clang, program: Program) -> Facts:
    dumped = read_program(clang, program)
    constructs = [c for c in dumped.walk() if c.statement or c.kind in _STANDALONE_MAPPERS]
    launches: dict[int, dict[str, int]] = {}
    limits: tuple[str, ...] = ()
    if any(_list_implicit_maps(c) or _list_passed_on(c) for c in constructs):
        try:
            launches = clang.read_once(program, _read_map_types)
        except Crashed:  # That is no fault of this stage, and the layers above meet it again.
            limits = ("Clang crashed while it generated the code that shows implicit maps",)
    templated = locate_templated(clang.read_source(program))
    facts = []
    for construct in sorted(constructs, key=lambda construct: construct.line):
        directive = read_directive(construct.text or "")
        variables = list_clause_facts(directive)
        # Without `defaultmap`, only a pointer is passed on with no direction.
        may_point = directive.find("defaultmap") is None
        mapped = dict.fromkeys(_list_passed_on(construct), may_point)
        mapped |= _list_implicit_maps(construct)
        launch = launches.get(construct.line)
        # Clang generates no code for a template without instances, or for dead code.
        hidden = frozenset([Basis.IMPLICIT_MAP] if mapped and launch is None else [])
        variables += (
            VariableFact(name, _name_map_type(launch[name], pointer=pointer))
            for name, pointer in mapped.items()
            if launch and name in launch
        )
        variables += (
            VariableFact(name, clause)
            for clause, name, _ in construct.implicit
            if name not in mapped
        )
        variables += (VariableFact(name, "threadprivate") for name in construct.threadprivate)
        if not _SHARING_LEAVES.isdisjoint(directive.leaves) and "target" not in directive.leaves:
            named = {_name_variable(variable.name) for variable in variables}
            # The primary thread's copy of a threadprivate variable is captured, to be copied in.
            named.update(word for c in directive.find_all("copyin") for word in c.tokens or ())
            variables += (
                VariableFact(v, "shared") for v in construct.by_reference if v not in named
            )
        place = dumped.places[construct.line]
        is_decided = construct.has_instance or place not in templated
        implied = tuple(VariableFact(*pair) for pair in construct.implied if is_decided)
        unique, schedule = tuple(variables), read_schedule(directive)
        facts.append(
            ConstructFacts(directive.name, *place, unique, schedule, None, hidden, implied)
        )
    # Clang 19 keeps no node for a lone loop, and so shows nothing of it.
    unshown = (line for line, (name, _) in dumped.unprinted.items() if name == "loop")
    facts += (ConstructFacts("loop", *dumped.places[n], hidden=frozenset(Basis)) for n in unshown)
    return Facts(tuple(facts), _HIDDEN, limits)


def _list_implicit_maps(construct: DumpedDirective) -> dict[str, bool]:
    """The variables that only the IR explains, and whether each is a pointer.

    The tree calls a pointer firstprivate also where the code maps its zero-length section.
    """
    if not construct.kind.startswith("target"):
        return {}
    return {
        name: pointer for clause, name, pointer in construct.implicit if clause == "map" or pointer
    }


def _list_passed_on(construct: DumpedDirective) -> list[str]:
    """The variables that only the inner leaves of a combined target construct list."""
    directive = read_directive(construct.text or "")
    if directive.leaves[:1] != ("target",) or not directive.leaves[1:]:
        return []
    listed = [(_name_variable(fact.name), fact.attribute) for fact in list_clause_facts(directive)]
    mapped = {name for name, attribute in listed if attribute.startswith("map:")}
    return [name for name, kind in listed if kind in _INNER_ATTRIBUTES and name not in mapped]


def _name_variable(item: str) -> str:
    """The plain name of a list item's base: `a` for `ns::a[0:n]` and for `this->a`."""
    return (find_key(tokenise(item)) or item).rpartition(":")[2]


def _name_map_type(bits: int, *, pointer: bool) -> str:
    if bits & (MapBits.LITERAL | MapBits.PRIVATE):
        return "firstprivate"
    direction = bits & (MapBits.TO | MapBits.FROM)
    return "map:pointer" if pointer and not direction else _DIRECTIONS[direction]


def _read_map_types(clang: Clang, program: Program) -> dict[int, dict[str, int]]:
    """The map bits of each launch, by its line and the variable."""
    with clang.workspace.scratch_folder() as folder:
        # Debug information makes Clang name what it maps.
        options = (*list_host_ir_flags(clang, program, folder), "-gline-tables-only")
        source = write_flat_file(program, read_flat_text(clang, program).lines, folder)
        code = run_front_end(clang, program, folder, *options, "-o", "-", *source)
    constants = dict(_CONSTANT.findall(code))
    launches: dict[int, dict[str, int]] = {}
    arrays: dict[str, str] = {}
    for symbol, role, line in _LAUNCH_PART.findall(code):
        if symbol:
            arrays[role] = constants.get(symbol, "")
            continue
        names = [
            constants.get(name, "") for name in re.findall(r"@[\w.]+", arrays.get("names", ""))
        ]
        bits = [int(value) for value in re.findall(r"i64 (-?\d+)", arrays.get("types", ""))]
        launch = launches.setdefault(int(line), {})
        for name, value in zip(names, bits, strict=False):
            # Such an entry only points a lambda's capture at the device's copy of the variable.
            is_capture = value & MapBits.LITERAL and value & MEMBER_OF
            if not is_capture and (item := re.match(r'c";([^;]+)', name)):
                base = _name_variable(item[1])
                launch[base] = launch.get(base, 0) | value
        arrays = {}
    return launches
