"""Tell a refusal of OpenMP from a refusal of another compiler's dialect of the base language."""

from __future__ import annotations

from layers import process
from layers.cases import Program
from layers.cases.conditions import fit_to_family
from layers.cases.fortran_modules import list_module_files
from layers.compilers import Compiler
from layers.errors import CompilerFailure, Diagnostic, read_diagnostics
from layers.execution.executable import split_link_flags
from layers.toolchains.native import NativeCompiler
from layers.toolchains.opinions import list_second_opinions


def explain_extension(program: Program, compiler: Compiler, refusal: CompilerFailure) -> str | None:
    """Say why a refused program is unsupported, if it is written for another compiler.

    It is if the installed release refuses the same line with OpenMP off, and another takes it.
    """
    native = compiler.native_in(program.language)
    lines = {diagnostic.line for diagnostic in refusal.diagnostics}
    opinions = list_second_opinions(program.language) if native and lines else []
    twin = next((opinion for opinion in opinions if native and opinion.name == native.name), None)
    timeout = compiler.workspace.timeout
    errors = _list_errors(program, twin, timeout) if twin else None
    if not twin or not errors or errors[0].line not in lines:
        return None
    for other in opinions:
        if other is not twin and _list_errors(program, other, timeout) is None:
            cause = f"line {errors[0].line}: {errors[0].message}"
            return (
                f"{twin.name} refuses it even with OpenMP off ({cause}), but {other.name} takes it"
            )
    return None


def _list_errors(
    program: Program, compiler: NativeCompiler, timeout: float
) -> list[Diagnostic] | None:
    """Check a program with OpenMP off. Return None if it is accepted."""
    flags, _ = split_link_flags(fit_to_family(program, compiler.vote).flags)
    language = () if program.language == "fortran" else ("-x", program.language)
    options = (*compiler.build.lenient, "-fsyntax-only", *flags, *language)
    argv = [*compiler.tool.argv, *options, *map(str, (*list_module_files(program), program.path))]
    ran = process.run(argv, env={**compiler.tool.env, "LC_ALL": "C"}, timeout=timeout)
    return None if ran.ok else read_diagnostics(ran.err)
