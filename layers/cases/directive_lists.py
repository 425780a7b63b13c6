"""Read `X.txt`: directives in the format of ompparser's tests.

Other lines are prose, except those that look like a misspelled or misplaced marker.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from layers.cases import DirectiveCase, Language
from layers.errors import UsageError, suggest
from layers.files import read_text
from layers.invisible import drop_zero_width, refuse_hidden_directives

MAX_DIRECTIVE_LENGTH = 64 << 10

_SENTINEL = re.compile(r"#\s*pragma\s+omp\b|(?i:[!c*]\$omp)")
_MISSPELLED = re.compile(
    r"#\s*(?!pragma\b)[pP]\w+\s+(?i:omp)\b|#\s*pragma\s+(opm|omp\w|OMP)|\uff03?pragma\s+omp\b"
)
_MARKER = re.compile(r"([A-Za-z]+)\s*:\s*(.*)")
_MARKERS = ("PASS", "EXPECT", "LANGUAGE", "OPENMP", "FORMAT")
_FORTRAN_CONTINUATION = re.compile(r"(?i)^[!c*]\$omp\s*&?")
_FIXED_CONTINUATION = re.compile(r"(?i)[!c*]\$omp[&+1-9*$]")
_FORTRAN_CODE = re.compile(r""".(?:[^!"']|"[^"]*"?|'[^']*'?)*""")  # All but a comment.
_CXX_ONLY = re.compile(r"[\w(,]\s*::\s*[A-Za-z_]|_cast\s*<")


def read_directive_list(path: Path, name: str) -> list[DirectiveCase]:
    """Read the cases of one file. One that holds no directive has none, whatever else it holds."""
    content = read_text(path)
    refuse_hidden_directives(content, path)
    lines = list(_join_continuations(content))
    if not any(_SENTINEL.match(text) for _, text in lines):
        return []
    cases: list[DirectiveCase] = []
    seen: Counter[str] = Counter()
    c_family: Language | None = None
    waiting: dict[str, tuple[int, str]] = {}  # Markers that come before their directive.
    for number, text in lines:
        if _SENTINEL.match(text):
            if len(text) > MAX_DIRECTIVE_LENGTH:
                raise UsageError("the directive is longer than the limit of 64 KiB", path, number)
            identity = f"{name}::{' '.join(text.split()).replace('# pragma', '#pragma', 1)}"
            seen[identity] += 1
            identity += f" ({seen[identity]})" if seen[identity] > 1 else ""
            language = (c_family or _guess_c_family(text)) if text.startswith("#") else "fortran"
            openmp = waiting["OPENMP"][1] if "OPENMP" in waiting else None
            valid = "EXPECT" not in waiting
            cases.append(DirectiveCase(identity, path, number, text, language, valid, None, openmp))
            waiting = {}
        elif marker := _read_marker(drop_zero_width(text).strip(), path, number):
            word, value = marker
            if word == "LANGUAGE":
                c_family = "c++" if value == "c++" else "c"
            elif word == "PASS":
                if waiting or not cases or not cases[-1].valid or cases[-1].reprint:
                    raise UsageError("this PASS line follows no valid directive", path, number)
                cases[-1] = replace(cases[-1], reprint=value)
            elif word in waiting:
                raise UsageError(f"{word} is given twice for one directive", path, number)
            elif word != "FORMAT":
                waiting[word] = number, value
    for word, (number, _) in waiting.items():
        raise UsageError(f"no directive follows this {word} line", path, number)
    return cases


def _guess_c_family(text: str) -> Language:
    """C, unless it has syntax that C lacks. In square brackets, `::` may be a section's."""
    return "c++" if _CXX_ONLY.search(re.sub(r'\[[^][]*\]|"[^"]*"', "", text)) else "c"


def _read_marker(text: str, path: Path, line: int) -> tuple[str, str] | None:
    if re.match(r"(?i)(pass|expect)\s+(invalid|#|!\$)", text):
        raise UsageError(f"a colon is missing after {text.split()[0]}", path, line)
    if _MISSPELLED.match(text):
        raise UsageError("a directive starts with '#pragma omp'", path, line)
    if not (marker := _MARKER.fullmatch(text)):
        return None
    word, value = marker.groups()
    if word not in _MARKERS:
        hint = suggest(word, map(str.lower, _MARKERS))
        looks_meant = word.isupper() and hint.startswith("did you")
        if looks_meant or value.lower() == "invalid" or _SENTINEL.match(value):
            raise UsageError(f"unknown marker '{word}'; use {', '.join(_MARKERS)}", path, line)
        return None
    allowed, description = {
        "PASS": (r".+", "the reprinted directive"),
        "EXPECT": (r"invalid", "'invalid'"),
        "LANGUAGE": (r"c|c\+\+", "'c' or 'c++'"),
        "OPENMP": (r"\d\.\d", "a version such as 5.1"),
        "FORMAT": (r"1", "1, the only format that this release reads"),
    }[word]
    if not re.fullmatch(allowed, value):
        raise UsageError(f"{word} takes {description}, not '{value}'", path, line)
    return word, value


def _join_continuations(content: str) -> Iterator[tuple[int, str]]:
    lines = content.split("\n")
    index = 0
    while index < len(lines):
        first, text = index + 1, lines[index].strip()
        index += 1
        while index < len(lines) and _SENTINEL.match(text):
            joined = _continue_directive(text, lines[index])
            if joined is None:
                break
            text = joined
            index += 1
        if text:
            yield first, text


def _continue_directive(text: str, line: str) -> str | None:
    """The directive with this line joined to it, or None if the line doesn't continue it."""
    if text.startswith("#"):
        return text[:-1] + line.rstrip() if text.endswith("\\") else None
    code, following = _strip_comment(text), line.strip()
    if _FIXED_CONTINUATION.match(following):
        return code.removesuffix("&") + following[6:]
    if code.endswith("&") and _FORTRAN_CONTINUATION.match(following):
        return f"{code[:-1]} {_FORTRAN_CONTINUATION.sub('', following)}"
    return None


def _strip_comment(fortran: str) -> str:
    code = _FORTRAN_CODE.match(fortran)
    return code[0].rstrip() if code else fortran
