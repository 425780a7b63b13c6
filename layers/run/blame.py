"""Say what a finding is about, and whether the machine is to blame for it."""

from __future__ import annotations

import re
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from layers import process
from layers.causes import name_cause
from layers.errors import UsageError
from layers.files import read_text
from layers.openmp.directives import SENTINEL, Directive, read_directive
from layers.openmp.equivalence import compare_directives
from layers.results import INTERNAL_ERROR, Finding, Verdict

# In quotes, these are a line of the program that the compiler shows.
_MACHINE_FAULT = re.compile(
    r'(?m)^[^"\n]*(?:"[^"\n]*"[^"\n]*)*(?:No space left on device|Disk quota exceeded'
    r"|Too many open files|Read-only file system|Input/output error|Stale file handle"
    r"|(?i:writ|creat|exec).*Permission denied|Cannot allocate memory"
    r"|error while loading shared libraries|fork: (?:retry: )?Resource temporarily).*"
)
_COMPLAINT_BYTES = 20_000


def find_machine_fault(printed: str) -> str | None:
    """The line in which a tool complains of the machine, such as of a full disk."""
    found = _MACHINE_FAULT.search(printed[-_COMPLAINT_BYTES:])
    return found[0].strip() if found else None


def refuse_machine_faults(
    call: process.Call, proceed: Callable[[], process.Completed]
) -> process.Completed:
    """Keep a tool's failure on a full disk from counting as a refusal, right or wrong."""
    ran = proceed()
    is_test_program = (
        call.argv[0].startswith("./") or call.memory_limit == process.TEST_PROGRAM_MEMORY
    )
    if not (ran.ok or is_test_program) and (fault := find_machine_fault(ran.err)):
        raise OSError(fault)
    return ran


def explain_own_fault(error: Exception) -> Verdict:
    """The verdict on a case that the machine, or a bug of ours, kept from being judged."""
    if isinstance(error, OSError):
        return Verdict((Finding(INTERNAL_ERROR, f"the check could not run: {error}"),))
    message = f"layers itself failed, which is a bug to report: {error!r}"
    origin = traceback.extract_tb(error.__traceback__)[-6:]
    detail = "\n".join(f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in origin)
    return Verdict((Finding(INTERNAL_ERROR, message, detail=detail or None),))


def attach_source(finding: Finding) -> Finding:
    if finding.source is None and finding.file and finding.line:
        with suppress(UsageError, IndexError):
            lines = read_text(Path(finding.file)).split("\n")
            return replace(finding, source=lines[finding.line - 1])
    return finding


def name_subject(finding: Finding) -> Finding:
    """Fill in the construct, clause and cause where the check did not."""
    directive = _read_line(finding.source)
    clauses = list_clauses(finding)
    return replace(
        finding,
        construct=finding.construct or (directive and directive.name) or None,
        clause=finding.clause or (min(clauses) if len(clauses) == 1 else None),
        cause=name_cause(finding),
    )


def list_clauses(finding: Finding) -> set[str]:
    """Every clause that a finding is about. One reprint may have lost several."""
    clauses = {finding.clause} if finding.clause else set()
    expected = _read_line(finding.expected)
    found = list(filter(None, map(_read_line, (finding.found or "").split("\n"))))
    if expected and found:
        clauses.update(d.clause for d in compare_directives(expected, found) if d.clause)
    if not clauses and not name_cause(finding) and (directive := _read_line(finding.source)):
        words = set(re.findall(r"\w+", finding.message))
        clauses = {clause.name for clause in directive.clauses} & words
    return clauses


def _read_line(text: str | None) -> Directive | None:
    if not text or "\n" in text or not SENTINEL.match(text):
        return None
    with suppress(UsageError):
        return read_directive(text.rstrip("\\& \t"))
    return None
