"""Read C declarators, as far as OpenMP's rules care: scalar, pointer, array or struct."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from layers.openmp.constructs import Shape
from layers.programs.c_text import VECTOR, parse, read_node
from layers.programs.source import Source

_SPECIFIERS: dict[str, Shape] = {
    "primitive_type": "scalar",
    "sized_type_specifier": "scalar",
    "enum_specifier": "scalar",
    "struct_specifier": "struct",
    "union_specifier": "struct",
}
_NAMES = ("identifier", "type_identifier", "field_identifier", "primitive_type")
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
    elif specifier.type == "type_identifier":
        base = find_type(read_node(specifier))
    else:
        base = Type(_SPECIFIERS.get(specifier.type, "unknown"))
    return base._replace(const=base.const or _is_const(declaration))


def read_declarator(declarator: Node, base: Type) -> Declarator:
    """Work inwards: the part that is nearest to the name decides the shape."""
    node: Node | None = declarator
    parameters = None
    while node is not None and node.type not in _NAMES:
        if node.type.endswith("pointer_declarator"):
            base = Type("pointer", _is_const(node))
        elif node.type.endswith("array_declarator"):
            base = Type("array", base.const, (_read_bound(node, declarator), *base.bounds))
        elif node.type.endswith("function_declarator"):
            base, parameters = Type("function"), node.child_by_field_name("parameters")
        inner = node.child_by_field_name("declarator")
        if inner is None and node.type.startswith(("parenthesized", "attributed")):
            inner = next(iter(node.named_children), None)
        node = inner
    return Declarator(node, base, parameters if base.shape == "function" else None)


def _read_bound(array: Node, declarator: Node) -> str:
    """The size in its brackets, or else the length of a plain initialiser."""
    if size := array.child_by_field_name("size"):
        return read_node(size)
    value = declarator.child_by_field_name("value")
    items = value.named_children if value and value.type == "initializer_list" else []
    is_plain = items and all(item.type.endswith(("_literal", "unary_expression")) for item in items)
    return str(len(items)) if is_plain and array.parent == declarator else ""


def list_storage_classes(declaration: Node) -> set[str]:
    children = declaration.children
    return {read_node(child) for child in children if child.type == "storage_class_specifier"}


def _is_const(node: Node) -> bool:
    qualifiers = (child.text for child in node.children if child.type == "type_qualifier")
    return any(text in (b"const", b"constexpr") for text in qualifiers)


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
                declared = read_declarator(node, Type()).name
                if declared is not None and read_node(declared) == name:
                    yield read_declarator(node, read_specifiers(declaration, self.find)).type
