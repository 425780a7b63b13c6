"""One source file on its way through the compiler. Each stage runs once, and only when asked.

The command and the in-process adapter both start here. Every stage raises `CompileError`.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from refc.diagnostics import Location, Reporter, make_error, make_unsupported
from refc.directives import (
    Directive,
    DirectiveError,
    Language,
    find_fortran_directives,
    parse_directive,
    reprint,
)
from refc.frontend.alignment import align
from refc.frontend.pragmas import read_directive
from refc.frontend.preprocessor import Preprocessed, preprocess, read_source
from refc.frontend.tokens import OPENMP
from refc.tree import Token, Unit

_FIXED_FORM = (".f", ".for", ".f77")
_SUFFIXES: dict[Language, tuple[str, ...]] = {
    "c": (".c",),
    "c++": (".C", ".cc", ".cpp", ".cxx", ".c++"),
    "fortran": (*_FIXED_FORM, ".f90", ".f95", ".f03", ".f08"),
}
_RECURSION_LIMIT = 12_000  # The parser takes some twenty calls for each level of brackets.


def find_language(path: str) -> Language | None:
    suffix = Path(path).suffix
    suffix = suffix.lower() if suffix.startswith(".F") else suffix
    return next((name for name, suffixes in _SUFFIXES.items() if suffix in suffixes), None)


class Compilation:
    def __init__(self, path: str, flags: Sequence[str] = ()):
        """`flags` are the preprocessor's."""
        self.path, self.flags = path, flags
        self.language = find_language(path) or "c"

    @cached_property
    def _preprocessed(self) -> Preprocessed:
        read_source(self.path)  # It refuses what the preprocessor would choke on.
        return preprocess(self.path, self.flags, self.language)

    @cached_property
    def _tail(self) -> str:
        return align(self._preprocessed)

    @cached_property
    def directives(self) -> dict[Token, Directive]:
        """The active directives of a C or C++ file. The code around them is not parsed."""
        _ = self._tail  # Alignment gives the tokens the columns that errors name.
        errors, parsed = Reporter(), {}
        for token in self._preprocessed.tokens:
            if token.type == OPENMP:
                with errors.collect():
                    parsed[token] = read_directive(token, self.language)
        errors.raise_any()
        return parsed

    @cached_property
    def unit(self) -> Unit:
        """The tree, without what analysis adds."""
        from refc.frontend.tree_builder import read_unit

        if self.language != "c":
            read_source(self.path)
            raise make_unsupported(self.language, "refc compiles only C", Location(self.path))
        with self._allow_deep_recursion():
            return read_unit(self._preprocessed, self._tail)

    @cached_property
    def analysed(self) -> Unit:
        from refc.analysis.unit import analyse

        with self._allow_deep_recursion():
            analyse(self.unit)
        return self.unit

    def lower(self) -> dict[str, str]:
        """Generate the files by name, the host's first. This replaces the metadirectives."""
        from refc.lowering.translation import translate

        with self._allow_deep_recursion():
            return translate(self.analysed)

    def print_directives(self) -> str:
        from refc.unparser import unparse

        if self.language == "fortran":
            return self._print_fortran()
        texts = {token: reprint(directive) for token, directive in self.directives.items()}
        return unparse(self._preprocessed.tokens, self._tail, texts)

    def print_tree(self) -> str:
        from refc.unparser import unparse

        texts = {each.token: reprint(each.directive) for each in self.unit.constructs}
        return unparse(self.unit.tokens, self.unit.tail, texts)

    def print_analysed(self) -> str:
        from refc.unparser import reprint_analysed, unparse

        texts = {each.token: reprint_analysed(each) for each in self.analysed.constructs}
        return unparse(self.unit.tokens, self.unit.tail, texts)

    def _print_fortran(self) -> str:
        from refc.unparser import unparse_fortran

        source, errors, texts = read_source(self.path), Reporter(), {}
        fixed_form = Path(self.path).suffix.lower() in _FIXED_FORM
        for line, text in find_fortran_directives(source, fixed_form=fixed_form):
            try:
                texts[line] = reprint(parse_directive(text, "fortran"))
            except DirectiveError as failure:
                errors.report(failure.message, Location(self.path, line, failure.column))
        errors.raise_any()
        return unparse_fortran(source, texts, fixed_form=fixed_form)

    @contextmanager
    def _allow_deep_recursion(self) -> Iterator[None]:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
        try:
            yield
        except RecursionError:
            raise make_error("the program is nested too deeply", Location(self.path)) from None
        finally:
            sys.setrecursionlimit(limit)
