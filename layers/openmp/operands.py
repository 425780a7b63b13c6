"""Spell an expression in one way, so that two spellings with the same meaning compare equal.

Every operation gets parentheses and loses those that it had, literals get one base and no suffix,
and arithmetic on literals is folded. What can't be read stays as it is, less its spacing.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Sequence

from layers.evidence.tree import HIDDEN
from layers.integers import apply_operator, read_integer
from layers.openmp.brackets import find_closer
from layers.openmp.clause_parts import Tokens
from layers.openmp.directives import join_tokens, split_tokens

_LEVELS = (
    *(".eqv. .neqv.", "||", "&&", ".not.", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -"),
    *("* / %", "**"),
)
_PRECEDENCE = {name: level for level, names in enumerate(_LEVELS, 2) for name in names.split()}
_PRECEDENCE |= dict.fromkeys(("=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^="), 0)
_CONDITIONAL, _UNARY = 1, len(_LEVELS) + 2
_PREFIXES = ("+", "-", "*", "&", "!", "~", "++", "--", ".not.", "sizeof", "alignof")
_FORTRAN_SYNONYMS = {
    ".eq.": "==", ".ne.": "!=", "/=": "!=", ".lt.": "<", ".le.": "<=", ".gt.": ">",
    ".ge.": ">=", ".and.": "&&", ".or.": "||", ".true.": "1", ".false.": "0", "%": ".",
    "(/": "[", "/)": "]",
}  # fmt: skip
_C_SYNONYMS = {
    "true": "1", "false": "0", "_Alignof": "alignof", "__alignof__": "alignof",
    "__alignof": "alignof", "_Bool": "bool", "and": "&&", "or": "||", "not": "!",
    "__typeof__": "typeof", "__typeof": "typeof",
}  # fmt: skip
_INTEGER_WORDS = frozenset("signed unsigned char short int long".split())
_FORTRAN_TOKEN = re.compile(
    r"""(?:"[^"]*")+|(?:'[^']*')+|\.[a-z]+\.|\d+(?:\.(?![a-z]+\.)\d*)?\w*|\w+"""
    r"|\*\*|[<>=/]=|\(/|/\)|\S"
)
_REAL = re.compile(r"(?i)((?:\d+\.\d*|\.\d+|\d+(?=e))(?:e[+-]?\d+)?)[fl]?")
_DEFAULT_PARAMETER = re.compile(r"(?<=character\()len=|(?<!character\()(?<=\()kind=")
_SMALL = re.compile(r"-?\d{1,18}")
_MAX_TOKENS = 2000


def spell_operand(tokens: Tokens, *, fortran: bool = False) -> str:
    if fortran:
        tokens = tuple(map(_spell_fortran_word, _FORTRAN_TOKEN.findall(join_tokens(tokens))))
    else:
        tokens = _spell_integer_types(_C_SYNONYMS.get(token, token) for token in tokens)
    try:
        return _spell(tokens) if len(tokens) <= _MAX_TOKENS else join_tokens(tokens)
    except RecursionError:
        return join_tokens(tokens)


def evaluate_integer(tokens: Sequence[str], names: int | None = None) -> int | None:
    """Return the value of a constant expression, in which every name is worth `names`."""
    if names is not None:
        tokens = [str(names) if token.isidentifier() else token for token in tokens]
    spelled = spell_operand(tuple(tokens))
    return int(spelled) if _SMALL.fullmatch(spelled) else None


def spell_type(tokens: Tokens) -> str:
    """Spell a type in one way.

    `long int` is `long`, `struct S` is C++'s `S`, and `real(kind=8)` is `real(8)`.
    """
    kept = (_C_SYNONYMS.get(token, token) for token in tokens if token not in ("struct", "class"))
    return _DEFAULT_PARAMETER.sub("", join_tokens(_spell_integer_types(kept)))


def _spell_fortran_word(word: str) -> str:
    """Spell a Fortran token as C does.

    Either kind of quote may enclose a string, and is doubled inside it.
    """
    if len(word) > 1 and word[0] in "\"'":
        return '"' + word[1:-1].replace(word[0] * 2, word[0]).replace('"', '\\"') + '"'
    return _FORTRAN_SYNONYMS.get(word, word)


def _spell_integer_types(tokens: Iterable[str]) -> Tokens:
    spelled: list[str] = []
    for is_integer, run in itertools.groupby(tokens, _INTEGER_WORDS.__contains__):
        words = list(run)
        if is_integer and "char" not in words:
            words = [word for word in words if word not in ("int", "signed")] or ["int"]
        spelled += sorted(words) if is_integer else words
    return tuple(spelled)


class _Unreadable(Exception):
    pass


def _spell(tokens: Tokens) -> str:
    reader = _OperandReader(tokens)
    try:
        text = reader.read_expression(0)
    except _Unreadable:
        return spell_type(tokens)
    return text if reader.position == len(tokens) else spell_type(tokens)


def _spell_list(tokens: Tokens, *, is_subscript: bool = False) -> str:
    def spell_range(element: Tokens) -> str:
        parts = [_spell(part) for part in split_tokens(element, ":")]
        if is_subscript and len(parts) > 1:  # The lower bound is 0 and the stride 1 by default.
            parts[0] = parts[0] or "0"
            parts[2:] = [] if parts[2:] == ["1"] else parts[2:]
            parts[1:] = [] if parts[1:] == ["1"] else parts[1:]
        return ":".join(parts)

    return ",".join(map(spell_range, split_tokens(tokens, ",")))


def _spell_literal(token: str) -> str:
    if (integer := read_integer(token)) is not None:
        return str(integer)
    if real := _REAL.fullmatch(token):
        return repr(float(real[1]))
    return token


def _apply(left: str, name: str, right: str) -> str:
    if _SMALL.fullmatch(left) and _SMALL.fullmatch(right):
        folded = apply_operator(name, int(left), int(right))
        if folded is not None:
            return str(folded)
    if name == "+" and _SMALL.fullmatch(right) and right[0] == "-":
        name, right = "-", right[1:]
    return f"({left} {name} {right})"


class _OperandReader:
    """Precedence climbing over one bracket's worth of tokens."""

    def __init__(self, tokens: Tokens):
        self.tokens, self.position = tokens, 0

    def peek(self, ahead: int = 0) -> str:
        index = self.position + ahead
        return self.tokens[index] if index < len(self.tokens) else ""

    def take(self) -> str:
        if not (token := self.peek()):
            raise _Unreadable
        self.position += 1
        return token

    def take_group(self) -> Tokens:
        opener, closer = self.position, find_closer(self.tokens, self.position)
        self.position = closer
        self.take()
        return self.tokens[opener + 1 : closer]

    def read_expression(self, least: int) -> str:
        text = self.read_unary()
        while (level := _PRECEDENCE.get(self.peek(), -1)) >= least:
            name = self.take()
            binds_right = level == 0 or name == "**"
            text = _apply(text, name, self.read_expression(level + (not binds_right)))
        if self.peek() == "?" and least <= _CONDITIONAL:
            self.take()
            chosen = self.read_expression(0)
            if self.take() != ":":
                raise _Unreadable
            otherwise = self.read_expression(0)
            if _SMALL.fullmatch(text):
                return chosen if int(text) else otherwise
            return f"({text} ? {chosen} : {otherwise})"
        return text

    def read_unary(self) -> str:
        if self.peek() not in _PREFIXES:
            return self.read_postfix()
        name = self.take()
        level = {".not.": _PRECEDENCE[".not."] + 1, "-": _PRECEDENCE["**"]}.get(name, _UNARY)
        operand = self.read_expression(level)
        if _SMALL.fullmatch(operand) and name in ("+", "-", "!", "~"):
            value = int(operand)
            return str({"+": value, "-": -value, "!": int(not value), "~": ~value}[name])
        return f"({name} {operand})"

    def read_postfix(self) -> str:
        if self.peek() == "(":
            inside = self.take_group()
            text = _spell_list(inside)
            if re.match(r"[\w\"'{!~](?!=)", self.peek()):  # A cast, or array shaping.
                return f"(({text}){self.read_unary()})"
            is_bare = len(split_tokens(inside, ",")) == 1 and inside[-1:] not in (("*",), ("&",))
            text = text if is_bare else f"({text})"
        else:
            text = self.read_primary()
        while True:
            token = self.peek()
            if token == "(":
                text += f"({_spell_list(self.take_group())})"
            elif token == "[":
                text += f"[{_spell_list(self.take_group(), is_subscript=True)}]"
            elif token in (".", "->"):
                text += self.take() + self.take()
            elif token in ("++", "--", HIDDEN):
                text += self.take()
            elif token == ":" == self.peek(1):
                text += self.take() + self.take() + self.take()
            else:
                return text.removeprefix("this->")

    def read_primary(self) -> str:
        if self.peek() == "{":
            return f"{{{_spell_list(self.take_group())}}}"
        token = self.take()
        while token[0] == '"' == self.peek()[:1]:
            token = token[:-1] + self.take()[1:]
        if not re.match(rf"[\w$\"'{HIDDEN}]|\.\d", token):
            raise _Unreadable
        return _spell_literal(token)
