"""Read a program's files, and build them with the compiler under test."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from cpu_equiv.panel import BUILD_TIMEOUT
from layers.cases import LANGUAGE_BY_SUFFIX, Program
from layers.compilers import Compiler
from layers.errors import CompilerFailure
from layers.evidence.generated import GeneratedFiles
from layers.execution.executable import Executable
from layers.execution.lowered import build_lowered
from layers.execution.native import build_native
from layers.layer import Context
from layers.programs.preprocessing import Source
from layers.toolchains.llvm import find_llvm


class BackEndFailure(CompilerFailure):
    """The compiler succeeded, but what it wrote doesn't build."""


def read_sources(program: Program, context: Context) -> list[Source]:
    """Read each of a program's files, the first one first."""
    units = (
        replace(program, path=path, language=LANGUAGE_BY_SUFFIX[path.suffix])
        for path in program.sources
        if path.suffix in LANGUAGE_BY_SUFFIX
    )
    return list(map(context.read_source, (program, *units)))


def translate_all(compiler: Compiler, program: Program) -> dict[Path, GeneratedFiles]:
    """Lower each of a program's source files."""
    others = (replace(program, path=path, sources=()) for path in program.sources)
    return {unit.path: compiler.translate(unit) for unit in (program, *others)}


def build_under_test(
    program: Program, compiler: Compiler, folder: Path, *, offload: bool, flags: Sequence[str] = ()
) -> Executable:
    """Build with the compiler under test. `flags` go to whatever makes the executable."""
    timeout = compiler.workspace.timeout
    if native := compiler.native_for(program):
        return build_native(program, native, folder, timeout=timeout, flags=flags, offload=offload)
    units = translate_all(compiler, program)
    try:
        return build_lowered(
            units,
            find_llvm(),
            folder,
            timeout=max(timeout, BUILD_TIMEOUT),
            flags=(*compiler.settings.preprocessor_flags, *program.flags, *flags),
            openmp=compiler.openmp,
            interleave=True,
        )
    except CompilerFailure as failure:
        raise BackEndFailure(failure.message, failure.diagnostics, failure.output) from None
