"""The types and the constant values of expressions. What can't be told is `UNKNOWN` or None."""

from __future__ import annotations

import codecs
import operator
import re
from collections.abc import Callable

from refc.frontend import types
from refc.frontend.types import BOOL, CHAR, DOUBLE, INT, LONG, SIZE, UNKNOWN, strip
from refc.tree import Array, Field, Function, Node, Pointer, Record, Scalar, Type

_INTEGER = re.compile(r"(0[xX][\da-fA-F]+|0[bB][01]+|0[0-7]*|[1-9]\d*)([uUlL]{0,3})")
_TESTS = {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}
_TESTS |= {"==": operator.eq, "!=": operator.ne}
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {"+": operator.add, "-": operator.sub}
_ARITHMETIC |= {"*": operator.mul, "&": operator.and_, "|": operator.or_, "^": operator.xor}


def type_of(node: Node) -> Type:
    if node.type is None:
        node.type = _find_type(node)
    return node.type


def find_field(member: Node) -> Field | None:
    owner: Type | None = type_of(member.children[0])
    if owner and member.operator == "->":
        owner = types.find_element(owner)
    record = strip(owner) if owner else None
    name = member.children[1].operator
    return types.find_member(record, name) if isinstance(record, Record) else None


def _find_type(node: Node) -> Type:
    match node.kind:
        case "name" if node.symbol:
            return INT if node.symbol.kind == "enumerator" else node.symbol.type
        case "number":
            return _type_number(node.operator)
        case "character":
            return INT
        case "string":
            return Array(CHAR, _measure_string(node)) if node.operator[0] == '"' else UNKNOWN
        case "sizeof":
            return SIZE
        case "cast" | "compound literal" | "assignment" | "postfix":
            return type_of(node.children[0])
        case "unary":
            return _type_unary(node.operator, type_of(node.children[0]))
        case "binary":
            return _type_binary(node.operator, *(types.decay(type_of(c)) for c in node.children))
        case "conditional":
            then, otherwise = (types.decay(type_of(child)) for child in node.children[1:])
            if types.is_arithmetic(then):
                return otherwise if types.is_pointer(otherwise) else _convert(then, otherwise)
            return then
        case "subscript":
            found = (types.find_element(type_of(child)) for child in node.children)
            return next(filter(None, found), UNKNOWN)
        case "member":
            member = find_field(node)
            return member.type if member else UNKNOWN
        case "call":
            callee = strip(types.find_element(types.decay(type_of(node.children[0]))) or UNKNOWN)
            return callee.result if isinstance(callee, Function) else UNKNOWN
        case "block" if node.children and node.children[-1].kind == "expression":
            return types.decay(type_of(node.children[-1].children[0]))
    return UNKNOWN


def _type_unary(sign: str, operand: Type) -> Type:
    if sign == "&":
        return Pointer(operand)
    if sign == "*":
        return types.find_element(types.decay(operand)) or UNKNOWN
    if sign.startswith("__"):  # `__real__` and `__imag__`.
        plain = strip(operand)
        return (
            Scalar(plain.name.removesuffix(" _Complex")) if isinstance(plain, Scalar) else UNKNOWN
        )
    return INT if sign == "!" else operand if sign in ("++", "--") else _convert(operand, INT)


def _type_binary(sign: str, left: Type, right: Type) -> Type:
    if sign == ",":
        return right
    if sign in _TESTS or sign in ("&&", "||"):
        return INT
    if types.is_pointer(left):
        return LONG if types.is_pointer(right) else left
    return (
        right if types.is_pointer(right) else _convert(left, INT if sign in ("<<", ">>") else right)
    )


def _convert(left: Type, right: Type) -> Type:
    """Apply the usual arithmetic conversions."""
    if not (types.is_arithmetic(left) and types.is_arithmetic(right)):
        return UNKNOWN
    operands = [plain for plain in map(strip, (left, right)) if isinstance(plain, Scalar)]
    reals = [Scalar(operand.name.removesuffix(" _Complex")) for operand in operands]

    def rank(real: Scalar) -> tuple[bool, int, bool]:
        return types.is_floating(real), types.size_of(real) or 0, types.is_unsigned(real)

    widest = max([INT, *reals], key=rank)
    return widest if reals == operands else Scalar(f"{widest.name} _Complex")


def _type_number(text: str) -> Type:
    if integer := _INTEGER.fullmatch(text):
        value, suffix = _read_integer(integer[1]), integer[2].lower()
        for name, bits in (("int", 32), ("long", 64), ("long long", 64))[suffix.count("l") :]:
            if "u" not in suffix and value < 1 << bits - 1:
                return Scalar(name)
            if ("u" in suffix or text[0] == "0") and value < 1 << bits:
                return Scalar(f"unsigned {name}")
        return SIZE
    suffix = re.sub(r".*[\d.]", "", text).lower()
    real = {"": DOUBLE, "f": Scalar("float"), "l": Scalar("long double")}.get(suffix.strip("ij"))
    if real is None or text == "&&":
        return UNKNOWN
    return real if suffix == suffix.strip("ij") else Scalar(f"{real.name} _Complex")


def _read_integer(digits: str) -> int:
    digits = digits[:80]  # Python refuses to read very long ones.
    return int(digits, 8) if digits.isdigit() and digits[0] == "0" else int(digits, 0)


def _decode(literal: str) -> bytes | None:
    body = literal[1:-1]
    if literal[0] not in "\"'" or re.search(r"\\(?![\\'\"abfnrtv0-3])", body.replace("\\\\", "")):
        return None
    return codecs.escape_decode(body.encode(errors="surrogateescape"))[0]


def _measure_string(node: Node) -> int | None:
    tokens = node.tokens[node.first : node.last + 1]
    parts = [_decode(token.value) for token in tokens if token.type == "STRING_LITERAL"]
    return None if None in parts else sum(len(part or b"") for part in parts) + 1


def evaluate(node: Node, through_const: bool = False) -> int | None:
    """Fold an integer constant. Compilers let clauses see `through_const` variables."""
    values = node.children
    match node.kind:
        case "number":
            integer = _INTEGER.fullmatch(node.operator)
            return _read_integer(integer[1]) if integer else None
        case "character":
            data = _decode(node.operator)
            return data[0] if data and len(data) == 1 and data[0] < 128 else None
        case "name" if node.symbol and (through_const or node.symbol.kind == "enumerator"):
            return node.symbol.value
        case "sizeof" if node.operator == "sizeof":
            return types.size_of(type_of(values[0]))
        case "cast":
            return _wrap(evaluate(values[1], through_const), type_of(node))
        case "conditional":
            test = evaluate(values[0], through_const)
            chosen = None if test is None else evaluate(values[1 if test else 2], through_const)
            return _wrap(chosen, type_of(node))
        case "unary" if (value := evaluate(values[0], through_const)) is not None:
            results = {"-": -value, "+": value, "~": ~value, "!": int(not value)}
            return _wrap(results.get(node.operator), type_of(node))
        case "binary":
            left, right = (evaluate(value, through_const) for value in values)
            if node.operator not in ("<<", ">>"):
                common = _convert(type_of(values[0]), type_of(values[1]))
                left, right = _wrap(left, common), _wrap(right, common)
            if left is not None and right is not None:
                return _wrap(_apply(node.operator, left, right), type_of(node))
    return None


def _apply(sign: str, left: int, right: int) -> int | None:
    if sign in _TESTS:
        return int(_TESTS[sign](left, right))
    if sign in _ARITHMETIC:
        return _ARITHMETIC[sign](left, right)
    if sign in ("&&", "||"):
        return int(bool(left and right if sign == "&&" else left or right))
    if sign in ("<<", ">>") and 0 <= right < 64:
        return left << right if sign == "<<" else left >> right
    if sign in ("/", "%") and right:
        quotient = abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)
        return quotient if sign == "/" else left - quotient * right
    return None


def _wrap(value: int | None, type: Type) -> int | None:
    size = types.size_of(type)
    if value is None or not size or not types.is_integer(type):
        return None
    if strip(type) == BOOL:
        return int(bool(value))
    bias = 0 if types.is_unsigned(type) else 1 << 8 * size - 1
    return (value + bias) % (1 << 8 * size) - bias


def is_same_expression(left: Node, right: Node) -> bool:
    """Compare as written, parentheses aside."""
    if left.kind == "type" or right.kind == "type":
        return left.text == right.text
    return (
        (left.kind, left.operator, len(left.children))
        == (right.kind, right.operator, len(right.children))
    ) and all(map(is_same_expression, left.children, right.children))
