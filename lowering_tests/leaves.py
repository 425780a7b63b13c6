"""The leaf constructs of the source, and the runtime calls that each one needs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from layers.evidence.offload import Place
from layers.openmp.constructs import Construct
from layers.openmp.entries import Role
from layers.openmp.specification import list_directives
from lowering_tests.runtime_calls import LOOP_OPENERS, TASK, WAITS_FOR_DEPENDENCES

# These move their code to a function of its own.
OUTLINING = list_directives(Role.TEAM | Role.TASK) | {"target"}
WAIT_FOR_SOME = "taskwait with dependences"
_CHOOSERS = ("master", "masked", "is_master")
# Each of these leaves needs one of its calls.
NEEDED_CALLS = {
    "for": LOOP_OPENERS,
    "single": ("single",),
    "master": _CHOOSERS,
    "masked": _CHOOSERS,
    "critical": ("critical",),
    "taskwait": ("omp_taskwait",),
    WAIT_FOR_SOME: ("omp_taskwait", *WAITS_FOR_DEPENDENCES),
    "ordered": ("ordered",),
    "taskgroup": ("taskgroup",),
    "task": (TASK,),
    "flush": ("flush",),
}
# The calls that start a construct which ends with a barrier.
OPENERS = {"for": LOOP_OPENERS, "sections": LOOP_OPENERS, "single": ("single",)}
# A compiler may lower these with any calls.
_OPEN_ENDED = (
    *("metadirective", "loop", "distribute", "scan", "scope", "unroll", "teams"),
    *("cancel", "cancellation point", "workshare"),
)


class Leaf(NamedTuple):
    construct: Construct
    depth: int  # Its position in a compound directive.

    @property
    def name(self) -> str:
        """Its name in C, or a name of ours where a clause makes it another construct."""
        name = self.construct.directive.leaves[self.depth]
        if name == "ordered" and self.has("depend", "doacross", "simd"):
            return "ordered without a lock"
        if name == "taskwait" and self.has("depend"):
            return WAIT_FOR_SOME
        return "for" if name == "do" else name

    @property
    def place(self) -> Place:
        return Place(self.construct.file, self.construct.line)

    @property
    def ends_with_barrier(self) -> bool:
        """Whether it needs a barrier. In a compound directive, the team's end serves as one."""
        return self.name in OPENERS and self.depth == 0 and not self.has("nowait")

    def list_inner(self) -> list[Leaf]:
        if self.depth + 1 < len(self.construct.directive.leaves):
            return [Leaf(self.construct, self.depth + 1)]
        return list_leaves(self.construct.children)

    def has(self, *clauses: str) -> bool:
        return any(clause.name in clauses for clause in self.construct.directive.clauses)

    def __str__(self) -> str:
        return f"the '{self.construct.directive.leaves[self.depth]}' of line {self.construct.line}"


def list_leaves(constructs: Sequence[Construct]) -> list[Leaf]:
    return [Leaf(construct, 0) for construct in constructs if construct.directive.leaves]


def flatten_frame(leaves: list[Leaf]) -> Iterator[Leaf]:
    """Yield the leaves that run in one function, with those that start another."""
    for leaf in leaves:
        yield leaf
        if leaf.name not in OUTLINING:
            yield from flatten_frame(leaf.list_inner())


def may_add_calls(leaves: list[Leaf]) -> bool:
    """Whether a frame may hold runtime calls that its own leaves don't account for."""
    return any(
        leaf.name in _OPEN_ENDED
        or (leaf.name == "target" and (leaf.list_inner() or leaf.has("reduction")))
        for leaf in leaves
    )
