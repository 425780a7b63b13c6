"""Find the names that an executable Fortran statement uses, as fparser read it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from layers.programs.fortran_statements import Node, list_parts, name_rule

# Intrinsics that ask about a variable and never read it.
_INQUIRY = re.compile(
    r"size|(c_)?sizeof|shape|kind|len|[lu]bound|rank|huge|tiny|epsilon|\w+_size|digits|precision"
    r"|radix|range|(max|min)exponent|present|new_line|is_contiguous"
)
_CALLS = ("Part_Ref", "Function_Reference", "Structure_Constructor", "Substring", "Array_Section")
_COMPONENTS = (
    *("Data_Ref", "Procedure_Designator", "Data_Pointer_Object", "Proc_Component_Ref"),
    "Type_Param_Inquiry",
)
_KEYWORD_ARGUMENTS = ("Actual_Arg_Spec", "Component_Spec", "Type_Param_Spec", "Association")
_INDEXED = ("Ac_Implied_Do_Control", "Io_Implied_Do_Control", "Forall_Triplet_Spec")
_JUMPS = ("Cycle_Stmt", "Exit_Stmt")


class Use(NamedTuple):
    name: str
    # `subscripted` may be a function's name. An `index` counts an implied `do` or a `forall`.
    role: Literal["plain", "subscripted", "called", "index"]
    certain: bool  # False if a compiler may overlook it.


def list_uses(statement: Node) -> Iterator[Use]:
    waiting = [(statement, True)]
    while waiting:
        node, certain = waiting.pop()
        rule, parts = name_rule(node), list_parts(node)
        head = str(parts[0]) if parts and name_rule(parts[0]).endswith("Name") else None
        if rule == "Name":
            yield Use(str(node), "plain", certain)
        elif head and (rule in _CALLS or rule == "Call_Stmt"):
            yield Use(head, "called" if rule == "Call_Stmt" else "subscripted", certain)
            parts, certain = parts[1:], certain and not _INQUIRY.fullmatch(head)
        elif head and rule in _INDEXED:
            yield Use(head, "index", certain=False)
            parts = parts[1:]
        elif rule in _COMPONENTS:
            subscripts = (inner for part in parts[1:] for inner in _list_subscripts(part))
            parts = [parts[0], *subscripts]
            certain &= rule != "Procedure_Designator"  # A binding may take no object.
        elif rule in _KEYWORD_ARGUMENTS:
            parts = parts[1:]
        elif rule in _JUMPS:
            parts = []
        waiting += ((part, certain) for part in reversed(parts))


def _list_subscripts(component: Node) -> list[Node]:
    return list_parts(component)[1:]
