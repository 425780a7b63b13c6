"""Verdicts kept between runs, keyed by content.

A stale pass is the worst fault that this tool can have, so doubt always means running the case.
`inputs` lists what a verdict depends on, `digests` hashes those files, and `store` keeps the rows.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from layers.cases import Case
from layers.compilers import Compiler
from layers.layer import Layer
from layers.results import Verdict
from layers.run.cache import inputs
from layers.run.cache.digests import Digests, hash_bytes
from layers.run.cache.store import Store


class _Saved(Struct, array_like=True):
    key: bytes
    verdict: Verdict | None
    headers: bytes | None  # The name of a `_Headers` row, which many cases share.


class _Headers(Struct, array_like=True):
    paths: list[str]
    digest: bytes


class LayerCache:
    """The saved verdicts of one compiler in one layer."""

    def __init__(self, store: Store, digests: Digests, slot: bytes, shared: list[str], key: bytes):
        self._store, self._digests = store, digests
        self._slot, self._shared_files, self._key = slot, shared, key
        self._headers_hold: dict[bytes, bool] = {}
        self._pending: dict[bytes, bytes] = {}

    def load(self, case: Case) -> tuple[bool, Verdict | None]:
        """Say whether the case has a saved verdict that still holds, and give it."""
        key = self._compute_key(case)
        saved = self._store.read(self._find_slot(case), _Saved)
        if saved and saved.key == key and (not saved.headers or self._check_headers(saved.headers)):
            return True, saved.verdict
        return False, None

    def save(self, case: Case, verdict: Verdict | None, headers: Sequence[str]) -> None:
        """Keep a verdict, unless one of its files changed while it was being reached."""
        name = None
        if headers:
            row = _encode(_Headers(list(headers), self._digests.hash_files(headers)))
            name = hash_bytes(row)
            self._pending[name] = row
        if self._digests.are_settled([*inputs.list_case_files(case), *headers]):
            saved = _Saved(self._compute_key(case), verdict, name)
            self._pending[self._find_slot(case)] = _encode(saved)

    def flush(self) -> None:
        if self._pending and self._digests.are_settled(self._shared_files):
            self._store.write(self._pending)
        self._pending = {}

    def _find_slot(self, case: Case) -> bytes:
        """A case's new verdict replaces its old one, which bounds the cache's size."""
        return hash_bytes(self._slot, _encode((case.id, case.path)))

    def _compute_key(self, case: Case) -> bytes:
        files = self._digests.hash_files(inputs.list_case_files(case))
        return hash_bytes(self._key, _encode(case), files)

    def _check_headers(self, name: bytes) -> bool:
        if name not in self._headers_hold:
            row = self._store.read(name, _Headers)
            holds = row is not None and self._digests.hash_files(row.paths) == row.digest
            self._headers_hold[name] = holds
        return self._headers_hold[name]


class Cache:
    """What one run remembers of a compiler: verdicts, and which cases failed last."""

    def __init__(self, compiler: Compiler, root: Path, keep_verdicts: bool):
        self._compiler = compiler
        self._store = Store()
        self._digests = Digests(self._store)
        self._slot = hash_bytes(_encode((compiler.settings, root)))
        self._compiler_files = inputs.list_compiler_files(compiler) if keep_verdicts else None
        self._keeps_verdicts = keep_verdicts

    def open_layer(self, layer: Layer, tools: Iterable[Path]) -> LayerCache | None:
        if self._compiler_files is None or layer.measures_time:
            return None
        files = [*self._compiler_files, *map(str, tools), *inputs.list_code_files(layer)]
        settings = inputs.describe_settings(self._compiler)
        key = hash_bytes(_encode(settings), self._digests.hash_files(files))
        slot = hash_bytes(self._slot, layer.name.encode())
        return LayerCache(self._store, self._digests, slot, files, key)

    def load_failures(self, layer: str) -> set[str]:
        return self._store.read(self._find_failure_slot(layer), set[str]) or set()

    def save_failures(self, layer: str, judged: Iterable[str], failed: Iterable[str]) -> None:
        before = self.load_failures(layer)
        if (after := before.difference(judged).union(failed)) != before:
            self._store.write({self._find_failure_slot(layer): _encode(after)})

    def close(self) -> list[str]:
        """Return what the user should know about the cache."""
        self._digests.flush()
        self._store.close()
        messages = [f"the cache was not used: {self._store.error}"] if self._store.error else []
        if self._keeps_verdicts and self._compiler_files is None:
            name = self._compiler.name
            messages.append(f"not cached: list the `files` of {name} in layers.toml to cache it")
        return messages

    def _find_failure_slot(self, layer: str) -> bytes:
        return hash_bytes(self._slot, b"failures", layer.encode())


_encode = msgspec.msgpack.Encoder(enc_hook=str, order="deterministic").encode
