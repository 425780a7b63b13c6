"""What REX decided, read from the clauses that its `analyzing` mode adds."""

from __future__ import annotations

from collections.abc import Iterator

from layers.cases import Program
from layers.compilers import Compiler
from layers.compilers.printed import list_attributed_items, read_schedule
from layers.compilers.rex.modes import unparse
from layers.compilers.rex.probes import Probes
from layers.evidence.facts import Basis, ConstructFacts, Facts, VariableFact
from layers.openmp.constructs import Construct
from layers.openmp.directives import Directive
from layers.openmp.entries import Role
from layers.openmp.specification import list_directives
from layers.programs.model import read_model
from layers.programs.preprocessing import Source

# No clause can say that a variable is threadprivate, and REX adds none for globals.
_NEVER_SHOWN = frozenset({Basis.THREADPRIVATE, Basis.STATIC_SHARED})
_TEAMS = list_directives(Role.TEAM)
_HOST_LOOPS = {"for", "do", "parallel for", "parallel do"}
_TARGET_LOOPS = {
    "target parallel for",
    "target teams distribute",
    "target teams distribute parallel for",
}
_TARGETS = {"target", "target teams", "target parallel", *_TARGET_LOOPS}
# REX's analysis visits only these directives for each kind of fact, and says nothing of others.
_STATED_ON = {
    Basis.LOOP_VARIABLE: _HOST_LOOPS | _TARGET_LOOPS,
    Basis.IMPLICIT_SHARED: {
        *("parallel", "parallel for", "parallel do", "parallel sections"),
        *("teams", "teams distribute", "teams distribute parallel for"),
    },
    Basis.IMPLICIT_PRIVATE: {"task", *_TARGETS},
    Basis.IMPLICIT_MAP: _TARGETS,
    Basis.SCHEDULE_DEFAULT: _HOST_LOOPS,
}
_WRITTEN = frozenset({Basis.CLAUSE, Basis.SCHEDULE})
_ZERO_LENGTH = (("[", ":", "0", "]"), ("[", "0", ":", "0", "]"))


def analyse(rex: Compiler, probes: Probes, program: Program) -> Facts:
    printed = unparse(rex, "analyzing", program)
    probes.refuse_copying("analyzing")
    if _has_metadirective(rex.read_source(program)) and not _has_metadirective(printed):
        limit = "REX's analysis copies a metadirective's statement for each variant"
        return Facts((), frozenset(Basis), (f"{limit}, so its facts can't be matched",))
    constructs = tuple(map(_read_construct, read_model(printed).constructs))
    in_headers = (a.directive for a in printed.directives if a.file != str(printed.path))
    if any(not directive.name.startswith(("declare", "begin", "end")) for directive in in_headers):
        limit = "REX doesn't unparse headers, so it can't show what it added to their directives"
        return Facts(constructs, frozenset(Basis) - _WRITTEN, (limit,), lists_every_directive=True)
    return Facts(constructs, _NEVER_SHOWN, lists_every_directive=True)


def _has_metadirective(source: Source) -> bool:
    return any(active.directive.name == "metadirective" for active in source.directives)


def _read_construct(construct: Construct) -> ConstructFacts:
    directive = construct.directive
    variables, schedule = tuple(_read_variables(directive)), read_schedule(directive)
    hidden = {basis for basis, names in _STATED_ON.items() if directive.name not in names}
    if any(_TEAMS.intersection(outer.directive.leaves) for outer in construct.list_enclosing()):
        hidden.add(Basis.IMPLICIT_SHARED)  # It doesn't repeat what an outer team shares.
    is_visited = not {Basis.IMPLICIT_SHARED, Basis.IMPLICIT_PRIVATE} <= hidden
    implied = tuple(_list_statics(construct)) if is_visited else ()
    return ConstructFacts(
        directive.name, None, None, variables, schedule, construct.text, frozenset(hidden), implied
    )


def _list_statics(construct: Construct) -> Iterator[VariableFact]:
    """How REX's output declares the static variables that a construct uses."""
    for variable in dict.fromkeys(used for inner in construct.walk() for used in inner.uses):
        if variable.static:
            attribute = "threadprivate" if variable.threadprivate else "shared"
            yield VariableFact(variable.name, attribute)


def _read_variables(directive: Directive) -> Iterator[VariableFact]:
    for item, attribute in list_attributed_items(directive):
        is_pointer = attribute.startswith("map:") and item.tokens[1:] in _ZERO_LENGTH
        if item.key:
            yield VariableFact(item.key, "map:pointer" if is_pointer else attribute)
