"""Run GCC so that it can be read."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from msgspec.structs import replace

from layers import process
from layers.cases import Program
from layers.cases.fortran_modules import list_module_files
from layers.compilers.gcc.driver import Gcc
from layers.errors import CompilerFailure
from layers.execution.invocation import classify
from layers.files import decode_text

DUMP_SYMBOLS = "-fdump-ipa-cgraph=symbols"

# Every error, each on one plain line.
_FLAGS = ("-fopenmp", "-fmax-errors=0", "-fno-diagnostics-show-caret", "-fdiagnostics-color=never")
_FORTRAN_SEVERITY = re.compile(rb"(?m)^(.+?:\d+:\d+)(?:-\d+)?: (Fatal Error|Error|Warning): ")


def run(gcc: Gcc, arguments: Sequence[str], folder: Path, seconds: float) -> process.Completed:
    """Run GCC, and give the Fortran front end's messages the form of the others'."""
    tool = gcc.front_end
    ran = process.run([*tool.argv, *_FLAGS, *arguments], cwd=folder, env=tool.env, timeout=seconds)
    stderr = _FORTRAN_SEVERITY.sub(lambda m: b"%s: %s: " % (m[1], m[2].lower()), ran.stderr)
    return replace(ran, stderr=stderr)


class Dumps(NamedTuple):
    tree: str | None  # A file without functions has none.
    failure: CompilerFailure | None
    symbols: str = ""  # Only if the options hold `DUMP_SYMBOLS`.


def dump_tree(gcc: Gcc, program: Program, stage: str, *options: str) -> Dumps:
    # Fortran's form, and whether it is preprocessed, follow from the file's suffix.
    kind = () if program.language == "fortran" else ("-x", program.language)
    language = (*kind, *gcc.list_lenient_flags(program.language))
    arguments = ["-w", *language, *program.flags, *options, f"-fdump-tree-{stage}=dump"]
    with gcc.workspace.scratch_folder() as folder:
        if modules := [str(file) for file in list_module_files(program)]:
            only_modules = ["-w", *language, *program.flags, "-fsyntax-only", *modules]
            if failure := classify(run(gcc, only_modules, folder, gcc.workspace.timeout)):
                return Dumps(None, failure)
        ran = run(gcc, [*arguments, str(program.path)], folder, gcc.workspace.timeout)
        if not (folder / "dump").exists():
            return Dumps(None, classify(ran))
        dump = decode_text((folder / "dump").read_bytes())
        symbols = "".join(decode_text(file.read_bytes()) for file in folder.glob("symbols"))
    for path in (program.path, program.path.parent):  # Its brackets and quotes would read as code.
        dump = dump.replace(f"[{path}", f"[{quote(os.fsencode(path))}")
    return Dumps(dump, classify(ran), symbols)
