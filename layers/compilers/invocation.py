"""Run a compiler's process, and tell a refusal from a crash."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from layers import process
from layers.errors import CompilerFailure, Crashed, Diagnostic, Rejected, TimedOut, Unavailable
from layers.toolchains import Tool

_ERROR = re.compile(
    r"(?m)^(.+?):(\d+):(?:(\d+):)? (?:fatal error|error|sorry, unimplemented): (.*)"
)
# Drivers report the death of their compiler proper with an ordinary exit status.
_CRASH = re.compile(
    r"(?m)^(?:\S.*?: )?(?:internal compiler error|PLEASE submit a bug report|LLVM ERROR"
    r"|Traceback \(most recent call last\)|terminate called|Assertion .* failed"
    r"|(?:error: )?\S+ frontend command failed|UNREACHABLE executed).*"
)


def invoke(
    tool: Tool, arguments: Sequence[str | Path], folder: Path, timeout: float
) -> process.Completed:
    """Run a compiler in a scratch folder, and raise its failure unless it succeeds."""
    ran = process.run([*tool.argv, *arguments], cwd=folder, env=tool.env, timeout=timeout)
    if failure := classify(ran):
        raise failure
    return ran


def classify(ran: process.Completed) -> CompilerFailure | None:
    if ran.ok:
        return None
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
    return Rejected(
        diagnostics[0].message if diagnostics else message, diagnostics, ran.transcript()
    )


def read_diagnostics(text: str) -> list[Diagnostic]:
    """Read errors in the usual `file:line:column: error: message` form."""
    return [
        Diagnostic(message, file, int(line), int(column) if column else None)
        for file, line, column, message in _ERROR.findall(text)
    ]
