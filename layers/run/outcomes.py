"""Turn a verdict into a case's result, given what is known of the case and `--strict`."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path

from layers.cases import Case, DirectiveCase
from layers.config import CompilerSettings
from layers.errors import Unavailable
from layers.layer import Context, load_layer
from layers.results import (
    LACKS_FEATURES,
    NEEDS_VERSION,
    REFUSALS,
    CaseResult,
    Finding,
    Outcome,
    Verdict,
)
from layers.run.cache.history import History
from layers.run.known_failures import KnownFailures
from layers.run.known_passes import KnownPasses
from layers.run.plan import Request

_SIMPLEST_DIRECTIVES = ("parallel num_threads(2)", "critical(name)", "parallel private(x)")


class Resolver:
    def __init__(
        self, request: Request, known: KnownFailures, passes: KnownPasses, context: Context
    ):
        self._request, self._context = request, context
        self._known, self._passes = known, passes

    def resolve(self, layer: str, case: Case, verdict: Verdict, history: History) -> CaseResult:
        if self._is_given_up(layer, case, verdict, history):
            message = f"this case passed before, and now {verdict.unsupported}"
            verdict = Verdict((_make_finding("compiler.now-unsupported", message, case),))
        if self._request.accept_failures and verdict.outcome is not Outcome.XFAILED:
            if any(finding.code.startswith(REFUSALS) for finding in verdict.findings):
                self._require_working_compiler()
            self._known.accept(layer, case.id, verdict)
            if verdict.outcome is Outcome.PASSED:
                self._passes.accept(layer, case.id)
        result = self._known.resolve(layer, case.id, case.path, verdict)
        result.checked, result.unchecked = verdict.checked, verdict.unchecked
        return result

    def finish(self, layer: str, case: Case, result: CaseResult) -> CaseResult:
        """Add what holds for this run only, and so never reaches the cache."""
        if self._request.strict and (finding := _object_strictly(case, result)):
            result.outcome, result.findings = Outcome.FAILED, (finding,)
        if result.findings:
            shipped = case.id.startswith(f"{layer}:")
            result.replay = self._request.replay_command(layer, case, shipped=shipped)
        return result

    def explain_death(self, case: Case, error: Exception) -> Verdict:
        """The verdict on a case whose worker gave no answer."""
        from layers.run.blame import explain_own_fault
        from layers.run.workers import WorkerDied

        if not isinstance(error, WorkerDied):
            return explain_own_fault(error)
        message = f"the process that ran the compiler {error}"
        finding = _make_finding("compiler.crashed", message, case)
        return Verdict((finding,), failure=Outcome.CRASHED)

    def _is_given_up(self, layer: str, case: Case, verdict: Verdict, history: History) -> bool:
        """Whether a case that passed is now unsupported, and not by the user's own word."""
        if not (verdict.unsupported and verdict.lasting):
            return False
        if _is_declared(verdict.unsupported, self._context.compiler.settings):
            return False
        return history.has_passed(case) or self._passes.includes(layer, case.id)

    def _require_working_compiler(self) -> None:
        if self._complaint:
            self._passes.forget_accepted()  # It refuses invalid cases too, but only by chance.
            problem = f"it takes not even '{_SIMPLEST_DIRECTIVES[0]}' ({self._complaint})"
            message = f"no failure was accepted, because the compiler doesn't work: {problem}"
            raise Unavailable(message, "check its command with `layers doctor --compiler`")

    @cached_property
    def _complaint(self) -> str | None:
        return explain_broken_compiler(self._context)


def explain_broken_compiler(context: Context) -> str | None:
    """Why the compiler takes none of the simplest directives, if it doesn't."""
    from layers.run.verdicts import judge

    if "parser" not in context.compiler.layers:
        return None
    complaint = None
    for text in _SIMPLEST_DIRECTIVES:
        case = DirectiveCase(text, Path("probe.txt"), 1, f"#pragma omp {text}", "c")
        [judged] = judge(load_layer("parser"), [case], context)
        findings = judged.verdict.findings if judged.verdict else ()
        if not findings or not findings[0].code.startswith(REFUSALS):
            return None
        complaint = complaint or findings[0].message
    return complaint


def _is_declared(reason: str, settings: CompilerSettings) -> bool:
    """Whether the user's `openmp` or `unsupported` setting is why a case was not tried."""
    if reason.startswith(LACKS_FEATURES):
        features = reason.removeprefix(LACKS_FEATURES).split(", ")
        return any(feature in settings.unsupported for feature in features)
    return reason.startswith(NEEDS_VERSION) and settings.openmp is not None


def _object_strictly(case: Case, result: CaseResult) -> Finding | None:
    if result.outcome is Outcome.UNSUPPORTED:
        return _make_finding("strict.unsupported", "the case was not tried", case)
    if result.outcome is not Outcome.PASSED or (result.checked and not result.unchecked):
        return None
    total = result.checked + result.unchecked
    message = f"{result.unchecked} of {total} facts went unchecked"
    return _make_finding("strict.unchecked", message if total else "nothing was checked", case)


def _make_finding(code: str, message: str, case: Case) -> Finding:
    if isinstance(case, DirectiveCase):
        return Finding(code, message, str(case.path), case.line, source=case.text)
    return Finding(code, message, str(case.path))
