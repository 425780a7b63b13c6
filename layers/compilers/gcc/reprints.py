"""GCC's reprints, from `-fdump-tree-original`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from layers import process
from layers.cases import DirectiveCase, Program
from layers.compilers.gcc import front_end
from layers.compilers.gcc.constructs import join_end, read_program
from layers.compilers.gcc.driver import Gcc
from layers.compilers.gcc.dump import DumpedLeaf, read_original
from layers.compilers.gcc.origins import explain_undumped, locate
from layers.compilers.gcc.spellings import HIDDEN_CLAUSES, respell, split_end
from layers.compilers.harness import ContextFile, DirectiveContext
from layers.compilers.harness.asker import Answer, DirectiveAsker
from layers.compilers.harness.complaints import ABOUT_CONTEXT, REFUSING_WARNINGS
from layers.compilers.harness.files import OWN_NAME
from layers.compilers.printed import pair_ends
from layers.errors import NoEvidence
from layers.evidence.reprints import Reprint
from layers.files import decode_text
from layers.openmp.directives import read_directive


def reprint_directives(gcc: Gcc, cases: Sequence[DirectiveCase]) -> list[Answer]:
    return _GccAsker(gcc).ask(cases)


def reprint_program(gcc: Gcc, program: Program) -> list[Reprint]:
    constructs = read_program(gcc, program)
    texts = {index: found.text for index, found in enumerate(constructs) if found.text}
    for index, found in enumerate(constructs):
        if found.text and found.end is not None:
            texts[index], texts[found.end] = split_end(found.text, found.source.directive)
    return [
        _make_reprint(texts.get(index), found.limit, found.source.file, found.source.line)
        for index, found in enumerate(constructs)
        if index in texts or found.limit
    ]


def _make_reprint(
    text: str | None, limit: str | None, file: str | None = None, line: int | None = None
) -> Reprint:
    if not text:
        return Reprint((), file, line, limit)
    return Reprint((text,), file, line, hidden_clauses=HIDDEN_CLAUSES)


class _GccAsker(DirectiveAsker):
    refusing_warning = re.compile(REFUSING_WARNINGS["gcc"])
    about_context = re.compile(ABOUT_CONTEXT["gcc"])

    def __init__(self, gcc: Gcc):
        super().__init__(gcc)
        self._gcc = gcc

    def compile(
        self, files: Sequence[ContextFile], folder: Path, seconds: float
    ) -> process.Completed:
        # Some rules are checked only after parsing, so `-fsyntax-only` won't do.
        flags = ("-S", "-O0", "-Wno-error", "-Wunknown-pragmas", "-fdump-tree-original")
        language = self._gcc.list_lenient_flags("fortran") if files[0].language == "fortran" else ()
        names = (file.name for file in files)
        return front_end.run(self._gcc, [*flags, *language, *names], folder, seconds)

    def read(
        self, files: Sequence[ContextFile], folder: Path, ran: process.Completed
    ) -> dict[int, Answer]:
        if not all((folder / file.name).with_suffix(".s").exists() for file in files):
            raise NoEvidence("the compiler wrote no output", (), ran.transcript())
        dumps = (decode_text(path.read_bytes()) for path in folder.glob("*.original"))
        functions = {
            int(number[1]): leaves
            for dump in dumps
            for title, leaves in read_original(dump)
            if (number := re.search(rf"{OWN_NAME}(\d+)", title))
        }
        return {
            position: _read_one(context, functions.get(position, []))
            for file in files
            for position, context in file.contexts.items()
        }


def _read_one(context: DirectiveContext, leaves: list[DumpedLeaf]) -> Reprint:
    directive, before = read_directive(context.directive), context.helpers_before
    directives = [*map(read_directive, (*before, context.directive, *context.helpers_after))]
    own, end = len(before), None
    if directive.fortran and directive.boundary == "end":
        openers = {last: first for first, last in pair_ends(directives).items()}
        own, end = openers.get(own, own), directive
    if limit := explain_undumped(directives[own]):
        return _make_reprint(None, limit)
    found = locate([("", leaves)], directives).get(own)
    text = respell(found.leaves, join_end(directives[own], end)) if found else None
    return _make_reprint(split_end(text, directives[own])[1] if text and end else text, None)
