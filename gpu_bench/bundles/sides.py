"""Build one executable: with a Clang, from generated files, or by a benchmark's own commands."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from gpu_bench.bundles.rig import Rig
from gpu_bench.bundles.translation import as_program
from gpu_bench.spec import PLACEHOLDER, SideTable
from layers import process
from layers.compilers import NativeCompiler
from layers.errors import NoEvidence, Rejected
from layers.evidence.generated import GeneratedFiles
from layers.execution.cuda import SKIP_LIBLLVM, build_lowered_for_cuda
from layers.execution.lowered import build_lowered
from layers.execution.native import build_native, find_runtimes
from layers.toolchains import Tool


class BuiltProgram(Struct, frozen=True):
    program: Path
    files: tuple[Path, ...]  # It reads these from its working folder.
    commands: tuple[str, ...]
    env: dict[str, str]  # Under this, its libraries are found.


def build_with_clang(
    rig: Rig,
    clang: NativeCompiler,
    sources: Sequence[Path],
    flags: Sequence[str],
    scratch: Path,
    *,
    lto: bool,
) -> BuiltProgram:
    program = replace(as_program(sources[0], flags), sources=tuple(sources[1:]))
    offload = [*rig.list_offload_flags(find_runtimes(clang), lto=lto), SKIP_LIBLLVM]
    clang = replace(clang, tool=Tool(clang.tool.argv, _add_cuda(rig, clang.tool.env)))
    built = build_native(program, clang, scratch, timeout=rig.timeout, flags=offload)
    return BuiltProgram(built.path, (), built.commands, built.env)


def build_generated(
    rig: Rig,
    units: dict[Path, GeneratedFiles],
    flags: Sequence[str],
    device_flags: Sequence[str],
    openmp: str,
    scratch: Path,
) -> BuiltProgram:
    if target := rig.cuda_target:
        built = build_lowered_for_cuda(
            units,
            target,
            scratch,
            timeout=rig.timeout,
            flags=flags,
            openmp=openmp,
            device_flags=device_flags,
        )
    else:
        built = build_lowered(
            units, rig.llvm, scratch, timeout=rig.timeout, flags=flags, openmp=openmp
        )
    return BuiltProgram(built.path, tuple(filter(None, [built.image])), built.commands, built.env)


def build_by_commands(
    rig: Rig,
    clang: NativeCompiler,
    table: SideTable,
    flags: Sequence[str],
    folder: Path,
    *,
    lto: bool,
) -> BuiltProgram:
    """Run the commands in `folder`, a copy of the benchmark's. None goes through a shell."""
    llvm = find_runtimes(clang) or rig.llvm
    linking = [f"-L{libraries}" for libraries in llvm.library_folders]
    values: dict[str, list[str]] = {
        "cc": list(clang.tool.argv),
        "flags": list(flags),
        "offload": ["-fopenmp", *rig.list_offload_flags(llvm, lto=lto), *linking],
        "device": [rig.device],
        "arch": [rig.arch or ""],
        "llvm": [str(llvm.prefix)],
        "cuda": [str(rig.cuda.prefix) if rig.cuda else ""],
    }
    env = _add_cuda(rig, llvm.env | clang.tool.env)
    if any("{compiler}" in command for command in table.commands):
        values["compiler"] = list(rig.compiler.tool.argv)
        env |= rig.compiler.tool.env
    program = folder / (table.executable or "")
    program.unlink(missing_ok=True)  # An old one must not pass for this build's.
    commands = [_expand(command, values) for command in table.commands]
    for argv in commands:
        ran = process.run(argv, cwd=folder, env=env, timeout=rig.timeout)
        if not ran.ok:
            raise Rejected(f"the build command {ran.describe_ending()}", output=ran.transcript())
    files = tuple(folder / name for name in table.files)
    for file in (program, *files):
        if not file.is_file():
            raise NoEvidence(f"the build commands made no '{os.path.relpath(file, folder)}'")
    return BuiltProgram(program, files, tuple(map(shlex.join, commands)), env)


def copy_tree(folder: Path, root: str, scratch: Path) -> Path:
    """Copy a benchmark's root without old objects, and return where its folder now is."""
    top = (folder / root).resolve()
    unwanted = shutil.ignore_patterns(".git", "*.o", "__pycache__")
    shutil.copytree(top, scratch / "tree", ignore=unwanted, ignore_dangling_symlinks=True)
    for path in (scratch / "tree", *(scratch / "tree").rglob("*")):
        path.chmod(path.stat().st_mode | 0o200)  # The original may be read-only.
    return scratch / "tree" / folder.resolve().relative_to(top)


def _expand(command: str, values: dict[str, list[str]]) -> list[str]:
    """Split a command into words, and fill in its placeholders.

    A placeholder that is a whole word gives words; inside one, they are quoted for `make`.
    """
    argv: list[str] = []
    for word in shlex.split(command):
        if whole := PLACEHOLDER.fullmatch(word):
            argv += values[whole[1]]
        else:
            argv.append(PLACEHOLDER.sub(lambda match: shlex.join(values[match[1]]), word))
    return argv


def _add_cuda(rig: Rig, env: dict[str, str]) -> dict[str, str]:
    return rig.cuda_target.extend_path(env) if rig.cuda_target else env
