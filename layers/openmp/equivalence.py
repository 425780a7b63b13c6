"""Compare a directive with a compiler's version of it.

Spacing, commas, the order of clauses, merged or split lists, redundant parentheses, folded
constants, explicit defaults, deprecated synonyms and cutting a compound directive between its
leaves are harmless. A clause, modifier, item or operand that is lost, changed or invented is not.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from layers.evidence.tree import HIDDEN
from layers.openmp.claims import ARGUMENT, PRESENT, Claim, list_claims, spell_leaves
from layers.openmp.directives import Clause, Directive

# Defaults since OpenMP 5.0 and 5.1. Writing one out is harmless, but losing one is not.
_MAY_APPEAR = {("order", "reproducible"), ("schedule", "nonmonotonic")}
# Older versions give a compound directive's `if` to neither of these.
_LATE_TAKERS = frozenset({"simd", "teams"})


class Difference(NamedTuple):
    kind: Literal["malformed", "directive", "lost", "changed", "invented"]
    clause: str | None  # None for the directive's name or its own parentheses.
    expected: str | None  # Such as `map(to: a[0:n])`.
    found: str | None

    def describe(self) -> str:
        if self.kind == "malformed":
            return f"'{self.found}' is not a well-formed directive"
        if self.kind == "lost":
            return f"'{self.expected}' is lost"
        if self.kind == "invented":
            return f"'{self.found}' is invented"
        return f"'{self.expected}' became '{self.found}'"


def compare_directives(
    expected: Directive,
    found: Sequence[Directive],
    *,
    hidden_clauses: Collection[str] = (),
    adds_clauses: bool = False,
) -> list[Difference]:
    """List what differs. `found` is one directive, or a compound one's parts, outermost first.

    In `found`, `HIDDEN` matches any operand or subscripts, or none. `hidden_clauses` may be absent
    (`hint` anywhere, `atomic/hint` only there), and `adds_clauses` allows further ones.
    """
    if len(found) == 1 and found[0] == expected:
        return []
    found = [_as_fortran(part) for part in found] if expected.fortran else found
    if _name(expected) != " ".join(map(_name, found)):
        names = " ".join(part.name for part in found)
        return [Difference("directive", None, expected.name, names)]
    wanted = list_claims(expected)
    parts = [list_claims(part) for part in found]
    given = [claim for claims in parts for claim in claims]
    lost, invented = _match(wanted, given, is_cut=len(found) > 1)
    hidden = {name.rpartition("/")[2] for name in hidden_clauses if _is_here(name, expected)}
    lost = [c for c in lost if not c.is_default and hidden.isdisjoint((c.clause, c.written.name))]
    invented = [claim for claim in invented if not claim.is_default]
    if not adds_clauses:
        invented += _find_repeats(wanted, parts)
    contradicted = {claim.clause for claim in wanted if claim.is_default} | {ARGUMENT}
    differences = _pair_up(lost, invented)
    return [
        difference
        for difference in dict.fromkeys(differences)
        if not adds_clauses
        or difference.kind != "invented"
        or (difference.clause or ARGUMENT) in contradicted - {"update"}
    ]


def _as_fortran(directive: Directive) -> Directive:
    def fold(tokens: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return tokens and tuple(t if t[0] in "\"'" else t.lower() for t in tokens)

    clauses = tuple(Clause(c.name.lower(), fold(c.tokens)) for c in directive.clauses)
    return replace(directive, argument=fold(directive.argument), clauses=clauses, fortran=True)


def _name(directive: Directive) -> str:
    """Spell a directive's name without synonyms.

    `begin declare target` is the newer name of a `declare target` that lists nothing.
    """
    name = " ".join(
        [directive.boundary or "", *spell_leaves(directive.leaves, fortran=directive.fortran)]
    )
    return name.strip().replace("begin declare target", "declare target")


def _is_here(hidden: str, directive: Directive) -> bool:
    return hidden.rpartition("/")[0] in ("", directive.name, *directive.leaves)


def _match(
    wanted: list[Claim], given: list[Claim], *, is_cut: bool
) -> tuple[list[Claim], list[Claim]]:
    """Return the wanted claims that nothing given bears out, and the given ones left over."""
    exact: dict[object, list[int]] = defaultdict(list)
    loose: dict[str, list[int]] = defaultdict(list)
    qualified = {c.clause for c in (*wanted, *given) if any("::" in v for _, v in c.fields)}
    for index, claim in enumerate(given):
        exact[claim.clause, claim.fields].append(index)
        if claim.clause in qualified or any(
            HIDDEN in v or (claim.clause, k) in _MAY_APPEAR for k, v in claim.fields
        ):
            loose[claim.clause].append(index)
    lost, reached = [], defaultdict[int, set[str]](set)
    for claim in {claim[:4]: claim for claim in wanted}.values():
        fits = [index for index in loose[claim.clause] if _bears_out(given[index], claim)]
        fits += exact[claim.clause, claim.fields]
        if _is_placed(claim) or any(given[index].names_leaves for index in fits):
            optional = _LATE_TAKERS if is_cut and not claim.names_leaves else frozenset()
            covered = frozenset[str]().union(*(given[index].leaves for index in fits))
            fits = fits if claim.leaves - optional <= covered else []
        for index in fits:
            reached[index] |= claim.leaves
        if not fits:
            lost.append(claim)
    placed = {claim.clause for claim in wanted if _is_placed(claim)}
    return lost, [
        claim
        for index, claim in enumerate(given)
        if index not in reached or (claim.clause in placed and not claim.leaves <= reached[index])
    ]


def _is_placed(claim: Claim) -> bool:
    """Whether it matters which leaves have it. Other clauses go where the specification says."""
    return claim.clause == "if" or claim.names_leaves


def _bears_out(given: Claim, wanted: Claim) -> bool:
    found, expected = dict(given.fields), dict(wanted.fields)
    hides_modifiers = found.pop(HIDDEN, None)
    last = max((int(key) for key in found if key.isdecimal()), default=0)
    for key in found.keys() | expected.keys():
        if key not in found:
            if not (found.get(str(last)) == HIDDEN if key.isdecimal() else hides_modifiers):
                return False
        elif not _fits(found[key], expected.get(key, "")):
            is_implied = (given.clause, key) in _MAY_APPEAR and key not in expected
            if (
                not is_implied
                or expected.get("monotonic") == PRESENT
                or expected.get("1") == "static"
            ):
                return False
    return True


def _fits(found: str, expected: str) -> bool:
    if HIDDEN not in found:
        # A compiler may print a C++ name in full, which has no leading `::`.
        scopes = found.removesuffix(expected)
        is_fuller = scopes != found and re.fullmatch(r"(?:[\w<>, ]+::)+", scopes) is not None
        return expected in (found, f"::{found}") or is_fuller
    # Beside a name, it stands for qualifiers, subscripts or members, never for more of the name.
    pattern = re.sub(rf"(?<=\w){HIDDEN}", rf"(?!\\w){HIDDEN}", re.escape(found))
    pattern = re.sub(rf"^{HIDDEN}(?=\w)", rf"{HIDDEN}(?<!\\w)", pattern)
    return re.fullmatch(pattern.replace(HIDDEN, ".*"), expected) is not None


def _find_repeats(wanted: list[Claim], parts: list[list[Claim]]) -> Iterator[Claim]:
    """Find claims that one line makes more often than the source does."""
    allowed = Counter((claim.clause, claim.fields) for claim in wanted)
    for claims in parts:
        seen = Counter[object]()
        for claim in claims:
            seen[claim[:3]] += 1
            if seen[claim[:3]] > allowed[claim.clause, claim.fields] > 0:
                yield claim


def _pair_up(lost: list[Claim], invented: list[Claim]) -> Iterator[Difference]:
    """Turn claims into differences. A lost and an invented one of one clause are a change."""
    spare: dict[str, list[Claim]] = defaultdict(list)
    for claim in invented:
        spare[claim.clause].append(claim)
    for claim in lost:
        name = None if claim.clause == ARGUMENT else claim.clause
        if others := spare[claim.clause]:
            subject = dict(claim.fields).get("1")
            alike = (i for i, other in enumerate(others[:50]) if ("1", subject) in other.fields)
            yield Difference(
                "changed", name, claim.written.text, others.pop(next(alike, 0)).written.text
            )
        else:
            yield Difference("lost", name, claim.written.text, None)
    for clause, claims in spare.items():
        for claim in claims:
            yield Difference(
                "invented", None if clause == ARGUMENT else clause, None, claim.written.text
            )
