"""Hand a `#pragma omp` token to the directive parser."""

from __future__ import annotations

import functools

from refc.diagnostics import Location, error
from refc.directives import Association, Directive, DirectiveError, Language, parse_directive
from refc.frontend.tokens import Token

_parse_once = functools.lru_cache(maxsize=1024)(parse_directive)


def read_directive(token: Token, language: Language = "c") -> Directive:
    try:
        return _parse_once(token.value, language)
    except DirectiveError as failure:
        raise error(failure.message, locate_in_directive(token, failure.column - 1)) from None


def locate_in_directive(token: Token, offset: int) -> Location:
    """The preprocessor respaces a directive, so count characters that are no white space."""
    spelled, wanted = token.spelling or "", "".join(token.value[: offset + 1].split())
    line, column, matched = token.lineno, token.column, 0
    for character in spelled.replace("\\\n", "\n"):
        if not character.isspace():
            if not wanted.startswith(character, matched):
                break  # A macro or a comment.
            matched += 1
            if matched == len(wanted):
                return Location(token.filename, line, column)
        line, column = (line + 1, 1) if character == "\n" else (line, column + 1)
    return Location(token.filename, token.lineno, token.column)


def list_variants(metadirective: Directive) -> list[Directive]:
    arguments = (argument for clause in metadirective.clauses for argument in clause.arguments)
    return [argument for argument in arguments if isinstance(argument, Directive)]


def governs_statement(directive: Directive) -> bool:
    if directive.association == Association.META:
        return not directive.boundary and any(map(governs_statement, list_variants(directive)))
    return directive.association in (Association.BLOCK, Association.LOOP)
