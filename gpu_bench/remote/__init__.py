"""Measure a bundle on another machine: through `ssh`, or in a cluster's queue."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from layers.errors import UsageError, suggest

SCHEDULERS = ("slurm", "pbs", "lsf", "flux")


def measure_elsewhere(bundle: Path, out: Path, place: str, inform: Callable[[str], None]) -> None:
    """Write or resume the campaign `out`. `place` is `ssh:HOST` or `SCHEDULER[:KEY=VALUE,…]`."""
    kind, _, details = place.partition(":")
    if kind == "ssh":
        from gpu_bench.remote.ssh import measure_through_ssh

        measure_through_ssh(bundle, out, details, inform)
    elif kind in SCHEDULERS:
        from gpu_bench.remote.cluster import measure_in_queue

        measure_in_queue(bundle.absolute(), out.absolute(), kind, details, inform)
    else:
        raise UsageError(f"unknown place '{kind}'; {suggest(kind, ('ssh', *SCHEDULERS))}")
