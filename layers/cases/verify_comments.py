"""Read the `expected-error` comments of Clang's `-verify`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from layers.cases.scripts import ScriptLine

_EXPECTATION = (
    r"(?<![\w-])(?:{prefixes})-(?P<kind>error|warning|note|remark)(?P<is_pattern>-re)?"
    r"\s*(?:@(?P<place>[^\s{{]+))?\s*(?P<count>\d+(?:\+|-\d+)?|\+)?\s*"
    r"\{{\{{(?P<message>(?:\{{\{{.*?\}}\}}|.)*?)\}}\}}"
)


def read_expected_errors(
    text: str, prefixes: Sequence[str]
) -> tuple[tuple[ScriptLine, ...], tuple[ScriptLine, ...]]:
    """Return each error's line and pattern, and the expectations that we don't check."""
    expectation = re.compile(_EXPECTATION.format(prefixes="|".join(map(re.escape, prefixes))))
    lines = text.split("\n")
    errors, unread = [], []
    for number, line in enumerate(lines, 1):
        for found in expectation.finditer(line) if "{{" in line else ():
            is_optional = (found["count"] or "").startswith("0")
            if is_optional or found["kind"] == "note":  # A note only explains its error.
                continue
            target = _find_line(found["place"], number, lines)
            if found["kind"] == "error" and target:
                errors.append(ScriptLine(target, _spell_pattern(found)))
            else:
                unread.append(ScriptLine(number, found[0][:120]))
    return tuple(dict.fromkeys(errors)), tuple(unread)


def _find_line(place: str | None, own: int, lines: Sequence[str]) -> int | None:
    if not place:
        return own
    if re.fullmatch(r"[-+]?\d{1,9}", place):
        line = int(place) if place.isdecimal() else own + int(place)
        return line if 0 < line <= len(lines) else None
    marker = re.compile(rf"(?<!@){re.escape(place)}\b")
    marked = (n for n, line in enumerate(lines, 1) if place.startswith("#") and marker.search(line))
    return next(marked, None)


def _spell_pattern(expectation: re.Match[str]) -> str:
    """Turn the message into a pattern. With `-re`, what double braces enclose is one already."""
    message = expectation["message"].strip()
    parts = re.split(r"\{\{(.*?)\}\}", message) if expectation["is_pattern"] else [message]
    pattern = "".join(f"(?:{p})" if index % 2 else re.escape(p) for index, p in enumerate(parts))
    return f"(?=.){pattern}"  # A pattern that matches the empty text would be refused.
