"""Hash a compiler and a benchmark's definition by content, so that moving them changes nothing."""

from __future__ import annotations

import hashlib
import sys
from pathlib import Path

import msgspec

from gpu_bench.runner.record import hash_file
from gpu_bench.spec import Bench
from layers import process
from layers.compilers import Compiler
from layers.execution.artifacts import list_included, place_artifact
from layers.run.cache.inputs import list_compiler_files
from layers.toolchains import Tool

_LARGE_FILE_BYTES = 4 << 20


def digest_compiler(compiler: Compiler) -> str:
    """Hash a compiler's files and settings, or only its command if its files can't be known."""
    names = list_compiler_files(compiler) or [word for word in compiler.tool.argv if "/" in word]
    hashes = sorted({_hash_content(file) for file in map(Path, names) if file.is_file()})
    settings = compiler.settings
    words = [word for word in (*(settings.command or ())[1:], *settings.flags) if "/" not in word]
    return _digest((settings.kind, hashes, words, settings.env, settings.openmp))


def digest_definition(bench: Bench) -> str:
    scripts = [name for name in (bench.spec.inputs.generator, bench.spec.output.reference) if name]
    files = [file for script in scripts for file in list_included(bench.folder / script)]
    files += (bench.folder / name for name in bench.inputs)
    # Without its defaults, a key that a later release adds changes nothing.
    return _digest((msgspec.to_builtins(bench.spec), [_hash_content(file) for file in files]))


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()


def _hash_content(file: Path) -> str:
    status = file.stat()
    if status.st_size < _LARGE_FILE_BYTES:
        return hash_file(file)
    stamp = (str(file.resolve()), status.st_ino, status.st_size, status.st_ctime_ns)
    with process.scratch_folder() as scratch:
        kept = scratch / "hash"
        place_artifact(
            kept, Tool((sys.executable,)), stamp, lambda: kept.write_text(hash_file(file))
        )
        return kept.read_text()
