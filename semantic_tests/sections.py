"""Check how much of a variable each map covers: all of it, unless the source names a part."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from layers.openmp.brackets import find_closer
from layers.openmp.constructs import Variable
from layers.openmp.directives import Directive, join_tokens, split_tokens, tokenise
from layers.openmp.lists import ListItem, read_list
from layers.openmp.operands import evaluate_integer, spell_operand
from semantic_tests.review import ConstructReview

_MOTION_MODIFIERS = frozenset({"always", "close", "present", "self"})


def check_sections(review: ConstructReview) -> None:
    stated: dict[str, list[ListItem]] = {}
    for item in _list_stated_items(review):
        stated.setdefault(review.name_base(item.tokens), []).append(item)
    for variable in review.rules.list_variables():
        items = stated.get(variable.name)
        if not items or variable.name in review.faulty:
            continue
        written = review.rules.list_items(variable, "map")
        if variable.name in review.deferred:
            if variable.shape == "pointer" and not written:
                _check_no_length(review, variable, items)
            continue
        is_reduced = review.rules.list_items(variable, "reduction")
        if any(item.is_whole for item in written) or not (written or is_reduced):
            _check_whole(review, variable, items)
        if review.printed:
            for item in written:
                _check_written(review, variable, item, items)
            _check_no_new_modifier(review, items)


def _list_stated_items(review: ConstructReview) -> Iterator[ListItem]:
    if review.printed:
        yield from _list_map_items(review.printed)
        return
    for fact in (fact for part in review.parts for fact in part.report.variables):
        item = ListItem(None, tuple(tokenise(fact.name)), ())
        # A dump may name the members through which it maps a whole variable.
        if fact.attribute.startswith("map:") and not item.is_member:
            yield item


def _list_map_items(directives: Iterable[Directive]) -> list[ListItem]:
    clauses = (clause for directive in directives for clause in directive.find_all("map"))
    return [item for clause in clauses for item in read_list(clause)]


def _check_whole(review: ConstructReview, variable: Variable, items: list[ListItem]) -> None:
    if variable.shape not in ("array", "struct") or variable.is_member:
        return
    verdicts = [_covers(item, variable) for item in items]
    if None in verdicts and True not in verdicts and review.printed:
        note = f"whether the section of '{variable.name}' is all of it"
        review.leave_unchecked(variable.name, note)
    elif all(verdict is False for verdict in verdicts):
        found = ", ".join(join_tokens(item.tokens) for item in items)
        message = f"the map of '{variable.name}' must cover all of it, and no more"
        review.report("semantic.map-extent", message, variable.name, found, clause="map")


def _check_no_length(review: ConstructReview, pointer: Variable, items: list[ListItem]) -> None:
    """Check that an unlisted pointer's section is empty. Its bare name may stand for that."""
    for item in items:
        if any(_spans(subscript, 0) is False for subscript in _list_subscripts(item.tokens)):
            message = f"no clause maps '{pointer.name}', so its section must be empty"
            expected, found = f"{pointer.name}[:0]", join_tokens(item.tokens)
            review.report("semantic.map-extent", message, expected, found, clause="map")


def _covers(item: ListItem, variable: Variable) -> bool | None:
    """Whether an item is exactly a whole variable, or None if that can't be told."""
    if item.is_whole:
        return True
    if item.is_member:
        return False
    subscripts = list(_list_subscripts(item.tokens))
    if not subscripts or len(subscripts) > len(variable.extents):
        return None
    verdicts = list(map(_spans, subscripts, variable.extents))
    if False in verdicts:
        return False
    return None if None in verdicts else True


def _list_subscripts(tokens: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    start = tokens.index("[") if "[" in tokens else len(tokens)
    while tokens[start : start + 1] == ("[",):
        end = find_closer(tokens, start)
        yield tokens[start + 1 : end]
        start = end + 1


def _spans(subscript: tuple[str, ...], extent: int | None) -> bool | None:
    lower, *rest = split_tokens(subscript, ":")
    first = evaluate_integer(lower) if lower else 0
    if first != 0:
        return None if first is None else False
    if rest and not rest[0]:
        return True
    length = evaluate_integer(rest[0]) if rest else 1
    return None if length is None or extent is None else length == extent


def _check_written(
    review: ConstructReview, variable: Variable, written: ListItem, items: list[ListItem]
) -> None:
    fortran = review.construct.directive.fortran
    spelling = spell_operand(written.tokens, fortran=fortran)
    same = [item for item in items if spell_operand(item.tokens, fortran=fortran) == spelling]
    is_whole = written.is_whole or _covers(written, variable)
    if not same and not (is_whole and any(_covers(item, variable) is not False for item in items)):
        if not written.is_whole:  # `_check_whole` has judged that.
            text = join_tokens(written.tokens)
            found = ", ".join(join_tokens(item.tokens) for item in items)
            message = f"after analysis, the map of '{text}' covers something else"
            review.report("semantic.map-extent", message, text, found, clause="map")
        return
    kept = {word for item in same or items for word in item.modifiers}
    for word in _MOTION_MODIFIERS.intersection(written.modifiers) - kept:
        message = f"after analysis, the map of '{variable.name}' has lost '{word}'"
        review.report("semantic.clause-changed", message, word, "nothing", clause="map")


def _check_no_new_modifier(review: ConstructReview, items: list[ListItem]) -> None:
    clauses = review.construct.directive.clauses
    written = {token for clause in clauses for token in clause.tokens or ()}
    for word in {word for item in items for word in item.modifiers} & _MOTION_MODIFIERS - written:
        name = review.name_base(items[0].tokens)
        message = f"after analysis, the map of '{name}' has gained '{word}'"
        review.report("semantic.clause-invented", message, "nothing", word, clause="map")
