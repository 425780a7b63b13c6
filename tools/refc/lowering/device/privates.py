"""Make the private copies of a construct in device code, and write them back."""

from __future__ import annotations

import re
from collections.abc import Sequence

from refc.analysis.reductions import find_reduction
from refc.diagnostics import make_unsupported
from refc.directives import Expression, ListItem
from refc.directives.groups import PRIVATISING
from refc.frontend import types
from refc.frontend.expressions import evaluate
from refc.lowering.device.atomics import require_exchangeable
from refc.lowering.device.cuda_text import Lines
from refc.lowering.device.expressions import PREFIX
from refc.lowering.device.statements import Printer
from refc.tree import Array, Attribute, DeclaredReduction, Leaf, Symbol, Type

_PREDEFINED_ALLOCATOR = re.compile(r"omp_\w+_alloc")
# Each reduction identifier's operator in the device library, and its identity.
_REDUCERS = {
    **dict.fromkeys("+-", ("rex_add", "0")),
    "*": ("rex_multiply", "1"),
    "&": ("rex_bit_and", "~0"),
    "|": ("rex_bit_or", "0"),
    "^": ("rex_bit_xor", "0"),
    "&&": ("rex_and", "1"),
    "||": ("rex_or", "0"),
    "min": ("rex_minimum", "rex_largest<{}>()"),
    "max": ("rex_maximum", "rex_smallest<{}>()"),
}


def check_allocators(leaf: Leaf) -> None:
    """Decline all but the predefined allocators, which may fall back on the device's one memory."""
    for clause in leaf.find_all("uses_allocators"):
        if clause.modifiers or not all(
            _PREDEFINED_ALLOCATOR.fullmatch(i.text) for i in clause.items
        ):
            raise make_unsupported(
                "device clause", "the device has no allocator traits", leaf.token
            )
    if any(clause.find_modifier("align") for clause in leaf.find_all("allocate")):
        raise make_unsupported("device clause", "the device can't align a private copy", leaf.token)


class DevicePrivates:
    """One copy of each variable for some leaves of one directive, rebound in `printer`.

    `team` is the context of the threads that all reach the end, if they do.
    """

    def __init__(self, printer: Printer, leaves: Sequence[Leaf], team: str = ""):
        self._printer, self._team, self._leaf = printer, team, leaves[-1]
        self._outer = printer.derive()
        self.begin: Lines = []
        self.last: Lines = []  # For the thread that ran the sequentially last iteration.
        self.end: Lines = []
        self.linear: list[tuple[str, str, str]] = []  # Each copy, with its start and its step.
        self.reads_what_it_writes = False
        merged: dict[Symbol, dict[str, Attribute]] = {}
        for leaf in leaves:
            check_allocators(leaf)
            for symbol, attributes in leaf.attributes.items():
                if kinds := {
                    found.kind: found for found in attributes if found.kind in PRIVATISING
                }:
                    merged.setdefault(symbol, {}).update(kinds)
        for symbol, kinds in merged.items():
            if reduction := kinds.get("reduction") or kinds.get("in_reduction"):
                self._add_reduction(symbol, reduction)
            elif not self._is_needless(symbol, kinds):
                self._add_copy(symbol, kinds)

    def _is_needless(self, symbol: Symbol, kinds: dict[str, Attribute]) -> bool:
        """Whether the region's own copy will do, because nothing changes it."""
        region = self._printer.region
        if region is None or kinds.keys() != {"firstprivate"} or region.effects.changes(symbol):
            return False
        return "firstprivate" in region.leaf.list_kinds(symbol)

    def _add_copy(self, symbol: Symbol, kinds: dict[str, Attribute]) -> None:
        printer, place = self._printer, self._leaf.token
        self.begin += printer.allocate_copy(symbol, place)
        copy = printer.names[symbol]
        is_counter = all(found.origin == "predetermined" for found in kinds.values())
        if kinds.keys() == {"private"} or (is_counter and symbol not in self._outer.names):
            return
        original = self._outer.access(symbol, place)
        last = kinds.get("lastprivate")
        # One thread runs such a construct, so its copy ends with the last value that was assigned.
        if "firstprivate" in kinds or (
            last and last.clause and last.clause.find_modifier("conditional")
        ):
            self.begin += printer.run_once([printer.copy(symbol.type, copy, original, place)])
            self.reads_what_it_writes |= bool(last)
        if last or "linear" in kinds:
            self.last.append(printer.copy(symbol.type, original, copy, place))
        linear = kinds.get("linear")
        if linear and linear.clause and symbol not in self._leaf.construct.counters:
            step = self._spell(linear.clause.find_operand("step"), "1")
            start = printer.file.make_name("__rex_start")
            self.begin.append(f"auto {start} = {original};")
            self.linear.append((copy, start, step))
            self.reads_what_it_writes = True

    def _spell(self, expression: Expression | None, default: str) -> str:
        if expression is None:
            return default
        node = self._leaf.construct.bind(expression)
        value = evaluate(node, through_const=True)
        return (
            self._outer.print_expression(node, PREFIX) if value is None or value < 0 else str(value)
        )

    def _add_reduction(self, symbol: Symbol, found: Attribute) -> None:
        printer, place = self._printer, self._leaf.token
        assert found.clause and found.item
        if found.item.designator.kind != "name":
            raise make_unsupported("device list item", f"can't reduce '{found.item.text}'", place)
        if found.clause.find_word("reduction-modifier") == "inscan":
            raise make_unsupported("device construct", "a scan can't run on the device", place)
        element, first, count = self._find_elements(symbol, found.item)
        spelled = printer.spell(element, place)
        require_exchangeable(element, self._leaf)
        original, loop = self._outer.access(symbol, place), ""
        if element is symbol.type:
            self.begin += printer.allocate_copy(symbol, place)
            copy = printer.names[symbol]
        else:
            offset, length, buffer = map(
                printer.file.make_name, ("__rex_first", "__rex_count", symbol.name)
            )
            self.begin += [
                f"long {offset} = {printer.agree(first)}, {length} = {printer.agree(count)};"
            ]
            self.begin += printer.allocate(element, buffer, place, count)[0]
            pointer = printer.spell(types.decay(symbol.type), place)
            printer.names[symbol] = f"(({pointer})(({spelled} *){buffer} - {offset}))"
            loop = f"for (long __rex_k = 0; __rex_k < {length}; __rex_k++) "
            copy = f"{buffer}[__rex_k]"
            original = f"(({spelled} *){original})[{offset} + __rex_k]"
        reduction = find_reduction(self._leaf, symbol, found)
        if isinstance(reduction, str):
            operator, identity = _REDUCERS[reduction]
            operator, start = f"{operator}()", f"{copy} = {identity.format(spelled)};"
        else:
            operator, start = self._spell_declared(reduction, copy, original)
        self.begin += printer.run_once([f"{loop}{start}"])
        call = f"rex_reduce({self._team}, " if self._team else "rex_combine("
        self.end += printer.run_once([f"{loop}{call}&{original}, {copy}, {operator});"])

    def _spell_declared(
        self, reduction: DeclaredReduction, copy: str, original: str
    ) -> tuple[str, str]:
        """Spell the combiner of a `declare reduction` as a lambda, and its initialiser."""
        printer, type = self._outer.derive_alone(), reduction.type
        names = {"omp_priv": copy, "omp_orig": original}
        printer.names |= {
            symbol: names.get(name, name) for name, symbol in reduction.variables.items()
        }
        spelled = printer.spell(type, self._leaf.token)
        steps = "".join(f"{printer.print_expression(step)}; " for step in reduction.combiner)
        combiner = f"[&]({spelled} omp_out, {spelled} omp_in) {{ {steps}return omp_out; }}"
        if reduction.initial_call:
            return combiner, f"{printer.print_expression(reduction.initial_call)};"
        value = (
            printer.print_initialiser(type, reduction.initial_value)
            if reduction.initial_value
            else "{}"
        )
        return combiner, f"{copy} = {value};"

    def _find_elements(self, symbol: Symbol, item: ListItem) -> tuple[Type, str, str]:
        """Find the type of a reduced item's elements, how many precede it, and how many it has."""
        type, offsets, lengths = symbol.type, [], []
        for subscript in item.subscripts:
            outer, type = type, types.dereference(type)
            if types.is_pointer(type):
                raise make_unsupported(
                    "device list item", "a reduced section holds pointers", self._leaf.token
                )
            lower = self._spell(subscript.lower, "0")
            if lower != "0":
                offsets.append(" * ".join([f"(long){lower}", *self._list_lengths(type)]))
            if subscript.length or not subscript.is_section:
                lengths.append(self._spell(subscript.length, "1"))
            else:
                whole = self._list_lengths(outer)[0]
                lengths.append(whole if lower == "0" else f"({whole} - {lower})")
        count = " * ".join([*lengths, *self._list_lengths(type)])
        return types.find_innermost_element(type), " + ".join(offsets) or "0", count

    def _list_lengths(self, type: Type) -> list[str]:
        array = types.strip(type)
        if not isinstance(array, Array):
            return []
        return [
            self._printer.spell_length(array, self._leaf.token),
            *self._list_lengths(array.element),
        ]
