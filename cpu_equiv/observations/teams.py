"""Compare teams and schedules with the original's, allowing what the specification leaves open."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from cpu_equiv.observations.demands import Demands
from layers.execution.ompt.traces import Loop, Team
from layers.programs.model import Construct
from layers.results import Finding


def compare_teams(
    found: Sequence[Team], original: Sequence[Team], demands: Demands, *, in_order: bool
) -> Iterator[Finding]:
    """Yield a finding for each region that ran otherwise than its clauses demand.

    Two compilers may evaluate a call's arguments, and so run their regions, in different orders.
    """
    if len(found) != len(original):  # A region for one thread needs no team.
        found, original = ([team for team in side if team.size > 1] for side in (found, original))
    if len(found) != len(original):
        message = f"{len(found)} parallel regions ran on several threads, but {len(original)} must"
        yield Finding("cpu.wrong-team", message, construct="parallel")
        return
    if not in_order:
        found, original = (sorted(side, key=_sort_key) for side in (found, original))
    for number, (own, right) in enumerate(zip(found, original, strict=True), 1):
        construct = demands.locate(right.call, "parallel") if in_order else None
        region = f"parallel region {number} of the run" if in_order else "a parallel region"
        if own.size != right.size:
            message = f"{region} has a team of {own.size}, but must have one of {right.size}"
            clause = "if" if 1 in (own.size, right.size) else "num_threads"
            yield _report("cpu.wrong-team", message, construct, clause)
        elif own.inner_sizes != right.inner_sizes:
            sizes, wanted = (sorted(team.inner_sizes) or [1] for team in (own, right))
            message = f"the teams nested in {region} have sizes {sizes}, but must have {wanted}"
            yield _report("cpu.wrong-team", message, construct, "num_threads")
        elif demands.binds_threads and own.places != right.places:
            message = f"the threads of {region} are on places {list(own.places)}, "
            message += f"but must be on {list(right.places)}"
            yield _report("cpu.wrong-binding", message, construct, "proc_bind")
        elif in_order:
            yield from _compare_loops(own.loops, right.loops, demands)
    if not in_order:
        loops, wanted_loops = ([one for t in side for one in t.loops] for side in (found, original))
        yield from _compare_loops(loops, wanted_loops, demands)


def _sort_key(team: Team) -> tuple[int, list[int], tuple[int, ...]]:
    return team.size, sorted(team.inner_sizes), team.places


def _compare_loops(
    found: Sequence[Loop], original: Sequence[Loop], demands: Demands
) -> Iterator[Finding]:
    spare = Counter(found)
    missing: list[tuple[Loop, Construct]] = []
    free = 0  # Loops whose schedule is the implementation's choice.
    for loop, count in Counter(original).items():
        if not (construct := demands.locate_scheduled(loop.call)):
            free += count
            continue
        fitting = [own for own in spare if _fits(own, loop, construct)]
        for own in sorted(fitting, key=lambda own: own.iterations != loop.iterations):
            taken = min(count, spare[own])
            spare[own], count = spare[own] - taken, count - taken
        if count:
            missing.append((loop, construct))
    for loop, construct in missing:
        # A static schedule needs no runtime, so it is wrong only if another ran in its place.
        if loop.schedule == "static" and spare.total() <= free:
            continue
        instead = min(+spare, key=lambda own: own.iterations != loop.iterations, default=None)
        ran = _describe(instead) if instead else "without the runtime's scheduler"
        message = f"a loop of {loop.iterations} iterations ran {ran}, "
        message += f"but must run {_describe(loop)}"
        yield _report("cpu.wrong-schedule", message, construct, "schedule")


def _fits(own: Loop, right: Loop, construct: Construct) -> bool:
    if own.schedule != right.schedule:
        return False
    clause = construct.directive.find("schedule")
    # `simd` rounds the chunk as the compiler likes, and a nest may be numbered in another way.
    if not clause or "simd" in (clause.tokens or ()) or own.iterations != right.iterations:
        return True
    if right.schedule == "guided":
        return own.chunks == right.chunks
    return own.largest_chunk == right.largest_chunk


def _describe(loop: Loop) -> str:
    if loop.schedule == "guided":
        return f"as guided, in {loop.chunks} chunks"
    return f"as {loop.schedule}, in chunks of {loop.largest_chunk}"


def _report(code: str, message: str, construct: Construct | None, clause: str) -> Finding:
    if not construct:
        return Finding(code, message, construct="parallel", clause=clause)
    name = construct.directive.name
    return Finding(code, message, construct.file, construct.line, construct=name, clause=clause)
