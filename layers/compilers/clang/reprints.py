"""Clang's reprints, from `-ast-print`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from layers import process
from layers.cases import DirectiveCase, Program
from layers.compilers.clang.driver import Clang
from layers.compilers.clang.pragmas import (
    PRINT,
    explain_unprinted,
    find_pragmas,
    join_pragmas,
    merge_reductions,
)
from layers.compilers.harness import ContextFile, DirectiveContext
from layers.compilers.harness.asker import Answer, DirectiveAsker, ask_by_version, read_printed
from layers.compilers.harness.complaints import ABOUT_CONTEXT, REFUSING_WARNINGS
from layers.compilers.harness.files import OWN_NAME
from layers.errors import NoEvidence
from layers.evidence.reprints import Reprint
from layers.evidence.tree import HIDDEN
from layers.openmp.directives import read_directive

_OUTPUT_PER_FILE = 256 << 10
_MARKED_DECLARATION = re.compile(
    r"#pragma omp declare target(.*)\n(?!#)(?:.*?\W)??(\w+)(?:\[.*|\(.*\))?;\n#pragma omp end"
)


def reprint_directives(clang: Clang, cases: Sequence[DirectiveCase]) -> list[Answer]:
    return ask_by_version(cases, clang.fit_case, lambda version: _ClangAsker(clang, version))


def reprint_program(clang: Clang, program: Program) -> list[Reprint]:
    from layers.compilers.clang.constructs import read_program  # Directive lists need less.

    dumped = read_program(clang, program)
    found = {c.line: Reprint((c.text or "",), *dumped.places[c.line]) for c in dumped.walk()}
    for line, (_, reason) in dumped.unprinted.items():
        found[line] = Reprint((), *dumped.places[line], limit=reason)
    return [found[line] for line in sorted(found)]


class _ClangAsker(DirectiveAsker):
    screens = True
    refusing_warning = re.compile(REFUSING_WARNINGS["clang"])
    about_context = re.compile(ABOUT_CONTEXT["clang"])

    def __init__(self, clang: Clang, version: str):
        super().__init__(clang)
        self._clang = clang
        self._flags = (
            *clang.spell_openmp(version),
            *clang.quiet_flags,
            "-Wno-error",
            "-fno-spell-checking",
        )

    def screen(
        self, files: Sequence[ContextFile], folder: Path, seconds: float
    ) -> process.Completed:
        return self._run(["-fsyntax-only"], files, folder, seconds, _OUTPUT_PER_FILE)

    def compile(
        self, files: Sequence[ContextFile], folder: Path, seconds: float
    ) -> process.Completed:
        return self._run(PRINT, files, folder, seconds, _OUTPUT_PER_FILE * len(files))

    def _run(
        self,
        action: Sequence[str],
        files: Sequence[ContextFile],
        folder: Path,
        seconds: float,
        room: int,
    ) -> process.Completed:
        # The driver starts a process for each file that it sees, but one front end takes them all.
        others = [word for file in files[1:] for word in ("-Xclang", file.name)]
        tool = self._clang.front_end
        argv = [*tool.argv, *self._flags, *action, *others, files[0].name]
        # Clang 22 repeats one error for ever on some clauses, which a tight limit ends at once.
        limit = room + sum(20 * len(file.text) for file in files)
        return process.run(argv, cwd=folder, env=tool.env, timeout=seconds, output_limit=limit)

    def read(
        self, files: Sequence[ContextFile], folder: Path, ran: process.Completed
    ) -> dict[int, Answer]:
        text = join_pragmas(ran.out)
        if "layers_end" not in text:
            raise NoEvidence("the compiler printed no source for -ast-print", (), ran.transcript())
        return read_printed(files, text, partial(self._read_one, text))

    def _read_one(
        self, text: str, context: DirectiveContext, printed: list[str], position: int
    ) -> Reprint:
        name = read_directive(context.directive).name
        if name == "declare target" and not context.helpers_after:
            own_text = text.partition(f"{OWN_NAME}{position}_start")[2].partition("_start;")[0]
            return Reprint(_rebuild_declare_target(own_text.partition("layers_end")[0]))
        if limit := explain_unprinted(context.directive, self._clang.major):
            return Reprint((), limit=limit)
        lines = find_pragmas("\n".join(context.drop_helpers(printed)))
        if name == "declare reduction" and lines:
            lines = [merge_reductions(lines)]
        return Reprint(tuple(lines))


def _rebuild_declare_target(printed: str) -> tuple[str, ...]:
    """Rebuild the directive from the region that Clang prints around each listed declaration."""
    clauses = []
    for words, name in _MARKED_DECLARATION.findall(printed):
        kind = re.search(r"\b(?:link|local)\b", words)
        scope = HIDDEN if "namespace " in printed else ""
        clauses.append(f"{kind[0] if kind else 'enter'}({scope}{name})")
        clauses += re.findall(r"device_type\(\w+\)|indirect(?:\(.*\))?", words)
    return (f"#pragma omp declare target {' '.join(dict.fromkeys(clauses))}",) if clauses else ()
