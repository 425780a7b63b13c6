"""Keep an invisible character from hiding a directive, a marker or an annotation."""

from __future__ import annotations

import re
import unicodedata
from pathlib import Path

from layers.errors import UsageError

_SENTINEL = re.compile(r"\s*(?:#\s*pragma\s+omp\b|(?i:[!c*]\$omp))")
_UNUSUAL = re.compile(r"[^\t-\r -~]")
# Strings, comments, and the accents of names.
_NO_CODE = re.compile(r"""".*?"|'.*?'|(?://|/\*|!(?!=)).*|[\u0300-\u036f]""")
_LATIN_1_MARK = "\xef\xbb\xbf"  # A byte-order mark in a file that is no UTF-8.
_BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0"  # Hangul fillers, and the empty Braille cell.


def refuse_hidden_directives(text: str, path: Path | str) -> None:
    """Raise if such a character hides a directive, or would make a right compiler refuse one."""
    if not _UNUSUAL.search(text):
        return
    for number, line in enumerate(text.replace(_LATIN_1_MARK, "\ufeff").split("\n"), 1):
        if not (invisible := list(filter(_is_invisible, _UNUSUAL.findall(line)))):
            continue
        for stand_in in ("", " "):
            sentinel = _SENTINEL.match(line.translate(dict.fromkeys(map(ord, invisible), stand_in)))
            if not sentinel:
                continue
            if line.index(invisible[0]) <= sentinel.end():
                message = f"{name_invisible(invisible[0])} hides this directive; delete it"
                raise UsageError(message, path, number)
            if character := name_invisible(_NO_CODE.sub("", line[sentinel.end() :])):
                raise UsageError(f"{character} spoils this directive; delete it", path, number)


def name_invisible(text: str) -> str | None:
    """Name the first invisible character of a text, for a message."""
    if not (character := next(filter(_is_invisible, _UNUSUAL.findall(text)), None)):
        return None
    name = unicodedata.name(character, "a control character").lower()
    return f"the invisible character U+{ord(character):04X} ({name})"


def drop_zero_width(text: str) -> str:
    """Drop byte-order marks, zero-width spaces and their like from a text that no compiler gets."""
    if text.isascii():
        return text
    hidden = [ord(c) for c in set(text) if unicodedata.category(c) == "Cf"]
    return text.translate(dict.fromkeys(hidden))


def _is_invisible(character: str) -> bool:
    category = unicodedata.category(character)
    return category in ("Cc", "Cf", "Mn", "Zs") or character in _BLANK_LETTERS
