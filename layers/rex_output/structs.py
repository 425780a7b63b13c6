"""The structs of libomptarget that REX's header declares, since that header is never read."""

from __future__ import annotations

from layers.evidence.values import constant
from layers.programs.flow.layouts import INT, LONG, VOID, CType, Member, array_of, pointer_to

_POINTER = pointer_to(VOID)
_TRIPLE = array_of(INT, constant(3))
_ARRAYS = ("ArgsBase", "Args", "ArgSizes", "ArgTypes", "ArgNames", "ArgMappers")


def _define(name: str, members: dict[str, CType]) -> CType:
    record = CType("record", name, members=[Member(*member) for member in members.items()])
    record.lay_out(union=False)
    return record


ENTRY = _define(
    "struct __tgt_offload_entry",
    {"addr": _POINTER, "name": _POINTER, "size": LONG, "flags": INT, "reserved": INT},
)
PACKET = _define(
    "struct __tgt_kernel_arguments",
    {"Version": INT, "NumArgs": INT}
    | dict.fromkeys(_ARRAYS, _POINTER)
    | {"Tripcount": LONG, "Flags": LONG, "Teams": _TRIPLE, "Threads": _TRIPLE, "DynCGroupMem": INT},
)
RUNTIME_TYPES = {
    name: record
    for record in (ENTRY, PACKET)
    for name in (record.name, record.name.removeprefix("struct "))
}
