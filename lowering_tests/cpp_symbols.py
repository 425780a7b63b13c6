"""Give a C++ directive's variables the types that libclang found for them.

The walker knows little of C++. Its own type for a name is kept only where libclang's sizes confirm
it, since it alone has the offsets of members.
"""

from __future__ import annotations

import math

from layers.evidence.offload import Place
from layers.evidence.values import constant, missing
from layers.openmp.constructs import Construct, Variable
from layers.programs.flow.layouts import CType, array_of, pointer_to
from layers.programs.flow.memory import Memory, Symbol

_KINDS = {
    "scalar": ("integer", "real"),
    "pointer": ("pointer",),
    "array": ("array",),
    "struct": ("record",),
}


def declare_variables(
    memory: Memory, construct: Construct, variables: dict[str, Variable]
) -> frozenset[str]:
    """Declare them in the innermost scope. Return the constants whose values we lack."""
    unread = set()
    for key, variable in variables.items():
        walked = memory.names.get(key)
        walked = walked if isinstance(walked, Symbol) else None
        fits = walked is not None and _is_confirmed(walked.type, variable, construct)
        type_ = walked.type if walked and fits else _build_type(variable)
        held = memory.read(walked) if walked and variable.const else None
        symbol = memory.declare(variable.name, type_, Place(construct.file, construct.line))
        memory.names[key] = symbol
        # A reference or a call may have changed any other variable behind the walker's back.
        if held and fits and held.constant is not None:
            memory.write(symbol, (), constant(held.constant))
        elif variable.const and not (held and held.op == "unknown" and not variable.static):
            unread.add(variable.name)
    return frozenset(unread)


def _is_confirmed(type_: CType, variable: Variable, construct: Construct) -> bool:
    if type_.kind not in _KINDS.get(variable.shape, ()):
        return False
    if variable.size is None:  # An array of variable length, or a dependent type.
        return variable.shape == "array" and not construct.in_template
    element = type_.element.size.constant if type_.is_address else None
    return (type_.size.constant, element) == (variable.size, variable.element_size)


def _build_type(variable: Variable) -> CType:
    name = variable.name
    if variable.shape == "pointer":
        return pointer_to(CType("unknown", f"*{name}", variable.element_size))
    if variable.shape != "array":
        kind = {"struct": "record", "scalar": "scalar"}.get(variable.shape, "unknown")
        return CType(kind, name, variable.size)
    extents = variable.extents or (None,)
    inner = math.prod(extent or 0 for extent in extents[1:])
    width = variable.element_size // inner if variable.element_size and inner else None
    type_ = CType("unknown", f"*{name}", width)
    for extent in reversed(extents):
        type_ = array_of(
            type_, missing(f"the length of {name}") if not extent else constant(extent)
        )
    return type_
