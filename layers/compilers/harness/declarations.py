"""Declare a directive's names in C or C++."""

from __future__ import annotations

import re

from layers.compilers.harness.names import MAPPED_TYPE, TRAITS, Names
from layers.compilers.harness.shapes import CONSTANT_VALUE, InferredType

# What the compiler or `omp.h` declares. Other names that start with `omp_` are the user's.
PREDEFINED = re.compile(
    r"omp_(?:in|out|priv|orig|var|step|idx|all_memory|cur_iteration|fill|num_args|null_allocator"
    r"|(?:initial|invalid)_device|\w+_mem_(?:alloc|space)|(?:get|is|in|ifr|atk|atv|interop)_\w+"
    r"|(?:sync|lock)_hint_\w+|\w+_t)|__\w+|_OPENMP|NULL"
)
_SHORTEST_ARRAY = 1024
_ANY_PARAMETERS = "layers_any"
# `f()` takes any arguments until C23, and `f(...)` is valid only since.
ANY_PARAMETERS_LINES = (
    "#if __STDC_VERSION__ >= 202311L",
    f"#define {_ANY_PARAMETERS} ...",
    "#else",
    f"#define {_ANY_PARAMETERS}",
    "#endif",
)


class ContextDeclarations:
    """The declarations of one context, sorted by where they must stand."""

    def __init__(self, names: Names):
        self._names = names
        self.outer: list[str] = []  # At file scope, wherever the directive is.
        self.types: list[str] = []  # With constants and functions.
        self.variables: dict[str, str] = {}  # Without a storage class or a semicolon.
        self.members: list[str] = []  # Of `*this`.
        self.needs_any_parameters = False
        for name, shape in names.types.items():
            if not PREDEFINED.fullmatch(name):
                self._place(name, self._define_type(name.rpartition("::")[2], shape, name))
        if names.mappers or any(s.innermost().base == MAPPED_TYPE for s in names.shapes.values()):
            self.types.append(f"{MAPPED_TYPE} {{ {self._list_mapped_members()} }};")
        for name, shape in names.shapes.items():
            if name not in names.bound and not PREDEFINED.fullmatch(name):
                self._declare_name(name, shape)

    def _declare_name(self, name: str, shape: InferredType) -> None:
        names, last = self._names, name.rpartition("::")[2]
        template = "template <class...> " if name in names.templates else ""
        if name == "this":
            self.members.append(self._list_members(shape.index().members))
        elif shape.result:
            self._place(name, f"{template}{self._declare(last, shape)};")
        elif name in names.constants and name not in names.listed and shape == InferredType():
            self._place(name, f"enum {{ {last} = {CONSTANT_VALUE} }};")
        elif shape.base == TRAITS:
            self._place(name, f"const {TRAITS} {last}[1] = {{{{omp_atk_alignment, 64}}}};")
        elif name != last or name in names.globals:
            self._place(name, f"{self._declare(last, shape)};")
        else:
            declarator = f"&{name}" if name in names.references else name
            self.variables[name] = self._declare(declarator, shape)

    def _place(self, name: str, declaration: str) -> None:
        if "::" in name:
            self.outer.append(f"namespace {name.rpartition('::')[0]} {{ {declaration} }}")
        elif name in self._names.templates or name in self._names.globals:
            self.outer.append(declaration)
        else:
            self.types.append(declaration)

    def _define_type(self, name: str, shape: InferredType, qualified: str) -> str:
        members = self._list_members(shape.members)
        if qualified in self._names.templates:
            return f"template <class...> struct {name} {{ {members} }};"
        if name.startswith("enum "):
            return f"{name} {{ layers_enumerator_{name[5:]} }};"
        if " " in name:
            access = "public: " if name.startswith("class ") else ""
            return f"{name} {{ {access}{members} }};"
        return f"typedef {self._declare(name, shape)};"

    def _list_members(self, members: dict[str, InferredType]) -> str:
        lines = [f"{self._declare(name, shape, member=True)};" for name, shape in members.items()]
        return " ".join(lines) or "int layers_member;"

    def _list_mapped_members(self) -> str:
        members = {"layers_member": InferredType()}
        for shape in self._names.shapes.values():
            if shape.innermost().base == MAPPED_TYPE:
                members |= shape.innermost().members
        return self._list_members(members)

    def _declare(self, declarator: str, shape: InferredType, *, member: bool = False) -> str:
        if shape.result:
            if member:  # A local class can't declare a method without defining it.
                declarator = f"(*{declarator})"
            self.needs_any_parameters = not self._names.cpp
            parameters = "..." if self._names.cpp else _ANY_PARAMETERS
            return self._declare(f"{declarator}({parameters})", shape.result)
        if shape.element and shape.pointer:
            bracket = shape.element.result or (shape.element.element and not shape.element.pointer)
            return self._declare(f"(*{declarator})" if bracket else f"*{declarator}", shape.element)
        if shape.element:
            nested = declarator.count("[") > 1
            length = max(shape.length or (8 if nested else _SHORTEST_ARRAY), shape.reach)
            return self._declare(f"{declarator}[{length}]", shape.element)
        if shape.members and not shape.base:
            return f"struct {{ {self._list_members(shape.members)} }} {declarator}"
        return f"{shape.base or 'int'} {declarator}"
