"""Hash files by content, once in a run."""

from __future__ import annotations

import hashlib
import os
import stat
import time
from collections.abc import Collection

import msgspec

from layers.run.cache.store import RowStore, hash_bytes

# A larger file's hash is kept between runs under its stamp: libLLVM takes 0.1 s to read.
LARGE_FILE_BYTES = 1 << 20
# Some file systems count whole seconds, so a younger file could change under the same stamp.
TRUSTED_AGE_NS = 3_000_000_000
_UNREADABLE = b"unreadable"

Stamp = tuple[int, int, int, int, int]


class Digests:
    def __init__(self, store: RowStore, *, by_stamp: bool = False):
        """With `by_stamp`, a large file is not read, and counts as changed when it is touched."""
        self._store = store
        self._by_stamp = by_stamp
        self._started_ns = time.time_ns()
        self._known: dict[str, tuple[Stamp | None, bytes]] = {}
        self._large: dict[bytes, bytes] = {}

    def hash_files(self, paths: Collection[str]) -> bytes:
        """Hash names and contents. That a file is absent counts too."""
        if not paths:
            return b""
        self._learn(paths)
        return hashlib.sha256(b"".join([self._known[path][1] for path in paths])).digest()

    def are_settled(self, paths: Collection[str]) -> bool:
        """Whether the files are as they were hashed, and as they were when the run began."""
        self._learn(paths)
        for path in paths:
            stamp = _read_stamp(path)
            if stamp != self._known[path][0]:
                return False
            if stamp and stamp[-1] >= self._started_ns:
                return False
        return True

    def flush(self) -> None:
        if self._large:
            self._store.write(self._large)

    def _learn(self, paths: Collection[str]) -> None:
        unread: dict[str, Stamp] = {}
        for path in paths:
            if path in self._known:
                continue
            stamp = _read_stamp(path)
            if not stamp or stamp[2] <= LARGE_FILE_BYTES:
                self._remember(path, stamp, _hash_content(path, stamp) if stamp else b"absent")
            elif (name := self._name_row(path, stamp)) and self._by_stamp:
                self._remember(path, stamp, name)
            elif name and (kept := self._store.read(name, bytes)):
                self._remember(path, stamp, kept)
            else:
                unread[path] = stamp
        if unread:
            self._read_side_by_side(unread)

    def _read_side_by_side(self, stamps: dict[str, Stamp]) -> None:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor() as pool:
            digests = pool.map(_hash_content, stamps, stamps.values())
        for (path, stamp), digest in zip(stamps.items(), digests, strict=True):
            self._remember(path, stamp, digest)
            if digest != _UNREADABLE and (name := self._name_row(path, stamp)):
                self._large[name] = msgspec.msgpack.encode(digest)

    def _remember(self, path: str, stamp: Stamp | None, content: bytes) -> None:
        self._known[path] = stamp, hash_bytes(os.fsencode(path), content)

    def _name_row(self, path: str, stamp: Stamp) -> bytes | None:
        trusted = stamp[-1] < self._started_ns - TRUSTED_AGE_NS
        return hash_bytes(os.fsencode(path), repr(stamp).encode()) if trusted else None


def _hash_content(path: str, stamp: Stamp) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs more than this)
            if stamp[2] <= LARGE_FILE_BYTES:
                return hashlib.sha256(file.readall()).digest()
            return hashlib.file_digest(file, "sha256").digest()
    except OSError:
        return _UNREADABLE


def _read_stamp(path: str) -> Stamp | None:
    """Stamp a regular file. `touch`, `cp -p` and build tools can't set its change time back."""
    try:
        found = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(found.st_mode):
        return None
    return found.st_dev, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
