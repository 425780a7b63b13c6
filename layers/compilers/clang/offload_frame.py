"""Follow one function of unoptimised LLVM IR, as far as the arguments of runtime calls need.

At `-O0` every variable lives in memory. What is stored in Clang's own temporaries is tracked, in
the text's order, while a read of the source's variables stays symbolic. Formulas are built over
registers and globals, and `Frame.name` then puts the debug information's names in their place.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from layers.compilers.clang.offload_branches import Branches
from layers.compilers.clang.offload_debug import DebugInformation, DebugMember, DebugVariable
from layers.compilers.clang.offload_ir import (
    Instruction,
    IrFunction,
    Module,
    Tokens,
    TypeLayout,
    name_symbol,
    split_group,
    split_operands,
    split_type,
)
from layers.evidence.offload import Guard
from layers.evidence.values import ONE, ZERO, Value, combine, constant, missing, negate
from layers.openmp.brackets import find_closer

_CASTS = {"sext", "zext", "trunc", "ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast"}
_OPERATORS = {
    "add": "+", "sub": "-", "mul": "*", "sdiv": "/", "udiv": "/", "srem": "%", "urem": "%",
    "shl": "<<", "ashr": ">>", "lshr": ">>", "and": "&", "or": "|", "xor": "^",
}  # fmt: skip
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_FLAGS = {"inbounds", "nuw", "nsw", "nusw", "exact", "disjoint", "nneg", "samesign", "volatile"}
_CONSTANT_OPCODES = {*_CASTS, *_OPERATORS, "getelementptr", "icmp", "select"}
_WORDS = {"null": ZERO, "zeroinitializer": ZERO, "false": ZERO, "true": ONE}


class Frame:
    def __init__(
        self,
        module: Module,
        debug: DebugInformation,
        definition: IrFunction,
        arguments: Sequence[Value | None] = (),
    ):
        """Start at the function's entry.

        `arguments` are what an outlined function is known to be called with.
        """
        self._module, self._debug = module, debug
        self.instructions = list(definition.list_instructions())
        self.branches = Branches(_find_loop_heads(self.instructions))
        self._declared: dict[str, list[DebugVariable]] = defaultdict(list)
        for register, variable in debug.list_variables(definition.body):
            self._declared[register].append(variable)
        self._registers: dict[str, Value] = {}
        self._names: dict[Value, str] = {}  # By each variable's address.
        self._objects: dict[
            Value, list[DebugMember]
        ] = {}  # By the address of `*this` or of a closure.
        self._temporaries: dict[str, dict[int, Value]] = {}  # Their contents, by offset.
        self._layouts: dict[str, TypeLayout | None] = {}  # Of the temporaries.
        for index, parameter in enumerate(definition.parameters):
            given = arguments[index] if index < len(arguments) else None
            is_variable = parameter[-1] in self._declared
            self.define(parameter[-1], None if is_variable else given)

    @property
    def guards(self) -> tuple[Guard, ...]:
        guards = self.branches.guards
        return tuple(Guard(g.serial, g.condition and self.name(g.condition)) for g in guards)

    def define(self, register: str, value: Value | None) -> None:
        self._registers[register] = value = value or missing(register)
        for variable in self._declared.get(register, ()):
            if address := _apply_steps(value, variable.steps):
                self._declare(variable.name, variable.type, address)

    def run(self, instruction: Instruction) -> None:
        register, opcode, tokens, _ = instruction
        if opcode == "label":
            self.branches.enter(register or "")
        elif opcode in ("br", "switch"):
            condition = self.read(split_operands(tokens)[0]) if tokens[0] == "i1" else None
            self.branches.jump(list_targets(tokens), condition if opcode == "br" else None)
        elif opcode == "store":
            value, address, *_ = split_operands(_drop_flags(tokens))
            self._store(self.read(address), self.read(value))
        elif register and opcode == "alloca":
            if register not in self._declared:
                self._temporaries[register] = {}
                self._layouts[register] = self._module.lay_out(split_operands(tokens)[0])
            self.define(register, Value("address", name=register))
        elif register:
            self.define(register, self._compute(opcode, tokens))

    def read(self, typed: Tokens) -> Value:
        """Return an operand's formula over registers and globals."""
        return self._read_operand(split_type(typed)[1])

    def name(self, value: Value) -> Value:
        """Write a formula in terms of the source's variables. What has no name is missing."""
        return value.substitute(self._find_name)

    def read_fields(self, pointer: Value) -> list[tuple[Tokens, Value]]:
        """Return the type and the content of each field of a temporary struct."""
        layout = self._layouts.get(pointer.name) if pointer.op == "address" else None
        fields = layout.fields if layout else ()
        return [(type_, self._load(_move(pointer, offset))) for offset, type_ in fields]

    def read_array(self, pointer: Value) -> list[Value] | None:
        """Return the elements of a global or temporary array, with their fields as lists."""
        if pointer == ZERO:
            return []
        if pointer.op == "address" and pointer.name.startswith("@"):
            return [self.read(part) for part in self._module.list_parts(pointer.name)]
        layout = self._layouts.get(pointer.name) if pointer.op == "address" else None
        element = self._module.lay_out(layout.element) if layout and layout.element else None
        if not layout or not element:
            return None
        starts = (_move(pointer, index * element.size) for index in range(layout.length))
        if not element.fields:
            return [self._load(start) for start in starts]
        return [
            Value("list", tuple(self._load(_move(start, offset)) for offset, _ in element.fields))
            for start in starts
        ]

    def copy(self, target: Value, source: Value) -> None:
        """Follow a copy of a constant array, which is how Clang starts an array of sizes."""
        layout = self._layouts.get(target.name) if target.op == "address" else None
        element = self._module.lay_out(layout.element) if layout and layout.element else None
        if element and source.op == "address" and source.name.startswith("@"):
            for index, value in enumerate(self.read_array(source) or ()):
                self._temporaries[target.name][index * element.size] = value

    # Names

    def _declare(self, name: str, type_: str, address: Value) -> None:
        if name == "this":
            pointer = combine("load", address)
            self._objects[pointer] = self._debug.list_members(type_)
            for member in self._objects[pointer]:
                if member.name == "this" or self._debug.is_reference(member.type):
                    self._declare(member.name, member.type, _move(pointer, member.offset))
        elif self._debug.is_reference(type_):
            self._names[combine("load", address)] = name
        else:
            self._names[address] = name

    def _find_name(self, part: Value) -> Value | None:
        if part.op == "constant":
            return part
        if part in self._names:
            return Value("address", name=self._names[part])
        base, offset = _split_offset(part)
        for member in self._objects.get(base, ()):
            if 0 <= offset - member.offset < member.size and member.name != "this":
                return _move(Value("address", name=member.name), offset - member.offset)
        if part.op == "address" and part.name.startswith(("%", "@")):
            return missing(part.name)
        return None

    def _read_global(self, token: str) -> Value:
        address = Value("address", name=token)
        if found := self._module.globals.get(token):
            if variable := self._debug.find_global(found.text):
                self._declare(variable.name, variable.type, address)
            # A declaration has no debug information, but in C its symbol is its name.
            elif "external" in found.linkage and is_plain(name_symbol(token)):
                self._names[address] = name_symbol(token)
        return address

    # Values

    def _read_operand(self, tokens: Tokens) -> Value:
        index = 0
        while index < len(tokens):
            token = tokens[index]
            if token in _CONSTANT_OPCODES:
                return self._read_constant_expression(token, tokens[index + 1 :])
            if token in _WORDS:
                return _WORDS[token]
            if token[0] == "%":
                return self._registers.get(token) or missing(token)
            if token[0] == "@":
                return self._read_global(token)
            if token.lstrip("-").isdigit() and tokens[index - 1 : index] != ("align",):
                return constant(int(token))
            if token == "[":  # Of a launch's three dimensions only the first is used.
                return self.read(next(iter(split_group(tokens[index:])), ()))
            if token != "(" and not token.isidentifier() and not token.isdigit():
                break
            index = find_closer(tokens, index) + 1  # An attribute, or its argument.
        return missing(" ".join(tokens))

    def _read_constant_expression(self, opcode: str, tokens: Tokens) -> Value:
        tokens = _drop_flags(tokens)
        if tokens[:1] == ("inrange",):
            tokens = tokens[find_closer(tokens, 1) + 1 :]
        if tokens[:1] != ("(",):
            return missing(opcode)
        operands = split_operands(tokens[1 : find_closer(tokens, 0)])
        if opcode in _OPERATORS and len(operands) == 2:  # Here each operand has its type.
            return combine(_OPERATORS[opcode], *map(self.read, operands))
        return self._compute(opcode, tokens[1 : find_closer(tokens, 0)])

    def _compute(self, opcode: str, tokens: Tokens) -> Value:
        operands = split_operands(_drop_flags(tokens))
        if opcode == "load" and tokens[0] != "atomic":
            return self._load(self.read(operands[1]))
        if opcode in _CASTS:
            value = self.read(operands[0])
            return combine("!=", value, ZERO) if operands[0][-1] == "i1" else value
        if opcode == "getelementptr":
            return self._index(operands[0], operands[1:])
        if opcode == "select":
            return combine("?:", *map(self.read, operands[:3]))
        if opcode == "insertvalue":
            return self.read(operands[1 if operands[2] == ("0",) else 0])
        if opcode == "phi":
            pairs = [split_type(operands[0])[1], *operands[1:]]
            arrivals = {pair[-2]: self._read_operand(pair[1:-3]) for pair in pairs}
            return self.branches.choose(arrivals)
        if opcode == "icmp" and operands[0][0][-2:] in _COMPARISONS:
            left, right = self.read(operands[0][1:]), self._read_operand(operands[1])
            return combine(_COMPARISONS[operands[0][0][-2:]], left, right)
        if opcode == "xor" and operands[1] == ("true",):
            return negate(self.read(operands[0]))
        if opcode in _OPERATORS:
            left, right = self.read(operands[0]), self._read_operand(operands[1])
            return combine(_OPERATORS[opcode], left, right)
        return missing(opcode)

    def _index(self, type_: Tokens, operands: list[Tokens]) -> Value:
        address, *indices = map(self.read, operands)
        # The first index steps over whole objects, as in an array of them.
        layout: TypeLayout | None = TypeLayout(0, 0, element=type_)
        for index in indices:
            if layout and layout.element and (element := self._module.lay_out(layout.element)):
                step, layout = combine("*", index, constant(element.size)), element
            elif layout and index.op == "constant" and 0 <= index.number < len(layout.fields):
                offset, type_ = layout.fields[index.number]
                step, layout = constant(offset), self._module.lay_out(type_)
            else:
                return missing("an address in a type that we can't lay out")
            is_fixed = step.op == "constant"
            address = _move(address, step.number) if is_fixed else combine("+", address, step)
        return address

    def _load(self, address: Value) -> Value:
        base, offset = _split_offset(address)
        stored = self._temporaries.get(base.name, {}) if base.op == "address" else {}
        return stored.get(offset) or combine("load", address)

    def _store(self, address: Value, value: Value) -> None:
        base, offset = _split_offset(address)
        if base.op == "address" and base.name in self._temporaries:
            # Which of two stores comes last may depend on a branch or a loop.
            first = self._temporaries[base.name].setdefault(offset, value)
            is_initial = first == ZERO and self._is_array(base.name)
            unsure = first != value and not is_initial
            self._temporaries[base.name][offset] = missing(base.name) if unsure else value

    def _is_array(self, temporary: str) -> bool:
        layout = self._layouts[temporary]
        return layout is not None and layout.element is not None


def list_targets(tokens: Tokens) -> list[str]:
    return [target for word, target in pairwise(tokens) if word == "label"]


def _find_loop_heads(instructions: Sequence[Instruction]) -> set[str]:
    """Return the blocks that a later one jumps back to."""
    seen: set[str] = set()
    heads: set[str] = set()
    for register, opcode, tokens, _ in instructions:
        if opcode == "label":
            seen.add(register or "")
        elif opcode == "br":
            heads |= seen.intersection(list_targets(tokens))
    return heads


def _apply_steps(address: Value, steps: Sequence[str]) -> Value | None:
    words = iter(steps)
    for word in words:
        if word == "DW_OP_deref":
            address = combine("load", address)
        elif word == "DW_OP_plus_uconst":
            address = _move(address, int(next(words)))
        else:
            return None
    return address


def _move(address: Value, distance: int) -> Value:
    base, offset = _split_offset(address)
    return combine("+", base, constant(offset + distance))


def _split_offset(address: Value) -> tuple[Value, int]:
    if address.op == "+" and address.operands[1].op == "constant":
        return address.operands[0], address.operands[1].number
    return address, 0


def _drop_flags(tokens: Tokens) -> Tokens:
    start = next((i for i, token in enumerate(tokens) if token not in _FLAGS), len(tokens))
    return tokens[start:]


def is_plain(symbol: str) -> bool:
    return symbol.isidentifier() and not symbol.startswith("_Z")
