"""Print a directive from its typed form. Operands keep their spelling, without comments."""

from __future__ import annotations

import re
from collections.abc import Iterable

from refc.directives.model import (
    Argument,
    Clause,
    Declaration,
    Directive,
    Expression,
    Keyword,
    Language,
    ListItem,
    Modifier,
    TraitSet,
)

_C_BLANKS = re.compile(r"""("(?:\\.|[^"\\])*"|\b\d[\w']*|'(?:\\.|[^'\\])*')|\s+""")
_FORTRAN_BLANKS = re.compile(r"""("[^"]*"|'[^']*')|\s+""")


def reprint(directive: Directive) -> str:
    sentinel = "!$omp" if directive.language == "fortran" else "#pragma omp"
    return f"{sentinel} {_Printer(directive.language).print_argument(directive)}"


def reprint_clause(clause: Clause) -> str:
    """Print one clause of a C directive."""
    return _Printer("c").print_argument(clause)


class _Printer:
    def __init__(self, language: Language):
        self.fortran = language == "fortran"

    def print_argument(self, argument: Argument) -> str:
        match argument:
            case Expression() | ListItem():
                blanks = _FORTRAN_BLANKS if self.fortran else _C_BLANKS
                return blanks.sub(lambda found: found[1] or " ", argument.text)
            case Keyword():
                return argument.text
            case Declaration():
                return self._print_declaration(argument)
            case TraitSet():
                return f"{argument.name}={{{self._print_list(argument.traits)}}}"
            case Clause():
                return argument.name + self._print_parentheses(argument)
            case Directive():
                own = self._print_parentheses(argument.argument) if argument.argument else ""
                return " ".join([argument.name + own, *map(self.print_argument, argument.clauses)])

    def _print_list(self, arguments: Iterable[Argument]) -> str:
        return ", ".join(map(self.print_argument, arguments))

    def _print_parentheses(self, clause: Clause) -> str:
        text = self._print_list(clause.arguments)
        if around := self._print_modifiers(clause, "around"):
            text = f"{around}({text})"
        if before := self._print_modifiers(clause, "before"):
            keeps_colon = text or clause.name in ("when", "doacross")
            text = f"{before}: {text}".rstrip() if keeps_colon else before
        if after := self._print_modifiers(clause, "after"):
            text = f"{text}: {after}"
        # A metadirective's `default()` needs its parentheses even without a variant.
        return f"({text})" if text or clause.name == "default" else ""

    def _print_modifiers(self, clause: Clause, position: str) -> str:
        return ", ".join(
            self._print_modifier(m) for m in clause.modifiers if m.position == position
        )

    def _print_modifier(self, modifier: Modifier) -> str:
        arguments = self._print_list(modifier.arguments)
        if modifier.name and arguments:
            return f"{modifier.name}({arguments})"
        return modifier.name or arguments

    def _print_declaration(self, declaration: Declaration) -> str:
        text = declaration.name
        if declaration.type:
            text = self.print_argument(declaration.type) + (" :: " if self.fortran else " ") + text
        if declaration.range:
            text += " = " + " : ".join(map(self.print_argument, declaration.range))
        return text
