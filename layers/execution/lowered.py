"""Build a source-to-source compiler's output, with its own helper files, for the host device."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from layers.cases import LANGUAGE_BY_SUFFIX, Program
from layers.cases.fortran_modules import order_files
from layers.errors import Rejected, Unavailable
from layers.evidence.generated import GeneratedFiles
from layers.execution.artifacts import SHIM_FOLDER, compile_support
from layers.execution.bitcode import open_builder
from layers.execution.device_image import compile_device_file, link_image
from layers.execution.executable import PROGRAM_NAME, Builder, Executable, split_link_flags
from layers.execution.helper_files import (
    blame_missing_header,
    build_device_helper,
    build_host_runtime,
    build_registration,
)
from layers.execution.native import LENIENT_FLAGS, link_observer, list_libraries
from layers.execution.vectors import find_instruction_set, require_processor
from layers.openmp.dates import OPENMP_DATES
from layers.toolchains.llvm import Llvm
from layers.toolchains.native import OFFLOAD_ENV, NativeCompiler
from layers.toolchains.opinions import list_second_opinions

_CALLS_OFFLOAD = re.compile(r"\b(?:__tgt_\w+|rex_offload_\w+|register_cubin)\s*\(")
_RUNTIME_STARTER = SHIM_FOLDER / "start_runtime.c"
_CALLS_DEVICE_ROUTINE = re.compile(r"\bomp_(?:target_\w+|get_mapped_ptr)\s*\(")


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
    c_code = _join_host_files(files for path, files in units.items() if not _is_fortran(path))
    fortran_code = _join_host_files(files for path, files in units.items() if _is_fortran(path))
    vectors = find_instruction_set(c_code)
    back_end = _BackEnd(builder, units, compiling, vectors.flags if vectors else [])
    try:
        objects, device_objects = back_end.compile_units(interleave=interleave)
    except Rejected as failure:
        blame_missing_header(failure)
        raise
    search = back_end.list_helper_folders()
    objects += build_host_runtime(builder, search, c_code, fortran_code)
    image = None
    libraries: list[str | Path] = [f"-L{name}" for name in llvm.library_folders]
    if device_objects or _CALLS_OFFLOAD.search(c_code):
        libraries += [*link_observer(builder.folder), "-lomptarget", "-lstdc++"]
        objects += build_registration(builder, search)
        device_objects += build_device_helper(builder, search, interleave=interleave)
        image = link_image(builder, device_objects)
    elif _CALLS_DEVICE_ROUTINE.search(c_code):
        objects.append(compile_support(_RUNTIME_STARTER, builder.folder / "starter.o", "-c"))
        libraries += ["-Wl,--allow-shlib-undefined", "-lomptarget"]
    output = builder.folder / PROGRAM_NAME
    libraries += [*linking, "-lomp", *list_libraries(list(units))]
    linker = back_end.fortran if fortran_code else builder
    linker.run("-w", *compiling, *objects, *libraries, "-o", output)
    if vectors:
        require_processor(vectors)
    env = llvm.env | (OFFLOAD_ENV if image else {})
    return Executable(output, env, image is not None, image, tuple(builder.commands))


class _BackEnd:
    """Compiles the generated files of each source, in a folder of their own."""

    def __init__(
        self,
        builder: Builder,
        units: dict[Path, GeneratedFiles],
        flags: Sequence[str],
        vector_flags: Sequence[str],
    ):
        self._builder, self._units = builder, units
        self._flags, self._vector_flags = flags, vector_flags
        # Two sources may have the same name.
        self._places = {path: builder.folder / str(number) for number, path in enumerate(units)}
        self._helpers = [files.helpers for files in units.values() if files.helpers]

    def list_helper_folders(self) -> list[Path]:
        return [*self._places.values(), *self._helpers]

    @cached_property
    def fortran(self) -> Builder:
        """The builder of Fortran files, which records its commands among the others."""
        compiler = _find_fortran_compiler()
        flags = (*compiler.build.lenient, *compiler.build.for_lowered)
        tool = replace(compiler.tool, argv=(*compiler.tool.argv, *flags))
        builder = open_builder(
            replace(compiler, tool=tool), self._builder.folder, self._builder.timeout
        )
        builder.commands = self._builder.commands
        return builder

    def compile_units(self, *, interleave: bool) -> tuple[list[Path], list[Path]]:
        """Return the objects for the host, and those for the device."""
        host: list[Path] = []
        device: list[Path] = []
        first, *others = self._units
        for source in order_files(Program("", first, sources=tuple(others))):
            files, place = self._units[source], self._places[source]
            place.mkdir(exist_ok=True)
            files.write_to(place)
            for name in filter(None, (files.host, files.outlined)):
                host.append(place / f"{name}.o")
                self._compile_host_file(place / name, source, host[-1])
            if files.device:
                device.append(place / f"{files.device}.o")
                file = place / files.device
                options = self._list_c_options(file, source)
                compile_device_file(self._builder, file, device[-1], options, interleave=interleave)
        return host, device

    def _compile_host_file(self, file: Path, source: Path, output: Path) -> None:
        if _is_fortran(source):
            includes = (f"-I{folder}" for folder in (source.parent, file.parent, *self._helpers))
            self.fortran.run("-c", *self._flags, *includes, file, "-o", output)
            return
        is_cxx = LANGUAGE_BY_SUFFIX.get(source.suffix) == "c++"  # Its `rex_lib_X.c` is C++ too.
        options = [*LENIENT_FLAGS, "-fopenmp-simd", *self._vector_flags]
        options += [*self._list_c_options(file, source), *(("-x", "c++") if is_cxx else ())]
        self._builder.run("-c", *options, file, "-o", output)

    def _list_c_options(self, file: Path, source: Path) -> list[str]:
        """List a C file's options. The last makes `__FILE__` read as it does in the original."""
        includes = (f"-I{folder}" for folder in (file.parent, *self._helpers))
        same_name = f"-fmacro-prefix-map={file}={source}"
        return [*self._flags, "-iquote", str(source.parent), *includes, same_name]


def _is_fortran(source: Path) -> bool:
    return LANGUAGE_BY_SUFFIX.get(source.suffix) == "fortran"


def _join_host_files(units: Iterable[GeneratedFiles]) -> str:
    return "".join(u.files[name] for u in units for name in filter(None, (u.host, u.outlined)))


def _find_fortran_compiler() -> NativeCompiler:
    """Find a back end for Fortran. One on libomp comes first, as in REX's own tests."""
    compilers = sorted(list_second_opinions("fortran"), key=lambda found: found.runtime != "libomp")
    if not compilers:
        raise Unavailable("no Fortran compiler was found", "layers toolchain install flang-22")
    return compilers[0]
