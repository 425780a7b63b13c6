"""What one directive of the source asks for, with its operands as formulas."""

from __future__ import annotations

from dataclasses import dataclass, field

from layers.evidence.offload import Event, Place, Scalar, Store
from layers.evidence.values import Value, missing
from layers.openmp.constructs import Construct
from layers.openmp.directives import join_tokens
from layers.openmp.lists import ListItem
from lowering_tests.formulas import Scope


@dataclass(frozen=True)
class Storage:
    """Where a list item or a variable starts, and its size in bytes."""

    begin: Value
    size: Value
    kind: str = "unknown"  # That of its `CType`, if it is no array section.
    content: Value | None = None  # What a literal carries in place of the address.
    base: Value | None = None  # What the kernel's pointer stands for, if it is a plain variable.
    scalar: Scalar | None = None


UNKNOWN_STORAGE = Storage(missing("its address"), missing("its size"))


@dataclass(frozen=True)
class Item:
    clause: str
    listed: ListItem
    storage: Storage
    name: str | None  # Of its variable or member, without a qualifier.

    @property
    def kind(self) -> str:
        """A reduction's operator, or the kind of a dependence."""
        return self.listed.modifiers[-1] if self.listed.modifiers else ""

    def __str__(self) -> str:
        return f"'{join_tokens(self.listed.tokens)}'"


@dataclass(eq=False)
class Region:
    construct: Construct
    scope: Scope
    items: list[Item] = field(default_factory=list)  # Those that it maps, moves or reduces.
    copies: list[Item] = field(default_factory=list)  # Those that it privatises otherwise.
    joined: list[Item] = field(default_factory=list)  # Those of its `in_reduction` clauses.
    dependences: list[Item] = field(default_factory=list)
    variables: dict[str, Storage] = field(default_factory=dict)  # All that a target region uses.
    sizes: dict[str, Value] = field(default_factory=dict)  # By their clause's name.
    conditions: dict[str, Value] = field(default_factory=dict)  # By the `if` clause's modifier.
    device: Value | None = None
    operands: dict[str, Value] = field(default_factory=dict)  # Of other clauses, such as `filter`.
    stores: list[Store] | None = None  # Those of its statement. None if that wasn't followed.
    dead: bool = False  # It can never run.
    fills_parent: bool = False  # It is all that the construct around it governs.

    @property
    def place(self) -> Place:
        return Place(self.construct.file, self.construct.line)

    @property
    def name(self) -> str:
        return self.construct.directive.name

    @property
    def lines(self) -> range:
        return range(self.construct.line, max(self.construct.line, self.construct.last_line) + 1)

    @property
    def reductions(self) -> list[Item]:
        return [item for item in self.items if item.clause == "reduction"]

    @property
    def may_vanish(self) -> bool:
        """Whether a compiler may leave the calls of a device construct out."""
        condition = self.find_condition(self.construct.directive.leaves[0])
        return self.dead or (condition is not None and condition.constant == 0)

    def find_condition(self, leaf: str) -> Value | None:
        """Return the `if` clause that applies to one of its leaves."""
        return self.conditions.get(leaf) or self.conditions.get("")

    def list_enclosing_in(self, target: Region) -> list[Construct]:
        """Return its construct and those around it, up to the target region that holds it."""
        outer = [self.construct, *self.construct.list_enclosing()]
        return outer[: outer.index(target.construct) + 1]

    def locate_scope(self, event: Event) -> Scope:
        """Return its variables, as they may appear where the generated event stands."""
        return self.scope.move() if event.function != self.construct.function else self.scope

    def __str__(self) -> str:
        return f"the '{self.name}' of line {self.construct.line}"
