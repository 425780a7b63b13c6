"""Turn addresses in an executable into source lines, with binutils."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from layers import process

LINE_TABLES = "-gdwarf-4"  # Older binutils misread Clang's DWARF 5.

_PLACE = re.compile(r"(/.*):([1-9]\d*)")


class Line(Struct, frozen=True):
    file: str
    number: int


def find_lines(executable: Path, addresses: Iterable[int]) -> dict[int, Line]:
    """The lines of those addresses that its debug information covers."""
    wanted = sorted(set(addresses) - {0})
    if not wanted:
        return {}
    ran = process.run(["addr2line", "-e", executable, *map(hex, wanted)], timeout=60)
    places = zip(wanted, map(_PLACE.match, ran.out.splitlines()), strict=False)
    return {address: Line(found[1], int(found[2])) for address, found in places if found}
