"""Parse one Fortran statement with fparser.

Statements are parsed one by one, so that one which fparser lacks costs only its own names.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from typing import TypeAlias

from fparser.two import Fortran2003, Fortran2008
from fparser.two.parser import ParserFactory
from fparser.two.utils import Base, FparserException

Node: TypeAlias = Base

_TYPED = ("Type_Declaration_Stmt", "Function_Stmt")
_HEADINGS = ("Subroutine_Stmt", "Function_Stmt")
# The rules to try, by how a statement starts. These declare names, or begin or end a scope.
_DECLARING: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("integer", "real", "double", "complex", "logical", "character"), _TYPED),
    **dict.fromkeys(("recursive", "pure", "impure", "elemental", "subroutine"), _HEADINGS),
    "class": ("Type_Guard_Stmt", *_TYPED),
    "type": ("Type_Guard_Stmt", *_TYPED, "Derived_Type_Stmt"),
    "function": ("Function_Stmt",),
    "module": (*_HEADINGS, "Procedure_Stmt", "Module_Stmt"),
    "submodule": ("Submodule_Stmt",),
    "program": ("Program_Stmt",),
    "block": ("Block_Data_Stmt", "Block_Stmt"),
    "entry": ("Entry_Stmt",),
    **dict.fromkeys(("abstract", "interface"), ("Interface_Stmt",)),
    "use": ("Use_Stmt",),
    "implicit": ("Implicit_Stmt",),
    **dict.fromkeys(("private", "public"), ("Access_Stmt",)),
    "allocatable": ("Allocatable_Stmt",),
    "common": ("Common_Stmt",),
    "data": ("Data_Stmt",),
    "dimension": ("Dimension_Stmt",),
    "enumerator": ("Enumerator_Def_Stmt",),
    "equivalence": ("Equivalence_Stmt",),
    "external": ("External_Stmt",),
    "intrinsic": ("Intrinsic_Stmt",),
    "namelist": ("Namelist_Stmt",),
    "optional": ("Optional_Stmt",),
    "parameter": ("Parameter_Stmt",),
    "pointer": ("Pointer_Stmt", "Cray_Pointer_Stmt"),
    "procedure": ("Procedure_Declaration_Stmt",),
    "save": ("Save_Stmt",),
    "target": ("Target_Stmt",),
    "associate": ("Associate_Stmt",),
    "select": ("Select_Type_Stmt", "Select_Case_Stmt"),
}
_ASSIGNMENTS = ("Assignment_Stmt", "Pointer_Assignment_Stmt")
_EXECUTABLE = {
    "do": ("Label_Do_Stmt", "Nonlabel_Do_Stmt"),
    "if": ("If_Then_Stmt", "If_Stmt", "Arithmetic_If_Stmt"),
    "else": ("Else_If_Stmt", "Masked_Elsewhere_Stmt"),
    "where": ("Where_Construct_Stmt", "Where_Stmt"),
    "forall": ("Forall_Construct_Stmt", "Forall_Stmt"),
}
_RULES = _DECLARING | _EXECUTABLE
_START = re.compile("|".join(sorted(_RULES, key=len, reverse=True)))


def may_declare(text: str) -> bool:
    return text.startswith(tuple(_DECLARING))


def parse_statement(text: str) -> Node | None:
    """Parse a statement in lower case, without its label or its construct's name."""
    start = _START.match(text)
    rules = _RULES[start[0]] if start else ("Action_Stmt",)
    for rule in (*_ASSIGNMENTS, *rules) if "=" in text else rules:
        try:
            if node := _find_rule(rule)(text):
                return node
        except (FparserException, AssertionError, IndexError, ValueError, RecursionError):
            continue  # fparser's rules have all these ways to refuse a text.
    return None


def name_rule(node: object) -> str:
    return type(node).__name__


def list_parts(node: object) -> list[Node]:
    """The nodes directly in a node, which fparser may hold in nested lists and tuples."""
    held = node.children if isinstance(node, Base) else node
    parts: list[Node] = []
    for part in held if isinstance(held, list | tuple) else ():
        parts += [part] if isinstance(part, Base) else list_parts(part)
    return parts


def list_items(node: object) -> list[Node]:
    """The items of a list, of which fparser may give a lone one in its place."""
    if isinstance(node, Base) and not name_rule(node).endswith("_List"):
        return [node]
    return list_parts(node)


def walk(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        yield (found := waiting.pop())
        waiting += reversed(list_parts(found))


def find_first_name(node: Node) -> str:
    return next((str(part) for part in walk(node) if name_rule(part) == "Name"), "")


@functools.cache
def _find_rule(name: str) -> type[Base]:
    _load_grammar()
    rule: type[Base] = getattr(Fortran2008, name, None) or getattr(Fortran2003, name)
    return rule


@functools.cache
def _load_grammar() -> None:
    ParserFactory().create(std="f2008")
    # Only the scope can tell an intrinsic from an array such as `sum`, and we keep the scopes.
    for alternatives in Base.subclasses.values():
        alternatives[:] = [r for r in alternatives if r.__name__ != "Intrinsic_Function_Reference"]
