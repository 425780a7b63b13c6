"""Decline what no part of lowering knows, before any of it is written."""

from __future__ import annotations

from collections.abc import Iterator

from refc.diagnostics import Reporter, make_unsupported
from refc.directives import Clause
from refc.directives.groups import MOTIONS
from refc.tree import Construct, Unit

_NEW = "openmp 6.0"
_DIRECTIVES = {
    **dict.fromkeys(("fuse", "interchange", "reverse", "split", "stripe"), "loop transformation"),
    **dict.fromkeys(("taskgraph", "task iteration", "groupprivate", "declare induction"), _NEW),
    "workdistribute": _NEW,
    "dispatch": "variant",
    "begin declare variant": "variant",
    "interop": "interop",
}
_CLAUSES = {
    **dict.fromkeys(("induction", "safesync", "threadset", "transparent", "replayable"), _NEW),
    "init_complete": _NEW,
    "apply": "loop transformation",
}
# OpenMP 6.0 lets a condition switch these off.
_SWITCHES = "nowait nogroup threads simd read write update capture compare".split()
_REQUIREMENTS = ("unified_shared_memory", "self_maps", "reverse_offload")


def check_support(unit: Unit) -> None:
    errors = Reporter()
    offloads = any(construct.name.startswith("target") for construct in unit.constructs)
    for construct in unit.constructs:
        for feature, what in _list_unsupported(construct, offloads=offloads):
            errors.add(make_unsupported(feature, f"refc can't lower {what}", construct.token))
    errors.raise_any()


def _list_unsupported(construct: Construct, *, offloads: bool) -> Iterator[tuple[str, str]]:
    directive = construct.directive
    for name in {directive.name, *directive.leaves} & _DIRECTIVES.keys():
        yield _DIRECTIVES[name], f"'{name}'"
    if any(leaf.name == "target" and leaf.find("default") for leaf in construct.leaves):
        yield _NEW, "'default' on 'target'"
    for clause in directive.clauses:
        if clause.name in _CLAUSES:
            yield _CLAUSES[clause.name], f"the clause '{clause.name}'"
        elif _has_new_form(clause) and directive.name != "depobj":
            yield _NEW, f"this form of '{clause.name}'"
        elif clause.name in MOTIONS and clause.find_modifier("iterator"):
            yield "device clause", f"an iterator in '{clause.name}'"
        elif directive.name == "requires" and offloads and clause.name in _REQUIREMENTS:
            yield "requires", f"offloading with '{clause.name}'"
        elif directive.name == "allocate" and not _names_predefined_allocator(clause):
            yield "allocate directive", f"'allocate' with this '{clause.name}'"


def _has_new_form(clause: Clause) -> bool:
    if clause.name == "num_threads":
        return len(clause.arguments) > 1 or clause.find_modifier("strict") is not None
    has_condition = clause.name in _SWITCHES and bool(clause.arguments)
    return has_condition or any(m.kind in ("saved", "original") for m in clause.modifiers)


def _names_predefined_allocator(clause: Clause) -> bool:
    """Whether it names a predefined allocator, for which any memory serves."""
    name = clause.expression.text if clause.expression else ""
    return clause.name == "allocator" and name.startswith("omp_") and name.endswith("_mem_alloc")
