"""The kinds of source tree that `layers init` knows, one module each.

A kind is a function that takes the tree's root, and returns a `Draft` of its `layers.toml`, or None
if the tree is not of that kind. To add one, list it in `KINDS`.
"""

from __future__ import annotations

from typing import Any

from msgspec import Struct

# The first kind that knows a tree describes it.
KINDS = (
    "layers.cases.trees.rex:draft_config",
    "layers.cases.trees.compile_commands:draft_config",
    "layers.cases.trees.plain:draft_config",
)


class SuiteDraft(Struct, frozen=True):
    comment: str  # Written above the table, for the person who will edit it.
    settings: dict[str, Any]  # The keys of a `[[suite]]`, with paths relative to the root.


class Draft(Struct, frozen=True):
    """A configuration that is yet to be written."""

    tree: str  # Completes "This is", as in "a REX checkout".
    suites: tuple[SuiteDraft, ...]
    compiler: str | None = None  # The default one.
    compilers: dict[str, dict[str, Any]] = {}
    timeout: float | None = None
    advice: tuple[str, ...] = ()  # What the user still has to do, or should know.
