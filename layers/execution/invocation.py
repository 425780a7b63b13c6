"""Run a compiler's process, and tell a refusal from a crash."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from layers import process
from layers.errors import (
    CompilerFailure,
    Crashed,
    NoEvidence,
    Rejected,
    TimedOut,
    Unavailable,
    read_diagnostics,
)
from layers.toolchains import Tool

__all__ = ["classify", "invoke", "read_diagnostics"]

# Drivers report the death of their compiler proper with an ordinary exit status.
_CRASH = re.compile(
    r"(?m)^(?:\S.*?: )?(?:internal compiler error|PLEASE submit a bug report|LLVM ERROR"
    r"|Traceback \(most recent call last\)|terminate called|Assertion .* failed"
    r"|(?:error: )?\S+ frontend command failed|UNREACHABLE executed).*"
)
_UNDEFINED = re.compile(r"undefined (?:reference to|symbol:) .*|multiple definition of [^;\n]*")
# With or without a place or a tool's name before it, but not inside a warning or a quoted line.
_ANY_ERROR = re.compile(r"(?m)^(?:[^\s:]+: |[^\s:][^:\n]*(?::\d+){1,2}: )?(?:fatal )?error: (.*)")


def invoke(
    tool: Tool, arguments: Sequence[str | Path], folder: Path, timeout: float
) -> process.Completed:
    """Run a compiler in a scratch folder, and raise its failure unless it succeeds."""
    ran = process.run([*tool.argv, *arguments], cwd=folder, env=tool.env, timeout=timeout)
    if failure := classify(ran):
        raise failure
    return ran


def classify(ran: process.Completed) -> CompilerFailure | None:
    """Say how a call failed, if it did. One that prints an error never succeeds."""
    if ran.ok:
        if not (error := _ANY_ERROR.search(ran.err)):
            return None
        message = f"the compiler printed an error, but exited with status 0: {error[1]}"
        return NoEvidence(message, read_diagnostics(ran.err), ran.transcript())
    message = f"the compiler {ran.describe_ending()}"
    if ran.ending == "unstartable":
        raise Unavailable(message, "check the compiler's command")
    if ran.ending == "timeout":
        return TimedOut(message, (), ran.transcript())
    diagnostics = read_diagnostics(ran.err) or read_diagnostics(ran.out)
    crash = _CRASH.search(ran.err)
    # A shell script passes on its child's signal as 128 plus the number.
    if crash or ran.ending != "exit" or 128 < ran.status <= 128 + 31:
        return Crashed(f"{message}: {crash[0]}" if crash else message, (), ran.transcript())
    if undefined := _UNDEFINED.search(ran.err):
        message = f"{message}: {undefined[0]}"
    elif error := _ANY_ERROR.search(ran.err):
        message = f"{message}: {error[1]}"
    return Rejected(
        diagnostics[0].message if diagnostics else message, diagnostics, ran.transcript()
    )
