"""Pair a program's active directives with a compiler's reprints, and check each pair."""

from __future__ import annotations

import difflib
import functools
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from layers.cases import Program
from layers.evidence.reprints import Reprint
from layers.layer import Context
from layers.openmp.directives import read_directive
from layers.programs.preprocessing import ActiveDirective
from layers.results import Finding, Verdict
from parser_tests.reprints import check_reprint, count_facts, list_unchecked

Pair = tuple[ActiveDirective | None, Reprint | None]


def check_program(program: Program, context: Context) -> Verdict:
    directives = context.read_source(program).directives
    reprints = context.compiler.reprint_program(program)
    pairs = list(_pair_up(directives, reprints))
    findings = [finding for pair in pairs for finding in _check_pair(*pair)]
    # That a directive is lost or invented is a fact, and so is that a program has none.
    counts = [count_facts(a.text, r) if a and r else (1, 0) for a, r in pairs] or [(1, 0)]
    checked, unchecked = map(sum, zip(*counts, strict=True))
    notes = dict.fromkeys(note for reprint in reprints for note in list_unchecked(reprint))
    return Verdict(tuple(findings), tuple(notes), checked=checked, unchecked=unchecked)


def _check_pair(active: ActiveDirective | None, reprint: Reprint | None) -> list[Finding]:
    if active and reprint:
        findings = check_reprint(active.text, reprint)
        return [replace(finding, file=active.file, line=active.line) for finding in findings]
    if active:
        message = f"'{active.directive.name}' is missing from the reprinted program"
        code = "parser.directive-lost"
        return [Finding(code, message, active.file, active.line, expected=active.text)]
    if reprint and reprint.lines:
        message = "the reprinted program has a directive that is not active in the source"
        found = "\n".join(reprint.lines)
        return [
            Finding("parser.directive-invented", message, reprint.file, reprint.line, found=found)
        ]
    return []


def _pair_up(directives: Sequence[ActiveDirective], reprints: Sequence[Reprint]) -> Iterator[Pair]:
    """Pair in order. Where the counts differ, align by place or by name, to blame the right one."""
    if len(directives) == len(reprints):
        yield from zip(directives, reprints, strict=True)
        return
    resolve = functools.cache(lambda file: Path(file).resolve())
    wanted: list[object]
    given: list[object]
    if all(reprint.file and reprint.line for reprint in reprints):
        wanted = [(resolve(active.file), active.line) for active in directives]
        given = [(resolve(reprint.file), reprint.line) for reprint in reprints]
    else:
        wanted = [_name([active.text]) for active in directives]
        given = [_name(reprint.lines) for reprint in reprints]
    for _, start, stop, first, last in difflib.SequenceMatcher(None, wanted, given).get_opcodes():
        yield from itertools.zip_longest(directives[start:stop], reprints[first:last])


def _name(lines: Sequence[str]) -> str:
    return " ".join(read_directive(line).name for line in lines)
