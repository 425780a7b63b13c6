"""Hash files by content, once in a run."""

from __future__ import annotations

import hashlib
import os
import stat
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

import msgspec

if TYPE_CHECKING:
    from layers.cache.store import Store

# A larger file's hash is kept between runs under its stamp: libLLVM takes 0.1 s to read.
LARGE_FILE_BYTES = 1 << 20
# Some file systems count whole seconds, so a younger file could change under the same stamp.
TRUSTED_AGE_NS = 3_000_000_000

Stamp = tuple[int, int, int, int, int]


def hash_bytes(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(len(p).to_bytes(8) + p for p in parts)).digest()


class Digests:
    def __init__(self, store: Store):
        self._store = store
        self._started_ns = time.time_ns()
        self._known: dict[str, tuple[Stamp | None, bytes]] = {}
        self._large: dict[bytes, bytes] = {}

    def hash_files(self, paths: Iterable[str]) -> bytes:
        """Hash names and contents. That a file is absent counts too."""
        known = self._known
        digests = [(known.get(path) or self._read(path))[1] for path in paths]
        return hashlib.sha256(b"".join(digests)).digest()

    def are_settled(self, paths: Iterable[str]) -> bool:
        """Whether the files are as they were hashed, and as they were when the run began."""
        for path in paths:
            stamp = _read_stamp(path)
            if stamp != (self._known.get(path) or self._read(path))[0]:
                return False
            if stamp and stamp[-1] >= self._started_ns:
                return False
        return True

    def flush(self) -> None:
        if self._large:
            self._store.write(self._large)

    def _read(self, path: str) -> tuple[Stamp | None, bytes]:
        stamp = _read_stamp(path)
        content = self._hash_content(path, stamp) if stamp else b"absent"
        self._known[path] = stamp, hash_bytes(os.fsencode(path), content)
        return self._known[path]

    def _hash_content(self, path: str, stamp: Stamp) -> bytes:
        size, changed_ns = stamp[2], stamp[-1]
        trusted = size > LARGE_FILE_BYTES and changed_ns < self._started_ns - TRUSTED_AGE_NS
        name = hash_bytes(os.fsencode(path), repr(stamp).encode()) if trusted else None
        if name and (digest := self._store.read(name, bytes)):
            return digest
        try:
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs more than this)
                if size <= LARGE_FILE_BYTES:
                    return hashlib.sha256(file.readall()).digest()
                digest = hashlib.file_digest(file, "sha256").digest()
        except OSError:
            return b"unreadable"
        if name:
            self._large[name] = msgspec.msgpack.encode(digest)
        return digest


def _read_stamp(path: str) -> Stamp | None:
    """The change time is the part that `touch`, `cp -p` and build tools can't set back."""
    try:
        found = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(found.st_mode):
        return None
    return found.st_dev, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
