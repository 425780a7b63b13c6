"""Print a source again with its directives reprinted, for the modes that don't lower."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping, Sequence

from refc.directives import reprint, reprint_clause
from refc.directives.fortran import FIXED_FORM_LINE, FREE_FORM_LINE
from refc.directives.groups import PRIVATISING
from refc.frontend.alignment import list_comments
from refc.frontend.tokens import OTHER_PRAGMA
from refc.tree import Attribute, Construct, Leaf, Symbol, Token

_FIXED_COLUMNS = 66


def unparse(tokens: Sequence[Token], tail: str, directives: Mapping[Token, str]) -> str:
    """Print the source with these texts for its directives, expanding the macros that make one."""
    pieces: list[str] = []
    for token in tokens:
        pieces.append(token.before)
        macro = token.macro
        if macro is None and token in directives and token.spelling:
            pieces.append(" ".join([directives[token], *list_comments(token.spelling)]))
        elif macro is None:
            pieces.append(token.spelling or "")
        elif macro.first == token.index:
            made = tokens[macro.first : macro.last + 1]
            is_expanded = any(part in directives for part in made)
            pieces += _expand(made, directives) if is_expanded else (macro.text,)
    return "".join(pieces) + tail


def _expand(tokens: Sequence[Token], directives: Mapping[Token, str]) -> Iterator[str]:
    for token in tokens:
        is_line = token in directives or token.type == OTHER_PRAGMA
        yield f"\n{directives.get(token, token.value)}\n" if is_line else f"{token.value} "


def unparse_fortran(source: str, directives: Mapping[int, str], *, fixed_form: bool) -> str:
    """Replace all lines of each directive with its text, which is keyed by its first line."""
    sentinel = FIXED_FORM_LINE if fixed_form else FREE_FORM_LINE
    printed = []
    for number, line in enumerate(source.split("\n"), 1):
        if number in directives and fixed_form:
            body = directives[number].removeprefix("!$omp ")
            parts = textwrap.wrap(body, _FIXED_COLUMNS, drop_whitespace=False)
            printed.append("!$omp " + "\n!$omp&".join(parts))
        elif number in directives or not sentinel.match(line):
            printed.append(directives.get(number, line))
    return "\n".join(printed)


def reprint_analysed(construct: Construct) -> str:
    """Print a directive with the clauses that say what analysis decided."""
    added = [clause for leaf in construct.leaves for clause in _list_implied(leaf)]
    text = reprint(construct.directive)
    for leaf in construct.leaves:
        schedule, clause = leaf.schedule, leaf.find("schedule")
        if schedule is None:
            continue
        if clause is None:
            added.append(f"schedule({schedule.kind})")
        elif schedule.chunk and not clause.expression:
            written = reprint_clause(clause)
            text = text.replace(written, f"{written[:-1]}, {schedule.chunk})")
    return " ".join([text, *dict.fromkeys(added)])


def _list_implied(leaf: Leaf) -> Iterator[str]:
    lists: dict[str, list[str]] = {}
    for symbol, attributes in leaf.attributes.items():
        for attribute in attributes:
            if attribute.origin != "explicit" and attribute.kind != "threadprivate":
                opening, item = _spell_attribute(leaf, symbol, attribute)
                lists.setdefault(opening, []).append(item)
    yield from (f"{opening}{', '.join(items)})" for opening, items in lists.items())


def _spell_attribute(leaf: Leaf, symbol: Symbol, attribute: Attribute) -> tuple[str, str]:
    if attribute.kind == "map:pointer":
        return "map(tofrom: ", f"{symbol.name}[:0]"
    if attribute.kind.startswith("map:"):
        return f"map({attribute.kind[4:]}: ", attribute.item.text if attribute.item else symbol.name
    kinds = set().union(*(other.list_kinds(symbol) for other in leaf.construct.leaves))
    # Where the leaves of a compound directive differ, OpenMP 6.0 lets a clause name its own.
    differs = len(kinds & {*PRIVATISING, "shared"}) > 1
    return f"{attribute.kind}({f'{leaf.name}: ' if differs else ''}", symbol.name
