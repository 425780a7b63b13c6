"""Launch packet: the arrays agree with each other, with the kernel and with the call."""

from __future__ import annotations

from layers.evidence.offload import (
    MEMBER_OF,
    Argument,
    DataCall,
    Kernel,
    Launch,
    MapBits,
    OffloadModel,
)
from lowering_tests.formulas import find_variable
from lowering_tests.review import Review

WIDEST_BLOCK = 1024


def check_arrays(review: Review, event: Launch | DataCall) -> None:
    arrays = event.arrays
    known = {role: length for role, length in arrays.lengths.items() if length is not None}
    if len({*known.values(), arrays.count} - {None}) > 1:
        found = ", ".join(f"{length} {role}" for role, length in known.items())
        message = "the four arrays and the argument count disagree in length"
        review.report("array-length", message, event.place, arrays.count, found)
    elif arrays.misplaced:
        message = f"'{arrays.misplaced}' is passed in the place of another array"
        review.report("array-misplaced", message, event.place)
    elif arrays.arguments is None:
        review.leave_undecided("the arrays, whose contents can't be traced", event.place)
    for position, argument in enumerate(arrays.arguments or (), 1):
        if problem := _explain_row(argument, in_launch=isinstance(event, Launch)):
            place = arrays.types_place or event.place
            review.report("map-invalid", f"argument {position} {problem}", place)


def check_widths(review: Review) -> None:
    for width in review.model.wrong_widths:
        message = f"{width.subject} has the wrong number of bytes"
        review.report("width-wrong", message, width.place, width.needed, width.given)


def _explain_row(argument: Argument, *, in_launch: bool) -> str | None:
    bits = argument.bits
    if bits < 0 or bits & ~MEMBER_OF & ~sum(MapBits):
        return f"has the type {bits}, with a bit that means nothing"
    if bits & MapBits.LITERAL and bits & MapBits.FROM:
        return "is a literal, so nothing can be copied back to it"
    if bits & MapBits.LITERAL and not in_launch:
        return "is a literal, which only a launch can pass"
    if (size := argument.size.constant) is not None and size < 0:
        return f"has the negative size {size}"
    return None


def find_kernel(model: OffloadModel, launch: Launch) -> Kernel | None:
    names = {entry.kernel for entry in model.entries if entry.id == launch.id}
    return next((kernel for kernel in model.kernels or () if {kernel.name} == names), None)


def check_launch(review: Review, launch: Launch, kernel: Kernel | None) -> None:
    model = review.model
    if bool(launch.packet) != model.dialect.launch_packet and launch.arrays.count is not None:
        message = f"this launch call doesn't belong to the {model.dialect.name} dialect"
        review.report("launch-malformed", message, launch.place)
    review.count()
    version = model.dialect.packet_version
    if launch.packet and launch.packet.version not in (version, None):
        message = "the runtime reads a packet of this version with another layout"
        review.report("launch-malformed", message, launch.place, version, launch.packet.version)
    _check_geometry(review, launch, kernel)
    if kernel:
        review.count()
        _check_parameters(review, launch, kernel)


def _check_geometry(review: Review, launch: Launch, kernel: Kernel | None) -> None:
    teams, threads = launch.teams.resolve(), launch.threads.resolve()
    bound = kernel.max_threads if kernel else None
    if bound and bound >= WIDEST_BLOCK:
        bound = None  # The runtime cuts a wider launch down to this, whatever the kernel says.
    # A thread count that the program computes may lie anywhere below the bound.
    is_fixed = all(name.startswith("_") for name in launch.threads.list_variables())
    bounds_teams = bool(bound) and teams.constant == bound and threads.constant not in (bound, None)
    swapped = launch.names_swapped or (is_fixed and bounds_teams)
    packet = launch.packet
    if packet and not (
        teams.equals(packet.teams.resolve()) and threads.equals(packet.threads.resolve())
    ):
        swapped = teams.equals(packet.threads.resolve()) and threads.equals(packet.teams.resolve())
        if not swapped:
            message = "the packet's teams and threads are not those of the call"
            given = f"{packet.teams.resolve()}, {packet.threads.resolve()}"
            review.report("geometry-mismatch", message, launch.place, f"{teams}, {threads}", given)
            return
    if swapped:
        review.report("geometry-swapped", "teams and threads are swapped", launch.place)
    elif bound and (threads.constant or 0) > bound:
        message = "the launch has more threads than the kernel's __launch_bounds__ allow"
        review.report("launch-bounds", message, launch.place, f"at most {bound}", threads)


def _check_parameters(review: Review, launch: Launch, kernel: Kernel) -> None:
    wanted = review.model.dialect.hidden_parameters
    parameters = kernel.parameters
    rows = [row for row in launch.arrays.arguments or () if row.bits & MapBits.TARGET_PARAM]
    hidden = [index for index, parameter in enumerate(parameters) if parameter.hidden]
    fits = launch.arrays.arguments is None or len(parameters) == wanted + len(rows)
    if fits:  # A user's own `void *` may be unused too.
        hidden = [i for i in hidden if i < wanted or "launch_env" in parameters[i].name]
    if hidden != list(range(wanted)):
        message = f"the runtime passes {wanted or 'no'} hidden parameter before the arguments"
        found = ", ".join(f"'{parameters[i].name}' at position {i + 1}" for i in hidden) or "none"
        review.report("hidden-parameter", message, kernel.place, found=found)
    elif not fits:
        message = f"'{kernel.name}' doesn't take as many parameters as this launch passes"
        review.report(
            "kernel-parameters", message, launch.place, len(parameters) - wanted, len(rows)
        )
    elif problem := _explain_parameters(kernel, wanted, rows):
        review.report("kernel-parameters", problem, launch.place)


def _explain_parameters(kernel: Kernel, hidden: int, rows: list[Argument]) -> str | None:
    parameters = kernel.parameters[hidden:]
    names = [parameter.variable for parameter in parameters if parameter.variable]
    carried = [find_variable(row, names) for row in rows]
    for parameter, row, name in zip(parameters, rows, carried, strict=False):
        if name and name != parameter.variable and parameter.variable in carried:
            return f"the parameter '{parameter.name}' receives '{name}'"
        if not row.bits & MapBits.LITERAL:
            if parameter.pointer is False:
                return f"the parameter '{parameter.name}' is no pointer, but receives an address"
        elif parameter.pointer and 0 < (row.size.constant or 0) < 8:
            return f"the parameter '{parameter.name}' is a pointer, but receives a scalar's value"
    return None
