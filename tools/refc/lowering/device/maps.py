"""Turn mapped storage into the rows of libomptarget's four arrays.

The items of one variable form a tree of blocks: the variable's own storage, then what each pointer
on the way points at. A block with several parts gets a row that spans them, since they must share
one allocation; the parts are its members. A pointer that leads to another block is attached.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntFlag
from functools import reduce

from refc.diagnostics import make_error, make_unsupported
from refc.directives import Clause
from refc.directives.groups import MOTIONS
from refc.frontend import types
from refc.lowering.context import Context
from refc.lowering.device.items import Storage, read_item, read_variable
from refc.tree import Leaf, Symbol

_MEMBER_OF_SHIFT = 48


class Bits(IntFlag):
    NONE = 0
    TO = 0x1
    FROM = 0x2
    ALWAYS = 0x4
    DELETE = 0x8
    PTR_AND_OBJ = 0x10
    TARGET_PARAM = 0x20
    RETURN_PARAM = 0x40
    PRIVATE = 0x80
    LITERAL = 0x100
    IMPLICIT = 0x200
    CLOSE = 0x400
    PRESENT = 0x1000


_WORD_BITS = {
    "to": Bits.TO,
    "from": Bits.FROM,
    "tofrom": Bits.TO | Bits.FROM,
    "delete": Bits.DELETE,
    "always": Bits.ALWAYS,
    "close": Bits.CLOSE,
    "present": Bits.PRESENT,
    **dict.fromkeys(("alloc", "release", "storage"), Bits.NONE),
}


@dataclass(eq=False)
class Row:
    base: str
    begin: str
    size: str
    bits: Bits
    parent: Row | None = None


@dataclass
class Block:
    base: str
    is_attached: bool = False  # `base` is the address of the pointer that leads here.
    items: dict[tuple[str, str], Bits] = field(default_factory=dict)  # By their begin and size.
    inner: dict[str, Block] = field(default_factory=dict)  # By the pointer that leads there.
    is_whole: bool = False  # Its first item is the whole variable.


def read_bits(kind: str, clause: Clause | None, leaf: Leaf) -> Bits:
    """Read the bits for a map type, and for the modifiers of a `map`, `to` or `from` clause."""
    bits = _WORD_BITS[kind]
    for modifier in clause.modifiers if clause and clause.name in MOTIONS else ():
        if modifier.kind in ("always", "close", "present", "delete"):
            bits |= _WORD_BITS[modifier.kind]
        elif modifier.kind not in ("map-type", "directive-name"):
            feature = "declare mapper" if modifier.kind == "mapper" else "device clause"
            raise make_unsupported(feature, f"can't map with '{modifier.name}'", leaf.token)
    return bits


def is_reached_by_value(symbol: Symbol, maps: Iterable[Storage]) -> bool:
    """Whether only a pointer's target is mapped, so that a kernel gets the translated pointer."""
    return not symbol.declare_target and all(storage.starts_at_pointer for storage in maps)


def list_rows(
    symbol: Symbol, maps: list[tuple[Storage, Bits]], address: str, link: str
) -> list[Row]:
    """List the rows of one variable, the first of which gives a kernel its argument.

    `link` is the pointer through which the device reaches a `declare target link` variable.
    """
    by_value = is_reached_by_value(symbol, (storage for storage, _ in maps))
    root = Block(maps[0][0].pointers[0] if by_value else address)
    if link:
        root = Block(f"&{link}", is_attached=True)
    for storage, bits in sorted(maps, key=lambda found: not found[0].is_variable):
        block = root
        for pointer in storage.pointers[1:] if by_value else storage.pointers:
            block = block.inner.setdefault(pointer, Block(f"&{pointer}", is_attached=True))
        key = (storage.begin, storage.size)
        block.items[key] = block.items.get(key, Bits.NONE) | bits
        block.is_whole |= storage.is_variable
    if symbol.declare_target and not link and not root.items and maps[0][0].starts_at_pointer:
        (root,) = root.inner.values()  # The pointer is always present, and needs no row.
    return _list_block(root, None)


def group_maps(leaf: Leaf, context: Context) -> dict[Symbol, list[tuple[Storage, Bits]]]:
    """Group what a construct maps by variable. An implicit pointer is no part of this."""
    grouped: dict[Symbol, list[tuple[Storage, Bits]]] = {}
    defaults = {clause.keyword for clause in leaf.find_all("defaultmap")}
    for symbol, attributes in leaf.attributes.items():
        for found in attributes:
            kind = found.kind.removeprefix("map:")
            if kind in (found.kind, "pointer"):
                continue
            item = found.item
            storage = read_item(item, leaf, context) if item else read_variable(symbol, context)
            if not all(part.is_dense for part in storage.dimensions):
                raise make_error("a mapped array section can't have a stride", leaf.token)
            bits = read_bits(kind, found.clause, leaf)
            if found.origin != "explicit":
                bits |= Bits.IMPLICIT
            is_default = kind == "alloc" and not found.clause
            if is_default and "present" in defaults and "alloc" not in defaults:
                bits |= Bits.PRESENT
            if not storage.pointers and types.is_const(symbol.type):
                bits &= ~Bits.FROM  # It can't have changed, and may be in read-only memory.
            grouped.setdefault(symbol, []).append((storage, bits))
    return grouped


def _list_block(block: Block, outer: Row | None) -> list[Row]:
    parts = [*block.items, *((f"&{pointer}", "sizeof(void *)") for pointer in block.inner)]
    members = list(block.items.items())
    if block.is_whole or (members and len(parts) == 1):
        (begin, size), bits = members.pop(0)
    else:
        begin, size = _span(parts)
        bits = reduce(Bits.__or__, block.items.values(), Bits.NONE) & Bits.PRESENT
    attached = Bits.PTR_AND_OBJ if block.is_attached else Bits.NONE
    head = Row(block.base, begin, size, bits | attached, outer)
    rows = [head, *(Row(begin, *part, bits, head) for part, bits in members)]
    return rows + [row for inner in block.inner.values() for row in _list_block(inner, head)]


def _span(parts: list[tuple[str, str]]) -> tuple[str, str]:
    if len(parts) == 1:
        return parts[0]
    begins = (begin for begin, _ in parts)
    ends = (f"(char *){begin} + {size}" for begin, size in parts)
    lowest = reduce("rex_lower_address({}, {})".format, begins)
    highest = reduce("rex_higher_address({}, {})".format, ends)
    return lowest, f"{highest} - {lowest}"


def declare_arrays(rows: list[Row], condition: str = "") -> list[str]:
    """Declare the four arrays and their length. Nothing is read unless `condition` holds."""

    def list_values(cast: str, values: Iterable[str]) -> str:
        guarded = (
            f"{condition} ? {v} : 0" if condition and _reads_memory(v) else v for v in values
        )
        texts = [
            v if v.startswith("__rex_packed") or v.isdigit() else f"({cast})({v})" for v in guarded
        ]
        return f"{{{', '.join(texts) or 0}}}"

    def encode(row: Row) -> str:
        return str(
            int(row.bits) | (rows.index(row.parent) + 1 if row.parent else 0) << _MEMBER_OF_SHIFT
        )

    return [
        f"void *__args_base[] = {list_values('void *', (row.base for row in rows))};",
        f"void *__args[] = {list_values('void *', (row.begin for row in rows))};",
        f"int64_t __arg_sizes[] = {list_values('int64_t', (row.size for row in rows))};",
        f"int64_t __arg_types[] = {list_values('int64_t', map(encode, rows))};",
        f"int32_t __arg_num = {len(rows)};",
    ]


def _reads_memory(expression: str) -> bool:
    return "->" in expression or "]." in expression
