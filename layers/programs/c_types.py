"""The type of a C variable, as far as OpenMP's rules care: scalar, pointer, array or struct."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from layers.openmp.constructs import Shape
from layers.programs.c_declarators import is_const, split_declarator
from layers.programs.c_extensions import COMPLEX
from layers.programs.c_text import VECTOR, parse, read_node
from layers.programs.source import Source

_SPECIFIERS: dict[str, Shape] = {
    "primitive_type": "scalar",
    "sized_type_specifier": "scalar",
    "enum_specifier": "scalar",
    "struct_specifier": "struct",
    "union_specifier": "struct",
}
_BUILT_IN = ("__int128", "_Bool", "__float128", "_Float16", "_Float128", COMPLEX)
_LONGEST_TYPEDEF = 4000


class Type(NamedTuple):
    shape: Shape | Literal["function"] = "unknown"
    const: bool = False
    bounds: tuple[str, ...] = ()  # An array's, as written and outermost first.


class Declarator(NamedTuple):
    name: Node | None
    type: Type
    parameters: Node | None  # Of the function that it declares.


def read_specifiers(declaration: Node, find_type: Callable[[str], Type]) -> Type:
    specifier = declaration.child_by_field_name("type")
    if specifier is None:
        base = Type()
    elif read_node(specifier).startswith(_BUILT_IN):
        base = Type("scalar")
    elif specifier.type == "type_identifier":
        base = find_type(read_node(specifier))
    else:
        base = Type(_SPECIFIERS.get(specifier.type, "unknown"))
    return base._replace(const=base.const or is_const(declaration))


def read_declarator(declarator: Node, base: Type) -> Declarator:
    """The part that is nearest to the name decides the shape."""
    parts = split_declarator(declarator)
    for derivation, node in parts.steps:
        if derivation == "pointer":
            base = Type("pointer", is_const(node))
        elif derivation == "array":
            base = Type("array", base.const, (_read_bound(node, declarator), *base.bounds))
        elif derivation == "function":
            base = Type("function")
    return Declarator(parts.name, base, parts.parameters)


def _read_bound(array: Node, declarator: Node) -> str:
    """The size in its brackets, or else the length of a plain initialiser."""
    if size := array.child_by_field_name("size"):
        return read_node(size)
    value = declarator.child_by_field_name("value")
    items = value.named_children if value and value.type == "initializer_list" else []
    is_plain = items and all(item.type.endswith(("_literal", "unary_expression")) for item in items)
    return str(len(items)) if is_plain and array.parent == declarator else ""


class SystemTypes:
    """The typedefs and variables of system headers, which would cost too much to parse whole."""

    def __init__(self, source: Source):
        self._segments = source.segments
        self._text: str | None = None
        self._known: dict[str, Type] = {}

    def find(self, name: str) -> Type:
        if name not in self._known:
            self._known[name] = Type()  # Ends a cycle.
            self._known[name] = next(self._search(name), Type())
        return self._known[name]

    def find_variable(self, name: str) -> Type | None:
        return next(self._search(name, "extern"), None)

    def _search(self, name: str, keyword: str = "typedef") -> Iterator[Type]:
        if self._text is None:
            self._text = "".join(segment.text for segment in self._segments if segment.system)
        for match in re.finditer(rf"{re.escape(name)}\s*(?:[;\[)]|__attribute__)", self._text):
            start = self._text.rfind(
                keyword, max(match.start() - _LONGEST_TYPEDEF, 0), match.start()
            )
            if start < 0:
                continue
            text = self._text[start : self._text.find(";", match.start()) + 1]
            if VECTOR.search(text):
                continue
            declaration = next(iter(parse(text).children), None)
            if declaration is None or declaration.has_error:
                continue
            for node in declaration.children_by_field_name("declarator"):
                declared = split_declarator(node).name
                if declared is not None and read_node(declared) == name:
                    yield read_declarator(node, read_specifiers(declaration, self.find)).type
