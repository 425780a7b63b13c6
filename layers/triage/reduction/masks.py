"""A source's code with its comments, continuations and literals blanked, at the same positions.

In a mask each statement of Fortran, and each directive, is one line, and every bracket is real.
"""

from __future__ import annotations

import re

from layers.cases import Language
from layers.openmp.brackets import find_closer, measure_depths
from layers.triage.reduction.edits import Span

_C_TEXT = re.compile(
    r"(?P<comment>//(?:\\\n|[^\n])*|/\*.*?\*/)|(?P<joint>\\\n)"
    r"""|(?P<literal>(?<=R)"(?P<mark>\w*)\(.*?\)(?P=mark)"|"(?:\\.|[^"\\\n])*"|(?<!\d)'(?:\\.|[^'\\\n])*')""",
    re.S,
)
_FORTRAN_LITERAL = r"""(?P<literal>"(?:&[ \t]*\n|[^"\n])*"|'(?:&[ \t]*\n|[^'\n])*')"""
_FREE_TEXT = re.compile(rf"(?im)^[ \t]*!\$(?:omp\b| )|(?P<comment>!.*)|{_FORTRAN_LITERAL}")
_FIXED_TEXT = re.compile(
    rf"(?im)^[!c*]\$(?:omp| )|^ {{5}}[^\s]|(?P<comment>^[c*].*|!.*)|{_FORTRAN_LITERAL}"
)
_FREE_JOINT = re.compile(r"(?i)&[ \t]*\n\s*(?:!\$(?:omp)?[ \t]*)?&?")
_FIXED_JOINT = re.compile(r"(?i)\n(?:[ \t]*\n)*(?: {5}|[!c*]\$(?:omp|   ))[^\s0]")


def mask_code(text: str, language: Language, *, fixed_form: bool = False) -> str:
    """Make a source's mask. Fortran is folded to lower case, and non-ASCII becomes a letter."""
    masked = _choose_pattern(language, fixed_form=fixed_form).sub(_blank, text)
    masked = re.sub(r"[^\x00-\x7f]", "x", masked)
    if language != "fortran":
        return masked
    joint = _FIXED_JOINT if fixed_form else _FREE_JOINT
    return joint.sub(lambda match: " " * len(match[0]), masked).lower()


def list_comments(text: str, language: Language, *, fixed_form: bool = False) -> list[Span]:
    matches = _choose_pattern(language, fixed_form=fixed_form).finditer(text)
    return [Span(*match.span()) for match in matches if match["comment"]]


def find_brackets(code: str, opener: int) -> Span:
    """What the bracket at `opener` encloses."""
    return Span(opener + 1, find_closer(code, opener))


def split_list(code: str, span: Span, separator: str = ",") -> list[Span]:
    """The items between the separators that no bracket encloses."""
    part = span.read(code)
    depths = zip(part, measure_depths(part), strict=True)
    cuts = [
        i for i, (char, depth) in enumerate(depths, span.start) if char == separator and not depth
    ]
    starts = [span.start, *(cut + 1 for cut in cuts)]
    items = (Span(*pair).trim(code) for pair in zip(starts, [*cuts, span.end], strict=True))
    return [item for item in items if item.end > item.start]


def _choose_pattern(language: Language, *, fixed_form: bool) -> re.Pattern[str]:
    if language != "fortran":
        return _C_TEXT
    return _FIXED_TEXT if fixed_form else _FREE_TEXT


def _blank(match: re.Match[str]) -> str:
    if match["literal"]:
        return match[0][0] + " " * (len(match[0]) - 2) + match[0][-1]
    return " " * len(match[0]) if match.lastgroup else match[0]
