"""Parse Clang's text `-ast-dump`. The JSON dump won't do: it omits the kinds of clauses."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct

from layers.compilers.clang.flat_text import FILE_NAME

_NODE = re.compile(r"([| `]*)-(?:\w+: )?(\S+)(?: (0x\w+))?(.*)")
# A location leaves out what it shares with the one printed before it.
_LOCATION = re.compile(rf"\b(?:(?:line|{FILE_NAME}):(\d+)|col):(\d+)")
_TOP_LEVEL = re.compile(r"\n[|`]-\w+ 0x([^'\n]*)")
_QUOTE = re.compile("['\"]")


class DumpNode(Struct):
    kind: str  # Clang's class: `ForStmt`.
    line: int  # Where it starts; 0 if nowhere.
    column: int
    text: str  # The rest of its line in the dump.
    children: list[DumpNode] = []
    address: str = ""

    def walk(self) -> Iterator[DumpNode]:
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node.children)


def parse_dump(dump: str, first_line: int) -> DumpNode:
    """Build the tree, without the top-level declarations that end before `first_line`.

    Clang prints the body of a region again for each level of capture. It is kept only once.
    """
    root = DumpNode("TranslationUnitDecl", 0, 0, "")
    path = [root]
    seen: set[str] = set()
    line = 0
    skip_below: int | None = None
    for text in dump[_find_start(dump, first_line) :].split("\n"):
        if not (match := _NODE.match(text)):
            continue
        indent, kind, address, rest = match.groups()
        start = column = 0
        for number, offset in _LOCATION.findall(_QUOTE.split(rest, 1)[0]):
            line = int(number) if number else line
            start, column = (start, column) if start else (line, int(offset))
        depth = (len(indent) + 1) // 2
        if skip_below is not None and depth > skip_below:
            continue
        skip_below = None
        if kind.endswith(("Stmt", "Directive", "Decl", "Attr")) and address:
            if address in seen:
                skip_below = depth
                continue
            seen.add(address)
        del path[depth:]
        path[-1].children.append(DumpNode(kind, start, column, rest, address=address or ""))
        path.append(path[-1].children[-1])
    return root


def _find_start(dump: str, first_line: int) -> int:
    """Skip the headers' declarations, up to the last that starts with a line and ends before."""
    start = 0
    for match in _TOP_LEVEL.finditer(dump):
        locations = _LOCATION.findall(match[1])
        if any(number and int(number) >= first_line for number, _ in locations):
            break
        if locations and locations[0][0]:
            start = match.start()
    return start
