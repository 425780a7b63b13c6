"""Check the schedule of a worksharing loop: as written, with its defaults filled in."""

from __future__ import annotations

from layers.compilers.printed import read_schedule
from layers.evidence.facts import Basis, Profile, Schedule
from layers.evidence.tree import HIDDEN
from layers.openmp.directives import tokenise
from layers.openmp.operands import spell_operand
from semantic_tests.review import ConstructReview

_FACT = "the schedule"
MODIFIERS = ("monotonic", "nonmonotonic", "simd")


def has_schedule(leaves: tuple[str, ...]) -> bool:
    return "for" in leaves or "do" in leaves


def check_schedule(review: ConstructReview, profile: Profile) -> None:
    if not has_schedule(review.leaves):
        return
    if expected := read_schedule(review.construct.directive):
        reason = "the clause says so"
        if expected.chunk is None and expected.kind in ("dynamic", "guided"):
            expected = Schedule(expected.kind, "1", expected.modifiers)
            reason = f"{expected.kind} has a chunk size of 1 by default"
    elif profile.absent_schedule:
        expected, reason = Schedule(profile.absent_schedule), "that is this compiler's default"
    else:
        return
    if not meets(review, expected):
        found = review.find_schedule()
        review.report(
            "semantic.schedule-wrong" if found else "semantic.schedule-missing",
            f"the schedule must be ({describe_schedule(expected)}), because {reason}",
            describe_schedule(expected),
            describe_schedule(found),
            clause="schedule",
        )


def meets(review: ConstructReview, expected: Schedule) -> bool:
    """Whether the compiler states this schedule, or all of it that it can show."""
    written, found = read_schedule(review.construct.directive), review.find_schedule()
    if found is None:
        if written and written.kind != expected.kind:
            return False
        is_excused = review.excuses(Basis.SCHEDULE if written else Basis.SCHEDULE_DEFAULT)
        (review.unchecked if is_excused else review.checked).add(_FACT)
        return is_excused
    review.checked.add(_FACT)
    modifiers = set(expected.modifiers)
    if written and modifiers.isdisjoint(("monotonic", "nonmonotonic")):
        in_order = expected.kind == "static" or review.construct.directive.find("ordered")
        modifiers.add("monotonic" if in_order else "nonmonotonic")  # What OpenMP 5.0 implies.
    if found.kind != expected.kind or not {*expected.modifiers} <= {*found.modifiers} <= modifiers:
        return False
    if found.chunk is None and expected.chunk is not None:
        is_default = expected.kind in ("dynamic", "guided") and expected.chunk == "1"
        unwritten = not (written and written.chunk)
        return is_default and unwritten and review.excuses(Basis.SCHEDULE_DEFAULT)
    if found.chunk is None or expected.chunk is None:
        return found.chunk == expected.chunk
    if found.chunk == HIDDEN:
        review.leave_unchecked(_FACT, "the chunk size, which the compiler doesn't show")
        return True
    fortran = review.construct.directive.fortran
    chunks = (chunk.lower() if fortran else chunk for chunk in (expected.chunk, found.chunk))
    return len({spell_operand(tuple(tokenise(chunk)), fortran=fortran) for chunk in chunks}) == 1


def describe_schedule(schedule: Schedule | None) -> str:
    if schedule is None:
        return "nothing"
    modifiers = f"{', '.join(schedule.modifiers)}: " if schedule.modifiers else ""
    return modifiers + ", ".join(filter(None, (schedule.kind, schedule.chunk)))
