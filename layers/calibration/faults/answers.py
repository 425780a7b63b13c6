"""Faults that leave the files well formed, and show only when the program runs."""

from __future__ import annotations

from layers.calibration.fault import DEVICE, HOST, Fault, Replacement, editing, misreading


def _edits(name: str, files: str, pattern: str, new: Replacement) -> Fault:
    return editing(f"lowerer {name}", "cpu", files, pattern, new)


def _misreads(name: str, pattern: str, new: Replacement) -> Fault:
    return misreading(f"lowerer {name}", "cpu", "lowering", pattern, new)


def _in_helper(name: str, layer: str, pattern: str, new: str) -> Fault:
    return editing(f"helper {name}", layer, "register_cubin.cpp", pattern, new)


def _after_registering(name: str, header: str, call: str) -> Fault:
    pattern = r"(?s)(#include <string\.h>\n)(.*?__tgt_register_lib\(&description\);)"
    return _in_helper(
        name, "gpu", pattern, rf"\1#include <{header}>\n\2 if (image.ImageStart) {call};"
    )


# Where a launch's geometry has been settled.
_LAUNCH = r"  if \(__tgt_target_kernel\("

FAULTS = (
    _edits("ends each chunk one early", HOST, r"(\? __final_\d+) \+ 1 :", r"\1 :"),
    _edits(
        "rounds a strided trip count down", HOST, r"(__lower_\d+) - 1\) (/ \w+) \+ 1 :", r"\1) \2 :"
    ),
    _edits("treats <= as <", HOST, r"(__lower_\d+ <= .*) \+ 1 : 0;", r"\1 : 0;"),
    _edits(
        "captures a task's value by address", HOST, r", sizeof \w+, __alignof__\(\w+\)", ", 0, 0"
    ),
    _edits("doesn't broadcast copyprivate", HOST, r"if \(!__chosen_\d+\)", "if (0)"),
    _edits("strides a kernel by its block", DEVICE, r"gridDim\.x \* (blockDim\.x;)", r"\1"),
    _misreads("ignores copyin", r"\bcopyin\([^)]*\)", ""),
    _misreads("ignores linear's step", r"(\blinear\(\w+) ?:[^()]*\)", r"\1)"),
    _in_helper("ignores target update", "cpu", r"map_data\(__tgt_target_data_update_mapper.*;", ""),
    _in_helper(
        "registers at the first launch",
        "cpu",
        r"void rex_start_offloading\(void\) \{",
        r"\g<0> return;",
    ),
    _in_helper(
        "drops launches after the thousandth",
        "cpu",
        _LAUNCH,
        r"static int launches; if (++launches > 1000) return;\n\g<0>",
    ),
    # These give the right answer, and spoil a comparison of times.
    _in_helper(
        "halves blocks of over 512 threads",
        "gpu",
        _LAUNCH,
        r"if (threads > 512) arguments->Threads[0] = threads /= 2;\n\g<0>",
    ),
    _after_registering(
        "tears the device down at exit", "unistd.h", "atexit([] { usleep(90000); })"
    ),
    _after_registering("loads a second runtime", "dlfcn.h", r'dlopen("libgomp.so.1", RTLD_LAZY)'),
)
