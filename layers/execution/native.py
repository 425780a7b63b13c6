"""Build a program as it was written, by the recipe of a compiler that makes executables."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from layers import process
from layers.cases import LANGUAGE_BY_SUFFIX, Language, Program
from layers.cases.fortran_modules import order_files
from layers.errors import NoEvidence, Rejected
from layers.execution.bitcode import open_builder
from layers.execution.executable import PROGRAM_NAME, Builder, Executable, split_link_flags
from layers.execution.observer import build_observer
from layers.toolchains.llvm import Llvm, read_prefix
from layers.toolchains.native import OLD_C_FLAGS, NativeCompiler

LENIENT_FLAGS = ("-w", *OLD_C_FLAGS)

_IGNORED = re.compile(
    r"warning: (ignoring .#pragma omp.*?|extra tokens at the end of .#pragma omp.*?"
    r"|.*?OpenMP.*(?:ignored|not (?:yet )?(?:supported|implemented)).*?)(?: \[-W.*)?$",
    re.M,
)


def find_runtimes(compiler: NativeCompiler) -> Llvm | None:
    """The install whose libomp it links. A wrapper script is asked where its Clang lives."""
    if compiler.llvm or compiler.runtime != "libomp":
        return compiler.llvm
    argv = [*compiler.tool.argv, "-print-resource-dir"]
    ran = process.run(argv, env=compiler.tool.env, timeout=60)
    parents = Path(ran.out.strip()).parents
    return read_prefix(parents[2]) if ran.ok and len(parents) > 2 else None


def build_native(
    program: Program,
    compiler: NativeCompiler,
    folder: Path,
    *,
    timeout: float,
    flags: Sequence[str] = (),
    offload: bool = False,
) -> Executable:
    """Build with OpenMP. With `offload`, a compiler that has a host device targets it."""
    builder = open_builder(compiler, folder, timeout)
    return _build_parallel(builder, program, compiler, flags, offload=offload)


def build_opinion(
    program: Program,
    compiler: NativeCompiler,
    folder: Path,
    *,
    timeout: float,
    flags: Sequence[str] = (),
    offload: bool = False,
) -> Executable:
    """Build for a second opinion. A compiler that ignores a directive has none, and so fails."""
    recipe = compiler.build
    warnings = () if program.language == "fortran" else ("-Wunknown-pragmas",)
    lenient = (*(flag for flag in recipe.lenient if flag != "-w"), *warnings)
    compiler = replace(compiler, recipe=replace(recipe, lenient=lenient))
    own_flags = tuple(flag for flag in program.flags if not re.match(r"-w$|-Werror", flag))
    builder = open_builder(compiler, folder, timeout)
    built = _build_parallel(
        builder, replace(program, flags=own_flags), compiler, flags, offload=offload
    )
    if ignored := _IGNORED.search(builder.warnings):
        raise Rejected(ignored[1])
    return built


def build_serial(
    program: Program,
    compiler: NativeCompiler,
    folder: Path,
    *,
    timeout: float,
    flags: Sequence[str] = (),
) -> Executable:
    """Ignore the directives. The runtime is linked only to answer calls such as `omp_get_wtime`."""
    if compiler.build.serial is None:
        raise Rejected(f"{compiler.name} has no way to ignore directives")
    builder = Builder(compiler.tool, folder, timeout)
    path = _link(builder, program, compiler, flags, compiler.build.serial)
    return Executable(path, dict(compiler.tool.env), commands=(*builder.commands,))


def compile_objects(
    program: Program, compiler: NativeCompiler, folder: Path, *, timeout: float
) -> None:
    """Compile a program that is not meant to be linked."""
    recipe, (compiling, _) = compiler.build, split_link_flags(program.flags)
    builder = Builder(compiler.tool, folder, timeout)
    builder.run(*recipe.lenient, *recipe.openmp, *compiling, "-c", *_name_files(program))


def list_foreign_languages(program: Program, compiler: NativeCompiler) -> list[Language]:
    """List the languages of a program's files that this compiler's driver doesn't build."""
    known = {program.language, *compiler.build.other_languages}
    return sorted(_list_languages(program) - known)


def link_observer(folder: Path) -> list[str | Path]:
    # Unless undefined symbols are allowed, ld reads all of libLLVM, which libomptarget needs.
    return [
        "-Wl,--allow-shlib-undefined,--no-as-needed",
        build_observer(folder),
        "-Wl,-rpath,$ORIGIN",
    ]


def list_libraries(files: Sequence[Path]) -> list[str]:
    """What programs expect without asking. Clang calls libatomic for types such as long double."""
    is_cxx = any(LANGUAGE_BY_SUFFIX.get(file.suffix) == "c++" for file in files)
    return ["-Wl,--as-needed", *(["-lstdc++"] if is_cxx else []), "-lm", "-latomic"]


def _build_parallel(
    builder: Builder,
    program: Program,
    compiler: NativeCompiler,
    flags: Sequence[str],
    *,
    offload: bool,
) -> Executable:
    llvm = find_runtimes(compiler)
    env = {**(llvm.env if llvm else {}), **compiler.tool.env}
    options: list[str | Path] = [*compiler.build.openmp, *flags]
    if llvm and not compiler.llvm:
        options += [f"-L{libraries}" for libraries in llvm.library_folders]
    device = compiler.build.devices.get("host") if offload else None
    if device:
        options += [*device.flags, *(link_observer(builder.folder) if device.observed else ())]
        env |= device.env
    path = _link(builder, program, compiler, options)
    return Executable(path, env, device is not None, None, (*builder.commands,))


def _link(
    builder: Builder,
    program: Program,
    compiler: NativeCompiler,
    options: Sequence[str | Path],
    last: Sequence[str] = (),
) -> Path:
    recipe, (compiling, linking) = compiler.build, split_link_flags(program.flags)
    output = builder.folder / PROGRAM_NAME
    libraries = (*linking, *last, *recipe.list_libraries(_list_languages(program)))
    files = _name_files(program)
    builder.run(*recipe.lenient, *options, *compiling, *files, *libraries, "-o", output)
    if not output.is_file():
        raise NoEvidence("the compiler reported success but wrote no executable")
    return output


def _name_files(program: Program) -> list[str | Path]:
    """Name the files in order, with the language of a test that overrides its suffix."""
    if LANGUAGE_BY_SUFFIX.get(program.path.suffix, program.language) != program.language:
        return ["-x", program.language, program.path, "-x", "none", *program.sources]
    return [*order_files(program)]


def _list_languages(program: Program) -> set[Language]:
    suffixes = (file.suffix for file in program.sources)
    return {program.language} | {
        LANGUAGE_BY_SUFFIX.get(suffix, program.language) for suffix in suffixes
    }
