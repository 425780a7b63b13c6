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
from layers.results import DECLINED, CaseResult, Outcome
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
        self._settings = hash_bytes(encode(settings))[:_MARK_BYTES]
        self._results: dict[Case, CaseResult] = {}
        self._changes: dict[bytes, bytes] = {}

    def has_failed(self, case: Case) -> bool:
        return _name(case) in self._record.failed

    def has_changed(self, case: Case) -> bool:
        return _name(case) in self._record.changed

    def estimate_seconds(self, case: Case) -> float | None:
        return self._record.seconds.get(_name(case))

    def was_given_up(self, case: Case, reason: str) -> bool:
        """Whether this very case passed, before the compiler found it unsupported for `reason`.

        It is no loss of the compiler's if the user has since declared the feature to be lacking.
        """
        mark = self._passes.get(_name(case), b"")
        if mark[:_MARK_BYTES] != self._mark(case):
            return False
        return reason.startswith(DECLINED) or mark[_MARK_BYTES:] == self._settings

    def load_change(self, case: Case) -> tuple[Outputs, Outputs] | None:
        """What the compiler wrote when the case last passed, and what it wrote after that."""
        row = (
            self._store.read(self._slot + _name(case).encode(), bytes)
            if self.has_changed(case)
            else None
        )
        if not row:
            return None
        return msgspec.msgpack.decode(zlib.decompress(row), type=tuple[Outputs, Outputs])

    def add(self, case: Case, result: CaseResult, change: bytes | None) -> None:
        self._results[case] = result
        if change:
            self._changes[self._slot + _name(case).encode()] = encode(change)

    def save(self) -> None:
        """Merge into the rows as they are now, since shards may share them."""
        record = self._store.read(self._slot, _LastRuns) or _LastRuns()
        before = encode(record)
        passes = {}
        for case, result in self._results.items():
            name = _name(case)
            (record.failed.add if result.outcome.gates else record.failed.discard)(name)
            if result.cached:
                continue
            (record.changed.add if result.output_changed else record.changed.discard)(name)
            if isinstance(case, Program) and not result.reused:
                record.seconds[name] = result.seconds
            if result.outcome is Outcome.PASSED:
                passes[name] = self._mark(case) + self._settings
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


def _name(case: Case) -> str:
    return case.id.encode(errors="backslashreplace").decode()
