"""`--watch`: run again whenever a case, a header, the configuration or the compiler changes."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import watchfiles

from layers.cases import LANGUAGE_BY_SUFFIX, SIDECAR_LAYERS, Program
from layers.config import CONFIG_FILE, KNOWN_FILES
from layers.errors import Unavailable, UsageError
from layers.layer import load_layer
from layers.run.cache.headers import list_headers
from layers.run.cache.inputs import list_case_files, list_compiler_files
from layers.run.plan import Request, plan_cases
from layers.run.scheduler import open_run

_CASE_SUFFIXES = {*LANGUAGE_BY_SUFFIX, *SIDECAR_LAYERS, ".h", ".hpp", ".txt", ".toml", ".output"}


class _Watched:
    """The files that matter. Their folders are watched, since editors replace a file whole."""

    def __init__(self) -> None:
        self.files: set[Path] = set()
        self.case_folders: set[Path] = set()

    def extend(self, request: Request) -> None:
        """Add what a run reads. While a file is broken, what was learnt before still holds."""
        self.files.add((request.config or Path(CONFIG_FILE)).absolute())
        shipped = [load_layer(name).shipped_cases for name in request.layers]
        self._add_trees(request.paths or shipped)
        with suppress(UsageError, Unavailable), open_run(request) as (config, compiler):
            self.files.add(config.path or config.root)
            self.files.update(config.root / name for name in KNOWN_FILES)
            self._add_trees([b for suite in config.suites for b in suite.list_bases(config.root)])
            self.files.update(map(Path, list_compiler_files(compiler) or compiler.tool.argv))
            planned = plan_cases(request, config).values()
            for case in {case for cases in planned for case in cases}:
                self.files.update(map(Path, list_case_files(case)))
                if isinstance(case, Program) and case.path.parent not in shipped:
                    with suppress(UsageError):
                        headers = list_headers(compiler.read_source(case), case.flags)
                        self.files.update(map(Path, headers))
        self.files |= {file.resolve() for file in self.files}

    def _add_trees(self, paths: Sequence[Path]) -> None:
        for path in map(Path.resolve, paths):
            self.files.add(path)
            for folder, folders, _ in os.walk(path):
                folders[:] = [name for name in folders if not name.startswith(".")]
                self.case_folders.add(Path(folder))

    def list_folders(self) -> list[Path]:
        folders = self.case_folders | {file.parent for file in self.files if file.is_absolute()}
        return [folder for folder in folders if folder.is_dir()]

    def matters(self, _change: watchfiles.Change, name: str) -> bool:
        path = Path(name)
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno())):
                return False  # Our own log.
        is_case = path.suffix in _CASE_SUFFIXES or path.is_dir()
        is_new_case = is_case and path.parent in self.case_folders and not path.name.startswith(".")
        return is_new_case or path in self.files


def watch_and_run(request: Request, arguments: Sequence[str]) -> NoReturn:
    """Run after each change, until Ctrl-C.

    Each run is a new process, so that edits to a compiler written in Python take effect.
    """
    watched = _Watched()
    while True:
        watched.extend(request)
        changes = watchfiles.watch(
            *watched.list_folders(),
            watch_filter=watched.matters,
            recursive=False,
            rust_timeout=100,
            yield_on_timeout=True,
        )
        next(changes)  # Watching starts here, so an edit during the run is not lost.
        _run_on_our_terminal(arguments)
        print("watching for changes; Ctrl-C ends", flush=True)
        changed = next(filter(None, changes))
        print(f"\nchanged: {min(name for _, name in changed)}", flush=True)


def _run_on_our_terminal(arguments: Sequence[str]) -> None:
    with subprocess.Popen([sys.executable, "-m", "layers", *arguments]) as child:
        try:
            child.wait()
        finally:
            child.terminate()
            child.wait()
