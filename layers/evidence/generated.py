"""What a source-to-source compiler wrote for one source file."""

from __future__ import annotations

from pathlib import Path

from msgspec import Struct

from layers.files import decode_text


class GeneratedFiles(Struct, frozen=True):
    # By file name, with any helper files that it wrote. The bytes are the compiler's own, read as
    # UTF-8 with `surrogateescape`, since they get built.
    files: dict[str, str]
    host: str  # The source, with its directives lowered.
    device: str | None = None  # The kernels.
    outlined: str | None = None  # Outlined host functions, if they have a file of their own.
    helpers: Path | None = None  # Where the helper files are, if it didn't write them.

    def read_texts(self) -> dict[str, str]:
        """Decode the files as a source is decoded, whatever their encoding and line ends."""
        return {
            name: decode_text(text.encode(errors="surrogateescape"))
            for name, text in self.files.items()
        }

    def write_to(self, folder: Path) -> None:
        for name, text in self.files.items():
            (folder / name).write_text(text, encoding="utf-8", errors="surrogateescape")
