"""Spell calls of libomp. `runtime/rex_libomp.h` declares them."""

from __future__ import annotations

from refc.lowering.c_text import Code, join_lines, spell_call
from refc.lowering.context import Context
from refc.lowering.frame import LOCATION


def ask(context: Context, name: str, *arguments: object) -> str:
    """Call an entry point that takes the location and the thread first."""
    return spell_call(f"__kmpc_{name}", LOCATION, context.frame.thread, *arguments)


def tell(context: Context, name: str, *arguments: object) -> str:
    return f"{ask(context, name, *arguments)};"


def enclose(context: Context, name: str, body: Code, *arguments: object) -> str:
    """Put code between an entry point and its `end_` partner."""
    return join_lines(
        tell(context, name, *arguments), body, tell(context, f"end_{name}", *arguments)
    )


def hold_lock(context: Context, lock: str, body: Code) -> str:
    """Run code under a named lock. That is a weak symbol, so that all files share it."""
    context.output.declare_once(f"rex_lock __rex_{lock} __attribute__((weak));")
    return enclose(context, "critical", body, f"&__rex_{lock}")
