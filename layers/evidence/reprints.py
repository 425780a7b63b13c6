"""Evidence for the parser layer."""

from __future__ import annotations

from msgspec import Struct


class Reprint(Struct, frozen=True):
    """A directive that the compiler accepted, as it printed it again."""

    # With sentinels, outermost first. Several if the compiler splits a combined construct.
    lines: tuple[str, ...]
    file: str | None = None
    line: int | None = None
    # Why the text is absent or partial through no fault of the compiler: GCC dumps no
    # declarative directive, for one. The verdict repeats it as a note.
    limit: str | None = None
