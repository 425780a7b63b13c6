"""Name a crash or a refusal in words that stay the same from one program and run to the next."""

from __future__ import annotations

import re

_LONGEST_NAME = 160
_SIGNAL = re.compile(r"killed by signal \d+ \((.*?)\)")
# Each names a place in the compiler's own source, so its numbers and quotes stay.
_ASSERTIONS = (
    re.compile(r"(?P<file>[^\s:/]+:\d+): .*?(?P<text>Assertion [`'].*' failed)"),
    re.compile(r"(?P<text>Assertion failure at \S+\(\d+\).*)"),
    re.compile(r"assertion failed:?\s+\S*?(?P<file>[^\s:/]+:\d+)\n.*\n\s*(?P<text>.*)"),
    re.compile(r"(?P<text>\b[A-Z][A-Z_]+\[[\w.-]+\])"),
    re.compile(r"(?P<text>UNREACHABLE executed) at \S*?(?P<file>[^\s:/]+:\d+)"),
    re.compile(r"(?P<text>internal compiler error: in .+?), at \S*?(?P<file>[^\s:/]+:\d+)"),
    re.compile(r"(?P<text>internal compiler error: \w+)\(.*, at \S*?(?P<file>[^\s:/]+:\d+)"),
    re.compile(r"(?P<text>CHECK\(.*\) failed) at \S*?(?P<file>[^\s:/]+\(\d+\))"),
    re.compile(r"(?im)(?P<text>\bassert(?:ion)?\b.*\bfail.*)"),
)
_PYTHON_FRAME = re.compile(r'File "(?:.*/)?(.+)", line (\d+).*\n(?: .*\n)*([\w.]+)')
_FATAL_ERROR = re.compile(
    r"(?:LLVM ERROR|error in backend|fatal internal error|not yet implemented|what\(\)): +([^:\n]+)"
)
_INTERNAL_ERROR = re.compile(r"internal compiler error: .*")
_GCC_PASS = re.compile(r"during \w+ pass: (\S+)")
# As LLVM prints a frame, with or without its symbolizer, and as GCC does.
_FRAME = re.compile(r"(?m)^ *(?:#?\d+ +(?:\S+ +)?)?0x[0-9a-f]+ +(?:in )?([A-Za-z_][\w:~]*)")
_HANDLERS = re.compile(
    r"llvm::(?:sys::|report_fatal|llvm_unreachable|CrashRecovery)|__|(?:abort|raise|gsignal"
    r"|pthread_kill|SignalHandler|CrashRecoverySignalHandler|crash_signal|fancy_abort"
    r"|internal_error|diagnostic_\w+|_start)$"
)
_PARTICULARS = re.compile(
    r"(?<!\w)'[^'\n]*'|`[^'`\n]*['`]|\u2018.*?\u2019|\"[^\"\n]*\"|\S*/\S+|\S+:\d+(?::\d+)?:?"
    r"|\b0x[0-9a-f]+\b|\b\d+\b"
)


def name_crash(printed: str) -> str:
    """Name a crash by its assertion, or else its fatal error, or else the top of its stack."""
    lines = [line for line in printed.splitlines() if not line.startswith(("$ ", "("))]
    text = "\n".join(lines)
    for pattern in _ASSERTIONS:
        if found := pattern.search(text):
            place = found.groupdict().get("file")
            words = re.sub(r"\S*/|\b0x[0-9a-f]+\b", "", found["text"])
            return _shorten(f"{words} at {place}" if place else words)
    if frames := _PYTHON_FRAME.findall(text):
        file, line, error = frames[-1]
        return f"{error} at {file}:{line}"
    if fatal := _FATAL_ERROR.search(text):
        return blank_particulars(fatal[1])
    if frame := next((name for name in _FRAME.findall(text) if not _HANDLERS.match(name)), None):
        return f"a crash in {frame}"
    if error := _INTERNAL_ERROR.search(text):
        stage = _GCC_PASS.search(text)
        return blank_particulars(error[0]) + (f", in the pass {stage[1]}" if stage else "")
    signal = _SIGNAL.search(text)
    last_words = map(blank_particulars, lines[1:])
    ending = signal[1] if signal else blank_particulars(text.partition("\n")[0])
    return _shorten(": ".join(filter(None, [ending, next(last_words, None)])))


def blank_particulars(message: str) -> str:
    """Blank what a message quotes from one program: names, paths, places and numbers."""
    return _shorten(_PARTICULARS.sub("…", message))


def _shorten(text: str) -> str:
    return " ".join(text.split())[:_LONGEST_NAME]
