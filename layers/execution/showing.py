"""How a fault shows when a program is run."""

from __future__ import annotations

from pathlib import Path

from msgspec import Struct

from layers.execution.outputs import Mode
from layers.process import Completed


class Showing(Struct, frozen=True, kw_only=True):
    """The run that shows a fault, and what a right build does under the same conditions."""

    channel: str  # `stdout`, `stderr`, `files`, or `ending` for a crash, a hang or a wrong status.
    threads: int
    largest_team: int
    arguments: tuple[str, ...]
    env: dict[str, str | None]  # The case's own.
    stdin: bytes
    inputs: dict[str, Path]
    mode: Mode
    expected: str | None  # The text of `X.expected`.
    found: Completed
    right: tuple[Completed, ...] = ()  # Several runs, which show what varies by itself.
    agreeing: tuple[str, ...] = ()  # The builds that give the right answer.
    is_flaky: bool = False
    needs_maps: bool = False  # No right build has a device, so none can vouch for a changed map.
