"""Ask a compiler whose dumps we can't read whether it accepts directives and programs."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from layers import process
from layers.cases import Language, Program
from layers.cases.flags import drop_link_flags
from layers.cases.fortran_modules import list_module_files
from layers.compilers import Compiler
from layers.compilers.harness import ContextFile
from layers.compilers.harness.asker import Answer, DirectiveAsker
from layers.compilers.harness.complaints import ABOUT_CONTEXT, REFUSING_WARNINGS, join_patterns
from layers.errors import NoEvidence
from layers.evidence.reprints import Reprint
from layers.execution.invocation import classify
from layers.toolchains import Tool

_LIMIT = "this compiler is only asked whether it accepts a directive"
# gfortran puts a quotation of the source between the place and the message.
_SPLIT_MESSAGE = re.compile(
    r"(?m)^(\S.*:\d+:\d+)(?:-\d+)?:\n\n(?:.*\n){1,8}?(?=(?:Fatal )?Error|Warning)"
)
_USUAL_FORM = re.compile(r".+?:\d+:(?:\d+:)? (?:(?:fatal )?error|warning|note|remark|sorry)\b")
# `"f.c", line 3`, `f.f90(3)`, `(f.f90: 3)` and `File = f.f90, Line = 3`.
_ANY_PLACE = re.compile(r"""([^\s"'(=]+\.(?:c|cpp|f|f90))\b\W{1,4}(?:[Ll]ine\W{1,3})?(\d+)""")
_ERROR_WORD = re.compile(r"(?i:\berror\b)|-[SF]-\d")
_WARNING_WORD = re.compile(r"(?i:\bwarning\b)|-W-\d")


class AcceptanceAsker(DirectiveAsker):
    """It knows the complaints of the compilers that we read, since many others derive from them."""

    refusing_warning = join_patterns([*REFUSING_WARNINGS.values(), r"unrecognized .*pragma"])
    about_context = join_patterns(ABOUT_CONTEXT.values())

    def __init__(self, compiler: Compiler, tools: Mapping[Language, Tool]):
        super().__init__(compiler)
        self._tools = tools

    def compile(
        self, files: Sequence[ContextFile], folder: Path, seconds: float
    ) -> process.Completed:
        names = [file.name for file in files]
        return _run(self._tools[files[0].language], names, folder, seconds)

    def read(
        self, files: Sequence[ContextFile], folder: Path, ran: process.Completed
    ) -> dict[int, Answer]:
        if not all((folder / file.name).with_suffix(".o").exists() for file in files):
            raise NoEvidence("the compiler wrote no object file", (), ran.transcript())
        return {position: Reprint((), limit=_LIMIT) for file in files for position in file.contexts}


def accept_program(compiler: Compiler, tool: Tool, program: Program) -> list[Reprint]:
    """Compile a program's own file, and answer for each of its directives."""
    flags = drop_link_flags(program.flags)
    with compiler.workspace.scratch_folder() as folder:
        for file in (*list_module_files(program), program.path):
            ran = _run(tool, [*flags, str(file)], folder, compiler.workspace.timeout)
            if failure := classify(ran):
                raise failure
        if not (folder / program.path.name).with_suffix(".o").exists():
            raise NoEvidence("the compiler wrote no object file", (), ran.transcript())
    directives = compiler.read_source(program).directives
    return [Reprint((), active.file, active.line, _LIMIT) for active in directives]


def respell_messages(text: str) -> str:
    """Give each message that names a file and a line the form `file:line: error: message`."""
    lines = _SPLIT_MESSAGE.sub(r"\1: ", text).split("\n")
    for index, line in enumerate(lines):
        if _USUAL_FORM.match(line) or not (place := _ANY_PLACE.search(line)):
            continue
        if severity := _WARNING_WORD.search(line) or _ERROR_WORD.search(line):
            word = "warning" if severity.re is _WARNING_WORD else "error"
            lines[index] = f"{place[1]}:{place[2]}: {word}: {line[severity.end() :].lstrip(': ')}"
    return "\n".join(lines)


def _run(tool: Tool, arguments: Sequence[str], folder: Path, seconds: float) -> process.Completed:
    ran = process.run([*tool.argv, *arguments], cwd=folder, env=tool.env, timeout=seconds)
    return replace(ran, stderr=respell_messages(ran.err).encode())
