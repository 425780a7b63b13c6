"""Directives as REX unparses them.

From its nodes it prints a host `parallel for` as two directives, and in Fortran it wraps long ones
and writes `end` lines of its own choosing. So printed lines are first grouped by their source.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import partial

from layers.cases import DirectiveCase, Program
from layers.compilers import Compiler
from layers.compilers.harness import build_context
from layers.compilers.harness.batches import answer_in_batches
from layers.compilers.harness.files import DirectiveContext, pack_files
from layers.compilers.rex.leaves import align_leaves
from layers.compilers.rex.modes import Mode, read_output, run_mode, unparse
from layers.compilers.rex.probes import Probes
from layers.errors import CompilerFailure, NoEvidence, Rejected
from layers.evidence.reprints import Reprint
from layers.openmp.directives import read_directive

Answer = Reprint | CompilerFailure

IN_HEADER = "REX doesn't unparse the directives of headers"
_END_LINE = "REX keeps no node for a Fortran end directive; the ast layer checks its clauses"
_CONTINUATION = re.compile(r"(?i)&[ \t]*\n[ \t]*!\$omp[ \t]*&?|\n[!c*]\$omp[^\s0]")


def reprint_directives(
    rex: Compiler, probes: Probes, cases: Sequence[DirectiveCase]
) -> list[Answer]:
    mode = probes.parser_mode
    try:
        probes.refuse_copying(mode)
    except CompilerFailure as failure:
        return [failure] * len(cases)
    contexts = [build_context(case.text, case.language, rex.openmp) for case in cases]
    attempt, timeout = partial(_attempt, rex, mode), rex.workspace.timeout
    answers: dict[int, Answer] = {}
    invalid = [index for index, case in enumerate(cases) if not case.valid]
    if invalid and _stops_at_first_error(probes):  # Each would then only break its batch.
        answers = {index: _ask_alone(rex, mode, contexts[index]) for index in invalid}
    waiting = [index for index in range(len(cases)) if index not in answers]
    found = answer_in_batches([contexts[index] for index in waiting], attempt, timeout)
    answers.update(zip(waiting, found, strict=True))
    return [answers[index] for index in range(len(cases))]


def _stops_at_first_error(probes: Probes) -> bool:
    if probes.ask_valid(probes.parser_mode).failure:  # Then a refusal may have any cause.
        return False
    reply = probes.ask_invalid(probes.parser_mode)
    return bool(reply.failure) and (not reply.located or reply.message.startswith("REX_"))


def _ask_alone(rex: Compiler, mode: Mode, context: DirectiveContext) -> Answer:
    try:
        return _attempt(rex, mode, [context], rex.workspace.timeout)[0]
    except CompilerFailure as failure:
        return failure


def _attempt(
    rex: Compiler, mode: Mode, contexts: Sequence[DirectiveContext], timeout: float
) -> Mapping[int, Answer]:
    file = pack_files(contexts)[0]
    with rex.workspace.scratch_folder() as inputs, rex.workspace.scratch_folder() as folder:
        try:
            text = read_output(run_mode(rex, mode, file.write_to(inputs), (), folder, timeout))
        except (Rejected, NoEvidence) as failure:
            if not (blamed := file.attribute(failure.diagnostics, failure.output)):
                raise
            if isinstance(failure, Rejected):
                return blamed
            return {position: _disown(answer) for position, answer in blamed.items()}
    if file.language == "fortran":
        text = _CONTINUATION.sub("", text)
    printed = file.split_printed(text)
    return {
        position: _pick_own(context, printed.get(position, []), mode)
        for position, context in file.contexts.items()
    }


def _disown(refusal: CompilerFailure) -> CompilerFailure:
    message = f"the compiler printed an error, but exited with status 0: {refusal.message}"
    return NoEvidence(message, (), refusal.output)


def _pick_own(context: DirectiveContext, printed: list[str], mode: Mode) -> Reprint:
    """Leave out the lines of the directives that were added around the one under test."""
    if mode == "parse_only":
        return Reprint(context.drop_helpers(printed))
    if _is_end_line(context.directive):
        return Reprint((), limit=_END_LINE)
    before, after, lines = (
        [line for line in side if not _is_end_line(line)]
        for side in (context.helpers_before, context.helpers_after, printed)
    )
    groups = _group_parts([*before, context.directive, *after], lines)
    own = groups[len(before) : max(0, len(groups) - len(after))]
    return Reprint(tuple(line for group in own for line in group))


def reprint_program(rex: Compiler, probes: Probes, program: Program) -> list[Reprint]:
    mode = probes.parser_mode
    printed = unparse(rex, mode, program)
    probes.refuse_copying(mode)
    in_headers = {a.text for a in printed.directives if a.file != str(printed.path)}
    written = [active.text for active in rex.read_source(program).directives]
    lines = [active.text for active in printed.directives]
    ends = []
    if mode != "parse_only":
        ends = [index for index, text in enumerate(written) if _is_end_line(text)]
        written, lines = ([t for t in side if not _is_end_line(t)] for side in (written, lines))
    reprints = [
        Reprint((), limit=IN_HEADER) if group[0] in in_headers else Reprint(tuple(group))
        for group in _group_parts(written, lines)
    ]
    for index in ends:
        reprints.insert(index, Reprint((), limit=_END_LINE))
    return reprints


def _is_end_line(text: str) -> bool:
    directive = read_directive(text)
    return directive.fortran and directive.boundary == "end"


def _group_parts(written: Sequence[str], printed: Sequence[str]) -> list[list[str]]:
    """Join the neighbouring printed lines whose leaves come from one written directive."""
    origins = align_leaves(*([read_directive(t).name for t in side] for side in (printed, written)))
    groups: list[list[str]] = []
    for index, line in enumerate(printed):
        if index in origins and origins[index] == origins.get(index - 1):
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups
