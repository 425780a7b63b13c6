"""Group a layer's failures by their likely cause.

A crash or a refusal is known by its own words, and a finding about one clause by that clause. Any
other failure has several suspects: the constructs and clauses at its place. The suspect that best
tells the failing cases from the passing ones names the group. A case joins one group only.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from layers.cases import Case, DirectiveCase, Program
from layers.crashes import blank_particulars, name_crash
from layers.errors import UsageError
from layers.files import read_text
from layers.openmp.directives import Directive, read_directive
from layers.results import INVALID_CASE, CaseResult, FailureGroup, Finding, Outcome

_DIRECTIVE_LINE = re.compile(r"(?im)^[ \t]*(?:#[ \t]*pragma[ \t]+omp\b|[!c*]\$omp\b).*")
_WORDED_CODES = ("compiler.rejected", "parser.valid-rejected", "cpu.build-failed", INVALID_CASE)
_CLAUSES_OF_ONE_FAULT = 3  # So many failing clauses on one construct point at the construct.


class Suspect(NamedTuple):
    kind: Literal["cause", "layer", "construct", "clause"]
    name: str

    @property
    def rank(self) -> tuple[int, int, str]:
        """Its place in a tie, which goes to the suspect that claims least, and to a whole name."""
        return _KINDS.index(self.kind), -len(self.name), self.name


_KINDS = ("cause", "layer", "construct", "clause")
_WHOLE_LAYER = Suspect("layer", "")


def name_cause(finding: Finding) -> str | None:
    """The lasting words of a crash or a refusal. Other findings have none."""
    if finding.cause:
        return finding.cause
    if finding.code == "compiler.crashed":
        return name_crash(f"{finding.message}\n{finding.detail or ''}")
    return blank_particulars(finding.message) if finding.code in _WORDED_CODES else None


def group_failures(
    layer: str, results: Sequence[CaseResult], cases: Sequence[Case], *, known: bool = False
) -> list[FailureGroup]:
    """Group the new failures, or the known ones, largest first.

    `results` includes the passes, which clear a suspect. `cases` may be empty, as for a saved
    report: the findings alone then decide.
    """
    failures = {
        result.id: result
        for result in results
        if result.findings
        and (result.outcome is Outcome.XFAILED if known else result.outcome.gates)
    }
    if not failures:
        return []
    texts = {case.id: _read_case(case) for case in cases}
    members = _list_members(failures, texts)
    passes: Counter[Suspect] = Counter()
    if any(suspect.kind != "cause" for _, suspect in members):
        for result in results:
            if result.outcome is Outcome.PASSED:
                passes.update({_WHOLE_LAYER, *_list_suspects(texts.get(result.id, ""))})
    groups = []
    for code, suspect, ids in _cover(members, passes):
        ordered = [case_id for case_id in failures if case_id in ids]
        findings = [f for case_id in ordered for f in failures[case_id].findings if f.code == code]
        smallest = min(ordered, key=lambda case_id: len(texts.get(case_id) or case_id))
        groups.append(FailureGroup(_describe(suspect, findings), code, ordered, layer, smallest))
    return sorted(groups, key=lambda group: -len(group.cases))


Members = dict[tuple[str, Suspect], set[str]]


def _list_members(failures: dict[str, CaseResult], texts: dict[str, str]) -> Members:
    """The cases that each code and suspect could explain."""
    clauses: dict[tuple[str, str | None], set[str]] = defaultdict(set)
    constructs: dict[tuple[str, str], set[str | None]] = defaultdict(set)
    for finding in (f for result in failures.values() for f in result.findings):
        if finding.clause:
            constructs[finding.code, finding.clause].add(finding.construct)
    for (code, clause), names in constructs.items():
        if len(names) == 1:
            clauses[code, next(iter(names))].add(clause)
    members: Members = defaultdict(set)
    for case_id, result in failures.items():
        for finding in result.findings:
            if cause := name_cause(finding):
                suspects = {Suspect("cause", cause)}
            elif finding.clause:
                suspects = {Suspect("clause", finding.clause)}
                siblings = clauses[finding.code, finding.construct]
                if finding.construct and len(siblings) >= _CLAUSES_OF_ONE_FAULT:
                    suspects.add(Suspect("construct", finding.construct))
            else:
                suspects = _suspect_place(finding, texts.get(case_id, ""))
            for suspect in suspects:
                members[finding.code, suspect].add(case_id)
    return members


def _suspect_place(finding: Finding, text: str) -> set[Suspect]:
    """Suspect the finding's directive, or else every directive of the case."""
    if not finding.construct:
        return {_WHOLE_LAYER, *_list_suspects(text)}
    named = set(_split_directive(read_directive(finding.construct)))
    return named | set(_list_suspects(finding.source or ""))


def _cover(members: Members, passes: Counter[Suspect]) -> Iterator[tuple[str, Suspect, set[str]]]:
    """Take the suspect with the most failures, weighted by the share of its cases that fail."""
    shares = {key: len(ids) / (len(ids) + passes[key[1]]) for key, ids in members.items()}
    while members:
        best = min(members, key=lambda k: (-len(members[k]) * shares[k] ** 2, k[1].rank, k[0]))
        taken = members[best]
        yield *best, taken
        members = {key: left for key, ids in members.items() if (left := ids - taken)}


def _describe(suspect: Suspect, findings: Sequence[Finding]) -> str:
    if suspect.kind == "cause":
        return suspect.name
    if suspect.kind == "layer":
        return "no single construct or clause"
    if suspect.kind == "construct":
        return f"the {suspect.name} construct"
    constructs = {f.construct for f in findings if f.clause in (None, suspect.name)}
    only = constructs.pop() if len(constructs) == 1 else None
    return f"the {suspect.name} clause" + (f" of {only}" if only else "")


def _list_suspects(text: str) -> Iterator[Suspect]:
    for line in _DIRECTIVE_LINE.findall(text.replace("\\\n", "")):
        yield from _split_directive(read_directive(line))


def _split_directive(directive: Directive) -> Iterator[Suspect]:
    yield from (Suspect("construct", name) for name in (directive.name, *directive.leaves))
    yield from (Suspect("clause", clause.name) for clause in directive.clauses)


def _read_case(case: Case) -> str:
    if isinstance(case, Program):
        with suppress(UsageError):
            return read_text(case.path)
    return case.text if isinstance(case, DirectiveCase) else ""
