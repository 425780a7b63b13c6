"""Tell REX's refusals from its crashes. Both end in an abort, so only its message can say.

Since 2026 REX prints a tagged line before it aborts. Earlier revisions print a failed assertion.
"""

from __future__ import annotations

import re
import signal
from pathlib import Path

from msgspec.structs import replace

from layers.errors import CompilerFailure, Crashed, Declined, Diagnostic, Rejected, TimedOut
from layers.execution.invocation import classify
from layers.files import read_text
from layers.process import Completed

UNSUPPORTED_TAG = re.compile(r"REX_\w+_UNSUPPORTED\[.+\]|REX_\w+\[unsupported-.+\]")

_REFUSAL_TAG = re.compile(r"REX_OMP_AST_INVARIANT\[parser\]|REX_OMP_SEMANTIC\[.+\]")
# ompparser's reasons follow the tagged line, each with a place inside the directive.
_TAGGED = re.compile(
    r"(?m)^(?P<tag>REX_\w+\[[^]\n]+\]): *(?P<text>.*)(?P<reasons>(\n +\d+:\d+: .*)*)"
)
_ASSERTION = re.compile(
    r"(?m)^FAIL : (?P<kind>ASSERTION|ABORT)\S*\s+\[(?P<place>[^,\n]+),\s*(?P<function>[^]\n]*)\]:"
    r"[ \t]*(?P<condition>.*)"
)
# A build without NDEBUG also has the C library's assertions.
_LIBC_ASSERTION = re.compile(
    r"(?m)^\S+: (?P<place>[^:\n]+:\d+): .*?(?P<function>\w+)(?:\(.*)?: "
    r"(?P<kind>Assertion) `(?P<condition>.*)' failed"
)
_WRAPPER_DECLINES = re.compile(r"unsupported: \[(.+?)\]")
_NAMED_DIRECTIVE = re.compile(r"rejected '(.*)'")
_NOISE = re.compile(r"\x1b\[[\d;]*m|(?m:^DEBUG: .*\n)")
_ADDRESS = re.compile(r"0x[0-9a-f]{6,}")
_SHOWN_LINES = 20


def explain_call(ran: Completed, source: Path) -> CompilerFailure | None:
    """Say how a call on `source` failed, if it did."""
    complaints = _NOISE.sub("", _NOISE.sub("", ran.err))  # Colours may hide a line's start.
    failure = classify(replace(ran, stderr=complaints.encode(errors="replace")))
    if failure is None or ran.ok or isinstance(failure, TimedOut):
        return failure
    last_lines = "\n".join(complaints.splitlines()[-_SHOWN_LINES:])
    output = replace(ran, stderr=last_lines.encode(errors="replace")).transcript()
    is_orderly = isinstance(failure, Rejected) or abs(ran.status) % 128 == signal.SIGABRT
    if is_orderly and (tagged := _TAGGED.search(complaints)):
        return _explain_tag(tagged, source, output)
    if assertion := _ASSERTION.search(complaints) or _LIBC_ASSERTION.search(complaints):
        return Crashed(_describe_assertion(assertion, complaints), (), output)
    features = [_WRAPPER_DECLINES.match(found.message) for found in failure.diagnostics]
    if features and features[0] and all(features):
        return Declined(features[0][1], failure.diagnostics, failure.output)
    return failure


def _explain_tag(tagged: re.Match[str], source: Path, output: str) -> CompilerFailure:
    reasons = re.findall(r"\d+:\d+: (.*)", tagged["reasons"])
    text = _ADDRESS.sub("0x…", ": ".join([tagged["text"], *reasons]))
    message = f"{tagged['tag']}: {text}"
    if UNSUPPORTED_TAG.fullmatch(tagged["tag"]):
        return Declined(tagged["tag"], [Diagnostic(text)], output)
    if not _REFUSAL_TAG.fullmatch(tagged["tag"]):
        return Crashed(message, (), output)
    named = _NAMED_DIRECTIVE.search(tagged["text"])
    line = _find_directive(named[1], source) if named else None
    return Rejected(message, [Diagnostic(message, str(source) if line else None, line)], output)


def _describe_assertion(assertion: re.Match[str], complaints: str) -> str:
    """Add the line that REX printed just before, which often gives the reason."""
    place = f"{assertion['function']} ({Path(assertion['place']).name})"
    if assertion["kind"] == "ABORT":
        message = f"abort in {place}"
    else:
        message = f"assertion '{assertion['condition'].strip()}' failed in {place}"
    # Lines that are indented further are the source that a diagnostic quotes.
    before = re.findall(r"(?m)^ ?\S.*", complaints[: assertion.start()])
    return (
        f"{message}, after: {_ADDRESS.sub('0x…', before[-1].strip())[:200]}" if before else message
    )


def _find_directive(quoted: str, source: Path) -> int | None:
    """The first line of the directive that a message quotes, if the source spells it so."""

    def normalise(text: str) -> str:
        return re.sub(r"\A.*?omp|[!c*]\$omp|//.*|/\*.*?\*/|[\s&\\]", "", text.lower())

    text = read_text(source)
    for found in re.finditer(r"(?im)(?:#[ \t]*pragma[ \t]+|\$)omp(?:[\\&][ \t]*\n|.)*", text):
        if normalise(found[0]) == normalise(quoted):
            return text.count("\n", 0, found.start()) + 1
    return None
