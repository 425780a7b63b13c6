"""What REX decided, read from the clauses that its `analyzing` mode adds."""

from __future__ import annotations

from collections.abc import Iterator

from layers.cases import Program
from layers.compilers import Compiler
from layers.compilers.printed import read_schedule
from layers.compilers.rex.driving import read_unparsed, refuse_copying, run_mode
from layers.evidence.facts import ATTRIBUTES, Basis, ConstructFacts, Facts, VariableFact
from layers.openmp.directives import Directive
from layers.openmp.lists import ListItem, read_list

# No clause can say that a variable is threadprivate, and REX adds none for globals.
_NEVER_SHOWN = frozenset({Basis.THREADPRIVATE, Basis.STATIC_SHARED})
_WRITTEN = frozenset({Basis.CLAUSE, Basis.SCHEDULE})
_ZERO_LENGTH = (("[", ":", "0", "]"), ("[", "0", ":", "0", "]"))


def analyse(rex: Compiler, program: Program) -> Facts:
    with rex.workspace.scratch_folder() as folder:
        unparsed = run_mode(rex, "analyzing", program.path, program.flags, folder)
        printed = read_unparsed(rex, program, unparsed).directives
    refuse_copying(rex, "analyzing")
    constructs = tuple(
        ConstructFacts(d.name, None, None, tuple(_read_variables(d)), read_schedule(d), text)
        for d, text in ((active.directive, active.text) for active in printed)
        if d.boundary != "end"
    )
    in_headers = (active.directive for active in printed if active.file != str(unparsed))
    if any(not directive.name.startswith(("declare", "begin", "end")) for directive in in_headers):
        limit = "REX doesn't unparse headers, so it can't show what it added to their directives"
        return Facts(constructs, frozenset(Basis) - _WRITTEN, (limit,))
    return Facts(constructs, _NEVER_SHOWN)


def _read_variables(directive: Directive) -> Iterator[VariableFact]:
    for clause in directive.clauses:
        if clause.name == "map" or clause.name in ATTRIBUTES:
            for item in read_list(clause):
                attribute = _name_map(item, directive) if clause.name == "map" else clause.name
                if item.name:
                    yield VariableFact(item.name, attribute)


def _name_map(item: ListItem, directive: Directive) -> str:
    if item.tokens[1:] in _ZERO_LENGTH:
        return "map:pointer"
    absent = {"target enter data": "to", "target exit data": "from"}.get(directive.name, "tofrom")
    stated = (f"map:{modifier}" for modifier in item.modifiers)
    return next((attribute for attribute in stated if attribute in ATTRIBUTES), f"map:{absent}")
