"""The cases that a compiler has passed: the user's `known-passes.toml`.

An unsupported case fails no run, so a compiler could give up a case unseen. The cache notices that
on one machine. This file is committed, and so notices it in a fresh checkout too.
"""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from layers.config import KNOWN_PASSES_FILE
from layers.files import escape_stray_bytes, locked, read_toml, write_atomically
from layers.run.known_file import LayerName

_HEAD = """# Written by `layers run --accept-failures`. A listed case may not become unsupported.
version = 1
"""


class _PassesFile(Struct, forbid_unknown_fields=True):
    version: int = 1
    passes: dict[str, dict[LayerName, list[str]]] = {}  # The ids, by compiler and layer.


class KnownPasses:
    """The passes of one compiler, and those that `--accept-failures` adds."""

    def __init__(self, root: Path, compiler: str):
        self._path = root / KNOWN_PASSES_FILE
        self._compiler = escape_stray_bytes(compiler)
        self._accepted: dict[str, set[str]] = defaultdict(set)

    def includes(self, layer: str, case_id: str) -> bool:
        return case_id in self._listed.get(layer, ())

    def accept(self, layer: str, case_id: str) -> None:
        if not self.includes(layer, case_id):
            self._accepted[layer].add(case_id)

    def forget_accepted(self) -> None:
        self._accepted.clear()

    def save(self) -> list[str]:
        """Add to the file as it is now, since shards may share it. Return what to tell the user."""
        if not self._accepted:
            return []
        with locked(self._path.parent):
            passes = self._read()
            own = passes.setdefault(self._compiler, {})
            for layer, ids in self._accepted.items():
                own[layer] = ids.union(own.get(layer, ()))
            write_atomically(self._path, _format(passes))
        return [f"{self._path}: {sum(map(len, self._accepted.values()))} added"]

    @cached_property
    def _listed(self) -> dict[str, set[str]]:
        return self._read().get(self._compiler, {})

    def _read(self) -> dict[str, dict[str, set[str]]]:
        passes = read_toml(self._path, _PassesFile).passes if self._path.exists() else {}
        return {
            compiler: {layer: set(ids) for layer, ids in layers.items()}
            for compiler, layers in passes.items()
        }


def _format(passes: dict[str, dict[str, set[str]]]) -> str:
    """Sort the ids, and give each its own line, so that branches merge well."""
    from tomlkit import string

    lines = [_HEAD]
    for compiler, layers in sorted(passes.items()):
        lines.append(f"[passes.{string(compiler).as_string()}]")
        for layer, ids in sorted(layers.items()):
            items = (f"    {string(case_id).as_string()}," for case_id in sorted(ids))
            lines += [f"{layer} = [", *items, "]"]
        lines.append("")
    return "\n".join(lines)
