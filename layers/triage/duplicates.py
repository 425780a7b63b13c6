"""Tell whether two small programs that fail are two forms of one fault.

They are if they fail in the same way, on loops and types of the same kind, and the reducer brings
their directives down to the same ones. The reducer is costly, so it is asked last.
"""

from __future__ import annotations

import re
from functools import cached_property

from layers.cases import Program
from layers.errors import UsageError
from layers.files import read_text
from layers.layer import Context
from layers.openmp.directives import SENTINEL, read_directive
from layers.openmp.specification import CLAUSE_TABLE
from layers.triage.faults import Fault
from layers.triage.reduction.masks import mask_code
from layers.triage.reduction.reducer import Reducer

# The heads of loops, and the statement of an atomic directive.
_GOVERNED = re.compile(r"(?m)^ *(?:for *\(.*\)|do .*)|(?<=omp atomic).*\n.*")
_TYPE = re.compile(r"\b(?:unsigned(?! long)|_Bool|bool|logical|float|double|real)\b")
_OPERAND = re.compile(r"\w+(?: +\w+)*")


class Sighting:
    """One program in which a fault shows."""

    def __init__(self, program: Program, fault: Fault, context: Context):
        self._program, self._fault, self._context = program, fault, context

    def is_like(self, other: Sighting) -> bool:
        if self._symptom != other._symptom or self._directives is None:
            return False
        return self._directives == other._directives

    @cached_property
    def _symptom(self) -> tuple[object, ...]:
        """How it fails, and for a wrong answer, which says little, the code that computes it."""
        if self._fault.finding.code.startswith("compiler."):
            return (self._fault.describe(),)
        code = mask_code(read_text(self._program.path), self._program.language)
        shapes = [
            _OPERAND.sub("x", found.partition("\n")[2] or found)
            for found in _GOVERNED.findall(code)
        ]
        return self._fault.describe(), set(_TYPE.findall(code)), shapes

    @cached_property
    def _directives(self) -> list[tuple[object, ...]] | None:
        """The names, clauses and keywords that the fault needs, or None if it can't be reduced."""
        try:
            reducer = Reducer(self._program, self._fault, self._context)
        except UsageError:
            return None
        reduction = reducer.reduce(kinds=("directives", "clauses"))
        if reduction.stop:
            raise reduction.stop
        code = mask_code(reduction.result.files[reduction.result.name], self._program.language)
        directives = (read_directive(line) for line in code.split("\n") if SENTINEL.match(line))
        return [
            (d.name, {_describe_clause(c.name, c.tokens or ()) for c in d.clauses})
            for d in directives
        ]


def _describe_clause(name: str, tokens: tuple[str, ...]) -> tuple[str, ...]:
    keywords = CLAUSE_TABLE[name].keywords if name in CLAUSE_TABLE else ()
    return name, *(token for token in tokens if token in keywords)
