"""Analyse a unit: read its loops and atomics, decide each attribute, and check restrictions."""

from __future__ import annotations

from refc.analysis.atomics import read_atomic
from refc.analysis.branches import check_branches
from refc.analysis.declarations import apply_declarations
from refc.analysis.loops import read_nest
from refc.analysis.nesting import check_nesting
from refc.analysis.sharing import Sharing
from refc.analysis.variables import check_variables
from refc.diagnostics import Reporter, make_error
from refc.directives import Association, DirectiveError, check_in_program
from refc.tree import Construct, Leaf, Schedule, Unit, locate_in_directive


def analyse(unit: Unit) -> None:
    """Analyse a unit, and raise `CompileError` with every restriction that it breaks."""
    errors = Reporter()
    apply_declarations(unit, errors)
    analyse_constructs(unit, errors)


def analyse_constructs(unit: Unit, errors: Reporter) -> None:
    """Analyse the executable constructs. This runs again once metadirectives are replaced."""
    constructs = [c for c in unit.constructs if c.directive.association != Association.DECLARATIVE]
    for construct in constructs:
        with errors.collect():
            _read_form(construct)
    sharing = Sharing(errors)
    for construct in reversed(constructs):
        sharing.find_uses(construct)
    for construct in constructs:
        sharing.decide_implicit(construct)
        for leaf in construct.leaves:
            check_nesting(leaf, errors)
            with errors.collect():
                check_variables(leaf, errors)
            leaf.schedule = _find_schedule(leaf)
    with_constructs = {construct.function for construct in constructs}
    for function in unit.functions:
        if function.symbol in with_constructs:
            check_branches(function, errors)
    errors.raise_any()


def _read_form(construct: Construct) -> None:
    directive = construct.directive
    if directive.association == Association.LOOP:
        construct.nest = read_nest(construct)
    elif directive.name == "atomic":
        construct.atomic = read_atomic(construct)
    elif directive.name == "error":
        words = {clause.keyword for clause in directive.clauses}
        if words.isdisjoint({"execution", "warning"}):
            message = directive.find("message")
            text = message.expression.text if message and message.expression else "no message"
            raise make_error(f"'error' directive: {text}", construct.token)
    try:
        check_in_program(directive)
    except DirectiveError as failure:
        place = locate_in_directive(construct.token, failure.column - 1)
        raise make_error(failure.message, place) from None


def _find_schedule(leaf: Leaf) -> Schedule | None:
    """Find a loop's schedule. As in REX, a loop without the clause is static."""
    if leaf.name != "for":
        return None
    clause = leaf.find("schedule")
    if clause is None:
        return Schedule("static")
    assert clause.keyword
    default = "1" if clause.keyword in ("dynamic", "guided") else None
    chunk = clause.expression.text if clause.expression else default
    modifiers = tuple(m.name for m in clause.modifiers if m.kind != "directive-name")
    return Schedule(clause.keyword, chunk, modifiers)
