"""Show a run as it goes: progress, failures, then one line a layer."""

from __future__ import annotations

import os
import sys
import time
from collections import Counter
from collections.abc import Sequence

import click

from layers.reports.progress import Observer
from layers.reports.text import (
    describe_group,
    escape_controls,
    format_case,
    format_count,
    format_layer,
    list_some,
)
from layers.results import CaseResult, FailureGroup, LayerResult, Outcome, RunResult

MAX_FAILURES_UNGROUPED = 5
MAX_GROUPS_SHOWN = 20
SLOW_SECONDS = 5.0
MAX_NOTES_SHOWN = 5

_REDRAW_SECONDS = 0.08
_LOG_SECONDS = 5.0  # In a pipe, progress is a line this often.
_BAR_WIDTH = 24


def echo(text: str = "") -> None:
    click.echo(text, color=False if os.environ.get("NO_COLOR") else None)


class TerminalReport(Observer):
    """Follows a run on stdout.

    Progress is drawn by hand: a library's refresh thread is unsafe beside forked workers.
    """

    def __init__(self, *, verbose: bool = False):
        self._verbose = verbose
        self._live = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
        self._messages: list[str] = []
        self._layer = ""
        self._total = self._done = self._failed = 0
        self._slow = ""
        self._drawn_at = time.monotonic()

    def __enter__(self) -> TerminalReport:
        return self

    def __exit__(self, *_error: object) -> None:
        self.erase_progress()

    def start_layer(self, name: str, total: int) -> None:
        self._layer, self._total, self._done, self._failed = name, total, 0, 0
        self._slow = ""
        if self._live:
            self._draw()

    def finish_case(self, result: CaseResult | None) -> None:
        self._done += 1
        self._failed += bool(result and result.outcome.gates)
        self._draw_now_and_then()

    def wait_for(self, subject: str, seconds: float) -> None:
        is_slow = seconds >= SLOW_SECONDS
        self._slow = f"; {escape_controls(subject)} has run for {seconds:.0f} s" if is_slow else ""
        self._draw_now_and_then()

    def finish_layer(self, result: LayerResult, groups: Sequence[FailureGroup]) -> None:
        self.erase_progress()
        cases = {case.id: case for case in result.cases}
        shown = [
            case
            for case in result.cases
            if case.outcome.gates or (self._verbose and (case.findings or case.notes))
        ]
        is_whole = self._verbose or len(shown) <= MAX_FAILURES_UNGROUPED
        for case in shown if is_whole else ():
            echo("\n".join(format_case(result.name, case)) + "\n")
        for group in groups if self._verbose else groups[:MAX_GROUPS_SHOWN]:
            others = [name for name in group.cases if name != group.smallest]
            if others:
                echo(click.style(describe_group(group), bold=True))
            if not is_whole:
                echo("\n".join(format_case(result.name, cases[group.smallest])))
                echo(f"  and likewise: {list_some(others)}\n" if others else "")
            elif others:
                echo(f"  the smallest: {escape_controls(group.smallest)}\n")
        if not self._verbose and (hidden := groups[MAX_GROUPS_SHOWN:]):
            count = sum(len(group.cases) for group in hidden)
            echo(f"{count} more {result.name} failures: see -v\n")

    def inform(self, message: str) -> None:
        self._messages.append(escape_controls(message))

    def finish_run(self, result: RunResult) -> None:
        for group in result.known_groups:
            names = [group.smallest, *(name for name in group.cases if name != group.smallest)]
            echo(click.style(f"known in {group.layer}, {describe_group(group)}", bold=True))
            echo("\n".join(f"  {escape_controls(name)}" for name in names))
        if not self._verbose:
            for layer in result.layers:
                self._show_notes(layer)
        cases = [(layer.name, case) for layer in result.layers for case in layer.cases]
        slow = sorted(
            (p for p in cases if p[1].seconds >= SLOW_SECONDS), key=lambda p: -p[1].seconds
        )
        if slow:
            times = [f"{case.id} ({name}, {case.seconds:.0f} s)" for name, case in slow]
            echo(f"slow: {list_some(times)}")
        if changed := list(dict.fromkeys(case.id for _, case in cases if case.output_changed)):
            count = format_count(len(changed), "case")
            echo(f"the compiler's output changed in {count}: {list_some(changed)}")
            echo("  `layers diff`, with the same paths and compiler, shows how")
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

    def _draw_now_and_then(self) -> None:
        if time.monotonic() - self._drawn_at > (_REDRAW_SECONDS if self._live else _LOG_SECONDS):
            self._draw()

    def _draw(self) -> None:
        self._drawn_at = time.monotonic()
        failed = f", {self._failed} failed" if self._failed else ""
        state = f"{self._done}/{self._total}{failed}{self._slow}"
        if self._live:
            bar = ("#" * (_BAR_WIDTH * self._done // self._total)).ljust(_BAR_WIDTH, ".")
            line = f"{self._layer:<9} [{bar}] {state}"
            # A line that wraps can't be erased.
            click.echo(f"\r\x1b[K{line[: (os.get_terminal_size().columns or 80) - 1]}", nl=False)
        else:
            echo(f"running {self._layer}: {state}")
