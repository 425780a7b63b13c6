"""Whether a call stands where its construct does: in its branches, and between the same stores."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from layers.evidence.offload import Event, Guard, Store
from layers.evidence.values import sample
from layers.openmp.constructs import Construct
from layers.rex_output.dialects import RUNTIME_PREFIXES
from lowering_tests.accesses import Root, find_root
from lowering_tests.regions import Region
from lowering_tests.source_file import SourceFile
from lowering_tests.timelines import find_index

_QUESTIONS = (*RUNTIME_PREFIXES, "omp_")
_GUARDING_CLAUSES = ("if", "device")
# These add no branch of their own around what they govern.
_TRANSPARENT = ("target data", "parallel", "critical", "taskgroup")


def explain_reach(original: SourceFile, construct: Construct, event: Event) -> str | None:
    """Say how the call's branches and loops differ from the source's, if they do."""
    start = original.starts.get(construct)
    enclosing = construct.list_enclosing()
    if not start or event.dead or any(c.directive.name not in _TRANSPARENT for c in enclosing):
        return None
    outlined = next((c for c in enclosing if c.directive.name == "parallel"), None)
    written = start.guards[len(original.starts[outlined].guards) if outlined else 0 :]
    if bool(outlined) == (event.function == construct.function):
        return None  # The compiler has outlined something else than the parallel region.
    if len(event.guards) < len(written):
        return "is outside a branch or a loop that holds it in the source"
    clauses = (clause.name for c in (construct, *enclosing) for clause in c.directive.clauses)
    if any(name in _GUARDING_CLAUSES for name in clauses):
        return None
    if sum(not _is_routine(g) for g in event.guards) > sum(not _is_routine(g) for g in written):
        return "is in a branch or a loop that the source doesn't have"
    return None


def explain_place(
    region: Region, call: Event, code: Sequence[Event], stores: Sequence[Store]
) -> str | None:
    """Say which store has changed sides with the call of a directive such as `flush`, if one has.

    `code` is the generated function, and `stores` are that function's in the source. A variable
    serves as a landmark if both have as many stores to it.
    """
    scope, line, position = region.scope, region.construct.line, find_index(code, call)
    written: dict[Root | None, list[bool]] = defaultdict(list)
    made: dict[Root | None, list[bool]] = defaultdict(list)
    if any(s.place.line == line or s.place.file != region.construct.file for s in stores):
        return None  # Lines don't tell their order.
    for store in stores:
        written[find_root(store.address, scope)].append((store.place.line or 0) < line)
    for index, event in enumerate(code):
        if isinstance(event, Store) and not event.local:
            made[find_root(event.address, scope)].append(index < position)
    for root, sides in written.items():
        is_landmark = root and root[0] not in scope.copied and len(made[root]) == len(sides)
        if root and is_landmark and made[root] != sides:
            return f"has changed places with a store to '{root[0]}'"
    return None


def _is_routine(guard: Guard) -> bool:
    """Whether it only asks the runtime something, or tests that there is work to do."""
    if not guard.condition:
        return False
    parts = list(guard.condition.walk())
    if any(part.op == "call" and part.name.startswith(_QUESTIONS) for part in parts):
        return True
    counts_trips = any(part.op == "variable" and "trip" in part.name for part in parts)
    return counts_trips and all(sample(guard.condition))
