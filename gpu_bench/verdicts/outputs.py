"""Does native work, does the candidate match it, and does either match the baseline?"""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator

from gpu_bench.report import Outputs, RowCheck, RowFinding
from gpu_bench.runner.output_rules import strip_text
from gpu_bench.runner.record import SIDES, Purpose, RunRecord, Side
from gpu_bench.verdicts.baselines import compare_with_baseline
from gpu_bench.verdicts.differences import Output, find_difference
from gpu_bench.verdicts.emptiness import check_substance, check_written_files
from gpu_bench.verdicts.evidence import NAMES, Answer, RowEvidence, conclude, skip

# With one of these, it is no fault of the candidate's to differ from native.
UNSOUND_NATIVE = (
    "gpu.native-wrong",
    "gpu.native-unstable",
    "gpu.result-missing",
    "gpu.self-check-failed",
    "gpu.output-nan",
)

_PURPOSES_BY_BUILD: tuple[tuple[Purpose, ...], ...] = (
    ("validation",),
    ("warm-up", "timed", "traced"),
)


class OutputJudge:
    """Compares the outputs of every run, so that a race that shows once in twenty is found."""

    def __init__(self, evidence: RowEvidence):
        self._evidence, self._plan = evidence, evidence.plan
        self._rules = self._plan["rules"]
        self._shown = {side: self._choose_run(side) for side in SIDES}
        self._native = self._check_native()
        self._candidate = self._check_candidate()
        self._drift = {side: self._find_drift(side) for side in SIDES}

    @property
    def answers(self) -> list[Answer]:
        return [self._native, self._candidate, self._check_baseline()]

    @property
    def agreed_output(self) -> Output | None:
        """What both sides printed, if native works and the candidate matches it."""
        run = self._shown["native"]
        return self._read(run) if run and _holds(self._native) and _holds(self._candidate) else None

    def summarise(self) -> Outputs:
        def matches_baseline(side: Side) -> bool | None:
            return not self._drift[side] if self._plan["baseline"] and self._shown[side] else None

        run = self._shown["native"] or self._shown["candidate"]
        return Outputs(
            native_works=bool(_holds(self._native)),
            candidate_matches=_holds(self._candidate),
            native_matches_baseline=matches_baseline("native"),
            candidate_matches_baseline=matches_baseline("candidate"),
            stripped=run["stripped"] if run else [],
            stripped_count=run["stripped_count"] if run else 0,
            validation=self._describe_validation(),
        )

    def _choose_run(self, side: Side) -> RunRecord | None:
        purpose = "validation" if self._plan["validation"] else "warm-up"
        return next(
            (run for run in self._evidence.list_runs(side) if run["purpose"] == purpose), None
        )

    def _read(self, run: RunRecord) -> Output:
        return {
            name: blob and self._evidence.read_text(blob) for name, blob in run["outputs"].items()
        }

    def _check_native(self) -> Answer:
        name, run = "native works", self._shown["native"]
        if not run or any(r["failure"] for r in self._evidence.all_runs if r["side"] == "native"):
            return Answer(RowCheck(name, "failed", "it didn't build, or didn't run to its end"))
        output = self._read(run)
        findings = [
            RowFinding("wrong-output", "gpu.result-missing", f"native wrote no '{stream}'")
            for stream, text in output.items()
            if text is None
        ]
        if not findings and not any(text and text.strip() for text in output.values()):
            message = "nothing is left to compare; set 'files' or 'flags' under [output]"
            findings.append(RowFinding("measurement", "gpu.nothing-compared", message))
        for detail, _ in self._compare_with_native("native"):
            message = "native's output varies from run to run; it needs a rule or a tolerance"
            findings.append(RowFinding("wrong-output", "gpu.native-unstable", message, detail))
        findings += check_written_files(output, run.get("written", ()))
        if not self._plan["reference"]:
            findings += check_substance(output)
            return conclude(name, findings, "it prints the same in every run; it has no reference")
        if wrong := self._compare_with_reference(run):
            message = "native's answer differs from the reference's"
            findings.append(RowFinding("wrong-output", "gpu.native-wrong", message, wrong))
        return conclude(name, findings, "it matches the reference")

    def _check_candidate(self) -> Answer:
        name = "candidate matches native"
        if not (self._shown["native"] and (shown := self._shown["candidate"])):
            return skip(name)
        findings = []
        for detail, run in self._compare_with_native("candidate"):
            where = f" in a {run['purpose']} run" if run is not shown else ""
            message = f"the candidate's output differs from native's{where}"
            if any(finding.code in UNSOUND_NATIVE for finding in self._native.findings):
                if not (wrong := self._compare_with_reference(shown)):
                    return skip(name, "native's output is no measure, since it is wrong or varies")
                message, detail = "the candidate's output differs from the reference's", wrong
            findings.append(RowFinding("wrong-output", "gpu.output-differs", message, detail))
        limits = [f"{key} {self._rules[key]:g}" for key in ("rtol", "atol") if self._rules[key]]
        how = f"within {' and '.join(limits)}" if limits else "exactly"
        count = len(self._evidence.list_runs("candidate"))
        return conclude(name, findings, f"{how}, in {count} runs")

    def _compare_with_reference(self, run: RunRecord) -> str | None:
        if not (reference := self._plan["reference"]):
            return None
        expected = {
            stream: strip_text(self._evidence.read_text(blob), self._rules["ignore"], None)[0]
            for stream, blob in reference.items()
        }
        return find_difference(expected, self._read(run), self._rules, ("reference", run["side"]))

    def _compare_with_native(self, side: Side) -> Iterator[tuple[str, RunRecord]]:
        """Yield a side's first run that differs from native's first run of the same build."""
        names = ("native", "candidate") if side == "candidate" else ("one run", "another")
        for purposes in _PURPOSES_BY_BUILD:
            native, own = (self._evidence.list_runs(s, *purposes) for s in ("native", side))
            distinct = {json.dumps(run["outputs"]): run for run in reversed(own)}
            for run in reversed(distinct.values()) if native else ():
                outputs = self._read(native[0]), self._read(run)
                if detail := find_difference(*outputs, self._rules, names):
                    yield detail, run
                    return

    def _find_drift(self, side: Side) -> str | None:
        if not (blob := self._plan["baseline"]) or not (run := self._shown[side]):
            return None
        return compare_with_baseline(
            self._read(run), self._evidence.read_text(blob), self._plan, side
        )

    def _check_baseline(self) -> Answer:
        name, file = "baseline", self._plan["baseline_file"]
        ran = [side for side in SIDES if self._shown[side]]
        if not self._plan["baseline"] or not ran:
            return skip(name, "no side ran" if self._plan["baseline"] else "there is none")
        drifted = [side for side in ran if self._drift[side]]
        detail = "; ".join(
            f"{NAMES[side]} {'differs from' if side in drifted else 'matches'} {file}"
            for side in ran
        )
        findings = []
        if drifted and _holds(self._candidate):
            message = "the sides agree with each other but not with the baseline; --bless renews it"
            evidence = self._drift[drifted[0]]
            findings.append(
                RowFinding("baseline-drift", "gpu.baseline-drift", message, evidence, file)
            )
        return Answer(RowCheck(name, "failed" if drifted else "passed", detail), findings)

    def _describe_validation(self) -> str | None:
        if not (validation := self._plan["validation"]):
            return None
        parts = [f"built with {shlex.join(validation['flags'])}"] if validation["flags"] else []
        if validation["patch"]:
            parts.append(f"with the validation-only patch {validation['patch']}")
        if validation["args"] != self._plan["args"]:
            parts.append(f"run with {shlex.join(validation['args']) or 'no argument'}")
        return f"Results come from a separate binary, {', '.join(parts) or 'built alike'}."


def _holds(answer: Answer) -> bool | None:
    return None if answer.check.status == "not-checked" else answer.check.status == "passed"
