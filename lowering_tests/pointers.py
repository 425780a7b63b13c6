"""An unlisted pointer that is mapped with a length, though OpenMP gives its section none.

An older REX gives it the size of a pointer. That does no harm exactly when those bytes are on the
device already, since the runtime then copies nothing. Otherwise it reads storage that may not
exist, or refuses a section that overlaps a mapped one.
"""

from __future__ import annotations

from layers.evidence.offload import Argument, DataCall, Launch, MapBits
from layers.evidence.values import ZERO, Value, combine
from lowering_tests.needs import Need
from lowering_tests.regions import Region, Storage
from lowering_tests.review import Review
from lowering_tests.source_file import SourceFile

_SCALARS = ("integer", "real", "scalar")


def check_length(
    review: Review,
    original: SourceFile,
    region: Region,
    event: Launch | DataCall,
    need: Need,
    row: Argument,
) -> None:
    if row.bits & MapBits.LITERAL or row.size.constant == 0:
        return
    holds = _is_present(original, region, need, row.size)
    what = "an unlisted pointer with a length, which its section must cover"
    if review.is_broken(holds, what, event.place):
        message = f"'{need.text}' is mapped with a length, but no mapped section holds those bytes"
        place, found = event.arrays.sizes_place or event.place, region.scope.show(row.size)
        review.report("map-size", message, place, f"0, because {need.reason}", found)


def _is_present(original: SourceFile, region: Region, need: Need, size: Value) -> bool | None:
    """Whether `size` bytes from the pointer on are mapped when the region starts."""
    pointer = need.storage.begin
    if pointer.constant == 0:
        return False
    for outer in region.construct.list_enclosing():
        data = original.regions[outer]
        sections = [i for i in data.items if i.listed.tokens[:2] == (need.variable, "[")]
        if data.name == "target data" and len(sections) == 1 and not data.conditions:
            return _covers(sections[0].storage, pointer, size)
    maps_storage = any(item.storage.kind not in _SCALARS for item in region.items) or any(
        storage.kind not in (*_SCALARS, "pointer") for storage in region.variables.values()
    )
    declares = any("declare target" in c.directive.name for c in original.model.constructs)
    may_be_mapped = original.data or maps_storage or declares or not original.is_whole_program
    return None if may_be_mapped else False


def _covers(section: Storage, pointer: Value, size: Value) -> bool | None:
    if not section.base or section.base.resolve() != pointer.resolve():
        return None  # The pointer has moved since the section was mapped.
    base = section.base
    start = section.begin.substitute(lambda part: ZERO if part == base else None).constant
    if start is not None and start > 0:
        return False
    spare = combine("-", section.size, size).constant
    return None if start is None or spare is None else start + spare >= 0
