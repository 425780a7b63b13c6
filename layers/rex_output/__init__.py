"""Read generated files of REX's shape into an `OffloadModel`.

`units` prepares a file, and `layers.programs.flow` follows its code. `host` and `device`
pick out what concerns offloading, and `fortran` reads the runtime calls of Fortran output.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from layers.cases import LANGUAGE_BY_SUFFIX
from layers.errors import NoEvidence
from layers.evidence.generated import GeneratedFiles
from layers.evidence.offload import (
    Entry,
    Function,
    Kernel,
    OffloadModel,
    Origin,
    Place,
    TextFile,
    Width,
)
from layers.files import read_text
from layers.programs.c_text import Grammar
from layers.programs.fortran import is_fixed_form
from layers.programs.source import Segment
from layers.rex_output.device import DeviceReader
from layers.rex_output.dialects import CURRENT, recognise_compiler
from layers.rex_output.fortran import read_procedures
from layers.rex_output.host import HostReader
from layers.rex_output.units import DEVICE_HELPER, HOST_HELPER, Unit, read_unit
from layers.toolchains import Tool, find_c_compiler

_ORIGIN = re.compile(r"OUT__\d+__[^\W_]+__(\w+?)__(\d+)__(?:(?:id|kernel)__)?")
_RUNTIME_NAME = re.compile(rb"\b(?:__tgt_|__kmpc_|rex_offload_|rex_pack_)")


def read_generated_files(
    generated: GeneratedFiles,
    flags: Sequence[str] = (),
    preprocessor: Tool | None = None,
    timeout: float = 60.0,
) -> OffloadModel:
    """Read one source's generated files. Raise `NoEvidence` for one that is not C at all."""
    if generated.host not in generated.files:
        raise NoEvidence(f"the compiler wrote no {generated.host}")
    generated = replace(generated, files=generated.read_texts())
    if LANGUAGE_BY_SUFFIX.get(Path(generated.host).suffix) == "fortran":
        return _read_fortran(generated)
    grammar: Grammar = "c" if generated.host.endswith(".c") else "cpp"
    tool = preprocessor or Tool((*find_c_compiler().argv, "-fopenmp"))
    functions: dict[str, Function] = {}
    entries: list[Entry] = []
    variables: dict[str, Place] = {}
    repeated: set[str] = set()
    wrong_widths: list[Width] = []
    files = []
    reader = None
    for name in filter(None, (generated.host, generated.outlined)):
        unit = read_unit(name, generated.files, flags, tool, timeout, grammar)
        reader = HostReader(unit.text, reader)
        functions = reader.read_functions() | functions
        entries += reader.read_entries()
        wrong_widths += reader.wrong_widths
        defined = (s for s in reader.list_globals() if s.defined and s.type.kind != "function")
        variables |= {symbol.name: symbol.place for symbol in defined}
        repeated.update(symbol.name for symbol in reader.declarations.redefined)
        files.append(_describe(unit, generated, HOST_HELPER, unit.find_first(_RUNTIME_NAME)))
    kernels: tuple[Kernel, ...] = ()
    if generated.device:
        unit = read_unit(generated.device, generated.files, flags, tool, timeout, "cuda")
        kernels = DeviceReader(unit.text).read_kernels()
        lines = [kernel.place.line for kernel in kernels if kernel.place.file == unit.name]
        files.append(_describe(unit, generated, DEVICE_HELPER, next(iter(lines), None)))
    # An entry with a size registers a `declare target` variable, unless it names a kernel.
    names = {kernel.name for kernel in kernels}
    entries = [e for e in entries if e.size == 0 or e.kernel in names or _read_origin(e.kernel)]
    held = {entry.id for entry in entries}
    ids = {name: place for name, place in variables.items() if name in held or _is_id(name)}
    names |= {*ids, *functions, *(entry.kernel or "" for entry in entries)}
    events = [event for function in functions.values() for event in function.events]
    return OffloadModel(
        dialect=recognise_compiler(events, _read_helper_header(generated)),
        functions=functions,
        entries=tuple(entries),
        ids=ids,
        repeated_ids={name: place for name, place in ids.items() if name in repeated},
        origins={name: origin for name in names if (origin := _read_origin(name))},
        kernels=kernels,
        files=tuple(files),
        wrong_widths=tuple(wrong_widths),
        shows_host_calls=True,
    )


def _read_fortran(generated: GeneratedFiles) -> OffloadModel:
    functions: dict[str, Function] = {}
    for name in filter(None, (generated.host, generated.outlined)):
        segments = (Segment(name, 1, generated.files[name], system=False),)
        functions |= read_procedures(segments, fixed_form=is_fixed_form(Path(name).suffix))
    return OffloadModel(
        dialect=CURRENT,
        functions=functions,
        entries=(),
        ids={},
        origins={name: origin for name in functions if (origin := _read_origin(name))},
        kernels=(),
        shows_host_calls=True,
        shows_offload=False,
    )


def _describe(
    unit: Unit, generated: GeneratedFiles, helper: str, first_use: int | None
) -> TextFile:
    text = generated.files[unit.name]
    return TextFile(unit.name, text, tuple(unit.includes), tuple(unit.pragmas), helper, first_use)


def _read_origin(name: str | None) -> Origin | None:
    match = _ORIGIN.fullmatch(name or "")
    return Origin(match[1], int(match[2])) if match else None


def _is_id(name: str) -> bool:
    return name.endswith("__id__") and _read_origin(name) is not None


def _read_helper_header(generated: GeneratedFiles) -> str | None:
    if HOST_HELPER in generated.files:
        return generated.files[HOST_HELPER]
    if generated.helpers and (generated.helpers / HOST_HELPER).is_file():
        return read_text(generated.helpers / HOST_HELPER)
    return None
