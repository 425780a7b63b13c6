"""Faults that leave most answers right, and that only an observation of the run should show.

Most lie in refc's helper files, which the lowering layer never reads.
"""

from __future__ import annotations

import re

from msgspec.structs import replace

from layers.calibration.fault import DEVICE, Fault, editing
from layers.evidence.generated import GeneratedFiles


def _in_helper(name: str, code: str, trigger: str, file: str, pattern: str, new: str) -> Fault:
    """Edit a helper file, but only for programs whose own generated text has `trigger`."""
    edit = editing(name, "cpu", file, pattern, new, count=1).spoil

    def spoil(generated: GeneratedFiles) -> GeneratedFiles:
        own = (generated.files[name] for name in (generated.host, generated.device) if name)
        edited: GeneratedFiles = edit(generated)
        return edited if any(re.search(trigger, text) for text in own) else generated

    return Fault(f"helper {name}", "cpu", "lowering", spoil=spoil, code=f"cpu.{code}")


def _redefining(name: str, code: str, trigger: str, *macros: str) -> Fault:
    definitions = "".join(f"#define {macro}\n" for macro in macros)
    return _in_helper(name, code, trigger, "rex_libomp.h", r"\Z", definitions)


FAULTS = (
    _redefining(
        "takes no lock for a reduction",
        "race",
        "__rex_reduction",
        "__kmpc_critical(...)",
        "__kmpc_end_critical(...)",
    ),
    _redefining(
        "asks for one thread too many",
        "wrong-team",
        "__kmpc_push_num_threads",
        "__kmpc_push_num_threads(at, thread, n) __kmpc_push_num_threads(at, thread, (n) + 1)",
    ),
    _redefining(
        "asks for no binding",
        "wrong-binding",
        "__kmpc_push_proc_bind",
        "__kmpc_push_proc_bind(...)",
    ),
    _redefining(
        "takes a guided schedule for dynamic",
        "wrong-schedule",
        r"__kmpc_dispatch_init_8u\(.*\b536870948\b",
        "__kmpc_dispatch_init_8u(at, thread, kind, ...) "
        "__kmpc_dispatch_init_8u(at, thread, (kind) - ((kind) % 256 == 36), __VA_ARGS__)",
    ),
    _in_helper(
        "copies back one byte less than an update names",
        "copy-missing",
        "__tgt_target_data_update",
        "register_cubin.cpp",
        r"  map_data\(__tgt_target_data_update_mapper",
        r"for (int n = 0; n < count; n++) if (types[n] == 2) sizes[n]--;\n\g<0>",
    ),
    replace(
        editing(
            "lowerer reads past the end of a kernel's array",
            "cpu",
            DEVICE,
            r"(?m)^( +)(_dev_\w+)\[i\] = ",
            r"\1(void)(char)*(volatile char *)&\2[i + 2], \2[i] = ",
        ),
        code="cpu.stray-access",
    ),
)
