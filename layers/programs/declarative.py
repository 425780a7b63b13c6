"""Apply `threadprivate` and `declare target` directives to the variables that they list."""

from __future__ import annotations

from layers.openmp.constructs import Construct
from layers.openmp.directives import Clause, Directive
from layers.openmp.lists import read_list
from layers.openmp.specification import LIST_CLAUSES


def mark_listed(construct: Construct) -> None:
    directive = construct.directive
    if directive.name not in ("threadprivate", "declare target"):
        return
    for clause in _list_lists(directive):
        for item in read_list(clause):
            for variable in construct.find_listed(item):
                variable.static, variable.may_be_automatic = True, False
                if directive.name == "threadprivate":
                    variable.threadprivate = True
                else:
                    variable.declare_target = "link" if clause.name == "link" else "enter"


def step_device_blocks(depth: int, directive: Directive) -> int:
    """How many `declare target` blocks are open after a C or C++ directive."""
    if directive.leaves != ("declare target",) or _list_lists(directive):
        return depth
    return max(depth - 1, 0) if directive.boundary == "end" else depth + 1


def _list_lists(directive: Directive) -> list[Clause]:
    own = [Clause("enter", directive.argument)] if directive.argument else []
    return own + [clause for clause in directive.clauses if clause.name in LIST_CLAUSES]
