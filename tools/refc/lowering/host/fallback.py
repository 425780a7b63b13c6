"""Run a target region on the host, where its `if` is false or its device is the initial one."""

from __future__ import annotations

from refc.analysis.leaves import is_base_pointer
from refc.lowering.c_text import write_block
from refc.lowering.context import Context
from refc.lowering.host.privates import Privates
from refc.tree import Attribute, Leaf


def run_on_host(leaf: Leaf, context: Context) -> str:
    """Run a region on the originals of what it maps. A base pointer is still firstprivate."""
    copies = {}
    for symbol, attributes in leaf.attributes.items():
        kinds = leaf.list_kinds(symbol)
        is_base = is_base_pointer(leaf, symbol)
        if symbol in leaf.used and (is_base or kinds & {"map:pointer", "is_device_ptr"}):
            copies[symbol] = [Attribute("firstprivate", "implicit")]
        elif kinds <= {"private", "firstprivate"}:
            copies[symbol] = attributes
    privates = Privates(leaf, context, copies)
    return write_block(privates.surround(privates.context.lower_inner(leaf)))
