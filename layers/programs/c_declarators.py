"""Take a C or C++ declarator apart: its name, and how its type derives from the specifier's."""

from __future__ import annotations

from typing import Literal, NamedTuple

from tree_sitter import Node

from layers.programs.c_text import read_node

Derivation = Literal["pointer", "array", "function", "reference"]

_DERIVATIONS: dict[str, Derivation] = {
    "pointer_declarator": "pointer",
    "array_declarator": "array",
    "function_declarator": "function",
    "reference_declarator": "reference",
}
_NAMES = (
    *("identifier", "type_identifier", "field_identifier", "primitive_type"),
    *("qualified_identifier", "operator_name", "destructor_name", "template_function"),
)


class Declarator(NamedTuple):
    name: Node | None
    steps: list[tuple[Derivation, Node]]  # The one nearest to the name comes last.

    @property
    def parameters(self) -> Node | None:
        """Those of the function that it declares."""
        is_function = self.steps and self.steps[-1][0] == "function"
        return self.steps[-1][1].child_by_field_name("parameters") if is_function else None


def split_declarator(node: Node | None) -> Declarator:
    steps = []
    while node is not None and node.type not in _NAMES:
        kind = node.type.removeprefix("abstract_")
        if kind in _DERIVATIONS:
            steps.append((_DERIVATIONS[kind], node))
        inner = node.child_by_field_name("declarator")
        if inner is None and kind.startswith(("parenthesized", "attributed", "reference")):
            inner = next(iter(node.named_children), None)
        node = inner
    return Declarator(node, steps)


def list_storage_classes(declaration: Node) -> set[str]:
    children = declaration.children
    return {read_node(child) for child in children if child.type == "storage_class_specifier"}


def is_const(node: Node) -> bool:
    """Whether a declaration's specifiers, or a pointer declarator, say so."""
    qualifiers = (child.text for child in node.children if child.type == "type_qualifier")
    return any(text in (b"const", b"constexpr") for text in qualifiers)
