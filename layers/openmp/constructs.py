"""A program as OpenMP's rules see it: constructs, and the variables that they use.

`layers.programs.model.read_model` builds these, and `sharing` applies the rules to them. Where a
reader can't be sure, it says so: see `Construct.doubt`, `Variable.doubt` and `Shape`.
"""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from layers.errors import UsageError
from layers.evidence.tree import Statement
from layers.openmp.directives import Directive
from layers.openmp.lists import ListItem

MAX_NESTING = 64

Shape = Literal["scalar", "pointer", "array", "struct", "unknown"]


@dataclass(eq=False)
class Variable:
    name: str
    shape: Shape = "unknown"  # A parameter written as an array is a pointer.
    const: bool = False  # For an array, its elements are.
    static: bool = False  # It has static storage duration, as globals do.
    may_be_automatic: bool = False  # Fortran 2008 saves a main program's variables; GCC may not.
    threadprivate: bool = False
    thread_local: bool = False  # The base language makes it threadprivate, and no directive.
    declare_target: Literal["enter", "link"] | None = None
    owner: Construct | None = field(default=None, repr=False)  # The innermost that declares it.
    doubt: str | None = None  # Why only a clause tells its attributes.
    extents: tuple[int | None, ...] = ()  # An array's, outermost first. None if not constant.
    # C++ only.
    size: int | None = None  # In bytes.
    element_size: int | None = None  # Of what it points at or holds.
    is_reference: bool = False
    is_member: bool = False  # A data member, reached through `this`.
    is_static_member: bool = False
    is_captured: bool = False  # A lambda's view of a variable from outside it.
    is_closure: bool = False
    captures: list[Variable] = field(default_factory=list, repr=False)  # Those of a closure.
    # Fortran only.
    is_dummy: bool = False
    is_optional: bool = False
    is_assumed_size: bool = False
    indirection: Literal["allocatable", "pointer"] | None = None
    is_target: bool = False  # It has the attribute of that name.
    is_character: bool = False
    block: str | None = None  # Its common block, as a clause names it: `/name/`.


@dataclass(eq=False)
class Construct:
    """One active directive, with what it governs. A compound directive is one construct."""

    directive: Directive
    text: str
    file: str
    line: int
    function: str | None = None
    statement: Statement | None = None
    last_line: int = 0  # Of its statement, or else its own.
    parent: Construct | None = field(default=None, repr=False)
    children: list[Construct] = field(default_factory=list, repr=False)
    # The names in scope at the directive; in C++, only those that it spells. One that is no
    # variable maps to None.
    visible: ChainMap[str, Variable | None] = field(default_factory=ChainMap, repr=False)
    declared: list[Variable] = field(default_factory=list, repr=False)  # Not in its children.
    # What its statement refers to, outside its children's statements. False marks a reference
    # that a compiler may overlook, such as the operand of `sizeof`.
    uses: dict[Variable, bool] = field(default_factory=dict, repr=False)
    loop_variables: list[Variable] = field(default_factory=list, repr=False)
    possible_loop_variables: list[Variable] = field(default_factory=list, repr=False)
    # In Fortran: the counters of loops that only it makes private, and of all other loops in it.
    sequential_counters: set[Variable] = field(default_factory=set, repr=False)
    inner_counters: set[Variable] = field(default_factory=set, repr=False)
    in_template: bool = False
    is_apart: bool = False  # It is in a lambda or a method in its parent, and may run elsewhere.
    readable: bool = True  # False if a syntax error leaves its statement and nesting unsure.
    doubt: str | None = None  # Why only its clauses tell its variables' attributes.

    @property
    def is_target_region(self) -> bool:
        return self.directive.leaves[:1] == ("target",)

    @property
    def computes_bounds_early(self) -> bool:
        """Whether a compiler may evaluate its loop's bounds before any of its leaves begins."""
        leaves = self.directive.leaves
        return "taskloop" in leaves or leaves[:1] == ("distribute",)

    def find_listed(self, item: ListItem) -> list[Variable]:
        """The variable that a list item is part of, or all those of a common block."""
        key = item.key or ""
        if key.startswith("/"):
            return [found for found in self.visible.values() if found and found.block == key]
        return list(filter(None, [self.visible.get(key)]))

    def walk(self) -> Iterator[Construct]:
        """Itself and every construct in it, in source order."""
        yield self
        for child in self.children:
            yield from child.walk()

    def list_enclosing(self) -> list[Construct]:
        """The constructs around it, innermost first."""
        return [self.parent, *self.parent.list_enclosing()] if self.parent else []

    def nest_in(self, parent: Construct | None) -> None:
        if parent:
            self.parent = parent
            parent.children.append(self)
        if len(self.list_enclosing()) >= MAX_NESTING:
            message = f"constructs are nested deeper than the limit of {MAX_NESTING}"
            raise UsageError(message, self.file, self.line)


@dataclass(frozen=True)
class Model:
    # One for each of `Source.directives`, in order, but for the `end` lines of Fortran constructs.
    constructs: tuple[Construct, ...]
    has_main: bool

    @property
    def roots(self) -> list[Construct]:
        return [construct for construct in self.constructs if not construct.parent]

    @property
    def target_regions(self) -> list[Construct]:
        return [construct for construct in self.constructs if construct.is_target_region]
