"""Print the source again, with constructs lowered and variables spelled as they must be there.

A `Context` is a point inside one generated function, its `Frame`: the variables that have been
rebound, and the edits that wait for their tokens. Tokens print as they were written, with the
comments and `#` lines between them. A macro use is expanded only if something in it changes.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from refc.analysis.leaves import bind_clause
from refc.diagnostics import make_unsupported
from refc.directives import Expression
from refc.frontend import types
from refc.frontend.alignment import list_comments, list_hash_lines, replace_words
from refc.frontend.tokens import OPENMP, OTHER_PRAGMA, WORDS
from refc.lowering.c_text import settle
from refc.lowering.frame import Frame, Unnameable
from refc.lowering.output import Output
from refc.tree import (
    Array,
    Construct,
    Function,
    Leaf,
    Named,
    Node,
    Opaque,
    Pointer,
    Qualified,
    Record,
    Scalar,
    Symbol,
    Token,
    Type,
    make_tag_key,
)


@dataclass(eq=False)
class Temporary(Symbol):
    """A variable of generated code. A region further in can use it like any other."""

    frame: Frame | None = None


Rewrite = Callable[["Context"], str]
Lower = Callable[[Leaf, "Context"], str]  # It gives one statement for a leaf and what that governs.


@dataclass(frozen=True, eq=False)
class Edit:
    last: int
    rewrite: Rewrite


@dataclass(frozen=True)
class Context:
    output: Output
    frame: Frame
    lower: Lower
    construct: Construct | None = None  # The innermost one that is being lowered.
    names: Mapping[Symbol, str] = field(default_factory=dict)
    edits: Mapping[Token, tuple[Edit, ...]] = field(default_factory=dict)  # By their first token.
    notes: Mapping[Hashable, Any] = field(default_factory=dict)  # From a leaf to those inside it.

    # Derived contexts

    def bind(self, names: Mapping[Symbol, str]) -> Context:
        return replace(self, names={**self.names, **names})

    def note(self, key: Hashable, value: object) -> Context:
        return replace(self, notes={**self.notes, key: value})

    def replace(self, node: Node, rewrite: Rewrite) -> Context:
        """Print `rewrite`'s text for a node. Its context lacks this edit, so it may print it."""
        return self.replace_all({node: rewrite})

    def replace_all(self, rewrites: Mapping[Node, Rewrite]) -> Context:
        edits = dict(self.edits)
        for node, rewrite in rewrites.items():
            edits[node.token] = (Edit(node.last, rewrite), *edits.get(node.token, ()))
        return replace(self, edits=edits)

    def enter(self, frame: Frame) -> Context:
        """Start another function, in which nothing is rebound yet."""
        return replace(self, frame=frame, names={})

    # Names and types

    def make_name(self, hint: str) -> str:
        return self.output.make_name(hint)

    def make_temporary(self, hint: str, type: Type) -> Temporary:
        return Temporary(self.make_name(hint), "variable", type, is_local=True, frame=self.frame)

    def define(self, temporary: Temporary, value: str) -> str:
        return f"{self.declare(temporary.type, temporary.name)} = {value};"

    def locate(self, symbol: Symbol) -> str:
        """Spell the declared object, which for a threadprivate one is not this thread's copy."""
        return self.names.get(symbol) or self.frame.resolve(symbol)

    def access(self, symbol: Symbol) -> str:
        return self.frame.select_copy(symbol, self.locate(symbol))

    def rebinds(self, symbol: Symbol) -> bool:
        return symbol in self.names or self.frame.rebinds(symbol)

    def declare(self, type: Type, name: str = "") -> str:
        """Spell a declaration without its `;`, or a type name."""
        try:
            return self._declare(type, name)
        except Unnameable:
            message = f"can't name the type of '{name.strip('(*)') or 'an expression'}' here"
            assert self.construct
            raise make_unsupported("local type", message, self.construct.token) from None

    def declare_like(self, symbol: Symbol, name: str, *, pointer: bool = False) -> str:
        """Declare a variable of a visible one's type, or a pointer to one."""
        name = f"*{name}" if pointer else name
        assert self.construct
        if _is_plain(symbol.type, self.construct):
            return self.declare(types.remove_const(symbol.type), name)
        return f"__typeof__({self.locate(symbol)}) {name}"

    def _declare(self, type: Type, inner: str) -> str:
        wrapped = f"({inner})" if inner.startswith("*") else inner
        match type:
            case Pointer():
                return self._declare(type.target, f"*{inner}")
            case Qualified() if isinstance(type.base, Pointer):
                return self._declare(type.base, " ".join([*type.qualifiers, inner]))
            case Qualified():
                return " ".join([*type.qualifiers, self._declare(type.base, inner)])
            case Array():
                length = self.frame.spell_length(type) if type.is_variable_length else type.length
                return self._declare(type.element, f"{wrapped}[{'' if length is None else length}]")
            case Function():
                listed = [self._declare(parameter, "") for parameter in type.parameters or ()]
                if type.variadic:
                    listed.append("...")
                elif type.parameters == ():
                    listed.append("void")
                return self._declare(type.result, f"{wrapped}({', '.join(listed)})")
            case Named():
                base = self.frame.resolve(type.symbol)
            case Record():
                base = self.frame.spell_record(type)
            case Opaque():
                if type.spelling is None:
                    raise Unnameable
                base = type.spelling
            case _:
                base = type.name
        return f"{base} {inner}".rstrip()

    # Printing

    def lower_inner(self, leaf: Leaf) -> str:
        """Lower the next leaf of a compound directive, or else print the governed statement."""
        if leaf.inner:
            return self.lower(leaf.inner, self)
        body = leaf.construct.body
        assert body
        comments = self._print_between(leaf.construct) if _stays_in_place(leaf.construct) else ""
        return comments + self.print(body)

    def spell_expression(self, leaf: Leaf, expression: Expression) -> str:
        return self.spell_operand(leaf.construct.bind(expression))

    def spell_clause(self, leaf: Leaf, name: str) -> str:
        """Spell the expression of a clause, or give the empty text if the leaf lacks it."""
        value = bind_clause(leaf, name)
        return self.spell_operand(value) if value else ""

    def spell_operand(self, node: Node) -> str:
        """Spell a node as an operand, in parentheses unless it needs none."""
        text = self.spell(node)
        return text if text.isidentifier() or text.isdigit() else f"({text})"

    def spell(self, node: Node) -> str:
        """Print without comments or `#` lines, for text that moves or repeats. See `salvage`."""
        return self.print_tokens(node.tokens, node.first, node.last, bare=True)

    def print(self, node: Node) -> str:
        """Print a node, without what precedes its first token."""
        return self.print_tokens(node.tokens, node.first, node.last)

    def salvage(self, first: int, last: int) -> str:
        """Print the comments and `#` lines before each of these tokens, which are left out."""
        gaps = (self.print_gap(token) for token in self.output.unit.tokens[first : last + 1])
        kept = "".join(gap for gap in gaps if gap.strip(" \t\n\\"))
        return f"{kept.rstrip()}\n" if list_hash_lines(kept) else _end_comments(kept.strip())

    def print_gap(self, token: Token) -> str:
        gap = token.before
        if self.frame.expand and list_hash_lines(gap):
            return gap[gap.rfind("\n") :] if gap.rpartition("\n")[2].isspace() else "\n"
        return gap

    def print_tokens(
        self, tokens: Sequence[Token], first: int, last: int, *, bare: bool = False
    ) -> str:
        pieces: list[str] = []
        index = first
        after_expansion = False
        while index <= last:
            token = tokens[index]
            if token.is_included and not self.frame.expand:
                index += 1
                continue
            text, end, is_expanded = self._print_unit(tokens, index, last)
            if index > first:
                gap = "" if bare else self.print_gap(token)
                parts_macro = token.spaced and (is_expanded or after_expansion)
                needs_space = parts_macro or (bare and token.before)
                pieces.append(gap or (" " if needs_space else ""))
            if is_expanded and token.macro and token.macro.first == index and not bare:
                pieces += map(_end_comments, list_comments(token.macro.text))
            pieces.append(text)
            index, after_expansion = end + 1, is_expanded
        return "".join(pieces)

    def _print_unit(self, tokens: Sequence[Token], index: int, last: int) -> tuple[str, int, bool]:
        """Print what starts at a token. Also give its last token, and whether a macro made it."""
        token = tokens[index]
        is_made = token.spelling is None
        if fitting := [edit for edit in self.edits.get(token, ()) if edit.last <= last]:
            edit = max(fitting, key=lambda edit: edit.last)
            others = tuple(other for other in self.edits[token] if other is not edit)
            text = edit.rewrite(replace(self, edits={**self.edits, token: others}))
            return settle(text, _find_indentation(token)), edit.last, is_made
        if token.construct:
            return self._lower_construct(token.construct), token.construct.node.last, is_made
        macro = token.macro
        if macro and macro.first == index and macro.last <= last and not self.frame.expand:
            made = tokens[index : macro.last + 1]
            changed = [part for part in made if self._changes(part, macro.text)]
            if not changed:
                return macro.text, macro.last, False
            if macro.is_library and (text := self._rename_arguments(macro.text, made, changed)):
                return text, macro.last, False
        if token.type == OTHER_PRAGMA:
            return token.spelling or f"\n{token.value}\n", index, is_made
        return self._print_token(token), index, is_made

    def _rename_arguments(self, use: str, made: Sequence[Token], changed: list[Token]) -> str:
        """Keep a library's macro if only its arguments change: the back end has its own headers.

        GCC's expansions of `<stdatomic.h>` and `<tgmath.h>` mean nothing to Clang.
        """
        if any(not token.symbol or self.edits.get(token) for token in changed):
            return ""
        names = {token.value: self._print_token(token) for token in changed}
        same = (self._print_token(t) == names[t.value] for t in made if t.value in names)
        return (
            replace_words(use, names) if all(same) and names.keys() <= {*WORDS.findall(use)} else ""
        )

    def _print_token(self, token: Token) -> str:
        if token.symbol and not token.declares:
            return self.access(token.symbol)
        return self.frame.spell(token)

    def _changes(self, token: Token, use: str) -> bool:
        """Whether a token of a macro's would differ if the macro were expanded in the output."""
        if token.type == OPENMP or self.edits.get(token):
            return True
        if token.value.isdigit():  # It may be `__LINE__`.
            return len(token.value) < 9 and 0 <= int(token.value) - token.lineno <= use.count("\n")
        if token.type == "STRING_LITERAL":  # `__FILE__`, or `__LINE__` made into a string.
            quoted = token.filename.rpartition("/")[2].replace("\\", "\\\\").replace('"', '\\"')
            return token.value.endswith((f'{quoted}"', f'"{token.lineno}"'))
        return self._print_token(token) != token.value

    def _print_between(self, construct: Construct) -> str:
        body = construct.body
        return self.salvage(construct.token.index + 1, body.first) if body else ""

    def _lower_construct(self, construct: Construct) -> str:
        token = construct.token
        comments = "".join(map(_end_comments, list_comments(token.spelling or "")))
        between = "" if _stays_in_place(construct) else self._print_between(construct)
        text = ""
        with self.output.errors.collect():
            text = self.lower(construct.leaves[0], replace(self, construct=construct))
        innermost = construct
        while innermost.body and innermost.body.construct:
            innermost = innermost.body.construct
        following = self.output.unit.tokens[
            min(innermost.node.first + 1, len(construct.node.tokens) - 1)
        ]
        indentation = _find_indentation(following)
        own = _find_indentation(token)
        lead = (
            indentation
            if comments.endswith("\n") or between.endswith("\n")
            else indentation[len(own) :]
        )
        return f"{comments}{between}{lead if text else ''}{settle(text, indentation)}"


def _stays_in_place(construct: Construct) -> bool:
    """Whether its statement is printed once, between calls, with the comments that precede it."""
    return construct.name in ("target data", "critical", "single", "master", "masked", "taskgroup")


def _end_comments(text: str) -> str:
    """End a comment with a space or a line break, so that code can follow it."""
    return f"{text}\n" if "//" in text else text and f"{text} "


def _find_indentation(token: Token) -> str:
    line = (
        token.before.rpartition("\n")[2] if "\n" in token.before else " " * min(token.column - 1, 8)
    )
    return line if line.isspace() else ""


def _is_plain(type: Type, construct: Construct) -> bool:
    """Whether its name means the same throughout the file, and nothing hides it here."""
    match type:
        case Named() | Record():
            symbol = type.symbol
            key = symbol.name if isinstance(type, Named) else make_tag_key(symbol.name)
            return not symbol.is_local and construct.find_symbol(key) is symbol
        case Qualified():
            return _is_plain(type.base, construct)
        case Pointer():
            return _is_plain(type.target, construct)
        case Array():
            return type.length is not None and _is_plain(type.element, construct)
    return isinstance(type, Scalar)
