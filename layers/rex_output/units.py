"""Preprocess a C or CUDA file and parse the result, whether or not its headers exist.

The real preprocessor decides conditionals and expands macros. Its output is then cleared of what
tree-sitter can't parse, such as attributes, which are kept by position.
"""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from tree_sitter import Language, Node, Parser

from layers import process
from layers.errors import Diagnostic, NoEvidence
from layers.evidence.offload import Include, Place, Pragma
from layers.execution.invocation import read_diagnostics
from layers.openmp.directives import SENTINEL
from layers.programs.c_lexemes import LITERAL
from layers.programs.preprocessing import Segment, split_segments
from layers.toolchains import Tool

HOST_HELPER, DEVICE_HELPER = "rex_kmp.h", "rex_nvidia.h"
MAX_MISSING_HEADERS = 50
TYPEOF = "__layers_typeof_"

_INCLUDE = re.compile(r'(?m)^\s*#\s*include\s*["<]([^">\n]+)[">]')
_LINE_DIRECTIVE = re.compile(r"(?m)^[ \t]*#[ \t]*(?:line[ \t]+)?\d+.*")
_ABSENT = re.compile(r"^(.+): No such file or directory|^'(.+)' file not found")
_UNFINISHED = re.compile(r"unterminated|without #if|after #else")
_LITERAL = LITERAL.encode()
_BRACKETS = re.compile(_LITERAL + rb"|^#.*|([][(){}])", re.M)
_EXTENSION = re.compile(
    _LITERAL
    + rb"|^#.*|\b(?:(?P<attribute>__attribute(?:__)?|__launch_bounds__|_Alignas|__align__)\s*\("
    rb"|(?P<typeof>(?:__)?typeof(?:_unqual)?(?:__)?|_Atomic)\s*\("
    rb"|(?P<word>__extension__|__restrict(?:__)?|_Thread_local|_Noreturn|__global__)\b"
    rb"|(?P<complex>(?:long\s+)?(?:double|float)\s+_Complex|_Complex\s+(?:long\s+)?\w+)\b)",
    re.M,
)
_UNTYPED_MAIN = re.compile(rb"((?:\A|[;}])\s*)(main\s*\([^;{}]*\{)")


class Unit:
    """One preprocessed file with its own headers, but without the system's."""

    def __init__(self, name: str, path: str, segments: Iterable[Segment], cuda: bool = False):
        self.name = name
        self.includes: list[Include] = []
        self.pragmas: list[Pragma] = []
        self.typeofs: dict[str, str] = {}
        self._attributes: list[tuple[int, str]] = []
        self._rows: list[tuple[str, int]] = []
        lines = []
        for segment in segments:
            if not segment.system and not segment.file.startswith("<"):
                file = name if segment.file == path else segment.file
                for number, line in enumerate(segment.text.rstrip("\n").split("\n"), segment.line):
                    self._rows.append((file, number))
                    lines.append(self._sift(line, file, number) if "#" in line else line)
        code = "\n".join([*lines, ""]).encode(errors="replace")
        self._check_brackets(code)
        self.code = self._clear_extensions(_UNTYPED_MAIN.sub(rb"\1int \2", code))
        self.root = parse(self.code, cuda)

    def place(self, node: Node, last: bool = False) -> Place:
        return self._place_row((node.end_point if last else node.start_point)[0])

    def attributes(self, start: int, end: int) -> str:
        return " ".join(text for offset, text in self._attributes if start <= offset < end)

    def find_first(self, pattern: re.Pattern[bytes]) -> int | None:
        """The first line of the file itself whose code, strings aside, has `pattern`."""
        for row, line in enumerate(self.code.split(b"\n")):
            if pattern.search(line) and pattern.search(re.sub(_LITERAL, b"", line)):
                file, number = self._rows[row]
                if file == self.name:
                    return number
        return None

    def _place_row(self, row: int) -> Place:
        return Place(*self._rows[min(row, len(self._rows) - 1)]) if self._rows else Place(self.name)

    def _sift(self, line: str, file: str, number: int) -> str:
        """Note a directive line. Only OpenMP's stay in the code."""
        if not line.lstrip().startswith("#"):
            return line
        if SENTINEL.match(line):
            if file == self.name:
                self.pragmas.append(Pragma(line.strip(), number))
            return line.strip()
        if (include := _INCLUDE.match(line)) and file == self.name:
            self.includes.append(Include(include[1], number))
        return ""

    def _check_brackets(self, code: bytes) -> None:
        """tree-sitter mends a cut-off file silently, and what it then shows can't be trusted."""
        opened: list[re.Match[bytes]] = []
        stray = None
        for match in _BRACKETS.finditer(code):
            if match[1] in (b"(", b"[", b"{"):
                opened.append(match)
            elif match[1] and not (opened and opened.pop()[1] + match[1] in b"() [] {}"):
                stray = match
                break
        if stray := stray or (opened[-1] if opened else None):
            place = self._place_row(code.count(b"\n", 0, stray.start()))
            raise unreadable(f"its '{stray[1].decode()}' has no partner", place.file, place.line)

    def _clear_extensions(self, code: bytes) -> bytes:
        cleared = bytearray()
        position = 0
        while match := _EXTENSION.search(code, position):
            cleared += code[position : match.start()]
            position = match.end()
            if not match.lastgroup:
                cleared += match[0]
                continue
            if match[0].endswith(b"("):
                position = _find_closer(code, position)
            text = code[match.start() : position].decode(errors="replace")
            if match.lastgroup == "typeof":
                self.typeofs[name := f"{TYPEOF}{len(self.typeofs)}"] = text[text.index("(") :]
                cleared += name.encode()
            elif match.lastgroup == "complex":
                real = [word for word in text.split() if word != "_Complex"]
                cleared += "_".join(["__complex", *real]).encode()
            else:
                self._attributes.append((len(cleared), text))
            cleared += b" " + b"\n" * text.count("\n")
        return bytes(cleared + code[position:])


def _find_closer(code: bytes, position: int) -> int:
    depth = 1
    for match in _BRACKETS.finditer(code, position):
        depth += (match[1] == b"(") - (match[1] == b")")
        if not depth:
            return match.end()
    return len(code)


def parse(code: bytes, cuda: bool = False) -> Node:
    return _load_parser(cuda).parse(code).root_node


@functools.cache
def _load_parser(cuda: bool) -> Parser:
    if cuda:
        import tree_sitter_cuda

        return Parser(Language(tree_sitter_cuda.language()))
    import tree_sitter_c

    return Parser(Language(tree_sitter_c.language()))


def text_of(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def unreadable(cause: str, file: str, line: int | None = None) -> NoEvidence:
    message = f"the file can't be read as C: {cause}"
    return NoEvidence(message, [Diagnostic(message, file, line)])


def read_unit(
    name: str,
    files: dict[str, str],
    flags: Sequence[str],
    preprocessor: Tool,
    timeout: float,
    cuda: bool = False,
) -> Unit:
    """Read `files[name]`. The helper headers count as empty, so their presence changes nothing."""
    cpp = cuda or Path(name).suffix != ".c"
    # The system's C++ headers are slow to read, and a machine with only C lacks them.
    options = ["-nostdinc", "-D__cplusplus=201703L", "-D__CUDACC__" if cuda else "-w"] * cpp
    options += (flag for flag in flags if not flag.startswith(("-l", "-L", "-Wl,", "-std=c++")))
    with process.scratch_folder() as folder:
        own = folder / "own"
        own.mkdir()
        texts = {Path(key).name: text for key, text in files.items()}
        path = own / Path(name).name
        texts |= {HOST_HELPER: "", DEVICE_HELPER: "", path.name: files[name]}
        for key, text in texts.items():
            if key == path.name or key.endswith(".h"):
                text = _LINE_DIRECTIVE.sub("", text)
                (own / key).write_text(text, encoding="utf-8", errors="surrogateescape")
        stand_ins = StandIns(folder)
        if cpp:
            stand_ins.add(_INCLUDE.findall(files[name]))
        argv = [*preprocessor.argv, "-E", "-dI", "-w", f"-I{own}", *options, *stand_ins.flags]
        ran = stand_ins.run([*argv, "-x", "c", str(path)], preprocessor, timeout)
    errors = read_diagnostics(ran.err)
    # Other errors come of macros that a missing header would have defined.
    for error in errors:
        if _UNFINISHED.search(error.message) or _ABSENT.match(error.message):
            raise unreadable(
                error.message, name if error.file == str(path) else error.file or name, error.line
            )
    if not ran.ok and not errors:
        raise unreadable(ran.err.strip()[:300] or f"the preprocessor {ran.describe_ending()}", name)
    segments, _ = split_segments(ran.stdout.decode(errors="replace"))
    return Unit(name, str(path), segments, cuda or cpp)


class StandIns:
    """Empty headers, searched last, in place of those that don't exist."""

    def __init__(self, root: Path):
        self._root = root
        self._folder = root.joinpath(*"abcdefgh")  # Deep enough for `../../x.h`.
        self._folder.mkdir(parents=True)
        self.flags = ("-idirafter", str(self._folder))

    def add(self, names: Iterable[str]) -> bool:
        """Say whether any was new."""
        added = False
        for name in names:
            path = Path(os.path.normpath(self._folder / name))
            if path.is_relative_to(self._root) and not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch()
                added = True
        return added

    def run(self, argv: Sequence[str], tool: Tool, timeout: float) -> process.Completed:
        """Preprocess again and again, until no header is missed."""
        for _ in range(MAX_MISSING_HEADERS):
            ran = process.run(argv, env={**tool.env, "LC_ALL": "C"}, timeout=timeout)
            absent = (_ABSENT.match(error.message) for error in read_diagnostics(ran.err))
            if not self.add(match[1] or match[2] for match in absent if match):
                break
        return ran
