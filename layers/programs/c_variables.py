"""Turn C's declarations into the model's variables, scope by scope.

`flow` reads the types and the constants, as it does for generated code. Here a type is reduced to
what OpenMP's rules ask of it, and whatever `flow` would only guess is left unknown.
"""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from tree_sitter import Node

from layers.evidence.offload import Place
from layers.evidence.values import constant
from layers.openmp.constructs import Shape, Variable
from layers.programs.c_declarators import split_declarator
from layers.programs.c_extensions import COMPLEX, TYPE_OF
from layers.programs.c_text import VECTOR, CText, read_node
from layers.programs.flow.declarations import Declarations, declares_const, open_declarations
from layers.programs.flow.layouts import DOUBLE, INT, UNKNOWN, CType, pointer_to
from layers.programs.flow.memory import Symbol
from layers.programs.source import Segment, Source

_SHAPES: dict[str, Shape] = {
    "integer": "scalar",
    "real": "scalar",
    "pointer": "pointer",
    "array": "array",
    "record": "struct",
}
_BUILT_IN = ("__int128", "__float128", "_Float16", "_Float128", COMPLEX)
_TYPE_OF_EXPRESSION = re.compile(rf"{TYPE_OF}\d")
_LONGEST_TYPEDEF = 4000


class CVariables:
    """The names in scope at one point of a walk."""

    def __init__(self, source: Source, text: CText):
        self._text = text
        self._headers = _SystemHeaders(source)
        self._declarations = open_declarations(text)
        self._memory = self._declarations.memory
        self.scope = self._memory.scope
        self._variables: dict[Symbol, Variable] = {}  # By their symbols.
        self._globals: dict[str, Variable | None] = {}

    @property
    def visible(self) -> ChainMap[str, Variable | None]:
        """The local names as they are now, and the global ones as they will be."""
        inner = ChainMap(*self._memory.names.maps[:-1])
        return ChainMap({name: self.find(name) for name in inner}, self._globals)

    def find(self, name: str) -> Variable | None:
        meaning = self._memory.names.get(name)
        return self._variables.get(meaning) if isinstance(meaning, Symbol) else None

    def adopt_from_headers(self, name: str) -> None:
        """Declare a name that is in no scope, if a system header has such a variable."""
        if name not in self._memory.names and name not in self._globals:
            self._globals[name] = None
            found = self._headers.find(name, "extern")
            if found and (variable := self.declare(name, found, is_global=True)):
                variable.static = True

    def read_declared(self, declaration: Node) -> Iterator[tuple[Node, str, CType]]:
        """Yield each declarator with its name and its type, which is unknown if nested too deep."""
        base = UNKNOWN
        with suppress(RecursionError):
            base = self._headers.read_specifier(self._declarations, declaration)
        if self._text.declares_vector(declaration):
            base = replace(UNKNOWN, const=base.const)
        for declarator in declaration.children_by_field_name("declarator"):
            name, type_ = read_node(split_declarator(declarator).name), UNKNOWN
            with suppress(RecursionError):
                type_ = _derive(self._declarations, declaration, declarator, base)
            self._memory.contents.clear()  # What a bound stores is no constant for the next.
            yield declarator, name, type_

    def define_tagged(self, specifier: Node) -> None:
        """Read a struct, a union or an enum that stands by itself, for its enumerators."""
        reader = self._declarations
        with suppress(RecursionError):
            (reader.read_enum if specifier.type == "enum_specifier" else reader.read_record)(
                specifier
            )

    def define_type(self, name: str, type_: CType) -> None:
        self._memory.names[name] = type_

    def declare(self, name: str, type_: CType, *, is_global: bool) -> Variable | None:
        """Return None for a function. A global that is declared again stays the same variable."""
        symbol = self._memory.declare(name, type_, Place(""))
        if type_.kind == "function":
            if is_global:
                self._globals[name] = None
            return None
        variable = (self._globals.get(name) if is_global else None) or Variable(name)
        variable.shape, variable.const = _SHAPES.get(type_.kind, "unknown"), type_.const
        variable.extents = tuple(_list_extents(type_))
        self._variables[symbol] = variable
        if is_global:
            self._memory.names.maps[-1][name], self._globals[name] = symbol, variable
        return variable


def adjust_parameter(type_: CType) -> CType:
    """Make a pointer of a parameter that is written as an array or a function."""
    return pointer_to(type_) if type_.kind in ("array", "function") else type_


def _derive(reader: Declarations, declaration: Node, declarator: Node, base: CType) -> CType:
    type_ = reader.read_declarator(declarator, base)[1]
    if type_.kind == "array" and not type_.length and (count := _count_items(declarator)):
        type_ = replace(type_, length=constant(count))
    is_const = declares_const(declaration, declarator, base)
    return replace(type_, const=True) if is_const else type_


def _count_items(declarator: Node) -> int:
    """The length that a plain initialiser gives an array of one dimension, or else 0."""
    value = declarator.child_by_field_name("value")
    items = value.named_children if value and value.type == "initializer_list" else []
    is_plain = all(item.type.endswith(("_literal", "unary_expression")) for item in items)
    return len(items) if is_plain and len(split_declarator(declarator).steps) == 1 else 0


def _list_extents(type_: CType) -> Iterator[int | None]:
    while type_.kind == "array":
        yield type_.length.constant if type_.length else None
        type_ = type_.element


class _SystemHeaders:
    """The typedefs and variables of system headers, which would cost too much to parse whole."""

    def __init__(self, source: Source):
        self._segments = source.segments
        self._text: str | None = None
        self._known: dict[tuple[str, str], CType | None] = {}

    def read_specifier(self, reader: Declarations, declaration: Node) -> CType:
        """Return the type of a declaration's specifier, which may be a header's."""
        name = read_node(specifier := declaration.child_by_field_name("type"))
        if specifier is None or _TYPE_OF_EXPRESSION.match(name):
            return UNKNOWN
        if name.startswith(_BUILT_IN):
            return DOUBLE
        base = reader.read_specifier(declaration)
        if base.kind != "unknown" or name in reader.memory.names:
            return base
        return self.find(name, "typedef") or (INT if specifier.type == "primitive_type" else base)

    def find(self, name: str, keyword: str) -> CType | None:
        if (name, keyword) not in self._known:
            self._known[name, keyword] = None  # Ends a cycle.
            self._known[name, keyword] = next(self._search(name, keyword), None)
        return self._known[name, keyword]

    def _search(self, name: str, keyword: str) -> Iterator[CType]:
        if self._text is None:
            self._text = "".join(segment.text for segment in self._segments if segment.system)
        for match in re.finditer(rf"{re.escape(name)}\s*(?:[;\[)]|__attribute__)", self._text):
            earliest = max(match.start() - _LONGEST_TYPEDEF, 0)
            start = self._text.rfind(keyword, earliest, match.start())
            code = self._text[start : self._text.find(";", match.start()) + 1] if start >= 0 else ""
            if not code or VECTOR.search(code):
                continue
            text = CText([Segment("", 1, code, system=True)], "c")
            declaration = next(iter(text.root.children), None)
            if declaration is None or declaration.has_error:
                continue
            for declarator in declaration.children_by_field_name("declarator"):
                if read_node(split_declarator(declarator).name) == name:
                    reader = open_declarations(text)
                    yield _derive(
                        reader, declaration, declarator, self.read_specifier(reader, declaration)
                    )
