"""Judge one program: against its expected errors, or its expected facts and the specification."""

from __future__ import annotations

from layers.cases import Case, Program
from layers.evidence.facts import Basis, Facts
from layers.layer import Context
from layers.programs.matching import Places, match_reports
from layers.programs.model import read_model
from layers.results import Finding, Verdict
from semantic_tests.attributes import check_attributes
from semantic_tests.clauses import check_clauses_kept
from semantic_tests.diagnostics import check_rejection
from semantic_tests.expectations import check_expected, read_expectations, refuse_annotated_headers
from semantic_tests.notation import defer_mapped_copies
from semantic_tests.review import Review
from semantic_tests.schedules import check_schedule


def check_case(case: Case, context: Context) -> Verdict | None:
    if not isinstance(case, Program):
        return None
    model = read_model(context.read_source(case))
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
        )
        for stray in matching.strays
    ]
    reviews = []
    for construct, parts in matching.parts.items():
        review = Review(construct, parts, facts.hidden)
        if parts or not construct.in_template:
            if context.compiler.profile.maps_copies:
                defer_mapped_copies(review)
            check_attributes(review)
            check_schedule(review, context.compiler.profile)
            check_clauses_kept(review)
        else:
            review.note("it is in a template, for which the compiler states nothing")
        for expectation in expected.get(construct, ()):
            check_expected(review, expectation)
        findings += review.findings
        reviews.append(review)
    return Verdict(tuple(findings), _list_notes(reviews, facts))


def _list_notes(reviews: list[Review], facts: Facts) -> tuple[str, ...]:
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
    if not any(review.compared for review in reviews):
        notes.append("no fact could be compared")
    return tuple(notes)
