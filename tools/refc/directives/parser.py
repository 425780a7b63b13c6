"""Parse one directive: its sentinel, its name, its own parentheses and its clauses."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace

from refc.directives.arguments import ArgumentReader
from refc.directives.catalogue import DIRECTIVES, list_clauses
from refc.directives.clauses import CLAUSES, find_rule
from refc.directives.fortran import find_fortran_directives
from refc.directives.model import (
    Association,
    Clause,
    Directive,
    DirectiveError,
    Language,
    join_name,
)
from refc.directives.names import check_language, part_fortran_words, read_name
from refc.directives.restrictions import check_restrictions
from refc.directives.tokens import MAX_LENGTH, Run, scan, suggest

_MAX_NESTING = 16

_GAP = r"(?:\s|\\\n|/\*[^*]*\*/)"
_SENTINEL = re.compile(rf"\s*(?:(?i:([!c*])\$omp)|(?:#{_GAP}*pragma{_GAP}+)?omp\b)")


def parse_directive(text: str, language: Language = "c") -> Directive:
    """Parse a directive, with or without its sentinel. A Fortran sentinel overrides `language`.

    Raises `DirectiveError`. The spans of a continued Fortran directive index its joined text.
    """
    if len(text) > MAX_LENGTH:
        raise DirectiveError(f"the directive is longer than the limit of {MAX_LENGTH >> 10} KiB", 1)
    sentinel = _SENTINEL.match(text)
    start = sentinel.end() if sentinel else 0
    if not (sentinel and sentinel[1]) and language != "fortran":
        return _read_directive(scan(text, start, language), 0)
    fixed_form = sentinel is not None and sentinel[1] in ("c", "C", "*")
    if sentinel and "\n" in text.strip():
        fixed_form = fixed_form or not re.search(r"&\s*(!.*)?\n", text)
        lines = find_fortran_directives(text.lstrip(), fixed_form=fixed_form)
        if len(lines) != 1:
            raise DirectiveError("the lines don't make one directive", text.index("\n") + 1)
        return parse_directive(lines[0][1], "fortran")
    run = scan(text, start, "fortran")
    try:
        return _read_directive(run, 0)
    except DirectiveError:
        if fixed_form:
            with suppress(DirectiveError):
                return _read_directive(part_fortran_words(run, fixed_form=True), 0)
        raise


def _read_directive(run: Run, depth: int) -> Directive:
    if depth > _MAX_NESTING:
        raise run.refuse(f"directives nest deeper than the limit of {_MAX_NESTING}")
    if run.language == "fortran":
        run = part_fortran_words(run, fixed_form=False)
    boundary, leaves, index = read_name(run)
    name = join_name(boundary, leaves)
    rule = DIRECTIVES[name if boundary == "begin" else leaves[-1]]
    reader = ArgumentReader(leaves, lambda inner: _read_directive(inner, depth + 1))
    own = rule.argument if boundary != "end" or leaves == ("critical",) else None
    argument = None
    if own and run.peek(index) == "(":
        closer = run.find_closer(index)
        span = run[index : closer + 1].span
        argument = reader.read_clause(leaves[0], own, run[index + 1 : closer], span)
        index = closer + 1
    elif own and not own.optional:
        raise run[index:].refuse(f"'{name}' needs an argument in parentheses")
    clauses = _read_clauses(run[index:], name, list_clauses(leaves, boundary), reader)
    directive = Directive(
        leaves, argument, clauses, rule.association, run.language, run.span, boundary
    )
    check_restrictions(directive)
    if name == "ordered" and (directive.find("depend") or directive.find("doacross")):
        return replace(directive, association=Association.STANDALONE)
    return directive


def _read_clauses(
    run: Run, directive: str, allowed: frozenset[str], reader: ArgumentReader
) -> tuple[Clause, ...]:
    clauses: list[Clause] = []
    index = 0
    while index < len(run):
        if run.peek(index) == ",":
            index += 1
        name, stop = run.peek(index), index + 1
        if name not in allowed and not _is_extension(name, directive):
            raise _explain_clause(run[index:], directive, allowed)
        if name in ("for", "do"):
            check_language(name, run[index:])
        rule = find_rule(reader.leaves[0], name)
        if run.peek(stop) == "(":
            stop = run.find_closer(stop) + 1
            inside = run[index + 2 : stop - 1]
            span = run[index:stop].span
            # OpenMP 6.0 lets one clause hold what would otherwise take several.
            parts = inside.split(";") if name == "uses_allocators" else [inside]
            clauses += (reader.read_clause(name, rule, part, span) for part in parts)
        elif rule.optional:
            clauses.append(Clause(name, (), (), run[index:stop].span))
        else:
            raise run[index:].refuse(f"'{name}' needs an argument in parentheses")
        index = stop
    return tuple(clauses)


def _is_extension(clause: str, directive: str) -> bool:
    takes_extensions = directive in ("requires", "assume", "assumes", "begin assumes")
    return takes_extensions and clause.startswith("ext_")


def _explain_clause(run: Run, directive: str, allowed: frozenset[str]) -> DirectiveError:
    word = run.peek(0)
    if not run.is_word(0):
        return run.refuse(f"expected a clause, not '{word}'" if word else "a clause is missing")
    followers = DIRECTIVES.get(directive.split()[-1], DIRECTIVES["barrier"]).followers
    if word in DIRECTIVES and run.peek(1) != "(" and word not in CLAUSES:
        return run.refuse(f"'{word}' can't be combined with '{directive}'")
    if word in CLAUSES:
        return run.refuse(f"the clause '{word}' is not allowed on '{directive}'")
    phrases = {name.split()[1] for name in DIRECTIVES if name.startswith(f"{directive} ")}
    return run.refuse(f"unknown clause '{word}'", suggest(word, allowed | followers | phrases))
