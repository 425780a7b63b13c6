"""Lay out what is left of a source: no comments, no blank lines, and even indentation."""

from __future__ import annotations

import re
from collections.abc import Iterator

from layers.cases import Language
from layers.openmp.brackets import measure_depths
from layers.triage.reduction.edits import Change, Edit, Span
from layers.triage.reduction.fortran_outline import measure_nesting
from layers.triage.reduction.masks import list_comments, mask_code

_WIDTH = 100
_SETTING = re.compile(r"layers *: *[\w-]+ *=|dg-do +(?:compile|link)")
_INDENT = "  "
_CONTROL = re.compile(r"(?:\} *)?(?:else$|do$|(?:else +)?(?:if|for|while) *\(.*\)$)")
_FREE_JOINT = re.compile(r"(?i)[ \t]*&[ \t]*\n\s*(?:!\$omp[ \t]*&?|(?!&))[ \t]*")


def lay_out(text: str, language: Language, *, fixed_form: bool) -> str:
    comments = list_comments(text, language, fixed_form=fixed_form)
    remarks = (Change(span, " ") for span in comments if not _SETTING.search(span.read(text)))
    text = Edit(tuple(remarks)).apply(text)
    if fixed_form and language == "fortran":
        lines = text.split("\n")
    else:
        lines = list(_lay_out_fortran(text) if language == "fortran" else _lay_out_c(text))
    return "".join(f"{line.rstrip()}\n" for line in lines if line.strip())


def _split_lines(text: str, code: str) -> Iterator[tuple[str, str]]:
    """Each logical line, and its mask. A line that holds only a comment has a blank mask."""
    for match in re.finditer(r".+", code):
        if line := text[match.start() : match.end()].strip():
            yield line, match[0].strip()


def _lay_out_fortran(text: str) -> Iterator[str]:
    depth = 0
    semicolons = re.finditer(r"(?m)^ *[!#].*|(;)", mask_code(text, "fortran"))
    text = Edit(tuple(Change(Span(*m.span()), "\n") for m in semicolons if m[1])).apply(text)
    for line, code in _split_lines(text, mask_code(text, "fortran")):
        joined = _FREE_JOINT.sub(" ", line)
        before, after = measure_nesting(code)
        depth = max(depth + before, 0)
        indent = "" if code.startswith("#") else _INDENT * depth
        yield indent + (joined if len(indent + joined) <= _WIDTH else line)
        depth += after


def _lay_out_c(text: str) -> Iterator[str]:
    openers: list[int] = []  # The level of each line whose brace is still open.
    hanging = 0  # Under so many heads without a brace.
    for line, code in _join_statements(text):
        if code.startswith("#"):
            joined = re.sub(r"\s*\\\n\s*", " ", line)
            yield joined if len(joined) <= _WIDTH else line
            continue
        level = openers[-1] + 1 if openers else 0
        level += -1 if code.startswith("}") else max(hanging - int(code.startswith("{")), 0)
        yield _INDENT * level + line
        opened = [0, *measure_depths(code, "{}")][-1]
        openers = [*openers, *[level] * opened] if opened >= 0 else openers[:opened]
        hanging = hanging + 1 if _CONTROL.match(code) else 0


def _join_statements(text: str) -> Iterator[tuple[str, str]]:
    """Join the lines of one statement, and an opening brace to its head, where they fit."""
    last_line = last_code = ""
    for line, code in _split_lines(text, mask_code(text, "c")):
        is_open = re.search(r"[^;{}:>]$", last_code) and last_line.endswith(last_code[-1])
        is_open = is_open and not last_code.startswith("#") and not code.startswith("#")
        is_head = last_code.endswith(")") or _CONTROL.match(last_code)
        is_empty_block = last_code.endswith("{") and code == "}" and last_line.endswith("{")
        continues = is_empty_block or (is_open and code and (code == "{" or not is_head))
        if continues and len(last_line + line) < _WIDTH:
            last_line, last_code = f"{last_line} {line}", f"{last_code} {code}"
        else:
            yield last_line, last_code
            last_line, last_code = line, code
    yield last_line, last_code
