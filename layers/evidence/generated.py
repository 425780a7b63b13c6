"""What a source-to-source compiler wrote for one source file."""

from __future__ import annotations

from pathlib import Path

from msgspec import Struct


class GeneratedFiles(Struct, frozen=True):
    files: dict[str, str]  # Text by file name; it includes any helper files that it wrote.
    host: str  # `rose_X.c`
    device: str | None = None  # `rex_lib_X.cu`
    outlined: str | None = None  # `rex_lib_X.c`
    helpers: Path | None = None  # Where the helper files are, if it didn't write them.

    def write_to(self, folder: Path) -> None:
        for name, text in self.files.items():
            (folder / name).write_text(text, encoding="utf-8", errors="surrogateescape")
