"""Find when a direct kernel's pointers may be `__restrict__`, and its loads read-only.

Distinct mappings are distinct allocations, and a valid access stays in its pointer's mapping. So
if every access goes through an argument, it is enough that no argument that is stored through
shares its mapping with another. The host checks that at each launch (`rex_are_disjoint`), and the
kernel has a plain version of its loop for when it doesn't hold.
"""

from __future__ import annotations

from dataclasses import dataclass

from refc.frontend import types
from refc.frontend.symbols import Symbol
from refc.lowering.device import library
from refc.lowering.device.arguments import Argument, Arguments, Passing
from refc.lowering.device.effects import Effects, calls_unseen_code, find_effects, follow_calls
from refc.lowering.device.regions import PRIVATISING, Region


@dataclass(frozen=True)
class Separation:
    pointers: list[Argument]
    written: list[Argument]

    @property
    def needs_check(self) -> bool:
        return bool(self.written) and len(self.pointers) > 1


def find_separation(region: Region, arguments: Arguments) -> Separation | None:
    if not region.is_direct or any(row.parent for row in arguments.rows):
        return None
    loop = region.chain[-1].construct
    assert loop.body
    effects = find_effects(loop.body)
    if not all(_sees_only_arguments(found, region) for found in follow_calls(effects)):
        return None
    pointers, written = [], []
    for argument in arguments.listed:
        symbol = argument.symbol
        if symbol is None or symbol not in effects.variables:
            continue
        is_pointer = types.is_pointer(symbol.type)
        is_private = any(leaf.list_kinds(symbol) & PRIVATISING for leaf in region.chain)
        if is_pointer and (
            argument.passing != Passing.POINTER or is_private or effects.changes(symbol)
        ):
            return None
        if argument.passing == Passing.UNUSED or (
            argument.passing == Passing.ADDRESS and not argument.is_translated
        ):
            return None
        if argument.passing != Passing.LITERAL and not is_private:
            pointers.append(argument)
            if effects.changes(symbol) or symbol in effects.stored_through:
                written.append(argument)
    return Separation(pointers, written) if pointers else None


def _sees_only_arguments(effects: Effects, region: Region) -> bool:
    def is_accounted_for(variable: Symbol) -> bool:
        is_passed = variable in region.leaf.attributes and not variable.declare_target
        is_constant = types.is_const(variable.type) and not variable.is_local
        return (
            not variable.is_static
            or is_passed
            or (is_constant and not types.is_pointer(variable.type))
        )

    if effects.finds_pointers or calls_unseen_code(effects):
        return False
    if any(construct.name != "simd" for construct in effects.constructs):
        return False
    return not effects.functions.keys() & library.LOCKING and all(
        map(is_accounted_for, effects.variables)
    )
