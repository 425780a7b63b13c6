"""Integers and addresses as formulas over a program's variables.

C text and LLVM IR are both reduced to these, with pointer arithmetic in bytes. Two formulas are
compared by trying values for the variables, so casts, spelling and operand order don't matter.
"""

from __future__ import annotations

import functools
import zlib
from collections.abc import Callable, Container, Iterator

from msgspec import Struct
from msgspec.structs import replace

from layers.integers import apply_operator

MAX_WEIGHT = 400

# The largest value that a variable takes in each trial: a clamp shows at one end or the other.
_CEILINGS = (3, 7, 40, 200, 900, 5000, 100_000, 3_000_000) * 2
_POOL_TRIALS = 96


class Value(Struct, frozen=True):
    """`op` is a C operator or one of these:

    constant  `number`
    address   of the variable or function `name`; `number` tells namesakes apart
    load      what is stored at an address
    variable  a read of `name`: the load, then what the code before it stored there
    string    the literal `name`
    call      the result of the function `name`
    narrow    its operand cut to `number` bits, which is negative for a signed type
    list      the parts of an array or struct
    unknown   something decided at run time; `number` tells them apart
    missing   `name` can't be worked out, usually for lack of a header
    """

    op: str
    operands: tuple[Value, ...] = ()
    number: int = 0
    name: str = ""
    weight: int = 1  # How many nodes it has.

    def __str__(self) -> str:
        return _show(self)

    def walk(self) -> Iterator[Value]:
        yield self
        for operand in self.operands:
            yield from operand.walk()

    def holds(self, *ops: str) -> bool:
        return any(part.op in ops for part in self.walk())

    def resolve(self, kept: Container[str] = ()) -> Value:
        """Replace each variable by what was stored in it, unless its name is in `kept`."""
        if self.op == "variable":
            load, stored = self.operands
            return (load if self.name in kept else stored).resolve(kept)
        if not self.operands:
            return self
        operands = (operand.resolve(kept) for operand in self.operands)
        return combine(self.op, *operands, number=self.number, name=self.name)

    @property
    def constant(self) -> int | None:
        """Its number, if the code before it decides that."""
        resolved = self.resolve()
        return resolved.number if resolved.op == "constant" else None

    def list_variables(self) -> list[str]:
        """The names whose address or content it uses, from left to right."""
        return [part.name for part in self.walk() if part.op == "address"]

    def find_root(self) -> tuple[str, int] | None:
        """The variable that an address is computed from, and through how many pointers."""
        part, depth = self, 0
        while part.op in ("+", "-", "load"):
            if part.op == "load":
                depth += 1
            part = part.operands[0]
        return (part.name, depth) if part.op == "address" else None

    def substitute(self, find: Callable[[Value], Value | None]) -> Value:
        """Replace each outermost part for which `find` has an answer."""
        if (found := find(self)) is not None:
            return found
        if not self.operands:
            return self
        operands = (operand.substitute(find) for operand in self.operands)
        return combine(self.op, *operands, number=self.number, name=self.name)

    def equals(self, other: Value) -> bool:
        return self == other or sample(self) == sample(other)


@functools.lru_cache(maxsize=4096)
def sample(value: Value, pool: tuple[int, ...] = ()) -> tuple[int, ...]:
    """Evaluate it in each trial, with values for its variables that depend only on their names.

    They are positive, as sizes are, unless `pool` gives the numbers to draw them from.
    """
    trials = range(_POOL_TRIALS if pool else len(_CEILINGS))
    if value.op == "constant":
        return (value.number,) * len(trials)
    if value.op == "variable":
        return sample(value.operands[0], pool)
    columns = [sample(operand, pool) for operand in value.operands]
    results = []
    for trial in trials:
        numbers = [column[trial] for column in columns]
        if (result := _apply(value.op, numbers, value.number)) is None:
            identity = value.number if value.op == "unknown" else 0
            seed = f"{value.op}{value.name}{identity}{numbers}{trial}".encode("unicode_escape")
            # A checksum alone keeps too much of its input's pattern.
            noise = zlib.crc32(seed) * 2654435761 >> 13
            if value.op == "address":
                result = noise << 32
            else:
                result = pool[noise % len(pool)] if pool else 1 + noise % _CEILINGS[trial]
        results.append(result)
    return tuple(results)


def constant(number: int) -> Value:
    return Value("constant", number=number)


def missing(name: str) -> Value:
    return Value("missing", name=name)


ZERO, ONE = constant(0), constant(1)


def combine(op: str, *operands: Value, number: int = 0, name: str = "") -> Value:
    """Build a node, and fold what is constant."""
    if all(operand.op == "constant" for operand in operands):
        result = _apply(op, [operand.number for operand in operands], number)
        if result is not None:
            return constant(result)
    if op == "?:" and (operands[0].op == "constant" or operands[1] == operands[2]):
        return operands[2] if operands[0] == ZERO else operands[1]
    if op in ("+", "-") and operands[1] == ZERO:
        return operands[0]
    if op == "*" and ZERO in operands:
        return ZERO
    if op in ("*", "/") and operands[1] == ONE:
        return operands[0]
    weight = 1 + sum(operand.weight for operand in operands)
    if weight > MAX_WEIGHT and op != "list":  # A chain of assignments doubles it at each step.
        return Value("unknown", number=hash(tuple(operand.weight for operand in operands)))
    return Value(op, operands, number, name, weight)


def negate(value: Value) -> Value:
    return combine("==", value, ZERO)


def smaller(left: Value, right: Value) -> Value:
    return combine("?:", combine("<", left, right), left, right)


def read_variable(name: str, address: Value, stored: Value) -> Value:
    if stored.weight > MAX_WEIGHT // 4:
        stored = replace(stored, op="unknown", operands=(), number=hash(stored), weight=1)
    return combine("variable", combine("load", address), stored, name=name)


def _apply(op: str, numbers: list[int], bits: int) -> int | None:
    if op == "?:":
        return numbers[1] if numbers[0] else numbers[2]
    if op == "narrow":
        bias = 1 << (-bits - 1) if bits < 0 else 0
        return (numbers[0] + bias) % (1 << abs(bits)) - bias
    return apply_operator(op, *numbers) if len(numbers) == 2 else None


def _show(value: Value, *, nested: bool = False) -> str:
    parts = [_show(operand, nested=value.op != "call") for operand in value.operands]
    match value.op:
        case "constant":
            return str(value.number)
        case "address":
            return f"&{value.name}"
        case "load":
            return parts[0][1:] if value.operands[0].op == "address" else f"*{parts[0]}"
        case "variable" | "missing":
            return value.name
        case "string":
            return f'"{value.name}"'
        case "call":
            return f"{value.name}({', '.join(parts)})"
        case "narrow":
            type_ = f"uint{value.number}_t" if value.number > 0 else f"int{-value.number}_t"
            return f"({type_}){parts[0]}"
        case "list":
            return f"{{{', '.join(parts)}}}"
        case "unknown":
            return value.name or "a run-time value"
    text = "{} ? {} : {}".format(*parts) if value.op == "?:" else f" {value.op} ".join(parts)
    return f"({text})" if nested else text
