"""Find the comments and conditional branches of unpreprocessed C."""

from __future__ import annotations

import re

from msgspec import Struct

from layers.evidence.offload import Branch, Comment
from layers.programs.c_lexemes import LITERAL

_TOKEN = re.compile(
    r"(?P<comment>//(?:\\\n|[^\n])*|/\*.*?\*/)|(?P<splice>\\\n)|(?P<newline>\n)"
    rf"|{LITERAL}|\w+|\S",
    re.S,
)


class Outline(Struct, frozen=True):
    comments: tuple[Comment, ...]
    branches: tuple[Branch, ...]


class _OpenBranch(Struct):
    condition: str
    line: int
    first_token: int
    has_code: bool = False


def read_outline(text: str) -> Outline:
    comments: list[Comment] = []
    branches: list[Branch] = []
    tokens: list[str] = []
    opened: list[_OpenBranch] = []
    line = first_line = 1
    start = 0  # The first token of the logical line.
    for match in _TOKEN.finditer(text + "\n"):
        if match.lastgroup == "comment":
            in_pragma = tokens[start : start + 2] == ["#", "pragma"]
            comments.append(Comment(_normalise(match[0]), line, in_pragma))
        elif match.lastgroup == "newline":
            _end_line(tokens, start, (first_line, line), opened, branches)
            start, first_line = len(tokens), line + 1
        elif not match.lastgroup:
            tokens.append(match[0])
        line += match[0].count("\n")
    return Outline(tuple(comments), tuple(sorted(branches, key=lambda branch: branch.line)))


def _end_line(
    tokens: list[str],
    start: int,
    lines: tuple[int, int],
    opened: list[_OpenBranch],
    branches: list[Branch],
) -> None:
    words = tokens[start:]
    directive = words[1] if len(words) > 1 and words[0] == "#" else None
    earlier = ""
    if directive and directive.startswith(("el", "endif")) and opened:
        ended = opened.pop()
        body = tuple(tokens[ended.first_token : start])
        branches.append(Branch(ended.condition, body, ended.line, lines[0], ended.has_code))
        earlier = f"{ended.condition} "
    if directive and directive.startswith(("if", "el")):
        opened.append(_OpenBranch(f"{earlier}#{' '.join(words[1:])}", lines[1], len(tokens)))
    elif words and (words[0] != "#" or words[1:3] == ["pragma", "omp"]):
        for branch in opened:
            branch.has_code = True


def _normalise(comment: str) -> str:
    body = comment[2:] if comment.startswith("//") else comment[2:-2]
    return " ".join(body.split())
