"""Verdicts kept between runs, keyed by content.

A stale pass is the worst fault that this tool can have, so doubt always means running the case.
`inputs` lists what a verdict depends on, `digests` hashes those files, and `store` keeps the rows.

A verdict has two keys. Its ground is all but the compiler. If only the compiler's key has changed,
`layers.run.reuse` finds out whether the compiler's output has.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from layers.cases import Case
from layers.compilers import Compiler
from layers.errors import Unavailable
from layers.layer import Layer
from layers.results import Verdict
from layers.run.cache import inputs
from layers.run.cache.digests import Digests
from layers.run.cache.history import History
from layers.run.cache.store import RowStore, encode, hash_bytes


class Earlier(Struct, frozen=True):
    """A verdict that holds if the compiler still answers as its trace says."""

    verdict: Verdict | None
    headers: tuple[str, ...]
    trace: bytes


class Fresh(Struct, frozen=True):
    """What a worker found for one case."""

    verdict: Verdict | None
    headers: tuple[str, ...] = ()  # The files to watch, beyond the case's own.
    trace: bytes | None = None
    reused: bool = False
    change: bytes | None = None  # What the compiler wrote before and now, if that differs.
    seconds: float = 0.0


class _Saved(Struct, array_like=True):
    ground: bytes
    compiler: bytes | None  # None if its files can't be known.
    verdict: Verdict | None
    headers: bytes | None  # The name of a `_Headers` row, which many cases share.
    trace: bytes | None  # The digest of the trace, which has a row of its own.


class _Headers(Struct, array_like=True):
    paths: tuple[str, ...]
    digest: bytes


class _Key(Struct, frozen=True):
    digests: Digests
    files: list[str]
    digest: bytes


class LayerCache:
    """The saved verdicts of one compiler in one layer."""

    def __init__(self, store: RowStore, slot: bytes, ground: _Key, compiler: _Key | None):
        self._store, self._slot = store, slot
        self._digests = ground.digests
        self._ground, self._compiler = ground, compiler
        self._headers: dict[bytes, _Headers | None] = {}
        self._outdated: dict[str, _Saved] = {}
        self._pending: dict[bytes, bytes] = {}

    def load(self, case: Case) -> tuple[bool, Verdict | None]:
        """Say whether the case has a verdict that holds without the compiler, and give it."""
        self._digests.hash_files(inputs.list_case_files(case))  # As they are before it is judged.
        saved = self._store.read(self._find_slot(case), _Saved)
        if not saved or saved.ground != self._compute_ground(case):
            return False, None
        if saved.headers and not self._load_headers(saved.headers):
            return False, None
        if self._compiler and saved.compiler == self._compiler.digest:
            return True, saved.verdict
        self._outdated[case.id] = saved
        return False, None

    def load_earlier(self, case: Case) -> Earlier | None:
        """Load the old verdict of a case that `load` has refused only because of the compiler."""
        saved = self._outdated.get(case.id)
        trace = saved and self._store.read(self._find_slot(case) + b"trace", bytes)
        if not (saved and trace and hash_bytes(trace) == saved.trace):
            return None
        headers = self._load_headers(saved.headers) if saved.headers else None
        return Earlier(saved.verdict, headers.paths if headers else (), trace)

    def save(self, case: Case, fresh: Fresh) -> None:
        """Keep a verdict, unless one of its files changed while it was being reached."""
        if not self._digests.are_settled([*inputs.list_case_files(case), *fresh.headers]):
            return
        name = None
        if fresh.headers:
            row = encode(_Headers(fresh.headers, self._digests.hash_files(fresh.headers)))
            name = hash_bytes(row)
            self._pending[name] = row
        slot = self._find_slot(case)
        if fresh.trace and not fresh.reused:
            self._pending[slot + b"trace"] = encode(fresh.trace)
        compiler = self._compiler.digest if self._compiler else None
        trace = hash_bytes(fresh.trace) if fresh.trace else None
        ground = self._compute_ground(case)
        self._pending[slot] = encode(_Saved(ground, compiler, fresh.verdict, name, trace))

    def flush(self) -> None:
        keys = filter(None, (self._ground, self._compiler))
        if self._pending and all(key.digests.are_settled(key.files) for key in keys):
            self._store.write(self._pending)
        self._pending = {}

    def _find_slot(self, case: Case) -> bytes:
        """Name a case's one row. A new verdict replaces the old, which bounds the cache's size."""
        return hash_bytes(self._slot, encode((case.id, case.path)))

    def _compute_ground(self, case: Case) -> bytes:
        files = self._digests.hash_files(inputs.list_case_files(case))
        return hash_bytes(self._ground.digest, encode(case), files)

    def _load_headers(self, name: bytes) -> _Headers | None:
        """The row, if its files are unchanged."""
        if name not in self._headers:
            row = self._store.read(name, _Headers)
            holds = row and self._digests.hash_files(row.paths) == row.digest
            self._headers[name] = row if holds else None
        return self._headers[name]


class Cache:
    """What one run remembers of a compiler: verdicts, and each layer's `History`."""

    def __init__(self, compiler: Compiler, root: Path, *, keep_verdicts: bool):
        self._compiler, self._root = compiler, root
        self._store = RowStore()
        self._digests = Digests(self._store)
        self._keeps_verdicts = keep_verdicts
        self._compiler_key = None
        if keep_verdicts and (files := inputs.list_compiler_files(compiler)) is not None:
            # Reading a compiler's libraries takes longer than seeing that its output is the same.
            digests = Digests(self._store, by_stamp=True)
            self._compiler_key = _Key(digests, files, digests.hash_files(files))

    @cached_property
    def compiler_paths(self) -> frozenset[str]:
        """The real paths of the files that a rebuild may change."""
        files = set(self._compiler_key.files if self._compiler_key else ())
        files.difference_update(inputs.list_supporting_files(type(self._compiler)))
        with suppress(Unavailable):  # One that runs inside our process needs no command.
            files.add(self._compiler.tool.argv[0])
        return frozenset(map(os.path.realpath, files))

    def open_layer(self, layer: Layer, tools: Iterable[Path]) -> LayerCache | None:
        if not self._keeps_verdicts or layer.measures_time:
            return None
        files = list(map(str, tools))
        if files and self._compiler.native:
            # Where it is also one of the layer's tools, its every process is a recorded step.
            files = [file for file in files if os.path.realpath(file) not in self.compiler_paths]
            files += filter(inputs.is_runtime, sorted(self.compiler_paths))
        files += inputs.list_supporting_files(type(self._compiler))
        files += inputs.list_code_files(layer)
        settings = encode(inputs.describe_settings(self._compiler))
        ground = _Key(self._digests, files, hash_bytes(settings, self._digests.hash_files(files)))
        slot = hash_bytes(encode((self._compiler.settings, self._root, layer.name)))
        return LayerCache(self._store, slot, ground, self._compiler_key)

    def open_history(self, layer: str) -> History:
        return History(self._store, self._digests, self._compiler, self._root, layer)

    def close(self) -> list[str]:
        """Return what the user should know about the cache."""
        self._digests.flush()
        self._store.close()
        messages = [f"the cache was not used: {self._store.error}"] if self._store.error else []
        if self._keeps_verdicts and not self._compiler_key:
            advice = f"list the `files` of {self._compiler.name} in layers.toml"
            messages.append(f"not cached: the compiler runs on every case until you {advice}")
        return messages
