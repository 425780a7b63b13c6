"""Ask a compiler that takes many files at once, and goes on after an error, about directives."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import ClassVar

from layers.cases import DirectiveCase, Language
from layers.compilers import Compiler
from layers.compilers.harness import ContextFile, DirectiveContext, build_context, pack_files
from layers.compilers.harness.batches import answer_in_batches
from layers.compilers.harness.files import split_printed
from layers.errors import CompilerFailure, Crashed, Diagnostic, NoEvidence, Rejected
from layers.evidence.reprints import Reprint
from layers.execution.invocation import classify, read_diagnostics
from layers.openmp.directives import read_directive
from layers.process import Completed

Answer = Reprint | CompilerFailure

_UNSCREENED_SECONDS = 2.0
_WARNING = re.compile(r"(?m)^(.+?):(\d+):(?:\d+:)? warning: (.*)")
_CRASH_PLACE = re.compile("current parser token|at annotation token|internal compiler error")


class DirectiveAsker(ABC):
    """An acceptance counts only from a process that succeeded, and a rejection only on its line."""

    refusing_warning: ClassVar[re.Pattern[str]]  # See `complaints` for these two.
    about_context: ClassVar[re.Pattern[str]]
    # Whether files go through `screen` first: it can't be trusted to print what it rejects.
    screens: ClassVar[bool] = False

    def __init__(self, compiler: Compiler):
        self._workspace = compiler.workspace
        self._openmp = compiler.openmp

    @abstractmethod
    def compile(self, files: Sequence[ContextFile], folder: Path, seconds: float) -> Completed:
        """Run the compiler so that it prints the files, which are in `folder`."""

    @abstractmethod
    def read(self, files: Sequence[ContextFile], folder: Path, ran: Completed) -> dict[int, Answer]:
        """Answer for every context from what a successful `compile` printed."""

    def screen(self, files: Sequence[ContextFile], folder: Path, seconds: float) -> Completed:
        """Check the files, with no need to print them."""
        return self.compile(files, folder, seconds)

    def ask(self, cases: Sequence[DirectiveCase]) -> list[Answer]:
        by_language: dict[Language, dict[int, DirectiveContext]] = defaultdict(dict)
        for index, case in enumerate(cases):
            by_language[case.language][index] = build_context(
                case.text, case.language, self._openmp
            )
        answers: dict[int, Answer] = {}
        for language, contexts in by_language.items():
            hopeful = {index: context for index, context in contexts.items() if cases[index].valid}
            if self.screens and hopeful:
                answers |= self._try_unscreened(hopeful)
            for screening in (True, False) if self.screens else (False,):
                waiting = [index for index in contexts if index not in answers]
                found = answer_in_batches(
                    [contexts[index] for index in waiting],
                    partial(self._attempt, screening=screening, language=language),
                    self._workspace.timeout,
                )
                answers |= {i: a for i, a in zip(waiting, found, strict=True) if a is not None}
        return [answers[index] for index in range(len(cases))]

    def _try_unscreened(self, contexts: dict[int, DirectiveContext]) -> dict[int, Answer]:
        """Print directives that should be valid in one process. Any complaint voids its answers."""
        files = pack_files(list(contexts.values()))
        with self._workspace.scratch_folder() as folder, suppress(CompilerFailure):
            for file in files:
                file.write_to(folder)
            ran = self.compile(files, folder, min(self._workspace.timeout, _UNSCREENED_SECONDS))
            if not classify(ran) and not self._list_complaints(ran):
                found = self.read(files, folder, ran)
                return {index: found[position] for position, index in enumerate(contexts)}
        return {}

    def _attempt(
        self,
        contexts: Sequence[DirectiveContext],
        seconds: float,
        *,
        screening: bool,
        language: Language,
    ) -> Mapping[int, Answer | None]:
        """Answer for the contexts that one process settles.

        While screening, None stands for a directive that drew no error.
        """
        files = pack_files(contexts, language)
        with self._workspace.scratch_folder() as folder:
            for file in files:
                file.write_to(folder)
            ran = (self.screen if screening else self.compile)(files, folder, seconds)
            failure = classify(ran)
            if failure and not isinstance(failure, Rejected):
                if len(contexts) > 1 and (
                    found := self._try_suspect(files, ran, screening=screening)
                ):
                    return found
                raise failure
            refused = self._find_refused(files, ran, seconds, screening=screening)
            if failure and not refused:
                raise _disown(failure)
            if screening:  # Those whose errors may be a neighbour's doing wait for the next round.
                accused = _list_accused(files, self._list_complaints(ran))
                return dict.fromkeys(set(range(len(contexts))) - accused) | refused
            return refused if failure else {**self.read(files, folder, ran), **refused}

    def _try_suspect(
        self, files: Sequence[ContextFile], ran: Completed, *, screening: bool
    ) -> dict[int, Answer | None]:
        """Ask alone about the directive that a failed process points at.

        A crash report or a flood of errors often names a line, which saves bisecting.
        """
        lines = ran.err.splitlines()[-200:]
        reports = [line for line in lines if _CRASH_PLACE.search(line)]
        text = "".join(reports[:1] or (lines[-2:-1] if ran.ending == "flood" else []))
        for file in files:
            place = re.search(rf"\b{re.escape(file.name)}:(\d+)", text)
            if place and (position := file.find_owner(int(place[1]))) is not None:
                context = file.contexts[position]
                answer = self._ask_alone(context, self._workspace.timeout, screening=screening)
                return {position: answer} if isinstance(answer, Crashed) else {}
        return {}

    def _list_complaints(self, ran: Completed) -> list[Diagnostic]:
        text = ran.err
        complaints = [] if ran.ok else list(dict.fromkeys(read_diagnostics(text)))
        return complaints + [
            Diagnostic(message, file, int(line))
            for file, line, message in _WARNING.findall(text)
            if self.refusing_warning.search(message)
        ]

    def _find_refused(
        self, files: Sequence[ContextFile], ran: Completed, seconds: float, *, screening: bool
    ) -> dict[int, Answer | None]:
        by_file = _sort_by_file(self._list_complaints(ran))
        answers: dict[int, Answer | None] = {}
        for file in files:
            errors = by_file[file.name]
            found = file.attribute(errors, "", self.about_context)
            answers |= {p: _excuse_error_directive(file.contexts[p], f) for p, f in found.items()}
            # Where a context's very first line is wrong, the one before has run over into it.
            overrun = {
                file.find_owner(e.line) for e in errors if e.line and file.starts_context(e.line)
            }
            doubtful = sorted(_list_accused([file], errors) - found.keys())
            for position in doubtful:
                if position not in overrun or position == doubtful[0]:
                    answers[position] = self._ask_alone(
                        file.contexts[position], seconds, screening=screening
                    )
        return answers

    def _ask_alone(
        self, context: DirectiveContext, seconds: float, *, screening: bool
    ) -> Answer | None:
        try:
            return self._attempt(
                [context], seconds, screening=screening, language=context.language
            )[0]
        except CompilerFailure as failure:
            return failure


def ask_by_version(
    cases: Sequence[DirectiveCase],
    fit: Callable[[DirectiveCase], str],
    make_asker: Callable[[str], DirectiveAsker],
) -> list[Answer]:
    """Ask a compiler that has a mode for each OpenMP version, each case in the one that fits."""
    by_version: dict[str, list[int]] = defaultdict(list)
    for index, case in enumerate(cases):
        by_version[fit(case)].append(index)
    answers: dict[int, Answer] = {}
    for version, indices in by_version.items():
        found = make_asker(version).ask([cases[index] for index in indices])
        answers.update(zip(indices, found, strict=True))
    return [answers[index] for index in range(len(cases))]


def read_printed(
    files: Sequence[ContextFile],
    text: str,
    read: Callable[[DirectiveContext, list[str], int], Reprint],
) -> dict[int, Answer]:
    """Answer from unparsed files. `read` gets a context, its directive lines and its position."""
    printed = split_printed(text)
    return {
        position: read(context, printed[position], position)
        if position in printed
        else NoEvidence("the compiler did not print the code around this directive")
        for file in files
        for position, context in file.contexts.items()
    }


def _sort_by_file(complaints: Sequence[Diagnostic]) -> dict[str, list[Diagnostic]]:
    by_file: dict[str, list[Diagnostic]] = defaultdict(list)
    for complaint in complaints:
        by_file[(complaint.file or "").rpartition("/")[2]].append(complaint)
    return by_file


def _list_accused(files: Sequence[ContextFile], complaints: Sequence[Diagnostic]) -> set[int]:
    """The contexts that have a complaint on any of their lines."""
    by_file = _sort_by_file(complaints)
    owners = (file.find_owner(error.line or 0) for file in files for error in by_file[file.name])
    return {owner for owner in owners if owner is not None}


def _disown(refusal: CompilerFailure) -> CompilerFailure:
    """Turn a refusal into a lack of evidence.

    A refusal that names no line of a context may have any cause, so it rejects nothing.
    """
    message = f"the compiler failed, but named no line of the directive: {refusal.message}"
    return NoEvidence(message, (), refusal.output)


def _excuse_error_directive(context: DirectiveContext, failure: CompilerFailure) -> Answer:
    """Accept a directive that the compiler obeyed by stopping.

    An error that an `error` directive asks for shows that the directive was understood.
    """
    if "error" not in context.directive or read_directive(context.directive).name != "error":
        return failure
    letters = re.sub(r"\\.|\W", "", context.directive)
    obeyed = (
        error.message == "ERROR"
        or re.match(r".pragma omp error. encountered", error.message)
        or "message" + re.sub(r"<U\+\w+>|\W", "", error.message) in letters
        for error in failure.diagnostics
    )
    if failure.diagnostics and all(obeyed):
        return Reprint((), limit="the compiler obeys this directive, and so prints nothing")
    return failure
