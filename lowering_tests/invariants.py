"""Apply every family of invariants that the model and the source at hand allow."""

from __future__ import annotations

from layers.evidence.offload import Call, DataCall, Launch, OffloadModel
from lowering_tests import data_regions, identity, packet, preservation
from lowering_tests.conditions import check_offload_clauses
from lowering_tests.dependences import check_offload_dependences
from lowering_tests.fairness import check_fairness
from lowering_tests.host_calls import check_host_calls
from lowering_tests.host_constructs import check_host_constructs
from lowering_tests.host_lines import check_host_lines
from lowering_tests.kernels import check_kernel
from lowering_tests.lifecycle import check_lifecycle
from lowering_tests.maps import check_maps
from lowering_tests.offload_pairs import OffloadPairs
from lowering_tests.regions import Region
from lowering_tests.review import Review
from lowering_tests.source_file import SourceFile
from lowering_tests.timelines import Timelines, build_timelines

NEED_THE_SOURCE = (
    "one kernel for each target region",
    "maps against the clauses",
    "what each data region encloses",
    "fairness of teams and threads",
    "if, device, depend, proc_bind and schedule",
    "private copies, reductions and atomic constructs",
    "comments and inactive code",
    "outlined functions and barriers for each host construct",
)
NEED_THE_DEVICE_FILE = ("each entry's kernel", "the kernels' parameters", "the device include")


def apply_invariants(
    model: OffloadModel, original: SourceFile | None, *, others_offload: bool = False
) -> Review:
    """Judge one file. With `others_offload` another file does, so `main` must prepare."""
    review = Review(model)
    if model.shows_offload:
        _check_offload(review, original)
    elif original:
        _check_offload_calls(review, original)
    if model.shows_host_calls:
        events = model.list_events()
        calls = any(isinstance(event, Launch | DataCall) for event in events)
        offloads = (
            others_offload or calls or bool(model.entries or (original and original.offloads))
        )
        if model.shows_offload:
            check_lifecycle(review, original, program_offloads=offloads)
        check_host_calls(review)
        if original:
            check_host_constructs(review, original)
    elif original and model.emitted_lines is not None:
        check_host_lines(review, original)
    for file in model.files or ():
        preservation.check_text(review, file)
    return review


def _check_offload_calls(review: Review, original: SourceFile) -> None:
    """Check that device constructs leave some call, where a launch's shape isn't known."""
    calls = (event for event in review.model.list_events() if isinstance(event, Call))
    offloads = any(call.name.startswith("__tgt_") for call in calls)
    for region in (*original.targets, *original.data):
        review.leave_undecided("the maps and the launch of generated Fortran", region.place)
        review.count()
        if not offloads:
            review.report("call-missing", f"{region} became no call of the runtime", region.place)


def _check_offload(review: Review, original: SourceFile | None) -> None:
    model = review.model
    timelines = build_timelines(model)
    calls = [event for event in model.list_events() if isinstance(event, Launch | DataCall)]
    identity.check_entries(review)
    entries_hold = not review.findings
    launches = identity.check_launch_ids(review, timelines)
    matching = OffloadPairs(model, timelines, original) if original else None
    if original and matching:
        identity.check_regions(review, original, matching)
    else:
        identity.check_unreachable_launches(review, launches)
    packet.check_widths(review)
    for call in calls:
        packet.check_arrays(review, call)
    for launch in launches:
        kernel = packet.find_kernel(model, launch) if entries_hold else None
        packet.check_launch(review, launch, kernel)
    if original and matching:
        _check_clauses(review, original, matching, timelines, with_kernels=entries_hold)
        data_regions.check_data_regions(review, original, matching, timelines)
    else:
        data_regions.check_data_pairs(review)
    if original and matching and model.files:
        preservation.check_preservation(review, original, matching, model.files)


def _check_clauses(
    review: Review,
    original: SourceFile,
    matching: OffloadPairs,
    timelines: Timelines,
    *,
    with_kernels: bool,
) -> None:
    """Judge each launch and data call by the clauses of its directive."""
    data_calls = ((region, call) for (region, _), call in matching.data_calls.items())
    pairs: list[tuple[Region, Launch | DataCall]] = [*matching.list_own_launches(), *data_calls]
    for region, event in pairs:
        with review.about(region.construct):
            check_maps(review, original, region, event, timelines)
            check_offload_clauses(review, original, region, event)
            check_offload_dependences(review, region, event, timelines)
            if isinstance(event, Launch):
                check_fairness(review, original, region, event)
                if with_kernels and (kernel := packet.find_kernel(review.model, event)):
                    check_kernel(review, original, region, event, kernel)
