"""Print C's expressions as CUDA C++ that means the same.

Where the languages differ, C's meaning is spelled out: pointers are converted by casts, `sizeof`
is taken of C's type, and `sqrt(x)` takes a double whatever `x` is.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

from refc.diagnostics import CompileError, Place, make_unsupported
from refc.frontend import types
from refc.frontend.binder import FUNCTION_NAMES
from refc.frontend.expressions import find_callee_type, find_type
from refc.frontend.types import strip
from refc.lowering.device import library
from refc.lowering.device.cuda_text import bracket
from refc.lowering.device.cuda_types import (
    TypeSpeller,
    find_fixed_part,
    has_run_time_size,
    list_lengths,
    rename,
)
from refc.lowering.device.initialisers import write_initialiser
from refc.tree import Array, Node, Pointer, Scalar, Symbol, Type

_BINARY_LEVELS = (",", "=", "?", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -")
_PRECEDENCE = {sign: n for n, signs in enumerate(_BINARY_LEVELS) for sign in signs.split()}
_PRECEDENCE |= dict.fromkeys("*/%", len(_BINARY_LEVELS))
_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")
ASSIGNMENT, PREFIX, POSTFIX = _PRECEDENCE["="], _PRECEDENCE["*"] + 1, _PRECEDENCE["*"] + 2


class DeviceFile(Protocol):
    """What printing code needs of the `CudaFile` that the code goes into."""

    types: TypeSpeller
    shared_bytes: int
    library_calls: dict[str, Place]

    @property
    def orders_atomics(self) -> bool: ...

    def make_name(self, hint: str) -> str: ...

    def refer(self, symbol: Symbol, place: Place) -> str: ...


@dataclass
class ExpressionPrinter(ABC):
    file: DeviceFile
    function: str  # The name that `__func__` gives.
    context: str = "__rex_context"  # The variable that holds the thread's `rex_context`.
    names: dict[Symbol, str] = field(default_factory=dict)  # An array's may be a pointer.
    extents: dict[object, str] = field(default_factory=dict)  # Run-time lengths, by array identity.
    read_only: frozenset[Node] = frozenset()  # Loads that may take the read-only path.
    results: dict[Node, str] = field(default_factory=dict)  # Of calls that have been made already.

    def derive(self) -> Self:
        """Make a printer for an inner scope."""
        return replace(self, names=dict(self.names))

    def spell(self, type: Type, place: Place, name: str = "") -> str:
        return self.file.types.declare(type, name, place)

    def access(self, symbol: Symbol, place: Place) -> str:
        return self.names.get(symbol) or self.file.refer(symbol, place)

    def print_expression(self, node: Node, precedence: int = 0) -> str:
        """Print it, in parentheses if it binds less tightly than `precedence`."""
        text, own = (self.results[node], POSTFIX) if node in self.results else self._print(node)
        if node in self.read_only:
            return f"__ldg(&{text})"
        return text if own >= precedence else f"({text})"

    def convert(self, node: Node, type: Type, *, always: bool = False) -> str:
        """Print it as a value of a type. C++ converts numbers itself, but not in braces."""
        if types.is_pointer(type) or (always and types.is_scalar(type)):
            wanted, found = self.spell(type, node.token), types.decay(find_type(node))
            is_plain = node.kind != "string" and types.is_scalar(found)
            if not is_plain or self.spell(found, node.token) != wanted:
                return f"({wanted}){self.print_expression(node, PREFIX)}"
        return self.print_expression(node, ASSIGNMENT)

    def print_initialiser(self, type: Type, value: Node) -> str:
        in_braces = value.kind == "braces"
        return write_initialiser(
            type, value, lambda part, to: self.convert(part, to, always=in_braces)
        )

    def spell_length(self, array: Array, place: Place) -> str:
        length = self.extents.get(array.identity) if array.length is None else f"{array.length}L"
        if length is None:
            raise make_unsupported("device type", "this array's length is not known here", place)
        return length

    def count_fixed_parts(self, type: Type, place: Place) -> str:
        """Spell how many parts of fixed size make up an array of run-time size."""
        factors = []
        while isinstance(array := strip(type), Array) and has_run_time_size(array):
            factors.append(self.spell_length(array, place))
            type = array.element
        return " * ".join(factors)

    def measure(self, type: Type, place: Place) -> str:
        size = f"sizeof({self.spell(find_fixed_part(type), place)})"
        is_fixed = not has_run_time_size(type)
        return size if is_fixed else f"({size} * {self.count_fixed_parts(type, place)})"

    def _print(self, node: Node) -> tuple[str, int]:
        parts = node.children
        match node.kind:
            case "name":
                return self._print_name(node), POSTFIX
            case "number":
                self.spell(find_type(node), node.token)  # It declines `1.0L` and `2i`.
                return node.operator, POSTFIX
            case "character" | "string":
                return " ".join(
                    t.value for t in node.own_tokens if t.value not in ("(", ")")
                ), POSTFIX
            case "member":
                owner = self.print_expression(parts[0], POSTFIX)
                return f"{owner}{node.operator}{rename(parts[1].operator)}", POSTFIX
            case "subscript":
                return self._print_subscript(node), POSTFIX
            case "call":
                return self._print_call(node), PREFIX
            case "postfix":
                self._require_plain_step(node)
                return f"{self.print_expression(parts[0], POSTFIX)}{node.operator}", POSTFIX
            case "unary" if not node.operator.startswith("__"):
                return self._print_unary(node), PREFIX
            case "sizeof":
                return self._print_size(node), POSTFIX
            case "cast":
                spelled = self.spell(self._read_type(parts[0]), node.token)
                return f"({spelled}){self._print_cast_operand(parts[1])}", PREFIX
            case "binary":
                return self._print_binary(node)
            case "assignment":
                return self._print_assignment(node), ASSIGNMENT
            case "conditional" if parts[0].first == parts[1].first:
                first, second = (self.print_expression(part, PREFIX) for part in parts[1:])
                return f"({first} ?: {second})", POSTFIX
            case "conditional":
                test = self.print_expression(parts[0], _PRECEDENCE["||"])
                then, otherwise = (self.convert(part, find_type(node)) for part in parts[1:])
                return f"{test} ? {then} : {bracket(otherwise)}", _PRECEDENCE["?"]
            case "compound literal" if not types.is_array(find_type(node)):
                spelled = self.spell(find_type(node), node.token)
                return f"(({spelled}){self.print_initialiser(find_type(node), parts[1])})", POSTFIX
            case "block":
                return f"({self.print_statement_expression(node)})", POSTFIX
        raise _decline(node)

    @abstractmethod
    def print_statement_expression(self, node: Node) -> str:
        """Print GNU C's block inside an expression. `statements.Printer` knows how."""

    def _print_cast_operand(self, node: Node) -> str:
        """Print what is cast. GCC's DBL_MAX and its like are long double literals in a cast."""
        if node.kind == "number" and find_type(node) == Scalar("long double"):
            return node.operator[:-1]
        return self.print_expression(node, PREFIX)

    def _read_type(self, written: Node) -> Type:
        for array, length in list_lengths(written):
            self.extents[array.identity] = f"(long){self.print_expression(length, PREFIX)}"
        return find_type(written)

    def _print_name(self, node: Node) -> str:
        symbol = node.symbol
        if symbol is None and node.operator in FUNCTION_NAMES:
            return f'"{self.function}"'
        if symbol is None or (symbol.kind == "enumerator" and symbol.value is None):
            raise _decline(node)
        if symbol.kind == "enumerator":
            return f"({symbol.value} /* {symbol.name} */)"
        return self.access(symbol, node.token)

    def _print_subscript(self, node: Node) -> str:
        base, index = node.children
        if types.is_integer(find_type(base)):
            base, index = index, base
        if has_run_time_size(find_type(node)):
            return self._offset(base, "+", index)
        return f"{self.print_expression(base, POSTFIX)}[{self.print_expression(index)}]"

    def _offset(self, pointer: Node, sign: str, index: Node) -> str:
        """Step a pointer over arrays of run-time size."""
        element = types.dereference(find_type(pointer))
        scale = self.count_fixed_parts(element, index.token)
        base, steps = self.print_expression(pointer, PREFIX), self.print_expression(index, PREFIX)
        return f"({base} {sign} {steps} * {scale})"

    def _require_plain_step(self, node: Node) -> None:
        operand = find_type(node.children[0])
        if _has_unusual_step(operand) or (strip(operand) == types.BOOL and len(node.children) == 1):
            raise _decline(node)

    def _print_unary(self, node: Node) -> str:
        sign, operand = node.operator, node.children[0]
        text = self.print_expression(operand, PREFIX)
        if sign == "*" and has_run_time_size(find_type(node)):
            return text
        if sign == "&" and types.is_array(find_type(operand)):
            return f"({self.spell(find_type(node), node.token)}){text}"
        if sign == "&" and operand.kind == "compound literal":
            raise _decline(node)
        if node.is_store:
            self._require_plain_step(node)
        return f"{sign} {text}" if text[0] in "+-&" else f"{sign}{text}"

    def _print_size(self, node: Node) -> str:
        operand = node.children[0]
        type = self._read_type(operand) if operand.kind == "type" else find_type(operand)
        if node.operator != "sizeof":
            return f"alignof({self.spell(find_fixed_part(type), node.token)})"
        if operand.kind == "string" or operand.operator in FUNCTION_NAMES:
            return f"sizeof({self.print_expression(operand)})"
        return self.measure(type, node.token)

    def _print_binary(self, node: Node) -> tuple[str, int]:
        sign, (left, right) = node.operator, node.children
        if sign in ("+", "-"):
            pointer, index = (right, left) if types.is_integer(find_type(left)) else (left, right)
            if _has_unusual_step(find_type(pointer)):
                return self._print_pointer_sum(node, pointer, index), POSTFIX
        level = _PRECEDENCE[sign]
        if sign == "," and node.tokens[left.first].type == "ASM":
            raise _decline(node)
        if sign in _COMPARISONS and self._mixes_pointers(left, right):
            first, second = (
                f"(void *){self.print_expression(part, PREFIX)}" for part in (left, right)
            )
        else:
            first, second = (
                self.print_expression(left, level),
                self.print_expression(right, level + 1),
            )
        return f"{first}{'' if sign == ',' else ' '}{sign} {second}", level

    def _mixes_pointers(self, left: Node, right: Node) -> bool:
        operands = [types.decay(find_type(part)) for part in (left, right)]
        if not any(map(types.is_pointer, operands)):
            return False
        return self.spell(operands[0], left.token) != self.spell(operands[1], left.token)

    def _print_pointer_sum(self, node: Node, pointer: Node, other: Node) -> str:
        is_difference = not types.is_integer(find_type(other))
        if strip(types.dereference(find_type(pointer))) == types.VOID:
            first, second = (
                self.print_expression(pointer, PREFIX),
                self.print_expression(other, PREFIX),
            )
            if is_difference:
                return f"((char *){first} - (char *){second})"
            return f"((void *)((char *){first} {node.operator} {second}))"
        if is_difference:
            raise _decline(node)
        return self._offset(pointer, node.operator, other)

    def _print_assignment(self, node: Node) -> str:
        target, value = node.children
        if node.operator != "=":
            self._require_plain_step(node)
        type = find_type(target if node.operator == "=" else value)
        return (
            f"{self.print_expression(target, PREFIX)} {node.operator} {self.convert(value, type)}"
        )

    def _print_call(self, node: Node) -> str:
        callee, *arguments = node.children
        symbol = callee.symbol
        if callee.kind == "name" and (symbol is None or library.is_library_function(symbol)):
            return self._print_library_call(node)
        function = find_callee_type(callee)
        if arguments and function and function.parameters is None:
            raise make_unsupported("device call", f"'{callee.text}' has no prototype", node.token)
        passed = [self.context, *self._convert_arguments(callee, arguments, always=False)]
        return f"{self.print_expression(callee, POSTFIX)}({', '.join(passed)})"

    def _convert_arguments(self, callee: Node, arguments: list[Node], *, always: bool) -> list[str]:
        function = find_callee_type(callee)
        wanted = (function.parameters or ()) if function else ()
        converted = [
            self.convert(a, to, always=always) for a, to in zip(arguments, wanted, strict=False)
        ]
        return converted + [self.print_expression(a, ASSIGNMENT) for a in arguments[len(wanted) :]]

    def _print_library_call(self, node: Node) -> str:
        callee, *arguments = node.children
        name = callee.operator
        self.file.library_calls.setdefault(name, node.token)
        if name == "__builtin_offsetof":
            return self._print_offset_of(node)
        if template := library.OPENMP_API.get(name) or library.BUILT_INS.get(name):
            if len(arguments) < len(set(re.findall(r"{\d}", template))):
                raise _decline(node)
            values = [self.print_expression(argument, ASSIGNMENT) for argument in arguments]
            return template.format(*values, here=self.context)
        if name == "printf" and arguments and arguments[0].kind == "string":
            values = [self.print_expression(argument, ASSIGNMENT) for argument in arguments]
            return f"printf({', '.join(values)})"
        if name not in library.FUNCTIONS or callee.symbol is None:
            raise make_unsupported("device call", f"the device has no '{name}'", node.token)
        values = self._convert_arguments(callee, arguments, always=True)
        return f"{library.FUNCTIONS[name]}({', '.join(values)})"

    def _print_offset_of(self, node: Node) -> str:
        _, record, *indices = node.children
        if indices:
            raise _decline(node)
        words = [token.value for token in node.tokens[record.last + 2 : node.last]]
        member = "".join(rename(word) for word in words if word != ")")
        return f"offsetof({self.spell(find_type(record), node.token)}, {member})"


def _has_unusual_step(type: Type) -> bool:
    """Whether it points to something whose size C++ doesn't know."""
    pointer = strip(types.decay(type))
    if not isinstance(pointer, Pointer):
        return False
    return has_run_time_size(pointer.target) or strip(pointer.target) == types.VOID


def _decline(node: Node) -> CompileError:
    text = node.text if len(node.text) < 60 else f"{node.text[:57]}..."
    return make_unsupported("device expression", f"'{text}' can't run on the device", node.token)
