"""A run's scratch space, shared by its worker processes and removed when the run ends."""

from __future__ import annotations

import hashlib
import pickle
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from layers import process
from layers.errors import CompilerFailure, UsageError

Result = TypeVar("Result")


class Workspace:
    def __init__(self, root: Path, timeout: float):
        self.root = root
        self.timeout = timeout  # For each process that a case starts.
        # While the compiler's steps are recorded, they go here: see `layers.run.reuse`.
        self.journal: list[Any] | None = None

    def scratch_folder(self) -> AbstractContextManager[Path]:
        return process.scratch_folder(self.root)

    def once(self, key: tuple[object, ...], compute: Callable[[], Result]) -> Result:
        """Compute a stage once in a run, however many layers and workers ask for it.

        The key's `repr` names the result. A failure or a bad case is remembered too.
        """
        name = hashlib.sha256(repr(key).encode(errors="replace")).hexdigest()
        file = self.root / f"{name}.stage"
        result: Result | CompilerFailure | UsageError
        journal = self.journal
        try:
            result, steps = pickle.loads(file.read_bytes())
            is_usable = steps is not None or journal is None
        except (OSError, EOFError, pickle.UnpicklingError):  # Absent, or still being written.
            is_usable = False
        if not is_usable:
            start = len(journal or ())
            try:
                result = compute()
            except (CompilerFailure, UsageError) as failure:
                result = failure
            steps = None if journal is None else journal[start:]
            with suppress(OSError, RecursionError), file.open("xb") as stream:
                pickle.dump((result, steps), stream, pickle.HIGHEST_PROTOCOL)
        elif journal is not None:
            journal += steps  # Whoever uses the result depends on the steps behind it.
        if isinstance(result, CompilerFailure | UsageError):
            raise result
        return result


@contextmanager
def open_workspace(timeout: float = 60.0) -> Iterator[Workspace]:
    with process.scratch_folder() as root:
        yield Workspace(root, timeout)
