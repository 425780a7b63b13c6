"""Read Clang's entries, launches and runtime calls from the host's LLVM IR.

Debug information names each variable, and each runtime call's location names its construct's line.
The host's fallback copy of a region stands in for its kernel: the two have one name and the same
parameters. What a packet holds where is taken from the module's own types.
"""

from __future__ import annotations

import re
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from layers.cases import Program
from layers.compilers.clang.driver import Clang, list_host_ir_flags, run_front_end
from layers.compilers.clang.offload_debug import DebugInformation
from layers.compilers.clang.offload_frame import Frame, is_plain, list_targets
from layers.compilers.clang.offload_ir import (
    Instruction,
    IrFunction,
    Module,
    Tokens,
    name_symbol,
    split_group,
)
from layers.errors import NoEvidence
from layers.evidence.offload import (
    ARRAY_ROLES,
    Argument,
    Arrays,
    Call,
    DataCall,
    Dependence,
    Dialect,
    Entry,
    Event,
    EventContext,
    Function,
    Guard,
    Kernel,
    Launch,
    OffloadModel,
    Origin,
    Packet,
    Parameter,
    Place,
)
from layers.evidence.runtime import DEPENDENCE_COUNTS, FORKS
from layers.evidence.values import ZERO, Value, combine, missing
from layers.openmp.directives import tokenise
from layers.openmp.lists import find_base

_READABLE = ("-g", "-fstandalone-debug", "-fno-discard-value-names")
_DATA_CALL = re.compile(r"__tgt_target_data_(begin|end|update)(?:_nowait)?_mapper")
_ORIGIN = re.compile(r"\.?__omp_offloading_\w+?_\w+?_(.+)_l(\d+)(?:_\d+)?(?:\.region_id)?")
_COPIED_ARRAYS = (".offload_baseptrs", ".offload_ptrs", ".offload_sizes")
_CONCERNS_OPENMP = re.compile(r"@__tgt_|@__kmpc_|omp_outlined|__omp_offloading_|atomic|cmpxchg")
_ENTRY_TYPE = "%struct.__tgt_offload_entry"
_OWN_ROW = "(the compiler's)"

_Columns = list[list[Value] | None]


class _Start(NamedTuple):
    """What is known where a function is handed to the runtime, or called."""

    arguments: Sequence[Value | None] = ()
    guards: tuple[Guard, ...] = ()  # Of a target task, which stands for its construct.
    columns: _Columns | None = None  # The arrays that are copied into such a task.


def emit_ir(clang: Clang, program: Program) -> str:
    with clang.workspace.scratch_folder() as folder:
        options = (*list_host_ir_flags(clang, program, folder), *_READABLE, "-x", program.language)
        run_front_end(clang, program, folder, *options, program.path, "-o", "host.ll")
        output = folder / "host.ll"
        text = output.read_text(errors="replace") if output.is_file() else ""
    if "\ntarget triple = " not in text:
        raise NoEvidence("the compiler reported success, but wrote no LLVM IR")
    return text


def model_offload(clang: Clang, program: Program) -> OffloadModel:
    return read_ir(emit_ir(clang, program), str(program.path))


def read_ir(text: str, file: str) -> OffloadModel:
    module, debug = Module(text), DebugInformation(text)
    functions = _FunctionReader(module, debug, file).read_functions()
    entries = [
        entry
        for name, found in module.globals.items()
        if found.text.startswith(f"{_ENTRY_TYPE} ") and (entry := _read_entry(module, name, file))
    ]
    symbols = map(name_symbol, module.globals)
    ids = {name: _locate(name, file) for name in symbols if name.endswith(".region_id")}
    kernels = tuple(
        Kernel(name, _locate(name, file), tuple(map(_read_parameter, definition.parameters)))
        for name, definition in module.definitions.items()
        if _read_origin(name)
    )
    names = (*ids, *(kernel.name for kernel in kernels))
    return OffloadModel(
        dialect=_learn_dialect(module, functions),
        functions=functions,
        entries=tuple(entries),
        ids=ids,
        origins={name: origin for name in names if (origin := _read_origin(name))},
        kernels=kernels,
        emitted_lines=debug.list_lines(),
    )


def _learn_dialect(module: Module, functions: dict[str, Function]) -> Dialect:
    """Learn it from the module. A release has its own runtime, so any one version will do."""
    events = (event for function in functions.values() for event in function.events)
    versions = [e.packet.version for e in events if isinstance(e, Launch) and e.packet]
    layout = module.lay_out((_ENTRY_TYPE,))
    # LLVM 20 moved the address from the start of an entry, and renamed the section with that.
    is_old = not layout or not layout.fields or layout.fields[0][1] == ("ptr",)
    return Dialect(
        "llvm",
        "omp_offloading_entries" if is_old else "llvm_offload_entries",
        omits_unused_code=True,
        packet_version=statistics.mode(versions) if versions else None,
    )


def _read_origin(name: str) -> Origin | None:
    match = _ORIGIN.fullmatch(name)
    return Origin(match[1], int(match[2])) if match else None


def _locate(name: str, file: str) -> Place:
    origin = _read_origin(name)
    return Place(file, origin.line if origin else None)


def _read_entry(module: Module, name: str, file: str) -> Entry | None:
    """Return None for a `declare target` variable, an indirect function or a `requires`."""
    parts = module.list_parts(name)
    first = next((index for index, part in enumerate(parts) if part[0] == "ptr"), len(parts))
    if len(parts) < first + 3:
        return None
    address, string, size = parts[first : first + 3]
    held, kernel = name_symbol(address[-1]), module.read_string(string)
    is_kernel = _read_origin(kernel or "") and size[-1] == "0"
    if not (is_kernel or held.endswith(".region_id")):
        return None
    section = re.search(r', section "(.*?)"', module.globals[name].text)
    return Entry(
        name_symbol(name),
        _locate(held, file),
        held,
        kernel,
        section[1] if section else None,
        int(size[-1]) if size[-1].isdigit() else None,
    )


def _read_parameter(tokens: Tokens) -> Parameter:
    return Parameter(tokens[-1].removeprefix("%"), pointer=tokens[0] == "ptr")


def _split_call(tokens: Tokens) -> tuple[str, list[Tokens]]:
    """Return the callee, which is a register for an indirect call, and the arguments."""
    for index, token in enumerate(tokens[:-1]):
        if token[0] in "@%" and tokens[index + 1] == "(":
            # A named type may be the result of a function type that is spelled out.
            later = _split_call(tokens[index + 1 :]) if token[0] == "%" else None
            return later if later and later[0] else (token, split_group(tokens[index + 1 :]))
    return "", []


def _is_outlined(function: str) -> bool:
    return "omp_outlined" in function or function.startswith("__omp_offloading_")


def _is_atomic(instruction: Instruction) -> bool:
    is_access = instruction.opcode in ("load", "store") and instruction.operands[0] == "atomic"
    return is_access or instruction.opcode in ("atomicrmw", "cmpxchg")


class _FunctionReader:
    def __init__(self, module: Module, debug: DebugInformation, file: str):
        self._module, self._debug, self._file = module, debug, file
        self._starts: dict[str, _Start] = {}
        self._task = ""  # The function of the latest task.

    def read_functions(self) -> dict[str, Function]:
        """Read an outlined function after its caller, which says what it is given."""
        definitions = self._module.definitions
        functions: dict[str, Function] = {}
        for first in sorted(definitions, key=lambda name: "omp_" in name):
            waiting = [first]
            while waiting:
                if (name := waiting.pop()) not in functions:
                    known = len(self._starts)
                    functions[name] = self._read_function(definitions[name])
                    waiting += list(self._starts)[known:]
        return {name: functions[name] for name in definitions}

    def _read_function(self, definition: IrFunction) -> Function:
        events: list[Event] = []
        if _CONCERNS_OPENMP.search(definition.body):
            start = self._starts.get(definition.name, _Start())
            frame = Frame(self._module, self._debug, definition, start.arguments)
            for instruction in frame.instructions:
                if instruction.opcode in ("call", "invoke"):
                    events += self._read_call(frame, definition.name, instruction)
                    frame.branches.jump(list_targets(instruction.operands)[:1])
                    continue
                frame.run(instruction)
                if _is_atomic(instruction):
                    line = self._debug.find_line(instruction.location)
                    context = self._describe(frame, definition.name, line)
                    events.append(Call(name=f"__atomic_{instruction.opcode}", **context))
        return Function(definition.name, Place(self._file), len(definition.parameters), (*events,))

    def _describe(self, frame: Frame, function: str, line: int | None) -> EventContext:
        """Describe an event. Only one with a line gets guards, since naming them takes time."""
        inherited = self._starts.get(function, _Start()).guards
        return EventContext(
            place=Place(self._file, line),
            function=function,
            guards=(*inherited, *frame.guards) if line else (),
            source_line=line,
        )

    def _read_call(self, frame: Frame, function: str, instruction: Instruction) -> list[Event]:
        callee, operands = _split_call(instruction.operands)
        name = name_symbol(callee) if callee.startswith("@") else ""
        values = [frame.read(operand) for operand in operands]
        if instruction.register:
            frame.define(instruction.register, _find_result(name, values, instruction.register))
        if name.startswith("llvm.memcpy"):
            self._copy(frame, *values[:2])
        if not name or name.startswith("llvm."):
            return []
        line = None
        if name.startswith(("__kmpc_", "__tgt_")) and operands:
            line = self._read_line(operands[0])
        elif name.startswith("__atomic_"):
            line = self._debug.find_line(instruction.location)
        context = self._describe(frame, function, line)
        if name == "__tgt_target_kernel":
            return [self._read_launch(frame, values, context)]
        if action := _DATA_CALL.fullmatch(name):
            arrays = self._read_arrays(frame, function, values[2], values[3:])
            device = frame.name(values[1])
            return [DataCall(action=action[1], arrays=arrays, device=device, **context)]
        symbols = (name_symbol(operand[-1]) for operand in operands if operand[-1][0] == "@")
        references = tuple(symbol for symbol in symbols if symbol in self._module.definitions)
        arguments = tuple(map(frame.name, values)) if line or _is_outlined(name) else ()
        self._note_start(name, arguments, references, context["guards"])
        call = Call(
            name=name,
            arguments=arguments,
            references=references,
            dependences=_read_dependences(frame, name, values),
            **context,
        )
        return [call]

    def _note_start(
        self,
        name: str,
        arguments: Sequence[Value],
        references: Sequence[str],
        guards: tuple[Guard, ...],
    ) -> None:
        if name in FORKS and references:
            self._starts.setdefault(references[0], _Start([None, None, *arguments[3:]]))
        elif name.endswith("task_alloc") and references:
            self._task = references[-1]
            self._starts.setdefault(self._task, _Start((), guards, [None] * len(ARRAY_ROLES)))
        elif _is_outlined(name) and name in self._module.definitions:
            self._starts.setdefault(name, _Start(arguments))

    def _copy(self, frame: Frame, target: Value, source: Value) -> None:
        """Follow a copy. A target task gets three of its arrays so, after it is allocated."""
        frame.copy(target, source)
        columns = self._starts.get(self._task, _Start()).columns
        for index, prefix in enumerate(_COPIED_ARRAYS):
            if columns and target.op != "address" and source.name[1:].startswith(prefix):
                columns[index] = _read_column(frame, source)

    def _read_launch(self, frame: Frame, values: list[Value], context: EventContext) -> Launch:
        _, device, teams, threads, host_pointer, pointer = values[:6]
        fields = frame.read_fields(pointer)
        numbers = [value for type_, value in fields if type_[0] not in ("ptr", "[")]
        pointers = [value for type_, value in fields if type_ == ("ptr",)]
        grid = [frame.name(value) for type_, value in fields if type_[0] == "["]
        held = name_symbol(host_pointer.name)
        context["place"] = _locate(held, self._file)
        context["source_line"] = context["source_line"] or context["place"].line
        arrays, packet = Arrays(None, dict.fromkeys(ARRAY_ROLES), None), None
        if len(numbers) >= 2 and len(pointers) > len(ARRAY_ROLES) and len(grid) >= 2:
            arrays = self._read_arrays(frame, context["function"], numbers[1], pointers)
            packet = Packet(numbers[0].constant, grid[0], grid[1])
        return Launch(
            id=held,
            arrays=arrays,
            teams=frame.name(teams),
            threads=frame.name(threads),
            packet=packet,
            device=frame.name(device),
            **context,
        )

    def _read_line(self, location: Tokens) -> int | None:
        """Return the line of an `ident_t`, which ends with `;file;function;line;column;;`."""
        parts = self._module.list_parts(location[-1])
        fields = (self._module.read_string(parts[-1]) or "").split(";") if parts else []
        return int(fields[-4]) or None if len(fields) > 4 and fields[-4].isdigit() else None

    def _read_arrays(
        self, frame: Frame, function: str, count: Value, pointers: list[Value]
    ) -> Arrays:
        """Read the rows. `pointers` are the four arrays, and then the rows' names."""
        copied = self._starts.get(function, _Start()).columns or [None] * len(ARRAY_ROLES)
        read = (_read_column(frame, pointer) for pointer in pointers[: len(ARRAY_ROLES)])
        columns = [copy if own is None else own for own, copy in zip(read, copied, strict=True)]
        lengths = {
            role: None if column is None else len(column)
            for role, column in zip(ARRAY_ROLES, columns, strict=True)
        }
        if any(length != count.constant for length in lengths.values()):
            return Arrays(count.constant, lengths, None)
        names = self._module.list_parts(pointers[len(ARRAY_ROLES)].name)
        variables = [*map(self._read_variable, names), *[_OWN_ROW] * count.number]
        bases, begins, sizes, types = (column or [] for column in columns)
        arguments = map(Argument, bases, begins, sizes, (bits.number for bits in types), variables)
        return Arrays(count.constant, lengths, tuple(arguments))

    def _read_variable(self, operand: Tokens) -> str:
        """Read a row's name, `;list item;file;line;column;;`. Clang's own rows have line 0."""
        fields = (self._module.read_string(operand) or "").split(";")
        if len(fields) < 7 or fields[-4] == "0" or fields[1].startswith("."):
            return _OWN_ROW
        item = re.sub(r"^(?:\w*(?:<.*>)?::)+", "", fields[1].replace("this->", ""))
        return find_base(tokenise(item)) or _OWN_ROW


def _find_result(name: str, arguments: list[Value], register: str) -> Value:
    if name.startswith("llvm.threadlocal.address"):
        return arguments[0]
    return combine("call", *arguments, name=name) if is_plain(name) else missing(register)


def _read_column(frame: Frame, pointer: Value) -> list[Value] | None:
    column = frame.read_array(pointer)
    return None if column is None else [frame.name(value) for value in column]


def _read_dependences(
    frame: Frame, name: str, values: list[Value]
) -> tuple[Dependence, ...] | None:
    if name not in DEPENDENCE_COUNTS:
        return None
    count, pointer = values[DEPENDENCE_COUNTS[name] :][:2]
    listed = frame.read_array(pointer) if count != ZERO else []
    if listed is None or count.constant != len(listed) or any(e.op != "list" for e in listed):
        return None
    return tuple(Dependence(frame.name(e.operands[0]), e.operands[-1].constant) for e in listed)
