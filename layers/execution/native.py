"""Build a program as it was written: with Clang, with GCC, or with its directives ignored."""

from __future__ import annotations

import platform
import shutil
from collections.abc import Sequence
from pathlib import Path

from layers import process
from layers.cases import LANGUAGE_BY_SUFFIX, Program
from layers.compilers import NativeCompiler
from layers.errors import NoEvidence
from layers.execution.executable import PROGRAM_NAME, Builder, Executable, split_link_flags
from layers.execution.observer import build_observer
from layers.toolchains import Tool
from layers.toolchains.llvm import Llvm, read_prefix

HOST_DEVICE = f"{platform.machine()}-pc-linux-gnu"
# Otherwise a failed offload silently runs on the host.
OFFLOAD_ENV = {"OMP_TARGET_OFFLOAD": "mandatory"}
# Old C that Clang refuses by default, and that GCC 12 and REX take.
LENIENT_FLAGS = (
    "-w",
    "-Wno-error=implicit-function-declaration",
    "-Wno-error=implicit-int",
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=return-type",
)


def clang_of(llvm: Llvm, openmp: str | None = None) -> NativeCompiler:
    """An install's Clang, at its newest OpenMP or at `openmp`."""
    newest = "6.0" if llvm.major >= 21 else "5.2"
    version = min(max(openmp or newest, "4.5"), newest).replace(".", "")
    tool = Tool((*llvm.clang.argv, f"-fopenmp-version={version}"), llvm.env)
    return NativeCompiler(tool, "libomp", llvm)


def find_gcc() -> NativeCompiler | None:
    program = shutil.which("gcc")
    return NativeCompiler(Tool((str(Path(program).absolute()),)), "libgomp") if program else None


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
    """Build with OpenMP. With `offload`, a compiler that can targets the host device."""
    builder = Builder(compiler.tool, folder, timeout)
    llvm = find_runtimes(compiler)
    env = {**(llvm.env if llvm else {}), **compiler.tool.env}
    options: list[str | Path] = ["-fopenmp", *flags]
    offloads = offload and compiler.runtime == "libomp"
    if llvm:
        options.append("-fno-crash-diagnostics")
        options += [f"-L{libraries}" for libraries in llvm.library_folders]
    if offloads:
        options += [f"-fopenmp-targets={HOST_DEVICE}", *link_observer(builder.folder)]
        env |= OFFLOAD_ENV
    return Executable(_build(builder, program, options), env, offloads, None, (*builder.commands,))


def build_serial(
    program: Program,
    compiler: NativeCompiler,
    folder: Path,
    *,
    timeout: float,
    flags: Sequence[str] = (),
) -> Executable:
    """Ignore the directives. The runtime is linked only to answer calls such as `omp_get_wtime`."""
    builder = Builder(compiler.tool, folder, timeout)
    libraries = [f"-L{name}" for name in compiler.llvm.library_folders] if compiler.llvm else []
    runtime = compiler.runtime.replace("lib", "-l")
    path = _build(builder, program, [*flags, *libraries], "-fno-openmp", runtime)
    return Executable(path, dict(compiler.tool.env), commands=(*builder.commands,))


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


def _build(builder: Builder, program: Program, options: Sequence[str | Path], *last: str) -> Path:
    files = (program.path, *program.sources)
    compiling, linking = split_link_flags(program.flags)
    output = builder.folder / PROGRAM_NAME
    libraries = (*linking, *last, *list_libraries(files))
    builder.run(*LENIENT_FLAGS, *options, *compiling, *files, *libraries, "-o", output)
    if not output.is_file():
        raise NoEvidence("the compiler reported success but wrote no executable")
    return output
