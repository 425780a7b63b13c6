"""Hand a `#pragma omp` token to the directive parser."""

from __future__ import annotations

import functools

from refc.diagnostics import make_error
from refc.directives import Association, Directive, DirectiveError, Language, parse_directive
from refc.tree import Token, locate_in_directive

_parse_once = functools.lru_cache(maxsize=1024)(parse_directive)


def read_directive(token: Token, language: Language = "c") -> Directive:
    try:
        return _parse_once(token.value, language)
    except DirectiveError as failure:
        raise make_error(failure.message, locate_in_directive(token, failure.column - 1)) from None


def _list_variants(metadirective: Directive) -> list[Directive]:
    arguments = (argument for clause in metadirective.clauses for argument in clause.arguments)
    return [argument for argument in arguments if isinstance(argument, Directive)]


def governs_statement(directive: Directive) -> bool:
    if directive.association == Association.META:
        return any(map(governs_statement, _list_variants(directive)))
    return directive.association in (Association.BLOCK, Association.LOOP)
