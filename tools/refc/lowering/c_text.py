"""Write small pieces of C for the host file.

The user's text must not be indented again: a comment or a continued string would change. So
generated lines are parted by `BREAK`, which no source holds, until `settle` makes them newlines.
"""

from __future__ import annotations

from collections.abc import Iterable

BREAK = "\0"

Code = str | Iterable[str]


def join_lines(*pieces: Code) -> str:
    """Join pieces, one a line, and leave out empty ones."""
    flat = (line for piece in pieces for line in ([piece] if isinstance(piece, str) else piece))
    return BREAK.join(filter(None, flat))


def write_block(*pieces: Code) -> str:
    inside = f"{BREAK}{join_lines(*pieces)}".replace(BREAK, f"{BREAK}  ")
    return f"{{{inside}{BREAK}}}"


def write_under(header: str, *pieces: Code) -> str:
    """Write a block under the header of an `if`, a loop or a function."""
    return f"{header} {write_block(*pieces)}"


def write_if(condition: str, *pieces: Code) -> str:
    """Write an `if`, or nothing if its body is empty."""
    body = join_lines(*pieces)
    return write_under(f"if ({condition})", body) if body else ""


def spell_call(function: str, *arguments: object) -> str:
    return f"{function}({', '.join(map(str, arguments))})"


def write_call(function: str, *arguments: object) -> str:
    return f"{spell_call(function, *arguments)};"


def copy_bytes(target: str, source: str) -> str:
    """Assign one lvalue to another, whether or not they are arrays."""
    return write_call(
        "__builtin_memcpy", f"(void *)&{target}", f"(void *)&{source}", f"sizeof {target}"
    )


def settle(text: str, indentation: str = "") -> str:
    return text.replace(BREAK, f"\n{indentation}")
