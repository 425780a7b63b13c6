"""Flang's reprints, from `-fdebug-unparse`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from layers import process
from layers.cases import DirectiveCase, Program
from layers.compilers.flang.constructs import join_continuations, read_directive_lines
from layers.compilers.flang.driver import UNPARSE, Flang, find_front_end
from layers.compilers.harness import ContextFile
from layers.compilers.harness.asker import Answer, DirectiveAsker, ask_by_version, read_printed
from layers.compilers.harness.complaints import ABOUT_CONTEXT, REFUSING_WARNINGS
from layers.errors import NoEvidence
from layers.evidence.reprints import Reprint


def reprint_directives(flang: Flang, cases: Sequence[DirectiveCase]) -> list[Answer]:
    return ask_by_version(cases, flang.fit_case, lambda version: _FlangAsker(flang, version))


def reprint_program(flang: Flang, program: Program) -> list[Reprint]:
    return [Reprint((line,)) for line in read_directive_lines(flang, program)]


class _FlangAsker(DirectiveAsker):
    refusing_warning = re.compile(REFUSING_WARNINGS["flang"])
    about_context = re.compile(ABOUT_CONTEXT["flang"])

    def __init__(self, flang: Flang, version: str):
        super().__init__(flang)
        self._flang = flang
        self._flags = flang.spell_openmp(version)

    def compile(
        self, files: Sequence[ContextFile], folder: Path, seconds: float
    ) -> process.Completed:
        tool = find_front_end(self._flang, self._flags, ".f90")  # A file's suffix tells its form.
        argv = [*tool.argv, *UNPARSE, *(file.name for file in files)]
        return process.run(argv, cwd=folder, env=tool.env, timeout=seconds)

    def read(
        self, files: Sequence[ContextFile], folder: Path, ran: process.Completed
    ) -> dict[int, Answer]:
        if "layers_end" not in ran.out and any(file.contexts for file in files):
            message = "the compiler printed no source for -fdebug-unparse"
            raise NoEvidence(message, (), ran.transcript())
        text = join_continuations(ran.out)
        return read_printed(files, text, lambda own, lines, _: Reprint(own.drop_helpers(lines)))
