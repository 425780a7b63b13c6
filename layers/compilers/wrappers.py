"""Tell a compiler's own driver from something that runs it, whose files can't be known."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

_DRIVER = re.compile(r"\b(?:x?gcc|cc|clang)\b|[cg]\+\+|gfortran")


def is_wrapper(program: str | Path, arguments: Sequence[str]) -> bool:
    """Whether a command is a script, or a program that is given another, as in `nice gcc`."""
    if arguments and not arguments[0].startswith("-"):
        return True
    if arguments and not _DRIVER.search(Path(program).name):  # As in `bash -e script`.
        return True
    return not is_binary(program)


def is_binary(program: str | Path) -> bool:
    try:
        with Path(program).open("rb") as stream:
            return stream.read(4) == b"\x7fELF"
    except OSError:
        return False
