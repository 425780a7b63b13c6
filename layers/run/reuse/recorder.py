"""Note every step that involves the compiler while a case is judged."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, cast

from layers import process
from layers.cases import DirectiveCase
from layers.compilers import Compiler, NativeCompiler
from layers.run.cache.inputs import list_runtime_files
from layers.run.reuse.steps import Action, AdapterCall, Step, Taken, note_answer, take_step
from layers.toolchains import Tool

# The cache's key holds the settings, and the workspace is ours.
_UNRECORDED = ("settings", "workspace")
# As the base class has them, these only pass on what other methods and processes give.
_TRANSPARENT = ("read_source", "model_offload")

Journal = list[Step | None]  # None marks a step that could not be recorded.


class Recorder:
    """The steps of one case, or of one batch of directives."""

    def __init__(self, compiler: Compiler, programs: Collection[str]):
        self.journal: Journal = []
        self.directives: dict[DirectiveCase, Step | None] = {}  # Each one's own step.
        self.ready: dict[object, Taken] = {}  # Answers that a replay has fetched already.
        self._compiler, self._programs = compiler, set(programs)
        self._properties: dict[object, Taken] = {}
        self._written: set[str] = set()

    @contextmanager
    def record(self) -> Iterator[Compiler]:
        """Give the stand-in through which the checks must reach the compiler."""
        with process.intercepted(self._see_process), self._journalling(self.journal):
            yield cast("Compiler", _StandIn(self._compiler, self))

    @property
    def is_whole(self) -> bool:
        return None not in self.journal

    def list_steps(self) -> list[Step]:
        return list({step.token: step for step in self.journal if step and step.action}.values())

    def list_watched(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(file for step in self.journal if step for file in step.watched))

    def ask(self, question: AdapterCall) -> Any:
        key = repr(question)
        if key in self._properties:
            taken = self._properties[key]
        elif key in self.ready:
            taken = self.ready.pop(key)
        else:
            taken = self._take(question, partial(question.ask, self._compiler))
        if taken.step and taken.step.outputs is None and not taken.step.inputs:
            self._properties[key] = taken
        self.journal.append(taken.step)
        # A recipe may name another of the compiler's drivers, such as `g++` beside `gcc`.
        tool = taken.value.tool if isinstance(taken.value, NativeCompiler) else taken.value
        if isinstance(tool, Tool) and question.name != "preprocessor":
            self._programs.add(os.path.realpath(tool.argv[0]))
        return taken.unwrap()

    def ask_directives(self, cases: Sequence[DirectiveCase]) -> list[object]:
        with self._journalling(None):
            fresh = [case for case in cases if case not in self.ready]
            answers = self._compiler.reprint_directives(fresh) if fresh else []
            if len(answers) != len(fresh):
                self.journal.append(None)
                return list(answers)
            root = self._compiler.workspace.root
            for case, answer in zip(fresh, answers, strict=True):
                self.ready[case] = Taken(answer, step=note_answer(answer, root))
        self.directives.update((case, self.ready[case].step) for case in cases)
        return [self.ready[case].value for case in cases]

    def _take(self, action: Action, perform: Callable[[], object]) -> Taken:
        try:
            with self._journalling(None):
                taken = take_step(action, perform, self._compiler)
        except BaseException:
            self.journal.append(None)
            raise
        self._written.update(map(os.path.realpath, taken.written))
        return taken

    def _see_process(
        self, call: process.Call, proceed: Callable[[], process.Completed]
    ) -> process.Completed:
        if self._compiler.workspace.journal is None:  # It is part of a step that is being taken.
            return proceed()
        program = call.argv[0]
        if os.path.realpath(program) in self._programs:
            taken = self._take(call, proceed)
            self.journal.append(taken.step)
            return cast("process.Completed", taken.unwrap())
        # Of any other process, the verdict depends on the program, and on what a built one loads.
        watched = [program] if program.startswith("/") and "/layers-" not in program else []
        for word in call.argv if self._written and call.cwd else ():
            if (file := os.path.realpath(Path(call.cwd or "", word))) in self._written:
                self._written.remove(file)
                with self._journalling(None):
                    watched += list_runtime_files(file, call.env, self._compiler.workspace.root)
        self.journal.append(Step(b"", watched=watched))
        return proceed()

    @contextmanager
    def _journalling(self, journal: Journal | None) -> Iterator[None]:
        workspace = self._compiler.workspace
        earlier, workspace.journal = workspace.journal, journal
        try:
            yield
        finally:
            workspace.journal = earlier


class _StandIn:
    """Passes for the adapter, even with `isinstance`, and shows the recorder each use of it."""

    def __init__(self, compiler: Compiler, recorder: Recorder):
        self._parts = compiler, recorder

    def __getattribute__(self, name: str) -> Any:
        compiler, recorder = object.__getattribute__(self, "_parts")
        if name in _UNRECORDED or name.startswith("__"):
            return getattr(compiler, name)
        method = getattr(type(compiler), name, None)
        if name == "reprint_directives":
            return recorder.ask_directives
        is_inherited = method is getattr(Compiler, name, None) and name not in vars(compiler)
        if name in _TRANSPARENT and is_inherited:
            return partial(getattr(Compiler, name), self)
        if inspect.isfunction(method) or inspect.ismethod(method):
            return lambda *arguments, **keywords: recorder.ask(
                AdapterCall(name, arguments, keywords)
            )
        return recorder.ask(AdapterCall(name))
