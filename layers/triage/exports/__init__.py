"""Write a reduced case as another suite's test, or as a bug report.

The lines of lit and DejaGnu go into the reduced file itself, which stays a case of layers too.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from layers.cases import Program
from layers.cases.discovery import EXPORTED
from layers.errors import UsageError
from layers.files import read_text
from layers.layer import Context
from layers.reports.text import shorten_path
from layers.triage.drafts import format_comment
from layers.triage.exports.bug_report import write_bug_report
from layers.triage.exports.commands import find_commands
from layers.triage.exports.dejagnu import write_dejagnu
from layers.triage.exports.lit import write_lit
from layers.triage.exports.rex import write_rex
from layers.triage.exports.specimens import Specimen
from layers.triage.reduction.reducer import Reduction


def write_exports(
    specimen: Specimen, reduction: Reduction, forms: Sequence[str], context: Context
) -> Iterator[str]:
    """Yield what to tell the user. The report is first, before test lines are added."""
    if not forms:
        return
    commands = find_commands(specimen, context)
    if "report" in forms:
        report = write_bug_report(specimen, reduction.result, commands, context)
        yield f"wrote {shorten_path(str(report))}"
    writers = {"rex": write_rex, "dejagnu": write_dejagnu, "lit": write_lit}
    for form in (form for form in writers if form in forms):
        case = specimen.case
        if not isinstance(case, Program):
            raise UsageError(
                f"a {form} test needs a program, and this is a bare directive", case.path
            )
        written = writers[form](case, specimen, commands, context)
        if form != "rex" and EXPORTED not in (text := read_text(case.path)):
            mark = format_comment(EXPORTED, case.language)
            case.path.write_text(f"{mark}\n{text}", encoding="utf-8")
        yield f"wrote a {form} test: {', '.join(shorten_path(str(path)) for path in written)}"
