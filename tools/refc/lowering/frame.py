"""Spell names as a function of the host file sees them."""

from __future__ import annotations

from refc.lowering.c_text import spell_call
from refc.lowering.output import Output
from refc.tree import Array, Record, Symbol, Token

LOCATION = "&rex_location"
ANY_THREAD = "rex_thread()"  # It asks libomp, so it serves in any function.


class Unnameable(Exception):
    """A type can't be written in this frame."""


class Frame:
    """A function of the program's own. `host.outlines` extends it for those that regions become."""

    def __init__(self, output: Output, thread: str = ANY_THREAD):
        self.output = output
        self.thread = thread  # The global thread number, as the function has it at hand.
        self.expand = False  # Whether to expand all macros, and leave out `#` lines and branches.

    def resolve(self, symbol: Symbol) -> str:
        """Spell a use of a variable, function, typedef, enumerator or tag that is not rebound."""
        return symbol.name

    def select_copy(self, symbol: Symbol, lvalue: str) -> str:
        """Spell this thread's copy of the declared object `lvalue`, if it is threadprivate."""
        if not symbol.threadprivate or symbol.is_thread_local:
            return lvalue
        cache = f"__rex_copies_{symbol.name}_{max(symbol.position, 0)}"
        self.output.declare_once(f"static void **{cache};")
        arguments = (LOCATION, self.thread, f"(void *)&{lvalue}", f"sizeof {lvalue}", f"&{cache}")
        return f"(*(__typeof__({lvalue}) *){spell_call('__kmpc_threadprivate_cached', *arguments)})"

    def rebinds(self, symbol: Symbol) -> bool:
        """Whether a file-scope variable's name stands for something else here."""
        return False

    def spell(self, token: Token) -> str:
        """Spell a token that is no use of a symbol: a keyword, a literal, a declared name."""
        return token.value

    def spell_length(self, array: Array) -> str:
        """Spell the length of an array that only the program knows."""
        raise Unnameable

    def spell_record(self, record: Record) -> str:
        if record.tag:
            return f"{record.keyword} {self.resolve(record.symbol)}"
        if record.alias:
            return record.alias
        raise Unnameable
