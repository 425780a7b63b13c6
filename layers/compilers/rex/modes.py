"""Run REX in one of its modes, and collect what it writes."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from layers import process
from layers.cases import Program
from layers.cases.flags import drop_link_flags
from layers.compilers import Compiler
from layers.compilers.rex.failures import explain_call
from layers.errors import NoEvidence, UsageError
from layers.evidence.generated import GeneratedFiles
from layers.files import read_text
from layers.programs.preprocessing import Source, preprocess

Mode = Literal["parse_only", "ast_only", "analyzing", "lowering"]

_SOURCE_SUFFIXES = (".c", ".cu", ".cpp", ".cxx", ".h", ".cuh", ".hpp")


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
    arguments += drop_link_flags(flags)
    ran = process.run(
        [*rex.tool.argv, *arguments, "-c", source],
        cwd=folder,
        env=rex.tool.env,
        timeout=timeout or rex.workspace.timeout,
    )
    if failure := explain_call(ran, source):
        raise failure
    unparsed = folder / f"rose_{source.name}"
    if not unparsed.is_file():
        raise NoEvidence(f"the compiler reported success, but wrote no {unparsed.name}")
    return unparsed


def list_checkpoint_options(folder: Path) -> list[str]:
    return ["-rex:ast-json-checkpoint=post-omp-construction", f"-rex:ast-json-dir={folder}"]


def read_output(path: Path) -> str:
    try:
        return read_text(path)
    except UsageError as error:
        raise NoEvidence(f"{path.name}: {error.message}") from None


def unparse(rex: Compiler, mode: Mode, program: Program) -> Source:
    """What a mode prints for a program. A call is slow, so layers that use one mode share it."""

    def run() -> Source:
        with rex.workspace.scratch_folder() as folder:
            unparsed = run_mode(rex, mode, program.path, program.flags, folder)
            return read_unparsed(rex, program, unparsed)

    return rex.workspace.once(("unparse", rex.tool.argv, mode, program.path, program.flags), run)


def read_unparsed(rex: Compiler, program: Program, unparsed: Path) -> Source:
    """Read REX's output as the original was read, so comments and inactive text don't count."""
    output = replace(program, path=unparsed, flags=(f"-I{program.path.parent}", *program.flags))
    try:
        return preprocess(output, rex.preprocessor(program.language), rex.workspace.timeout)
    except UsageError as error:
        cause = error.message.removeprefix("the case ")
        raise NoEvidence(f"the compiler's output, {unparsed.name}, {cause}") from None


def translate(rex: Compiler, program: Program) -> GeneratedFiles:
    suffix = program.path.suffix
    with rex.workspace.scratch_folder() as folder:
        host = run_mode(rex, "lowering", program.path, program.flags, folder)
        written = (p for p in sorted(folder.iterdir()) if p.suffix in (suffix, *_SOURCE_SUFFIXES))
        files = {path.name: _read_unchanged(path) for path in written}

    def find_library(*suffixes: str) -> str | None:
        names = (f"rex_lib_{program.path.stem}{ending}" for ending in suffixes)
        return next((name for name in names if name in files), None)

    helpers = Path(rex.settings.helpers) if rex.settings.helpers else None
    outlined = find_library(suffix, ".c", ".cpp", ".cxx")
    return GeneratedFiles(files, host.name, find_library(".cu"), outlined, helpers)


def _read_unchanged(path: Path) -> str:
    """Keep the bytes of a file that will be built: a Latin-1 string literal must not grow."""
    read_output(path)  # It refuses a binary or huge file.
    return path.read_bytes().decode(errors="surrogateescape")
