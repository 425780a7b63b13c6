"""Faults of the lowerer that show in the shape of the generated files."""

from __future__ import annotations

from layers.calibration.fault import DEVICE, HOST, Fault, Replacement, editing, misreading


def _host(name: str, pattern: str, new: Replacement, count: int = 0) -> Fault:
    return editing(f"lowerer {name}", "lowering", HOST, pattern, new, count)


def _device(name: str, pattern: str, new: Replacement) -> Fault:
    return editing(f"lowerer {name}", "lowering", DEVICE, pattern, new)


def _misreads(name: str, pattern: str, new: Replacement) -> Fault:
    return misreading(f"lowerer {name}", "lowering", "lowering", pattern, new)


_IF = r"\bif \((?:target : )?([^()]*)\)"
_INIT = r"rex_offload_init\(\);"

FAULTS = (
    _host("loses the init", _INIT, ""),
    _host(
        "puts init after the timer", rf"({_INIT})((?s:.*?)\b\w*(?:clock|time)\w*\(.*?;)", r"\2\1"
    ),
    _host("calls init twice", _INIT, r"\g<0> \g<0>"),
    _host("calls init under a condition", _INIT, r"if (rex_thread() == 0) \g<0>"),
    _host("adds a fini", rf"({_INIT}(?s:.*))(\n  return 0;)", r"\1\n  rex_offload_fini();\2"),
    _host("loses an entry", r"struct __tgt_offload_entry \w+ .*\n", "", count=1),
    _host("leaves entries out of their section", r'__attribute__\(\(section\("\w+"\)\)\)', ""),
    _host("names a kernel that doesn't exist", r'__kernel__"', r'__kernel"'),
    _host(
        "launches another region's id",
        r"(__host_ptr = \(void \*\)&(\w+)(?s:.*?)__host_ptr = \(void \*\)&)\w+",
        r"\1\2",
    ),
    _host(
        "miscounts the arguments", r"(__arg_num = )([1-9])\b", lambda m: f"{m[1]}{int(m[2]) - 1}"
    ),
    _host("swaps teams and threads", r"(_num_blocks_), (_threads_per_block_)", r"\2, \1"),
    _host("loses the implicit bit", r"(__arg_types\[\] = \{[^}]*\b)544\b", r"\g<1>32"),
    _host("loses the literal bit", r"(__arg_types\[\] = \{[^}]*\b)800\b", r"\g<1>544"),
    _host("sizes a section in elements", r"\(int64_t\)\(sizeof\(\w+\[0\]\) \* ", "(int64_t)("),
    _host("never ends a data region", r"__tgt_target_data_end\(.*;", ";"),
    _host("loses an #ifdef body", r"(#ifdef \w+\n)(?:(?!#).*\n)+", r"\1"),
    _host("loses comments", r"(?m)(?<=;) +//.*$", ""),
    _host("includes its header twice", r'#include "rex_kmp.h"\n', r"\g<0>\g<0>"),
    _host("never ends a single region", r"__kmpc_end_single\(.*;", ""),
    _host("never finishes a static loop", r"__kmpc_for_static_fini\(.*;", ""),
    _device("loses a kernel's hidden parameter", r"void \*__rex_kernel_launch_env, ", ""),
    _misreads("leaves out a loop's barrier", r"\bomp for\b(?!.*nowait).*", r"\g<0> nowait"),
    _misreads("ignores nowait", r"(\bomp (for|single|sections)\b.*) nowait\b", r"\1"),
    _misreads("maps from as to", r"(\bomp target (data|teams)\b.*\bmap\()from\b", r"\1to"),
    _misreads("rewrites a launch clause", r"(\btarget\b.*\bnum_threads\()([^)]*)", r"\1(\2) / 2"),
    _misreads("ignores num_teams", r"(\btarget\b.*)\bnum_teams\(\w+\)", r"\1"),
    _misreads("ignores num_threads on the host", r"(\bomp parallel\b.*)num_threads\(\d+\)", r"\1"),
    _misreads("runs a parallel region inline", r".*\bomp parallel\s*$", ""),
    *(
        fault
        for name, directive in (
            ("parallel", "parallel"),
            ("task", "task"),
            ("target", "target(?! data| update| enter| exit)"),
            ("target data", "target data"),
        )
        for fault in (
            _misreads(f"ignores the if of a {name}", rf"(\bomp {directive}\b.*){_IF}", r"\1"),
            _misreads(
                f"inverts the if of a {name}", rf"(\bomp {directive}\b.*){_IF}", r"\1if(!(\2))"
            ),
        )
    ),
    _misreads("ignores device", r"(\bomp target\b.*)\bdevice\([^()]*\)", r"\1"),
    _misreads("ignores a task's depend", r"(\bomp task\b.*)\bdepend\([^()]*\)", r"\1"),
    _misreads("ignores a target's depend", r"(\bomp target\b.*)\bdepend\([^()]*\)", r"\1"),
    _misreads("weakens depend(out) to in", r"(\bomp task\b.*\bdepend\()(?:in)?out\b", r"\1in"),
    _host("drops a flush", r"__kmpc_flush\(.*;", ";"),
    _misreads("ignores proc_bind", r"\bproc_bind\(\w+\)", ""),
    _misreads("takes a guided schedule for static", r"\bschedule\(guided\b", "schedule(static"),
    _misreads("ignores a chunk size", r"(\bschedule\([^(),]*),[^()]*\)", r"\1)"),
    _misreads("shares a private variable", r"(\bomp parallel\b.*)\bprivate\([^()]*\)", r"\1"),
    _misreads(
        "takes lastprivate for private", r"(\bomp parallel\b.*)\blastprivate\(", r"\1private("
    ),
    _host("reduces into the shared variable", r"\b__sum_\d+ \+=", "(*sum) +="),
    _host("combines a reduction without its lock", r"__kmpc_\w*critical\(.*reduction\);", ";"),
    _misreads("multiplies the parts of a sum", r"(\bomp parallel\b.*\breduction\()\+", r"\1*"),
    _misreads("makes an atomic update plain", r".*\bomp atomic\s*$", ""),
    _misreads(
        "reduces into the shared variable on the device",
        r"(\bomp target teams\b.*)\breduction\(\+ ?: ?(\w+)\)",
        r"\1map(tofrom : \2)",
    ),
    _host("starts a max reduction from 0", r"REX_LEAST\([\w ]+\)", "0"),
    _host("starts a min reduction from 0", r"REX_LARGEST\([\w ]+\)", "0"),
    _misreads("combines xor with or", r"reduction\(\^", "reduction(|"),
    _misreads("ignores masked's filter", r"\bfilter\([^()]*\)", ""),
    _host("never copies lastprivate out", r"if \(__last_\d+\)", "if (0)"),
    _host("drops the calls of ordered", r"__kmpc_(end_)?ordered\(.*;", ";"),
    _device("loses a kernel's reduction", r"rex_reduce\(.*;", ""),
    _device("copies one byte of a literal", r"sizeof \w+__rex_value\)", "1)"),
    _device("reads a float literal as an int", r"\bfloat (\w+__rex_value;)", r"int \1"),
    _device("loses a kernel's execution mode", r".*_exec_mode\b.*", ""),
)
