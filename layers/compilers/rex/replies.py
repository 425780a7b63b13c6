"""Give REX a small program of ours, and keep its reply for as long as its files don't change."""

from __future__ import annotations

import glob
import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from layers import process
from layers.compilers import Compiler
from layers.errors import CompilerFailure, UsageError
from layers.files import cache_folder, write_atomically

if TYPE_CHECKING:
    from layers.compilers.rex.modes import Mode

_SHELL_VARIABLES = ("_", "PWD", "OLDPWD", "SHLVL")


class ProbeQuestion(Struct, frozen=True):
    mode: Mode
    file: str
    text: str
    with_checkpoint: bool = False


class Reply(Struct, frozen=True):
    """What one call wrote, or how it failed."""

    unparsed: str | None = None
    files: dict[str, str] = {}  # The others, but for a checkpoint.
    checkpoint: str | None = None  # Its format and schema.
    unreadable: bool = False  # The checkpoint has a shape that we don't know.
    failure: str | None = None  # The name of a `CompilerFailure`'s class.
    message: str = ""
    output: str = ""
    located: bool = False  # The failure names a line.


def fetch_reply(rex: Compiler, identity: str | None, question: ProbeQuestion) -> Reply:
    """Ask the compiler, unless one of this `identity` has answered before."""
    if identity is None:
        return _ask(rex, question)
    key = hashlib.sha256(ascii((identity, question)).encode()).hexdigest()
    entry = cache_folder() / "probes" / f"{key}.json"
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(entry.read_bytes(), type=Reply)
    reply = _ask(rex, question)
    if reply.failure != "TimedOut":  # That may be the machine's doing.
        with suppress(UsageError):  # A cache that can't be written only costs time.
            write_atomically(entry, msgspec.json.encode(reply))
    return reply


def identify(rex: Compiler) -> str | None:
    """Describe all that its replies depend on, or return None if its files can't be known."""
    if rex.list_own_files() is None and not rex.settings.files:
        return None
    files = sorted({*_list_files(rex), *Path(__file__).parent.glob("*.py")})
    states = [(str(f), (s := f.stat()).st_size, s.st_ctime_ns) for f in files if f.is_file()]
    variables = sorted(item for item in os.environ.items() if item[0] not in _SHELL_VARIABLES)
    return ascii((rex.tool, states, variables))


def _list_files(rex: Compiler) -> Iterator[Path]:
    yield from (Path(word) for word in rex.tool.argv if Path(word).is_absolute())
    for pattern in rex.settings.files:
        for name in (pattern, *glob.glob(pattern, recursive=True)):  # noqa: PTH207
            yield from (Path(name), *Path(name).rglob("*"))
    if rex.list_own_files():
        listing = process.run(["ldd", rex.tool.argv[0]], env=rex.tool.env, timeout=60)
        yield from map(Path, re.findall(r"=> (/.*) \(0x", listing.out))


def _ask(rex: Compiler, question: ProbeQuestion) -> Reply:
    from layers.compilers.rex.checkpoint import describe_checkpoint
    from layers.compilers.rex.modes import list_checkpoint_options, read_output, run_mode

    with rex.workspace.scratch_folder() as inputs, rex.workspace.scratch_folder() as folder:
        (inputs / question.file).write_text(question.text)
        options = list_checkpoint_options(folder) if question.with_checkpoint else []
        try:
            unparsed = run_mode(rex, question.mode, inputs / question.file, options, folder)
            others = (p for p in folder.iterdir() if p.name.startswith(("rex_", "register_")))
            files = {path.name: read_output(path) for path in others}
            label, unreadable = next(map(describe_checkpoint, folder.glob("*.json")), (None, False))
            return Reply(read_output(unparsed), files, label, unreadable=unreadable)
        except CompilerFailure as failure:
            return Reply(
                failure=type(failure).__name__,
                message=failure.message,
                output=failure.output,
                located=any(diagnostic.line for diagnostic in failure.diagnostics),
            )
