"""Read Clang's entries, launches and data calls from the host's LLVM IR.

Line tables make Clang name each construct's line and each row's variable. The host's fallback
copy of a region stands in for its kernel: the two have one name and the same parameters.
"""

from __future__ import annotations

import re
from collections.abc import Container

from layers.cases import Program
from layers.compilers.clang.driver import ClangDriver, run_front_end
from layers.compilers.clang.offload_ir import NAME, Frame, Module, split_list, split_type
from layers.errors import NoEvidence
from layers.evidence.offload import (
    Argument,
    Arrays,
    Call,
    DataCall,
    Dialect,
    Entry,
    Event,
    Function,
    Kernel,
    Launch,
    OffloadModel,
    Origin,
    Packet,
    Parameter,
    Place,
)
from layers.evidence.values import ZERO, Value, missing
from layers.openmp.directives import tokenise
from layers.openmp.lists import find_base
from layers.rex_output.host import ARRAY_ROLES

_OPTIONS = ("-fopenmp-targets=x86_64-pc-linux-gnu", "--offload-host-only", "-S", "-emit-llvm")
_READABLE = ("-O0", "-gline-tables-only", "-fno-discard-value-names")
_DEFINITION = re.compile(rf"(?ms)^define [^@\n]*@({NAME})\(([^\n]*)\n(.*?)^}}")
_INSTRUCTION = re.compile(rf"\s+(?:(%{NAME}) = )?(.*)")
_CALL = re.compile(rf"(?:\w+ )?(?:call|invoke) [^@]*@({NAME})\((.*)")
_DATA_CALL = re.compile(r"__tgt_target_data_(begin|end|update)(?:_nowait)?_mapper")
_ORIGIN = re.compile(r"\.?__omp_offloading_\w+?_\w+?_(.+)_l(\d+)(?:_\d+)?(?:\.region_id)?")
_COPIED_ARRAY = re.compile(r"[%@]\.offload_(?:(baseptrs)|(ptrs)|(sizes))")
_SECTIONS = ("omp_offloading_entries", "llvm_offload_entries")  # Before LLVM 20, and since.
_PACKET_FIELDS = (0, 4, 8, 16, 24, 32, 40, 72, 84)
_OWN_ROW = "(the compiler's)"

_Columns = list[list[Value] | None]


def emit_ir(clang: ClangDriver, program: Program) -> str:
    with clang.workspace.scratch_folder() as folder:
        options = (*_OPTIONS, *_READABLE, "-x", program.language, program.path, "-o", "host.ll")
        run_front_end(clang, program, folder, *options)
        output = folder / "host.ll"
        text = output.read_text(errors="replace") if output.is_file() else ""
    if "\ntarget triple = " not in text:
        raise NoEvidence("the compiler reported success, but wrote no LLVM IR")
    return text


def model_offload(clang: ClangDriver, program: Program) -> OffloadModel:
    text = emit_ir(clang, program)
    segments = clang.read_source(program).segments
    words = {w for part in segments if not part.system for w in re.findall(r"\w+", part.text)}
    return read_ir(text, str(program.path), {word for word in words if word.isidentifier()})


def read_ir(text: str, file: str, identifiers: Container[str]) -> OffloadModel:
    """`identifiers` are the source's, which tell its variables from Clang's temporaries."""
    module = Module(text)
    reader = _Reader(module, file, identifiers)
    definitions = _DEFINITION.findall(text)
    functions = {name: reader.read_function(name, *rest) for name, *rest in definitions}
    entries = [
        entry
        for name, value in module.globals.items()
        if value.startswith("%struct.__tgt_offload_entry ")
        if (entry := _read_entry(module, name, file))
    ]
    ids = {name: _locate(name, file) for name in module.globals if name.endswith(".region_id")}
    kernels = tuple(
        Kernel(name, _locate(name, file), tuple(map(_read_parameter, split_list(parameters))))
        for name, parameters, _ in definitions
        if _read_origin(name)
    )
    names = (*ids, *(kernel.name for kernel in kernels))
    section = _SECTIONS["%struct.__tgt_offload_entry = type { i64" in text]
    return OffloadModel(
        dialect=Dialect("llvm", section, omits_unused_code=True),
        functions=functions,
        entries=tuple(entries),
        ids=ids,
        origins={name: origin for name in names if (origin := _read_origin(name))},
        kernels=kernels,
    )


def _read_origin(name: str) -> Origin | None:
    match = _ORIGIN.fullmatch(name.strip('"'))
    return Origin(match[1], int(match[2])) if match else None


def _locate(name: str, file: str) -> Place:
    origin = _read_origin(name)
    return Place(file, origin.line if origin else None)


def _read_entry(module: Module, name: str, file: str) -> Entry | None:
    """None for a `declare target` variable or a `requires` directive."""
    parts = module.list_parts(name)
    address, string, size = parts[:3] if parts[0].startswith("ptr") else parts[4:7]
    held, kernel = address.partition("@")[2], module.read_string(string)
    if not held.endswith(".region_id") and not _read_origin(kernel or ""):
        return None
    section = re.search(r', section "(.*?)"', module.globals[name])
    number = int(split_type(size)[1])
    return Entry(name, _locate(held, file), held, kernel, section[1] if section else None, number)


def _read_parameter(text: str) -> Parameter:
    return Parameter(text.rpartition("%")[2], text.startswith("ptr"))


class _Reader:
    def __init__(self, module: Module, file: str, identifiers: Container[str]):
        self._module, self._file, self._identifiers = module, file, identifiers
        # The bases, addresses and sizes that were copied into each target task, by its function.
        self._task_columns: dict[str, _Columns] = {}
        self._task = ""

    def read_function(self, name: str, parameters: str, body: str) -> Function:
        frame = Frame(self._module, name, self._identifiers)
        listed = split_list(parameters)
        for parameter in listed:
            frame.bind_parameter(parameter)
        follows_values = "@__tgt_target" in body or ".offload_baseptrs" in body
        events: list[Event] = []
        for line in body.split("\n"):
            if call := _CALL.search(line):
                events += self._read_call(frame, name, call[1], split_list(call[2]))
            elif follows_values and (instruction := _INSTRUCTION.match(line)):
                frame.run(instruction[1], instruction[2])
        return Function(name, Place(self._file), len(listed), tuple(events))

    def _read_call(
        self, frame: Frame, function: str, name: str, operands: list[str]
    ) -> list[Event]:
        if name.startswith("llvm."):
            if name.startswith("llvm.memcpy"):
                self._copy(frame, *map(frame.read, operands[:2]))
            return []
        if name == "__tgt_target_kernel":
            return [self._read_launch(frame, function, operands)]
        if action := _DATA_CALL.fullmatch(name):
            device, count, *pointers = map(frame.read, operands[1:8])
            line = self._read_line(operands[0])
            call = DataCall(
                action=action[1],
                arrays=self._read_arrays(frame, function, count, pointers),
                device=device,
                place=Place(self._file, line),
                function=function,
                source_line=line,
            )
            return [call]
        references = tuple(filter(None, (operand.partition("@")[2] for operand in operands)))
        if name.endswith("task_alloc") and references:
            self._task = references[-1]
        return [Call(name=name, references=references, place=Place(self._file), function=function)]

    def _copy(self, frame: Frame, target: Value, source: Value) -> None:
        """A target task gets copies of the first three arrays, after it is allocated."""
        array = _COPIED_ARRAY.match(source.name) if source.op == "address" else None
        if target.op == "address" and target.name in frame.temporaries:
            frame.copy(target, source)
        elif array:
            columns = self._task_columns.setdefault(self._task, [None] * len(ARRAY_ROLES))
            columns[array.lastindex - 1 if array.lastindex else 0] = frame.read_array(source)

    def _read_launch(self, frame: Frame, function: str, operands: list[str]) -> Launch:
        teams, threads, _, packet = map(frame.read, operands[2:6])
        stored = frame.temporaries.get(packet.name, {})
        version, count, *pointers, packet_teams, packet_threads = (
            stored.get(offset, missing("a field")) for offset in _PACKET_FIELDS
        )
        held = operands[4].partition("@")[2]
        place = _locate(held, self._file)
        return Launch(
            id=held,
            arrays=self._read_arrays(frame, function, count, pointers),
            teams=teams,
            threads=threads,
            packet=Packet(version.constant, packet_teams, packet_threads),
            place=place,
            function=function,
            source_line=self._read_line(operands[0]) or place.line,
        )

    def _read_line(self, location: str) -> int | None:
        """An `ident_t` ends with `;file;function;line;column;;`."""
        parts = self._module.list_parts(location.partition("@")[2])
        fields = (self._module.read_string(parts[-1]) or "").split(";") if parts else []
        return int(fields[-4]) or None if len(fields) > 4 and fields[-4].isdigit() else None

    def _read_arrays(
        self, frame: Frame, function: str, count: Value, pointers: list[Value]
    ) -> Arrays:
        copied = self._task_columns.get(function, [None] * len(ARRAY_ROLES))
        read = zip(map(frame.read_array, pointers[:4]), copied, strict=True)
        columns = [column if column is not None else copy for column, copy in read]
        lengths = {
            role: None if column is None else len(column)
            for role, column in zip(ARRAY_ROLES, columns, strict=True)
        }
        if any(length != count.constant for length in lengths.values()):
            return Arrays(count.constant, lengths, None)
        names = self._module.list_parts(pointers[4].name[1:]) if pointers[4] != ZERO else []
        variables = [self._read_variable(name) for name in names] or [_OWN_ROW] * count.number
        bases, begins, sizes, types = (column or [] for column in columns)
        arguments = map(Argument, bases, begins, sizes, (bits.number for bits in types), variables)
        return Arrays(count.constant, lengths, tuple(arguments))

    def _read_variable(self, operand: str) -> str:
        """A row's name is `;list item;file;line;column;;`."""
        item = (self._module.read_string(operand) or ";").split(";")[1]
        name = None if item.startswith(".") else find_base(tokenise(item))
        return name if name and name in self._identifiers else _OWN_ROW
