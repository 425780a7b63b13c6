"""Find the files of a Fortran program that must be compiled first, for the modules they define."""

from __future__ import annotations

import re
from pathlib import Path

from msgspec.structs import replace

from layers.cases import LANGUAGE_BY_SUFFIX, Program
from layers.errors import CompilerFailure, UsageError
from layers.files import read_text

_DEFINED = re.compile(r"(?im)^\s*(?:module\s+|submodule\s*\(.*\)\s*)(\w+)\s*(?:[!;]|$)")
_MISSING = re.compile(r"module file (?:for module )?'(\w+)")  # As Flang and gfortran say it.
_INTRINSIC = re.compile(r"omp_lib|iso_|ieee_")
_USED = re.compile(
    r"(?im)(?:^(?:[!c*]\$|\s*!\$)?|;)\s*use(?:\s*(?:,\s*\w+\s*)?::\s*|\s+)(\w+)"
    r"|^\s*submodule\s*\(\s*(\w+)(?:\s*:\s*(\w+))?"
)


def require_modules(program: Program, refusal: CompilerFailure) -> None:
    """Blame the case, and not the compiler, for using a module that none of its files defines."""
    first = refusal.diagnostics[0] if refusal.diagnostics else None
    if not (first and (missing := _MISSING.search(first.message))):
        return
    texts = (read_text(file).lower() for file in (program.path, *program.sources))
    name = missing[1].lower()
    if not _INTRINSIC.match(name) and not any(name in _DEFINED.findall(text) for text in texts):
        message = f"the case uses the module '{name}', which none of its 'sources' defines"
        raise UsageError(message, first.file, first.line)


def order_files(program: Program) -> list[Path]:
    """List a program's files, each Fortran module before the files that use it."""
    files = (program.path, *program.sources)
    ordered: list[Path] = []
    for file in files:
        others = tuple(other for other in files if other != file)
        if file not in ordered:
            ordered += (*list_module_files(replace(program, path=file, sources=others)), file)
    return list(dict.fromkeys(ordered))


def list_module_files(program: Program) -> list[Path]:
    """The files of `sources` whose modules its own file needs, each after those that it needs."""
    others = [file for file in program.sources if LANGUAGE_BY_SUFFIX.get(file.suffix) == "fortran"]
    if program.language != "fortran" or not others:
        return []
    texts = {file: read_text(file).lower() for file in (*others, program.path)}
    homes = {name: file for file, text in texts.items() for name in _DEFINED.findall(text)}
    ordered: list[Path] = []
    seen = {program.path}

    def add_needed_by(file: Path) -> None:
        for name in (name for names in _USED.findall(texts[file]) for name in names):
            if name in homes and (home := homes[name]) not in seen:
                seen.add(home)
                add_needed_by(home)
                ordered.append(home)

    add_needed_by(program.path)
    return ordered
