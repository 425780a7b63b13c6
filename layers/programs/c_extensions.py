"""Replace the GNU, C11 and old forms that tree-sitter's grammars lack. Line breaks are kept."""

from __future__ import annotations

import re
import zlib
from typing import NamedTuple

from layers.openmp.brackets import PARENTHESES, measure_depths
from layers.programs.c_lexemes import LITERAL

TYPE_OF = "__layers_type_of_"  # Before a name or a number, it stands for a `typeof`.
COMPLEX = "__layers_complex_"  # Before the words of a real type, in alphabetical order.

_ATTRIBUTES = (
    *("__attribute__", "__attribute", "_Alignas", "alignas", "__align__", "__launch_bounds__"),
)
_TYPES_OF = ("typeof", "__typeof", "__typeof__", "typeof_unqual", "__typeof_unqual__", "_Atomic")
_CONSTANTS = ("__builtin_offsetof", "__builtin_types_compatible_p")
_CALLS = {"_Static_assert": "", "static_assert": "", "__builtin_va_arg": "__builtin_va_arg()"}
_WORDS = {
    **dict.fromkeys(("__extension__", "__real__", "__imag__", "__restrict", "__restrict__"), ""),
    **dict.fromkeys(("_Noreturn", "__volatile__"), ""),
    "_Thread_local": "thread_local",
    "__thread": "thread_local",
    "__const": "const",
    "__signed__": "signed",
    "noreturn": "__layers_noreturn",  # After preprocessing it is a name, and no keyword.
}
_REAL = r"(?:long|double|float|int|short|char|signed|unsigned|const)"
_EXTENSION = re.compile(
    rf"{LITERAL}|\b(?:(?P<call>{'|'.join((*_ATTRIBUTES, *_TYPES_OF, *_CONSTANTS, *_CALLS))})"
    rf"\s*(?=\()|(?P<word>__global__|{'|'.join(_WORDS)})\b"
    rf"|(?P<complex>(?:{_REAL}\s+)*(?:_Complex|__complex__)(?:\s+{_REAL})*)\b)"
)
_PARENTHESIS = re.compile(rf"{LITERAL}|[()]")
_STATEMENTS = (  # Ranges of cases, computed jumps, the addresses of labels, and complex.h's I.
    ("1.0iF", re.compile(r"\b1\.0iF\b"), "1.0F"),
    ("...", re.compile(r"(\bcase\b[^:;\n]{0,200}?)\.\.\."), r"\1 + "),
    ("goto", re.compile(r"\bgoto[ \t]*\*"), "*"),
    ("goto", re.compile(r"([=,{(]\s*)&&\w+"), r"\g<1>0"),
)
# Old C may leave out `int`: in `main() {`, in `f(a) long a; {` and in `register i;`.
_IMPLICIT_INT = re.compile(
    r"((?:\A|[;{}])\s*)(?:((?:static|register|extern|auto)\s+)(?=\w+\s*[=;,(\[](?!\*))"
    r"|(?=[A-Za-z_]\w*\s*\([^;{}()]*\)\s*[{\w]))"
    r"(?!(?:if|for|while|switch|return|else|do|case|sizeof|void|char|short|int|long|unsigned"
    r"|float|double)\b)"
)
_PLACEHOLDER = "\v"  # It keeps an attribute's place, and is white space to the patterns.


class PlainText(NamedTuple):
    code: bytes
    attributes: list[tuple[int, str]]  # Each with the offset where it stood.
    typeofs: dict[str, str]  # The operand of each `typeof`, by its stand-in.


def replace_extensions(text: str, *, old_c: bool) -> PlainText:
    text = text.replace(_PLACEHOLDER, " ")
    pieces: list[str] = []
    attributes: list[str] = []
    typeofs: dict[str, str] = {}
    position = 0
    for match in _EXTENSION.finditer(text):
        if not match.lastgroup or match.start() < position:
            continue
        end = _skip_parentheses(text, match.end()) if match["call"] else match.end()
        word, written = match[match.lastgroup], text[match.start() : end]
        if word in (*_ATTRIBUTES, "__global__"):
            attributes.append(written)
            stand_in = _PLACEHOLDER
        elif word in _TYPES_OF:
            operand = text[match.end() : end]
            name = operand[1:-1].strip()
            is_named = name.isidentifier() and word != "_Atomic"
            stand_in = f"{TYPE_OF}{name if is_named else _digest(operand)}"
            typeofs[stand_in] = operand
        else:
            stand_in = _write_stand_in(word, written)
        pieces += [text[position : match.start()], stand_in, " ", "\n" * written.count("\n")]
        position = end
    text = "".join(pieces) + text[position:]
    for clue, form, replacement in _STATEMENTS:
        text = form.sub(replacement, text) if clue in text else text
    if old_c:
        text = _IMPLICIT_INT.sub(r"\1\2int ", text)
    code, placeholder = text.encode(errors="replace"), _PLACEHOLDER.encode()
    offsets = (match.start() for match in re.finditer(placeholder, code))
    placed = list(zip(offsets, attributes, strict=True))
    return PlainText(code.replace(placeholder, b" "), placed, typeofs)


def _write_stand_in(word: str, written: str) -> str:
    if word in _CONSTANTS:
        return f"{word}_{_digest(written)}"
    if word in _CALLS or word in _WORDS:
        return (_CALLS | _WORDS)[word]
    words = sorted(set(written.split()) - {"_Complex", "__complex__"})
    qualifier = "const " if "const" in words else ""
    return f"{qualifier}{COMPLEX}{'_'.join(word for word in words if word != 'const')}"


def _digest(text: str) -> int:
    """Return a number for a stand-in's name, which only the same operands share."""
    return zlib.crc32("".join(text.split()).encode(errors="replace"))


def _skip_parentheses(text: str, start: int) -> int:
    tokens = (match[0] for match in _PARENTHESIS.finditer(text, start))
    depths = zip(
        _PARENTHESIS.finditer(text, start), measure_depths(tokens, PARENTHESES), strict=True
    )
    return next((match.end() for match, depth in depths if depth == 0), len(text))
