"""Turn the JSON of each kind of report into sections of a document."""

from __future__ import annotations

from typing import Any

from layers.registry import REPORT_KINDS, load_object
from layers.reports.document import Section

Json = dict[str, Any]


def list_sections(report: Json) -> list[Section]:
    """Describe a report, and the gpu layer's report too if it holds one."""
    section: Section = load_object(REPORT_KINDS[report["kind"]])(report)
    return [section, *(list_sections(report["benchmarks"]) if report.get("benchmarks") else ())]
