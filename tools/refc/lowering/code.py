"""Small pieces of generated C.

The user's text must not be indented again: a comment or a continued string would change. So
generated lines are parted by `BREAK`, which no source holds, until `settle` makes them newlines.
"""

from __future__ import annotations

from collections.abc import Iterable

BREAK = "\0"

Code = str | Iterable[str]


def lines(*pieces: Code) -> str:
    """One piece a line. Empty ones are left out."""
    flat = (line for piece in pieces for line in ([piece] if isinstance(piece, str) else piece))
    return BREAK.join(filter(None, flat))


def block(*pieces: Code) -> str:
    inside = f"{BREAK}{lines(*pieces)}".replace(BREAK, f"{BREAK}  ")
    return f"{{{inside}{BREAK}}}"


def under(header: str, *pieces: Code) -> str:
    """`if (…) {…}`, a loop or a function."""
    return f"{header} {block(*pieces)}"


def when(condition: str, *pieces: Code) -> str:
    """An `if` that is left out when it would be empty."""
    body = lines(*pieces)
    return under(f"if ({condition})", body) if body else ""


def call(function: str, *arguments: object) -> str:
    return f"{function}({', '.join(map(str, arguments))})"


def run(function: str, *arguments: object) -> str:
    return f"{call(function, *arguments)};"


def copy_bytes(target: str, source: str) -> str:
    """Assign one lvalue to another, whether or not they are arrays."""
    return run("__builtin_memcpy", f"(void *)&{target}", f"(void *)&{source}", f"sizeof {target}")


def settle(text: str, indentation: str = "") -> str:
    return text.replace(BREAK, f"\n{indentation}")
