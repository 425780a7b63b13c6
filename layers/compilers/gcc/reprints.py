"""GCC's reprints, from `-fdump-tree-original`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from layers import process
from layers.cases import DirectiveCase, Program
from layers.compilers.contexts import ContextFile, DirectiveContext
from layers.compilers.contexts.asking import Answer, DirectiveAsker
from layers.compilers.contexts.files import OWN_NAME
from layers.compilers.gcc.dump import Leaf, read_original
from layers.compilers.gcc.locating import explain_undumped, locate
from layers.compilers.gcc.reading import read_program
from layers.compilers.gcc.spelling import respell
from layers.errors import NoEvidence
from layers.evidence.reprints import Reprint
from layers.files import decode_text
from layers.source.directives import read_directive

if TYPE_CHECKING:
    from layers.compilers.gcc import Gcc


def reprint_directives(gcc: Gcc, cases: Sequence[DirectiveCase]) -> list[Answer]:
    return _Asker(gcc).ask(cases)


def reprint_program(gcc: Gcc, program: Program) -> list[Reprint]:
    return [
        Reprint(
            (found.text,) if found.text else (), found.source.file, found.source.line, found.limit
        )
        for found in read_program(gcc, program)
        if found.text or found.limit
    ]


class _Asker(DirectiveAsker):
    refusing_warning = re.compile(r"^ignoring |must be positive|^unknown property|must be non-neg")
    about_context = re.compile(
        r"may not be closely nested|must be closely nested|in outer context|in enclosing"
        r"|for statement expected|not enough perfectly nested loops"
    )

    def __init__(self, gcc: Gcc):
        super().__init__(gcc)
        self._gcc = gcc

    def compile(
        self, files: Sequence[ContextFile], folder: Path, seconds: float
    ) -> process.Completed:
        # Some rules are checked only after parsing, so `-fsyntax-only` won't do.
        flags = ("-S", "-O0", "-Wno-error", "-Wunknown-pragmas", "-fdump-tree-original")
        tool = self._gcc.front_end
        argv = [*tool.argv, *self._gcc.reading_flags, *flags, *(file.name for file in files)]
        return process.run(argv, cwd=folder, env=tool.env, timeout=seconds)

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


def _read_one(context: DirectiveContext, leaves: list[Leaf]) -> Reprint:
    directive, before = read_directive(context.directive), context.helpers_before
    if limit := explain_undumped(directive):
        return Reprint((), limit=limit)
    directives = [
        *map(read_directive, before),
        directive,
        *map(read_directive, context.helpers_after),
    ]
    found = locate([("", leaves)], directives, in_order=True).get(len(before))
    return Reprint((respell(found.leaves, directive),) if found else ())
