"""Read the kernels of a device file."""

from __future__ import annotations

import re

from tree_sitter import Node

from layers.evidence.offload import Kernel, Parameter
from layers.rex_output.c_types import CType
from layers.rex_output.expressions import child
from layers.rex_output.statements import Walker, list_items
from layers.rex_output.units import Unit, text_of

_BOUNDS = re.compile(r"__launch_bounds__\s*\(((?:[^(),]|\((?:[^()]|\([^()]*\))*\))+)")
_DECORATION = re.compile(r"^_dev_|p__\d*$")


def read_kernels(unit: Unit) -> tuple[Kernel, ...]:
    walker = Walker(unit)
    declared_in_c: set[str] = set()
    kernels = []
    for node in list_items(unit.root):
        if node.type not in ("function_definition", "declaration"):
            continue
        name, _ = walker.read_declarator(child(node, "declarator"), CType("unknown"))
        if _is_in_extern_c(node):
            declared_in_c.add(name)
        attributes = unit.attributes(_find_start(node), child(node, "body").start_byte)
        if node.type == "function_definition" and "__global__" in attributes:
            with walker.memory.scope():
                listed = walker.list_parameters(node)
            used = set(re.findall(r"\w+", text_of(child(node, "body"))))
            parameters = tuple(_describe(*parameter, used) for parameter in listed)
            bounds = _BOUNDS.search(attributes)
            limit = walker.evaluate(walker.parse_expression(bounds[1])).value if bounds else None
            visible = name in declared_in_c and not text_of(node).startswith("static")
            place = unit.place(child(node, "declarator"))
            kernels.append(
                Kernel(name, place, parameters, visible, limit.constant if limit else None)
            )
    return tuple(kernels)


def _find_start(node: Node) -> int:
    if node.parent and node.parent.type == "linkage_specification":
        return _find_start(node.parent)
    return node.prev_sibling.end_byte if node.prev_sibling else 0


def _is_in_extern_c(node: Node) -> bool:
    outer = node.parent
    while outer and outer.type != "linkage_specification":
        outer = outer.parent
    return outer is not None and text_of(child(outer, "value")) == '"C"'


def _describe(name: str, type_: CType, used: set[str]) -> Parameter:
    untyped = type_.kind == "pointer" and type_.element.kind == "void"
    hidden = untyped and ("launch_env" in name or name not in used)
    pointer = None if type_.kind == "unknown" else type_.kind == "pointer"
    return Parameter(name, pointer, hidden, _DECORATION.sub("", name))
