"""Put a failing run into words."""

from __future__ import annotations

import difflib
import os
import shlex
from collections.abc import Sequence

from cpu_equiv.own_checks import FailedCheck
from cpu_equiv.runs import Channel, Run, count_threads
from cpu_equiv.votes import Ruling
from layers.execution.outputs import Difference
from layers.results import Finding

CODES: dict[Channel, str] = {
    "stdout": "cpu.wrong-output",
    "stderr": "cpu.wrong-stderr",
    "exit status": "cpu.wrong-status",
    "files": "cpu.wrong-file",
}


def report_failed_check(run: Run, failed: FailedCheck, others: str) -> Finding:
    """Report a run that fails the test's own checks. `others` says how the other builds fare."""
    printed = run.completed.err or run.completed.out
    last_words = [line[:300] for line in printed[-4000:].splitlines()[-10:]]
    return Finding(
        failed.code,
        f"at {count_threads(run.threads)} the program {failed.what}; {others}",
        failed.file,
        failed.line,
        expected=failed.expected,
        found=failed.found,
        detail=describe_run(run, [failed.detail] if failed.detail else last_words),
    )


def report_ruling(run: Run, channel: Channel, ruling: Ruling) -> Finding:
    assert ruling.rival and ruling.difference
    difference = ruling.difference
    theirs = ruling.rival.list_runs(run.threads)[0].read(channel)
    if ruling.result == "wrong":
        reason = f"is wrong: {ruling.reason}"
        return report_difference(CODES[channel], run, channel, difference, reason, theirs)
    # Neither answer is known to be right, so neither is called expected.
    rival_line, own_line = _excerpt(difference.expected, difference.found)
    answers = [f"{ruling.rival.name}: {rival_line}", f"the compiler under test: {own_line}"]
    message = f"{_name_place(run, channel, difference)} is disputed: {ruling.reason}"
    return Finding("cpu.disputed", message, detail=describe_run(run, answers))


def report_difference(
    code: str,
    run: Run,
    channel: Channel,
    difference: Difference,
    reason: str,
    right: Sequence[str] = (),
) -> Finding:
    message = f"{_name_place(run, channel, difference)} {reason}"
    start = max((difference.line or 1) - 4, 0)
    old, new = (lines[start : start + 12] for lines in (right, run.read(channel)))
    diff = difflib.unified_diff(old, new, "expected", "found", lineterm="", n=2)
    context = [_shorten(line) for line in diff if not line.startswith("@@")]
    wanted, found = _excerpt(difference.expected, difference.found)
    detail = describe_run(run, context if len(right) > 1 else [])
    return Finding(code, message, expected=wanted, found=found, detail=detail)


def describe_run(run: Run, lines: Sequence[str] = ()) -> str:
    conditions = [count_threads(run.threads), f"shake seed {run.seed}" if run.seed else "unshaken"]
    if arguments := run.completed.argv[1:]:
        conditions.append(f"arguments {shlex.join(arguments)}")
    return "\n".join([f"the run: {', '.join(conditions)}", *lines])


def _name_place(run: Run, channel: Channel, difference: Difference) -> str:
    place: str = channel
    if channel == "files":
        name = (difference.found or difference.expected or "").partition(": ")[0]
        place = f"the file {name}"
    elif difference.line and channel != "exit status":
        place = f"line {difference.line} of {channel}"
    return f"at {count_threads(run.threads)}, {place}"


def _excerpt(expected: str | None, found: str | None) -> tuple[str, str]:
    """Give both lines, cut to where they part if they are long."""
    same = len(os.path.commonprefix([expected or "", found or ""]))  # noqa: RUF071 (no paths)
    start = same - 40 if same > 120 else 0
    wanted, seen = (
        "no such line" if line is None else _shorten(("…" if start else "") + line[start:])
        for line in (expected, found)
    )
    differ_unseen = wanted != seen and wanted.split() == seen.split()
    return (repr(wanted), repr(seen)) if differ_unseen else (wanted, seen)


def _shorten(line: str) -> str:
    text = line if len(line) <= 200 else f"{line[:200]}…"
    return text if text.isprintable() else repr(text)
