"""Check what operands denote and how they interact, for a directive in a program.

Test suites of parsers fill their lists with placeholders, such as `private(a[1:n], f(x))`, and
reuse the same names in every clause. So a bare directive is not held to these.
"""

from __future__ import annotations

from refc.directives.constants import evaluate_argument
from refc.directives.model import Directive, DirectiveError, Problems

_DATA_SHARING = ("private", "shared", "firstprivate", "lastprivate", "linear", "reduction")
_WHOLE_VARIABLES = frozenset(
    {
        *(name for name in _DATA_SHARING if name != "reduction"),
        "copyin",
        "copyprivate",
        "aligned",
        "uniform",
        "nontemporal",
        "allocate",
        "is_device_ptr",
        "use_device_ptr",
        "detach",
    }
)


def check_in_program(directive: Directive) -> None:
    """Raise `DirectiveError` for the first broken restriction. Macros must be expanded already."""
    for check in (_check_whole_variables, _check_data_sharing, _check_across_clauses):
        for message, part in check(directive):
            raise DirectiveError(message, part.span.start + 1)


def _check_whole_variables(directive: Directive) -> Problems:
    for clause in directive.clauses:
        for item in clause.items if clause.name in _WHOLE_VARIABLES else ():
            is_own_member = directive.language == "c++" and item.base == "this"
            if not item.is_name and not is_own_member:
                yield f"'{clause.name}' takes whole variables, not '{item.text}'", item


def _check_across_clauses(directive: Directive) -> Problems:
    conditions = directive.find_all("if")
    if len(conditions) > 1 and not all(clause.modifiers for clause in conditions):
        yield "where 'if' is repeated, each must name its directive", conditions[1]
    for device in directive.find_all("device"):
        is_reverse = device.find_word("device-modifier") == "ancestor"
        if is_reverse and evaluate_argument(device) not in (None, 1):
            yield "the only ancestor of a device is 1", device


def _check_data_sharing(directive: Directive) -> Problems:
    """Allow a variable one attribute, or both firstprivate and lastprivate."""
    seen: dict[tuple[str, str | None], set[str]] = {}
    for clause in directive.clauses:
        if clause.name in _DATA_SHARING:
            for item in (item for item in clause.items if item.is_name):
                earlier = seen.setdefault((item.base, clause.find_word("directive-name")), set())
                if clause.name in earlier:
                    yield f"'{item.text}' is listed twice in '{clause.name}'", item
                elif earlier and earlier | {clause.name} != {"firstprivate", "lastprivate"}:
                    yield f"'{item.text}' can't be both {min(earlier)} and {clause.name}", item
                earlier.add(clause.name)
