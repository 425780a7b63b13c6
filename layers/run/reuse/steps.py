"""One dealing with the compiler: how it is recorded, and how it is taken again."""

from __future__ import annotations

import io
import itertools
import os
import pickle
import re
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from layers import process
from layers.cases import Program
from layers.compilers import Compiler
from layers.errors import CompilerFailure, Unavailable, UsageError
from layers.evidence.reprints import Reprint
from layers.run.cache.headers import list_generated_headers
from layers.run.cache.store import hash_bytes
from layers.run.reuse.fingerprint import (
    ELF,
    Fingerprint,
    Unrecordable,
    drop_addresses,
    find_scratch_pattern,
    read_helpers,
    scrub,
)

MAX_SNAPSHOT_BYTES = 64 << 20
MAX_SHOWN_BYTES = 4 << 20

# They take a program, but tell how to read or build it, and not what the compiler made of it.
_NO_OUTPUT = ("read_source", "native_for")
_ROOT = "\0workspace\0"

File = tuple[int, bytes]  # Its mode and content.
Snapshot = dict[str, File | None]  # By path in the workspace. None is a folder.


class AdapterCall(Struct, frozen=True):
    """A call of the adapter, or without `arguments` a look at one of its attributes."""

    name: str
    arguments: tuple[object, ...] | None = None
    keywords: dict[str, object] = {}

    def ask(self, compiler: Compiler) -> object:
        found = getattr(compiler, self.name)
        return found if self.arguments is None else found(*self.arguments, **self.keywords)

    @property
    def program(self) -> Program | None:
        given = (*(self.arguments or ()), *self.keywords.values())
        return next((value for value in given if isinstance(value, Program)), None)


Action = AdapterCall | process.Call


class Step(Struct, frozen=True, array_like=True):
    token: bytes  # The same in every case and layer that shares the step.
    action: bytes = b""  # Empty if the step only names files to watch.
    inputs: Snapshot = {}  # The scratch folders that the action names, as it found them.
    digest: bytes = b""
    outputs: dict[str, bytes] | None = None  # To show a change. None if it only asked about it.
    watched: list[str] = []  # Files outside the workspace that the outcome makes the verdict need.


class Taken(NamedTuple):
    value: Any
    error: Exception | None = None
    step: Step | None = None  # None if it could not be recorded.
    written: Iterable[Path] = ()

    def unwrap(self) -> Any:
        if self.error:
            raise self.error
        return self.value


def take_step(
    action: Action, perform: Callable[[], object], compiler: Compiler, root: Path | None = None
) -> Taken:
    """Perform an action, and record it with all that it returns, raises and writes."""
    root = root or compiler.workspace.root
    try:
        frozen, folders = _freeze(action, root)
        inputs = _snapshot(folders, root)
    except (Unrecordable, OSError):
        return _attempt(perform)
    taken = _attempt(perform)
    try:
        files = _list_changes(inputs, _snapshot(folders, root))
        value = _drop_circumstances(taken.error or taken.value, wrote_files=bool(files))
        fingerprint = Fingerprint(value, root)
        files |= _list_changes(inputs, _snapshot(fingerprint.paths, root))
        helpers = [read_helpers(found.helpers) for found in fingerprint.generated if found.helpers]
    except (Unrecordable, OSError):
        return taken
    written = [(Path(name).name, mode, scrub(data, root)) for name, (mode, data) in files.items()]
    step = Step(
        token=os.urandom(12),
        action=frozen,
        inputs=inputs,
        digest=hash_bytes(fingerprint.digest, Fingerprint((written, helpers), root).digest),
        outputs=_show(value, fingerprint, files, root) if _is_output(action) else None,
        watched=[*itertools.chain(*helpers), *_list_included(action, fingerprint, compiler)],
    )
    return taken._replace(step=step, written=[root / name for name in files])


def note_answer(answer: Reprint | CompilerFailure, root: Path) -> Step:
    """Record one directive's part of a batch, without what tells where it stood in the batch."""
    shown: object = answer
    if isinstance(answer, CompilerFailure):
        shown = vars(answer) | {"diagnostics": (), "output": ""}
    content = scrub(ascii(msgspec.to_builtins(shown, order="deterministic")).encode(), root)
    name = type(answer).__name__
    return Step(b"", digest=hash_bytes(name.encode(), content), outputs={name: content})


def retake_step(step: Step, compiler: Compiler) -> Taken:
    """Take a recorded step again, among the files that it had then."""
    workspace = compiler.workspace
    # A folder beside the workspace has a name of the same length, which an executable may hold.
    with process.scratch_folder() if step.inputs else nullcontext(workspace.root) as root:
        for name, file in step.inputs.items():
            folder = (root / name).parent if file else root / name
            folder.mkdir(parents=True, exist_ok=True)
            if file:
                (root / name).write_bytes(file[1].replace(_ROOT.encode(), os.fsencode(root)))
                (root / name).chmod(file[0])
        action = thaw(step.action, root)
        return take_step(action, lambda: _perform(action, compiler), compiler, root)


def _perform(action: Action, compiler: Compiler) -> object:
    if isinstance(action, process.Call):
        return process.run(**asdict(action))
    return action.ask(compiler)


def _attempt(perform: Callable[[], object]) -> Taken:
    try:
        return Taken(perform())
    except (CompilerFailure, UsageError, Unavailable) as error:
        return Taken(None, error)


def _is_output(action: Action) -> bool:
    if isinstance(action, AdapterCall):
        return action.program is not None and action.name not in _NO_OUTPUT
    return True


def _list_changes(before: Snapshot, after: Snapshot) -> dict[str, File]:
    return {name: file for name, file in sorted(after.items()) if file and file != before.get(name)}


def _drop_circumstances(value: object, *, wrote_files: bool) -> object:
    """Leave out a process's duration, and the addresses in its chatter, which change at random."""
    if not isinstance(value, process.Completed):
        return value
    stdout = drop_addresses(value.stdout) if wrote_files else value.stdout
    return replace(value, argv=(), seconds=0.0, stdout=stdout, stderr=drop_addresses(value.stderr))


def _list_included(action: Action, fingerprint: Fingerprint, compiler: Compiler) -> list[str]:
    program = action.program if isinstance(action, AdapterCall) else None
    flags = (*compiler.settings.flags, *(program.flags if program else ()))
    texts = [text for found in fingerprint.generated for text in found.files.values()]
    return list_generated_headers(texts, flags, program.path.parent if program else None)


def _show(
    value: object, fingerprint: Fingerprint, files: dict[str, File], root: Path
) -> dict[str, bytes]:
    if isinstance(value, process.Completed):
        ending = b"" if value.ok else value.describe_ending().encode()
        shown = {"stdout": value.stdout, "stderr": value.stderr, "ending": ending}
    else:
        texts = {name: text for f in fingerprint.generated for name, text in f.files.items()}
        texts = texts or {type(value).__name__: repr(value)}
        shown = {name: text.encode(errors="surrogateescape") for name, text in texts.items()}
    shown |= {Path(name).name: content for name, (_, content) in files.items()}
    return {
        name: content if content.startswith(ELF) else scrub(content, root)  # For the disassembler.
        for name, content in shown.items()
        if 0 < len(content) <= MAX_SHOWN_BYTES
    }


class _Freezer(pickle.Pickler):
    """Pickle an action so that it can be taken in another workspace."""

    def __init__(self, stream: io.BytesIO, root: Path):
        super().__init__(stream)
        self._root, self._scratch = str(root), find_scratch_pattern(root)
        self.paths: list[Path] = []

    def persistent_id(self, obj: object) -> object:
        if isinstance(obj, Compiler):
            raise Unrecordable
        if not isinstance(obj, str | PurePath) or "/layers-" not in (text := str(obj)):
            return None
        for tail in text.split(self._root)[1:]:
            self.paths += (Path(self._root + name) for name in {tail, re.split("[:,=]", tail)[0]})
        text = text.replace(self._root, _ROOT)
        if re.search(self._scratch, text):
            raise Unrecordable  # It names a scratch folder outside the workspace.
        return isinstance(obj, PurePath), os.fsencode(text)


def _freeze(action: Action, root: Path) -> tuple[bytes, list[Path]]:
    """The action's bytes, and the scratch folders that it may read or write."""
    if isinstance(action, process.Call) and action.cwd and not action.cwd.is_relative_to(root):
        raise Unrecordable
    freezer = _Freezer(stream := io.BytesIO(), root)
    try:
        freezer.dump(action)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise Unrecordable from error
    folders = [path if path.is_dir() else path.parent for path in freezer.paths]
    if any(root not in folder.parents for folder in folders):
        raise Unrecordable
    return stream.getvalue(), folders


def thaw(frozen: bytes, root: Path) -> Action:
    class Thawer(pickle.Unpickler):
        def persistent_load(self, pid: tuple[bool, bytes]) -> object:
            text = os.fsdecode(pid[1]).replace(_ROOT, str(root))
            return Path(text) if pid[0] else text

    action: Action = Thawer(io.BytesIO(frozen)).load()
    return action


def _snapshot(tops: Iterable[Path], root: Path) -> Snapshot:
    found: Snapshot = {}
    size = 0
    waiting = [Path(os.path.normpath(top)) for top in tops]
    while waiting:
        path = waiting.pop()
        if (name := os.path.relpath(path, root)) in found:
            continue
        if path.is_symlink() and path.is_dir():
            raise Unrecordable
        if path.is_dir():
            found[name] = None
            waiting += path.iterdir()
        elif path.is_file():
            status = path.stat()
            if (size := size + status.st_size) > MAX_SNAPSHOT_BYTES:
                raise Unrecordable
            content = path.read_bytes()
            # A file that an action reads is put back with the new workspace's name in it.
            found[name] = status.st_mode & 0o700, content.replace(os.fsencode(root), _ROOT.encode())
    return found
