"""Build the model of a Fortran program: its constructs, their nesting and their variables."""

from __future__ import annotations

import re

from msgspec.structs import replace

from layers.evidence.tree import Statement
from layers.openmp.associations import LOOP_LEAVES, count_loops, find_association
from layers.openmp.constructs import Construct, Model, Variable
from layers.openmp.directives import Directive, read_directive
from layers.programs.fortran import LogicalLine, is_fixed_form, join_lines
from layers.programs.fortran_scopes import Scopes, Unit, simplify
from layers.programs.source import Segment, Source

_DO = re.compile(r"(?:\d+\s+)?(?:\w+\s*:\s*)?do(?:\s*(\d+)\s*,?|\s+|$)(?!\s*[=(%])", re.I)
_END_DO = re.compile(r"(?:\d+\s+)?end\s*do\b", re.I)
_STATEMENT = re.compile(r"""(?:"[^"]*"?|'[^']*'?|[^;"'])+""")
_PROGRAM = re.compile(r"program\s+\w+$", re.I)
_COUNTER = re.compile(r"(?:\w+\s*:\s*)?do\s*\d*\s*,?\s*([a-z]\w*)\s*=")
_INNER_SCOPE = re.compile(r"(?:\w+\s*:\s*)?(?:block$|associate\s*\(|select\s*(?:type|rank)\b)")
_PRIVATISERS = frozenset({"parallel", "teams", "task", "taskloop"})
_ONE_STATEMENT = ("atomic", "dispatch", "allocators")


def read_fortran_model(source: Source) -> Model:
    lines = join_lines(source.segments, is_fixed_form(source.path.suffix, source.flags))
    has_main = any(_PROGRAM.match(line.text) for line in lines)
    return Model(_read_lines(lines), has_main)


def read_constructs(segments: tuple[Segment, ...], fixed: bool) -> tuple[Construct, ...]:
    return _read_lines(join_lines(segments, fixed))


def _read_lines(lines: list[LogicalLine]) -> tuple[Construct, ...]:
    reader = _Reader()
    for line in lines:
        if line.is_directive:
            reader.read_directive(line)
        else:
            for statement in _STATEMENT.findall(line.text):
                reader.read_statement(statement.strip(), line.line)
    if reader.open:  # Some construct has no end, so the nesting after it is a guess.
        for construct in reader.constructs:
            construct.readable, construct.doubt = False, "some construct has no end"
    for construct, unit in reader.units.items():
        construct.doubt = construct.doubt or unit.doubt
    return tuple(reader.constructs)


class _Reader:
    def __init__(self) -> None:
        self.constructs: list[Construct] = []
        self.open: list[Construct] = []
        self.units: dict[Construct, Unit] = {}
        self._scopes = Scopes()
        self._loops: list[str | None] = []  # The label of each open `do` loop.
        self._loop_depths: dict[Construct, int] = {}  # Of constructs that end with their loop.
        self._blocks: dict[Construct, int] = {}  # Open `block` statements, if one begins it.
        self._closed: list[Construct] = []  # Since the last statement; `end` may still follow.

    def read_directive(self, line: LogicalLine) -> None:
        text = f"!$omp {line.text}"
        directive = read_directive(text)
        if directive.boundary == "end":
            self._read_end(directive, line.line)
            return
        if directive.name == "section" and self.open and self.open[-1].directive.name == "section":
            self._close(line.line - 1)
        construct = Construct(directive, text, line.file, line.line, last_line=line.line)
        self._scopes.read_directive(directive)
        unit = self.units[construct] = self._scopes.unit
        construct.visible = unit.variables
        if directive.name.endswith("metadirective"):
            unit.doubt = "a metadirective's choice isn't known"
        for token in (token for clause in directive.clauses for token in clause.tokens or ()):
            if self.open and (variable := unit.variables.get(token)):
                self.open[-1].uses.setdefault(variable, False)
        construct.nest_in(self.open[-1] if self.open else None)
        self.constructs.append(construct)
        association = find_association(directive)
        if association == "loop":
            self._loop_depths[construct] = len(self._loops)
        if association == "loop" or (association == "block" and directive.name != "metadirective"):
            construct.statement = Statement()
            self.open.append(construct)

    def read_statement(self, text: str, line: int) -> None:
        self._closed = []
        if self._scopes.read_statement(code := simplify(text)):
            self._read_variables(code, is_loop=_DO.match(text) is not None)
        last = self.open[-1] if self.open else None
        if last and re.fullmatch(r"(\w+\s*:\s*)?block", text, re.I):
            if last in self._blocks or (last.last_line == last.line and not last.children):
                self._blocks[last] = self._blocks.get(last, 0) + 1
        elif last in self._blocks and re.match(r"end\s*block\b", text, re.I):
            self._blocks[last] -= 1
        if last:
            last.last_line = line
        if loop := _DO.match(text):
            if last in self._loop_depths and last.statement == Statement() and not last.children:
                last.statement = Statement("for", line)
            self._loops.append(loop[1] and loop[1].lstrip("0"))
            return
        label = text.split()[0].lstrip("0") if text[:1].isdigit() else None
        if label and label in self._loops:
            del self._loops[self._loops.index(label) :]
        elif _END_DO.match(text) and self._loops:
            self._loops.pop()
        while self.open and self._has_ended(self.open[-1]):
            self._close(line)

    def _read_variables(self, code: str, is_loop: bool) -> None:
        if _INNER_SCOPE.match(code):
            self._scopes.unit.doubt = "its unit has a 'block', 'associate' or 'select type'"
        if not self.open:
            return
        uses = self.open[-1].uses
        for variable, certain in self._scopes.list_uses(code):
            uses[variable] = certain or uses.get(variable, False)
        named = _COUNTER.match(code) if is_loop else None
        counter = self._scopes.unit.variables.get(named[1]) if named else None
        for construct in self.open:
            construct.inner_counters.update(self._scopes.list_indices(code))
            construct.inner_counters.update(filter(None, [counter]))
        if counter:
            self._place_counter(counter)

    def _place_counter(self, counter: Variable) -> None:
        """A loop is associated, or else its counter is private to the nearest team or task."""
        for construct in reversed(self.open):
            directive = construct.directive
            if construct in self._loop_depths:
                is_plain = construct is self.open[-1] and LOOP_LEAVES & set(directive.leaves)
                count = count_loops(directive) if is_plain else None
                if count is None and construct is self.open[-1]:
                    return
                if count and len(self._loops) - self._loop_depths[construct] < count:
                    construct.loop_variables.append(counter)
                    return
            if not _PRIVATISERS.isdisjoint(directive.leaves):
                construct.sequential_counters.add(counter)
                return
            listed = (token for clause in directive.clauses for token in clause.tokens or ())
            # A copy that is made further in serves as well. GCC makes one on `loop`.
            if construct.is_target_region or "loop" in directive.leaves or counter.name in listed:
                return

    def _has_ended(self, construct: Construct) -> bool:
        if construct in self._loop_depths:
            return len(self._loops) <= self._loop_depths[construct]
        return construct.directive.name in _ONE_STATEMENT or self._blocks.get(construct) == 0

    def _read_end(self, end: Directive, line: int) -> None:
        def is_ended(construct: Construct) -> bool:
            return construct.directive.leaves == end.leaves

        ended = next(filter(is_ended, self._closed), None)
        if ended:
            self._closed.remove(ended)
        elif ended := next(filter(is_ended, reversed(self.open)), None):
            while ended in self.open:
                self._close(line)
            self._closed = []
        if ended and end.clauses:
            clauses = (*ended.directive.clauses, *end.clauses)
            ended.directive = replace(ended.directive, clauses=clauses)

    def _close(self, line: int) -> None:
        self._closed.append(self.open.pop())
        self._closed[-1].last_line = line
