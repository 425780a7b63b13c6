"""Read and check `layers: facts = [LEAF] CLAUSE…` comments, which state a construct's facts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from layers.cases import Annotation, Program
from layers.compilers.printed import read_schedule
from layers.errors import UsageError, suggest
from layers.evidence.facts import ATTRIBUTES, Basis, Schedule
from layers.files import read_text
from layers.openmp.constructs import Construct, Model
from layers.openmp.directives import Clause, read_directive, split_tokens, tokenise
from layers.openmp.expectations import Expectation
from layers.openmp.specification import SCHEDULE_KINDS
from layers.programs.matching import Places
from semantic_tests import schedules
from semantic_tests.notation import COPIES
from semantic_tests.review import ConstructReview, describe

_MAP_TYPES = [word.removeprefix("map:") for word in ATTRIBUTES if word.startswith("map:")]
_CLAUSES = ["map", "schedule", *(word for word in ATTRIBUTES if ":" not in word)]
# What could hide each fact, for variables that the rules know nothing of.
_BASES = {
    "shared": (Basis.IMPLICIT_SHARED, Basis.STATIC_SHARED),
    "private": (Basis.LOOP_VARIABLE, Basis.IMPLICIT_PRIVATE),
    "firstprivate": (Basis.IMPLICIT_PRIVATE,),
    "lastprivate": (Basis.LOOP_VARIABLE,),
    "linear": (Basis.LOOP_VARIABLE,),
    "threadprivate": (Basis.THREADPRIVATE,),
    "map": (Basis.IMPLICIT_MAP,),
}


@dataclass(frozen=True)
class Expected:
    """One fact of a comment: a schedule, or a variable's attribute."""

    annotation: Annotation
    leaves: range  # It must hold on one of these.
    fact: Schedule | tuple[str, str]


def read_expectations(program: Program, places: Places) -> dict[Construct, list[Expected]]:
    """Read the comments. A bad one is refused before the compiler runs, so nothing hides it."""
    expected: dict[Construct, list[Expected]] = {}
    for annotation in program.find_all("facts"):
        construct, leaves, clauses = _attach(annotation, program, places)
        review = ConstructReview(construct, (), frozenset())
        for clause in clauses:
            for fact in _read_clause(clause, annotation, review):
                expected.setdefault(construct, []).append(Expected(annotation, leaves, fact))
    return expected


def refuse_annotated_headers(program: Program, model: Model) -> None:
    """Refuse a comment in a header. Only a program's own are read, so it would pass unchecked."""
    for file in {Path(construct.file) for construct in model.constructs} - {program.path}:
        lines = read_text(file).split("\n") if file.is_file() else []
        for number, line in enumerate(lines, 1):
            if found := re.search(r"\blayers:\s*(facts|error)\s*=", line):
                raise UsageError(f"'{found[1]}' is never evaluated in a header", file, number)


def _refuse(message: str, annotation: Annotation) -> UsageError:
    return UsageError(message, annotation.file, annotation.line)


def _attach(
    annotation: Annotation, program: Program, places: Places
) -> tuple[Construct, range, tuple[Clause, ...]]:
    fortran, file = program.language == "fortran", str(program.path)
    constructs = places.find(file, places.find_code(file, annotation.line or 0, fortran=fortran))
    if not constructs:
        raise _refuse("no active directive follows these facts, so nothing checks them", annotation)
    tokens = tokenise(annotation.value)
    if "(" not in tokens or tokens.count("(") != tokens.count(")"):
        raise _refuse("write facts as clauses, such as 'shared(n) map(tofrom: a)'", annotation)
    words = tokens[: max(tokens.index("(") - 1, 0)]
    sentinel = "!$omp" if fortran else "#pragma omp"
    clauses = read_directive(f"{sentinel} nothing {' '.join(tokens[len(words) :])}").clauses
    if not clauses:
        raise _refuse("a clause needs a name before its parentheses", annotation)
    if not words:
        return constructs[0], range(len(constructs[0].directive.leaves)), clauses
    leaf = " ".join(words).lower()
    for construct in constructs:
        if leaf in construct.directive.leaves:
            index = construct.directive.leaves.index(leaf)
            return construct, range(index, index + 1), clauses
    known = {name for construct in constructs for name in construct.directive.leaves}
    raise _refuse(f"the directive has no leaf '{leaf}'; {suggest(leaf, known)}", annotation)


def _read_clause(
    clause: Clause, annotation: Annotation, review: ConstructReview
) -> Iterator[Schedule | tuple[str, str]]:
    def require(word: str, choices: list[str] | tuple[str, ...], what: str) -> None:
        if word not in choices:
            raise _refuse(f"unknown {what} '{word}'; {suggest(word, choices)}", annotation)

    require(clause.name, _CLAUSES, "attribute")
    if not clause.tokens:
        raise _refuse(f"'{clause.name}' needs an argument in parentheses", annotation)
    if schedule := read_schedule(replace(review.construct.directive, clauses=(clause,))):
        if not schedules.has_schedule(review.leaves):
            raise _refuse("only a worksharing loop has a schedule", annotation)
        require(schedule.kind, SCHEDULE_KINDS, "schedule")
        for modifier in schedule.modifiers:
            require(modifier, schedules.MODIFIERS, "modifier")
        yield schedule
        return
    attribute, items = clause.name, clause.tokens
    if clause.name == "map":
        if items[1:2] != (":",):
            raise _refuse("give the map's type, as in 'map(tofrom: a)'", annotation)
        require(items[0], _MAP_TYPES, "map type")
        attribute, items = f"map:{items[0]}", items[2:]
    for item in split_tokens(items, ","):
        if len(item) != 1:
            raise _refuse(f"'{clause.name}' takes only the names of variables here", annotation)
        name = review.name_base(item)
        _require_variable(name, annotation, review)
        yield name, attribute


def _require_variable(name: str, annotation: Annotation, review: ConstructReview) -> None:
    construct = review.construct
    known = {variable.name for variable in review.rules.list_variables()}
    known |= {variable.name for inner in construct.walk() for variable in inner.declared}
    if name not in known:
        hint = f"; {suggest(name, known)}" if known else ""
        raise _refuse(f"the construct uses no variable '{name}'{hint}", annotation)


def check_expected(review: ConstructReview, expected: Expected) -> None:
    if isinstance(expected.fact, Schedule):
        if not schedules.meets(review, expected.fact):
            wanted = schedules.describe_schedule(expected.fact)
            found = schedules.describe_schedule(review.find_schedule())
            message = f"the case expects the schedule ({wanted})"
            review.report(
                "semantic.unexpected", message, wanted, found, line=expected.annotation.line
            )
        return
    name, attribute = expected.fact
    group = review.find_groups(expected.leaves)
    stated, ruled = review.find_stated(name, group), _apply_rules(review, name, expected.leaves)
    agreeing = [found for found in ruled if found.attribute == attribute]
    if attribute in stated or any(stated & found.accepted for found in agreeing):
        review.checked.add(name)
        return
    if agreeing:  # The rules have demanded it already, unless the compiler need not state it.
        if not any(found.required for found in agreeing):
            review.leave_unchecked(name, f"'{name}', of which a compiler need state nothing")
        return
    if name in review.deferred and attribute in COPIES:
        review.leave_unchecked(name, f"'{name}', whose map may be this compiler's word for a copy")
        return
    bases = _BASES.get(attribute.partition(":")[0], ())
    if not stated and any(f.is_unknown for f in ruled) and any(map(review.excuses, bases)):
        return
    message = f"the case expects '{name}' to be {attribute}"
    if known := next((found for found in ruled if found.attribute), None):
        message += f"; by the specification it is {known.attribute}, because {known.reason}"
    review.report(
        "semantic.unexpected",
        message,
        f"{name}: {attribute}",
        f"{name}: {describe(stated)}",
        line=expected.annotation.line,
    )


def _apply_rules(review: ConstructReview, name: str, leaves: range) -> list[Expectation]:
    ruled = [review.rules.expect_inner(inner) for inner in review.find_inner(name)]
    outer = review.find_outer(name)
    if not ruled or any(variable in review.rules.list_variables() for variable in outer):
        return [found for v in outer for leaf in leaves for found in review.rules.expect(v, leaf)]
    return ruled
