"""REX's three dialects, and how to tell which one some output follows."""

from __future__ import annotations

from collections.abc import Sequence

from layers.evidence.offload import Call, DataCall, Dialect, Event, Launch

INIT, FINI = "rex_offload_init", "rex_offload_fini"
RUNTIME_PREFIXES = ("__kmpc_", "__tgt_", "rex_", "XOMP_")  # With those of the helper files.

LEGACY = Dialect(
    "legacy",
    launch_packet=False,
    marks_arguments=False,
    keeps_inactive_code=False,
    keeps_comments=False,
    marks_aggregates=False,
    fixed_device=0,
)
MARCH = Dialect(
    "march-2026",
    calls_init=True,
    calls_fini=True,
    launch_packet=False,
    marks_arguments=False,
    keeps_inactive_code=False,
    marks_aggregates=False,
    fixed_device=0,
)
CURRENT = Dialect("current", calls_init=True, hidden_parameters=1, marks_aggregates=False)
DIALECTS = {dialect.name: dialect for dialect in (LEGACY, MARCH, CURRENT)}


def recognise_files(events: Sequence[Event]) -> Dialect:
    """Tell the dialect by the files alone, as for output whose compiler is not at hand."""
    launches = [event for event in events if isinstance(event, Launch)]
    called = {event.name for event in events if isinstance(event, Call)}
    if any(launch.packet for launch in launches):
        return CURRENT
    if launches:
        return MARCH if called & {INIT, FINI} else LEGACY
    if called >= {INIT, FINI}:
        return MARCH
    devices = {event.device.constant for event in events if isinstance(event, DataCall)}
    return LEGACY if devices <= {0} and not called & {INIT, FINI} else CURRENT


def recognise_compiler(events: Sequence[Event], helper_header: str | None) -> Dialect:
    """Tell the dialect by what a fault can't change: the launch call and the runtime's header.

    Otherwise a compiler that forgot `rex_offload_init` would pass as one that never had it.
    """
    launches = [event for event in events if isinstance(event, Launch)]
    if any(launch.packet for launch in launches):
        return CURRENT
    if helper_header is None:
        return recognise_files(events) if launches else CURRENT
    if INIT not in helper_header:
        return recognise_files(events) if launches else LEGACY
    return MARCH if launches or "__tgt_target_kernel" not in helper_header else CURRENT
