"""What the checks know of a program: its constructs, functions and variables.

`read_model` is the way in. `layers.openmp.sharing` applies the specification's rules to it.
Where the model can't be sure, it says so: see `Construct.doubt` and `Shape`.
"""

from __future__ import annotations

import functools
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from layers.errors import UsageError
from layers.evidence.tree import Statement
from layers.openmp.directives import Directive

if TYPE_CHECKING:
    from layers.openmp.sharing import Rules
    from layers.programs.preprocessing import Source

MAX_NESTING = 64
MAX_DIRECTIVES = 10_000
MAX_CHARACTERS = 8 << 20  # Of preprocessed text outside system headers.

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


@dataclass(frozen=True)
class Function:
    """A function that is defined outside system headers."""

    name: str
    file: str
    line: int
    last_line: int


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
    # The names in scope at the directive. One that is no variable maps to None.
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
    readable: bool = True  # False if a syntax error leaves its statement and nesting unsure.
    doubt: str | None = None  # Why only its clauses tell its variables' attributes.
    rules: Rules | None = field(default=None, repr=False)  # Kept by `sharing.find_rules`.

    @property
    def is_target_region(self) -> bool:
        return self.directive.leaves[:1] == ("target",)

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
    constructs: tuple[Construct, ...]  # One for each of `Source.directives`, in that order,
    functions: tuple[Function, ...]  # but for the `end` lines of Fortran constructs.
    has_main: bool

    @property
    def roots(self) -> list[Construct]:
        return [construct for construct in self.constructs if not construct.parent]

    @property
    def target_regions(self) -> list[Construct]:
        return [construct for construct in self.constructs if construct.is_target_region]


@functools.lru_cache(maxsize=16)
def read_model(source: Source) -> Model:
    """Read a preprocessed program. Raises `UsageError` only if it exceeds a limit."""
    if len(source.directives) > MAX_DIRECTIVES:
        raise UsageError(f"it has more directives than the limit of {MAX_DIRECTIVES}", source.path)
    if sum(len(part.text) for part in source.segments if not part.system) > MAX_CHARACTERS:
        message = f"its preprocessed text is larger than the limit of {MAX_CHARACTERS >> 20} MiB"
        raise UsageError(message, source.path)
    if source.language == "fortran":
        from layers.programs.fortran_model import read_fortran_model

        return read_fortran_model(source)
    from layers.programs.c_model import read_c_model

    return read_c_model(source)
