"""Judge one program: against its expected errors, or its expected facts and the specification."""

from __future__ import annotations

import re
from collections import defaultdict

from layers.cases import Case, Program
from layers.evidence.facts import Basis, Facts, Profile
from layers.layer import Context
from layers.openmp.constructs import Construct
from layers.openmp.directives import SENTINEL
from layers.programs.matching import Places, match_reports
from layers.programs.model import read_model
from layers.programs.source import Source
from layers.results import Finding, Verdict
from semantic_tests.attributes import check_attributes
from semantic_tests.clauses import check_clauses, check_directive_kept
from semantic_tests.diagnostics import check_rejection
from semantic_tests.expectations import check_expected, read_expectations, refuse_annotated_headers
from semantic_tests.notation import defer_mapped_copies
from semantic_tests.review import ConstructReview
from semantic_tests.schedules import check_schedule
from semantic_tests.sections import check_sections

_NAME = re.compile(r"""(?<![\w.%>"'])[^\W\d]\w*""")  # But not of a member.


def check_case(case: Case, context: Context) -> Verdict | None:
    if not isinstance(case, Program):
        return None
    source = context.read_source(case)
    model = read_model(source)
    places = Places(model.constructs)
    refuse_annotated_headers(case, model)
    if case.find("error"):
        return check_rejection(case, model, places, context.compiler)
    expected = read_expectations(case, places)
    if not model.constructs:
        return None
    facts = context.compiler.analyse(case)
    matching = match_reports(places, facts.constructs)
    findings = [
        Finding(
            "semantic.construct-unexpected",
            f"the compiler has facts for a '{stray.name}' that the source doesn't have here",
            stray.file,
            stray.line,
            construct=stray.name,
        )
        for stray in matching.strays
    ]
    reviews = [
        ConstructReview(found, parts, facts.hidden) for found, parts in matching.parts.items()
    ]
    lines = _index_lines(source)
    for review in reviews:
        _check_construct(review, facts, context.compiler.profile, _Words(review.construct, lines))
        for expectation in expected.get(review.construct, ()):
            check_expected(review, expectation)
        findings += review.findings
    return Verdict(
        tuple(findings),
        _list_notes(reviews, facts),
        checked=sum(len(review.checked - review.unchecked) for review in reviews),
        unchecked=sum(len(review.unchecked) for review in reviews),
    )


class _Words:
    """The names in a construct's code. It is read only if a compiler states an unknown one."""

    def __init__(self, construct: Construct, lines: dict[tuple[str, int], str]):
        self._construct, self._lines = construct, lines

    def __contains__(self, name: object) -> bool:
        construct = self._construct
        numbers = range(construct.line, construct.last_line + 1)
        text = " ".join(self._lines.get((construct.file, number), "") for number in numbers)
        return name in _NAME.findall(text.lower() if construct.directive.fortran else text)


def _index_lines(source: Source) -> dict[tuple[str, int], str]:
    lines: dict[tuple[str, int], str] = defaultdict(str)
    for segment in (segment for segment in source.segments if not segment.system):
        for number, text in enumerate(segment.text.split("\n"), segment.line):
            lines[segment.file, number] += "" if SENTINEL.match(text) else f" {text}"
    return lines


def _check_construct(
    review: ConstructReview, facts: Facts, profile: Profile, words: _Words
) -> None:
    if review.construct.in_template and not review.parts:
        review.note("it is in a template, for which the compiler states nothing")
        if review.construct.statement or review.construct.directive.find("map"):
            review.unchecked.update(variable.name for variable in review.rules.list_variables())
        return
    if facts.lists_every_directive and not check_directive_kept(review):
        return
    if profile.maps_copies:
        defer_mapped_copies(review)
    check_attributes(review, words)
    check_schedule(review, profile)
    check_clauses(review, profile)
    check_sections(review)


def _list_notes(reviews: list[ConstructReview], facts: Facts) -> tuple[str, ...]:
    """Say what went unchecked, so that a pass claims no more than it shows."""
    notes = list(facts.limits)
    if excused := [basis for basis in Basis if any(basis in r.excused for r in reviews)]:
        notes.append(f"the compiler doesn't show {'; '.join(excused)}")
    lines: dict[str, list[str]] = {}
    for review in reviews:
        for note in review.notes:
            lines.setdefault(note, []).append(str(review.construct.line))
    for note, numbers in lines.items():
        place = ", ".join(numbers[:5]) + (" and more" if numbers[5:] else "")
        notes.append(f"not checked at line {place}: {note}")
    if not any(review.checked for review in reviews):
        notes.append("no fact could be compared")
    return tuple(notes)
