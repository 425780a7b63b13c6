"""Directives as REX unparses them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

from layers.cases import DirectiveCase, Program
from layers.compilers import Compiler
from layers.compilers.harness import build_context
from layers.compilers.harness.batches import answer_in_batches
from layers.compilers.harness.files import DirectiveContext, pack_files
from layers.compilers.rex.driving import read_output, read_unparsed, refuse_copying, run_mode
from layers.errors import CompilerFailure, Rejected
from layers.evidence.reprints import Reprint

IN_HEADER = "REX doesn't unparse the directives of headers"


def reprint_directives(
    rex: Compiler, cases: Sequence[DirectiveCase]
) -> list[Reprint | CompilerFailure]:
    contexts = [build_context(case.text, case.language, rex.openmp) for case in cases]
    try:
        refuse_copying(rex, "parse_only")
    except CompilerFailure as failure:
        return [failure] * len(cases)
    return answer_in_batches(contexts, partial(_attempt, rex), rex.workspace.timeout)


def _attempt(
    rex: Compiler, contexts: Sequence[DirectiveContext], timeout: float
) -> Mapping[int, Reprint | CompilerFailure]:
    file = pack_files(contexts)[0]
    with rex.workspace.scratch_folder() as inputs, rex.workspace.scratch_folder() as folder:
        try:
            text = read_output(
                run_mode(rex, "parse_only", file.write_to(inputs), (), folder, timeout)
            )
        except Rejected as refusal:
            if rejected := file.attribute(refusal.diagnostics, refusal.output):
                return rejected
            raise
    printed = file.split_printed(text)
    return {
        position: Reprint(context.drop_helpers(printed.get(position, ())))
        for position, context in file.contexts.items()
    }


def reprint_program(rex: Compiler, program: Program) -> list[Reprint]:
    with rex.workspace.scratch_folder() as folder:
        unparsed = run_mode(rex, "parse_only", program.path, program.flags, folder)
        directives = read_unparsed(rex, program, unparsed).directives
    refuse_copying(rex, "parse_only")
    return [
        Reprint((active.text,)) if active.file == str(unparsed) else Reprint((), limit=IN_HEADER)
        for active in directives
    ]
