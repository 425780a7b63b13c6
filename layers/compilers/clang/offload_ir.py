"""Split the text of an LLVM module into types, globals, functions and instructions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from layers.integers import round_up
from layers.openmp.brackets import WITH_ANGLES, find_closer, split_outside

Tokens = tuple[str, ...]

_NAME = r'(?:[-\w.$]+|"[^"]*")'
_TOKEN = re.compile(rf'c"[^"]*"|[%@!#]?{_NAME}|\S')
_TYPE = re.compile(rf"(?m)^(%{_NAME}) = type (.*)")
_GLOBAL = re.compile(rf'(?m)^(@{_NAME}) = ([^"\n]*?)\b(?:constant|global) (.*)')
_DEFINITION = re.compile(rf"(?ms)^define (?:[^@\n\"]|\"[^\"]*\")*@({_NAME})(\([^\n]*)\n(.*?)^}}")
_LABEL = re.compile(rf"({_NAME}):")
_STATEMENT = re.compile(rf"  (?:(%{_NAME}) = )?(\S.*?)(?:, !(?!dbg)\w.*|, !dbg (!\d+).*)?")
_CONTINUATION = re.compile(r"\n(?: {3,}(?!#)|  (?=]))")
_POINTER_BITS = re.compile(r'(?m)^target datalayout = "(?:[^"]*-)?p0?:(\d+)')
_DEFAULT_POINTER_BITS = 64  # By the language reference.
_REAL_BYTES = {"half": 2, "bfloat": 2, "float": 4, "double": 8, "x86_fp80": 16, "fp128": 16}
_ESCAPE = re.compile(r"\\([\dA-F]{2})")


class TypeLayout(NamedTuple):
    size: int
    alignment: int
    fields: tuple[tuple[int, Tokens], ...] = ()  # Each one's offset and type.
    element: Tokens | None = None
    length: int = 0


class Global(NamedTuple):
    linkage: str
    text: str  # Its type, its value and the rest.


class Instruction(NamedTuple):
    register: str | None
    opcode: str  # A block's label has `label`, with its name as the register.
    operands: Tokens
    location: str | None = None  # The node of its debug location.


class IrFunction(NamedTuple):
    name: str
    header: str  # From the parameters on.
    body: str

    @property
    def parameters(self) -> list[Tokens]:
        return split_group(tokenise(self.header))

    def list_instructions(self) -> Iterator[Instruction]:
        for line in _CONTINUATION.sub(" ", self.body).split("\n"):
            if label := _LABEL.match(line):
                yield Instruction(f"%{label[1]}", "label", ())
            elif statement := _STATEMENT.fullmatch(line):
                opcode, *operands = tokenise(statement[2])
                if opcode in ("tail", "musttail", "notail"):
                    opcode = operands.pop(0)
                yield Instruction(statement[1], opcode, tuple(operands), statement[3])


def tokenise(text: str) -> Tokens:
    return tuple(_TOKEN.findall(text))


def split_operands(tokens: Tokens) -> list[Tokens]:
    return [part for part in split_outside(tokens, ",", WITH_ANGLES) if part]


def split_group(tokens: Tokens) -> list[Tokens]:
    """Split what the bracket at the start encloses. A packed struct has two."""
    tokens = tokens[1:] if tokens[:2] == ("<", "{") else tokens
    return split_operands(tokens[1 : find_closer(tokens, 0, WITH_ANGLES)]) if tokens else []


def split_type(tokens: Tokens) -> tuple[Tokens, Tokens]:
    """Part `[2 x i64] %a` into its type and what follows."""
    end = find_closer(tokens, 0, WITH_ANGLES) + 1
    return tokens[:end], tokens[end:]


def name_symbol(token: str) -> str:
    """Return a global's name without its sigil and quotes."""
    return unescape(token.removeprefix("@").strip('"'))


def unescape(text: str) -> str:
    raw = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    return raw.encode("latin-1", errors="replace").decode(errors="replace")


class Module:
    def __init__(self, text: str):
        self._types = dict(_TYPE.findall(text))
        self._layouts: dict[Tokens, TypeLayout | None] = {}
        self.globals = {name: Global(*rest) for name, *rest in _GLOBAL.findall(text)}
        self.definitions = {
            name_symbol(name): IrFunction(name_symbol(name), header, body)
            for name, header, body in _DEFINITION.findall(text)
        }
        bits = _POINTER_BITS.search(text)
        self._pointer_bytes = (int(bits[1]) if bits else _DEFAULT_POINTER_BITS) // 8

    def lay_out(self, type_: Tokens) -> TypeLayout | None:
        """Return None for a type that is opaque, or that we don't know."""
        if type_ not in self._layouts:
            named = self._types.get(type_[0]) if type_ else None
            self._layouts[type_] = self._measure(tokenise(named) if named else type_)
        return self._layouts[type_]

    def _measure(self, type_: Tokens) -> TypeLayout | None:
        if "{" in type_[:2]:
            return self._measure_struct(type_)
        if type_[2:3] == ("x",) and type_[1].isdigit():
            if not (element := self.lay_out(type_[3:-1])):
                return None
            size = element.size * int(type_[1])
            alignment = size if type_[0] == "<" else element.alignment
            return TypeLayout(size, alignment, element=type_[3:-1], length=int(type_[1]))
        name = type_[0] if type_ else ""
        if name == "ptr":
            return TypeLayout(self._pointer_bytes, self._pointer_bytes)
        if re.fullmatch(r"i\d+", name):
            size = round_up(int(name[1:]), 8) // 8
            return TypeLayout(size, size)
        return TypeLayout(_REAL_BYTES[name], _REAL_BYTES[name]) if name in _REAL_BYTES else None

    def _measure_struct(self, type_: Tokens) -> TypeLayout | None:
        fields = []
        end, widest = 0, 1
        for field in split_group(type_):
            if not (layout := self.lay_out(field)):
                return None
            alignment = 1 if type_[0] == "<" else max(layout.alignment, 1)
            fields.append((round_up(end, alignment), field))
            end, widest = fields[-1][0] + layout.size, max(widest, alignment)
        return TypeLayout(round_up(end, widest), widest, tuple(fields))

    def list_parts(self, name: str) -> list[Tokens]:
        """Return the typed parts of a global array or struct."""
        if name not in self.globals:
            return []
        type_, value = split_type(split_operands(tokenise(self.globals[name].text))[0])
        layout = self.lay_out(type_)
        if value == ("zeroinitializer",) and layout and layout.element:
            return [(*layout.element, "0")] * layout.length
        return split_group(value)

    def read_string(self, operand: Tokens) -> str | None:
        """Return the text that a pointer to a global points at."""
        found = self.globals.get(operand[-1]) if operand else None
        text = re.search(r' c"([^"]*)\\00"', found.text) if found else None
        return unescape(text[1]) if text else None
