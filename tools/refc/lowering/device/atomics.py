"""The `atomic` construct in device code."""

from __future__ import annotations

from refc.diagnostics import unsupported
from refc.frontend import types
from refc.frontend.expressions import find_field, type_of
from refc.lowering.device.expressions import PREFIX
from refc.lowering.device.statements import Printer
from refc.lowering.device.text import Lines, block
from refc.tree import Atomic, Leaf, Type

_COMMUTING = {"+": "rex_add", "&": "rex_bit_and", "|": "rex_bit_or", "^": "rex_bit_xor"}
_WIDEST_ATOMIC = 8
_ORDERS = ("seq_cst", "acq_rel", "acquire", "release")


def lower_atomic(printer: Printer, leaf: Leaf) -> Lines:
    atomic = leaf.construct.atomic
    assert atomic
    member = find_field(atomic.x) if atomic.x.kind == "member" else None
    if member and member.is_bit_field:
        raise unsupported(
            "device construct", "a bit-field can't be atomic on the device", leaf.token
        )
    require_exchangeable(type_of(atomic.x), leaf)
    lines = [f"auto __rex_x = &{printer.expression(atomic.x, PREFIX)};"]
    if atomic.kind != "read":
        keeps_type = atomic.kind == "update" or atomic.e is atomic.expr
        value = "1"
        if atomic.expr:
            value = printer.convert(atomic.expr, type_of(atomic.expr if keeps_type else atomic.x))
        lines.append(f"auto __rex_value = {value};")
    if atomic.e and atomic.e is not atomic.expr:
        lines.append(f"auto __rex_expected = {printer.expression(atomic.e, PREFIX)};")
    fence = (
        ["__threadfence();"] if any(map(leaf.find, _ORDERS)) or printer.file.orders_atomics else []
    )
    lines += [*fence, f"auto __rex_old = {_spell_operation(atomic)};", *fence]
    if atomic.r:
        lines.append(f"{printer.expression(atomic.r, PREFIX)} = {_spell_test(atomic)};")
    if atomic.v:
        is_new = atomic.captures == "new" and atomic.kind != "read"
        captured = f"(decltype(__rex_old))({_spell_result(atomic)})" if is_new else "__rex_old"
        guard = f"if (!({_spell_test(atomic)})) " if atomic.captures == "failed" else ""
        lines.append(f"{guard}{printer.expression(atomic.v, PREFIX)} = {captured};")
    return block(lines)


def require_exchangeable(type: Type, leaf: Leaf) -> None:
    if types.is_scalar(type) and (types.size_of(type) or 0) > _WIDEST_ATOMIC:
        message = f"the device's atomic operations take at most {_WIDEST_ATOMIC} bytes"
        raise unsupported("device type", message, leaf.token)


def _spell_operation(atomic: Atomic) -> str:
    """An expression that changes x, and gives its old value."""
    if atomic.kind == "read":
        return "rex_atomic_read(__rex_x)"
    operator = None
    if atomic.kind == "update" and types.is_arithmetic(type_of(atomic.x)):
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
