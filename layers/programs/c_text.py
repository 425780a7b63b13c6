"""Parse preprocessed C with tree-sitter: a source with its directives in place, or generated code.

Each directive of a source becomes a marker. One that governs a statement becomes `while (MARKER)`,
so the grammar itself finds that statement, under an unbraced `if` too. System headers are left out.
"""

from __future__ import annotations

import functools
import importlib
import re
from collections.abc import Iterable, Iterator
from typing import Literal

from tree_sitter import Language, Node, Parser

from layers.errors import Diagnostic, NoEvidence
from layers.evidence.offload import Place
from layers.openmp.associations import find_association
from layers.openmp.brackets import pair_brackets
from layers.programs.c_extensions import replace_extensions
from layers.programs.c_lexemes import LITERAL
from layers.programs.source import Segment, Source

MARKER = "__layers_directive_"
VECTOR = re.compile(r"vector_size|ext_vector_type")

Grammar = Literal["c", "cpp", "cuda"]

_FORMS = {
    "block": "while ({})",
    "loop": "while ({})",
    "standalone": "{};",
    "declarative": "int {};",
}
_BRACKET = re.compile(LITERAL.encode() + rb"|([][(){}])")


class CText:
    """The user's part of a preprocessed file, parsed. Its directive lines are left out."""

    def __init__(self, segments: Iterable[Segment], grammar: Grammar):
        self.is_cplusplus = grammar != "c"
        self._places: list[tuple[str, int]] = []
        lines = []
        for segment in segments:
            for number, line in enumerate(segment.text.split("\n"), segment.line):
                self._places.append((segment.file, number))
                lines.append("" if line.lstrip().startswith("#") else line)
        plain = replace_extensions("\n".join([*lines, ""]), old_c=grammar == "c")
        self.code, self._attributes, self.typeofs = plain
        self.root = load_parser(grammar).parse(self.code).root_node
        self._vector_rows = {
            self.code.count(b"\n", 0, offset)
            for offset, text in self._attributes
            if VECTOR.search(text)
        }

    def place(self, node: Node) -> Place:
        return self.place_row(node.start_point[0])

    def find_last_line(self, node: Node) -> int:
        return self.place_row(node.end_point[0]).line or 0

    def place_row(self, row: int) -> Place:
        return Place(*self._places[min(row, len(self._places) - 1)]) if self._places else Place("")

    def attributes(self, start: int, end: int) -> str:
        """Return the attributes that stood between two offsets."""
        return " ".join(text for offset, text in self._attributes if start <= offset < end)

    def declares_vector(self, node: Node) -> bool:
        """Whether a declaration has a vector type, which OpenMP calls no scalar or aggregate."""
        return any(node.start_point[0] <= row <= node.end_point[0] for row in self._vector_rows)

    def require_paired_brackets(self) -> None:
        """Raise `NoEvidence` for a cut-off file, which tree-sitter would mend in silence."""
        matches = [match for match in _BRACKET.finditer(self.code) if match[1]]
        brackets = [match[1].decode() for match in matches]
        for pair in ("()", "[]", "{}"):
            for opener, closer in pair_brackets(brackets, pair):
                if opener is None or closer is None:
                    stray = opener or closer or 0
                    place = self.place_row(self.code.count(b"\n", 0, matches[stray].start()))
                    raise explain_unreadable(f"its '{brackets[stray]}' has no partner", place)


@functools.lru_cache(maxsize=4)
def parse_source(source: Source) -> CText:
    """Parse a source once, for its names and for its values."""
    return CText(_mark_directives(source), "c" if source.language == "c" else "cpp")


def parse(text: str, grammar: Grammar = "c") -> Node:
    """Parse a piece of code whose places don't matter."""
    return load_parser(grammar).parse(replace_extensions(text, old_c=False).code).root_node


def read_node(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def find_child(node: Node, field: str) -> Node:
    """Return a part that the grammar demands. After a syntax error it is an empty stand-in."""
    return node.child_by_field_name(field) or parse("")


def strip_parentheses(node: Node) -> Node:
    while node.type in ("parenthesized_expression", "condition_clause") and node.named_children:
        node = node.named_children[-1]
    return node


def explain_unreadable(cause: str, place: Place) -> NoEvidence:
    message = f"the file can't be read as C: {cause}"
    return NoEvidence(message, [Diagnostic(message, place.file, place.line)])


@functools.cache
def load_parser(grammar: str) -> Parser:
    """Load a grammar only when it is needed. Anything but C and CUDA is read as C++."""
    name = grammar if grammar in ("c", "cuda") else "cpp"
    return Parser(Language(importlib.import_module(f"tree_sitter_{name}").language()))


def _mark_directives(source: Source) -> Iterator[Segment]:
    index = 0
    for segment in source.segments:
        if segment.system:
            continue
        lines = segment.text.split("\n")
        for row, line in enumerate(lines):
            if index < len(source.directives) and source.directives[index].text == line.strip():
                association = find_association(source.directives[index].directive)
                lines[row] = _FORMS[association].format(f"{MARKER}{index}")
                index += 1
        yield Segment(segment.file, segment.line, "\n".join(lines), system=False)
