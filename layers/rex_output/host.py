"""Read a host file's entries, launches and data calls."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from layers.evidence.offload import (
    ARRAY_ROLES,
    Argument,
    Arrays,
    Call,
    DataCall,
    Dependence,
    Entry,
    Event,
    Function,
    Launch,
    Packet,
    Place,
    Width,
)
from layers.evidence.runtime import DEPENDENCE_COUNTS, FORKS
from layers.evidence.values import ONE, ZERO, Value, combine, missing
from layers.programs.c_text import CText
from layers.programs.flow.expressions import Lvalue, Typed
from layers.programs.flow.memory import UNSET, Memory, Symbol
from layers.programs.flow.statements import Walker
from layers.rex_output.dialects import RUNTIME_PREFIXES
from layers.rex_output.structs import ENTRY, PACKET, RUNTIME_TYPES

_ELEMENT_BYTES = 8

_RUNTIME_CALL = re.compile(r"(?:rex_(?:direct_)?)?__tgt_target(?:_(kernel|teams|data_\w+))?")
_EXTREMES = {"rex_min": "<", "rex_lower_address": "<", "rex_max": ">", "rex_higher_address": ">"}
# Helpers that stand for a routine of OpenMP, or for their only argument.
_ROUTINES = {"rex_host_device": "omp_get_initial_device"}
_IDENTITIES = ("rex_choose_device", "rex_resolve_device")
_SECTION = re.compile(r'\b_*section_*\s*\(((?:\s*"[^"]*")+)')
_UNREADABLE = Arrays(None, dict.fromkeys(ARRAY_ROLES), None)


class Outlining(NamedTuple):
    """What is known where an outlined function is handed to the runtime."""

    arguments: list[Value | None]
    variables: dict[str, Symbol]


class HostReader(Walker):
    harmless_prefixes = RUNTIME_PREFIXES

    def __init__(self, text: CText, callers: HostReader | None = None):
        """Start on a file, whose functions the file that `callers` read may hand to the runtime."""
        self._outlinings: dict[str, Outlining] = dict(callers._outlinings) if callers else {}
        self.wrong_widths: list[Width] = []
        super().__init__(text, Memory(RUNTIME_TYPES, callers.memory if callers else None))

    def read_functions(self) -> dict[str, Function]:
        """Read an outlined function after its caller, which says what its parameters point at."""
        functions = {}
        waiting = list(self.definitions)
        while waiting:
            ready = (n for n in waiting if n in self._outlinings or not n.startswith("OUT__"))
            waiting.remove(name := next(ready, waiting[0]))
            known = set(self._outlinings)
            arguments, self.memory.outer = self._outlinings.get(name, ([], {}))
            functions[name] = self.walk_function(name, arguments)
            waiting += (n for n in self._outlinings if n not in known and n in functions)
        return {name: functions[name] for name in self.definitions}

    def _note_outlining(self, name: str, values: list[Value]) -> None:
        memory = self.memory
        for function in filter(None, map(self.find_function, values)):
            if function in self.definitions or function.startswith("OUT__"):
                visible = (s for s in memory.names.values() if isinstance(s, Symbol))
                variables = memory.outer | {s.name: memory.find_referent(s) or s for s in visible}
                passed = values[3:] if name in FORKS else []
                self._outlinings.setdefault(function, Outlining([None, None, *passed], variables))

    def read_entries(self) -> list[Entry]:
        entries = []
        for symbol in (*self.declarations.redefined, *self.list_globals()):
            contents = self.initial_contents.get(symbol.serial, ZERO)
            if symbol.type is ENTRY and symbol.defined:
                entries.append(self._read_entry(symbol, contents))
            elif symbol.type.kind == "array" and symbol.type.element is ENTRY:
                entries += (self._read_entry(symbol, part) for part in contents.operands)
        return entries

    def _read_entry(self, symbol: Symbol, contents: Value) -> Entry:
        address, name, size, *_ = (part.resolve() for part in (*contents.operands, *[ZERO] * 3))
        if holder := self.memory.find_target(name):
            name = self.initial_contents.get(holder.serial, name)
        section = _SECTION.search(symbol.attributes)
        return Entry(
            symbol.name,
            symbol.place,
            address.name if address.op == "address" else None,
            name.name if name.op == "string" else None,
            "".join(section[1].split('"')[1::2]) if section else None,
            size.constant,
        )

    def needs_values(self, events: Sequence[Event]) -> bool:
        return any(
            isinstance(event, Launch | DataCall)
            or (isinstance(event, Call) and event.name.startswith("__kmpc_"))
            for event in events
        )

    def call(self, name: str, arguments: Sequence[Typed], node: Node) -> Value:
        values = [argument.value for argument in arguments]
        if name == "rex_pack_literal_arg_bytes" and values:
            self._note_packed_width(values[0], values[-1], node)
            return self._pack(values[0])
        if name in _EXTREMES and len(values) == 2:
            return combine("?:", combine(_EXTREMES[name], *values), *values)
        if name in _IDENTITIES and len(values) == 1:
            return values[0]
        name = _ROUTINES.get(name, name)
        if name in DEPENDENCE_COUNTS and not self.expressions.unevaluated:
            dependences = self._read_dependences(values[DEPENDENCE_COUNTS[name] :])
            result = super().call(name, arguments, node)
            self.events[-1] = replace(self.events[-1], dependences=dependences)
            return result
        if name in ("memcpy", "__builtin_memcpy") and len(values) == 3:
            target, source = map(self.memory.find_target, values[:2])
            if target and source and not target.type.is_address and not source.type.is_address:
                self.events.append(Call(name=name, arguments=(*values,), **self.context(node)))
                self.memory.write(target, (), self._pack(values[1]))
                return values[0]
        if name.startswith(RUNTIME_PREFIXES):
            self._note_outlining(name, values)
        elif name.startswith("OUT__"):
            self._note_outlining(name, [Value("missing", name=name)])
        if self.expressions.unevaluated or not (kind := _RUNTIME_CALL.fullmatch(name)):
            return super().call(name, arguments, node)
        if kind[1] == "kernel":
            self.events.append(self._read_kernel_call(values, node))
        elif kind[1] in ("data_begin", "data_end", "data_update"):
            self.events.append(self._read_data_call(kind[1].removeprefix("data_"), values, node))
        elif kind[1] == "teams":
            self.events.append(self._read_teams_call(values, node))
        elif not kind[1]:
            self.events.append(self._read_teams_call([*values, ONE, ONE], node))
        else:
            return super().call(name, arguments, node)
        return self.memory.make_unknown(name)

    def _read_dependences(self, values: list[Value]) -> tuple[Dependence, ...] | None:
        """Read two pairs of a count and a list. The second has the items that alias nothing."""
        dependences = []
        for count, pointer in zip(values[0:4:2], values[1:4:2], strict=False):
            symbol = self.memory.find_target(pointer)
            listed = self.memory.read(symbol) if symbol else None
            parts = listed.operands if listed and listed.op == "list" else ()
            if count.constant is None or count.constant > len(parts):
                return None
            for stored in parts[: count.constant]:
                part = stored.operands[1] if stored.op == "variable" else stored  # A literal.
                if part.op != "list" or len(part.operands) != 3:
                    return None
                address, _, flags = part.operands
                dependences.append(Dependence(address, flags.constant))
        return tuple(dependences)

    def _note_packed_width(self, pointer: Value, size: Value, node: Node) -> None:
        symbol = self.memory.find_target(pointer)
        if symbol and symbol.type.kind in ("integer", "real"):
            needed, given = symbol.type.width, size.constant
            if needed and given is not None and given != needed:
                subject = f"the literal made of '{symbol.name}'"
                self.wrong_widths.append(Width(self.text.place(node), subject, needed, given))

    def _note_element_width(self, array: Symbol) -> None:
        given = array.type.element.width if array.type.kind == "array" else None
        if given not in (None, _ELEMENT_BYTES):
            subject = f"each element of '{array.name}'"
            self.wrong_widths.append(Width(array.place, subject, _ELEMENT_BYTES, given or 0))

    def _pack(self, pointer: Value) -> Value:
        """Return what a literal argument carries, which is the bytes at `pointer`."""
        symbol = self.memory.find_target(pointer)
        place = Lvalue(symbol.address, symbol.type, symbol) if symbol else Lvalue(pointer, PACKET)
        return self.expressions.load(place).value

    def _read_kernel_call(self, values: list[Value], node: Node) -> Launch:
        if len(values) not in (5, 6):  # With six, the first is the runtime's location argument.
            return self._make_malformed(node)
        device, teams, threads, host_pointer, pointer = values[-5:]
        launch = self._make_launch(device, host_pointer, teams, threads, node)
        symbol = self.memory.find_target(pointer)
        fields = self.memory.read(symbol) if symbol else None
        if not fields or fields.op != "list" or len(fields.operands) < len(PACKET.members) - 1:
            return launch
        version, count, *pointers = fields.operands[:6]
        grid = [
            (part.operands or (ZERO,))[0] if part.op == "list" else part
            for part in fields.operands[10:]
        ]
        if len(grid) > 3:  # The inner braces are left out.
            grid = [grid[0], grid[3]]
        packet = Packet(version.constant, grid[0], grid[1])
        return replace(launch, arrays=self._read_arrays(count, pointers), packet=packet)

    def _read_teams_call(self, values: list[Value], node: Node) -> Launch:
        if len(values) != 9:
            return self._make_malformed(node)
        device, host_pointer, count, *pointers, teams, threads = values
        launch = self._make_launch(device, host_pointer, teams, threads, node)
        return replace(launch, arrays=self._read_arrays(count, pointers))

    def _make_malformed(self, node: Node) -> Launch:
        unread = missing("an argument")
        return replace(self._make_launch(unread, unread, unread, unread, node), malformed=True)

    def _make_launch(
        self, device: Value, host_pointer: Value, teams: Value, threads: Value, node: Node
    ) -> Launch:
        target = host_pointer.resolve()
        return Launch(
            id=target.name if target.op == "address" else None,
            arrays=_UNREADABLE,
            device=device,
            teams=teams,
            threads=threads,
            names_swapped=(teams.name, threads.name) == ("_threads_per_block_", "_num_blocks_"),
            **self.context(node),
        )

    def _read_data_call(self, action: str, values: list[Value], node: Node) -> DataCall:
        arrays = self._read_arrays(values[1], values[2:]) if len(values) == 6 else _UNREADABLE
        holder = self.memory.find_target(values[-1]) if values else None
        alone = bool(holder) and _is_alone(node, action, holder)
        device = values[0] if values else missing("device")
        return DataCall(
            action=action, arrays=arrays, device=device, alone=alone, **self.context(node)
        )

    def _read_arrays(self, count: Value, pointers: Sequence[Value]) -> Arrays:
        number = count.constant
        symbols = [self.memory.find_target(pointer) for pointer in pointers]
        for array in filter(None, symbols):
            self._note_element_width(array)
        lengths: dict[str, int | None] = {}
        columns = []
        for role, pointer, symbol in zip(ARRAY_ROLES, pointers, symbols, strict=True):
            contents = self.memory.read(symbol) if symbol else None
            if contents and contents.op == "list" and symbol and symbol.type.length:
                parts = [part for part in contents.operands if part != UNSET]
                declared = symbol.type.length.constant
                lengths[role] = len(parts) if declared == number else declared
                if number == 0 and len(parts) == 1 and parts[0].constant == 0:
                    lengths[role], parts = 0, []  # C has no empty array.
                columns.append(parts)
            else:
                lengths[role] = 0 if pointer.constant == 0 else None
                columns.append([])
        places: list[Place | None] = [symbol.place if symbol else None for symbol in symbols]
        bits = [value.constant for value in columns[-1]]
        if None in bits:
            lengths["types"] = None
        arguments = None
        if number is not None and all(length == number for length in lengths.values()):
            rows = zip(*columns[:3], bits, strict=False)
            arguments = tuple(Argument(base, begin, size, b or 0) for base, begin, size, b in rows)
        misplaced = _find_misplaced(symbols)
        return Arrays(
            number, lengths, None if misplaced else arguments, places[3], places[2], misplaced
        )


def _find_misplaced(arrays: Sequence[Symbol | None]) -> str | None:
    """Find an array whose name is another kind's. The bases may serve as the addresses."""
    kinds = ("__args", "__args", "__arg_sizes", "__arg_types")
    for kind, array in zip(kinds, arrays, strict=True):
        if array and array.name.startswith(kinds) and not array.name.startswith(kind):
            return array.name
    return None


def _is_alone(call: Node, action: str, holder: Symbol | None) -> bool:
    """Whether nothing follows a begin, or precedes an end, in the block of its arrays."""
    node = call
    while node.parent and node.type != "function_definition":
        if node.parent.type == "compound_statement":
            siblings = node.parent.named_children
            position = siblings.index(node)
            others = siblings[position + 1 :] if action == "begin" else siblings[:position]
            declarations = [other for other in siblings[:position] if other.type == "declaration"]
            if any(other.type != "declaration" and other.text != b";" for other in others):
                return False
            if holder and any(holder.name.encode() in (d.text or b"") for d in declarations):
                return True
        node = node.parent
    return False
