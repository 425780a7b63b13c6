"""Decide how each variable of a target region reaches its kernel."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum

from refc.diagnostics import make_unsupported
from refc.directives.groups import PRIVATISING
from refc.frontend import types
from refc.lowering.context import Context
from refc.lowering.device.cuda_file import CudaFile
from refc.lowering.device.cuda_types import rename
from refc.lowering.device.maps import Bits, Row, group_maps, is_reached_by_value, list_rows
from refc.lowering.device.regions import Region
from refc.lowering.device.statements import fold_lengths
from refc.tree import Array, Symbol, Type

_WIDEST_LITERAL = 8


class Passing(Enum):
    LITERAL = "its bytes, in the argument itself"
    POINTER = "the value of a pointer, translated to the device"
    ADDRESS = "the address of its copy on the device"
    UNUSED = "the kernel doesn't read the argument"


@dataclass
class KernelArgument:
    name: str
    type: Type
    passing: Passing
    rows: list[Row]
    symbol: Symbol | None = None
    is_translated: bool = True  # False for an address that the program itself chose.

    @property
    def pointer(self) -> str:
        """The kernel's parameter, unless it is a literal."""
        return f"_dev_{self.symbol.name if self.symbol else self.name}"


@dataclass
class Arguments:
    region: Region
    context: Context
    file: CudaFile
    listed: list[KernelArgument] = field(default_factory=list)
    privates: list[Symbol] = field(default_factory=list)  # These need no argument.
    extents: dict[object, str] = field(default_factory=dict)  # As the kernel spells them.
    set_up: list[str] = field(default_factory=list)  # Host code that precedes the arrays.

    @property
    def rows(self) -> list[Row]:
        return [row for argument in self.listed for row in argument.rows]

    def collect(self) -> None:
        """Collect the arguments. Explicit maps go first, so that implicit pointers find them."""
        leaf = self.region.leaf
        for symbol, use in leaf.used.items():
            outer = (enclosing.list_kinds(symbol) for enclosing in leaf.list_enclosing())
            if symbol.declare_target and any(kinds & PRIVATISING for kinds in outer):
                message = f"'{symbol.name}' is declare target, but a private copy here"
                raise make_unsupported("device variable", message, use)
        maps = group_maps(leaf, self.context)
        for symbol in sorted(maps, key=lambda symbol: Bits.IMPLICIT in maps[symbol][0][1]):
            link = self.file.find_link(symbol)
            rows = list_rows(symbol, maps[symbol], f"&{self.context.access(symbol)}", link)
            by_value = is_reached_by_value(symbol, (storage for storage, _ in maps[symbol]))
            passing = Passing.POINTER if by_value else Passing.ADDRESS
            self._add(symbol, Passing.UNUSED if symbol.declare_target else passing, rows)
        for symbol in leaf.attributes:
            if symbol not in maps:
                self._add_unmapped(symbol)
            if symbol in leaf.used:
                self._add_extents(symbol)

    def add_value(self, name: str, value: str, type: Type = types.LONG) -> str:
        """Pass something that the compiler works out, and say how the kernel spells it."""
        self.set_up.append(f"{self.context.declare(type, name)} = {value};")
        rows = [self._pack(name, Bits.IMPLICIT)]
        self.listed.append(KernelArgument(name, type, Passing.LITERAL, rows, is_translated=False))
        return f"{name}__rex_value"

    def _add(
        self, symbol: Symbol, passing: Passing, rows: list[Row], *, translated: bool = True
    ) -> None:
        rows[0].bits |= Bits.TARGET_PARAM
        if symbol not in self.region.leaf.used:
            passing = Passing.UNUSED
        argument = KernelArgument(
            rename(symbol.name), symbol.type, passing, rows, symbol, translated
        )
        self.listed.append(argument)

    def _pack(self, lvalue: str, bits: Bits) -> Row:
        name = f"__rex_packed_literal_arg_{len(self.listed)}"
        self.set_up.append(
            f"void *{name} = rex_pack_literal_arg_bytes(&{lvalue}, sizeof({lvalue}));"
        )
        return Row(name, name, f"sizeof({lvalue})", bits | Bits.LITERAL | Bits.TARGET_PARAM)

    def _add_unmapped(self, symbol: Symbol) -> None:
        region, leaf = self.region, self.region.leaf
        kinds = leaf.list_kinds(symbol)
        is_explicit = any(found.origin == "explicit" for found in leaf.attributes[symbol])
        origin = Bits.NONE if is_explicit else Bits.IMPLICIT
        # A copy in each thread or team would part threads that talk through the variable.
        needs_one_copy = region.exposes(symbol) and (region.is_direct or bool(region.teams))
        if "private" in kinds and not needs_one_copy:
            if symbol in leaf.used:
                self.privates.append(symbol)
            return
        lvalue = self.context.access(symbol)
        is_small = (
            types.is_scalar(symbol.type)
            and (types.measure_size(symbol.type) or 0) <= _WIDEST_LITERAL
        )
        if "map:pointer" in kinds:
            if needs_one_copy:
                message = f"teams share the pointer '{symbol.name}' and may change it; map it"
                raise make_unsupported("device variable", message, leaf.used[symbol])
            self._add(symbol, Passing.POINTER, [Row(lvalue, lvalue, "0", Bits.IMPLICIT)])
        elif kinds & {"is_device_ptr", "has_device_addr"} and not self._is_pointer_value(symbol):
            row = Row(f"&{lvalue}", f"&{lvalue}", "sizeof(void *)", Bits.LITERAL)
            self._add(symbol, Passing.ADDRESS, [row], translated=False)
        elif not kinds & {"private", "firstprivate", "is_device_ptr", "has_device_addr"}:
            message = f"'{symbol.name}' is {' and '.join(kinds)}, and can't reach the device"
            raise make_unsupported("device variable", message, leaf.token)
        elif is_small and not needs_one_copy:
            row = self._pack(self._make_addressable(symbol), origin)
            self._add(symbol, Passing.LITERAL, [row], translated=False)
        else:
            bits = Bits.PRIVATE | origin | (Bits.NONE if "private" in kinds else Bits.TO)
            self._add(
                symbol,
                Passing.ADDRESS,
                [Row(f"&{lvalue}", f"&{lvalue}", f"sizeof({lvalue})", bits)],
            )

    def _is_pointer_value(self, symbol: Symbol) -> bool:
        """Whether the device address is what the variable holds, and not where it is."""
        attributes = self.region.leaf.attributes[symbol]
        is_whole = any(a.kind == "has_device_addr" and a.is_whole for a in attributes)
        return types.is_pointer(symbol.type) and not is_whole

    def _make_addressable(self, symbol: Symbol) -> str:
        lvalue = self.context.access(symbol)
        if symbol.storage != "register":
            return lvalue
        copy = self.context.make_name(f"rex_{symbol.name}")
        self.set_up.append(f"{self.context.declare_like(symbol, copy)} = {lvalue};")
        return copy

    def _add_extents(self, symbol: Symbol) -> None:
        self.extents |= fold_lengths(symbol)
        lvalue = self.context.access(symbol)
        type: Type | None = symbol.type
        while type:
            array = types.strip(type)
            if (
                isinstance(array, Array)
                and array.is_variable_length
                and array.identity not in self.extents
            ):
                length = f"sizeof({lvalue}) / rex_max(sizeof({lvalue}[0]), 1)"
                name = f"__rex_extent_{len(self.extents)}"
                self.extents[array.identity] = self.add_value(name, length)
            lvalue, type = f"{lvalue}[0]", types.find_element(type)
