"""The checks on generated C++ and Fortran, which the layer reads only as text.

REX's sources fix the names of the runtime calls in these languages, and little of what surrounds
them. So each kind of region must leave its call, and the rest is left to the cpu layer.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from layers.cases import Program
from layers.layer import Context
from layers.openmp.constructs import Construct
from layers.openmp.directives import read_directive
from layers.programs.c_lexemes import COMMENT_OR_LITERAL
from layers.programs.model import read_model
from layers.results import Finding, Verdict
from lowering_tests.determinism import check_determinism

_DIRECTIVE_LINE = re.compile(r"(?im)^[ \t]*(?:#[ \t]*pragma[ \t]+|[!c*]\$)omp[ \t].*")
_CALLS = {
    "parallel": r"__kmpc_fork_call|__kmpc_serialized_parallel|xomp_parallel_start",
    "task": r"__kmpc_omp_task|xomp_task",
    "target": r"__tgt_target",
}


def check_as_text(units: Sequence[Program], context: Context) -> Verdict | None:
    findings: list[Finding] = []
    checked, unchecked = 0, len(units[0].find_all("kernels"))
    for unit in units:
        source = context.read_source(unit)
        if not (constructs := read_model(source).constructs):
            continue
        text = "\n".join(_read_own_files(unit, context))
        own = [c for c in constructs if c.file == str(unit.path) and _is_surely_lowered(c)]
        findings += _find_copied(own, source.text, text) or _find_uncalled(own, text)
        findings += check_determinism(unit, context.compiler)
        checked += 1 + len(own)
        unchecked += sum(1 + len(c.directive.clauses) for c in constructs) - len(own)
    note = f"generated {units[0].language} is checked only for the calls that start its regions"
    return (
        Verdict(tuple(findings), (note,), checked=checked, unchecked=unchecked) if checked else None
    )


def _read_own_files(unit: Program, context: Context) -> list[str]:
    generated = context.compiler.translate(unit)
    texts = generated.read_texts()
    own = [texts[name] for name in filter(None, (generated.host, generated.outlined))]
    if unit.language == "fortran":
        return own
    return [COMMENT_OR_LITERAL.sub(" ", text) for text in own]


def _is_surely_lowered(construct: Construct) -> bool:
    """A template may never be instantiated, and a region on a device makes no host call."""
    on_device = any(outer.is_target_region for outer in construct.list_enclosing())
    return construct.directive.leaves[0] in _CALLS and not (construct.in_template or on_device)


def _find_copied(constructs: list[Construct], source: str, generated: str) -> list[Finding]:
    """The output may keep as many lines of a directive as are not among these in the source."""
    written, kept = (
        Counter(read_directive(line).name for line in _DIRECTIVE_LINE.findall(text))
        for text in (source, generated)
    )
    written -= Counter(construct.directive.name for construct in constructs)
    copied = (c for c in constructs if kept[c.directive.name] > written[c.directive.name])
    return [_report(c, "was copied, and not lowered") for c in copied][:1]


def _find_uncalled(constructs: list[Construct], generated: str) -> list[Finding]:
    return [
        _report(construct, "became no call of the runtime")
        for construct in constructs
        if not re.search(_CALLS[construct.directive.leaves[0]], generated, re.I)
    ]


def _report(construct: Construct, problem: str) -> Finding:
    name = construct.directive.name
    message = f"a '{name}' {problem}"
    return Finding("lowering.call-missing", message, construct.file, construct.line, construct=name)
