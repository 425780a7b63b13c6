"""Keep an invisible character from hiding a directive, a marker or an annotation."""

from __future__ import annotations

import re
import unicodedata
from pathlib import Path

from layers.errors import UsageError

_SENTINEL = re.compile(r"\s*(?:#\s*pragma\s+omp\b|(?i:[!c*]\$omp))")
_UNUSUAL = re.compile(r"[^\t-\r -~]")
_LATIN_1_MARK = "\xef\xbb\xbf"  # A byte-order mark in a file that is no UTF-8.
_BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0"  # Hangul fillers, and the empty Braille cell.


def refuse_hidden_directives(text: str, path: Path | str) -> None:
    """Raise if such a character stands before, in or right after a directive's sentinel."""
    if not _UNUSUAL.search(text):
        return
    for number, line in enumerate(text.replace(_LATIN_1_MARK, "\ufeff").split("\n"), 1):
        if not (invisible := list(filter(_is_invisible, _UNUSUAL.findall(line)))):
            continue
        for stand_in in ("", " "):
            sentinel = _SENTINEL.match(line.translate(dict.fromkeys(map(ord, invisible), stand_in)))
            if sentinel and line.index(invisible[0]) <= sentinel.end():
                name = unicodedata.name(invisible[0], "a control character").lower()
                character = f"U+{ord(invisible[0]):04X} ({name})"
                message = f"the invisible character {character} hides this directive; delete it"
                raise UsageError(message, path, number)


def drop_zero_width(text: str) -> str:
    """Drop byte-order marks, zero-width spaces and their like from a text that no compiler gets."""
    if text.isascii():
        return text
    hidden = [ord(c) for c in set(text) if unicodedata.category(c) == "Cf"]
    return text.translate(dict.fromkeys(hidden))


def _is_invisible(character: str) -> bool:
    category = unicodedata.category(character)
    return category in ("Cc", "Cf", "Mn", "Zs") or character in _BLANK_LETTERS
