"""Cut a clause into its modifiers and its arguments. Like `read_directive`, it refuses nothing."""

from __future__ import annotations

from typing import NamedTuple

from layers.openmp.brackets import find_closer
from layers.openmp.directives import Clause, Directive, read_directive, split_tokens
from layers.openmp.entries import Trait
from layers.openmp.specification import CLAUSES, DIRECTIVES, LINEAR_KINDS, list_clauses

Tokens = tuple[str, ...]

_MODIFIED_AFTER = list_clauses(Trait.MODIFIERS_LAST)
# Here a lone word before the colon is an operand or a keyword, even if a directive has that name.
_LAST_IS_OWN = list_clauses(Trait.REDUCES) | {"induction", "allocate", "num_teams"}
_MAX_NESTED = 64  # Beyond it, nested directives are compared as text.


class ClauseParts(NamedTuple):
    modifiers: list[Tokens]
    arguments: list[Tokens]
    leaves: tuple[str, ...] = ()  # What a directive-name modifier names.
    trailing: tuple[Tokens, ...] = ()  # Those of the modifiers that follow the arguments.


def split_clause(directive: Directive, clause: Clause) -> ClauseParts:
    if clause.tokens is None:
        return ClauseParts([], [])
    if holds_variant(directive, clause) and clause.name != "when":
        return ClauseParts([], [clause.tokens])
    segments = split_tokens(clause.tokens, ":")
    if clause.name in ("depend", "doacross") and segments == [("source",)]:
        return ClauseParts(segments, [])
    after = segments.pop() if clause.name in _MODIFIED_AFTER and segments[1:] else None
    before = segments.pop(0) if segments[1:] else None
    body = tuple(token for segment in segments for token in (":", *segment))[1:]
    modifiers = [] if before is None else split_tokens(before, ",")
    if clause.name == "map":
        modifiers = [word for modifier in modifiers for word in _split_words(directive, modifier)]
    leaves: tuple[str, ...] = ()
    for modifier in modifiers[: -1 if clause.name in _LAST_IS_OWN else None]:
        if named := _read_leaves(directive, clause, modifier):
            leaves = named
            modifiers.remove(modifier)
            break
    if clause.name == "linear" and body[:1] and body[0] in LINEAR_KINDS and is_call(body):
        modifiers.append(body[:1])
        body = body[2:-1]
    trailing = [] if after is None else split_tokens(after, ",")
    arguments = [body] if clause.name == "when" else split_tokens(body, ",")
    return ClauseParts(modifiers + trailing, arguments, leaves, tuple(trailing))


def holds_variant(directive: Directive, clause: Clause) -> bool:
    is_choice = clause.name in ("when", "default", "otherwise")
    return is_choice and directive.leaves == ("metadirective",)


def list_nested(directive: Directive, clause: Clause) -> list[Directive]:
    """The directives that a `when`, `otherwise` or `apply` clause holds."""
    if clause.name != "apply" and not holds_variant(directive, clause):
        return []
    if sum(token in ("apply", "metadirective") for token in clause.tokens or ()) > _MAX_NESTED:
        return []
    arguments: list[Tokens] = []
    for words in split_clause(directive, clause).arguments:
        if arguments and words[:1] and words[0] in CLAUSES and words[0] not in DIRECTIVES:
            arguments[-1] += words  # This comma only parts the clauses of one directive.
        else:
            arguments.append(words)
    texts = (" ".join(words) or "nothing" for words in arguments)
    return [read_directive(f"{directive.sentinel} {text}") for text in texts]


def is_call(tokens: Tokens) -> bool:
    """Whether this is exactly `word(...)`."""
    return tokens[1:2] == ("(",) and find_closer(tokens, 1) == len(tokens) - 1


def _read_leaves(directive: Directive, clause: Clause, modifier: Tokens) -> tuple[str, ...]:
    if clause.name in ("schedule", "apply", "init") or not all(map(str.isidentifier, modifier)):
        return ()
    named = read_directive(" ".join(modifier))
    if named.clauses or (clause.name, *modifier) == ("reduction", "task"):
        return ()
    is_leaf = set(named.leaves) <= set(directive.leaves) and modifier != ("depobj",)
    return named.leaves if is_leaf or clause.name == "if" else ()


def _split_words(directive: Directive, modifier: Tokens) -> list[Tokens]:
    """Part `always mapper(m) to`: the commas of `map` were optional before OpenMP 5.2."""
    if not modifier or " ".join(modifier) in " ".join(directive.leaves):
        return [modifier]
    words, index = [], 0
    while index < len(modifier):
        has_argument = modifier[index + 1 : index + 2] == ("(",)
        stop = find_closer(modifier, index + 1) + 1 if has_argument else index + 1
        words.append(modifier[index:stop])
        index = stop
    return words
