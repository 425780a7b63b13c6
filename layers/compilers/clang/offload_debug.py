"""Read the debug information of an LLVM module: variables, the members of classes, and lines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from layers.compilers.clang.offload_ir import unescape

_NODE = re.compile(r"(?m)^(!\d+) = (.*)")
_FIELD = re.compile(r'(\w+): ("[^"]*"|[^,)]*)')
_LOCATION = re.compile(r"(?m)^!\d+ = (?:distinct )?!DILocation\(line: (\d+),.*? scope: (!\d+)")
# A record since LLVM 19, and a call before it.
_DECLARATION = re.compile(
    r'dbg[._]declare\((?:metadata )?ptr (%[-\w.$]+|%"[^"]*"), (?:metadata )?(!\d+),'
    r" (?:metadata )?!DIExpression\(([^)]*)\)"
)
_QUALIFIERS = ("typedef", "const_type", "volatile_type", "restrict_type", "atomic_type")
_REFERENCES = ("reference_type", "rvalue_reference_type")


class DebugVariable(NamedTuple):
    name: str
    type: str  # Its node.
    steps: tuple[str, ...] = ()  # The operations of DWARF that lead from a register to it.


class DebugMember(NamedTuple):
    name: str
    type: str
    offset: int  # In bytes.
    size: int


class DebugInformation:
    def __init__(self, text: str):
        self._text = text
        self._nodes = dict(_NODE.findall(text))
        self._fields: dict[str, dict[str, str]] = {}

    def list_variables(self, body: str) -> Iterator[tuple[str, DebugVariable]]:
        """Yield the source's variables in a function, each with the register that locates it."""
        for register, node, steps in _DECLARATION.findall(body):
            if variable := self._read_variable(node):
                yield register, variable._replace(steps=tuple(steps.replace(",", " ").split()))

    def find_global(self, definition: str) -> DebugVariable | None:
        node = re.search(r", !dbg (!\d+)", definition)
        return self._read_variable(self._read(node[1]).get("var", "")) if node else None

    def find_line(self, location: str | None) -> int | None:
        return int(self._read(location or "").get("line", "0")) or None

    def list_lines(self) -> frozenset[tuple[str, int]]:
        """Return each line that has code, with the name of its file."""
        located = {(scope, int(line)) for line, scope in _LOCATION.findall(self._text)}
        paths = {scope: self._follow(scope, "file").get("filename", "") for scope, _ in located}
        names = {path: PurePath(unescape(path)).name for path in set(paths.values())}
        return frozenset((names[paths[scope]], line) for scope, line in located)

    def is_reference(self, type_: str) -> bool:
        return self._read_tag(self._strip(type_)) in _REFERENCES

    def list_members(self, pointer_type: str) -> list[DebugMember]:
        """Return the data members of the class that a pointer points at, with inherited ones."""
        pointer = self._strip(pointer_type)
        if self._read_tag(pointer) != "pointer_type":
            return []
        return list(self._list_members(self._read(pointer).get("baseType", ""), 0))

    def _list_members(self, type_: str, start: int) -> Iterator[DebugMember]:
        elements = self._nodes.get(self._read(self._strip(type_)).get("elements", ""), "")
        for node in re.findall(r"!\d+", elements):
            fields, tag = self._read(node), self._read_tag(node)
            if re.search("Static|Virtual|BitField", fields.get("flags", "")):
                continue
            offset = start + int(fields.get("offset", "0")) // 8
            if tag == "inheritance" or (tag == "member" and "name" not in fields):
                yield from self._list_members(fields.get("baseType", ""), offset)
            elif tag == "member":
                size = int(fields.get("size", "0")) // 8
                yield DebugMember(fields["name"], fields.get("baseType", ""), offset, size)

    def _read_variable(self, node: str) -> DebugVariable | None:
        """Return None for one of Clang's own, whose name is no identifier."""
        fields = self._read(node)
        name = fields.get("name", "")
        return DebugVariable(name, fields.get("type", "")) if name.isidentifier() else None

    def _strip(self, type_: str) -> str:
        while self._read_tag(type_) in _QUALIFIERS:
            type_ = self._read(type_).get("baseType", "")
        return type_

    def _read_tag(self, node: str) -> str:
        return self._read(node).get("tag", "").removeprefix("DW_TAG_")

    def _follow(self, node: str, field: str) -> dict[str, str]:
        return self._read(self._read(node).get(field, ""))

    def _read(self, node: str) -> dict[str, str]:
        if node not in self._fields:
            found = _FIELD.findall(self._nodes.get(node, ""))
            self._fields[node] = {key: value.strip('"') for key, value in found}
        return self._fields[node]
