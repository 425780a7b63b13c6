"""How a layer's cases fared in earlier runs. No verdict is ever taken from it."""

from __future__ import annotations

import zlib
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from layers.cases import Case, Program
from layers.compilers import Compiler
from layers.results import CaseResult, Outcome
from layers.run.cache import inputs
from layers.run.cache.digests import Digests
from layers.run.cache.store import RowStore, encode, hash_bytes

_MARK_BYTES = 6

Outputs = dict[str, bytes]


class _LastRuns(Struct, array_like=True):
    failed: set[str] = set()
    changed: set[str] = set()
    seconds: dict[str, float] = {}  # What judging each program in full last took.


class History:
    def __init__(
        self, store: RowStore, digests: Digests, compiler: Compiler, root: Path, layer: str
    ):
        self._store, self._digests = store, digests
        settings = replace(compiler.settings, helpers=None)  # An adapter may find these by itself.
        self._slot = hash_bytes(encode((settings, root, layer, "history")))
        # A build at another path is still the same compiler, if it has the same name.
        self._passes_slot = hash_bytes(encode((compiler.name, root, layer, "passes")))
        self._results: dict[Case, CaseResult] = {}
        self._changes: dict[bytes, bytes] = {}

    def has_failed(self, case: Case) -> bool:
        return case.id in self._record.failed

    def has_changed(self, case: Case) -> bool:
        return case.id in self._record.changed

    def estimate_seconds(self, case: Case) -> float | None:
        return self._record.seconds.get(case.id)

    def has_passed(self, case: Case) -> bool:
        """Whether the case has ever passed, with the files and settings that it has now."""
        return self._passes.get(case.id, b"")[:_MARK_BYTES] == self._mark(case)

    def load_change(self, case: Case) -> tuple[Outputs, Outputs] | None:
        """What the compiler wrote when the case last passed, and what it wrote after that."""
        row = self._store.read(self._slot + case.id.encode(), bytes)
        if not (row and self.has_changed(case)):
            return None
        return msgspec.msgpack.decode(zlib.decompress(row), type=tuple[Outputs, Outputs])

    def add(self, case: Case, result: CaseResult, change: bytes | None) -> None:
        self._results[case] = result
        if change:
            self._changes[self._slot + case.id.encode()] = encode(change)

    def save(self) -> None:
        """Merge into the rows as they are now, since shards may share them."""
        record = self._store.read(self._slot, _LastRuns) or _LastRuns()
        before = encode(record)
        passes = {}
        for case, result in self._results.items():
            record.failed.discard(case.id)
            if result.outcome.gates:
                record.failed.add(case.id)
            if result.cached:
                continue
            record.changed.discard(case.id)
            if result.output_changed:
                record.changed.add(case.id)
            if isinstance(case, Program) and not result.reused:
                record.seconds[case.id] = result.seconds
            if result.outcome is Outcome.PASSED:
                passes[case.id] = self._mark(case)
        rows = dict(self._changes)
        if (after := encode(record)) != before:
            rows[self._slot] = after
        if passes:
            rows[self._passes_slot] = encode(self._read_passes() | passes)
        if rows:
            self._store.write(rows)

    @cached_property
    def _record(self) -> _LastRuns:
        return self._store.read(self._slot, _LastRuns) or _LastRuns()

    @cached_property
    def _passes(self) -> dict[str, bytes]:
        return self._read_passes()

    def _read_passes(self) -> dict[str, bytes]:
        return self._store.read(self._passes_slot, dict[str, bytes]) or {}

    def _mark(self, case: Case) -> bytes:
        if not isinstance(case, Program):
            return bytes(_MARK_BYTES)  # A directive's id holds its text.
        files = self._digests.hash_files(inputs.list_case_files(case))
        return hash_bytes(encode(case), files)[:_MARK_BYTES]
