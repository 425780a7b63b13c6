"""Refuse a directive that an invisible character hides from compilers and from the checks."""

from __future__ import annotations

import re
import unicodedata
from pathlib import Path

from layers.errors import UsageError

_SENTINEL = re.compile(r"\s*(?:#\s*pragma\s+omp\b|(?i:[!c*]\$omp))")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_LATIN_1_MARK = "\xef\xbb\xbf"  # A byte-order mark in a file that is no UTF-8.


def refuse_hidden_directives(text: str, path: Path | str) -> None:
    """Raise if such a character stands before, in or right after a directive's sentinel."""
    if text.isascii():
        return
    for number, line in enumerate(text.replace(_LATIN_1_MARK, "\ufeff").split("\n"), 1):
        invisible = [c for c in _NOT_ASCII.findall(line) if unicodedata.category(c) in ("Cf", "Zs")]
        if not invisible:
            continue
        for stand_in in ("", " "):
            sentinel = _SENTINEL.match(line.translate(dict.fromkeys(map(ord, invisible), stand_in)))
            if sentinel and line.index(invisible[0]) <= sentinel.end():
                character = f"U+{ord(invisible[0]):04X} ({unicodedata.name(invisible[0]).lower()})"
                message = f"the invisible character {character} hides this directive; delete it"
                raise UsageError(message, path, number)
