"""Check the specification's restrictions that need no scope.

Those that hold for every directive are here. The modules beside this one have the rest.
"""

from __future__ import annotations

from refc.directives.catalogue import DIRECTIVES
from refc.directives.clauses import EXCLUSIVE, find_rule
from refc.directives.compound import find_leaves, list_takers
from refc.directives.constants import evaluate_argument, evaluate_integer
from refc.directives.model import (
    Clause,
    Declaration,
    Directive,
    DirectiveError,
    Expression,
    Modifier,
    Problems,
)
from refc.directives.restrictions.clause_checks import CLAUSE_CHECKS
from refc.directives.restrictions.directive_checks import DIRECTIVE_CHECKS


def check_restrictions(directive: Directive) -> None:
    for message, part in _find_problems(directive):
        raise DirectiveError(message, part.span.start + 1)


def _find_problems(directive: Directive) -> Problems:
    if directive.boundary != "end":
        yield from _check_required(directive)
        if check_directive := DIRECTIVE_CHECKS.get(directive.leaves[0]):
            yield from check_directive(directive)
    yield from _check_combinations(directive)
    for clause in directive.clauses:
        yield from _check_modifiers(directive, clause)
        yield from _check_constants(directive, clause)
        if check_clause := CLAUSE_CHECKS.get(clause.name):
            yield from check_clause(directive, clause)


def _check_required(directive: Directive) -> Problems:
    needs = DIRECTIVES.get(directive.name, DIRECTIVES[directive.leaves[0]]).needs
    if needs and not any(c.name in needs or c.name.startswith("ext_") for c in directive.clauses):
        yield f"'{directive.name}' needs a clause: {' or '.join(needs)}", directive


def _check_combinations(directive: Directive) -> Problems:
    first: dict[str, Clause] = {}
    places: set[tuple[str, str]] = set()
    for clause in directive.clauses:
        name = clause.name
        named = clause.find_word("directive-name")
        if named and not list_takers(directive, clause):
            yield f"'{name}' does not apply to '{named}'", clause
        if name == "if" or not find_rule(directive.leaves[0], name).repeats:
            # `check_in_program` refuses a plain `if` beside a named one.
            leaves = [named or ""] if name == "if" else find_leaves(directive, clause)
            if any((name, leaf) in places for leaf in leaves):
                yield f"'{name}' may appear only once", clause
            places.update((name, leaf) for leaf in leaves)
        first.setdefault(name, clause)
    # A condition can switch a clause off, and then it excludes nothing.
    active = [n for n, c in first.items() if not c.arguments or not _is_switch(directive, c)]
    for group in EXCLUSIVE:
        if len(present := [name for name in active if name in group]) > 1:
            yield f"'{present[0]}' and '{present[1]}' exclude each other", first[present[1]]


def _is_switch(directive: Directive, clause: Clause) -> bool:
    rule = find_rule(directive.leaves[0], clause.name)
    is_condition = rule.optional and rule.form == "expression" and rule.least is None
    return is_condition and not evaluate_argument(clause)


def _check_modifiers(directive: Directive, clause: Clause) -> Problems:
    seen: dict[str, Modifier] = {}
    for modifier in clause.modifiers:
        if earlier := seen.get(modifier.kind):
            both = f"'{earlier.name}' and '{modifier.name}' exclude each other"
            yield (
                f"'{earlier.name}' is repeated" if earlier.name == modifier.name else both,
                modifier,
            )
        seen[modifier.kind] = modifier
        if modifier.name == "allocatable" and directive.language != "fortran":
            yield "only Fortran has the category 'allocatable'", modifier
        names = [a.name for a in modifier.arguments if isinstance(a, Declaration)]
        if len(set(names)) < len(names):
            yield "an iterator is defined twice", modifier
        for iterator in modifier.arguments:
            if isinstance(iterator, Declaration) and 0 in map(evaluate_integer, iterator.range[2:]):
                yield "the step of an iterator can't be 0", iterator


def _check_constants(directive: Directive, clause: Clause) -> Problems:
    least = find_rule(directive.leaves[0], clause.name).least
    operands = [(expression, least) for expression in clause.expressions]
    for kind in ("lower-bound", "alignment", "align"):
        if operand := clause.find_operand(kind):
            operands.append((operand, 1))
    for expression, bound in operands:
        if bound is not None and _is_too_small_or_no_integer(expression, bound):
            wanted = "positive" if bound else "non-negative"
            yield f"'{clause.name}' needs a {wanted} integer, not {expression.text}", expression
    alignment = evaluate_argument(
        clause if clause.name == "align" else clause.find_modifier("align")
    )
    if alignment and alignment & (alignment - 1):
        yield "an alignment must be a power of two", clause
    for item in clause.items:
        for subscript in item.subscripts:
            for part, bound in ((subscript.length, 0), (subscript.stride, 1)):
                if part and _is_too_small_or_no_integer(part, bound):
                    yield f"an array section can't have the length or stride {part.text}", part


def _is_too_small_or_no_integer(expression: Expression, least: int) -> bool:
    value = evaluate_integer(expression)
    if value is None and expression.kind == "literal":
        text = expression.operator
        return text.endswith('"') or (text[0] in ".0123456789" and "." in text)
    return value is not None and value < least
