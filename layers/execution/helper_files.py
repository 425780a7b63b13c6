"""Build the helper files that a source-to-source compiler's output calls, each only once."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from layers.errors import CompilerFailure, Unavailable
from layers.execution.artifacts import digest_files, list_included, list_shim_files, place_artifact
from layers.execution.device_image import compile_device_file
from layers.execution.executable import Builder
from layers.execution.native import LENIENT_FLAGS

REGISTRATION_HELPER = "register_cubin.cpp"
DEVICE_HELPER = "rex_nvidia.cu"

_XOMP_HELPER = "xomp.c"
_FORTRAN_HELPER = "kmpc_fortran_wrappers.c"
_CALLS_XOMP = re.compile(r"\bXOMP_\w+\s*\(")
_FORTRAN_CALLS_RUNTIME = re.compile(r"(?i)__kmpc_\w|\bxomp_\w")
_MISSING_HEADER = re.compile(r"'(rex_kmp\.h|rex_nvidia\.h|libxomp\.h)' file not found")
# The helper refers to this section's bounds, which exist only if something is in it.
_EMPTY_ENTRIES = '.section omp_offloading_entries,"awR"\n.section .note.GNU-stack,""\n'
# In place of two headers from outside the helpers' folder. libomp has GOMP's entry points too.
_CONFIGURATION = {
    "rose_config.h": "#define USE_ROSE_GOMP_OPENMP_LIBRARY 1\n#include <ROSE_ABORT.h>\n",
    "ROSE_ABORT.h": "#include <stdlib.h>\n#define ROSE_ABORT() abort()\n",
}


def blame_missing_header(failure: CompilerFailure) -> None:
    """Raise `Unavailable` if a build failed for want of a setting, and not of a right compiler."""
    if missing := _MISSING_HEADER.search(failure.message):
        raise _report_missing(missing[1]) from None


def build_registration(builder: Builder, folders: Sequence[Path]) -> list[Path]:
    entries = builder.folder / "entries.o"

    def assemble_entries() -> None:
        entries.with_suffix(".s").write_text(_EMPTY_ENTRIES)
        builder.run("-c", entries.with_suffix(".s"), "-o", entries)

    return [
        _compile_helper(builder, REGISTRATION_HELPER, folders),
        place_artifact(entries, builder.tool, _EMPTY_ENTRIES, assemble_entries),
    ]


def build_device_helper(
    builder: Builder, folders: Sequence[Path], *, interleave: bool
) -> list[Path]:
    if not (source := _find_helper(DEVICE_HELPER, folders)):
        return []
    output = builder.folder / "device_helper.o"
    options = ["-O1", *(f"-I{folder}" for folder in folders)]
    recipe = (*list_shim_files(), Path(__file__), Path(__file__).with_name("device_image.py"))
    inputs = (interleave, digest_files([*list_included(source, folders), *recipe]))

    def compile_helper() -> None:
        compile_device_file(builder, source, output, options, interleave=interleave)

    return [place_artifact(output, builder.tool, inputs, compile_helper)]


def build_host_runtime(
    builder: Builder, folders: Sequence[Path], c_code: str, fortran_code: str
) -> list[Path]:
    """REX's own layer over libomp, and its adapters for Fortran's way of passing arguments."""
    names = []
    if _FORTRAN_CALLS_RUNTIME.search(fortran_code):
        has_adapters = _find_helper(_FORTRAN_HELPER, folders)
        names.append(_FORTRAN_HELPER if has_adapters or "__kmpc" in fortran_code else _XOMP_HELPER)
    if _CALLS_XOMP.search(c_code):
        names.append(_XOMP_HELPER)
    return [_compile_helper(builder, name, folders) for name in dict.fromkeys(names)]


def _compile_helper(builder: Builder, name: str, folders: Sequence[Path]) -> Path:
    """Compile one helper. It is part of the compiler, so an error is a `CompilerFailure`."""
    if not (source := _find_helper(name, folders)):
        raise _report_missing(name)
    output, configured = builder.folder / f"{name}.o", builder.folder / "configured"
    # Unoptimised, because xomp.c spells out a call for every number of arguments.
    options = ("-c", *LENIENT_FLAGS, "-fPIC")

    def compile_helper() -> None:
        configured.mkdir(exist_ok=True)
        for header, text in _CONFIGURATION.items():
            (configured / header).write_text(text)
        includes = (f"-I{folder}" for folder in (*folders, configured))
        builder.run(*options, *includes, source, "-o", output)

    inputs = (options, _CONFIGURATION, digest_files(list_included(source, folders)))
    return place_artifact(output, builder.tool, inputs, compile_helper)


def _find_helper(name: str, folders: Sequence[Path]) -> Path | None:
    return next((folder / name for folder in folders if (folder / name).is_file()), None)


def _report_missing(name: str) -> Unavailable:
    return Unavailable(
        f"the compiler wrote no {name}, and no folder of helper files has one",
        'set helpers = "FOLDER" in the compiler\'s table of layers.toml',
    )
