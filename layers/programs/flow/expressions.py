"""Evaluate C expressions to formulas, following assignments as it goes."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from tree_sitter import Node

from layers.evidence.values import (
    ONE,
    ZERO,
    Value,
    combine,
    constant,
    missing,
    negate,
    read_variable,
)
from layers.integers import read_integer
from layers.programs.c_text import (
    CText,
    Grammar,
    find_child,
    parse,
    read_node,
    strip_parentheses,
)
from layers.programs.flow.layouts import CHAR, DOUBLE, INT, LONG, UNKNOWN, CType, pointer_to
from layers.programs.flow.memory import Memory, Symbol

_CAST = re.compile(r"(?:static|reinterpret|const)_cast\b")
_NULLS = {"NULL", "nullptr", "false"}


class Typed(NamedTuple):
    value: Value
    type: CType


class Lvalue(NamedTuple):
    address: Value
    type: CType
    symbol: Symbol | None = None  # The variable that it is, or is a part of.
    path: tuple[int, ...] | None = ()  # Which part; None if that is decided at run time.


class Surroundings(Protocol):
    """What an expression can hold or do that is more than an expression."""

    def read_type(self, descriptor: Node) -> CType: ...

    def initialise(self, node: Node, type_: CType) -> Value: ...

    def run(self, statement: Node) -> None: ...

    def branch(self, condition: Value, *arms: Callable[[], object]) -> None:
        """Follow the arm for a true condition, and then any for a false one."""

    def call(self, name: str, arguments: Sequence[Typed], node: Node) -> Value: ...

    def note_store(self, place: Lvalue, value: Value, node: Node) -> None: ...


class Expressions:
    def __init__(self, text: CText, memory: Memory, surroundings: Surroundings):
        self.text = text
        self.memory = memory
        self.follows_pointers = False  # Whether `*p` reads the variable that `p` points at.
        self.unevaluated = 0  # How many `sizeof` operands enclose this point.
        self._surroundings = surroundings
        self._grammar: Grammar = "cpp" if text.is_cplusplus else "c"

    def parse_expression(self, text: str) -> Node:
        return strip_parentheses(
            parse(f"({text});", self._grammar).named_children[0].named_children[0]
        )

    def evaluate(self, node: Node) -> Typed:
        match node.type:
            case "identifier" | "qualified_identifier" | "this":
                return self._evaluate_name(node)
            case "number_literal":
                return _read_number(read_node(node))
            case "parenthesized_expression" | "condition_clause" if node.named_children:
                return self.evaluate(node.named_children[-1])
            case "binary_expression":
                return self._evaluate_binary(node)
            case "subscript_expression" | "field_expression" | "compound_literal_expression":
                return self.load(self.locate(node))
            case "pointer_expression" if node.children[0].type == "*":
                return self.load(self.locate(node))
            case "pointer_expression" | "unary_expression":
                return self._evaluate_unary(node.children[0].type, find_child(node, "argument"))
            case "assignment_expression" | "update_expression":
                return self._assign(node)
            case "call_expression":
                return self._evaluate_call(node)
            case "cast_expression":
                type_ = self._surroundings.read_type(find_child(node, "type"))
                return convert(self.evaluate(find_child(node, "value")), type_)
            case "sizeof_expression":
                return Typed(self.find_type(node.named_children[-1]).size, LONG)
            case "conditional_expression":
                return self._evaluate_conditional(node)
            case "comma_expression":
                self.evaluate(find_child(node, "left"))
                return self.evaluate(find_child(node, "right"))
            case "string_literal" | "concatenated_string":
                pieces = [node] if node.type == "string_literal" else node.named_children
                text = "".join(_unquote(piece) for piece in pieces)
                return Typed(Value("string", name=text), pointer_to(CHAR))
            case "char_literal":
                return Typed(constant(ord(_unquote(node)[:1] or "\0")), INT)
            case "true" | "false" | "null" | "nullptr":
                return Typed(constant(node.type == "true"), INT)
            case "alignof_expression" | "offsetof_expression":
                return Typed(missing(read_node(node)), LONG)
            case "compound_statement" | "lambda_expression":
                self._surroundings.run(node)
            case _:
                for part in node.named_children:
                    self.evaluate(part)
        return Typed(self.memory.make_unknown(), UNKNOWN)

    def find_type(self, node: Node) -> CType:
        """Return the type of a type's name, or of an expression without running it."""
        if node.type == "type_descriptor":
            return self._surroundings.read_type(node)
        if named := self._find_named_type(node):
            return named
        self.unevaluated += 1
        type_ = self.locate(node).type
        self.unevaluated -= 1
        return type_

    def locate(self, node: Node) -> Lvalue:
        node = strip_parentheses(node)
        match node.type:
            case "identifier" | "qualified_identifier":
                if place := self._locate_name(read_node(node)):
                    return place
            case "field_expression" if _is_this(find_child(node, "argument")):
                if place := self._locate_name(read_node(find_child(node, "field"))):
                    return place
            case "subscript_expression":
                indices = node.child_by_field_name("indices")  # The C++ grammar's form.
                index = indices.named_children[0] if indices else find_child(node, "index")
                return self.index(self.evaluate(find_child(node, "argument")), self.evaluate(index))
            case "pointer_expression" if node.children[0].type == "*":
                return self._dereference(self.evaluate(find_child(node, "argument")))
            case "field_expression":
                argument = find_child(node, "argument")
                if node.children[1].type == "->":
                    whole = self._dereference(self.evaluate(argument))
                else:
                    whole = self.locate(argument)
                return select_member(whole, read_node(find_child(node, "field")))
            case "compound_literal_expression":
                type_ = self._surroundings.read_type(find_child(node, "type"))
                value = self._surroundings.initialise(find_child(node, "value"), type_)
                literal = self.memory.declare("(literal)", type_, self.text.place(node))
                self.memory.write(literal, (), value)
                return Lvalue(literal.address, type_, literal)
        return Lvalue(self.memory.make_unknown(), self.evaluate(node).type)

    def _locate_name(self, written: str) -> Lvalue | None:
        name = "".join(written.split())
        if isinstance(symbol := self.memory.names.get(name), Symbol):
            return Lvalue(symbol.address, symbol.type, symbol)
        # In C++ it may be a constant, or another name for any variable.
        address = missing(name) if self.text.is_cplusplus else Value("address", name=name)
        return Lvalue(address, CType("unknown", name)) if symbol is None else None

    def index(self, array: Typed, index: Typed) -> Lvalue:
        element = array.type.element
        address = combine("+", array.value, combine("*", index.value, element.size))
        whole = self._find_part(array.value)
        if not whole or not (array.type.kind == "array" or self.follows_pointers):
            return Lvalue(address, element)
        position = index.value.constant
        if position is None or whole.path is None:
            return Lvalue(address, element, whole.symbol, None)
        if whole.type.kind != "array":
            return whole if position == 0 else Lvalue(address, element)
        return Lvalue(address, element, whole.symbol, (*whole.path, position))

    def load(self, place: Lvalue) -> Typed:
        if place.symbol and place.path == () and (outer := self.memory.find_referent(place.symbol)):
            return Typed(outer.address, place.type)
        if place.type.kind in ("array", "function"):
            return Typed(place.address, place.type)
        if place.symbol and place.path is not None:
            stored = self.memory.read(place.symbol, place.path) or combine("load", place.address)
            return Typed(read_variable(place.symbol.name, place.address, stored), place.type)
        return Typed(combine("load", place.address), place.type)

    def _find_part(self, pointer: Value) -> Lvalue | None:
        """Return the variable, or the array in a struct variable, at which a pointer points."""
        if symbol := self.memory.find_target(pointer):
            return Lvalue(symbol.address, symbol.type, symbol)
        if pointer.op == "+" and (symbol := self.memory.find_target(pointer.operands[0])):
            for position, member in enumerate(symbol.type.members):
                if member.type.kind == "array" and member.offset == pointer.operands[1].constant:
                    return Lvalue(pointer, member.type, symbol, (position,))
            return Lvalue(pointer, symbol.type, symbol, None)
        return None

    def _dereference(self, pointer: Typed) -> Lvalue:
        symbol = self.memory.find_target(pointer.value) if self.follows_pointers else None
        if symbol and (symbol.type.kind != "array" or pointer.type.element.kind == "array"):
            return Lvalue(symbol.address, symbol.type, symbol)
        return self.index(pointer, Typed(ZERO, INT))

    def _evaluate_name(self, node: Node) -> Typed:
        name = "".join(read_node(node).split())
        meaning = self.memory.names.get(name)
        if isinstance(meaning, Symbol):
            return self.load(Lvalue(meaning.address, meaning.type, meaning))
        if isinstance(meaning, Value):
            return Typed(meaning, INT)
        return Typed(ZERO if name in _NULLS else missing(name), CType("unknown", name))

    def _find_named_type(self, node: Node) -> CType | None:
        """Return the type that `(T)` names, which tree-sitter reads as an expression."""
        if node.type != "parenthesized_expression" or node.named_child_count != 1:
            return None
        if (inner := node.named_children[0]).type != "identifier":
            return None
        meaning = self.memory.names.get(name := read_node(inner))
        if meaning is None and name in self.text.typeofs:
            return self.find_typeof(name)
        if meaning is None and (name.endswith("_t") or name.startswith("kmp_")):
            return CType("unknown", name)
        return meaning if isinstance(meaning, CType) else None

    def find_typeof(self, name: str) -> CType:
        operand = parse(f"sizeof{self.text.typeofs[name]};", self._grammar).named_children[0]
        while operand.type != "sizeof_expression" and operand.named_children:
            operand = operand.named_children[0]
        return self.find_type(operand.named_children[-1]) if operand.named_children else UNKNOWN

    def _evaluate_unary(self, operator: str, argument: Node) -> Typed:
        if operator == "&":
            place = self.locate(argument)
            return Typed(place.address, pointer_to(place.type))
        operand = self.evaluate(argument)
        if operator == "*":
            return self.load(self._dereference(operand))
        if operator == "!":
            return Typed(negate(operand.value), INT)
        if operator == "+":
            return operand
        minuend = ZERO if operator == "-" else constant(-1)
        return Typed(combine("-", minuend, operand.value), operand.type)

    def _evaluate_binary(self, node: Node) -> Typed:
        left, right = find_child(node, "left"), find_child(node, "right")
        operator = find_child(node, "operator").type
        if operator in ("&", "*", "+", "-") and (type_ := self._find_named_type(left)):
            return convert(self._evaluate_unary(operator, right), type_)
        first = self.evaluate(left)
        if operator not in ("&&", "||"):
            return calculate(operator, first, self.evaluate(right))
        needed = first.value if operator == "&&" else negate(first.value)
        results = [Typed(ONE, INT)]
        self._surroundings.branch(needed, lambda: results.append(self.evaluate(right)))
        if needed == ZERO:
            return Typed(constant(operator == "||"), INT)
        return Typed(combine(operator, first.value, results[-1].value), INT)

    def _evaluate_conditional(self, node: Node) -> Typed:
        condition = self.evaluate(find_child(node, "condition"))
        consequence = node.child_by_field_name("consequence")
        arms: list[Typed] = []
        self._surroundings.branch(
            condition.value,
            lambda: arms.append(self.evaluate(consequence) if consequence else condition),
            lambda: arms.append(self.evaluate(find_child(node, "alternative"))),
        )
        return Typed(combine("?:", condition.value, arms[0].value, arms[1].value), arms[0].type)

    def _evaluate_call(self, node: Node) -> Typed:
        callee, listed = find_child(node, "function"), find_child(node, "arguments").named_children
        if listed and (type_ := self._find_named_type(callee)):
            return convert([self.evaluate(argument) for argument in listed][-1], type_)
        arguments = [self.evaluate(argument) for argument in listed]
        if callee.type == "template_function" and _CAST.match(read_node(callee)) and arguments:
            named = find_child(callee, "arguments").named_children[0]
            return convert(arguments[0], self.find_type(named))
        function = self.evaluate(callee)
        resolved = function.value.resolve()
        if resolved.op == "load" and resolved.operands[0].op == "missing":
            resolved = resolved.operands[0]
        name = resolved.name if resolved.op in ("address", "missing") else read_node(callee)
        result = function.type.element if function.type.kind == "function" else UNKNOWN
        return Typed(self._surroundings.call(name, arguments, node), result)

    def _assign(self, node: Node) -> Typed:
        operator = find_child(node, "operator").type
        if node.type == "update_expression":
            target, operand = find_child(node, "argument"), Typed(ONE, INT)
        else:
            target, operand = find_child(node, "left"), self.evaluate(find_child(node, "right"))
        followed, self.follows_pointers = self.follows_pointers, True
        place = self.locate(target)
        self.follows_pointers = followed
        result = operand
        if operator != "=":
            before = self.load(place)
            operand = calculate(operator[:-1], before, operand)
            result = before if node.children[-1].type in ("++", "--") else operand
        if self.unevaluated:
            return result
        self._surroundings.note_store(place, operand.value, node)
        if place.symbol:
            if place.path is None:
                self.memory.forget(place.symbol.serial)
            else:
                self.memory.write(place.symbol, place.path, convert(operand, place.type).value)
        return result


def _is_this(node: Node) -> bool:
    return read_node(strip_parentheses(node)) == "this"


def select_member(whole: Lvalue, name: str) -> Lvalue:
    if not (found := whole.type.find_member(name)):
        address = combine("+", whole.address, missing(f"offsetof({name})"))
        return Lvalue(address, CType("unknown", name), whole.symbol, None)
    position, offset, type_ = found
    path = None if whole.path is None else (*whole.path, *position)
    return Lvalue(combine("+", whole.address, offset), type_, whole.symbol, path)


def calculate(operator: str, left: Typed, right: Typed) -> Typed:
    if operator == "+" and right.type.is_address:
        left, right = right, left
    if left.type.is_address and operator in ("+", "-"):
        step = left.type.element.size
        if right.type.is_address:
            return Typed(combine("/", combine("-", left.value, right.value), step), LONG)
        moved = combine(operator, left.value, combine("*", right.value, step))
        return Typed(moved, pointer_to(left.type.element))
    type_ = DOUBLE if "real" in (left.type.kind, right.type.kind) else INT
    return Typed(combine(operator, left.value, right.value), type_)


def convert(operand: Typed, type_: CType) -> Typed:
    """Convert a value. Only types below `int` change it, since counts and sizes fit the rest."""
    width = type_.width or 8
    if type_.kind != "integer" or width >= min(4, operand.type.width or 4):
        return Typed(operand.value, type_)
    if type_.name == "_Bool":
        return Typed(combine("!=", operand.value, ZERO), type_)
    bits = -8 * width if type_.signed else 8 * width
    return Typed(combine("narrow", operand.value, number=bits), type_)


def _read_number(text: str) -> Typed:
    number = read_integer(text.lstrip("+-"))
    if number is None:
        return Typed(missing(text), DOUBLE)
    type_ = LONG if text.rstrip("uU").endswith(("l", "L")) else INT
    return Typed(constant(-number if text[0] == "-" else number), type_)


def _unquote(literal: Node) -> str:
    """Return a literal's text. A piece of a string may also be a missing header's macro."""
    body = read_node(literal).lstrip("LuU8")[1:-1]
    if "\\" not in body:
        return body
    try:
        return codecs.escape_decode(re.sub(r"\\([e?])", r"\1", body).encode())[0].decode("latin-1")
    except ValueError:
        return body
