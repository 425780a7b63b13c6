"""Lower `atomic` to a compare-and-swap loop, or to libomp's lock if the hardware can't swap.

The new value is computed by C itself, in the operands' own types. Every access is sequentially
consistent, which is as strong as any clause asks.
"""

from __future__ import annotations

from refc.frontend import types
from refc.frontend.expressions import find_type, is_bit_field
from refc.lowering.c_text import join_lines, spell_call, write_block, write_call, write_if
from refc.lowering.context import Context
from refc.tree import Atomic, Leaf, Node

_ORDER = "__ATOMIC_SEQ_CST"


def lower_atomic(leaf: Leaf, context: Context) -> str:
    atomic, body = leaf.construct.atomic, leaf.construct.body
    assert atomic and body
    address, old, new, holds = map(context.make_name, ("address", "old", "new", "holds"))
    setup = [context.salvage(body.first + 1, body.last)]
    if is_bit_field(atomic.x):
        owner, field = atomic.x.children
        sign = "&" if atomic.x.operator == "." else ""
        setup.append(f"__auto_type {address} = {sign}{context.spell_operand(owner)};")
        x = f"{address}->{field.operator}"
        setup.append(f"__typeof__({x} + 0) {old}, {new};")
    else:
        setup.append(f"__auto_type {address} = &{context.spell_operand(atomic.x)};")
        x = f"*{address}"
        setup.append(f"__typeof__(((void)0, {x})) {old}, {new};")  # Without its qualifiers.
    operands: dict[Node, str] = {}
    for node in filter(None, (atomic.e, atomic.expr)):
        if node not in operands:
            operands[node] = context.make_name("operand")
            setup.append(
                f"__auto_type {operands[node]} = ((void)0, {context.spell_operand(node)});"
            )
    compute = f"{new} = {_spell_new_value(atomic, operands, old)};"
    test = None
    if atomic.e:
        setup.append(f"int {holds};")
        test = f"({holds} = {_spell_comparison(atomic, old, operands[atomic.e])})"
    if is_bit_field(atomic.x) or not _is_swappable(atomic.x):
        change = (
            "" if atomic.kind == "read" else join_lines(compute, f"{x} = {new};", f"{new} = {x};")
        )
        guarded = write_if(test, change) if test else change
        access = join_lines(
            write_call("__kmpc_atomic_start"),
            f"{old} = {x};",
            guarded,
            write_call("__kmpc_atomic_end"),
        )
    else:
        access = _swap(atomic, f"(__typeof__({old}) *){address}", old, new, compute, test)
    return write_block(setup, access, _capture(atomic, context, old, new, holds))


def _is_swappable(x: Node) -> bool:
    plain = types.strip(find_type(x))
    return not types.is_complex(plain) and types.measure_size(plain) in (1, 2, 4, 8)


def _spell_comparison(atomic: Atomic, old: str, e: str) -> str:
    if atomic.operator == "==" and types.is_floating(find_type(atomic.x)):
        return spell_call("rex_is_same_value", old, f"(__typeof__({old} + {e})){e}")
    return f" {atomic.operator} ".join((e, old) if atomic.swapped else (old, e))


def _spell_new_value(atomic: Atomic, operands: dict[Node, str], old: str) -> str:
    value = operands[atomic.expr] if atomic.expr else "1"
    if atomic.kind != "update":
        return f"(__typeof__({old})){value}"
    return f" {atomic.operator} ".join((value, old) if atomic.swapped else (old, value))


def _swap(atomic: Atomic, address: str, old: str, new: str, compute: str, test: str | None) -> str:
    load = write_call("__atomic_load", address, f"&{old}", _ORDER)
    if atomic.kind == "read":
        return load
    if atomic.kind == "write":
        return join_lines(
            compute, write_call("__atomic_exchange", address, f"&{new}", f"&{old}", _ORDER)
        )
    swap = spell_call("__atomic_compare_exchange", address, f"&{old}", f"&{new}", 1, _ORDER, _ORDER)
    attempt = write_block(f"if (!{test}) break;" if test else "", compute)
    return join_lines(load, f"do {attempt} while (!{swap});")


def _capture(atomic: Atomic, context: Context, old: str, new: str, holds: str) -> list[str]:
    results = [f"{context.spell(atomic.r)} = {holds};"] if atomic.r else []
    if atomic.v is None:
        return results
    value = new if atomic.captures == "new" else old
    if atomic.kind == "compare" and atomic.captures == "new":
        value = f"{holds} ? {new} : {old}"
    assignment = f"{context.spell(atomic.v)} = {value};"
    return [
        *results,
        write_if(f"!{holds}", assignment) if atomic.captures == "failed" else assignment,
    ]
