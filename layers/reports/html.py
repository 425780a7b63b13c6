"""One self-contained page. It has no script, and its policy lets it load nothing."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from pathlib import Path

import jinja2

from layers import __version__
from layers.reports.document import Plot, Section
from layers.reports.text import escape_controls, locate, point_at

MAX_OPEN_FAILURES = 25

_DIFF_STYLES = {"+": "added", "-": "removed", "@": "hunk"}


def render(sections: Sequence[Section]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=_escape_controls,
    )
    environment.filters.update(
        locate=locate, point_at=point_at, style_lines=_style_lines, data_url=_embed
    )
    return environment.get_template("page.html").render(
        sections=sections, version=__version__, max_open=MAX_OPEN_FAILURES
    )


def _escape_controls(value: object) -> object:
    return escape_controls(value) if type(value) is str else value


def _style_lines(detail: str) -> list[tuple[str, str]]:
    lines = detail.splitlines()
    is_diff = any(line.startswith("@@") for line in lines)
    return [(_DIFF_STYLES.get(line[:1], "") if is_diff else "", line) for line in lines]


def _embed(plot: Plot) -> str:
    """Make a data URL of a plot. As an image, its ids and styles can't clash with another's."""
    from layers.reports.plots import save

    return "data:image/svg+xml;base64," + base64.b64encode(save(plot.draw(), "svg")).decode()
