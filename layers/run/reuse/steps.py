"""One dealing with the compiler: how it is recorded, and how it is taken again."""

from __future__ import annotations

import io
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
    Fingerprint,
    Unrecordable,
    find_scratch_pattern,
    read_helpers,
    scrub,
)

MAX_SNAPSHOT_BYTES = 64 << 20
MAX_SHOWN_BYTES = 4 << 20

# They take a program, but tell how to read or build it, and not what the compiler made of it.
_NO_OUTPUT = ("read_source", "native_for")
_ROOT = "\0workspace\0"

Snapshot = dict[str, tuple[int, bytes] | None]  # A file's mode and content, or None for a folder.


class Question(Struct, frozen=True):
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


Action = Question | process.Call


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
        value = taken.error or taken.value
        if isinstance(value, process.Completed):
            value = replace(value, argv=(), seconds=0.0)
        fingerprint = Fingerprint(value, root)
        after = _snapshot([*folders, *fingerprint.paths], root)
        helpers = {f.helpers: read_helpers(f.helpers) for f in fingerprint.generated if f.helpers}
    except (Unrecordable, OSError):
        return taken
    changed = [name for name in sorted(inputs | after) if inputs.get(name) != after.get(name)]
    files = [(Path(name).name, after.get(name) or (0, b"")) for name in changed]
    written = [(name, mode, scrub(content, root)) for name, (mode, content) in files]
    digest = hash_bytes(fingerprint.digest, Fingerprint((written, helpers), root).digest)
    watched = [file for found in helpers.values() for file in found]
    if fingerprint.generated:
        program = action.program if isinstance(action, Question) else None
        flags = (*compiler.settings.flags, *(program.flags if program else ()))
        texts = (text for found in fingerprint.generated for text in found.files.values())
        watched += list_generated_headers(texts, flags, program.path.parent if program else None)
    outputs = None
    if _is_output(action):
        outputs = _show(value, fingerprint, root) | {
            name: content if content.startswith(b"\x7fELF") else scrub(content, root)
            for name, (_, content) in files
        }
        outputs = {name: data for name, data in outputs.items() if 0 < len(data) <= MAX_SHOWN_BYTES}
    step = Step(os.urandom(12), frozen, inputs, digest, outputs, watched)
    return taken._replace(step=step, written=[root / name for name in changed])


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
    if isinstance(action, Question):
        return action.program is not None and action.name not in _NO_OUTPUT
    return True


def _show(value: object, fingerprint: Fingerprint, root: Path) -> dict[str, bytes]:
    if isinstance(value, process.Completed):
        ending = b"" if value.ok else value.describe_ending().encode()
        shown = {"stdout": value.stdout, "stderr": value.stderr, "ending": ending}
    else:
        texts = {name: text for f in fingerprint.generated for name, text in f.files.items()}
        texts = texts or {type(value).__name__: repr(value)}
        shown = {name: text.encode(errors="surrogateescape") for name, text in texts.items()}
    return {name: scrub(content, root) for name, content in shown.items()}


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
