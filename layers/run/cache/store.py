"""Checksummed rows in SQLite. A store that is corrupt, busy or full only forgets."""

from __future__ import annotations

import hashlib
import sqlite3
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import TypeVar

import msgspec

from layers.files import cache_folder

FORMAT = 1
KEPT_SECONDS = 60 * 24 * 3600

Row = TypeVar("Row")

_FAULTS = (sqlite3.Error, OSError, UnicodeDecodeError)
_ENCODER = msgspec.msgpack.Encoder(enc_hook=str, order="deterministic")


def hash_bytes(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join([len(p).to_bytes(8) + p for p in parts])).digest()


def encode(value: object) -> bytes:
    """The same bytes for equal values, whatever the file names in them."""
    try:
        return _ENCODER.encode(value)
    except UnicodeEncodeError:
        return _ENCODER.encode(ascii(value))  # It serves in a key, and reads back as no row.


class RowStore:
    def __init__(self) -> None:
        self.error: str | None = None
        self._path = cache_folder() / f"verdicts-{FORMAT}.sqlite"
        self._database: sqlite3.Connection | None = None

    def read(self, name: bytes, shape: type[Row]) -> Row | None:
        if not (database := self._connect()):
            return None
        try:
            query = "SELECT value, checksum FROM rows WHERE name = ?"
            value, checksum = database.execute(query, (name,)).fetchone() or (None, None)
            if isinstance(value, bytes) and checksum == hash_bytes(name, value):
                return msgspec.msgpack.decode(value, type=shape)
        except msgspec.DecodeError:
            pass  # Another release wrote it.
        except _FAULTS as error:
            self._give_up(error)
        return None

    def write(self, rows: Mapping[bytes, bytes]) -> None:
        now = int(time.time())
        records = [(name, value, hash_bytes(name, value), now) for name, value in rows.items()]
        if not (database := self._connect()):
            return
        try:
            with database:
                database.executemany("REPLACE INTO rows VALUES (?, ?, ?, ?)", records)
                database.execute("DELETE FROM rows WHERE written < ?", (now - KEPT_SECONDS,))
        except _FAULTS as error:
            self._give_up(error)

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _connect(self) -> sqlite3.Connection | None:
        if not self._database and not self.error:
            try:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._database = sqlite3.connect(self._path, timeout=10)
                self._database.executescript(
                    "PRAGMA synchronous = OFF;"  # The checksums catch what a power cut tears.
                    "CREATE TABLE IF NOT EXISTS rows (name PRIMARY KEY, value, checksum, written);"
                    "CREATE INDEX IF NOT EXISTS ages ON rows (written);"
                )
            except _FAULTS as error:
                self._give_up(error)
        return self._database

    def _give_up(self, error: Exception) -> None:
        self.error = f"{self._path}: {error}"
        self.close()
        passing = ("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY")
        if not getattr(error, "sqlite_errorname", "").startswith(passing):
            with suppress(OSError):  # The next run starts a new one.
                self._path.unlink()
