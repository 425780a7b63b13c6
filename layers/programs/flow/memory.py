"""Scopes, and what is known to be stored in each variable as a function is followed."""

from __future__ import annotations

import itertools
from collections import ChainMap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from layers.evidence.offload import Place
from layers.evidence.values import Value, combine
from layers.programs.flow.layouts import KNOWN_TYPES, CType

MAX_TRACKED_PARTS = 512

Contents = dict[int, Value]
UNSET = Value("unknown", name="nothing")


@dataclass(eq=False)
class Symbol:
    name: str
    type: CType
    serial: int
    place: Place
    block: int = 0  # The serial of the block that declares it; 0 at file scope.
    defined: bool = True
    read_only: bool = False
    attributes: str = ""
    automatic: bool = False  # Each call of its function has its own.

    @property
    def address(self) -> Value:
        return Value("address", number=self.serial, name=self.name)


class Memory:
    def __init__(self, types: Mapping[str, CType] | None = None, sibling: Memory | None = None):
        """Start at file scope.

        `types` are known beside C's own. `sibling` belongs to another file of the program.
        """
        # A name stands for a variable or function, a type, or an enumerator.
        self.names: ChainMap[str, Symbol | CType | Value] = ChainMap(
            {**KNOWN_TYPES, **(types or {})}
        )
        self.symbols: dict[int, Symbol] = sibling.symbols if sibling else {}
        self.contents: Contents = {}
        self.written: list[int] = []
        self.blocks = [0]
        self.outer: dict[str, Symbol] = {}  # The variables around outlined code that is followed.
        self._serials: Iterator[int] = sibling._serials if sibling else itertools.count(1)

    def next_serial(self) -> int:
        return next(self._serials)

    def make_unknown(self, name: str = "") -> Value:
        return Value("unknown", number=self.next_serial(), name=name)

    @contextmanager
    def scope(self) -> Iterator[None]:
        self.names = self.names.new_child()
        self.blocks.append(self.next_serial())
        yield
        self.blocks.pop()
        for symbol in self.names.maps[0].values():
            if isinstance(symbol, Symbol):
                self.contents.pop(symbol.serial, None)
        self.names = self.names.parents

    def declare(self, name: str, type_: CType, place: Place) -> Symbol:
        symbol = Symbol(name, type_, self.next_serial(), place, self.blocks[-1])
        symbol.automatic = bool(symbol.block)
        self.names[name] = self.symbols[symbol.serial] = symbol
        return symbol

    def find_target(self, pointer: Value) -> Symbol | None:
        """Return the variable that a pointer is known to point at."""
        resolved = pointer.resolve()
        return self.symbols.get(resolved.number) if resolved.op == "address" else None

    def find_referent(self, symbol: Symbol) -> Symbol | None:
        """Return the shared `int n` that outlined code reaches through an `int *n`."""
        outer = self.outer.get(symbol.name)
        if outer and symbol.type.kind == "pointer" and symbol.type.depth == outer.type.depth + 1:
            return outer if symbol.block else None
        return None

    def read(self, symbol: Symbol, path: tuple[int, ...] = ()) -> Value | None:
        if symbol.serial not in self.contents:
            self.contents[symbol.serial] = self.make_unknown(symbol.name)
        value = self.contents[symbol.serial]
        for index in path:
            if value.op != "list" or not 0 <= index < len(value.operands):
                return None
            value = value.operands[index]
        return value

    def write(self, symbol: Symbol, path: tuple[int, ...], value: Value) -> None:
        self.written.append(symbol.serial)
        whole = self.contents.get(symbol.serial, UNSET)
        self.contents[symbol.serial] = set_part(whole, path, value)

    def forget(self, serial: int) -> None:
        self.written.append(serial)
        self.contents[serial] = self.make_unknown(self.symbols[serial].name)

    def merge(self, condition: Value, if_true: Contents, changed: set[int]) -> None:
        """Join two branches. The contents as they are now are those if `condition` is false."""
        for serial in changed & (if_true.keys() | self.contents.keys()):
            before = self.make_unknown(self.symbols[serial].name)
            arms = if_true.get(serial, before), self.contents.get(serial, before)
            self.contents[serial] = _choose(condition, *arms)


def set_part(whole: Value, path: tuple[int, ...], value: Value) -> Value:
    if not path:
        return value
    if not 0 <= path[0] < MAX_TRACKED_PARTS:
        return whole
    parts = list(whole.operands if whole.op == "list" else ())
    parts += [UNSET] * (path[0] + 1 - len(parts))
    parts[path[0]] = set_part(parts[path[0]], path[1:], value)
    return Value("list", tuple(parts))


def _choose(condition: Value, if_true: Value, if_false: Value) -> Value:
    if if_true.op == if_false.op == "list":
        pairs = itertools.zip_longest(if_true.operands, if_false.operands, fillvalue=UNSET)
        return Value("list", tuple(_choose(condition, *pair) for pair in pairs))
    return combine("?:", condition, if_true, if_false)
