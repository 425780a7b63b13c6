"""Turn preprocessed C into text that tree-sitter parses with its directives in place.

Each directive becomes a marker. One that governs a statement becomes `while (MARKER)`, so the
grammar itself finds that statement, under an unbraced `if` too. System headers are left out.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator

from tree_sitter import Language, Node, Parser

from layers.openmp.associations import find_association
from layers.programs.c_lexemes import LITERAL
from layers.programs.source import Source

MARKER = "__layers_directive_"
UNKNOWN_TYPE = "__layers_unknown_type"
TYPE_OF = "__layers_type_of_"  # Before a name, it stands for `typeof(name)`.
VECTOR = re.compile(r"vector_size|ext_vector_type")

_FORMS = {
    "block": "while ({})",
    "loop": "while ({})",
    "standalone": "{};",
    "declarative": "int {};",
}
_PARENTHESIS = re.compile(rf"{LITERAL}|[()]")
# GNU and C11 forms that the grammars lack, and what stands in for them.
_WORDS = {
    **dict.fromkeys(("_Complex", "__complex__", "__extension__", "__real__", "__imag__"), ""),
    **dict.fromkeys(("__restrict", "__restrict__", "_Noreturn", "__volatile__"), ""),
    **dict.fromkeys(("__int128", "_Bool", "__float128", "_Float16", "_Float128"), "int"),
    "_Thread_local": "thread_local",
    "__thread": "thread_local",
    "__const": "const",
    "__signed__": "signed",
    "__auto_type": UNKNOWN_TYPE,
}
_CALLS = {
    **dict.fromkeys(("__attribute__", "__attribute", "_Alignas", "alignas"), ""),
    **dict.fromkeys(("_Static_assert", "static_assert"), ""),
    **dict.fromkeys(("__builtin_offsetof", "__builtin_types_compatible_p"), "0"),
    **dict.fromkeys(("typeof", "__typeof", "__typeof__", "_Atomic"), UNKNOWN_TYPE),
    "__builtin_va_arg": "0",
}
_STATEMENTS = (  # Ranges of cases, computed jumps, the addresses of labels, and complex.h's I.
    ("1.0iF", re.compile(r"\b1\.0iF\b"), "1.0F"),
    ("...", re.compile(r"(\bcase\b[^:;\n]{0,200}?)\.\.\."), r"\1 + "),
    ("goto", re.compile(r"\bgoto[ \t]*\*"), "*"),
    ("goto", re.compile(r"([=,{(]\s*)&&\w+"), r"\g<1>0"),
)
_TYPE_OF_NAME = re.compile(r"\b_*typeof_*[ \t]*\([ \t]*(\w+)[ \t]*\)")
# Old C may leave out `int`: in `main() {`, in `f(a) long a; {` and in `register i;`.
_IMPLICIT_INT = re.compile(
    r"((?:\A|[;{}])\s*)(?:((?:static|register|extern|auto)\s+)(?=\w+\s*[=;,(\[](?!\*))"
    r"|(?=[A-Za-z_]\w*\s*\([^;{}()]*\)\s*[{\w]))"
    r"(?!(?:if|for|while|switch|return|else|do|case|sizeof|void|char|short|int|long|unsigned"
    r"|float|double)\b)"
)
_EXTENSION = re.compile(
    rf"{LITERAL}|\b(?:(?P<call>{'|'.join(_CALLS)})\s*(?=\()|(?P<word>{'|'.join(_WORDS)})\b)"
)


class MarkedText:
    """The user's part of a program, parsed."""

    def __init__(self, source: Source):
        self._places: list[tuple[str, int]] = []
        text = "\n".join(self._mark_lines(source))
        self._vector_rows = {text.count("\n", 0, found.start()) for found in VECTOR.finditer(text)}
        self.root = parse(text)

    def locate(self, node: Node) -> tuple[str, int]:
        return self._places[min(node.start_point[0], len(self._places) - 1)]

    def find_last_line(self, node: Node) -> int:
        return self._places[min(node.end_point[0], len(self._places) - 1)][1]

    def declares_vector(self, node: Node) -> bool:
        """OpenMP doesn't say whether such a type is a scalar."""
        return any(node.start_point[0] <= row <= node.end_point[0] for row in self._vector_rows)

    def _mark_lines(self, source: Source) -> Iterator[str]:
        index = 0
        for segment in source.segments:
            if segment.system:
                continue
            for number, line in enumerate(segment.text.split("\n"), segment.line):
                self._places.append((segment.file, number))
                if not line.lstrip().startswith("#"):
                    yield line
                elif index < len(source.directives) and (
                    source.directives[index].text == line.strip()
                ):
                    association = find_association(source.directives[index].directive)
                    yield _FORMS[association].format(f"{MARKER}{index}")
                    index += 1
                else:
                    yield ""


def parse(text: str) -> Node:
    return load_parser("c").parse(_replace_extensions(text).encode(errors="replace")).root_node


def read_node(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


@functools.cache
def load_parser(language: str) -> Parser:
    if language == "c":
        import tree_sitter_c

        return Parser(Language(tree_sitter_c.language()))
    import tree_sitter_cpp

    return Parser(Language(tree_sitter_cpp.language()))


def _replace_extensions(text: str) -> str:
    """Keep every line break, so that rows still name their lines."""
    text = _TYPE_OF_NAME.sub(rf"{TYPE_OF}\1", text) if "typeof" in text else text
    pieces = []
    position = 0
    for match in _EXTENSION.finditer(text):
        if not match.lastgroup or match.start() < position:
            continue
        end = _skip_parentheses(text, match.end()) if match["call"] else match.end()
        stand_in = _CALLS[match["call"]] if match["call"] else _WORDS[match["word"]]
        pieces += [text[position : match.start()], stand_in, " "]
        pieces.append("\n" * text.count("\n", match.start(), end))
        position = end
    text = "".join(pieces) + text[position:]
    for clue, form, stand_in in _STATEMENTS:
        text = form.sub(stand_in, text) if clue in text else text
    return _IMPLICIT_INT.sub(r"\1\2int ", text)


def _skip_parentheses(text: str, start: int) -> int:
    depth = 0
    for match in _PARENTHESIS.finditer(text, start):
        depth += (match[0] == "(") - (match[0] == ")")
        if depth == 0:
            return match.end()
    return len(text)
