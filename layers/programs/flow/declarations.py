"""Read C declarations into types, symbols and initial contents."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from tree_sitter import Node

from layers.evidence.values import ONE, ZERO, Value, combine, constant
from layers.programs.c_declarators import is_const, list_storage_classes, split_declarator
from layers.programs.c_text import CText, find_child, read_node
from layers.programs.flow.expressions import Expressions, Lvalue, Typed, convert
from layers.programs.flow.layouts import (
    ENUM,
    INT,
    UNKNOWN,
    CType,
    Member,
    array_of,
    name_basic_type,
    pointer_to,
)
from layers.programs.flow.memory import MAX_TRACKED_PARTS, UNSET, Memory, Symbol, set_part

_LAYOUT_ATTRIBUTE = re.compile("packed|align|Align|vector_size")
_RECORDS = {"struct_specifier": "struct", "class_specifier": "struct", "union_specifier": "union"}


class Declarations:
    def __init__(self, expressions: Expressions):
        self.text, self.memory = expressions.text, expressions.memory
        self._expressions = expressions
        self.redefined: list[Symbol] = []  # Globals that a second initialised definition hides.

    def read_type(self, descriptor: Node) -> CType:
        base = self.read_specifier(descriptor)
        return self.read_declarator(descriptor.child_by_field_name("declarator"), base)[1]

    def read_specifier(self, declaration: Node) -> CType:
        node = find_child(declaration, "type")
        match node.type:
            case "sized_type_specifier":
                return name_basic_type(read_node(node).split())
            case kind if kind in _RECORDS:
                return self.read_record(node)
            case "enum_specifier":
                return self.read_enum(node)
        name = read_node(node)
        if name in self.text.typeofs:
            return self._expressions.find_typeof(name)
        known = self.memory.names.get(name)
        return known if isinstance(known, CType) else CType("unknown", name)

    def read_declarator(self, node: Node | None, type_: CType) -> tuple[str, CType]:
        """Return the unqualified name and the type. A reference has the type it refers to."""
        name, steps = split_declarator(node)
        for derivation, step in steps:
            if derivation == "pointer":
                type_ = pointer_to(type_)
            elif derivation == "array":
                size = step.child_by_field_name("size")
                type_ = array_of(type_, self._expressions.evaluate(size).value if size else None)
            elif derivation == "function":
                type_ = CType("function", "function", target=type_)
        return "".join(read_node(name).rpartition("::")[2].split()), type_

    def read_record(self, node: Node) -> CType:
        tag, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        name = f"{_RECORDS[node.type]} {read_node(tag)}"
        record = (self.memory.names.maps[0] if body else self.memory.names).get(name)
        if not tag or not isinstance(record, CType):
            record = self.memory.names[name] = CType("record", name)
        if tag and self.text.is_cplusplus:
            self.memory.names[read_node(tag)] = record
        if not body or record.members:
            return record
        end = node.parent.end_byte if node.parent else node.end_byte
        after = node.next_sibling.end_byte if node.next_sibling else end
        natural = not _LAYOUT_ATTRIBUTE.search(
            self.text.attributes(node.start_byte, max(end, after))
        )
        # Bit-fields, attributes, bases, virtual functions and references leave the layout unknown.
        natural &= all(part.type != "base_class_clause" for part in node.children)
        natural &= not body.has_error and not re.search(r"\bvirtual\b", read_node(body))
        for field in body.named_children:
            if field.type == "field_declaration" and "static" not in list_storage_classes(field):
                base = self.read_specifier(field)
                declarators = field.children_by_field_name("declarator")
                members = [self.read_declarator(d, base) for d in declarators]
                if not declarators and not find_child(field, "type").child_by_field_name("name"):
                    members = [("", base)]
                record.members += (Member(*m) for m in members if m[1].kind != "function")
                natural &= all(part.type != "bitfield_clause" for part in field.children)
                natural &= not any(map(_is_reference, declarators))
        if natural:
            record.lay_out(union=node.type == "union_specifier")
        return record

    def read_enum(self, node: Node) -> CType:
        value = constant(-1)
        for enumerator in find_child(node, "body").named_children:
            given = enumerator.child_by_field_name("value")
            value = self._expressions.evaluate(given).value if given else combine("+", value, ONE)
            self.memory.names[read_node(find_child(enumerator, "name"))] = value
        return ENUM

    def define_types(self, node: Node) -> None:
        if node.type == "alias_declaration":
            type_ = self.read_type(find_child(node, "type"))
            self.memory.names[read_node(find_child(node, "name"))] = type_
            return
        base = self.read_specifier(node)
        for declarator in node.children_by_field_name("declarator"):
            name, type_ = self.read_declarator(declarator, base)
            if type_.name in ("struct ", "union "):
                type_.name = name
            self.memory.names[name] = type_

    def declare(self, node: Node) -> list[Value]:
        """Declare its variables, and return what their initialisers and array bounds compute."""
        base = self.read_specifier(node)
        words = list_storage_classes(node)
        shared = self.find_leading_attributes(node)
        computed = []
        for declarator in node.children_by_field_name("declarator"):
            name, type_ = self.read_declarator(declarator, base)
            initialiser = declarator.child_by_field_name("value")
            earlier = self.memory.names.maps[0].get(name)
            if isinstance(earlier, Symbol) and not initialiser:
                earlier.defined |= "extern" not in words
                continue
            if _is_reference(declarator):
                self._declare_reference(name, type_, declarator)
                continue
            symbol = self.memory.declare(name, type_, self.text.place(declarator))
            symbol.defined = bool(initialiser) or "extern" not in words
            symbol.automatic &= words.isdisjoint(("static", "extern"))
            symbol.read_only = is_const(node) and type_.kind != "pointer"
            end = declarator.next_sibling.end_byte if declarator.next_sibling else node.end_byte
            symbol.attributes = f"{shared} {self.text.attributes(declarator.start_byte, end)}"
            if isinstance(earlier, Symbol):
                symbol.attributes += earlier.attributes
                if not earlier.block and earlier.serial in self.memory.written:
                    self.redefined.append(earlier)
            computed += [type_.length] if type_.length else []
            if initialiser:
                if read_node(find_child(node, "type")) in ("__auto_type", "auto"):
                    symbol.type = self._expressions.find_type(initialiser)
                computed.append(self.initialise(initialiser, symbol.type))
                self.memory.write(symbol, (), computed[-1])
        return computed

    def _declare_reference(self, name: str, type_: CType, declarator: Node) -> None:
        """Declare it as the shared variable itself, if outlined code binds it to a namesake."""
        initialiser = declarator.child_by_field_name("value")
        place = self._expressions.locate(initialiser) if initialiser else None
        if place and place.symbol and place.symbol.name == name and place.path == ():
            self.memory.names[name] = place.symbol
        else:
            self.memory.declare(name, type_, self.text.place(declarator)).automatic = False

    def find_leading_attributes(self, node: Node) -> str:
        """Return the attributes between the item before it and its first declarator."""
        start = node.prev_sibling.end_byte if node.prev_sibling else 0
        return self.text.attributes(start, find_child(node, "declarator").start_byte)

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
                part = find_child(part, "value")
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
                member = _find_part_type(type_, path).find_member(read_node(designator).strip(". "))
                path += member[0] if member else [MAX_TRACKED_PARTS]
        return path or [0]

    def list_parameters(self, definition: Node) -> list[tuple[str, CType]]:
        steps = split_declarator(definition.child_by_field_name("declarator")).steps
        functions = [step for derivation, step in steps if derivation == "function"]
        listed = find_child(functions[-1], "parameters").named_children if functions else []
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
                name, type_ = read_node(node), old_style.get(read_node(node), INT)
            else:
                base = self.read_specifier(node)
                name, type_ = self.read_declarator(node.child_by_field_name("declarator"), base)
            if type_.kind != "void" and node.type != "variadic_parameter":
                is_reference = _is_reference(node.child_by_field_name("declarator"))
                if type_.kind == "array" and not is_reference:
                    type_ = pointer_to(type_.element)
                parameters.append((name, type_))
                self.memory.declare(name, type_, self.text.place(node)).automatic = not is_reference
        return parameters


class _Idle:
    """Surroundings in which nothing runs. They serve for the constants in declarations."""

    declarations: Declarations

    def read_type(self, descriptor: Node) -> CType:
        return self.declarations.read_type(descriptor)

    def initialise(self, node: Node, type_: CType) -> Value:
        return self.declarations.memory.make_unknown()

    def run(self, statement: Node) -> None:
        pass

    def branch(self, condition: Value, *arms: Callable[[], object]) -> None:
        for arm in arms:
            arm()

    def call(self, name: str, arguments: Sequence[Typed], node: Node) -> Value:
        return self.declarations.memory.make_unknown()

    def note_store(self, place: Lvalue, value: Value, node: Node) -> None:
        pass


def open_declarations(text: CText) -> Declarations:
    """Return a reader of declarations for a walk that follows no statement."""
    idle = _Idle()
    idle.declarations = Declarations(Expressions(text, Memory(), idle))
    return idle.declarations


def declares_const(declaration: Node, declarator: Node, base: CType) -> bool:
    """Whether what a declarator declares is const, or is an array of such elements."""
    pointers = [node for kind, node in split_declarator(declarator).steps if kind == "pointer"]
    return is_const(pointers[-1]) if pointers else base.const or is_const(declaration)


def _is_reference(declarator: Node | None) -> bool:
    return any(
        derivation == "reference" for derivation, _ in split_declarator(declarator).steps[-1:]
    )


def _find_part_type(type_: CType, path: list[int]) -> CType:
    for index in path:
        if type_.kind == "array":
            type_ = type_.element
        else:
            type_ = type_.members[index].type if 0 <= index < len(type_.members) else UNKNOWN
    return type_
