"""C's arithmetic types and operators on an LP64 machine, modelled with numpy."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import numpy
from msgspec import Struct

Number = int | float

_OPERATORS: dict[str, Any] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
}


class Undefined(ArithmeticError):
    """C leaves the result undefined, or to the implementation."""


class CType(Struct, frozen=True):
    name: str
    dtype: numpy.dtype[Any]
    suffix: str = ""

    @property
    def is_real(self) -> bool:
        return self.dtype.kind == "f"

    @property
    def is_signed(self) -> bool:
        return self.dtype.kind in "if"

    @property
    def lowest(self) -> int:
        return int(numpy.iinfo(self.dtype).min) if self.is_signed else 0

    @property
    def highest(self) -> int:
        return 1 if self.dtype.kind == "b" else int(numpy.iinfo(self.dtype).max)

    def holds(self, *values: int) -> bool:
        return self.lowest <= min(values) and max(values) <= self.highest

    def convert(self, value: Number) -> Number:
        if self.is_real:
            if abs(value) > float(numpy.finfo(self.dtype).max):
                raise Undefined
            return float(self.dtype.type(value))
        if self.dtype.kind == "b":
            return int(value != 0)
        if not self.is_signed and isinstance(value, int):
            return value % (self.highest + 1)
        if not self.holds(int(value)):
            raise Undefined
        return int(value)

    def spell(self, value: Number) -> str:
        """A constant of this type, or of `int` for a narrower one."""
        if self.is_real:
            return f"{float(value)}{self.suffix}"
        if value < -1 and value == self.lowest and self.dtype.itemsize >= 4:
            return f"({value + 1}{self.suffix} - 1)"  # Its magnitude has a wider type.
        return f"{value}{self.suffix}"


INTEGERS = (
    *("int", "unsigned", "long", "unsigned long", "short", "unsigned short"),
    *("signed char", "unsigned char", "long long", "unsigned long long"),
)
REALS = ("double", "float")
TYPES = {
    name: CType(name, numpy.dtype(code), suffix)
    for name, code, suffix in [
        ("int", "i4", ""),
        ("unsigned", "u4", "U"),
        ("long", "i8", "L"),
        ("unsigned long", "u8", "UL"),
        ("short", "i2", ""),
        ("unsigned short", "u2", ""),
        ("signed char", "i1", ""),
        ("unsigned char", "u1", ""),
        ("long long", "i8", "LL"),
        ("unsigned long long", "u8", "ULL"),
        ("_Bool", "?", ""),
        ("double", "f8", ""),
        ("float", "f4", "f"),
    ]
}
WORD = TYPES["unsigned long"]


def promote(ctype: CType) -> CType:
    return TYPES["int"] if ctype.dtype.itemsize < 4 else ctype


def find_common_type(left: CType, right: CType) -> CType:
    """The usual arithmetic conversions."""
    candidates = (promote(left), promote(right))
    return max(candidates, key=lambda t: (t.is_real, t.dtype.itemsize, not t.is_signed))


def apply(symbol: str, left: tuple[CType, Number], right: tuple[CType, Number]) -> Number:
    """Evaluate a binary operator. Raises `Undefined`."""
    if symbol in ("<<", ">>"):
        ctype, a, b = promote(left[0]), left[1], right[1]
        if a < 0 or not 0 <= b < 8 * ctype.dtype.itemsize:
            raise Undefined
    else:
        ctype = find_common_type(left[0], right[0])
        a, b = ctype.convert(left[1]), ctype.convert(right[1])
    if symbol == "/" and not b:
        raise Undefined
    if symbol == "/" and not ctype.is_real:
        return ctype.convert(abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1))
    return ctype.convert(_OPERATORS[symbol](a, b))


def show(items: Sequence[tuple[str, CType, Number]]) -> tuple[str, str]:
    """A statement that prints these expressions, and what it prints if they have these values."""
    formats, arguments, texts = [], [], []
    for expression, ctype, value in items:
        length = "ll" if "long long" in ctype.name else "l" if "long" in ctype.name else ""
        conversion = "d" if promote(ctype).is_signed else "u"
        formats.append("%.17g" if ctype.is_real else f"%{length}{conversion}")
        # Reading a _Bool as such would hide a value other than 0 or 1.
        arguments.append(f"*(char *)&{expression}" if ctype.name == "_Bool" else expression)
        texts.append(f"{value:.17g}" if ctype.is_real else str(int(value)))
    return f'printf("{" ".join(formats)}\\n", {", ".join(arguments)});', " ".join(texts) + "\n"
