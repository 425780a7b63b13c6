"""Hold a release's benchmarks to those of the last release."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from gpu_bench.campaigns.comparison import compare_reports
from gpu_bench.campaigns.report import ComparedRow, CompareReport
from gpu_bench.campaigns.store import open_report
from gpu_bench.report import BenchReport, BenchRow
from layers.errors import UsageError
from layers.results import CaseResult, Finding, LayerResult, Outcome, Status


class LastRelease:
    def __init__(self, path: Path):
        """Open its campaign at once, so that a bad one is refused before any layer runs."""
        self._path, self._report = path, open_report(path)
        if not self._report.gpu_result:
            raise UsageError("this is no GPU result: it was measured on the host device", path)
        if all(row.verdict == "withheld" for row in self._report.rows):
            raise UsageError("no row of this campaign has times to compare with", path)

    def judge(self, new: BenchReport | None, layer: LayerResult) -> CompareReport | None:
        """Add a case to the gpu layer for each of the last release's rows."""
        if new is None:
            if layer.status is Status.NOT_APPLICABLE:  # Any other status fails the release already.
                layer.status, layer.reason = Status.FAILED, "the last release had benchmarks"
            return None
        old = replace(self._report, rows=_take_names(self._report.rows, new.rows))
        comparison = compare_reports(old, new, (str(self._path), "this release"))
        cases = [_as_case(row) for row in comparison.rows if row.old_verdict]
        layer.cases = [*layer.cases, *cases]
        layer.checked = sum(case.checked for case in layer.cases)
        layer.unchecked = sum(case.unchecked for case in layer.cases)
        if any(case.outcome.gates for case in cases):
            layer.status = Status.FAILED
        elif comparison.exit_status:
            layer.status, layer.reason = Status.FAILED, "no row could be compared with the last's"
        return comparison


def _take_names(old: list[BenchRow], new: list[BenchRow]) -> list[BenchRow]:
    """Give old rows the names that they have now, which depend on where a command was run."""
    free = {row.name for row in new} - {row.name for row in old}
    renamed = []
    for row in old:
        folder = PurePosixPath(row.name).name
        namesakes = [name for name in free if PurePosixPath(name).name == folder]
        if len(namesakes) == 1 and all(other.name != row.name for other in new):
            free.remove(namesakes[0])
            renamed.append(replace(row, name=namesakes[0]))
        else:
            renamed.append(row)
    return renamed


def _as_case(row: ComparedRow) -> CaseResult:
    name, findings = f"{row.name}, since the last release", tuple(_list_failures(row))
    if findings:
        return CaseResult(name, Outcome.FAILED, findings)
    notes = (f"{row.verdict}: {' '.join(row.explanation)}",)
    if row.verdict == "refused":
        return CaseResult(name, Outcome.UNSUPPORTED, notes=notes, unchecked=1)
    shown = notes if row.verdict == "suspected-regression" else ()
    return CaseResult(name, Outcome.PASSED, notes=shown, checked=1 + len(row.kernels))


def _list_failures(row: ComparedRow) -> Iterator[Finding]:
    if row.new_verdict is None:
        yield Finding("gpu.row-missing", "the last release has this benchmark, and it is gone")
    elif row.verdict == "regression":
        for found in row.findings:
            if found.code == "gpu.regression" or found.withholds:
                yield Finding(found.code, found.message, detail=found.evidence)
