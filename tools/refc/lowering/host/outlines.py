"""Move a region into a function of its own.

An outlined function takes what it needs as its text is printed: the first use of an outer variable
gives it a slot in `__shared`, and the first use of a local type declares that type again. So
generated code can name anything without asking first.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from refc.diagnostics import make_unsupported
from refc.frontend import types
from refc.frontend.alignment import list_hash_lines
from refc.frontend.binder import FUNCTION_NAMES
from refc.lowering.c_text import settle, write_block, write_under
from refc.lowering.context import Context, Temporary
from refc.lowering.frame import Frame
from refc.tree import Array, Construct, Leaf, Pointer, Record, Symbol, Token, Type, make_tag_key

_HASH_WORD = re.compile(r"#\s*(\w*)")
_CHANGING_MACROS = ("define", "undef", "include")


@dataclass(frozen=True)
class Slot:
    address: str  # Spelled for the enclosing function.
    copied: str | None = None  # The lvalue, if a task takes a copy of it.


class OutlinedFrame(Frame):
    def __init__(
        self,
        leaf: Leaf,
        outer: Context,
        thread: str,
        is_copied: Callable[[Symbol], bool] = lambda _: False,
    ):
        super().__init__(outer.output, thread)
        self._construct, self._outer, self._is_copied = leaf.construct, outer, is_copied
        self.name = outer.output.name_region(leaf)
        self.expand = outer.frame.expand or not _may_move(leaf.construct)
        self.context = outer.enter(self)
        self.slots: list[Slot] = []
        self._slot_numbers: dict[Symbol, int] = {}
        self._names: dict[Symbol, str] = {}
        self._prologue: list[tuple[int, str]] = []  # By source position: a valid order.
        self._lengths: dict[object, Callable[[], str]] = {}
        self._anonymous: dict[Record, str] = {}
        self._repeated: set[Record] = set()

    # What its caller needs

    def pass_address(self, address: str) -> str:
        """Spell, inside, an address that is computed outside."""
        self.slots.append(Slot(f"(void *){address}"))
        return f"__shared[{len(self.slots) - 1}]"

    def pass_variable(self, symbol: Symbol) -> str:
        """Spell, inside, the object that a variable is for the thread that meets the construct."""
        pointer = self.context.declare_like(symbol, "", pointer=True)
        return f"(*({pointer}){self.pass_address(f'&{self._outer.access(symbol)}')})"

    def find_slot(self, symbol: Symbol) -> int | None:
        return self._slot_numbers.get(symbol)

    def define(self, header: str, *body: str, start: str = "", end: str = "") -> None:
        """Write the function. Nothing may be spelled in its context afterwards."""
        prologue = [text for _, text in sorted(self._prologue, key=lambda entry: entry[0])]
        statements = [write_block(*body)] if prologue else body
        self.output.top.append(f"{header};")
        self.output.outlined.append(settle(write_under(header, start, prologue, statements, end)))

    def salvage(self) -> str:
        """Print the `#` lines that must stay where the region was, with the branches they skip."""
        body = self._construct.body
        assert body
        if self.expand == self._outer.frame.expand:
            return ""
        gaps = (token.before for token in body.tokens[body.first + 1 : body.last + 1])
        return "".join(f"\n{gap.strip()}\n" for gap in gaps if list_hash_lines(gap))

    # Names

    def rebinds(self, symbol: Symbol) -> bool:
        return self._outer.rebinds(symbol) or self._is_copied(symbol)

    def resolve(self, symbol: Symbol) -> str:
        if symbol not in self._names:
            if self._is_own(symbol) or not (symbol.is_local or self.rebinds(symbol)):
                return symbol.name
            self._take(symbol)
        name = self._names[symbol]
        return f"(*{name})" if symbol.kind == "variable" else name

    def spell(self, token: Token) -> str:
        if token.value in FUNCTION_NAMES:
            return f'"{self._construct.function_name}"'
        if token.declares and token.symbol and token.symbol.kind in ("tag", "enumerator"):
            return self.resolve(token.symbol)
        return token.value

    def spell_length(self, array: Array) -> str:
        if array.identity not in self._lengths:
            return super().spell_length(array)
        return f"(size_t){self.pass_address(self._lengths[array.identity]())}"

    def spell_record(self, record: Record) -> str:
        if record.tag or not record.symbol.is_local or self._is_own(record.symbol):
            return super().spell_record(record)
        self._repeat_record(record)
        for member in record.enclosing.fields if record.enclosing else ():
            type, path = member.type, member.name
            while element := types.find_element(type):
                type, path = element, f"{path}[0]"
            if record.enclosing and member.name and types.strip(type) is record:
                return f"__typeof__((({self.spell_record(record.enclosing)} *)0)->{path})"
        return self._anonymous.get(record) or super().spell_record(record)

    def _is_own(self, symbol: Symbol) -> bool:
        if isinstance(symbol, Temporary):
            return symbol.frame is self
        return symbol.is_local and (symbol.position < 0 or self._construct.declares(symbol))

    def _take(self, symbol: Symbol) -> None:
        key = make_tag_key(symbol.name) if symbol.kind == "tag" else symbol.name
        keeps_name = isinstance(symbol, Temporary) or self._construct.find_symbol(key) is symbol
        if symbol.kind == "tag" and self.output.unit.scope.find(key):  # Tags are declared first.
            keeps_name = False
        name = (
            symbol.name
            if keeps_name or symbol.kind == "function"
            else self.output.make_name(symbol.name)
        )
        self._names[symbol] = name
        declare = self.context.declare
        if isinstance(symbol.type, Record) and symbol.kind in ("tag", "enumerator"):
            if symbol.kind == "tag" and symbol.type.keyword != "enum":
                self._prologue.append((-2, f"{symbol.type.keyword} {name};"))
            self._repeat_record(symbol.type)
            return
        if symbol.kind == "typedef":
            self._offer_lengths(symbol.type, lambda: f"(*({self._outer.locate(symbol)} *)0)")
            text = f"typedef {declare(symbol.type, name)};"
        elif symbol.kind == "function":
            text = f"extern {declare(symbol.type, name)};"
        else:
            slot = self._give_slot(symbol)
            text = f"{declare(Pointer(symbol.type), name)} = __shared[{slot}];"
        position = self._construct.node.first if isinstance(symbol, Temporary) else symbol.position
        self._prologue.append((position, text))

    def _give_slot(self, symbol: Symbol) -> int:
        if symbol.is_thread_local:
            message = f"'{symbol.name}' is thread-local, and declared in the enclosing function"
            raise make_unsupported("thread-local", message, self._construct.token)
        lvalue = self._outer.locate(symbol)
        self._offer_lengths(symbol.type, lambda: lvalue)
        self._slot_numbers[symbol] = len(self.slots)
        self.slots.append(Slot(f"(void *)&{lvalue}", lvalue if self._is_copied(symbol) else None))
        return self._slot_numbers[symbol]

    def _offer_lengths(self, type: Type, spell_object: Callable[[], str]) -> None:
        """Note how to spell each array length in a type, by `sizeof`.

        The expression that gave a length may have changed since.
        """

        def spell_length() -> str:
            array = spell_object()
            return f"(sizeof {array}[0] ? sizeof {array} / sizeof {array}[0] : 0)"

        plain = types.strip(type)
        if isinstance(plain, Array):
            self._lengths.setdefault(plain.identity, spell_length)
        if element := types.find_element(plain):
            self._offer_lengths(element, lambda: f"{spell_object()}[0]")

    def _repeat_record(self, record: Record) -> None:
        while record.enclosing:
            record = record.enclosing
        definition = record.definition
        if (
            not definition
            or record in self._repeated
            or definition.first > self._construct.node.first
        ):
            return
        self._repeated.add(record)
        self._anonymous[record] = name = self.output.make_name("type")
        self._prologue.append(
            (definition.last, f"typedef {self.context.spell(definition)} {name};")
        )


def _list_hash_words(tokens: list[Token]) -> Iterator[str]:
    for line in (line for token in tokens for line in list_hash_lines(token.before)):
        found = _HASH_WORD.match(line)
        yield found[1] if found else ""


def _may_move(construct: Construct) -> bool:
    """Whether the region's text would mean the same after the end of its function."""
    body, function = construct.body, construct.function
    assert body and function and function.definition
    tokens = list(body.tokens[body.first + 1 : function.definition.last + 1])
    if any(word in _CHANGING_MACROS for word in _list_hash_words(tokens)):
        return False
    depth = 0
    for word in _list_hash_words(tokens[: body.last - body.first]):
        if not depth and word.startswith(("el", "endif")):
            return False
        if word.startswith("if"):
            depth += 1
        elif word == "endif":
            depth -= 1
    return not depth
