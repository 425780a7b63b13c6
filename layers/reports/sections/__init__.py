"""Turn the JSON of each kind of report into sections of a document."""

from __future__ import annotations

from typing import Any

from layers.registry import load_object
from layers.reports.document import Section

Json = dict[str, Any]

KINDS = {
    "run": "stack:describe_run",
    "check": "stack:describe_check",
    "calibrate": "stack:describe_calibration",
    "bench": "benchmarks:describe_bench",
    "compare": "benchmarks:describe_comparison",
    "sweep": "benchmarks:describe_sweep",
}


def list_sections(report: Json) -> list[Section]:
    """A run that reached the gpu layer holds that layer's report as well."""
    section: Section = load_object(f"{__name__}.{KINDS[report['kind']]}")(report)
    return [section, *(list_sections(report["benchmarks"]) if report.get("benchmarks") else ())]
