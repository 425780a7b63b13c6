"""A device address, taken with `use_device_ptr` or `use_device_addr`, and given to a kernel."""

from __future__ import annotations

from cpu_equiv.fuzz.arithmetic import TYPES, show
from cpu_equiv.fuzz.families.directives import KERNELS
from cpu_equiv.fuzz.recipes import Chooser
from cpu_equiv.fuzz.samples import Sample, block, pragma

_LENGTH = 5


def build(choose: Chooser) -> Sample:
    ctype = TYPES[choose.pick("type", ("int", "double", "signed char"))]
    storage = choose.pick("storage", ("pointer", "array", "variable-length"))
    bound = "n" if storage == "variable-length" else str(_LENGTH)
    name = "p" if storage == "pointer" else "a"
    setup = [f"int n = {_LENGTH};", f"{ctype.name} a[{bound}], *p = a;"]
    setup.append("for (int i = 0; i < n; i++) a[i] = i + 1;")

    by_pointer = storage == "pointer" and not choose.flag("use_device_addr")
    is_section = storage == "pointer" or choose.flag("section")
    # `use_device_ptr` finds the storage at the pointer's own value.
    low = choose.size("low", (0, 2)) if is_section and not by_pointer else 0
    item = f"{name}[{low}:{_LENGTH - low}]" if is_section else name
    use = "use_device_ptr(p)" if by_pointer else f"use_device_addr({item})"

    kernel = choose.pick("kernel", KERNELS)
    loop = f"for (int i = 0; i < {_LENGTH - low}; i++)"
    if not by_pointer and choose.flag("has_device_addr"):
        lines = [pragma(kernel, f"has_device_addr({item})"), f"{loop} {name}[{low} + i] += 10;"]
    else:
        lines = [f"{ctype.name} *q = &{name}[{low}];", pragma(kernel, "is_device_ptr(q)")]
        lines.append(f"{loop} q[i] += 10;")

    maps = f"map(tofrom: {item})"
    match choose.pick("mapped", ("with it", "after it", "around it", "by enter data")):
        case "with it":
            lines = [pragma("target data", maps, use), *block("", lines)]
        case "after it":
            lines = [pragma("target data", use, maps), *block("", lines)]
        case "around it":
            lines = [pragma("target data", maps), pragma("target data", use), *block("", lines)]
        case _:
            lines = [pragma("target data", use), *block("", lines)]
            lines.insert(0, pragma(f"target enter data map(to: {item})"))
            lines.append(pragma(f"target exit data map(from: {item})"))
    results = [(f"p[{i}]", ctype, i + (11 if i >= low else 1)) for i in range(_LENGTH)]
    statement, expected = show(results)
    return Sample((*setup, *lines, statement), expected, openmp="5.0")
