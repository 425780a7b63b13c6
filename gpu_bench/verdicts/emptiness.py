"""Find an output that two compilers can agree on without computing anything right."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from gpu_bench.report import RowFinding
from gpu_bench.runner.output_rules import make_printable
from gpu_bench.verdicts.differences import Output
from layers.execution.outputs import is_nan

_SHOWN_LINES = 5
_SHOWN_WIDTH = 200
_LINES_PER_SETTING = 50  # Among many zeros, a few other numbers are sizes and settings.

_VALUE = re.compile(r"(?i)(?<![\w.\[])[-+]?(?:nan|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(?!\.?\w|\])")
_FAILURE = re.compile(
    r"(?i)\bfail(?:s|ed|ures?)?\b|\bmismatch(?:es|ed)?\b|\bincorrect\b|\bunsuccessful\b"
    r"|\b(?:not|n't) (?:match|pass)|\b(?:wrong|invalid) (?:answer|checksum|result)"
    r"|\berrors?\s*[:=]\s*[1-9]\d*\s*$|\b[1-9]\d* errors?\b"
)
# Such as "0 failed", "no mismatches found" and "failures: 0".
_NO_FAILURE = re.compile(
    r"(?i)(?:(?<![\w.])(?:0|no|zero|none|without)\s+(?:\w+\s+){0,2}(?:fail|mismatch|incorrect)\w*"
    r"|\b(?:fail|mismatch|incorrect)[\w ]*?\s*[:=]?\s*\(?(?:0+(?:\.0*)?|no|none|false)"
    r"(?=\s*(?:$|[,;)%/]|of\b|out\b)))"
)
_SUCCESS = re.compile(r"(?i)\b(?:pass(?:ed)?|ok|success\w*|correct|verified|valid)\b")
_DEVIATION = re.compile(r"(?i)err|diff|resid|mismatch|fail|wrong|status")  # Zero is right there.
_RESULT = re.compile(r"(?i)sum\b|result|hash")


def check_substance(output: Output) -> Iterator[RowFinding]:
    """Judge what native printed, when no reference says that it is right."""
    lines = _list_lines(output)
    if failed := [line for line in lines if _FAILURE.search(_NO_FAILURE.sub("", line))]:
        message = (
            "the program's own check prints a failure under native; "
            "if that is no failure, add the line to 'ignore' under [output]"
        )
        yield RowFinding("wrong-output", "gpu.self-check-failed", message, _show(failed))
    values = [value for line in lines for value in _VALUE.findall(line)]
    if nans := sum(map(is_nan, values)):
        shown = _show([line for line in lines if any(map(is_nan, _VALUE.findall(line)))])
        if nans >= sum(_is_real(value) and float(value) != 0 for value in values):
            message = "native prints NaN for its results, and any wrong answer could match that"
            yield RowFinding("measurement", "gpu.output-nan", message, shown)
        else:
            message = f"{nans} of native's values are NaN, and agreeing on those shows nothing"
            yield RowFinding("weak-comparison", "gpu.some-nan", message, shown)
    elif zeros := _find_zeros(lines):
        message = "native's results are only zeros, which a kernel that did nothing could match"
        yield RowFinding("weak-comparison", "gpu.output-zeros", message, _show(zeros))


def check_written_files(output: Output, written: Sequence[str]) -> Iterator[RowFinding]:
    """Warn of files that nothing compares. If nothing else holds a result, withhold the row."""
    if not written:
        return
    names = make_printable(", ".join(f"'{name}'" for name in written))
    message = f"the program writes {names}, which nothing compares; set 'files' under [output]"
    has_file = any(stream not in ("stdout", "stderr") for stream in output)
    if has_file or any(_VALUE.search(s) or _SUCCESS.search(s) for s in _list_lines(output)):
        yield RowFinding("weak-comparison", "gpu.file-uncompared", message)
    else:
        yield RowFinding("measurement", "gpu.result-uncompared", message)


def _list_lines(output: Output) -> list[str]:
    """List the lines of all streams. A binary file gives one, which says if it is all zeros."""
    lines = []
    for text in filter(None, output.values()):
        if "\0" not in text:
            lines += text.splitlines()
        else:
            lines.append(f"the sum of a binary file: {int(bool(text.strip(chr(0))))}")
    return lines


def _find_zeros(lines: Sequence[str]) -> list[str]:
    """List the lines of results, if they are all zero.

    Results are the lines that name one, or else all lines with numbers. Of a line, only what
    follows its label counts, and only the reals if it has any.
    """
    values: dict[tuple[int, str], list[str]] = {}
    for line in lines:
        found = _VALUE.findall(re.split(r"[:=]", line)[-1])
        if found and not _DEVIATION.search(line):
            values[len(values), line] = list(filter(_is_real, found)) or found
    named = {key: found for key, found in values.items() if _RESULT.search(key[1])}
    reals = {key: found for key, found in values.items() if _is_real(found[0])}
    for results in (named | reals, named, values):
        others = sum(any(map(float, found)) for found in results.values())
        if results and others <= len(results) // _LINES_PER_SETTING:
            return [line for _, line in results]
    return []


def _is_real(value: str) -> bool:
    return not is_nan(value) and not value.lstrip("+-").isdecimal()


def _show(lines: Sequence[str]) -> str:
    return make_printable("\n".join(line[:_SHOWN_WIDTH] for line in lines[:_SHOWN_LINES]))
