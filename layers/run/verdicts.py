"""Take cases through one layer, and turn whatever happens into a verdict."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from layers import process
from layers.cases import Case, DirectiveCase, Program
from layers.cases.fortran_modules import require_modules
from layers.compilers import Compiler
from layers.errors import (
    CompilerFailure,
    Crashed,
    Declined,
    Diagnostic,
    NoEvidence,
    Rejected,
    TimedOut,
    Unavailable,
    UsageError,
)
from layers.layer import Context, Layer
from layers.openmp.directives import Directive, read_directive
from layers.openmp.features import find_version, list_features
from layers.programs.preprocessing import require_valid
from layers.results import (
    DECLINED,
    INTERNAL_ERROR,
    INVALID_CASE,
    LACKS_FEATURES,
    NEEDS_VERSION,
    REFUSALS,
    Finding,
    Outcome,
    Verdict,
)
from layers.run.blame import (
    attach_source,
    explain_own_fault,
    find_machine_fault,
    name_subject,
    refuse_machine_faults,
)
from layers.run.cache.headers import list_headers
from layers.run.extensions import explain_extension
from layers.run.scripts import ScriptedCase
from layers.run.sources import merge_verdicts, split_program

if TYPE_CHECKING:
    from layers.openmp.constructs import Model

_FAILURES = {
    Crashed: ("compiler.crashed", Outcome.CRASHED),
    TimedOut: ("compiler.timeout", Outcome.TIMEOUT),
    NoEvidence: ("compiler.no-evidence", Outcome.FAILED),
}


class Judged(Struct, frozen=True):
    verdict: Verdict | None
    headers: tuple[str, ...] = ()  # For the cache to watch.


def judge(layer: Layer, cases: Sequence[Case], context: Context) -> list[Judged]:
    """Judge a batch of directives, or any other cases one by one. Only `Unavailable` escapes."""
    directives = [case for case in cases if isinstance(case, DirectiveCase)]
    if len(directives) < len(cases):
        from layers.programs.model import keeping_models

        def keep(key: tuple[object, ...], read: Callable[[], Model]) -> Model:
            return context.keep(key, lambda: context.workspace.once(key, read))

        with process.intercepted(refuse_machine_faults), keeping_models(keep):
            return [_judge_one(layer, case, context) for case in cases]
    verdicts = screen_directives(layer, directives, context.compiler)
    tried = [case for case in directives if case not in verdicts]
    verdicts |= judge_directives(layer, tried, context, context.compiler)
    return [Judged(verdicts[case]) for case in directives]


def screen_directives(
    layer: Layer, cases: Sequence[DirectiveCase], compiler: Compiler
) -> dict[DirectiveCase, Verdict | None]:
    """The verdicts on those that are unsupported."""
    verdicts: dict[DirectiveCase, Verdict | None] = {}
    with process.intercepted(refuse_machine_faults):
        _ask_about_features(cases, layer, compiler)
        for case in cases:
            directives = [read_directive(case.text)]
            if reason := _explain_unsupported(case, directives, case.openmp, layer, compiler):
                verdicts[case] = Verdict(unsupported=reason)
    return verdicts


def judge_directives(
    layer: Layer, cases: Sequence[DirectiveCase], context: Context, compiler: Compiler
) -> dict[DirectiveCase, Verdict | None]:
    """Judge screened directives. `compiler` is the context's, without a recorder around it."""
    answers: Sequence[Verdict | Exception | None]
    try:
        with process.intercepted(refuse_machine_faults):
            answers = layer.check_directives(cases, context) if cases else []
    except Unavailable:
        raise
    except Exception as error:
        answers = [error] * len(cases)
    verdicts = {}
    for case, answer in zip(cases, answers, strict=True):
        verdict = _explain(answer, case, compiler) if isinstance(answer, Exception) else answer
        verdicts[case] = _locate(verdict, case)
    return verdicts


def _ask_about_features(cases: Sequence[DirectiveCase], layer: Layer, compiler: Compiler) -> None:
    """Ask about a batch's features together, since a compiler may start a process to answer."""
    claimed = compiler.openmp
    for language in {case.language for case in cases}:
        if compiler.takes_language(language, layer.name, False):
            own = (read_directive(case.text) for case in cases if case.language == language)
            features = (list_features(found) for found in own if find_version(found) <= claimed)
            compiler.find_lacking(set().union(*features), language)


def _judge_one(layer: Layer, case: Case, context: Context) -> Judged:
    compiler = context.compiler
    headers: list[str] = []
    scripted = None
    try:
        if isinstance(case, Program) and case.script:
            scripted = ScriptedCase(case, compiler)
            if scripted.exclusion:
                return Judged(Verdict(unsupported=scripted.exclusion))
            headers += map(str, case.script.list_files(case.path.parent))
            case = scripted.fit()
        reason = _screen(case, layer, context, headers) if isinstance(case, Program) else None
        verdict = Verdict(unsupported=reason) if reason else _check_files(layer, case, context)
    except Unavailable:
        raise
    except Exception as error:
        verdict = _explain(error, case, compiler)
    verdict = _locate(verdict, case)
    if scripted and verdict:
        verdict = scripted.conclude(verdict, layer.name)
    return Judged(verdict, tuple(headers))


def _check_files(layer: Layer, case: Case, context: Context) -> Verdict | None:
    if not (isinstance(case, Program) and case.sources and layer.checks_each_file):
        return _check(layer, case, context)
    verdicts = []
    for file in filter(layer.takes, split_program(case, layer.keys)):
        reason = _explain_unsupported(file, (), None, layer, context.compiler)
        verdict = Verdict(unsupported=reason) if reason else _check(layer, file, context)
        verdicts.append((file, verdict))
    return merge_verdicts(verdicts)


def _check(layer: Layer, case: Case, context: Context) -> Verdict | None:
    try:
        return layer.check(case, context)
    except (Rejected, Declined) as refusal:
        if isinstance(case, Program):
            if reason := explain_extension(case, context.compiler, refusal):
                return Verdict(unsupported=reason)
            require_modules(case, refusal)
            tool = context.compiler.preprocessor(case.language)
            require_valid(case, tool, context.workspace.timeout)
        raise


def _screen(program: Program, layer: Layer, context: Context, headers: list[str]) -> str | None:
    """Say why a program is unsupported, if it is, and add the files that it reads."""
    directives: list[Directive] = []
    if context.compiler.takes_language(program.language, layer.name, True):
        for file in split_program(program):
            source = context.read_source(file)
            headers += list_headers(source, (*program.flags, *context.compiler.settings.flags))
            directives += (active.directive for active in source.directives)
    version = stated.value if (stated := program.find("openmp")) else None
    return _explain_unsupported(program, directives, version, layer, context.compiler)


def _explain_unsupported(
    case: DirectiveCase | Program,
    directives: Sequence[Directive],
    stated_version: str | None,
    layer: Layer,
    compiler: Compiler,
) -> str | None:
    if not compiler.takes_language(case.language, layer.name, isinstance(case, Program)):
        return f"the compiler doesn't take {case.language} here"
    needed = stated_version or max(map(find_version, directives), default="3.0")
    if needed > compiler.openmp:
        return f"{NEEDS_VERSION}{needed}; the compiler claims {compiler.openmp}"
    features = {case.language}.union(*map(list_features, directives))
    if lacking := compiler.find_lacking(features, case.language):
        return LACKS_FEATURES + ", ".join(sorted(lacking))
    return None


def _explain(error: Exception, case: Case, compiler: Compiler) -> Verdict:
    if isinstance(error, UsageError):
        file = str(error.file) if error.file else None
        return Verdict((Finding(INVALID_CASE, error.message, file, error.line),))
    if not isinstance(error, CompilerFailure):
        return explain_own_fault(error)
    if lack := compiler.find_admitted_lack(error):
        return Verdict(unsupported=f"the compiler says that it has not implemented this: {lack}")
    message = error.message
    first = error.diagnostics[0] if error.diagnostics else Diagnostic(message)
    if isinstance(error, Declined):
        if compiler.declares_unsupported(error.message):
            return Verdict(unsupported=f"{DECLINED} {error.message}: {first.message}")
        message = f"it declined '{error.message}', which it doesn't declare as unsupported"
    code, outcome = _FAILURES.get(type(error), ("compiler.rejected", Outcome.FAILED))
    if isinstance(case, DirectiveCase):  # Its diagnostics point into a file made around it.
        first = Diagnostic(message)
    finding = Finding(
        code, message, first.file, first.line, first.column, detail=error.output or None
    )
    return Verdict((finding,), failure=outcome)


def _locate(verdict: Verdict | None, case: Case) -> Verdict | None:
    """Give every finding a file, the text of its line, and its subject."""
    if not verdict or not verdict.findings:
        return verdict
    findings = []
    for finding in verdict.findings:
        if not finding.file:
            line = finding.line or (case.line if isinstance(case, DirectiveCase) else None)
            finding = replace(finding, file=str(case.path), line=line)
        if finding.code.startswith(REFUSALS) and (
            fault := find_machine_fault(f"{finding.message}\n{finding.detail or ''}")
        ):
            finding = Finding(INTERNAL_ERROR, f"the check could not run: {fault}", finding.file)
        findings.append(name_subject(attach_source(finding)))
    return replace(verdict, findings=tuple(findings))
