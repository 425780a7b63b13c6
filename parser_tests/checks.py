"""Judge a compiler's answer for a directive, or for each directive of a program."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from layers.cases import Case, DirectiveCase, Program
from layers.errors import CompilerFailure, NoEvidence, Rejected
from layers.evidence.reprints import Reprint
from layers.evidence.tree import HIDDEN
from layers.layer import Context
from layers.openmp.directives import read_directive
from layers.openmp.equivalence import compare_directives
from layers.results import Finding, Verdict
from parser_tests.programs import check_program
from parser_tests.reprints import check_reprint, compare_reprint, count_facts, list_unchecked


def check_case(case: Case, context: Context) -> Verdict | None:
    if isinstance(case, Program):
        return check_program(case, context)
    if not isinstance(case, DirectiveCase):
        return None
    [answer] = check_directives([case], context)
    if isinstance(answer, CompilerFailure):
        raise answer
    return answer


def check_directives(
    cases: Sequence[DirectiveCase], context: Context
) -> list[Verdict | CompilerFailure]:
    answers = context.compiler.reprint_directives(cases)
    if len(answers) != len(cases):
        raise NoEvidence(f"the compiler gave {len(answers)} answers for {len(cases)} directives")
    return [_judge(case, answer) for case, answer in zip(cases, answers, strict=True)]


def _judge(case: DirectiveCase, answer: Reprint | CompilerFailure) -> Verdict | CompilerFailure:
    if isinstance(answer, Rejected):
        if not case.valid:
            return Verdict(checked=1)
        message = f"a valid directive is rejected: {answer.message}"
        finding = Finding("parser.valid-rejected", message, detail=answer.output or None)
        return Verdict((finding,), checked=1)
    if isinstance(answer, CompilerFailure):  # A crash or a hang is never a right rejection.
        return answer
    if not case.valid:
        found = "\n".join(answer.lines) or None
        message = "an invalid directive is accepted"
        finding = Finding("parser.invalid-accepted", message, expected="an error", found=found)
        return Verdict((finding,), checked=1)
    findings, notes = [], list_unchecked(answer)
    if not case.reprint or not (answer.lines or answer.limit):
        findings = check_reprint(case.text, answer)
    elif [_drop_spacing(line) for line in answer.lines] != [_drop_spacing(case.reprint)]:
        findings = list(_check_stated_reprint(case, case.reprint, answer))
        if answer.lines and not findings:
            notes.append(
                f"the reprint is a respelling of the PASS line: {' / '.join(answer.lines)}"
            )
    checked, unchecked = count_facts(case.text, answer)
    return Verdict(tuple(findings), tuple(notes), checked=checked, unchecked=unchecked)


def _check_stated_reprint(case: DirectiveCase, stated: str, answer: Reprint) -> Iterator[Finding]:
    """Hold the reprint to the PASS line. What the compiler can't show is taken from the source."""
    is_partial = answer.adds_clauses or answer.hidden_clauses or HIDDEN in "".join(answer.lines)
    differences = compare_reprint(stated, answer) if answer.lines else []
    found = "\n".join(answer.lines)
    if not differences and (is_partial or not answer.lines):
        differences = compare_directives(read_directive(stated), [read_directive(case.text)])
        found = case.text
    if differences:
        summary = "; ".join(difference.describe() for difference in differences[:5])
        message = f"the reprint differs from the PASS line: {summary}"
        yield Finding("parser.reprint-differs", message, expected=stated, found=found)


def _drop_spacing(text: str) -> list[str]:
    """Split into words, quoted text and single characters."""
    return re.findall(r"""\w+|"[^"]*"?|'[^']*'?|\S""", text)
