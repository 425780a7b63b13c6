"""Put contexts into files, and trace what a compiler says of a file back to one directive."""

from __future__ import annotations

import bisect
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from layers.cases import USUAL_SUFFIXES, Language
from layers.errors import CompilerFailure, Diagnostic, NoEvidence, Rejected

# Starts each context's first line, and names its function. Packing appends the context's number.
OWN_NAME = "layers_case_"

_PRINTED = re.compile(rf"((?:#\s*pragma\s+omp\b|[!cC*][$](?i:omp)).*)|{OWN_NAME}(\d+)|layers_end\b")
_SENTINEL = re.compile(r"\s*(?:#\s*pragma\s+omp\b|(?i:!\$omp)(?!&))")


class DirectiveContext(Struct, frozen=True):
    """A directive and the lines around it, which are valid if it is."""

    before: tuple[str, ...]
    directive: str
    after: tuple[str, ...]
    language: Language
    claims: frozenset[str] = frozenset()  # File-scope names that no neighbour may declare.
    alone: bool = False  # It affects the rest of its file, as `requires` does.
    headers: tuple[str, ...] = ()
    fixed_form: bool = False

    @property
    def suffix(self) -> str:
        return ".f" if self.fixed_form else USUAL_SUFFIXES[self.language]

    @property
    def helpers_before(self) -> list[str]:
        """The directives that were added before it."""
        return [line for line in self.before if _SENTINEL.match(line)]

    @property
    def helpers_after(self) -> list[str]:
        return [line for line in self.after if _SENTINEL.match(line)]

    def drop_helpers(self, printed: Sequence[str]) -> tuple[str, ...]:
        """Keep its own lines, for a compiler that prints one line for each added directive."""
        end = max(0, len(printed) - len(self.helpers_after))
        return tuple(printed[len(self.helpers_before) : end])


class ContextFile:
    """One source file. Its contexts are known by their positions in what `pack_files` was given."""

    def __init__(self, stem: str, language: Language, contexts: dict[int, DirectiveContext]):
        self.name = stem + next((c.suffix for c in contexts.values()), USUAL_SUFFIXES[language])
        self.language = language
        self.contexts = contexts
        headers = sorted({header for context in contexts.values() for header in context.headers})
        pieces = [f"#include <{header}>" for header in headers]
        self._positions = list(contexts)
        self._starts: list[int] = []
        self._directive_lines: dict[int, range] = {}
        line = len(pieces) + 1
        for position, context in contexts.items():
            self._starts.append(line)
            first = line + len(context.before)
            self._directive_lines[position] = range(
                first, first + context.directive.count("\n") + 1
            )
            piece = "\n".join((*context.before, context.directive, *context.after))
            pieces.append(piece.replace(OWN_NAME, f"{OWN_NAME}{position}"))
            line = self._directive_lines[position].stop + len(context.after)
        fortran = language == "fortran"
        pieces.append("      subroutine layers_end\n      end" if fortran else "int layers_end;")
        self.text = "\n".join(pieces) + "\n"

    def write_to(self, folder: Path) -> Path:
        path = folder / self.name
        path.write_text(self.text, encoding="utf-8", errors="replace")
        return path

    def find_owner(self, line: int) -> int | None:
        index = bisect.bisect_right(self._starts, line) - 1
        return self._positions[index] if index >= 0 else None

    def starts_context(self, line: int) -> bool:
        return line in self._starts

    def attribute(
        self,
        errors: Iterable[Diagnostic],
        output: str = "",
        about_context: re.Pattern[str] | None = None,
    ) -> dict[int, CompilerFailure]:
        """Find the directives that these errors reject.

        An error rejects a directive only if it is on the directive's line, none came before it from
        an earlier line, and it doesn't match `about_context`. Other errors may be a neighbour's
        doing, so they settle nothing until the context is alone in its file: `NoEvidence`.
        """
        owned: dict[int, list[Diagnostic]] = defaultdict(list)
        for error in errors:
            ours = error.file and error.file.rpartition("/")[2] == self.name
            if ours and error.line and (owner := self.find_owner(error.line)) is not None:
                owned[owner].append(error)
        answers: dict[int, CompilerFailure] = {}
        for position, found in owned.items():
            lines = self._directive_lines[position]
            own = [
                error
                for error in found
                if error.line in lines
                and not (about_context and about_context.search(error.message))
            ]
            previous = found[: found.index(own[0])] if own else found
            early = [error for error in previous if (error.line or 0) < lines.start]
            if own and not early:
                answers[position] = Rejected(own[0].message, own, _list_messages(own))
            elif len(self.contexts) == 1:
                message = f"the compiler refused the code around it: {(early or found)[0].message}"
                answers[position] = NoEvidence(message, (), f"{output}\n{self.text}".strip())
        return answers

    def split_printed(self, text: str) -> dict[int, list[str]]:
        """Sort the directive lines of this file's unparsed text by context, helpers included."""
        found = split_printed(text)
        return {position: found[position] for position in self.contexts if position in found}


def split_printed(text: str) -> dict[int, list[str]]:
    """Sort the directive lines of unparsed files by the positions of their contexts."""
    printed: dict[int, list[str]] = {}
    current: list[str] = []
    for directive, position in _PRINTED.findall(text):
        if directive:
            current.append(directive)
        else:
            current = printed.setdefault(int(position), []) if position else []
    return printed


def pack_files(contexts: Sequence[DirectiveContext], language: Language = "c") -> list[ContextFile]:
    """Use as few files as keep the contexts from affecting each other.

    Without contexts, the result is one file in `language`.
    """
    groups: list[dict[int, DirectiveContext]] = []
    plain: dict[str, dict[int, DirectiveContext]] = {}
    claiming: list[tuple[str, set[str], dict[int, DirectiveContext]]] = []
    for position, context in enumerate(contexts):
        if context.alone:
            groups.append({position: context})
        elif not context.claims:
            plain.setdefault(context.suffix, {})[position] = context
        else:
            for suffix, claims, group in claiming:
                if suffix == context.suffix and claims.isdisjoint(context.claims):
                    claims |= context.claims
                    group[position] = context
                    break
            else:
                claiming.append((context.suffix, set(context.claims), {position: context}))
    groups = [*plain.values(), *(group for _, _, group in claiming), *groups]
    files = [
        ContextFile(f"directives_{number}", next(iter(group.values())).language, group)
        for number, group in enumerate(groups)
    ]
    return files or [ContextFile("directives_0", language, {})]


def _list_messages(errors: Sequence[Diagnostic]) -> str:
    return "\n".join(f"error: {error.message}" for error in errors[:10])
