"""Run the system's C preprocessor, and sort its output by the file that it came from."""

from __future__ import annotations

import codecs
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from refc.diagnostics import CompileError, Diagnostic, Location, make_error
from refc.directives import Language
from refc.frontend.headers import BUILT_IN, HeaderIndex, index_headers, read_macros
from refc.frontend.tokens import OPENMP, OTHER_PRAGMA, WORDS, split_tokens
from refc.tree import Token

OPENMP_DATE = 202411
_MAX_SOURCE_BYTES = 16 << 20
_MAX_TOKENS = 2_000_000
_TIME_LIMIT = 60

_OPENMP_LINE = re.compile(r"\s*#\s*pragma\s+omp\b")
_MARKER = re.compile(r'^# (\d+) "((?:\\.|[^"\\\n])*)"([ \d]*)\n', re.M)
_ERROR = re.compile(r"^(.+?):(\d+):(?:(\d+):)? (?:fatal )?error: (.*)", re.M)
_NUMBER_MACRO = re.compile(r"#define \w+ (?:\b\d[\w.]*|[-+*/()<> ])*+")
_MACRO_LINE = re.compile(r"^#(?:define|undef) .*\n", re.M)


@dataclass(eq=False)
class Inclusion:
    """One reading of a file of the user's."""

    path: str
    tokens: list[Token] = field(default_factory=list)
    # By the line of the `#include`. None for a header that its guard skipped.
    includes: dict[int, Inclusion | None] = field(default_factory=dict)
    # Macros that were defined or undefined, each set with the line from which it holds.
    macros: list[tuple[int, dict[str, bool | None]]] = field(default_factory=list)


@dataclass
class Preprocessed:
    main: Inclusion
    tokens: list[Token]  # Of all the user's files, in order.
    headers: list[HeaderIndex]
    own_macros: set[str]  # The user's, but for those that only stand for a number.


def find_c_compiler() -> list[str]:
    for choice in (os.environ.get("CC", ""), "cc", "gcc", "clang"):
        words = shlex.split(choice)
        if words and shutil.which(words[0]):
            return words
    raise make_error("no C compiler was found; install one, or name it in CC", Location("refc"))


def read_source(path: str) -> str:
    """Read a file as the preprocessor does. Bytes that are not UTF-8 survive unchanged."""
    try:
        with Path(path).open("rb") as stream:
            data = stream.read(_MAX_SOURCE_BYTES + 1)
    except OSError as failure:
        raise make_error(f"can't read the file: {failure.strerror}", Location(path)) from None
    if len(data) > _MAX_SOURCE_BYTES:
        raise make_error(f"the file is larger than {_MAX_SOURCE_BYTES >> 20} MiB", Location(path))
    if b"\0" in data:
        line = data.count(b"\n", 0, data.index(b"\0")) + 1
        raise make_error("the file holds a NUL byte: it is binary, or UTF-16", Location(path, line))
    text = data.removeprefix(codecs.BOM_UTF8).decode(errors="surrogateescape")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _run(arguments: list[str], path: str, text: str = "") -> str:
    argv = [*find_c_compiler(), "-E", "-w", *arguments]
    try:
        ran = subprocess.run(
            argv,
            input=text.encode(errors="surrogateescape"),
            capture_output=True,
            env={**os.environ, "LC_ALL": "C"},
            timeout=_TIME_LIMIT,
        )
    except subprocess.TimeoutExpired:
        raise make_error(f"preprocessing took more than {_TIME_LIMIT} s", Location(path)) from None
    except OSError as failure:
        raise make_error(f"can't run {argv[0]}: {failure.strerror}", Location(path)) from None
    if ran.returncode:
        complaint = os.fsdecode(ran.stderr)
        found = [
            Diagnostic(Location(file, int(line), int(column or 1)), message)
            for file, line, column, message in _ERROR.findall(complaint)
        ]
        cause = complaint.strip().partition("\n")[0]
        raise CompileError(found or [Diagnostic(Location(path), f"can't preprocess: {cause}")])
    return ran.stdout.decode(errors="surrogateescape")


def preprocess(path: str, flags: Sequence[str], language: Language) -> Preprocessed:
    """Preprocess a file, keeping its definitions and `#include` lines, which alignment needs."""
    version = ["-U_OPENMP", f"-D_OPENMP={OPENMP_DATE}"]
    name = f"./{path}" if path.startswith("-") else path
    output = _run(["-fopenmp", "-dD", "-dI", *version, *flags, "-x", language, name], path)
    sorter = _Sorter(path, index=language == "c")
    markers = list(_MARKER.finditer(output))
    for marker, following in zip(markers, [*markers[1:], None], strict=True):
        sorter.follow_marker(int(marker[1]), marker[2], marker[3].split())
        sorter.add_text(output, marker.end(), following.start() if following else len(output))
    sorter.end_system_text()
    _expand_directives(sorter.unexpanded, output, path)
    return Preprocessed(sorter.main, sorter.tokens, sorter.headers, sorter.own_macros)


class _Sorter:
    """Follows the line markers. `_open` has an entry a file being read: None for a system's."""

    def __init__(self, path: str, *, index: bool):
        self.main = Inclusion(path)
        self.tokens: list[Token] = []
        self.headers = [index_headers(BUILT_IN)]
        self._files: dict[str, str] = {}
        self.own_macros: set[str] = set()
        self.unexpanded: list[tuple[Token, int]] = []  # With its place in the output.
        self._index = index
        self._open: list[Inclusion | None] = [self.main]
        self._include_lines = [0]  # For each open file, the line of its latest `#include`.
        self._system_text: list[str] = []
        self._macros: dict[str, bool | None] = {}
        self._file, self._line = path, 1

    def follow_marker(self, line: int, quoted: str, flags: list[str]) -> None:
        if quoted not in self._files:
            unescaped = codecs.escape_decode(quoted.encode(errors="surrogateescape"))[0]
            self._files[quoted] = os.fsdecode(unescaped)
        self._file, self._line = self._files[quoted], line
        if "1" in flags:
            parent = self._open[-1]
            entered = None
            if parent and "3" not in flags and not self._file.startswith("<"):
                self.end_system_text()
                entered = parent.includes[self._include_lines[-1]] = Inclusion(self._file)
            elif parent:
                parent.includes.pop(self._include_lines[-1], None)
            self._open.append(entered)
            self._include_lines.append(0)
        elif "2" in flags and len(self._open) > 1:
            if self._open[-1]:
                self.end_system_text()
            self._open.pop()
            self._include_lines.pop()

    def add_text(self, output: str, start: int, end: int) -> None:
        inclusion = self._open[-1]
        if inclusion is None or self._file.startswith("<"):
            self._system_text.append(output[start:end])
            return
        for number, line in enumerate(output[start:end].split("\n"), self._line):
            if line.startswith("#include"):
                self._include_lines[-1] = number
                if '"' in line.partition("/*")[0]:
                    inclusion.includes[number] = None
            elif line.strip():
                self.end_system_text()
                self._add_line(inclusion, line, number, start)
            start += len(line) + 1

    def _add_line(self, inclusion: Inclusion, line: str, number: int, offset: int) -> None:
        if not line.lstrip().startswith("#"):
            tokens = split_tokens(line, self._file, number, 1)
        elif _OPENMP_LINE.match(line):
            tokens = [Token(OPENMP, line.strip(), number, 1, self._file, spaced=True)]
            if any(self._macros.get(word) is not None for word in WORDS.findall(line)):
                self.unexpanded.append((tokens[0], offset))
        elif line.lstrip("# \t").startswith("pragma"):
            tokens = [Token(OTHER_PRAGMA, line.strip(), number, 1, self._file, spaced=True)]
        else:
            macros = read_macros(line)
            self.own_macros.update(() if _NUMBER_MACRO.fullmatch(line) else macros)
            self._record_macros(macros, number)
            return
        inclusion.tokens += tokens
        self.tokens += tokens
        if len(self.tokens) > _MAX_TOKENS:
            raise make_error(f"the program has more than {_MAX_TOKENS} tokens", tokens[0])

    def end_system_text(self) -> None:
        if self._system_text:
            text = "".join(self._system_text)
            self._system_text.clear()
            index = index_headers(text) if self._index else HeaderIndex({}, read_macros(text))
            self.headers.append(index)
            self._record_macros(index.macros, 0)

    def _record_macros(self, macros: dict[str, bool | None], line: int) -> None:
        self._macros.update(macros)
        for inclusion, included_at in zip(self._open, self._include_lines, strict=True):
            if inclusion:
                is_own_line = line and inclusion is self._open[-1]
                inclusion.macros.append((line if is_own_line else included_at, macros))


def _expand_directives(pragmas: list[tuple[Token, int]], output: str, path: str) -> None:
    """Expand macros in directives that the preprocessor is too old to know as OpenMP's."""
    if not pragmas:
        return
    lines: list[str] = []
    start = 0
    for token, offset in pragmas:
        lines += _MACRO_LINE.findall(output, start, offset)
        lines.append(f"@ {_OPENMP_LINE.sub('', token.value, count=1)}\n")
        start = offset
    expanded = _run(["-P", "-undef", "-x", "c", "-"], path, "".join(lines)).split("\n")
    texts = (line[1:].strip() for line in expanded if line.startswith("@"))
    for (token, _), text in zip(pragmas, texts, strict=False):
        token.value = f"#pragma omp {text}"
