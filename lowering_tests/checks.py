"""Judge one program: each of its files, and then what they must not share."""

from __future__ import annotations

from layers.cases import Annotation, Case, Program
from layers.errors import UsageError
from layers.evidence.offload import Place
from layers.layer import Context
from layers.results import Verdict
from layers.run.sources import split_program
from lowering_tests.determinism import check_determinism
from lowering_tests.invariants import apply_invariants
from lowering_tests.review import Review
from lowering_tests.source_file import SourceFile


def check_case(case: Case, context: Context) -> Verdict | None:
    if not isinstance(case, Program):
        return None
    pin = case.find("kernels")
    if pin and not (pin.value.isascii() and pin.value.isdigit()):
        raise UsageError(f"'kernels' takes a count, not '{pin.value}'", pin.file, pin.line)
    units = split_program(case)
    originals = [
        SourceFile(context.read_source(unit), has_siblings=len(units) > 1) for unit in units
    ]
    if not pin and not any(original.model.constructs for original in originals):
        return None
    offloads = any(original.offloads for original in originals)
    reviews = [
        apply_invariants(context.compiler.model_offload(unit), original, others_offload=offloads)
        for unit, original in zip(units, originals, strict=True)
    ]
    _check_program(reviews, pin)
    if context.compiler.native is None:
        for unit, review in zip(units, reviews, strict=True):
            review.count()
            review.findings += check_determinism(unit, context.compiler)
    verdict = Verdict(
        findings=tuple(finding for review in reviews for finding in review.findings),
        notes=tuple(note for review in reviews for note in review.notes),
        checked=sum(review.checked for review in reviews),
        unchecked=sum(review.unchecked for review in reviews),
    )
    # A directive such as `simd` or `declare variant` leaves nothing for this layer to judge.
    return verdict if verdict != Verdict() else None


def _check_program(reviews: list[Review], pin: Annotation | None) -> None:
    owners: dict[str, Review] = {}
    for review in reviews:
        for name, place in review.model.ids.items():
            if owners.setdefault(name, review) is not review:
                review.report("id-shared", f"another file also defines '{name}'", place)
    count = sum(len(review.model.entries) for review in reviews)
    reviews[0].count(1 if pin else 0)
    if pin and count != int(pin.value):
        message = "the program doesn't have as many kernels as the case says"
        reviews[0].report("kernel-count", message, Place(str(pin.file), pin.line), pin.value, count)
