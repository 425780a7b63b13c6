"""Lower the `atomic` construct in device code."""

from __future__ import annotations

from refc.diagnostics import make_unsupported
from refc.directives.groups import MEMORY_ORDERS
from refc.frontend import types
from refc.frontend.expressions import find_type, is_bit_field
from refc.lowering.device.cuda_text import Lines, write_block
from refc.lowering.device.expressions import PREFIX
from refc.lowering.device.statements import Printer
from refc.tree import Atomic, Leaf, Type

_COMMUTING = {"+": "rex_add", "&": "rex_bit_and", "|": "rex_bit_or", "^": "rex_bit_xor"}
_WIDEST_ATOMIC = 8


def lower_atomic(printer: Printer, leaf: Leaf) -> Lines:
    atomic = leaf.construct.atomic
    assert atomic
    if is_bit_field(atomic.x):
        raise make_unsupported(
            "device construct", "a bit-field can't be atomic on the device", leaf.token
        )
    require_exchangeable(find_type(atomic.x), leaf)
    lines = [f"auto __rex_x = &{printer.print_expression(atomic.x, PREFIX)};"]
    if atomic.kind != "read":
        keeps_type = atomic.kind == "update" or atomic.e is atomic.expr
        value = "1"
        if atomic.expr:
            value = printer.convert(atomic.expr, find_type(atomic.expr if keeps_type else atomic.x))
        lines.append(f"auto __rex_value = {value};")
    if atomic.e and atomic.e is not atomic.expr:
        lines.append(f"auto __rex_expected = {printer.print_expression(atomic.e, PREFIX)};")
    is_ordered = any(leaf.find(order) for order in MEMORY_ORDERS if order != "relaxed")
    fence = ["__threadfence();"] if is_ordered or printer.file.orders_atomics else []
    lines += [*fence, f"auto __rex_old = {_spell_operation(atomic)};", *fence]
    if atomic.r:
        lines.append(f"{printer.print_expression(atomic.r, PREFIX)} = {_spell_test(atomic)};")
    if atomic.v:
        is_new = atomic.captures == "new"
        captured = f"(decltype(__rex_old))({_spell_result(atomic)})" if is_new else "__rex_old"
        guard = f"if (!({_spell_test(atomic)})) " if atomic.captures == "failed" else ""
        lines.append(f"{guard}{printer.print_expression(atomic.v, PREFIX)} = {captured};")
    return write_block(lines)


def require_exchangeable(type: Type, leaf: Leaf) -> None:
    if types.is_scalar(type) and (types.measure_size(type) or 0) > _WIDEST_ATOMIC:
        message = f"the device's atomic operations take at most {_WIDEST_ATOMIC} bytes"
        raise make_unsupported("device type", message, leaf.token)


def _spell_operation(atomic: Atomic) -> str:
    """Spell an expression that changes x, and gives its old value."""
    if atomic.kind == "read":
        return "rex_atomic_read(__rex_x)"
    operator = None
    if atomic.kind == "update" and types.is_arithmetic(find_type(atomic.x)):
        subtracts = atomic.operator == "-" and not atomic.swapped
        operator = "rex_subtract" if subtracts else _COMMUTING.get(atomic.operator)
    elif atomic.kind == "compare" and atomic.operator != "==":
        operator = "rex_maximum" if (atomic.operator == "<") != atomic.swapped else "rex_minimum"
    if operator:
        return f"rex_atomic_apply(__rex_x, __rex_value, {operator}())"
    return f"rex_atomic_change(__rex_x, [=](auto __rex_old) {{ return {_spell_result(atomic)}; }})"


def _spell_test(atomic: Atomic) -> str:
    return _combine(atomic, "__rex_value" if atomic.e is atomic.expr else "__rex_expected")


def _spell_result(atomic: Atomic) -> str:
    if atomic.kind == "compare":
        return f"{_spell_test(atomic)} ? (decltype(__rex_old))__rex_value : __rex_old"
    return "__rex_value" if atomic.kind == "write" else _combine(atomic, "__rex_value")


def _combine(atomic: Atomic, other: str) -> str:
    operands = (other, "__rex_old") if atomic.swapped else ("__rex_old", other)
    return f" {atomic.operator} ".join(operands)
