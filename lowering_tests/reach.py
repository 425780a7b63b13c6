"""Whether a call is made in the branches and loops that its construct stands in, and no others."""

from __future__ import annotations

from layers.evidence.offload import Event, Guard
from layers.evidence.values import sample
from layers.openmp.constructs import Construct
from layers.rex_output.dialects import RUNTIME_PREFIXES
from lowering_tests.source_file import SourceFile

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


def _is_routine(guard: Guard) -> bool:
    """Whether it only asks the runtime something, or tests that there is work to do."""
    if not guard.condition:
        return False
    parts = list(guard.condition.walk())
    if any(part.op == "call" and part.name.startswith(_QUESTIONS) for part in parts):
        return True
    counts_trips = any(part.op == "variable" and "trip" in part.name for part in parts)
    return counts_trips and all(sample(guard.condition))
