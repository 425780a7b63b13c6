"""Reduce what a compiler gave to bytes that don't depend on the run's scratch folders."""

from __future__ import annotations

import functools
import hashlib
import io
import os
import pickle
import re
import sys
from pathlib import Path, PurePath

from layers.compilers import Compiler
from layers.errors import CompilerFailure
from layers.evidence.generated import GeneratedFiles
from layers.run.cache.inputs import walk_files

ELF = b"\x7fELF"

_ADDRESS = re.compile(rb"\b0x[0-9a-f]{10,16}\b")
# A linker notes the compiler's revision and a hash of its inputs. Neither is ever executed.
_LINKER_NOTES = re.compile(
    rb"\0(?:\w+ )?(?:(?:clang|flang) version \d|GCC: \()[^\0]*(?=\0)"
    rb"|\0\0\0\x14\0\0\0\x03\0\0\0GNU\0.{20}",
    re.S,
)
# REX keeps its own sources in the folder of the helper files that programs are built with.
_COMPILER_SOURCE = re.compile(rb'#\s*include\s*["<](?:sage3basic|rose)\.h')


class Unrecordable(Exception):
    """A step can't be taken again, or its outcome can't be compared."""


@functools.cache
def find_scratch_pattern(root: Path) -> str:
    """Match a workspace beside this one, and the randomly named folders in it."""
    return re.escape(str(root.parent).rstrip("/")) + r"(?:/layers-\w{8})+"


def scrub(content: bytes, root: Path) -> bytes:
    if b"/layers-" in content:
        content = re.sub(os.fsencode(find_scratch_pattern(root)), b"<scratch>", content)
    return _LINKER_NOTES.sub(b"", content) if content.startswith(ELF) else content


def drop_addresses(printed: bytes) -> bytes:
    return _ADDRESS.sub(b"0x...", printed)


class Fingerprint:
    """The digest of any value. Unlike `repr` or JSON, a pickle omits no type and no field."""

    def __init__(self, value: object, root: Path):
        self._scratch = re.compile(find_scratch_pattern(root))
        self.paths: list[Path] = []  # Those in the workspace that the value names.
        self.generated: list[GeneratedFiles] = []
        try:
            self.digest = hashlib.sha256(self._dump(value)).digest()
        except (pickle.PicklingError, TypeError, AttributeError, RecursionError) as error:
            raise Unrecordable from error

    def _dump(self, value: object) -> bytes:
        try:
            return self._pickle(value, share=False)
        except (ValueError, RecursionError):  # It refers to itself.
            return self._pickle(value, share=True)

    def _pickle(self, value: object, *, share: bool) -> bytes:
        stream = io.BytesIO()
        pickler = _Pickler(stream, self)
        pickler.fast = not share
        pickler.dump(value)
        return stream.getvalue()

    def normalise(self, part: object) -> object:
        """What stands for a part of the value, or None to take it as it is."""
        if type(part) is str:
            return sys.intern(self._scratch.sub("<scratch>", part) if "/layers-" in part else part)
        if isinstance(part, set | frozenset):
            return "set", sorted(map(self._dump, part))
        if isinstance(part, PurePath):
            if self._scratch.match(str(part)):
                self.paths.append(Path(part))
            return "path", str(part)
        if isinstance(part, CompilerFailure):
            output = self._scratch.sub("<scratch>", part.output).encode(errors="replace")
            return type(part).__name__, vars(part) | {"output": drop_addresses(output)}
        if isinstance(part, GeneratedFiles):
            self.generated.append(part)
        elif isinstance(part, Compiler):
            raise Unrecordable  # The checks could ask it unseen.
        return None


class _Pickler(pickle.Pickler):
    def __init__(self, stream: io.BytesIO, fingerprint: Fingerprint):
        super().__init__(stream)
        self._fingerprint = fingerprint

    def persistent_id(self, obj: object) -> object:
        return self._fingerprint.normalise(obj)


def read_helpers(folder: Path) -> dict[str, bytes]:
    """The digest of each file that a program may be built with."""
    digests = {}
    for file in filter(Path.is_file, map(Path, walk_files(str(folder)))):
        if not _COMPILER_SOURCE.search(content := file.read_bytes()):
            digests[str(file)] = hashlib.sha256(content).digest()
    return dict(sorted(digests.items()))
