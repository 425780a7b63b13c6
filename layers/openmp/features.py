"""What a directive needs of a compiler: an OpenMP version, and named features.

| Feature                    | Names                                                  |
| `tile`, `parallel masked`  | a directive, or a leaf of a compound one               |
| `detach()`                 | a clause                                               |
| `map(mapper)`              | a modifier, keyword or form of a clause                |
| `atomic/compare()`         | a clause on one leaf                                   |
| `target/map(iterator)`     | a modifier of a clause on one leaf                     |

The forms are `argument`, `list`, `directive-name`, `lower-bound`, `user-defined`, `section`,
`stride`, `shaping`, `member`, `no-category`, `no-type`, `leading-type`, `trailing-modifier`,
`several`, `object` and `position`. `underscores` is the spelling `target_data`.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator

from msgspec.structs import replace

from layers.openmp import specification as spec
from layers.openmp.brackets import find_closer
from layers.openmp.clause_parts import (
    ClauseParts,
    Tokens,
    holds_variant,
    list_nested,
    split_clause,
)
from layers.openmp.directives import Clause, Directive, split_tokens
from layers.openmp.entries import Trait

# On `depobj`, `update` takes a keyword.
_KEYWORD_CLAUSES = spec.list_clauses_taking("keyword") | {"update"}
_BARE_MODIFIERS = {"num_teams": "lower-bound", "aligned": "argument"}

# Features that are newer than each of their parts.
_COMBINATIONS = {
    "depobj/destroy(argument)": "5.2",
    "target enter data/map(no-type)": "5.2",
    "target exit data/map(no-type)": "5.2",
    "target enter data/map(tofrom)": "6.0",
    "target exit data/map(tofrom)": "6.0",
    "underscores": "6.0",
}
# Fortran had these from the start, and these on the opening directive only since 5.2.
_OLD_IN_FORTRAN = ("default(private)", "default(firstprivate)", "reduction(min)", "reduction(max)")
_MOVED_IN_FORTRAN = spec.list_clauses(Trait.ON_END)


def list_features(directive: Directive) -> set[str]:
    return set(_date_features(directive))


def find_version(directive: Directive) -> str:
    """The first OpenMP version that has all of it. Unknown words count as the oldest."""
    return max(_date_features(directive).values())


@functools.lru_cache(maxsize=4096)
def _date_features(directive: Directive) -> dict[str, str]:
    dated: dict[str, str] = {}
    for feature, version in _find_features(directive):
        if directive.fortran and feature.rpartition("/")[2] in _OLD_IN_FORTRAN:
            version = spec.OLDEST
        dated[feature] = max(version, dated.get(feature, ""), _COMBINATIONS.get(feature, ""))
    return dated


def _find_features(directive: Directive) -> Iterator[tuple[str, str]]:
    yield directive.name, spec.OLDEST
    for leaf in directive.leaves:
        yield leaf, spec.DIRECTIVES.get(leaf, spec.OLDEST)
        if directive.boundary == "begin" or directive.name == "end declare variant":
            yield directive.name, spec.BEGIN_FORMS.get(leaf, spec.OLDEST)
    for outer, inner in itertools.pairwise(directive.leaves):
        yield f"{outer} {inner}", spec.FOLLOWERS.get(outer, {}).get(inner, spec.OLDEST)
    if "distribute parallel loop" in directive.name:
        yield directive.name, "6.0"
    if directive.name == "atomic" and _has_late_memory_order(directive):
        yield directive.name, "5.1"
    if directive.underscored:
        yield "underscores", spec.OLDEST
    bare = replace(directive, clauses=())
    for clause in directive.clauses:
        yield from _list_clause_features(bare, clause)
        for nested in list_nested(directive, clause):
            found = _find_features(nested)  # An empty variant was allowed before `nothing` was.
            yield from (
                pair
                for pair in found
                if pair[0] in (clause.tokens or ()) or nested.leaves != ("nothing",)
            )


def _has_late_memory_order(directive: Directive) -> bool:
    """Whether an `atomic` has a memory order that it gained in 5.1.

    OpenMP 5.0 kept `acq_rel` for a capture, and `acquire` for a capture or a read.
    """
    names = {clause.name for clause in directive.clauses}
    return "capture" not in names and (
        "acq_rel" in names or names & {"acquire", "read"} == {"acquire"}
    )


@functools.lru_cache(maxsize=4096)
def _list_clause_features(bare: Directive, clause: Clause) -> list[tuple[str, str]]:
    """List a clause's features, and remember them.

    A clause's features don't depend on the others, and lists repeat their clauses.
    """
    return list(_find_clause_features(bare, clause))


def _find_clause_features(directive: Directive, clause: Clause) -> Iterator[tuple[str, str]]:
    name, parts = clause.name, split_clause(directive, clause)
    yield f"{name}()", spec.CLAUSES.get(name, spec.OLDEST)
    leaves = [
        leaf for leaf in parts.leaves or directive.leaves if name in spec.CLAUSES_OF.get(leaf, ())
    ]
    # On a compound directive, a clause is valid as soon as one leaf takes it.
    version = min((spec.CLAUSES_OF[leaf][name] for leaf in leaves), default=spec.OLDEST)
    if directive.fortran and name in _MOVED_IN_FORTRAN and not directive.boundary:
        version = max(version, "5.2") if version == spec.OLDEST else version
    for leaf in leaves:
        yield f"{leaf}/{name}()", version
    for word in _list_words(directive, clause, parts):
        is_new_everywhere = word == "directive-name" or (
            word == "argument" and _is_switch(directive, name)
        )
        added = spec.MODIFIERS.get(name, {}).get(word, "6.0" if is_new_everywhere else spec.OLDEST)
        for prefix in ("", *(f"{leaf}/" for leaf in leaves)):
            yield f"{prefix}{name}({word})", added


def _is_switch(directive: Directive, clause: str) -> bool:
    return clause in spec.SWITCHES and directive.name != "depobj"


def _list_words(directive: Directive, clause: Clause, parts: ClauseParts) -> Iterator[str]:
    """Name the modifiers, keywords and forms that a clause uses."""
    name, tokens = clause.name, clause.tokens or ()
    modifiers, arguments = [m for m in parts.modifiers if m], [a for a in parts.arguments if a]
    if name == "match" or holds_variant(directive, clause):
        selector = tokens if name == "match" else sum(modifiers, ())
        following = zip(selector, (*selector[1:], ""), strict=False)
        yield from (word for word, after in following if after in ("=", "(") or word == "dispatch")
        return
    if parts.leaves:
        yield "directive-name"
    if arguments and (name in spec.SWITCHES or name in ("ordered", "destroy", "partial")):
        yield "argument"
    if name.endswith("reduction") and modifiers:
        identifier = modifiers.pop()
        is_named = identifier[0].isidentifier() and identifier[0] not in spec.INTRINSIC_REDUCTIONS
        yield "user-defined" if is_named else "".join(identifier)
    if name in _BARE_MODIFIERS and modifiers:
        yield _BARE_MODIFIERS[name]
    elif name in ("allocate", "linear"):  # Their bare expressions may look like any word.
        words = {m[0] for m in modifiers if m[1:2] == ("(",) or m[0] in spec.LINEAR_KINDS}
        yield from words & spec.MODIFIERS[name].keys()
    else:
        yield from (modifier[0] for modifier in modifiers)
    if name in _KEYWORD_CLAUSES and arguments:
        yield arguments[0][0]
    if name in spec.LIST_CLAUSES:
        for item in arguments:
            yield from _list_item_forms(item)
    yield from (form for form, is_used in _test_forms(name, tokens, parts) if is_used)


def _test_forms(name: str, tokens: Tokens, parts: ClauseParts) -> list[tuple[str, bool]]:
    match name:
        case "num_threads":
            return [("list", len(parts.arguments) > 1)]
        case "defaultmap":
            return [("no-category", not parts.modifiers)]
        case "map":
            is_type = ["".join(modifier) in spec.MAP_TYPES for modifier in parts.modifiers]
            return [("no-type", not any(is_type)), ("leading-type", any(is_type[:-1]))]
        case "linear":
            is_trailing = any((kind,) in parts.trailing for kind in spec.LINEAR_KINDS)
            return [("trailing-modifier", is_trailing)]
        case "uses_allocators":
            return [("several", ";" in tokens)]
        case "update":
            return [("object", bool(parts.modifiers))]
        case "init":
            return [(word, "{" in tokens and word in tokens) for word in ("fr", "attr")]
        case "adjust_args":
            return [("position", any(not "".join(a).isidentifier() for a in parts.arguments))]
    return []


def _list_item_forms(item: Tokens) -> Iterator[str]:
    if item == ("omp_all_memory",):
        yield "omp_all_memory"
    if item[:2] == ("(", "["):
        yield "shaping"
    index = 0
    while index < len(item):
        if item[index] in (".", "->", "%"):
            yield "member"
        elif item[index] == "[":
            opener, index = index, find_closer(item, index)
            colons = len(split_tokens(item[opener + 1 : index], ":")) - 1
            yield from ("section", "stride")[:colons]
        index += 1
