"""Check `layers: error = PATTERN` comments: the compiler must refuse that line, for that reason."""

from __future__ import annotations

import re
from pathlib import Path

from layers.cases import Annotation, Program
from layers.compilers import Compiler
from layers.errors import Diagnostic, Rejected, UsageError
from layers.programs.matching import Places
from layers.programs.model import Model
from layers.results import Finding, Verdict


def check_rejection(program: Program, model: Model, places: Places, compiler: Compiler) -> Verdict:
    if facts := program.find("facts"):
        message = "'facts' is never evaluated in a program that must be rejected"
        raise UsageError(message, facts.file, facts.line)
    for saved in (program.sidecar(".ast"), program.sidecar(".expected")):
        if saved.exists():
            raise UsageError("this is never checked, because its program must be rejected", saved)
    file, fortran = str(program.path), program.language == "fortran"
    # A suite's `error` stands on no line of the program.
    expected = [
        (
            places.find_code(file, found.line or 0, fortran=fortran)
            if found.file == program.path
            else None,
            _compile(found),
        )
        for found in program.find_all("error")
    ]
    try:
        compiler.analyse(program)
    except Rejected as rejection:
        if rejection.diagnostics and not any(found.line for found in rejection.diagnostics):
            return _check_unlocated(rejection, program, expected)
        findings = (
            _check_error(
                rejection, program, line, pattern, _list_lines(program, line, model, places)
            )
            if line
            else _check_reason(rejection, program, line, pattern)
            for line, pattern in expected
        )
        return Verdict(tuple(filter(None, findings)), checked=len(expected))
    message = "the compiler accepted a program that it must reject"
    missed = (
        Finding("semantic.error-missed", message, file, line, None, pattern.pattern, "no error")
        for line, pattern in expected
    )
    return Verdict(tuple(missed), checked=len(expected))


def _compile(annotation: Annotation) -> re.Pattern[str]:
    try:
        pattern = re.compile(annotation.value, re.I)
    except re.error as error:
        message = f"'error' takes a regular expression: {error}"
        raise UsageError(message, annotation.file, annotation.line) from None
    if pattern.search(""):
        raise UsageError("this pattern matches every message", annotation.file, annotation.line)
    return pattern


def _check_unlocated(
    rejection: Rejected, program: Program, expected: list[tuple[int | None, re.Pattern[str]]]
) -> Verdict:
    """Check the reason of a compiler that names no line, and that stops at its first error."""
    findings = [_check_reason(rejection, program, line, pattern) for line, pattern in expected]
    if all(findings):
        return Verdict(tuple(filter(None, findings[:1])), checked=1)
    unchecked = sum(1 for line, _ in expected if line)
    note = "the compiler names no line, so only the reason of its first error is checked"
    return Verdict(notes=(note,) if unchecked else (), checked=1, unchecked=unchecked)


def _check_reason(
    rejection: Rejected, program: Program, line: int | None, pattern: re.Pattern[str]
) -> Finding | None:
    if any(pattern.search(_straighten_quotes(found.message)) for found in rejection.diagnostics):
        return None
    return Finding(
        "semantic.error-reason",
        "the compiler refused this for another reason",
        str(program.path),
        line,
        expected=pattern.pattern,
        found=rejection.message,
        detail=rejection.output or None,
    )


def _list_lines(program: Program, line: int, model: Model, places: Places) -> set[int]:
    """List the lines that count as this one: compilers blame a directive or its statement."""
    file = str(program.path)
    lines = set(places.find_lines(file, line, fortran=program.language == "fortran"))
    if marked := places.find(file, line):
        return lines.union(*(range(found.line, found.last_line + 1) for found in marked))
    for construct in reversed(model.constructs):
        if construct.line <= line <= construct.last_line and places.is_in(construct, file):
            return lines.union(places.find_span(construct))
    return lines


def _check_error(
    rejection: Rejected, program: Program, line: int, pattern: re.Pattern[str], lines: set[int]
) -> Finding | None:
    def is_in_place(diagnostic: Diagnostic) -> bool:
        return diagnostic.line in lines and Path(diagnostic.file or "").name == program.path.name

    placed = [diagnostic for diagnostic in rejection.diagnostics if is_in_place(diagnostic)]
    if any(pattern.search(_straighten_quotes(diagnostic.message)) for diagnostic in placed):
        return None
    if placed:
        code, message = "semantic.error-reason", "the compiler refused this for another reason"
        found = placed[0].message
    else:
        code, message = "semantic.error-place", "the compiler refused the program, but not here"
        first = next(iter(rejection.diagnostics), None)
        found = f"line {first.line}: {first.message}" if first else "no located error"
    file, detail = str(program.path), rejection.output or None
    return Finding(code, message, file, line, None, pattern.pattern, found, detail)


def _straighten_quotes(message: str) -> str:
    """Replace the curly quotes that GCC prints in some locales."""
    return re.sub("[\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}]", "'", message)
