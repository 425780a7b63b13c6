"""Follow unoptimised LLVM IR, as far as the arguments of offload calls need.

At `-O0` every variable is a named `alloca` or a global. A read of one of the source's variables
stays symbolic, while what is stored in Clang's own temporaries is tracked, in the text's order.
"""

from __future__ import annotations

import re
from collections.abc import Container
from typing import NamedTuple

from layers.evidence.values import ZERO, Value, combine, constant, missing
from layers.rex_output.c_types import round_up

NAME = r'(?:[-\w.$]+|"[^"]*")'

_PIECE = re.compile(r'"[^"]*"|[][(){}<>,]')
_TYPE = re.compile(rf"(?m)^(%{NAME}) = type (.*)")
_GLOBAL = re.compile(rf"(?m)^@({NAME}) = [^\"\n]*?\b(?:constant|global) (.*)")
_SEQUENCE = re.compile(r"[\[<](\d+) x (.*)[]>]")
_ATTRIBUTES = re.compile(
    r"(?:(?:noundef|nonnull|noalias|signext|zeroext|volatile|inbounds|nuw|nsw|nusw|exact|disjoint"
    r"|nneg|samesign|align \d+|dereferenceable\w*\(\d+\)) )*"
)
_SCALAR_BYTES = {"ptr": 8, "half": 2, "bfloat": 2, "float": 4, "double": 8, "x86_fp80": 16}
_CASTS = {"sext", "zext", "trunc", "ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast"}
_OPERATORS = {"add": "+", "sub": "-", "mul": "*", "sdiv": "/", "udiv": "/", "srem": "%"}
_OPERATORS |= {"urem": "%", "shl": "<<", "ashr": ">>", "lshr": ">>", "and": "&", "or": "|"}
_OPERATORS |= {"xor": "^", "eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_WORDS = {"null": ZERO, "zeroinitializer": ZERO, "false": ZERO, "true": constant(1)}


class Layout(NamedTuple):
    size: int
    alignment: int
    fields: tuple[tuple[int, str], ...] = ()  # Each one's offset and type.
    element: str | None = None


def split_list(text: str) -> list[str]:
    """Split at the commas outside brackets, up to a closing bracket that has no partner."""
    parts = []
    depth = start = 0
    end = len(text)
    for piece in _PIECE.finditer(text):
        depth += (piece[0] in "([{<") - (piece[0] in ")]}>")
        if depth < 0:
            end = piece.start()
            break
        if piece[0] == "," and depth == 0:
            parts.append(text[start : piece.start()].strip())
            start = piece.end()
    return [part for part in (*parts, text[start:end].strip()) if part]


def split_type(text: str) -> tuple[str, str]:
    """Part `[2 x i64] %a` into its type and its operand."""
    text = _drop_attributes(text)
    depth = 0
    for piece in re.finditer(r'"[^"]*"|[][{}<> ]', text):
        depth += (piece[0] in "[{<") - (piece[0] in "]}>")
        if piece[0] == " " and depth == 0:
            return text[: piece.start()], _drop_attributes(text[piece.end() :])
    return text, ""


def _drop_attributes(text: str) -> str:
    return _ATTRIBUTES.sub("", text, count=1)


class Module:
    def __init__(self, text: str):
        self._types = dict(_TYPE.findall(text))
        self.globals: dict[str, str] = dict(_GLOBAL.findall(text))  # Its type, value and the rest.
        self._layouts: dict[str, Layout] = {}

    def lay_out(self, type_: str) -> Layout:
        if type_ not in self._layouts:
            self._layouts[type_] = self._measure(self._types.get(type_, type_))
        return self._layouts[type_]

    def _measure(self, type_: str) -> Layout:
        if sequence := _SEQUENCE.fullmatch(type_):
            size, alignment, *_ = self.lay_out(sequence[2])
            size *= int(sequence[1])
            return Layout(size, size if type_[0] == "<" else alignment, (), sequence[2])
        if "{" not in type_:
            is_integer = type_[0] == "i" and type_[1:].isdigit()
            size = -(-int(type_[1:]) // 8) if is_integer else _SCALAR_BYTES.get(type_, 16)
            return Layout(size, size)
        fields = []
        end, widest = 0, 1
        for field in split_list(type_.partition("{")[2]):
            size, alignment, *_ = self.lay_out(field)
            alignment = 1 if type_[0] == "<" else alignment
            fields.append((round_up(end, alignment), field))
            end, widest = fields[-1][0] + size, max(widest, alignment)
        return Layout(round_up(end, widest), widest, tuple(fields))

    def list_parts(self, name: str) -> list[str]:
        """The typed parts of a global array or struct."""
        type_, value = split_type(split_list(self.globals.get(name, "void"))[0])
        if value == "zeroinitializer" and (sequence := _SEQUENCE.fullmatch(type_)):
            return [f"{sequence[2]} 0"] * int(sequence[1])
        return split_list(value[1:])

    def read_string(self, operand: str) -> str | None:
        """The text that a pointer to a global points at."""
        text = re.search(r' c"(.*)\\00"', self.globals.get(operand.partition("@")[2], ""))
        return text[1] if text else None


class Frame:
    """One function's registers and temporaries."""

    def __init__(self, module: Module, function: str, identifiers: Container[str]):
        self._module = module
        self._function = function
        self._identifiers = identifiers
        self._registers: dict[str, Value] = {}
        self._references: set[str] = set()
        self.temporaries: dict[str, dict[int, Value]] = {}  # Their contents, by offset.
        self.lengths: dict[str, int] = {}  # Of the temporaries that are arrays.

    def bind_parameter(self, parameter: str) -> None:
        """An outlined function gets each shared variable by reference."""
        name = parameter.rpartition("%")[2]
        is_address = "dereferenceable" in parameter or "byval" in parameter
        if is_address and (variable := self._find_variable(name)):
            self._registers[f"%{name}"] = Value("address", name=variable)
            self._references.add(f"%{name}.addr")

    def run(self, register: str | None, instruction: str) -> None:
        opcode, _, rest = instruction.partition(" ")
        operands = split_list(rest)
        if opcode == "store":
            self._store(self.read(operands[1]), self.read(operands[0]))
        elif register and opcode == "alloca":
            self._registers[register] = self._allocate(register, operands[0])
        elif register:
            self._registers[register] = self._compute(opcode, operands)

    def copy(self, target: Value, source: Value) -> None:
        """Clang starts an array of sizes as a copy of those that are constant."""
        if source.name.startswith("@.offload_sizes"):
            parts = self._module.list_parts(source.name[1:])
            self.temporaries[target.name] = {8 * i: self.read(p) for i, p in enumerate(parts)}

    def read(self, typed: str) -> Value:
        operand = split_type(typed)[1]
        return self._read_operand(operand)

    def read_array(self, pointer: Value) -> list[Value] | None:
        """An array of pointers or of 64-bit integers."""
        if pointer == ZERO:
            return []
        if pointer.op == "address" and pointer.name.startswith("@"):
            return [self.read(part) for part in self._module.list_parts(pointer.name[1:])]
        if pointer.op != "address" or pointer.name not in self.lengths:
            return None
        stored = self.temporaries[pointer.name]
        return [stored.get(8 * i, missing("unset")) for i in range(self.lengths[pointer.name])]

    def _read_operand(self, operand: str) -> Value:
        if operand.startswith("%"):
            return self._registers.get(operand) or missing(operand)
        if operand.startswith("@"):
            name = operand[1:].removeprefix(f"{self._function}.")  # That of a static variable.
            is_known = name in self._identifiers or name.startswith(".")
            address = Value("address", name=name if name in self._identifiers else operand)
            return address if is_known else missing(operand)
        if operand.lstrip("-").isdigit():
            return constant(int(operand))
        if operand.startswith("["):  # Of a launch's three dimensions only the first is used.
            return self.read(split_list(operand[1:])[0])
        opcode, _, rest = operand.partition(" ")
        if "(" in rest:
            return self._compute(opcode, split_list(rest.partition("(")[2]))
        return _WORDS.get(operand) or missing(operand)

    def _find_variable(self, name: str) -> str | None:
        """LLVM numbers a name that is taken."""
        name = name.removesuffix(".addr")
        while name not in self._identifiers and name[-1:].isdigit():
            name = name[:-1]
        return name if name in self._identifiers and name not in ("tmp", "vla") else None

    def _allocate(self, register: str, type_: str) -> Value:
        if register not in self._references and (variable := self._find_variable(register[1:])):
            return Value("address", name=variable)
        if not register.startswith(("%.", "%kernel_args")) and "." not in register:
            return missing(register)
        self.temporaries[register] = {}
        if sequence := _SEQUENCE.fullmatch(type_):
            self.lengths[register] = int(sequence[1])
        return Value("address", name=register)

    def _locate(self, address: Value) -> tuple[dict[int, Value], int] | None:
        offset = 0
        while address.op == "+" and address.operands[1].op == "constant":
            address, offset = address.operands[0], offset + address.operands[1].number
        is_temporary = address.op == "address" and address.name in self.temporaries
        return (self.temporaries[address.name], offset) if is_temporary else None

    def _store(self, address: Value, value: Value) -> None:
        if place := self._locate(address):
            place[0][place[1]] = value

    def _compute(self, opcode: str, operands: list[str]) -> Value:
        if opcode == "load":
            address = self.read(operands[1])
            if place := self._locate(address):
                return place[0].get(place[1]) or missing("a temporary")
            return combine("load", address)
        if opcode in _CASTS:
            return self.read(operands[0].rpartition(" to ")[0])
        if opcode == "getelementptr":
            return self._index(_drop_attributes(operands[0]), operands[1:])
        if opcode == "select":
            return combine("?:", *map(self.read, operands[:3]))
        if opcode == "insertvalue":
            return self.read(operands[1 if operands[2] == "0" else 0])
        if opcode == "icmp":
            predicate, _, first = _drop_attributes(operands[0]).partition(" ")
            opcode, operands = predicate[-2:], [first, operands[1]]
        if opcode in _OPERATORS:
            right = split_type(operands[1])[1] if operands[1][:2] in ("i3", "i6") else operands[1]
            return combine(_OPERATORS[opcode], self.read(operands[0]), self._read_operand(right))
        return missing(opcode)

    def _index(self, type_: str, operands: list[str]) -> Value:
        address, first, *rest = (self.read(part) for part in operands if part[0] != "!")
        size = constant(self._module.lay_out(type_).size)
        address = combine("+", address, combine("*", first, size))
        for index in rest:
            layout = self._module.lay_out(type_)
            if layout.element:
                type_ = layout.element
                offset = combine("*", index, constant(self._module.lay_out(type_).size))
            else:
                position, type_ = layout.fields[index.number]
                offset = constant(position)
            address = combine("+", address, offset)
        return address
