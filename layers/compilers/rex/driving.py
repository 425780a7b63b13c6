"""Run REX in one of its modes, and collect what it writes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from layers import process
from layers.cases import Program
from layers.compilers import Compiler
from layers.compilers.invocation import invoke
from layers.errors import CompilerFailure, Declined, NoEvidence, Rejected, UsageError
from layers.evidence.generated import GeneratedFiles
from layers.files import read_text
from layers.programs.preprocessing import Source, preprocess

Mode = Literal["parse_only", "ast_only", "analyzing", "lowering"]

_UNSUPPORTED = re.compile(r"unsupported: \[(.+?)\]")
_SOURCE_SUFFIXES = (".c", ".cu", ".cpp", ".h", ".cuh", ".hpp")
_ODD_DIRECTIVE = "#pragma omp parallel    private(   x   ,y  )"
_INVALID_DIRECTIVE = "#pragma omp parallel private(x,,"


def run_mode(
    rex: Compiler,
    mode: Mode,
    source: Path,
    flags: Sequence[str],
    folder: Path,
    timeout: float | None = None,
) -> Path:
    """Compile in `folder`, and return the file that REX unparsed."""
    arguments = [f"-rose:openmp:{mode}", "-rose:skipfinalCompileStep", "-w", "-rose:verbose", "0"]
    arguments += (flag for flag in flags if not flag.startswith(("-l", "-L", "-Wl,")))
    try:
        invoke(rex.tool, [*arguments, "-c", source], folder, timeout or rex.workspace.timeout)
    except Rejected as refusal:
        features = [_UNSUPPORTED.match(diagnostic.message) for diagnostic in refusal.diagnostics]
        if features and features[0] and all(features):
            raise Declined(features[0][1], refusal.diagnostics, refusal.output) from None
        raise
    unparsed = folder / f"rose_{source.name}"
    if not unparsed.is_file():
        raise NoEvidence(f"the compiler reported success, but wrote no {unparsed.name}")
    return unparsed


def read_output(path: Path) -> str:
    try:
        return read_text(path)
    except UsageError as error:
        raise NoEvidence(f"{path.name}: {error.message}") from None


def _read_unchanged(path: Path) -> str:
    """Keep the bytes of a file that will be built: a Latin-1 string literal must not grow."""
    read_output(path)  # It refuses a binary or huge file.
    return path.read_bytes().decode(errors="surrogateescape")


def read_unparsed(rex: Compiler, program: Program, unparsed: Path) -> Source:
    """Read REX's output as the original was read, so comments and inactive text don't count."""
    output = replace(program, path=unparsed, flags=(f"-I{program.path.parent}", *program.flags))
    try:
        return preprocess(output, rex.preprocessor(program.language), rex.workspace.timeout)
    except UsageError as error:
        cause = error.message.removeprefix("the case ")
        raise NoEvidence(f"the compiler's output, {unparsed.name}, {cause}") from None


def refuse_copying(rex: Compiler, mode: Mode) -> None:
    """A copy of the input would pass for a perfect reprint, so see once that this mode parses."""

    def comes_back_verbatim(directive: str) -> bool:
        with rex.workspace.scratch_folder() as folder, suppress(CompilerFailure):
            source = folder / "input" / "probe.c"
            source.parent.mkdir()
            source.write_text(f"void probe(int x, int y) {{\n{directive}\n  x = y = 1;\n}}\n")
            return directive in read_output(run_mode(rex, mode, source, (), folder))
        return False

    def copies() -> bool:
        return comes_back_verbatim(_ODD_DIRECTIVE) and comes_back_verbatim(_INVALID_DIRECTIVE)

    if rex.workspace.once(("copies", rex.tool.argv, mode), copies):
        raise NoEvidence(f"in {mode} mode the compiler copies directives without parsing them")


def ask_unsupported(rex: Compiler) -> list[str]:
    """Ask a compiler that has declined a feature for its declared list. REX itself never does."""

    def ask() -> list[str]:
        argv = [*rex.tool.argv, "--list-unsupported"]
        ran = process.run(argv, env=rex.tool.env, timeout=rex.workspace.timeout)
        return ran.out.splitlines() if ran.ok else []

    return rex.workspace.once(("unsupported", rex.tool.argv), ask)


def translate(rex: Compiler, program: Program) -> GeneratedFiles:
    with rex.workspace.scratch_folder() as folder:
        host = run_mode(rex, "lowering", program.path, program.flags, folder)
        written = (path for path in sorted(folder.iterdir()) if path.suffix in _SOURCE_SUFFIXES)
        files = {path.name: _read_unchanged(path) for path in written}
    device, outlined = (f"rex_lib_{program.path.stem}{suffix}" for suffix in (".cu", ".c"))
    return GeneratedFiles(
        files,
        host.name,
        device if device in files else None,
        outlined if outlined in files else None,
        Path(rex.settings.helpers) if rex.settings.helpers else None,
    )
