"""Markdown for a pull request: the summary first, and no more than a comment can hold."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

import click

from layers.reports.document import Item, Section
from layers.reports.text import escape_controls, format_finding

MAX_CHARACTERS = 60_000  # GitHub refuses a comment of more than 65,536.

_MAX_ITEM_CHARACTERS = 6_000
_PLAIN = re.compile(r"(?:[A-Za-z0-9µ ,;%=()+/'-]|[.:](?![A-Za-z])|(?<=[a-z])_(?=[a-z]))*")


def render(sections: Sequence[Section]) -> str:
    blocks = [block for section in sections for block in _summarise(section)]
    room = MAX_CHARACTERS - sum(map(len, blocks))
    groups = (group for section in sections for group in section.groups)
    shown = [(g.name, item) for g in groups for item in g.items if _is_shown(item)]
    shown.sort(key=lambda pair: not pair[1].is_failure)
    for index, (group, item) in enumerate(shown):
        block = _describe(group, item)
        room -= len(block) + 2
        if room < 0:
            blocks.append(f"{len(shown) - index} more are in the HTML and JSON reports.")
            break
        blocks.append(block)
    return "\n\n".join(blocks) + "\n"


def fence(text: str, language: str = "") -> str:
    """Make a block of code that no backticks in the text can end."""
    ticks = "`" * max(3, _count_backticks(text) + 1)
    return f"{ticks}{language}\n{text.rstrip()}\n{ticks}"


def _is_shown(item: Item) -> bool:
    return item.is_failure or item.explanation is not None


def _summarise(section: Section) -> Iterator[str]:
    yield f"## {_quote(section.title)}"
    yield f"**{_quote(section.headline)}**"
    yield from (f"> Warning: {_quote(warning)}" for warning in section.warnings)
    if section.ladder:
        rungs = [(group.name, group.status, group.summary) for group in section.ladder]
        yield _tabulate(("layer", "status", "cases"), rungs)
    if section.table:
        yield _tabulate(section.table.header, section.table.rows)
    if section.facts:
        yield "\n".join(f"- {_quote(name)}: {_quote(value)}" for name, value in section.facts)


def _tabulate(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    cells = [[_quote(cell).replace("|", r"\|") for cell in row] for row in (header, *rows)]
    cells.insert(1, ["---"] * len(header))
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _describe(group: str, item: Item) -> str:
    lines = [item.explanation] if item.explanation else []
    lines += (f"{check.state:<7} {check.name}: {check.detail}" for check in item.checks)
    lines += item.details
    lines += (click.unstyle(line) for finding in item.findings for line in format_finding(finding))
    lines += (f"note: {note}" for note in item.notes)
    text = "\n".join(lines)[:_MAX_ITEM_CHARACTERS]
    text = escape_controls(f"{text}\nreplay: {item.replay}" if item.replay else text)
    title = f"### {_quote(group)}, {_quote(item.name[:300])}: {_quote(item.outcome)}"
    return f"{title}\n\n{fence(text, 'text')}" if text else title


def _quote(text: str) -> str:
    """Use a code span for all but plain words: only there are links, mentions and tags inert."""
    text = " ".join(escape_controls(text).split())
    if _PLAIN.fullmatch(text) and not re.match(r"[+-]|\d+[.)](?!\d)", text):
        return text
    ticks = "`" * (_count_backticks(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _count_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
