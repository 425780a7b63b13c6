"""Build one executable: with a Clang, from generated files, or by a benchmark's own commands."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from gpu_bench.building.rig import Rig
from gpu_bench.building.translation import as_program
from gpu_bench.spec import PLACEHOLDER, SideTable
from layers import process
from layers.compilers import OPENMP_DATES, NativeCompiler
from layers.errors import NoEvidence, Rejected, Unavailable
from layers.evidence.generated import GeneratedFiles
from layers.execution.executable import IMAGE_NAME, PROGRAM_NAME, Builder, split_link_flags
from layers.execution.lowered import DEVICE_HELPER, REGISTRATION_HELPER, build_lowered
from layers.execution.native import LENIENT_FLAGS, build_native, find_runtimes, list_libraries
from layers.toolchains import Tool
from layers.toolchains.llvm import prepend_paths

OPTIMISATION = "-O3"

_SKIP_LIBLLVM = "-Wl,--allow-shlib-undefined"  # Otherwise ld reads it all, for libomptarget's sake.


class Built(Struct, frozen=True):
    program: Path
    files: tuple[Path, ...]  # It reads these from its working folder.
    commands: tuple[str, ...]
    env: dict[str, str]  # Under this, its libraries are found.


def build_with_clang(
    rig: Rig,
    clang: NativeCompiler,
    sources: Sequence[Path],
    flags: Sequence[str],
    lto: bool,
    scratch: Path,
) -> Built:
    program = replace(as_program(sources[0], flags), sources=tuple(sources[1:]))
    offload = [*rig.list_offload_flags(find_runtimes(clang), lto), _SKIP_LIBLLVM]
    clang = replace(clang, tool=Tool(clang.tool.argv, _add_cuda(rig, clang.tool.env)))
    built = build_native(program, clang, scratch, timeout=rig.timeout, flags=offload)
    return Built(built.path, (), built.commands, built.env)


def build_generated(
    rig: Rig,
    units: dict[Path, GeneratedFiles],
    flags: Sequence[str],
    device_flags: Sequence[str],
    openmp: str,
    scratch: Path,
) -> Built:
    if not rig.cuda:
        built = build_lowered(
            units, rig.llvm, scratch, timeout=rig.timeout, flags=flags, openmp=openmp
        )
        return Built(built.path, tuple(filter(None, [built.image])), built.commands, built.env)
    clang = Builder(rig.llvm.clang, scratch, rig.timeout)
    nvcc = Builder(rig.cuda.nvcc, scratch, rig.timeout)
    compiling, linking = split_link_flags(flags)
    compiling = ["-U_OPENMP", f"-D_OPENMP={OPENMP_DATES[openmp]}", *compiling]
    on_device = [OPTIMISATION, f"-arch={rig.arch}", "-std=c++17", "-w", "-rdc=true", *device_flags]

    objects: list[Path] = []
    images: list[str] = []
    for number, (source, files) in enumerate(units.items()):
        place = scratch / str(number)
        place.mkdir()
        files.write_to(place)
        if not number and REGISTRATION_HELPER not in files.files:
            remedy = "set 'helpers' for the compiler in layers.toml, or under [candidate]"
            raise Unavailable(f"no {REGISTRATION_HELPER} was found", remedy)
        helpers = () if number else (REGISTRATION_HELPER, DEVICE_HELPER)
        for name in (files.host, files.outlined, files.device, *helpers):
            if name not in files.files:
                continue
            folders = (f"-I{place}", f"-I{source.parent}")
            if name.endswith(".cu"):
                stem = f"device-{len(images)}"
                images.append(f"{stem}.cubin")
                plain = _hide_from_shell(place / name, (*compiling, *folders), scratch / stem)
                nvcc.run("-cubin", *on_device, *plain, "-o", images[-1])
            else:
                objects.append(place / f"{name}.o")
                own = [OPTIMISATION] if name in helpers else ["-fopenmp-simd", *compiling]
                own.append(f"-fmacro-prefix-map={place / name}={source}")
                clang.run("-c", *LENIENT_FLAGS, *own, *folders, place / name, "-o", objects[-1])
    image, program = scratch / IMAGE_NAME, scratch / PROGRAM_NAME
    if images:
        nvcc.run("-dlink", "-cubin", f"-arch={rig.arch}", *images, "-o", IMAGE_NAME)
    libraries = [*(f"-L{folder}" for folder in rig.llvm.library_folders), *linking]
    libraries += [_SKIP_LIBLLVM, "-lomptarget", "-lomp", *list_libraries(list(units)), "-lstdc++"]
    clang.run("-w", *compiling, *objects, *libraries, "-o", program)
    return Built(
        program, (image,) if images else (), (*nvcc.commands, *clang.commands), rig.llvm.env
    )


def _hide_from_shell(source: Path, flags: Sequence[str], folder: Path) -> list[str]:
    """nvcc hands its arguments to a shell, so it gets only plain, relative names."""
    folder.mkdir()
    (folder / "unit.cu").symlink_to(source)
    words, macros = [f"{folder.name}/unit.cu", "-include", f"{folder.name}/macros.h"], []
    for number, flag in enumerate(flags):
        name, equals, value = flag[2:].partition("=")
        if flag.startswith("-I"):
            (folder / str(number)).symlink_to(flag[2:])
            words.append(f"-I{folder.name}/{number}")
        elif flag.startswith("-D"):
            macros.append(f"#define {name} {value if equals else 1}\n")
        elif flag.startswith("-U"):
            macros.append(f"#undef {name}\n")
    (folder / "macros.h").write_text("".join(macros), errors="surrogateescape")
    return words


def build_by_commands(
    rig: Rig, clang: NativeCompiler, table: SideTable, flags: Sequence[str], lto: bool, folder: Path
) -> Built:
    """Run the commands in `folder`, a copy of the benchmark's. None goes through a shell."""
    llvm = find_runtimes(clang) or rig.llvm
    linking = [f"-L{libraries}" for libraries in llvm.library_folders]
    values: dict[str, list[str]] = {
        "cc": list(clang.tool.argv),
        "flags": list(flags),
        "offload": ["-fopenmp", *rig.list_offload_flags(llvm, lto), *linking],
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
    return Built(program, files, tuple(map(shlex.join, commands)), env)


def copy_tree(folder: Path, root: str, scratch: Path) -> Path:
    """Copy a benchmark's root without old objects, and return where its folder now is."""
    top = (folder / root).resolve()
    unwanted = shutil.ignore_patterns(".git", "*.o", "__pycache__")
    shutil.copytree(top, scratch / "tree", ignore=unwanted, ignore_dangling_symlinks=True)
    for path in (scratch / "tree", *(scratch / "tree").rglob("*")):
        path.chmod(path.stat().st_mode | 0o200)  # The original may be read-only.
    return scratch / "tree" / folder.resolve().relative_to(top)


def _expand(command: str, values: dict[str, list[str]]) -> list[str]:
    """A placeholder that is a whole word gives words; inside one, they are quoted for `make`."""
    argv: list[str] = []
    for word in shlex.split(command):
        if whole := PLACEHOLDER.fullmatch(word):
            argv += values[whole[1]]
        else:
            argv.append(PLACEHOLDER.sub(lambda match: shlex.join(values[match[1]]), word))
    return argv


def _add_cuda(rig: Rig, env: dict[str, str]) -> dict[str, str]:
    """Clang's linker finds `nvlink` on PATH, whatever `--cuda-path` says."""
    if not rig.cuda:
        return env
    return env | {"PATH": f"{rig.cuda.prefix / 'bin'}:{env.get('PATH') or prepend_paths('PATH')}"}
