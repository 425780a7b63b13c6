"""Show a run as it goes: live progress on a terminal, failures, then one line a layer."""

from __future__ import annotations

import os
import sys
import time
from collections import Counter

import click

from layers.reports.progress import Observer
from layers.reports.text import escape_controls, format_case, format_layer
from layers.results import CaseResult, LayerResult, Outcome, RunResult

MAX_FAILURES_SHOWN = 20
MAX_NOTES_SHOWN = 5

_REDRAW_SECONDS = 0.08
_BAR_WIDTH = 24


def echo(text: str = "") -> None:
    click.echo(text, color=False if os.environ.get("NO_COLOR") else None)


class TerminalReport(Observer):
    """Progress is drawn by hand: a library's refresh thread is unsafe beside forked workers."""

    def __init__(self, verbose: bool = False):
        self._verbose = verbose
        self._live = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
        self._messages: list[str] = []
        self._layer = ""
        self._total = self._done = self._failed = 0
        self._drawn_at = 0.0

    def __enter__(self) -> TerminalReport:
        return self

    def __exit__(self, *_error: object) -> None:
        self.erase_progress()

    def start_layer(self, name: str, total: int) -> None:
        self._layer, self._total, self._done, self._failed = name, total, 0, 0
        self._draw()

    def finish_case(self, result: CaseResult | None) -> None:
        self._done += 1
        self._failed += bool(result and result.outcome.gates)
        if self._live and time.monotonic() - self._drawn_at > _REDRAW_SECONDS:
            self._draw()

    def finish_layer(self, result: LayerResult) -> None:
        self.erase_progress()
        shown = [
            case
            for case in result.cases
            if case.outcome.gates or (self._verbose and (case.findings or case.notes))
        ]
        for case in shown if self._verbose else shown[:MAX_FAILURES_SHOWN]:
            echo("\n".join(format_case(result.name, case)) + "\n")
        if not self._verbose and len(shown) > MAX_FAILURES_SHOWN:
            echo(f"{len(shown) - MAX_FAILURES_SHOWN} more {result.name} failures: see -v\n")

    def inform(self, message: str) -> None:
        self._messages.append(message)

    def finish_run(self, result: RunResult) -> None:
        if not self._verbose:
            for layer in result.layers:
                self._show_notes(layer)
        for line in (*self._messages, *map(format_layer, result.layers)):
            echo(line)

    def erase_progress(self) -> None:
        if self._live:
            click.echo("\r\x1b[K", nl=False)

    def _show_notes(self, layer: LayerResult) -> None:
        quiet = [c for c in layer.cases if c.outcome in (Outcome.PASSED, Outcome.UNSUPPORTED)]
        counts = Counter(note for case in quiet for note in case.notes)
        examples = {note: case.id for case in quiet for note in case.notes}
        # A remark on one shipped case is nothing that the user can act on.
        shown = [
            (note, count)
            for note, count in counts.most_common()
            if count > 1 or not examples[note].startswith(f"{layer.name}:")
        ][:MAX_NOTES_SHOWN]
        for note, count in shown:
            where = examples[note] if count == 1 else f"{count} cases"
            echo(click.style(escape_controls(f"note: {layer.name}, {where}: {note}"), dim=True))
        if hidden := len(counts) - len(shown):
            what = f"{hidden} more" if shown else f"{hidden} on shipped cases"
            echo(click.style(f"note: {layer.name}: {what}: see -v", dim=True))

    def _draw(self) -> None:
        if self._live:
            self._drawn_at = time.monotonic()
            bar = ("#" * (_BAR_WIDTH * self._done // self._total)).ljust(_BAR_WIDTH, ".")
            failed = f", {self._failed} failed" if self._failed else ""
            progress = f"{self._layer:<9} [{bar}] {self._done}/{self._total}{failed}"
            click.echo(f"\r\x1b[K{progress}", nl=False)
