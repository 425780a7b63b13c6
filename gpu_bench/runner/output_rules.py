"""Apply a benchmark's own rules to what it printed, and keep what they removed."""

from __future__ import annotations

import re
from collections.abc import Sequence

TIME_MASK = "<time>"


def find_times(text: str, pattern: str | None) -> list[str]:
    matches = re.finditer(pattern, text, re.MULTILINE) if pattern else ()
    return [match[1] or "" for match in matches]


def strip_text(text: str, ignore: Sequence[str], time_pattern: str | None) -> tuple[str, list[str]]:
    """Return what is to be compared, and the lines that were removed or masked.

    A rule removes each line that it matches, and spans lines only if it spells out `\\n`. A time
    on a line that stays is masked, so the rest of that line is still compared.
    """
    lines = text.split("\n")
    removed: set[int] = set()
    for rule in ignore:
        expression = re.compile(rule, re.MULTILINE)
        if re.search(r"\n|\\n", re.sub(r"\[\^.*?\]", "", rule)):
            for match in expression.finditer(text):
                first = text.count("\n", 0, match.start())
                removed.update(range(first, first + match[0].rstrip("\n").count("\n") + 1))
        else:
            removed.update(i for i, line in enumerate(lines) if expression.search(line))
    masked = re.sub(time_pattern, _mask, text, flags=re.MULTILINE) if time_pattern else text
    shown = masked.split("\n")
    kept = "\n".join(line for i, line in enumerate(shown) if i not in removed)
    return kept, [
        line for i, line in enumerate(lines) if line and (i in removed or line != shown[i])
    ]


def make_printable(text: str) -> str:
    return text.encode(errors="surrogateescape").decode(errors="replace")


def _mask(match: re.Match[str]) -> str:
    if match[1] is None:
        return match[0]
    before = match.string[match.start() : match.start(1)].rstrip(" ")
    after = match.string[match.end(1) : match.end()]
    return f"{before} {TIME_MASK}" + "\n" * match[1].count("\n") + after
