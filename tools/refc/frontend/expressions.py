"""Find the types and constant values of expressions, or `UNKNOWN` and None if it can't be told."""

from __future__ import annotations

import codecs
import re

from refc.frontend import types
from refc.frontend.types import BOOL, CHAR, DOUBLE, INT, LONG, SIZE, UNKNOWN, strip
from refc.integers import TESTS, apply_binary, apply_unary, read_integer
from refc.tree import Array, Field, Function, Node, Pointer, Record, Scalar, Type

_INTEGER = re.compile(r"(0[xX][\da-fA-F]+|0[bB][01]+|0[0-7]*|[1-9]\d*)([uUlL]{0,3})")


def find_type(node: Node) -> Type:
    if node.type is None:
        node.type = _derive_type(node)
    return node.type


def find_field(member: Node) -> Field | None:
    owner = find_type(member.children[0])
    record = strip(types.dereference(owner) if member.operator == "->" else owner)
    name = member.children[1].operator
    return types.find_member(record, name) if isinstance(record, Record) else None


def is_bit_field(node: Node) -> bool:
    member = find_field(node) if node.kind == "member" else None
    return member is not None and member.is_bit_field


def find_callee_type(callee: Node) -> Function | None:
    """Find the type of the function that an expression names or points to."""
    function = strip(types.dereference(types.decay(find_type(callee))))
    return function if isinstance(function, Function) else None


def _derive_type(node: Node) -> Type:
    match node.kind:
        case "name" if node.symbol:
            return INT if node.symbol.kind == "enumerator" else node.symbol.type
        case "number":
            return _derive_number_type(node.operator)
        case "character":
            return INT
        case "string":
            return Array(CHAR, _measure_string(node)) if node.operator[0] == '"' else UNKNOWN
        case "sizeof":
            return SIZE
        case "cast" | "compound literal" | "assignment" | "postfix":
            return find_type(node.children[0])
        case "unary":
            return _derive_unary_type(node.operator, find_type(node.children[0]))
        case "binary":
            return _derive_binary_type(
                node.operator, *(types.decay(find_type(c)) for c in node.children)
            )
        case "conditional":
            then, otherwise = (types.decay(find_type(child)) for child in node.children[1:])
            if types.is_pointer(otherwise) and _is_null_pointer(node.children[1]):
                return otherwise
            return _convert(then, otherwise) if types.is_arithmetic(then) else then
        case "subscript":
            found = (types.find_element(find_type(child)) for child in node.children)
            return next(filter(None, found), UNKNOWN)
        case "member":
            member = find_field(node)
            return member.type if member else UNKNOWN
        case "call":
            callee = find_callee_type(node.children[0])
            return callee.result if callee else UNKNOWN
        case "block" if node.children and node.children[-1].kind == "expression":
            return types.decay(find_type(node.children[-1].children[0]))
    return UNKNOWN


def _is_null_pointer(node: Node) -> bool:
    """Whether it is `0` or `NULL`, which takes the type of the pointer beside it."""
    if node.kind == "cast" and find_type(node) == Pointer(types.VOID):
        return evaluate(node.children[1]) == 0
    return types.is_arithmetic(find_type(node))


def _derive_unary_type(sign: str, operand: Type) -> Type:
    if sign == "&":
        return Pointer(operand)
    if sign == "*":
        return types.dereference(types.decay(operand))
    if sign.startswith("__"):  # `__real__` and `__imag__`.
        plain = strip(operand)
        return (
            Scalar(plain.name.removesuffix(" _Complex")) if isinstance(plain, Scalar) else UNKNOWN
        )
    return INT if sign == "!" else operand if sign in ("++", "--") else _convert(operand, INT)


def _derive_binary_type(sign: str, left: Type, right: Type) -> Type:
    if sign == ",":
        return right
    if sign in TESTS:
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
        return types.is_floating(real), types.measure_size(real) or 0, types.is_unsigned(real)

    widest = max([INT, *reals], key=rank)
    return widest if reals == operands else Scalar(f"{widest.name} _Complex")


def _derive_number_type(text: str) -> Type:
    if integer := _INTEGER.fullmatch(text):
        value, suffix = read_integer(integer[1]), integer[2].lower()
        for name, bits in (("int", 32), ("long", 64), ("long long", 64))[suffix.count("l") :]:
            if "u" not in suffix and value < 1 << bits - 1:
                return Scalar(name)
            if ("u" in suffix or text[0] == "0") and value < 1 << bits:
                return Scalar(f"unsigned {name}")
        return SIZE
    suffix = re.sub(r".*[\d.]", "", text).lower()
    real = {"": DOUBLE, "f": Scalar("float"), "l": Scalar("long double")}.get(suffix.strip("ij"))
    if real is None:
        return UNKNOWN
    return real if suffix == suffix.strip("ij") else Scalar(f"{real.name} _Complex")


def _decode(literal: str) -> bytes | None:
    body = literal[1:-1]
    if literal[0] not in "\"'" or re.search(r"\\(?![\\'\"abfnrtv0-3])", body.replace("\\\\", "")):
        return None
    return codecs.escape_decode(body.encode(errors="surrogateescape"))[0]


def _measure_string(node: Node) -> int | None:
    parts = [_decode(token.value) for token in node.own_tokens if token.type == "STRING_LITERAL"]
    return None if None in parts else sum(len(part or b"") for part in parts) + 1


def evaluate(node: Node, *, through_const: bool = False) -> int | None:
    """Fold an integer constant. Compilers let clauses see `through_const` variables."""
    parts = node.children

    def fold(part: Node) -> int | None:
        return evaluate(part, through_const=through_const)

    match node.kind:
        case "number":
            integer = _INTEGER.fullmatch(node.operator)
            return read_integer(integer[1]) if integer else None
        case "character":
            data = _decode(node.operator)
            return data[0] if data and len(data) == 1 and data.isascii() else None
        case "name" if node.symbol and (through_const or node.symbol.kind == "enumerator"):
            return node.symbol.value
        case "sizeof" if node.operator == "sizeof":
            return types.measure_size(find_type(parts[0]))
        case "cast":
            return _wrap(fold(parts[1]), find_type(node))
        case "conditional" if (test := fold(parts[0])) is not None:
            return _wrap(fold(parts[1] if test else parts[2]), find_type(node))
        case "unary" if (value := fold(parts[0])) is not None:
            return _wrap(apply_unary(node.operator, value), find_type(node))
        case "binary":
            left, right = map(fold, parts)
            if node.operator not in ("<<", ">>"):
                common = _convert(*map(find_type, parts))
                left, right = _wrap(left, common), _wrap(right, common)
            if left is not None and right is not None:
                return _wrap(apply_binary(node.operator, left, right), find_type(node))
    return None


def _wrap(value: int | None, type: Type) -> int | None:
    """Convert a value to an integer type, as a cast does."""
    size = types.measure_size(type)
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
