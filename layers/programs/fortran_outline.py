"""Outline a Fortran program: its constructs, how they nest, and the statements in each."""

from __future__ import annotations

import re
from typing import NamedTuple

from msgspec.structs import replace

from layers.evidence.tree import Statement
from layers.openmp.associations import find_association
from layers.openmp.constructs import Construct
from layers.openmp.directives import Directive, read_directive
from layers.programs.fortran import LogicalLine, is_fixed_form, join_lines
from layers.programs.source import Source

_DO = re.compile(r"(?:\d+\s+)?(?:\w+\s*:\s*)?do(?:\s*(\d+)\s*,?|\s+|$)(?!\s*[=(%])", re.I)
_END_DO = re.compile(r"(?:\d+\s+)?end\s*do\b", re.I)
_END_UNIT = re.compile(r"end(?:\s*(?:program|subroutine|function)\b.*)?", re.I)
_STATEMENT = re.compile(r"""(?:"[^"]*"?|'[^']*'?|[^;"'])+""")
_ONE_STATEMENT = ("atomic", "dispatch", "allocators")


class OutlineStep(NamedTuple):
    """A statement or a directive."""

    text: str = ""
    construct: Construct | None = None  # The innermost around a statement.
    loops: int = 0  # How many `do` loops are open before a statement.
    directive: Construct | None = None


def read_outline(source: Source) -> FortranOutline:
    fixed = is_fixed_form(source.path.suffix, source.flags)
    return FortranOutline(join_lines(source.segments, fixed=fixed))


class FortranOutline:
    def __init__(self, lines: list[LogicalLine]):
        self.constructs: list[Construct] = []
        self.steps: list[OutlineStep] = []
        self.loop_depths: dict[Construct, int] = {}  # Of constructs that end with their loop.
        self._open: list[Construct] = []
        self._loops: list[str | None] = []  # The label of each open `do` loop.
        self._blocks: dict[Construct, int] = {}  # Open `block` statements, if one begins it.
        self._closed: list[Construct] = []  # Since the last statement; `end` may still follow.
        self._choice_doubt: str | None = None  # A metadirective may govern what follows it.
        for line in lines:
            if line.is_directive:
                self._read_directive(line)
            else:
                for statement in filter(None, map(str.strip, _STATEMENT.findall(line.text))):
                    self._read_statement(statement, line.line)
        for construct in self.constructs if self._open else ():  # The nesting is then a guess.
            construct.readable, construct.doubt = False, "some construct has no end"

    def _read_directive(self, line: LogicalLine) -> None:
        text = f"!$omp {line.text}"
        directive = read_directive(text)
        if directive.boundary == "end":
            self._read_end(directive, line.line)
            return
        if (
            directive.name == "section"
            and self._open
            and self._open[-1].directive.name == "section"
        ):
            self._close(line.line - 1)
        construct = Construct(directive, text, line.file, line.line, last_line=line.line)
        self.steps.append(OutlineStep(directive=construct))
        is_choice = directive.name.endswith("metadirective")
        if is_choice:
            for doubted in (construct, *self._open):
                doubted.doubt = "a metadirective's choice isn't known"
        construct.doubt = construct.doubt or self._choice_doubt
        if is_choice and find_association(directive) != "standalone":
            self._choice_doubt = construct.doubt
        construct.nest_in(self._open[-1] if self._open else None)
        self.constructs.append(construct)
        association = find_association(directive)
        if association == "loop":
            self.loop_depths[construct] = len(self._loops)
        if association == "loop" or (association == "block" and directive.name != "metadirective"):
            construct.statement = Statement()
            self._open.append(construct)

    def _read_statement(self, text: str, line: int) -> None:
        self._closed = []
        last = self._open[-1] if self._open else None
        self.steps.append(OutlineStep(text, last, len(self._loops)))
        if _END_UNIT.fullmatch(text):
            self._choice_doubt = None
        if last and re.fullmatch(r"(\w+\s*:\s*)?block", text, re.I):
            if last in self._blocks or (last.last_line == last.line and not last.children):
                self._blocks[last] = self._blocks.get(last, 0) + 1
        elif last in self._blocks and re.match(r"end\s*block\b", text, re.I):
            self._blocks[last] -= 1
        if last:
            last.last_line = line
        if loop := _DO.match(text):
            if last in self.loop_depths and last.statement == Statement() and not last.children:
                last.statement = Statement("for", line)
            self._loops.append(loop[1] and loop[1].lstrip("0"))
            return
        label = text.split()[0].lstrip("0") if text[:1].isdigit() else None
        if label and label in self._loops:
            del self._loops[self._loops.index(label) :]
        elif _END_DO.match(text) and self._loops:
            self._loops.pop()
        while self._open and self._has_ended(self._open[-1]):
            self._close(line)

    def _has_ended(self, construct: Construct) -> bool:
        if construct in self.loop_depths:
            return len(self._loops) <= self.loop_depths[construct]
        return construct.directive.name in _ONE_STATEMENT or self._blocks.get(construct) == 0

    def _read_end(self, end: Directive, line: int) -> None:
        def is_ended(construct: Construct) -> bool:
            return construct.directive.leaves == end.leaves

        ended = next(filter(is_ended, self._closed), None)
        if ended:
            self._closed.remove(ended)
        elif ended := next(filter(is_ended, reversed(self._open)), None):
            while ended in self._open:
                self._close(line)
            self._closed = []
        if ended and end.clauses:
            clauses = (*ended.directive.clauses, *end.clauses)
            ended.directive = replace(ended.directive, clauses=clauses)

    def _close(self, line: int) -> None:
        self._closed.append(self._open.pop())
        self._closed[-1].last_line = line
