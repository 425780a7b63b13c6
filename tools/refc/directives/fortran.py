"""Find the directives of a Fortran source, and join their continuation lines."""

from __future__ import annotations

import re
from collections.abc import Iterator

FREE_FORM_LINE = re.compile(r"(?i)\s*!\$omp(?=[\s&]|$)(.*)")
FIXED_FORM_LINE = re.compile(r"(?i)[!c*]\$omp(.?)(.*)")
_FIXED_WIDTH = 72
_CODE = re.compile(r"""(?:[^!"']|"[^"]*(?:"|$)|'[^']*(?:'|$))*""")


def find_fortran_directives(source: str, *, fixed_form: bool) -> list[tuple[int, str]]:
    """List each directive's first line and its text on one line, without comments.

    The sentinel becomes `c$omp` for fixed form, so that the parser knows that blanks are optional.
    An `&` that nothing continues stays in the text, for the parser to refuse.
    """
    lines = source.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
    found = _join_fixed(lines) if fixed_form else _join_free(lines)
    return [(number, text.rstrip()) for number, text in found]


def _strip_comment(body: str) -> str:
    code = _CODE.match(body)
    assert code  # It matches the empty text too.
    return code[0]


def _join_free(lines: list[str]) -> Iterator[tuple[int, str]]:
    first, body = 0, ""
    for number, line in enumerate(lines, 1):
        if found := FREE_FORM_LINE.match(line):
            text = found[1]
            if first:
                text = body[:-1] + (text.lstrip()[1:] if text.lstrip()[:1] == "&" else text)
            first, body = first or number, _strip_comment(text).rstrip()
            if body.endswith("&"):
                continue
        elif line.lstrip()[:1] in ("", "!", "#"):
            continue
        if first:
            yield first, f"!$omp{body}"
        first = 0
    if first:
        yield first, f"!$omp{body}"


def _join_fixed(lines: list[str]) -> Iterator[tuple[int, str]]:
    first, body = 0, ""
    for number, line in enumerate(lines, 1):
        found = FIXED_FORM_LINE.match(line[:_FIXED_WIDTH])
        if found and first and found[1] not in ("", " ", "\t", "0"):
            body = _strip_comment(body + found[2])
        elif found or (line.strip() and line[0] not in "cC*#" and line.lstrip()[0] != "!"):
            if first:
                yield first, f"c$omp {body}"
            first, body = (number, _strip_comment(found[2])) if found else (0, "")
    if first:
        yield first, f"c$omp {body}"
