"""Spell the storage that a list item names, as expressions of the host."""

from __future__ import annotations

from dataclasses import dataclass, replace

from refc.diagnostics import CompileError, make_error, make_unsupported
from refc.directives import Expression, ListItem
from refc.frontend import types
from refc.frontend.expressions import evaluate
from refc.lowering.context import Context
from refc.tree import Array, Leaf, Record, Symbol, Type


@dataclass(frozen=True)
class Dimension:
    length: str
    step: str  # In bytes.
    is_single: bool
    is_dense: bool  # It has no stride.
    is_whole: bool


@dataclass(frozen=True)
class Storage:
    """What an item names. `s.p[2:n]` follows `s.p`, starts at `s.p[2]`, and has one dimension."""

    symbol: Symbol
    first: str
    type: Type
    pointers: tuple[str, ...] = ()
    dimensions: tuple[Dimension, ...] = ()
    is_variable: bool = False
    is_member: bool = False  # Of a structure in the last block of storage.
    starts_at_pointer: bool = False  # The first pointer that it follows is the variable itself.

    @property
    def begin(self) -> str:
        return f"&{self.first}"

    @property
    def size(self) -> str:
        lengths = (part.length for part in self.dimensions if not part.is_single)
        return " * ".join([f"sizeof({self.first})", *lengths])

    @property
    def is_surely_contiguous(self) -> bool:
        parts = list(self.dimensions)
        while parts and parts[0].is_single:
            del parts[0]
        return all(part.is_dense for part in parts) and all(part.is_whole for part in parts[1:])


def read_variable(symbol: Symbol, context: Context) -> Storage:
    return Storage(symbol, context.access(symbol), symbol.type, is_variable=True)


def read_item(item: ListItem, leaf: Leaf, context: Context) -> Storage:
    return _ItemReader(item, leaf, context).read(item.expression)


@dataclass
class _ItemReader:
    item: ListItem
    leaf: Leaf
    context: Context

    def read(self, node: Expression) -> Storage:
        match node.kind:
            case "name":
                symbol = self.leaf.construct.find_symbol(node.operator)
                if symbol and symbol.kind == "variable":
                    return read_variable(symbol, self.context)
            case "parentheses":
                return self.read(node.operands[0])
            case "unary" if node.operator == "*":
                return self._select_element(self.read(node.operands[0]), "0")
            case "member":
                return self._select_member(self.read(node.operands[0]), node)
            case "subscript":
                return self._subscript(self.read(node.operands[0]), node.operands[1])
        raise self._decline()

    def _decline(self) -> CompileError:
        place = self.leaf.construct.locate(self.item)
        return make_unsupported("device list item", f"can't map '{self.item.text}'", place)

    def _refuse(self, problem: str) -> CompileError:
        return make_error(f"'{self.item.text}' {problem}", self.leaf.construct.locate(self.item))

    def _follow(self, outer: Storage) -> Storage:
        """Go from a pointer to its block of storage; an array stays in its own."""
        if not types.is_pointer(outer.type):
            return replace(outer, is_variable=False)
        if not all(part.is_single for part in outer.dimensions):
            raise self._decline()
        pointers, at_root = (
            (*outer.pointers, outer.first),
            outer.is_variable or outer.starts_at_pointer,
        )
        return Storage(outer.symbol, outer.first, outer.type, pointers, starts_at_pointer=at_root)

    def _select_element(self, outer: Storage, index: str) -> Storage:
        element = types.find_element(outer.type)
        if element is None:
            raise self._refuse("subscripts something that is no array or pointer")
        return replace(self._follow(outer), first=f"{outer.first}[{index}]", type=element)

    def _select_member(self, outer: Storage, node: Expression) -> Storage:
        if node.operator == "->":
            outer = self._select_element(outer, "0")
        name, record = node.operands[1].operator, types.strip(outer.type)
        member = types.find_member(record, name) if isinstance(record, Record) else None
        if member is None:
            raise self._refuse(f"names '{name}', which is no member")
        if member.is_bit_field:
            raise self._refuse("is a bit-field, which can't be mapped")
        if not all(part.is_single for part in outer.dimensions):
            raise self._decline()
        first = f"{outer.first}.{name}"
        return replace(
            outer, first=first, type=member.type, dimensions=(), is_variable=False, is_member=True
        )

    def _subscript(self, outer: Storage, index: Expression) -> Storage:
        is_section = index.kind == "section"
        lower: Expression | None = index
        length = stride = None
        if is_section:
            lower, length, stride = (None if p.kind == "omitted" else p for p in index.operands)
        start = self._spell(lower, "0")
        inner = self._select_element(outer, start)
        array, step = types.strip(outer.type), self._spell(stride, "1")
        if length or not is_section:
            count = self._spell(length, "1")
        elif isinstance(array, Array) and array.complete:
            count = f"(sizeof({outer.first}) / sizeof({inner.first}) - {start})"
            count = count if step == "1" else f"(({count} + {step} - 1) / {step})"
        else:
            raise self._decline()
        is_whole = (
            isinstance(array, Array)
            and is_section
            and start == "0"
            and (not length or count == str(array.length))
        )
        dimension = Dimension(
            count,
            f"sizeof({inner.first}) * {step}",
            is_single=count == "1",
            is_dense=step == "1",
            is_whole=is_whole,
        )
        return replace(inner, dimensions=(*inner.dimensions, dimension))

    def _spell(self, expression: Expression | None, default: str) -> str:
        if expression is None:
            return default
        node = self.leaf.construct.bind(expression)
        value = evaluate(node)
        return self.context.spell_operand(node) if value is None or value < 0 else str(value)
