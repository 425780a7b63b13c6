"""Read what the parentheses of a clause hold, by the form and modifiers that its rule names."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from refc.directives.clauses import CLAUSES, MODIFIERS, TRAITS, ClauseRule
from refc.directives.expressions import read_expression, read_type
from refc.directives.model import Argument, Clause, Directive, Modifier, Position, Span, TraitSet
from refc.directives.names import LEAVES, check_language, read_leaves
from refc.directives.operands import (
    FORMS,
    read_declaration,
    read_induction_type,
    read_item,
    read_iteration,
    read_keyword,
    read_name,
    read_reduction_identifier,
    read_statement,
)
from refc.directives.tokens import Run, suggest

Contents = tuple[Sequence[Modifier], Sequence[Argument]]

_SIMD_PROPERTIES = ("simdlen", "inbranch", "notinbranch", "aligned", "linear", "uniform")


class ArgumentReader:
    """Reads the clauses of one directive. `read_directive` reads one that a clause holds."""

    def __init__(self, leaves: tuple[str, ...], read_directive: Callable[[Run], Directive]):
        self.leaves = leaves
        self.read_directive = read_directive

    def read_clause(self, name: str, rule: ClauseRule, run: Run, span: Span) -> Clause:
        if rule.form == "none":
            raise run.refuse(f"'{name}' takes no argument")
        if read_whole := _WHOLE_FORMS.get(rule.form):
            modifiers, arguments = read_whole(self, rule, run)
        else:
            modifiers, arguments = self._read_modified(name, rule, run)
        return Clause(name, tuple(modifiers), tuple(arguments), span)

    # [modifiers :] arguments [: modifiers]
    def _read_modified(self, name: str, rule: ClauseRule, run: Run) -> Contents:
        head, body = run.partition(":")
        tail = None
        if rule.after and head is not None:
            middle, tail = body.partition(":")
            head, body = (None, head) if middle is None else (head, middle)
        modifiers = [] if head is None else self._read_modifiers(name, rule.before, head, "before")
        if rule.needs and not any(modifier.kind in rule.needs for modifier in modifiers):
            wanted = " or ".join(kind.replace("-", " ") for kind in rule.needs)
            raise run.refuse(f"'{name}' needs a {wanted}, and a colon after it")
        wrapped = body.find_call() if name == "linear" else None
        if wrapped is not None and body.peek(0) in MODIFIERS["linear-modifier"]:
            modifiers.append(Modifier("linear-modifier", body.peek(0), (), body[:1].span, "around"))
            body = wrapped
        arguments = self._read_form(rule.form, rule.keywords, body)
        if tail is not None:
            modifiers += self._read_modifiers(name, rule.after, tail, "after")
        return modifiers, arguments

    def _read_form(self, form: str, keywords: Sequence[str], run: Run) -> Sequence[Argument]:
        match form:
            case "keyword":
                return [read_keyword(run, keywords)]
            case "schedule":
                kind, *chunks = run.split(",")
                if len(chunks) > 1:
                    raise chunks[1].refuse("a schedule has only one chunk size")
                return [read_keyword(kind, keywords), *map(read_expression, chunks)]
            case "directives":
                return [self.read_directive(part) for part in _split_directives(run)]
        return FORMS[form](run)

    def _read_modifiers(
        self, clause: str, kinds: Sequence[str], run: Run, position: Position
    ) -> list[Modifier]:
        parts = run.split(",")
        if clause == "map":
            parts = [word for part in parts for word in _split_juxtaposed(part)]
        modifiers = []
        if "reduction-identifier" in kinds:
            # It is the last but for induction's `step(...)`, which may stand on either side.
            ends_with_step = len(parts) > 1 and parts[-1].find_call() is not None
            identifier = parts.pop(-2 if ends_with_step else -1)
            modifiers.append(read_reduction_identifier(identifier))
        for part in parts:
            modifier = self._read_modifier(clause, kinds, part, position)
            if modifier.name == "delete" and any(_is_other_map_type(p.words) for p in parts):
                modifier = replace(modifier, kind="delete")
            if not modifier.name and (len(parts) > 1 or clause == "induction"):
                raise part.refuse(f"a bare {modifier.kind} can't stand beside another modifier")
            modifiers.append(replace(modifier, position=position))
        return sorted(modifiers, key=lambda modifier: modifier.span)

    def _read_modifier(
        self, clause: str, kinds: Sequence[str], run: Run, position: Position
    ) -> Modifier:
        if not run:
            raise run.refuse(f"a modifier of '{clause}' is missing")
        word, inside = run.peek(0), run.find_call()
        choices = {
            name: (kind, rule)
            for kind in reversed(kinds)
            for name, rule in MODIFIERS.get(kind, {}).items()
        }
        if word in choices:
            kind, rule = choices[word]
            if len(run) == 1 and rule.optional:
                return Modifier(kind, word, (), run.span)
            if rule.form != "none" and inside is not None:
                return Modifier(kind, word, (*FORMS[rule.form](inside),), run.span)
        if "" in choices:
            return Modifier(choices[""][0], "", (read_expression(run),), run.span)
        leaves, stop = read_leaves(run)
        if position == "before" and leaves and stop == len(run):
            name = " ".join(leaves)
            if leaves not in _list_constituents(self.leaves):
                raise run.refuse(f"'{name}' is no part of '{' '.join(self.leaves)}'")
            return Modifier("directive-name", name, (), run.span)
        if word in choices:
            raise run.refuse(f"the modifier '{word}' of '{clause}' is malformed")
        suggestion = suggest(word, [*choices, *self.leaves])
        raise run.refuse(f"'{run.words}' is not a modifier of '{clause}'", suggestion)

    # source [: [omp_cur_iteration]] | sink : vector
    def _read_doacross(self, rule: ClauseRule, run: Run) -> Contents:
        head, vector = run.partition(":")
        word = read_keyword(run if head is None else head, ("source", "sink"))
        modifiers = [Modifier("dependence-type", word.text, (), word.span)]
        if word.text == "sink":
            if head is None:
                raise run.refuse("'sink' needs a colon and an iteration vector")
            return modifiers, [read_iteration(part) for part in vector.split(",")]
        if head is None or not vector:
            return modifiers, []
        return modifiers, [read_keyword(vector, ("omp_cur_iteration",))]

    # dependence-type [: object]
    def _read_update(self, rule: ClauseRule, run: Run) -> Contents:
        head, rest = run.partition(":")
        word = read_keyword(run if head is None else head, rule.keywords)
        if head is None:
            return [], [word]
        return [Modifier("dependence-type", word.text, (), word.span)], [read_item(rest)]

    # identifier : types [: combiner]
    def _read_reduction(self, rule: ClauseRule, run: Run) -> Contents:
        identifier, rest = run.partition(":")
        if identifier is None:
            raise run.refuse("expected an identifier, a colon and a list of types")
        modifiers = [read_reduction_identifier(identifier)]
        types, combiner = rest.partition(":") if rule.form == "reduction" else (None, rest)
        if types is not None:
            statement = tuple(read_statement(combiner))
            modifiers.append(Modifier("combiner", "", statement, combiner.span, "after"))
        read = read_type if rule.form == "reduction" else read_induction_type
        return modifiers, [read(part) for part in (rest if types is None else types).split(",")]

    # [identifier :] type variable, or [base :] variant
    def _read_declared(self, rule: ClauseRule, run: Run) -> Contents:
        head, rest = run.partition(":")
        names = [] if head is None else [read_name(head)]
        if names and rule.form == "variant" and run.language != "fortran":
            raise run.refuse("only Fortran names the base procedure")
        read = read_declaration if rule.form == "mapper" else read_name
        return [Modifier("identifier", n.text, (), n.span) for n in names], [read(rest)]

    # selectors : [directive]
    def _read_when(self, rule: ClauseRule, run: Run) -> Contents:
        head, variant = run.partition(":")
        if head is None:
            raise run.refuse("'when' needs a context selector, and a colon after it")
        selector = Modifier("selector", "", (*self._read_selectors(rule, head)[1],), head.span)
        return [selector], self._read_variant(rule, variant)[1]

    def _read_variant(self, rule: ClauseRule, run: Run) -> Contents:
        return [], [self.read_directive(run)] if run else []

    # set = { trait [, ...] } [, ...]
    def _read_selectors(self, rule: ClauseRule, run: Run) -> Contents:
        sets = []
        for part in run.split(","):
            name = read_keyword(part[:1], TRAITS).text
            if part[1:3].words != "= {" or part.find_closer(2) != len(part) - 1:
                raise part[1:].refuse(f"expected '= {{...}}' after '{name}'")
            traits = [self._read_trait(name, trait) for trait in part[3:-1].split(",")]
            _require_distinct(traits, part)
            sets.append(TraitSet(name, tuple(traits), part.span))
        _require_distinct(sets, run)
        return [], sets

    # name [( [score(expression) :] properties )]
    def _read_trait(self, set_name: str, run: Run) -> Clause:
        name, inside = run.peek(0), run.find_call()
        if not name.startswith(("ompx_", "ext_")):
            known = [*TRAITS[set_name], *(LEAVES if set_name == "construct" else ())]
            read_keyword(run[:1], known)
            check_language(name, run)
        if inside is None:
            if len(run) > 1:
                raise run[1:].refuse(f"unexpected '{run.peek(1)}' after the trait '{name}'")
            if name in TRAITS[set_name] and set_name != "construct" and not _is_flag(name):
                raise run.refuse(f"the trait '{name}' needs a property in parentheses")
            return Clause(name, (), (), run.span)
        if set_name == "construct":
            if name != "simd":
                raise inside.refuse(f"the trait '{name}' takes no property")
            return Clause(name, (), self._read_simd_properties(inside), run.span)
        head, properties = inside.partition(":")
        modifiers = []
        if head is not None:
            score = head.find_call()
            if score is None or head.peek(0) != "score":
                raise head.refuse("expected 'score(...)' before the colon")
            if set_name in ("device", "target_device"):
                raise head.refuse(f"a trait of '{set_name}' takes no score")
            modifiers.append(Modifier("score", "score", (read_expression(score),), head.span))
        form = "expression" if name in ("condition", "device_num") else "expressions"
        return Clause(name, tuple(modifiers), (*FORMS[form](properties),), run.span)

    def _read_simd_properties(self, run: Run) -> tuple[Clause, ...]:
        clauses = []
        for part in (word for words in run.split(",") for word in _split_juxtaposed(words)):
            name, inside = read_keyword(part[:1], _SIMD_PROPERTIES).text, part.find_call()
            if inside is None and not (_is_flag(name) and len(part) == 1):
                raise part.refuse(f"the property '{name}' is malformed")
            bare = Clause(name, (), (), part.span)
            clauses.append(
                bare if inside is None else self.read_clause(name, CLAUSES[name], inside, part.span)
            )
        return tuple(clauses)

    # interop(types) [, ...]
    def _read_operations(self, rule: ClauseRule, run: Run) -> Contents:
        operations = []
        for part in run.split(","):
            inside = part.find_call()
            if inside is None or part.peek(0) != "interop":
                raise part.refuse("expected 'interop(...)'", suggest(part.peek(0), ["interop"]))
            modifiers = self._read_modifiers("interop", CLAUSES["init"].before, inside, "before")
            operations.append(Clause("interop", tuple(modifiers), (), part.span))
        return [], operations


_WHOLE_FORMS: dict[str, Callable[[ArgumentReader, ClauseRule, Run], Contents]] = {
    "doacross": ArgumentReader._read_doacross,
    "update": ArgumentReader._read_update,
    "reduction": ArgumentReader._read_reduction,
    "induction": ArgumentReader._read_reduction,
    "mapper": ArgumentReader._read_declared,
    "variant": ArgumentReader._read_declared,
    "when": ArgumentReader._read_when,
    "directive": ArgumentReader._read_variant,
    "selectors": ArgumentReader._read_selectors,
    "operations": ArgumentReader._read_operations,
}


def _is_flag(name: str) -> bool:
    return name in CLAUSES and CLAUSES[name].optional


def _is_other_map_type(word: str) -> bool:
    return word != "delete" and word in MODIFIERS["map-type"]


def _list_constituents(leaves: tuple[str, ...]) -> list[tuple[str, ...]]:
    stops = range(len(leaves) + 1)
    return [leaves[start:stop] for stop in stops for start in range(stop)]


def _split_juxtaposed(run: Run) -> list[Run]:
    """Split `always mapper(m) to`, since the commas of `map` were optional before OpenMP 5.2."""
    if read_leaves(run)[1] == len(run):
        return [run]
    parts, index = [], 0
    while index < len(run):
        if not run.is_word(index):
            return [run]
        stop = run.find_closer(index + 1) + 1 if run.peek(index + 1) == "(" else index + 1
        parts.append(run[index:stop])
        index = stop
    return parts


def _split_directives(run: Run) -> list[Run]:
    """Cut at the commas before a directive's name. Others stand between its clauses."""
    cuts = [i for i in run.find_separators(",") if run.peek(i + 1) not in CLAUSES]
    return [run[a + 1 : b] for a, b in zip([-1, *cuts], [*cuts, len(run)], strict=True)]


def _require_distinct(parts: Iterable[Clause | TraitSet], run: Run) -> None:
    seen = set()
    for part in parts:
        if part.name in seen:
            raise run.refuse(f"the selector names '{part.name}' twice")
        seen.add(part.name)
