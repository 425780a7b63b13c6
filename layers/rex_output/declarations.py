"""Read C declarations into types, symbols and initial contents."""

from __future__ import annotations

import re

from tree_sitter import Node

from layers.evidence.values import ONE, ZERO, Value, combine, constant
from layers.rex_output.c_types import (
    ENUM,
    INT,
    UNKNOWN,
    CType,
    Member,
    array_of,
    name_basic_type,
    pointer_to,
)
from layers.rex_output.expressions import Expressions, child, convert
from layers.rex_output.memory import MAX_TRACKED_PARTS, UNSET, Symbol, set_part
from layers.rex_output.units import text_of

_NAMES = ("identifier", "field_identifier", "type_identifier", "primitive_type")
_QUALIFIERS = ("type_qualifier", "storage_class_specifier")
_LAYOUT_ATTRIBUTE = re.compile("packed|align|Align|vector_size")


class Declarations:
    def __init__(self, expressions: Expressions):
        self.unit, self.memory, self._expressions = (
            expressions.unit,
            expressions.memory,
            expressions,
        )
        self.redefined: list[Symbol] = []  # Globals that a second initialised definition hides.

    def read_type(self, descriptor: Node) -> CType:
        base = self.read_specifier(descriptor)
        return self.read_declarator(descriptor.child_by_field_name("declarator"), base)[1]

    def read_specifier(self, declaration: Node) -> CType:
        node = child(declaration, "type")
        match node.type:
            case "sized_type_specifier":
                return name_basic_type(text_of(node).split())
            case "struct_specifier" | "union_specifier":
                return self.read_record(node)
            case "enum_specifier":
                return self.read_enum(node)
        name = text_of(node)
        if name in self.unit.typeofs:
            return self._expressions.find_typeof(name)
        known = self.memory.names.get(name)
        return known if isinstance(known, CType) else CType("unknown", name)

    def read_declarator(self, node: Node | None, type_: CType) -> tuple[str, CType]:
        while node and node.type not in _NAMES:
            inner = node.child_by_field_name("declarator")
            match node.type.removeprefix("abstract_"):
                case "pointer_declarator":
                    type_ = pointer_to(type_)
                case "array_declarator":
                    size = node.child_by_field_name("size")
                    type_ = array_of(
                        type_, self._expressions.evaluate(size).value if size else None
                    )
                case "function_declarator":
                    type_ = CType("function", "function", target=type_)
                case "parenthesized_declarator" | "reference_declarator" | "attributed_declarator":
                    inner = next(iter(node.named_children), None)
            node = inner
        return text_of(node), type_

    def read_record(self, node: Node) -> CType:
        tag, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        name = f"{node.children[0].type} {text_of(tag)}"
        record = (self.memory.names.maps[0] if body else self.memory.names).get(name)
        if not tag or not isinstance(record, CType):
            record = self.memory.names[name] = CType("record", name)
        if not body or record.members:
            return record
        end = node.parent.end_byte if node.parent else node.end_byte
        after = node.next_sibling.end_byte if node.next_sibling else end
        natural = not _LAYOUT_ATTRIBUTE.search(
            self.unit.attributes(node.start_byte, max(end, after))
        )
        for field in body.named_children:
            if field.type == "field_declaration":
                base = self.read_specifier(field)
                declarators = field.children_by_field_name("declarator")
                members = [self.read_declarator(d, base) for d in declarators] or [("", base)]
                record.members += (Member(*member) for member in members)
                natural &= all(part.type != "bitfield_clause" for part in field.children)
        record.lay_out(union=node.type == "union_specifier", natural=natural and not body.has_error)
        return record

    def read_enum(self, node: Node) -> CType:
        value = constant(-1)
        for enumerator in child(node, "body").named_children:
            given = enumerator.child_by_field_name("value")
            value = self._expressions.evaluate(given).value if given else combine("+", value, ONE)
            self.memory.names[text_of(child(enumerator, "name"))] = value
        return ENUM

    def define_types(self, node: Node) -> None:
        base = self.read_specifier(node)
        for declarator in node.children_by_field_name("declarator"):
            name, type_ = self.read_declarator(declarator, base)
            if type_.name in ("struct ", "union "):
                type_.name = name
            self.memory.names[name] = type_

    def declare(self, node: Node) -> list[Value]:
        """Return what its initialisers and array bounds compute."""
        base = self.read_specifier(node)
        words = {text_of(part) for part in node.children if part.type in _QUALIFIERS}
        shared = self.find_leading_attributes(node)
        computed = []
        for declarator in node.children_by_field_name("declarator"):
            name, type_ = self.read_declarator(declarator, base)
            initialiser = declarator.child_by_field_name("value")
            earlier = self.memory.names.maps[0].get(name)
            if isinstance(earlier, Symbol) and not initialiser:
                earlier.defined |= "extern" not in words
                continue
            symbol = self.memory.declare(name, type_, self.unit.place(declarator))
            symbol.defined = bool(initialiser) or "extern" not in words
            symbol.automatic &= words.isdisjoint(("static", "extern"))
            symbol.read_only = "const" in words and type_.kind != "pointer"
            end = declarator.next_sibling.end_byte if declarator.next_sibling else node.end_byte
            symbol.attributes = f"{shared} {self.unit.attributes(declarator.start_byte, end)}"
            if isinstance(earlier, Symbol):
                symbol.attributes += earlier.attributes
                if not earlier.block and earlier.serial in self.memory.written:
                    self.redefined.append(earlier)
            computed += [type_.length] if type_.length else []
            if initialiser:
                if text_of(child(node, "type")) in ("__auto_type", "auto"):
                    symbol.type = self._expressions.find_type(initialiser)
                computed.append(self.initialise(initialiser, symbol.type))
                self.memory.write(symbol, (), computed[-1])
        return computed

    def find_leading_attributes(self, node: Node) -> str:
        """Those between the item before it and its first declarator."""
        start = node.prev_sibling.end_byte if node.prev_sibling else 0
        return self.unit.attributes(start, child(node, "declarator").start_byte)

    def initialise(self, node: Node, type_: CType) -> Value:
        if node.type != "initializer_list":
            return convert(self._expressions.evaluate(node), type_).value
        if type_.kind in ("integer", "real", "pointer"):
            return self.initialise(node.named_children[0], type_) if node.named_children else ZERO
        value = Value("list")
        position = length = 0
        for part in node.named_children:
            path = [position]
            if part.type == "initializer_pair":
                path = self._read_designators(part, type_)
                part = child(part, "value")
            if path[0] < MAX_TRACKED_PARTS:
                inner = self.initialise(part, _find_part_type(type_, path))
                value = set_part(value, tuple(path), inner)
            position = path[0] + 1
            length = max(length, position)
        if type_.kind == "array" and not type_.length:
            type_.length = constant(length)
        if type_.kind == "record":  # C fills the rest with zeros.
            parts = [*value.operands, *[UNSET] * (len(type_.members) - len(value.operands))]
            return Value("list", tuple(ZERO if part is UNSET else part for part in parts))
        return value

    def _read_designators(self, pair: Node, type_: CType) -> list[int]:
        path: list[int] = []
        for designator in pair.children_by_field_name("designator"):
            if designator.type.startswith("subscript"):
                index = self._expressions.evaluate(designator.named_children[-1]).value.constant
                path.append(MAX_TRACKED_PARTS if index is None else index)
            else:
                member = _find_part_type(type_, path).find_member(text_of(designator).strip(". "))
                path += member[0] if member else [MAX_TRACKED_PARTS]
        return path or [0]

    def list_parameters(self, definition: Node) -> list[tuple[str, CType]]:
        declarator: Node | None = definition
        listed: list[Node] = []
        while declarator:
            if declarator.type == "function_declarator":
                listed = child(declarator, "parameters").named_children
            declarator = declarator.child_by_field_name("declarator")
        old_style = {
            name: type_
            for node in definition.named_children
            if node.type == "declaration"
            for declared in node.children_by_field_name("declarator")
            for name, type_ in [self.read_declarator(declared, self.read_specifier(node))]
        }
        parameters = []
        for node in listed:
            if node.type == "identifier":
                name, type_ = text_of(node), old_style.get(text_of(node), INT)
            else:
                base = self.read_specifier(node)
                name, type_ = self.read_declarator(node.child_by_field_name("declarator"), base)
            if type_.kind != "void" and node.type != "variadic_parameter":
                type_ = pointer_to(type_.element) if type_.kind == "array" else type_
                parameters.append((name, type_))
                self.memory.declare(name, type_, self.unit.place(node))
        return parameters


def _find_part_type(type_: CType, path: list[int]) -> CType:
    for index in path:
        if type_.kind == "array":
            type_ = type_.element
        else:
            type_ = type_.members[index].type if 0 <= index < len(type_.members) else UNKNOWN
    return type_
