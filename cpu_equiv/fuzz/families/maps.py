"""Target regions, updates and host writes on one array section.

The program is followed twice: on a device with memory of its own, and on one that shares the
host's. OpenMP allows either, so only the elements on which both agree are printed.
"""

from __future__ import annotations

import numpy

from cpu_equiv.fuzz.arithmetic import INTEGERS, REALS, TYPES, CType, show
from cpu_equiv.fuzz.families.directives import KERNELS
from cpu_equiv.fuzz.recipes import Chooser
from cpu_equiv.fuzz.samples import Sample, block, pragma

_LENGTH = 6
_MAP_TYPES = ("tofrom", "to", "from", "alloc")


class _Memories:
    """The host's, the device's and a unified memory. NaN marks an undefined element."""

    def __init__(self, section: slice):
        self.section = section
        self.host = numpy.arange(1.0, _LENGTH + 1)
        self.unified = self.host.copy()
        self.device = numpy.full(_LENGTH, numpy.nan)
        self.references = 0

    def enter(self, kind: str, *, always: bool = False) -> None:
        if not self.references:
            self.device[:] = numpy.nan
        if kind.startswith("to") and (always or not self.references):
            self.device[self.section] = self.host[self.section]
        self.references += 1

    def leave(self, kind: str, *, always: bool = False) -> None:
        self.references -= 1
        if kind.endswith("from") and (always or not self.references):
            self.host[self.section] = self.device[self.section]


def build(choose: Chooser) -> Sample:
    ctype = TYPES[choose.pick("type", (*INTEGERS, *REALS))]
    storage = choose.pick("storage", ("array", "pointer", "member", "pointer member"))
    setup, declarations, name = _declare(ctype, storage)
    low = choose.size("low", (1, 2)) if choose.flag("offset") else 0
    high = choose.size("high", (_LENGTH, 4, 5))
    memories = _Memories(slice(low, high))
    item = f"{name}[{low}:{high - low}]"
    holder = "map(to: s) " if storage == "pointer member" else ""

    outer = choose.pick("enclosed by", ("", "target data", "enter and exit data"))
    outer_kind = choose.pick("outer map", _MAP_TYPES) if outer else ""
    if outer:
        memories.enter(outer_kind)
    lines = []
    for step in range(choose.size("steps", (1, 2, 3))):
        actions = ("kernel", "host write", "update to", "update from")
        action = choose.pick(f"action.{step}", actions[: 4 if outer else 2])
        if action == "kernel":
            lines += _run_kernel(choose, step, memories, name, f"{holder}map({{}}: {item})")
        elif action == "host write":
            lines.append(f"{name}[{low + 1}] = {20 + step};")
            memories.host[low + 1] = memories.unified[low + 1] = 20 + step
        else:
            source, destination = (memories.host, memories.device)[:: 1 if "to" in action else -1]
            destination[low + 1 : high] = source[low + 1 : high]
            lines.append(pragma(f"target {action}({name}[{low + 1}:{high - low - 1}])"))
    if outer:
        memories.leave(outer_kind)
    if outer == "target data":
        lines = [pragma(f"target data {holder}map({outer_kind}: {item})"), *block("", lines)]
    elif outer:
        entering = "to" if outer_kind.startswith("to") else "alloc"
        leaving = "from" if outer_kind.endswith("from") else "release"
        lines.insert(0, pragma(f"target enter data {holder}map({entering}: {item})"))
        lines.append(pragma(f"target exit data map({leaving}: {item})"))
        lines += [pragma("target exit data map(release: s)")] if holder else []

    agreed = numpy.flatnonzero(memories.host == memories.unified)
    results = [(f"{name}[{index}]", ctype, float(memories.host[index])) for index in agreed]
    statement, expected = show(results or [("0", TYPES["int"], 0)])
    return Sample((*setup, *lines, statement), expected, declarations, "5.0" if holder else "4.5")


def _declare(ctype: CType, storage: str) -> tuple[list[str], tuple[str, ...], str]:
    values = f"{{{', '.join(map(str, range(1, _LENGTH + 1)))}}}"
    array = f"{ctype.name} a[{_LENGTH}] = {values};"
    if storage in ("array", "pointer"):
        return (
            ([array], (), "a")
            if storage == "array"
            else ([array, f"{ctype.name} *p = a;"], (), "p")
        )
    tag = f"struct {storage} {ctype.name}".replace(" ", "_").replace("_", " ", 1)
    member = f"data[{_LENGTH}]" if storage == "member" else "*data"
    setup = (
        [f"{tag} s = {{1, {values}}};"] if storage == "member" else [array, f"{tag} s = {{1, a}};"]
    )
    return setup, (f"{tag} {{ char before; {ctype.name} {member}; }};",), "s.data"


def _run_kernel(choose: Chooser, step: int, memories: _Memories, name: str, maps: str) -> list[str]:
    kind = choose.pick(f"map.{step}", _MAP_TYPES)
    always = kind != "alloc" and choose.flag(f"always.{step}")
    section = memories.section
    indices = numpy.arange(_LENGTH)[section]
    memories.enter(kind, always=always)
    # The kernel reads the section only if all of it has a value.
    reads = not numpy.isnan(memories.device[section]).any()
    for memory in (memories.device, memories.unified):
        memory[section] = (memory[section] if reads else 0) + indices + 10
    memories.leave(kind, always=always)
    loop = f"for (int i = {section.start}; i < {section.stop}; i++)"
    directive = choose.pick(f"kernel.{step}", KERNELS)
    return [
        pragma(directive, maps.format(f"always, {kind}" if always else kind)),
        f"{loop} {name}[i] {'+=' if reads else '='} i + 10;",
    ]
