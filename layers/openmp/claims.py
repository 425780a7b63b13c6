"""Reduce a directive to what it states: one `Claim` for each clause, or for each item of a list.

Synonyms become one word and defaults are left out, so harmless respellings state the same.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from layers.evidence.tree import HIDDEN
from layers.openmp import specification as spec
from layers.openmp.clause_parts import (
    ClauseParts,
    Tokens,
    holds_variant,
    is_call,
    list_nested,
    split_clause,
)
from layers.openmp.directives import Clause, Directive, join_tokens, read_directive, split_tokens
from layers.openmp.operands import spell_operand, spell_type

ARGUMENT = "()"  # The name of the claims that a directive's own parentheses make.
PRESENT = "yes"  # The value of a modifier that is only a word.

Fields = dict[str, str]

_LEAF_SYNONYMS = {"master": "masked"}
_BARE_MODIFIERS = {
    "linear": "step",
    "aligned": "alignment",
    "allocate": "allocator",
    "num_teams": "lower bound",
}
_WORDED = ("step", "allocator", "align")
_DEFAULT_FIELDS = {
    "linear": {"val": PRESENT, "step": "1"},
    "reduction": {"default": PRESENT},
    "device": {"device_num": PRESENT},
    "defaultmap": {"all": PRESENT},
    "default": {"all": PRESENT},
    "map": {"mapper": "default"},
    "to": {"mapper": "default"},
    "from": {"mapper": "default"},
    "uses_allocators": {"memspace": "omp_default_mem_space"},
    "indirect": {"1": "1"},
}


class Claim(NamedTuple):
    clause: str
    fields: tuple[tuple[str, str], ...]  # Modifiers by name, and arguments by position from 1.
    leaves: frozenset[str]  # Those that it applies to.
    names_leaves: bool  # Whether a directive-name modifier chose them.
    written: Clause  # As it was written, but with only this claim's list item.
    is_default: bool = False  # It says what holds without it.


def spell_leaves(leaves: tuple[str, ...], *, fortran: bool) -> tuple[str, ...]:
    """Give synonymous leaves one name. GCC and REX print Fortran's `do` as `for`."""
    synonyms = _LEAF_SYNONYMS | ({"do": "for"} if fortran else {})
    return tuple(synonyms.get(leaf, leaf) for leaf in leaves)


def list_claims(directive: Directive) -> list[Claim]:
    claims = list(_read_argument(directive))
    whens = 0
    for clause in (part for whole in directive.clauses for part in _split_allocators(whole)):
        parts = split_clause(directive, clause)
        name = _rename(directive, clause, parts)
        takers = [n for n in directive.leaves if clause.name in spec.CLAUSES_OF.get(n, ())]
        leaves = frozenset(spell_leaves(parts.leaves or tuple(takers), fortran=directive.fortran))
        whens += name == "when"
        for written, fields in _read_clause(directive, clause, name, parts):
            if name == "when":  # The first that matches wins, so their order counts.
                fields["position"] = str(whens)
            _drop_defaults(directive, name, fields)
            is_default = _is_default(directive, name, fields)
            spelled = tuple(sorted(fields.items()))
            claims.append(Claim(name, spelled, leaves, bool(parts.leaves), written, is_default))
    return claims


def _rename(directive: Directive, clause: Clause, parts: ClauseParts) -> str:
    if clause.name == "depend" and parts.modifiers in ([("source",)], [("sink",)]):
        return "doacross"
    synonyms = {("declare target", "to"): "enter", ("metadirective", "default"): "otherwise"}
    name = synonyms.get((" ".join(directive.leaves), clause.name), clause.name)
    return "for" if name == "do" and directive.fortran else name


def _split_allocators(clause: Clause) -> list[Clause]:
    if clause.name != "uses_allocators" or not clause.tokens:
        return [clause]
    return [Clause(clause.name, tokens) for tokens in split_tokens(clause.tokens, ";")]


def _read_clause(
    directive: Directive, clause: Clause, name: str, parts: ClauseParts
) -> Iterator[tuple[Clause, Fields]]:
    fortran = directive.fortran
    if name == "match" or holds_variant(directive, clause):
        selector = clause.tokens if name == "match" else _join_list(parts.modifiers)
        fields = {"selector": _spell_selector(selector or (), fortran=fortran)}
    else:
        fields = _read_modifiers(name, parts.modifiers, fortran=fortran)
    if nested := list_nested(directive, clause):
        yield clause, fields | _number([_spell_directive(inner) for inner in nested])
    elif name == "match":
        yield clause, fields
    elif name in spec.LIST_CLAUSES and parts.arguments:
        for item in parts.arguments:
            own = _read_item(name, item, fortran=fortran)
            yield _keep_only(clause, parts, item), fields | own
    elif name == "append_args":
        yield clause, _number([_spell_unordered(each, fortran=fortran) for each in parts.arguments])
    else:
        yield (
            clause,
            fields | _number([spell_operand(a, fortran=fortran) or "()" for a in parts.arguments]),
        )


def _number(arguments: list[str]) -> Fields:
    return {str(position): text for position, text in enumerate(arguments, 1)}


def _join_list(parts: list[Tokens]) -> Tokens:
    return tuple(token for part in parts for token in (",", *part))[1:]


def _keep_only(clause: Clause, parts: ClauseParts, item: Tokens) -> Clause:
    if len(parts.arguments) == 1:
        return clause
    before = _join_list(parts.modifiers[: len(parts.modifiers) - len(parts.trailing)])
    after = _join_list(list(parts.trailing))
    prefix = (*before, ":") if before else ()
    suffix = (":", *after) if after else ()
    return Clause(clause.name, (*prefix, *item, *suffix))


def _read_item(clause: str, item: Tokens, *, fortran: bool) -> Fields:
    if clause == "uses_allocators" and is_call(item):
        return {"1": item[0], "traits": spell_operand(item[2:-1], fortran=fortran)}
    if clause in ("absent", "contains"):
        return {"1": read_directive(" ".join(item)).name}
    return {"1": spell_operand(item, fortran=fortran) or "()"}


def _read_modifiers(clause: str, modifiers: list[Tokens], *, fortran: bool) -> Fields:
    fields = {}
    for index, modifier in enumerate(modifiers, 1):
        word, inside = join_tokens(modifier[:1]), modifier[2:-1]
        if clause.endswith("reduction") and index == len(modifiers):
            fields["operator"] = "".join(modifier).removeprefix("operator")
        elif modifier == (HIDDEN,) and clause not in _BARE_MODIFIERS:
            fields[HIDDEN] = HIDDEN
        elif clause == "linear" and "".join(modifier) in spec.LINEAR_KINDS:
            fields[word] = PRESENT
        elif clause in _BARE_MODIFIERS and not (is_call(modifier) and word in _WORDED):
            fields[_BARE_MODIFIERS[clause]] = spell_operand(modifier, fortran=fortran) or "()"
        elif not is_call(modifier):
            fields[join_tokens(modifier)] = PRESENT
        elif word == "original":
            fields[word] = join_tokens(inside).removeprefix("sharing=")
        elif word == "iterator":
            fields[word] = ",".join(
                _spell_iterator(i, fortran=fortran) for i in split_tokens(inside, ",")
            )
        else:
            fields[word] = ",".join(
                spell_operand(p, fortran=fortran) for p in split_tokens(inside, ",")
            )
    return fields


def _spell_iterator(tokens: Tokens, *, fortran: bool) -> str:
    if "=" not in tokens[1:]:
        return join_tokens(tokens)
    equals = tokens.index("=", 1)
    kind = spell_type(tuple(token for token in tokens[: equals - 1] if token != ":"))
    limits = [
        spell_operand(part, fortran=fortran) for part in split_tokens(tokens[equals + 1 :], ":")
    ]
    limits[2:] = [] if limits[2:] == ["1"] else limits[2:]
    return f"{'' if kind in ('int', 'integer') else kind} {tokens[equals - 1]}={':'.join(limits)}"


def _spell_unordered(tokens: Tokens, *, fortran: bool) -> str:
    if not is_call(tokens):
        return join_tokens(tokens)
    parts = sorted(spell_operand(part, fortran=fortran) for part in split_tokens(tokens[2:-1], ","))
    return f"{tokens[0]}({','.join(parts)})"


def _spell_selector(tokens: Tokens, *, fortran: bool) -> str:
    sets = []
    for part in split_tokens(tokens, ","):
        if part[1:3] != ("=", "{") or part[-1] != "}":
            sets.append(join_tokens(part))
            continue
        traits = [_spell_trait(trait, fortran=fortran) for trait in split_tokens(part[3:-1], ",")]
        # Constructs are listed from the outside in. Other traits have no order.
        sets.append(
            f"{part[0]}={{{','.join(traits if part[0] == 'construct' else sorted(traits))}}}"
        )
    return ",".join(sorted(sets))


def _spell_trait(tokens: Tokens, *, fortran: bool) -> str:
    if not is_call(tokens):
        return join_tokens(tokens)
    if tokens[0] == "simd":  # Its properties are clauses, between which commas are optional.
        return _spell_directive(read_directive(" ".join(("declare simd", *tokens[2:-1]))))
    *score, last = split_tokens(tokens[2:-1], ":")
    properties = sorted(
        spell_operand(p, fortran=fortran).strip("\"'") for p in split_tokens(last, ",")
    )
    return f"{tokens[0]}({':'.join([*map(spell_operand, score), ','.join(properties)])})"


def _spell_directive(directive: Directive) -> str:
    claims = {
        f"{claim.clause}{sorted(claim.leaves)}({';'.join(map('='.join, claim.fields))})"
        for claim in list_claims(directive)
        if not claim.is_default
    }
    leaves = spell_leaves(directive.leaves, fortran=directive.fortran)
    return " ".join([directive.boundary or "", *leaves, *sorted(claims)])


def _drop_defaults(directive: Directive, clause: str, fields: Fields) -> None:
    defaults = dict(_DEFAULT_FIELDS.get(clause, {}))
    leaf = directive.leaves[0] if directive.leaves else ""
    if clause == "map":
        if fields.pop("storage", "") and "delete" not in fields:
            fields["release" if leaf == "target exit data" else "alloc"] = PRESENT
        if leaf in spec.DEFAULT_MAP_TYPES and fields.pop("tofrom", ""):
            fields[spec.DEFAULT_MAP_TYPES[leaf]] = PRESENT
        if fields.keys().isdisjoint((*spec.MAP_TYPES, HIDDEN)):
            fields[spec.DEFAULT_MAP_TYPES.get(leaf, "tofrom")] = PRESENT
    elif clause == "schedule" and fields.get("1") in ("dynamic", "guided"):
        defaults["2"] = "1"
    elif clause == "num_teams" and fields.get("1") != HIDDEN:
        defaults["lower bound"] = fields.get("1", "")
    elif clause == "proc_bind" and fields.get("1") == "master":
        fields["1"] = "primary"
    elif clause == "doacross" and "source" in fields:
        defaults["1"] = "()" if fields.get("1") == "()" else "omp_cur_iteration"
    elif clause == "destroy" and directive.argument:
        defaults["1"] = spell_operand(directive.argument, fortran=directive.fortran)
    elif clause == "transparent":
        defaults["1"] = "omp_impex"
    elif clause in spec.SWITCHES:
        defaults["1"] = "1"
    for key, value in defaults.items():
        if fields.get(key) == value:
            del fields[key]


def _is_default(directive: Directive, clause: str, fields: Fields) -> bool:
    if clause == "update" and directive.leaves == ("atomic",):
        return not fields
    if clause == "otherwise":
        return fields.get("1", "nothing").strip() == "nothing"
    entry = spec.CLAUSE_TABLE.get(clause)
    return entry is not None and len(fields) == 1 and fields.get("1") in entry.defaults


def _read_argument(directive: Directive) -> Iterator[Claim]:
    """Read `critical(name)`, `declare reduction(identifier : types : combiner)` and the like."""
    tokens, fortran = directive.argument, directive.fortran
    if tokens is None:
        return
    leaf = " ".join(directive.leaves)
    leaves = frozenset(directive.leaves)

    def claim(name: str, fields: Fields, written: Tokens = tokens) -> Claim:
        return Claim(
            name,
            tuple(sorted(fields.items())),
            leaves,
            names_leaves=False,
            written=Clause(leaf, written),
        )

    first, *rest = split_tokens(tokens, ":")
    if leaf in ("declare reduction", "declare induction") and len(rest) in (1, 2):
        identifier = "".join(first).removeprefix("operator")
        for declared in split_tokens(rest[0], ","):
            fields = {"operator": identifier, "1": spell_type(declared)}
            yield claim(ARGUMENT, fields, (*first, ":", *declared))
        for combiner in rest[1:]:
            statements = split_tokens(combiner, ",")
            yield claim(
                "combiner", _number([spell_operand(s, fortran=fortran) for s in statements])
            )
    elif leaf == "declare mapper" and len(rest) < 2:
        name, declared = (join_tokens(first), rest[0]) if rest else ("default", first)
        yield claim(ARGUMENT, {"identifier": name, "1": spell_type(declared)})
    else:
        for item in split_tokens(tokens, ","):
            name = "enter" if leaf == "declare target" else ARGUMENT
            yield claim(name, {"1": spell_operand(item, fortran=fortran) or "()"}, item)
