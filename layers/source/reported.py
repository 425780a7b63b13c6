"""Compare clauses as a compiler reports them, perhaps with hidden parts, with the source's."""

from __future__ import annotations

import re

from layers.evidence.tree import HIDDEN
from layers.source.directives import Clause, Directive, join_tokens, read_directive, split_tokens


def find_differences(
    expected: Directive, found: Directive
) -> tuple[dict[str, str], dict[str, str]]:
    """What is lost and what is added, by the clause's name. The argument's name is empty."""
    wanted, shown = _list_items(expected), _list_items(found)
    lost, added = wanted - shown, shown - wanted
    for name, text in list(added):
        if HIDDEN in text:
            pattern = ".*".join(re.escape(part.strip(", ")) for part in text.split(HIDDEN))
            matches = {
                item for item in wanted if item[0] == name and re.fullmatch(pattern, item[1])
            }
            lost -= matches
            added -= {(name, text)} if matches else set()
    return _group(lost), _group(added)


def is_same_expression(expected: str, found: str) -> bool:
    directives = (
        read_directive(f"#pragma omp task priority({text})") for text in (expected, found)
    )
    return not any(find_differences(*directives))


def _group(items: set[tuple[str, str]]) -> dict[str, str]:
    grouped: dict[str, list[str]] = {}
    for name, text in sorted(items):
        grouped.setdefault(name, []).append(f"{name}({text})" if text else name)
    return {name: " ".join(texts) for name, texts in grouped.items()}


def _list_items(directive: Directive) -> set[tuple[str, str]]:
    items = set()
    for clause in (Clause("", directive.argument), *directive.clauses):
        *before, last = split_tokens([t for t in clause.tokens or () if t not in "()"], ":")
        prefix = "".join(join_tokens(part) + ":" for part in before)
        prefix = prefix or ("tofrom:" if clause.name == "map" else "")
        items |= {(clause.name, prefix + join_tokens(item)) for item in split_tokens(last, ",")}
    return items
