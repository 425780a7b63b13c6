"""A target region that runs on the host: its `if` is false, or its device is the initial one."""

from __future__ import annotations

from refc.frontend import types
from refc.lowering.code import block
from refc.lowering.context import Context
from refc.lowering.host.privates import Privates
from refc.tree import Attribute, Leaf


def run_on_host(leaf: Leaf, context: Context) -> str:
    """What is mapped is the original. A pointer to what is mapped is still firstprivate."""
    copies = {}
    for symbol, attributes in leaf.attributes.items():
        kinds = leaf.list_kinds(symbol)
        is_whole = any(not found.item or found.item.is_name for found in attributes)
        is_base = types.is_pointer(symbol.type) and not is_whole
        if symbol in leaf.used and (is_base or kinds & {"map:pointer", "is_device_ptr"}):
            copies[symbol] = [Attribute("firstprivate", "implicit")]
        elif kinds <= {"private", "firstprivate"}:
            copies[symbol] = attributes
    privates = Privates(leaf, context, copies)
    return block(privates.surround(privates.context.lower_inner(leaf)))
