"""Pair the source's offload constructs with the ids, launches and data calls of the output."""

from __future__ import annotations

import difflib
from collections import defaultdict
from collections.abc import Iterator

from layers.evidence.offload import DataCall, Launch, OffloadModel
from lowering_tests.formulas import find_variable
from lowering_tests.regions import Region
from lowering_tests.source_file import SourceFile
from lowering_tests.timelines import Timelines

ACTIONS = {
    "target data": ("begin", "end"),
    "target enter data": ("begin",),
    "target exit data": ("end",),
    "target update": ("update",),
}


class OffloadPairs:
    """Which id, launch and data call was made for each offload construct."""

    def __init__(self, model: OffloadModel, timelines: Timelines, original: SourceFile):
        self._model, self._timelines, self._original = model, timelines, original
        self.regions: dict[str, Region] = {}  # By the id that was made for each.
        self.launches: list[tuple[Region, Launch]] = []  # By where each stands, not by its id.
        self.data_calls: dict[tuple[Region, str], DataCall] = {}
        self.stray_data_calls: list[DataCall] = []
        self._match_ids()
        self._match_launches()
        self._match_data_calls()

    def is_optional(self, region: Region) -> bool:
        """Whether the output may hold nothing for it."""
        omits = self._model.dialect.omits_unused_code
        return (omits and region.may_vanish) or self._original.may_be_omitted(region, self._model)

    def list_own_launches(self) -> list[tuple[Region, Launch]]:
        """Return the launches that use their region's id, since the others can't be judged."""
        return [pair for pair in self.launches if self.regions.get(pair[1].id or "") is pair[0]]

    def _match_ids(self) -> None:
        """Go by the line in an id's name, and by order where the source has been edited since."""
        owners = {
            event.id: function
            for function, events in self._timelines.items()
            for event in events
            if isinstance(event, Launch) and event.id in self._model.ids
        }
        origins = self._model.origins
        names = list(dict.fromkeys([*filter(None, owners), *self._model.ids]))
        names.sort(key=lambda name: origins[name].line if name in origins else 0)
        ids: dict[str | None, list[str]] = defaultdict(list)
        for name in names:
            ids[origins[name].function if name in origins else owners.get(name)].append(name)
        free = list(self._original.targets)
        for function, listed in ids.items():
            own = [region for region in free if region.construct.function == function]
            by_order = len(own) == len(listed) and not self._model.dialect.omits_unused_code
            for position, name in enumerate(listed):
                line = origins[name].line if name in origins else None
                on_line = (r for r in own or free if r.construct.line == line and r in free)
                region = own[position] if by_order else next(on_line, None)
                if region:
                    self.regions[name] = region
                    if not region.construct.in_template:
                        free.remove(region)

    def _match_launches(self) -> None:
        for function, events in self._timelines.items():
            launches = [event for event in events if isinstance(event, Launch)]
            own = [r for r in self._original.targets if r.construct.function == function]
            if len(own) == len(launches) and not any(event.source_line for event in launches):
                self.launches += zip(own, launches, strict=True)
            elif any(event.source_line for event in launches):
                self.launches += filter(None, map(self._place_by_line, launches))
            else:
                known = (launch for launch in launches if launch.id in self.regions)
                self.launches += ((self.regions[launch.id or ""], launch) for launch in known)

    def _place_by_line(self, launch: Launch) -> tuple[Region, Launch] | None:
        owner = self.regions.get(launch.id or "")
        regions = filter(None, (owner, *self._original.targets))
        region = next((r for r in regions if r.construct.line == launch.source_line), owner)
        return (region, launch) if region else None

    def _match_data_calls(self) -> None:
        for function, events in self._timelines.items():
            for action in ("begin", "end", "update"):
                calls = [e for e in events if isinstance(e, DataCall) and e.action == action]
                regions = [r for r in self._original.data if action in ACTIONS[r.name]]
                if any(call.source_line for call in calls):
                    pairs = list(self._pair_by_line(regions, calls, action))
                else:
                    regions = [r for r in regions if r.construct.function == function]
                    if action == "end":  # An inner region ends first.
                        regions.sort(key=_order_of_ending)
                    pairs = list(_pair_by_order(regions, calls))
                self.data_calls.update(((region, action), call) for region, call in pairs)
                paired = {id(call) for _, call in pairs}
                self.stray_data_calls += (call for call in calls if id(call) not in paired)

    def _pair_by_line(
        self, regions: list[Region], calls: list[DataCall], action: str
    ) -> Iterator[tuple[Region, DataCall]]:
        taken: list[Region] = []
        for call in calls:
            on_line = [region for region in regions if region.construct.line == call.source_line]
            if action == "end":
                on_line.sort(key=_order_of_ending)
            if on_line:
                taken.append(next((r for r in on_line if r not in taken), on_line[-1]))
                yield taken[-1], call


def _order_of_ending(region: Region) -> tuple[int, int]:
    construct = region.construct
    return construct.last_line, -len(construct.list_enclosing())


def _pair_by_order(
    regions: list[Region], calls: list[DataCall]
) -> Iterator[tuple[Region, DataCall]]:
    """Pair them in order. Where one is missing or extra, the mapped variables show which."""
    if len(regions) == len(calls):
        yield from zip(regions, calls, strict=True)
        return
    names = frozenset().union(*(region.scope.variables for region in regions))
    wanted = [frozenset(item.name for item in region.items) for region in regions]
    given = [frozenset(find_variable(a, names) for a in c.arrays.arguments or ()) for c in calls]
    matcher = difflib.SequenceMatcher(None, wanted, given, autojunk=False)
    for _, first, last, first_call, last_call in matcher.get_opcodes():
        yield from zip(regions[first:last], calls[first_call:last_call], strict=False)
