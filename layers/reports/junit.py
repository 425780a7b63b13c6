"""JUnit XML, for a CI server."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import click

from layers.reports.document import Group, Item, Section
from layers.reports.text import escape_controls, format_finding

_TAGS = {"failed": "failure", "error": "error", "skipped": "skipped"}
_COUNTERS = {"failed": "failures", "error": "errors", "skipped": "skipped"}


def render(sections: Sequence[Section]) -> bytes:
    root = Element("testsuites", name="layers")
    everything: list[Item] = []
    for group in (group for section in sections for group in section.groups):
        items = _list_items(group)
        suite = SubElement(root, "testsuite", _count(items), name=_clean(group.name))
        suite.set("time", f"{group.seconds:.3f}")
        suite.extend(_convert(group, item) for item in items)
        everything += items
    root.attrib.update(_count(everything))
    indent(root)
    document: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return document + b"\n"


def _list_items(group: Group) -> list[Item]:
    """List a group's items, and one for the group itself if need be.

    A layer that was blocked, or failed with no failing case, must not look like a pass.
    """
    items = list(group.items)
    if group.state != "passed" and not any(item.is_failure for item in items):
        items.append(Item("(the layer)", group.state, group.status, notes=[group.summary]))
    return items


def _count(items: Sequence[Item]) -> dict[str, str]:
    states: Counter[str] = Counter(item.state for item in items)
    counts = {name: str(states[state]) for state, name in _COUNTERS.items()}
    return {"tests": str(len(items)), **counts}


def _convert(group: Group, item: Item) -> Element:
    case = Element("testcase", classname=_clean(group.name), name=_clean(item.name))
    case.set("time", f"{item.seconds or 0:.4f}")
    lines = [item.explanation or "", *item.notes]
    lines += (click.unstyle(line) for finding in item.findings for line in format_finding(finding))
    lines += [f"replay: {item.replay}"] if item.replay else []
    text = _clean("\n".join(filter(None, lines)))
    if item.state in _TAGS:
        first = item.findings[0] if item.findings and item.is_failure else None
        message = first.message if first else "; ".join(filter(None, [item.outcome, *item.notes]))
        child = SubElement(case, _TAGS[item.state], message=_clean(message))
        if item.is_failure:
            child.set("type", _clean(first.code if first else item.outcome))
        child.text = text
    elif text:
        SubElement(case, "system-out").text = text
    return case


def _clean(text: str) -> str:
    """Escape control characters, U+FFFE and U+FFFF, which XML can't hold even as references."""
    return re.sub("[\ufffe\uffff]", "\ufffd", escape_controls(text))
