"""Judge a lit or DejaGnu test on its own terms: where it applies, and where it should fail."""

from __future__ import annotations

from msgspec.structs import replace

from layers.cases import Program
from layers.cases.conditions import (
    drop_inactive_errors,
    explain_exclusion,
    find_expected_failure,
    fit_to_family,
    list_features,
)
from layers.compilers import Compiler
from layers.results import OWN_FAULTS, Finding, Outcome, Verdict


class ScriptedCase:
    """A program with a script, as it applies to one compiler."""

    def __init__(self, program: Program, compiler: Compiler):
        native = compiler.native
        self._compiler = compiler
        self._features = list_features(compiler.release, native.runtime if native else "libomp")
        self._program = fit_to_family(program, native.vote if native else compiler.settings.kind)
        self.exclusion = explain_exclusion(program, self._features)

    def fit(self) -> Program:
        """Give the program with the flags and the expected errors that hold for this compiler."""
        program = self._program
        if not program.find("error"):
            return program
        source = self._compiler.read_source(program)
        if "#if" not in source.text:
            return program
        active = {
            number
            for segment in source.segments
            if segment.file == str(program.path)
            for number, line in enumerate(segment.text.split("\n"), segment.line)
            if line.strip()
        }
        return drop_inactive_errors(program, active)

    def conclude(self, verdict: Verdict, layer: str) -> Verdict:
        """Excuse an expected failure. In the test's last layer, say which lines were not read."""
        program, script = self._program, self._program.script
        if verdict.unsupported or not script:
            return verdict
        is_last = layer == ("semantic" if program.find("error") else program.up_to or "cpu")
        codes = {finding.code for finding in verdict.findings}
        if is_last or codes:
            unread = script.describe_unread()
            notes, unchecked = (*verdict.notes, *unread), verdict.unchecked + len(unread)
            verdict = replace(verdict, notes=notes, unchecked=unchecked)
        is_run = layer == "cpu" and not any(code.startswith("compiler.") for code in codes)
        expected = find_expected_failure(program, self._features, is_run=is_run)
        if not expected or codes.intersection(OWN_FAULTS):
            return verdict
        source = expected.source
        if codes:
            note = f"line {source.line} expects a failure: {source.text}"
            return replace(verdict, failure=Outcome.XFAILED, notes=(*verdict.notes, note))
        if not is_last or script.unread:  # What it fails in may be a line that was not read.
            return verdict
        message = "the test says that it fails here, but it passes"
        finding = Finding("known.now-passes", message, str(program.path), source.line)
        return replace(verdict, findings=(finding,), failure=Outcome.XPASSED)
