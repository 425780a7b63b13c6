"""A test's own checks: its exit status, and the patterns that its output must match."""

from __future__ import annotations

import re
from pathlib import Path

from msgspec import Struct

from cpu_equiv.runs import Run
from cpu_equiv.settings import Settings
from layers import process
from layers.cases import Program
from layers.cases.scripts import OutputCheck
from layers.errors import UsageError
from layers.results import Outcome
from layers.toolchains.llvm import find_llvm_tool

SKIPPED_STATUS = 77  # Automake's convention, which Meson and others follow.

_ENDINGS = {
    "signal": ("cpu.crashed", Outcome.CRASHED),
    "timeout": ("cpu.timeout", Outcome.TIMEOUT),
    "flood": ("cpu.flood", Outcome.FAILED),
    "unstartable": ("cpu.build-failed", Outcome.FAILED),
    "exit": ("cpu.left-processes", Outcome.FAILED),
}
_SAYS_PASSED = re.compile(r"(?i)\b(?:pass(?:ed)?|ok|success\w*|correct)\b")
_SAYS_FAILED = re.compile(r"(?i)\b(?:fail(?:ed|ure)?|unsuccessful|incorrect|wrong|not ok)\b")
_SAYS_SKIPPED = re.compile(r"(?i)\bskipp(?:ed|ing)\b")
_FILE_CHECK_ERROR = re.compile(r"(?m)^(.+?):(\d+):\d+: error: (.*)")


class FailedCheck(Struct, frozen=True):
    code: str
    what: str  # Completes "the program", as in "exited with status 1".
    outcome: Outcome = Outcome.FAILED
    expected: str | None = None
    found: str | None = None
    detail: str | None = None  # FileCheck's words.
    file: str | None = None
    line: int | None = None


def find_failed_check(run: Run, settings: Settings) -> FailedCheck | None:
    """Judge a run by what needs no other build."""
    completed = run.completed
    dies_as_asked = settings.status == "failure" and completed.ending == "signal"
    if run.problem and not dies_as_asked:
        code, outcome = _ENDINGS[completed.ending]
        return FailedCheck(code, run.problem, outcome)
    if not _is_right_status(completed.status, settings):
        wanted = "a failure" if settings.status == "failure" else f"status {settings.status or 0}"
        what, found = completed.describe_ending(), f"status {completed.status}"
        return FailedCheck("cpu.wrong-status", what, expected=wanted, found=found)
    if settings.scripted and settings.scripted.output:
        return _check_output(run, settings.scripted.output, settings.scripted.line)
    return None


def skips_itself(run: Run) -> bool:
    """Whether a failing status only means that the test found nothing to test here."""
    last_line = run.completed.out.rstrip().rpartition("\n")[2]
    says_so = _SAYS_SKIPPED.search(last_line) and not says_failed(run)
    return not run.problem and (run.completed.status == SKIPPED_STATUS or bool(says_so))


def says_failed(run: Run) -> bool:
    return _SAYS_FAILED.search(run.completed.out + run.completed.err) is not None


def prints_only_a_verdict(run: Run, program: Program) -> bool:
    """Whether its output holds no value that another build could dispute."""
    text = (run.completed.out + run.completed.err).replace(program.path.name, "")
    lines = filter(None, map(str.strip, text.split("\n")))
    return not run.files and all(_SAYS_PASSED.search(x) and not re.search(r"\d", x) for x in lines)


def _is_right_status(status: int, settings: Settings) -> bool:
    if settings.status is None:
        # A program that gives its `X.expected` may exit as other builds do.
        return status == 0 or settings.expected is not None
    return status != 0 if settings.status == "failure" else status == settings.status


def _check_output(run: Run, check: OutputCheck, line: int) -> FailedCheck | None:
    printed = run.completed.stdout + (run.completed.stderr if check.with_stderr else b"")
    if check.order != "printed":
        key = _read_leading_number if check.order == "by number" else bytes
        printed = b"".join(text + b"\n" for text in sorted(printed.splitlines(), key=key))
    if check.check_file:
        return _run_file_check(printed, check.check_file, check.options, line)
    text = printed.decode(errors="replace")
    if re.search(check.pattern or "", text, re.S):
        return None
    what = "printed nothing that matches its dg-output"
    found = text[-200:] or "no output"
    return FailedCheck("cpu.wrong-output", what, expected=check.pattern, found=found, line=line)


def _read_leading_number(line: bytes) -> int:
    number = re.match(rb"\s*-?\d{1,100}", line)
    return int(number[0]) if number else 0


def _run_file_check(
    printed: bytes, checks: Path, options: tuple[str, ...], line: int
) -> FailedCheck | None:
    tool = find_llvm_tool("FileCheck")
    argv: list[str | Path] = [*tool.argv, checks, *options, "--dump-input=never"]
    # FileCheck takes empty input for bad usage, but here it is the program's fault.
    ran = process.run(argv, env=tool.env, stdin=printed or b"\n", timeout=120)
    if ran.ok:
        return None
    error = _FILE_CHECK_ERROR.search(ran.err)
    if ran.status != 1 or not error:
        raise UsageError(f"FileCheck can't use this test: {ran.err.strip()[:300]}", None, line)
    is_in_checks = error[1] == str(checks)
    return FailedCheck(
        "cpu.wrong-output",
        f"printed what FileCheck refuses ({error[3]})",
        detail="\n".join(text[:300] for text in ran.err.splitlines()[:12]),
        file=error[1] if is_in_checks else None,
        line=int(error[2]) if is_in_checks else line,
    )
