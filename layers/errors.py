"""What can go wrong, and whose fault it is.

`UsageError` and `Unavailable` end a command with their exit status. A `CompilerFailure` ends one
case and nothing else.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct

_ERROR_LINE = r"(?m)^(.+?):(\d+):(?:(\d+):)? (?i:fatal error|error|sorry, unimplemented): (.*)"


class UsageError(Exception):
    """Bad usage, configuration or case file."""

    exit_status = 2

    def __init__(self, message: str, file: Path | str | None = None, line: int | None = None):
        super().__init__(message, file, line)
        self.message, self.file, self.line = message, file, line

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return f"{place}: {self.message}" if place else self.message


class Unavailable(Exception):
    """Something that a layer needs is missing here. `remedy` is the command that supplies it."""

    exit_status = 3

    def __init__(self, message: str, remedy: str):
        super().__init__(message, remedy)
        self.message, self.remedy = message, remedy

    def __str__(self) -> str:
        return f"{self.message}; to mend it: {self.remedy}"


class Diagnostic(Struct, frozen=True):
    """One error that a compiler printed."""

    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None


def read_diagnostics(text: str) -> list[Diagnostic]:
    """Read errors in the usual `file:line:column: error: message` form."""
    return [
        Diagnostic(message, file, int(line), int(column) if column else None)
        for file, line, column, message in re.findall(_ERROR_LINE, text)
    ]


class CompilerFailure(Exception):
    """The compiler gave no evidence for a case. `output` is what it ran and printed."""

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic] = (), output: str = ""):
        super().__init__(message, diagnostics, output)
        self.message, self.diagnostics, self.output = message, tuple(diagnostics), output

    def __str__(self) -> str:
        return self.message


class Rejected(CompilerFailure):
    """It refused the input in an orderly way."""


class Crashed(CompilerFailure):
    """It aborted, died of a signal or reported an internal error."""


class TimedOut(CompilerFailure):
    """It did not finish in time."""


class NoEvidence(CompilerFailure):
    """It claimed success, but its output is missing or can't be read."""


class Declined(CompilerFailure):
    """It said that it lacks the feature named by `message`. Only a declared feature is excused."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """End a message about an unknown word with its likely spelling, or else with the choices."""
    import difflib

    known = sorted(choices)
    close = difflib.get_close_matches(word.lower(), known, n=1)
    return f"did you mean '{close[0]}'?" if close else f"choose from {', '.join(known)}"
