"""Find when a kernel's pointers may be `__restrict__`, and its loads read-only.

Distinct mappings are distinct allocations, and a valid access stays in its pointer's mapping. So
if every access goes through an argument, it is enough that no argument that is stored through
shares its mapping with another. The host checks that at each launch (`rex_are_disjoint`), and the
kernel has a plain version of its loop for when it doesn't hold.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from refc.directives.groups import PRIVATISING
from refc.frontend import types
from refc.frontend.expressions import find_type, is_bit_field
from refc.lowering.device import library
from refc.lowering.device.arguments import Arguments, KernelArgument, Passing
from refc.lowering.device.effects import Effects, calls_unseen_code, find_effects, follow_calls
from refc.lowering.device.regions import Region
from refc.tree import Named, Node, Qualified, Record, Scalar, Symbol, Type

_BATCH = 4
_LONGEST_BATCHED = 200  # In nodes of the tree.
_SYNCHRONISING = ("atomic", "critical", "flush")
_LOADABLE = ("char", "short", "int", "long", "long long", "float", "double")


@dataclass(frozen=True)
class Separation:
    pointers: list[KernelArgument]
    written: list[KernelArgument]
    read_only: frozenset[Node]  # Loads from the others, which may then overtake stores.
    batch: int  # How many iterations to run with no test between them.
    helps_one_iteration: bool  # If not, only whole batches gain.

    @property
    def needs_check(self) -> bool:
        return bool(self.written) and len(self.pointers) > 1


def is_read_only_scalar(argument: KernelArgument, region: Region) -> bool:
    """Whether it is a mapped number that the region neither assigns nor waits for."""
    symbol = argument.symbol
    if not symbol or argument.passing != Passing.ADDRESS or not argument.is_translated:
        return False
    constructs = (construct for found in region.reach for construct in found.constructs)
    return (
        _is_loadable(symbol.type)
        and not region.effects.changes(symbol)
        and not any(construct.name in _SYNCHRONISING for construct in constructs)
        and not any(leaf.list_kinds(symbol) & PRIVATISING for leaf in region.chain)
    )


def has_no_alias(argument: KernelArgument, region: Region) -> bool:
    """Whether it is a local variable whose address is never taken, so no pointer reaches it."""
    symbol, function = argument.symbol, region.leaf.construct.function
    assert symbol and function and function.definition
    if symbol.is_static:
        return False
    return symbol not in find_effects(function.definition).exposed


def find_separation(region: Region, arguments: Arguments) -> Separation | None:
    body = region.copyable_body
    if not body or any(row.parent for row in arguments.rows):
        return None
    if arguments.file.mentions("omp_target_associate_ptr"):  # Mappings may then share storage.
        return None
    effects = find_effects(body)
    if not all(_sees_only_arguments(found, region) for found in follow_calls(effects)):
        return None
    pointers, written = [], []
    for argument in arguments.listed:
        symbol = argument.symbol
        if symbol is None or symbol not in effects.variables:
            continue
        is_pointer = types.is_pointer(symbol.type)
        is_private = any(leaf.list_kinds(symbol) & PRIVATISING for leaf in region.chain)
        if is_pointer and (is_private or effects.changes(symbol)):
            return None
        if not _has_known_mapping(argument):
            return None
        if argument.passing != Passing.LITERAL and not is_private:
            pointers.append(argument)
            if effects.changes(symbol) or symbol in effects.stored_through:
                written.append(argument)
    separation = _plan_loads(pointers, written, body, effects) if pointers else None
    if separation and not region.is_direct:  # One thread gains only where a loop waits for loads.
        return separation if separation.read_only.intersection(effects.reads_among_stores) else None
    return separation


def _has_known_mapping(argument: KernelArgument) -> bool:
    """Whether all that can be reached through it lies in the mapping that it names."""
    if types.is_pointer(argument.type):
        return argument.passing == Passing.POINTER
    is_mapped = argument.passing == Passing.ADDRESS and argument.is_translated
    return is_mapped or argument.passing == Passing.LITERAL


def _plan_loads(
    pointers: list[KernelArgument], written: list[KernelArgument], body: Node, effects: Effects
) -> Separation | None:
    """Plan the version for pointers that are apart, or return None if it would gain nothing."""
    stored = effects.reads_before_stores
    late = [] if stored is None else [*effects.reads[stored:], *effects.reads_among_stores]
    unwritten = {argument.symbol for argument in pointers if argument not in written}
    # `__ldg` is opaque to the optimiser, so loads that it could hoist or merge stay plain.
    uses = Counter(node.text.strip("() ") for node in effects.reads)
    loads = frozenset(
        node
        for node in (*effects.reads, *effects.reads_among_stores)
        if _is_loadable(find_type(node)) and _find_root(node) in unwritten
        if uses[node.text.strip("() ")] == 1 or node in late
    )
    batch = _BATCH if (loads or not written) and _is_short_and_straight(body, effects) else 1
    helps = bool(late or effects.has_loops or effects.functions.keys() - library.PURE)
    return Separation(pointers, written, loads, batch, helps) if helps or batch > 1 else None


def _is_short_and_straight(body: Node, effects: Effects) -> bool:
    """Whether batches pay. Loads can't pass the branch to a division's or a call's slow path."""
    nodes = list(body.walk())
    divides = any(n.operator in ("/", "/=") and types.is_floating(find_type(n)) for n in nodes)
    return len(nodes) <= _LONGEST_BATCHED and not (
        divides or effects.has_loops or effects.functions
    )


def _is_loadable(type: Type) -> bool:
    while isinstance(type, Named | Qualified):
        if isinstance(type, Qualified) and type.qualifiers != ("const",):
            return False
        type = type.symbol.type if isinstance(type, Named) else type.base
    return isinstance(type, Scalar) and type.name.removeprefix("unsigned ") in _LOADABLE


def _find_root(node: Node) -> Symbol | None:
    """Find the variable that an element or a member is part of, if it is sure to be aligned."""
    while node.kind in ("subscript", "member") or node.is_dereference:
        if is_bit_field(node):
            return None
        node = node.children[0]
        owner = types.strip(types.find_element(find_type(node)) or find_type(node))
        if isinstance(owner, Record) and owner.symbol.is_aligned:
            return None
    return node.symbol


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
