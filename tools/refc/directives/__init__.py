"""Parse and reprint the directives of OpenMP 3.0 to 6.0, in C, C++ and Fortran.

`tokens` scans. `parser` reads the name and cuts out the clauses, `arguments` reads each clause as
the tables of `catalogue` and `clauses` describe it, and the lark grammar in `expressions` parses
the operands. `restrictions` then applies the rules that need no scope. One reader takes every
version, so a form that any version allows is accepted.
"""

from refc.directives.compound import distribute_clauses
from refc.directives.fortran import find_fortran_directives
from refc.directives.model import (
    Argument,
    Association,
    Clause,
    Declaration,
    Directive,
    DirectiveError,
    Expression,
    Language,
    ListItem,
    TraitSet,
)
from refc.directives.parser import parse_directive
from refc.directives.printer import reprint, reprint_clause
from refc.directives.restrictions.program_checks import check_in_program

__all__ = [
    "Argument",
    "Association",
    "Clause",
    "Declaration",
    "Directive",
    "DirectiveError",
    "Expression",
    "Language",
    "ListItem",
    "TraitSet",
    "check_in_program",
    "distribute_clauses",
    "find_fortran_directives",
    "parse_directive",
    "reprint",
    "reprint_clause",
]
