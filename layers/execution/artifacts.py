"""Keep the objects and libraries that every build needs, so that each is compiled once."""

from __future__ import annotations

import functools
import hashlib
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from layers import process
from layers.errors import Unavailable, UsageError
from layers.files import cache_folder, write_atomically
from layers.toolchains import Tool, find_c_compiler

SHIM_FOLDER = Path(__file__).with_name("shim")

_INCLUDE = re.compile(rb'(?m)^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)')
_DIGEST_BYTES = hashlib.sha256().digest_size


def place_artifact(output: Path, tool: Tool, inputs: object, make: Callable[[], object]) -> Path:
    """Put at `output` what `make` writes there, from the cache if `tool` made it from `inputs`.

    An entry starts with a digest of its key and content, so a damaged one is made again.
    """
    compiler = Path(tool.argv[0]).resolve()
    status = compiler.stat()
    identity = (tool.argv, str(compiler), status.st_size, status.st_mtime_ns, inputs)
    key = hashlib.sha256(repr(identity).encode(errors="replace")).hexdigest()
    entry = cache_folder() / "objects" / key
    with suppress(OSError):
        stored = entry.read_bytes()
        if stored[:_DIGEST_BYTES] == _seal(key, stored[_DIGEST_BYTES:]):
            output.write_bytes(stored[_DIGEST_BYTES:])
            return output
    make()
    content = output.read_bytes()
    with suppress(UsageError):  # A cache that can't be written only costs time.
        write_atomically(entry, _seal(key, content) + content)
    return output


def _seal(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()


def list_included(source: Path, folders: Sequence[Path] = ()) -> list[Path]:
    """`source` and each file that it may include from beside itself or from `folders`."""
    found = [source]
    for file in found:
        for name in _INCLUDE.findall(file.read_bytes()):
            places = (folder / name.decode(errors="replace") for folder in (file.parent, *folders))
            header = next((place.resolve() for place in places if place.is_file()), None)
            if header and header not in found:
                found.append(header)
    return found


def digest_files(files: Iterable[Path]) -> list[tuple[str, str]]:
    return [(file.name, hashlib.sha256(file.read_bytes()).hexdigest()) for file in files]


@functools.cache
def list_shim_files() -> tuple[Path, ...]:
    return tuple(sorted(SHIM_FOLDER.iterdir()))


def compile_support(source: Path, output: Path, *options: str) -> Path:
    """Build one of our own C files with the system's compiler."""
    compiler = find_c_compiler()

    def make() -> None:
        argv: list[str | Path] = [*compiler.argv, "-O2", "-fPIC", source, *options, "-o", output]
        ran = process.run(argv, env=compiler.env, timeout=300)
        if not ran.ok:
            message = f"the C compiler can't build {source.name}:\n{ran.transcript()}"
            raise Unavailable(message, "apt-get install gcc libc6-dev")

    return place_artifact(output, compiler, (options, digest_files(list_included(source))), make)
