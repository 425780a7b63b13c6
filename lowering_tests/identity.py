"""Identity: each target region has one id, one entry and one kernel, and its launch uses them."""

from __future__ import annotations

from itertools import pairwise

from layers.evidence.offload import Entry, Launch
from lowering_tests.offload_pairs import OffloadPairs
from lowering_tests.reach import explain_reach
from lowering_tests.review import Review
from lowering_tests.source_file import SourceFile
from lowering_tests.timelines import Timelines


def check_entries(review: Review) -> None:
    model = review.model
    by_id: dict[str, Entry] = {}
    by_kernel: dict[str, Entry] = {}
    for entry in model.entries:
        review.count()
        _check_entry(review, entry)
        if entry.id and (first := by_id.setdefault(entry.id, entry)) is not entry:
            review.report("id-shared", f"'{first.name}' also holds '{entry.id}'", entry.place)
        elif entry.kernel and (first := by_kernel.setdefault(entry.kernel, entry)) is not entry:
            review.report("kernel-shared", f"'{first.name}' names this kernel too", entry.place)
        elif not _share_origin(review, entry):
            message = f"the entry ties '{entry.id}' to another region's kernel, '{entry.kernel}'"
            review.report("entry-wrong-kernel", message, entry.place)
    if not review.findings:
        for name, place in model.repeated_ids.items():
            review.report("id-shared", f"'{name}' is defined again", place)
    _check_kernels(review)
    if not review.findings:  # Otherwise these only repeat what is wrong with an entry.
        for name in sorted(model.ids.keys() - by_id.keys()):
            review.report("entry-missing", f"no entry registers '{name}'", model.ids[name])
    # A compiler that drops unused entries may keep their host copies, which stand for kernels.
    if not review.findings and not model.dialect.omits_unused_code:
        for kernel in model.kernels or ():
            if kernel.name not in by_kernel and kernel.name in model.origins:
                review.report("entry-missing", f"no entry names '{kernel.name}'", kernel.place)


def _check_entry(review: Review, entry: Entry) -> None:
    section = review.model.dialect.section
    if entry.section != section:
        message = "the entry is outside its section, so the runtime never sees it"
        review.report("entry-section", message, entry.place, section, entry.section or "none")
    if entry.id not in review.model.ids:
        review.report("entry-malformed", "the entry holds no defined id's address", entry.place)
    if not entry.kernel:
        review.report("entry-malformed", "the entry holds no kernel's name", entry.place)
    if entry.size != 0:
        message = "an entry with a size registers a variable, not a kernel"
        review.report("entry-malformed", message, entry.place, 0, entry.size)


def _share_origin(review: Review, entry: Entry) -> bool:
    model = review.model
    if model.kernels is not None and all(k.name != entry.kernel for k in model.kernels):
        return True  # It is reported as a missing kernel.
    origins = {model.origins.get(name or "") for name in (entry.id, entry.kernel)}
    return None in origins or len(origins) == 1


def _check_kernels(review: Review) -> None:
    if review.model.kernels is None:
        return
    for entry in review.model.entries:
        named = [kernel for kernel in review.model.kernels if kernel.name == entry.kernel]
        if entry.kernel and not named:
            review.report("kernel-missing", f"no kernel is named '{entry.kernel}'", entry.place)
        for kernel in named[1:]:
            review.report("kernel-repeated", f"'{kernel.name}' is defined again", kernel.place)
        if named and not named[0].c_linkage:
            message = 'the kernel is static or outside extern "C", so its name won\'t be found'
            review.report("kernel-linkage", message, named[0].place)
        if named and named[0].has_mode is False:
            message = f"the runtime finds no '{entry.kernel}_exec_mode' beside the kernel"
            review.report("kernel-mode-missing", message, named[0].place)


def check_launch_ids(review: Review, timelines: Timelines) -> list[Launch]:
    """Judge by the function and line in the ids' names. Return the launches that look right."""
    model = review.model
    wrong: list[Launch] = []
    launches: list[Launch] = []
    for function, events in timelines.items():
        own = [event for event in events if isinstance(event, Launch)]
        launches += own
        for launch in own:
            origin = model.origins.get(launch.id or "")
            if launch.malformed:
                message = "the launch call has the wrong number of arguments"
                review.report("launch-malformed", message, launch.place)
                wrong.append(launch)
            elif launch.id not in model.ids:
                message = "the launch doesn't pass the address of a registered id"
                review.report("launch-wrong-id", message, launch.place, found=launch.id)
                wrong.append(launch)
            elif origin and origin.function != function and _is_user_function(review, function):
                message = f"'{function}' launches an id that was made for '{origin.function}'"
                review.report("launch-wrong-id", message, launch.place, found=launch.id)
                wrong.append(launch)
        named = [e for e in own if e.id in model.origins and not e.source_line and e not in wrong]
        for first, second in pairwise(named):
            if model.origins[first.id or ""].line > model.origins[second.id or ""].line:
                message = f"'{first.id}' is launched before '{second.id}', against their order"
                review.report("launch-wrong-id", message, first.place)
                wrong += (first, second)
    if not wrong:
        wrong += _check_use_of_ids(review, launches)
    return [launch for launch in launches if launch not in wrong]


def _is_user_function(review: Review, name: str) -> bool:
    return review.model.shows_host_calls and not name.startswith("OUT__")


def _check_use_of_ids(review: Review, launches: list[Launch]) -> list[Launch]:
    model = review.model
    if model.dialect.omits_unused_code:  # Such a compiler also copies code, as for `simd if`.
        return []
    idle = [name for name in model.ids if all(launch.id != name for launch in launches)]
    live = [launch for launch in launches if not launch.dead]
    again = [e for index, e in enumerate(live) if any(e.id == o.id for o in live[:index])]
    for launch in again:
        if idle:
            message = f"two launches use '{launch.id}', and none uses '{idle[0]}'"
            review.report("launch-wrong-id", message, launch.place)
        else:
            review.report("launch-repeated", f"'{launch.id}' is launched again", launch.place)
    if again:
        return [launch for launch in launches if any(launch.id == other.id for other in again)]
    for name in idle:
        if model.shows_outlined:
            review.report("launch-missing", f"nothing launches '{name}'", model.ids[name])
        else:
            review.leave_undecided("its launch, which may be outlined", model.ids[name])
    return []


def check_unreachable_launches(review: Review, launches: list[Launch]) -> None:
    """Report dead launches. Only do so without the source, whose region may be dead too."""
    for launch in launches:
        if launch.dead:
            review.report("launch-missing", "this launch can never run", launch.place)


def check_regions(review: Review, original: SourceFile, matching: OffloadPairs) -> None:
    model = review.model
    reported = {finding.code.removeprefix("lowering.") for finding in review.findings}
    for region in original.targets:
        launches = [launch for own, launch in matching.launches if own is region]
        if region not in matching.regions.values():
            if matching.is_optional(region) or region.may_vanish:
                review.leave_undecided("a region that never runs, and has no kernel", region.place)
            else:
                review.count()
                review.report("region-missing", f"{region} has no id and no entry", region.place)
        elif region.may_vanish or not all(launch.dead for launch in launches):
            continue
        elif launches or not (reported or matching.is_optional(region)):
            place = launches[0].place if launches else region.place
            review.report("launch-missing", f"{region} is never launched", place)
    for name in model.ids:
        if name not in matching.regions and not _has_metadirective(original):
            message = f"'{name}' belongs to no target region of the source"
            review.report("region-unexpected", message, model.ids[name])
    for region, launch in matching.launches:
        owner = matching.regions.get(launch.id or "")
        if owner and owner is not region and "launch-wrong-id" not in reported:
            message = f"the launch for {region} uses the id of {owner}"
            review.report("launch-wrong-id", message, launch.place, found=launch.id)
        if model.shows_host_calls and (
            problem := explain_reach(original, region.construct, launch)
        ):
            review.report("launch-conditional", f"the launch for {region} {problem}", launch.place)


def _has_metadirective(original: SourceFile) -> bool:
    """Whether the compiler may choose a target region that we don't know of."""
    return any("metadirective" in c.directive.name for c in original.model.constructs)
