"""Find the failure of a case, and recognise it in another program or under another compiler."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from layers.cases import Case, DirectiveCase, Program
from layers.cases.discovery import CaseFinder
from layers.causes import name_cause
from layers.config import Config
from layers.errors import UsageError
from layers.layer import Context, Layer, Probe, load_layer
from layers.registry import list_up_to
from layers.results import OWN_FAULTS, Finding, Verdict
from layers.run.verdicts import judge


class Fault(Struct, frozen=True):
    """A finding and its layer."""

    layer: str
    finding: Finding

    def find_in(self, verdict: Verdict | None, *, ignoring_lines: bool = False) -> Finding | None:
        """The finding with the same code, and with the same clause or the same crash.

        From one revision of a compiler to the next, an assertion may move to another line.
        """

        def identify(finding: Finding) -> tuple[str, str | None, str]:
            cause = name_cause(finding) or ""
            if ignoring_lines:
                cause = re.sub(r"\d+", "", cause)
            return finding.code, finding.clause, cause

        findings = verdict.findings if verdict else ()
        return next((f for f in findings if identify(f) == identify(self.finding)), None)

    def find_code_in(self, verdict: Verdict | None) -> Finding | None:
        """The finding with the same code. Another compiler has other words for the same crash."""
        findings = verdict.findings if verdict else ()
        return next((finding for finding in findings if finding.code == self.finding.code), None)

    def describe(self) -> str:
        particulars = name_cause(self.finding) or self.finding.clause
        return f"{self.finding.code} ({particulars})" if particulars else self.finding.code


class Glance(Layer):
    """Stands in for a layer, and looks only for the fault of one probe."""

    def __init__(self, layer: Layer, probe: Probe):
        self._probe = probe
        self.name = layer.name  # type: ignore[misc]

    def check(self, case: Case, context: Context) -> Verdict | None:
        return self._probe.check(case, context) if isinstance(case, Program) else None


def judge_case(layer: Layer, case: Case, context: Context) -> Verdict | None:
    """Judge one case in this process, whatever the cache and the known failures say."""
    if layer.name not in context.compiler.layers or not layer.takes(case):
        return None
    return judge(layer, [case], context)[0].verdict


def load_cases(file: Path, config: Config, flags: Sequence[str], case_id: str | None) -> list[Case]:
    """Read one file's cases: a program, or the directives of a list."""
    if file.is_dir():
        raise UsageError("this is a folder: give one case", file)
    cases = CaseFinder(config, flags).find([file])
    if not (chosen := [case for case in cases if case_id in (None, case.id)]):
        raise UsageError(f"no case here has the id '{case_id}'", file)
    return chosen


def find_first_fault(
    cases: Sequence[Case], context: Context, layers: Sequence[str], code: str | None = None
) -> tuple[Case, Fault] | None:
    if isinstance(cases[0], DirectiveCase):  # Directives are far quicker to judge together.
        answers = judge(load_layer("parser"), cases, context)
        cases = [
            c for c, one in zip(cases, answers, strict=True) if one.verdict and one.verdict.findings
        ]
    faults = ((case, find_fault(case, context, layers, code)) for case in cases)
    return next(((case, fault) for case, fault in faults if fault), None)


def find_fault(
    case: Case, context: Context, layers: Sequence[str], code: str | None = None
) -> Fault | None:
    """The first finding in the lowest layer that fails, or the first that has this code."""
    if isinstance(case, Program) and case.up_to:
        layers = [name for name in layers if name in list_up_to(case.up_to)]
    for name in layers:
        layer = load_layer(name)
        if name in context.compiler.layers and layer.takes(case):
            layer.prepare(context)
        verdict = judge_case(layer, case, context)
        for finding in verdict.findings if verdict else ():
            if finding.code == code or not (code or is_ours(finding)):
                return Fault(name, finding)
            if is_ours(finding):
                raise UsageError(finding.message, finding.file, finding.line)
    return None


def must_be_refused(case: Case) -> bool:
    if isinstance(case, Program):
        return bool(case.find("error") or (case.script and case.script.errors))
    return isinstance(case, DirectiveCase) and not case.valid


def is_ours(finding: Finding) -> bool:
    """Whether the case or layers itself is at fault, and not the compiler."""
    return finding.code in OWN_FAULTS
