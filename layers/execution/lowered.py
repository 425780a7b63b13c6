"""Build a source-to-source compiler's output, with its own helper files, for the host device."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from layers.cases import Program
from layers.compilers import OPENMP_DATES, Compiler
from layers.errors import Unavailable
from layers.evidence.generated import GeneratedFiles
from layers.execution.artifacts import digest_files, list_included, list_shim_files, place_artifact
from layers.execution.device_image import compile_device_file, link_image
from layers.execution.executable import PROGRAM_NAME, Builder, Executable, split_link_flags
from layers.execution.native import LENIENT_FLAGS, link_observer, list_libraries
from layers.toolchains.llvm import Llvm
from layers.toolchains.native import OFFLOAD_ENV

REGISTRATION_HELPER = "register_cubin.cpp"
DEVICE_HELPER = "rex_nvidia.cu"

_CALLS_OFFLOAD = re.compile(r"\b(?:__tgt_\w+|rex_offload_\w+|register_cubin)\s*\(")
# The helper refers to this section's bounds, which exist only if something is in it.
_EMPTY_ENTRIES = '.section omp_offloading_entries,"awR"\n.section .note.GNU-stack,""\n'


def translate_all(compiler: Compiler, program: Program) -> dict[Path, GeneratedFiles]:
    """Lower each of a program's source files."""
    others = (replace(program, path=path, sources=()) for path in program.sources)
    return {unit.path: compiler.translate(unit) for unit in (program, *others)}


def build_lowered(
    units: dict[Path, GeneratedFiles],
    llvm: Llvm,
    folder: Path,
    *,
    timeout: float,
    flags: Sequence[str] = (),
    openmp: str = "5.1",
    interleave: bool = False,
) -> Executable:
    """Build what was generated from each source file. `flags` must include the program's own.

    The back end honours only `simd` directives, so it can't do the lowering that a compiler left
    undone. `interleave` exposes races inside kernels, and slows them.
    """
    builder = Builder(llvm.clang, folder, timeout)
    compiling, linking = split_link_flags(flags)
    compiling = ["-U_OPENMP", f"-D_OPENMP={OPENMP_DATES[openmp]}", *compiling]
    helper_folders = [files.helpers for files in units.values() if files.helpers]
    host_objects: list[Path] = []
    device_objects: list[Path] = []
    written: list[Path] = []
    for number, (source, files) in enumerate(units.items()):
        place = builder.folder / str(number)  # Two sources may have the same name.
        place.mkdir(exist_ok=True)
        files.write_to(place)
        written.append(place)
        options = [*compiling, "-iquote", str(source.parent), f"-I{place}"]
        options += [f"-I{helpers}" for helpers in helper_folders]
        for name in filter(None, (files.host, files.outlined)):
            host_objects.append(place / f"{name}.o")
            # `__FILE__` then reads as it does in the original.
            host = (*LENIENT_FLAGS, "-fopenmp-simd", f"-fmacro-prefix-map={place / name}={source}")
            builder.run("-c", *host, *options, place / name, "-o", host_objects[-1])
        if files.device:
            device_objects.append(place / f"{files.device}.o")
            options.append(f"-fmacro-prefix-map={place / files.device}={source}")
            compile_device_file(
                builder, place / files.device, device_objects[-1], options, interleave
            )

    image = None
    libraries: list[str | Path] = [f"-L{name}" for name in llvm.library_folders]
    if device_objects or any(_CALLS_OFFLOAD.search(f.files[f.host]) for f in units.values()):
        libraries += [*link_observer(builder.folder), "-lomptarget", "-lstdc++"]
        search = [*written, *helper_folders]
        host_objects += _build_registration(builder, search)
        device_objects += _build_device_helper(builder, search, interleave)
        image = link_image(builder, device_objects)
    output = builder.folder / PROGRAM_NAME
    libraries += [*linking, "-lomp", *list_libraries(list(units))]
    builder.run("-w", *compiling, *host_objects, *libraries, "-o", output)
    env = llvm.env | (OFFLOAD_ENV if image else {})
    return Executable(output, env, image is not None, image, tuple(builder.commands))


def _find_helper(name: str, folders: Sequence[Path]) -> Path | None:
    return next((folder / name for folder in folders if (folder / name).is_file()), None)


def _build_registration(builder: Builder, folders: Sequence[Path]) -> list[Path]:
    if not (source := _find_helper(REGISTRATION_HELPER, folders)):
        raise Unavailable(
            f"the compiler wrote no {REGISTRATION_HELPER}, and no folder of helper files has one",
            'set helpers = "FOLDER" in the compiler\'s table of layers.toml',
        )
    registration, entries = builder.folder / "registration.o", builder.folder / "entries.o"
    options = ("-c", "-w", "-O1", "-fPIC")

    def compile_registration() -> None:
        builder.run(*options, *(f"-I{folder}" for folder in folders), source, "-o", registration)

    def assemble_entries() -> None:
        entries.with_suffix(".s").write_text(_EMPTY_ENTRIES)
        builder.run("-c", entries.with_suffix(".s"), "-o", entries)

    inputs = (options, digest_files(list_included(source, folders)))
    return [
        place_artifact(registration, builder.tool, inputs, compile_registration),
        place_artifact(entries, builder.tool, _EMPTY_ENTRIES, assemble_entries),
    ]


def _build_device_helper(builder: Builder, folders: Sequence[Path], interleave: bool) -> list[Path]:
    if not (source := _find_helper(DEVICE_HELPER, folders)):
        return []
    output = builder.folder / "device_helper.o"
    options = ["-O1", *(f"-I{folder}" for folder in folders)]
    recipe = (*list_shim_files(), Path(__file__), Path(__file__).with_name("device_image.py"))
    inputs = (interleave, digest_files([*list_included(source, folders), *recipe]))

    def compile_helper() -> None:
        compile_device_file(builder, source, output, options, interleave)

    return [place_artifact(output, builder.tool, inputs, compile_helper)]
