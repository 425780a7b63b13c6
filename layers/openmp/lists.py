"""Read the variable lists of clauses: which variable each item is part of, and its modifiers."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from layers.openmp.brackets import find_closer
from layers.openmp.directives import Clause, split_tokens
from layers.openmp.entries import Trait
from layers.openmp.specification import (
    DEFAULT_MAP_TYPES,
    LINEAR_KINDS,
    LIST_CLAUSES,
    MAP_TYPES,
    list_clauses,
)

_LIST_BEFORE_COLON = LIST_CLAUSES & list_clauses(Trait.MODIFIERS_LAST)
_KEY = re.compile(r"(?:this -> )?((?:: : )?(?:\w+ (?:<[^<>]*> )?: : )*(?!\d)[\w$]+)")


class ListItem(NamedTuple):
    name: str | None  # Its base variable, unless that is qualified or a member of `this`.
    tokens: tuple[str, ...]
    modifiers: tuple[str, ...]  # The first token of each.

    @property
    def is_whole(self) -> bool:
        return self.key is not None and "".join(self.tokens).removeprefix("this->") == self.key

    @property
    def key(self) -> str | None:
        """What to look its base up by: `a`, `ns::a`, `this`, or the common block `/name/`."""
        return find_key(self.tokens)

    @property
    def is_member(self) -> bool:
        """Whether it is reached through a member of its variable, as `s.p[0:n]` is."""
        return not {".", "->", "%"}.isdisjoint(_drop_subscripts(self.tokens))


def read_list(clause: Clause) -> list[ListItem]:
    parts = split_tokens(clause.tokens or (), ":")
    items = parts.pop(0 if clause.name in _LIST_BEFORE_COLON else -1)
    if clause.name == "linear" and items[1:2] == ("(",) and items[0] in LINEAR_KINDS:
        items = items[2:-1]
    modifiers = [modifier for part in parts for modifier in split_tokens(part, ",") if modifier]
    words = tuple(modifier[0] for modifier in modifiers)
    if clause.name == "map":  # Its modifiers may lack their commas.
        words += tuple(modifier[-1] for modifier in modifiers if len(modifier) > 1)
    return [ListItem(find_base(item), item, words) for item in split_tokens(items, ",") if item]


def find_map_type(item: ListItem, leaf: str) -> str:
    """The type of a map on a leaf, whether written or not. `storage` means `alloc`."""
    written = [word for word in item.modifiers if word in MAP_TYPES]
    default = "alloc" if written else DEFAULT_MAP_TYPES.get(leaf, "tofrom")
    return next((word for word in written if word != "storage"), default)


def find_base(item: Sequence[str]) -> str | None:
    tokens = _drop_subscripts(item)
    name = next((token for token in tokens if token.isidentifier()), None)
    if tokens[:1] == ["/"]:  # A common block.
        return None
    return None if name == "this" or ":" in tokens or "::" in tokens else name


def find_key(item: Sequence[str]) -> str | None:
    """The base of a list item as it is written. That of `this->a` is the member `a`."""
    if item and item[0] == "/":
        return "".join(item)
    found = _KEY.search(" ".join(_drop_subscripts(item)))
    return found[1].replace(" ", "") if found else None


def _drop_subscripts(tokens: Sequence[str]) -> list[str]:
    """Leave out subscripts, which in Fortran are in parentheses after a name."""
    kept: list[str] = []
    index = 0
    while index < len(tokens):
        token = tokens[index]
        if token == "[" or (token == "(" and kept and kept[-1].isidentifier()):
            index = find_closer(tokens, index)
        else:
            kept.append(token)
        index += 1
    return kept
