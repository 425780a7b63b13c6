"""Preprocess a generated C or CUDA file, whether or not its headers exist."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from layers import process
from layers.errors import read_diagnostics
from layers.evidence.offload import Include, Place, Pragma
from layers.openmp.directives import SENTINEL
from layers.programs.c_lexemes import LITERAL
from layers.programs.c_text import CText, Grammar, explain_unreadable
from layers.programs.preprocessing import Segment, split_segments
from layers.toolchains import Tool

HOST_HELPER, DEVICE_HELPER = "rex_kmp.h", "rex_nvidia.h"
MAX_MISSING_HEADERS = 50

_INCLUDE = re.compile(r'(?m)^\s*#\s*include\s*["<]([^">\n]+)[">]')
_LINE_DIRECTIVE = re.compile(r"(?m)^[ \t]*#[ \t]*(?:line[ \t]+)?\d+.*")
_ABSENT = re.compile(r"^(.+): No such file or directory|^'(.+)' file not found")
_UNFINISHED = re.compile(r"unterminated|without #if|after #else")


class Unit:
    """One generated file with its own headers, but without the system's."""

    def __init__(self, name: str, path: str, segments: Iterable[Segment], grammar: Grammar):
        self.name = name
        self.includes: list[Include] = []
        self.pragmas: list[Pragma] = []
        own = [
            replace(segment, file=name) if segment.file == path else segment
            for segment in segments
            if not segment.system and not segment.file.startswith("<")
        ]
        for segment in (segment for segment in own if segment.file == name):
            for number, line in enumerate(segment.text.split("\n"), segment.line):
                if line.lstrip().startswith("#") and SENTINEL.match(line):
                    self.pragmas.append(Pragma(line.strip(), number))
                elif include := _INCLUDE.match(line):
                    self.includes.append(Include(include[1], number))
        self.text = CText(own, grammar)
        self.text.require_paired_brackets()

    def find_first(self, pattern: re.Pattern[bytes]) -> int | None:
        """Return the first line of the file itself whose code, strings aside, has `pattern`."""
        for row, line in enumerate(self.text.code.split(b"\n")):
            if pattern.search(line) and pattern.search(re.sub(LITERAL.encode(), b"", line)):
                place = self.text.place_row(row)
                if place.file == self.name:
                    return place.line
        return None


def read_unit(
    name: str,
    files: dict[str, str],
    flags: Sequence[str],
    preprocessor: Tool,
    timeout: float,
    grammar: Grammar,
) -> Unit:
    """Read `files[name]`. The helper headers count as empty, so their presence changes nothing."""
    options: list[str] = []
    if grammar != "c":  # The system's C++ headers are slow to read, and a machine may lack them.
        options += ("-nostdinc", "-D__cplusplus=201703L")
    if grammar == "cuda":
        options.append("-D__CUDACC__")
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
        if grammar != "c":
            stand_ins.add(_INCLUDE.findall(files[name]))
        argv = [*preprocessor.argv, "-E", "-dI", "-w", f"-I{own}", *options, *stand_ins.flags]
        ran = stand_ins.run([*argv, "-x", "c", str(path)], preprocessor, timeout)
    errors = read_diagnostics(ran.err)
    # Other errors come of macros that a missing header would have defined.
    for error in errors:
        if _UNFINISHED.search(error.message) or _ABSENT.match(error.message):
            file = name if error.file == str(path) else error.file or name
            raise explain_unreadable(error.message, Place(file, error.line))
    if not ran.ok and not errors:
        cause = ran.err.strip()[:300] or f"the preprocessor {ran.describe_ending()}"
        raise explain_unreadable(cause, Place(name))
    segments, _ = split_segments(ran.stdout.decode(errors="replace"))
    return Unit(name, str(path), segments, grammar)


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
