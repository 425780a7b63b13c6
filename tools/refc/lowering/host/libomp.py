"""Spell calls of libomp. `runtime/rex_libomp.h` declares them."""

from __future__ import annotations

from refc.lowering.code import Code, call, lines
from refc.lowering.context import Context
from refc.tree import Leaf

LOCATION = "&rex_location"
THREAD = "thread"  # The key of a note: the global thread number, as a function has it at hand.


def spell_thread(context: Context) -> str:
    return str(context.notes.get(THREAD, "rex_thread()"))


def ask(context: Context, name: str, *arguments: object) -> str:
    """Call an entry point that takes the location and the thread first."""
    return call(f"__kmpc_{name}", LOCATION, spell_thread(context), *arguments)


def tell(context: Context, name: str, *arguments: object) -> str:
    return f"{ask(context, name, *arguments)};"


def enclose(context: Context, name: str, body: Code, *arguments: object) -> str:
    """Put code between an entry point and its `end_` partner."""
    return lines(tell(context, name, *arguments), body, tell(context, f"end_{name}", *arguments))


def under_lock(context: Context, lock: str, body: Code) -> str:
    """Locks are weak symbols, so that all files share the lock of a name."""
    context.output.declare_once(f"rex_lock __rex_{lock} __attribute__((weak));")
    return enclose(context, "critical", body, f"&__rex_{lock}")


def spell_clause(leaf: Leaf, name: str, context: Context) -> str | None:
    """The expression of a clause, if the leaf has it."""
    clause = leaf.find(name)
    return context.expression(leaf, clause.expression) if clause and clause.expression else None
