"""Files that seem to break an invariant, and keep it."""

import pytest

from lowering.wave_pieces import (
    BEGIN,
    CALL,
    DAMP,
    END,
    ENTRY_C,
    HIDDEN,
    INCLUDE,
    INIT,
    OUTPUT,
    SECTION,
    SIZES,
    A,
    B,
    C,
    before_main,
    in_launch,
)

LOOK_ALIKES = {
    "untouched": [],
    "init after constants": [
        (INIT, f'int k = 2 * 3, a[2] = {{1, k}}; double e = 1e-6; char *s = "x", *p = NULL; {INIT}')
    ],
    "init after sparse and infinite constants": [
        (INIT, f"int a[9] = {{[4] = 1}}; float top = __builtin_inff(); {INIT}")
    ],
    "an id declared before it is defined": [
        (INCLUDE, f"{INCLUDE}extern char {A}id__; char {B}id__;\n")
    ],
    "init in a block that runs once": [(INIT, "do { { (rex_offload_init) ( ) ; } } while (0);\n")],
    "init after the thread id": [(INIT, f"int gtid = __kmpc_global_thread_num(0); {INIT}")],
    "init and fini as text": [
        (
            INIT,
            f"#if 0\nclock(); {INIT}#endif\n{INIT}/* rex_offload_fini(); */ "
            f'puts("rex_offload_init(); rex_offload_fini();");\n',
        ),
        before_main(
            "void rex_offload_init(void), rex_offload_fini(void), my_rex_offload_init(void);\n"
        ),
    ],
    "an entry restyled": [
        (
            ENTRY_C,
            f"{SECTION.replace('section', 'used, __section__')}\nstruct __tgt_offload_entry\n e "
            f'= {{.name = (char *)"{C}" "kernel__", .addr = &{C}id__}};\n',
        )
    ],
    "an entry and a kernel as text": [
        before_main(
            f'#if 0\nchar {B}id__;\n#endif\n// struct __tgt_offload_entry e = {{&{B}id__, "x", '
            f"0, 0, 0}};\n"
        ),
        ("device", "__device__ char", f"/* __global__ void {C}kernel__() {{}} */ __device__ char"),
    ],
    "a prototype, and linkage from it": [
        (
            "device",
            'extern "C" {',
            f'extern "C" __global__ void {C}kernel__(void *, unsigned long long, float *, float '
            f'*);\nextern "C" {{',
        )
    ],
    "an id through another variable": [
        (f"(void *)(&{C}id__);", f"0; char *id = &{C}id__; __host_ptr = id;")
    ],
    "a launch whose result is tested": [in_launch("C", CALL, f"if ({CALL[:-1]} != 0) abort();")],
    "a launch that skips an empty loop": [in_launch("C", CALL, f"if (__rex_tripcount > 0) {CALL}")],
    "a computed count, and a last comma": [
        ("__arg_num = 3", "__arg_num = sizeof __args / sizeof __args[0]"),
        ("39, 547}", "39, 547, /* 1, 2 */}"),
    ],
    "a packet filled by name": [
        (
            "__kernel_args = {3,…}, 0};",
            "__kernel_args = {.Version = 3, .Args = __args, .ArgsBase = __args_base, .ArgSizes = "
            "__arg_sizes, .ArgTypes = __arg_types, .Teams = {_num_blocks_}}; "
            "__kernel_args.NumArgs = 3; __kernel_args.Threads[0] = _threads_per_block_;",
        )
    ],
    "a hidden parameter by another name": [
        ("device", HIDDEN, "void* /* void *__rex_kernel_launch_env, */ environment, ")
    ],
    "looser bounds": [("device", "__launch_bounds__(64)", "__launch_bounds__(2 * 512, 1)")],
    "types spelled out": [("39, 547", "(int64_t)(0x20 | 4 | 3), 01043")],
    "sizes spelled otherwise": [
        (SIZES, "(long)(n + 1) * sizeof *field - 4, sizeof weights"),
        ("field + 2,", "(void *)&field[1 + 1],"),
    ],
    "data calls under one test": [
        (BEGIN, f"int on = n > 0; if (on) {BEGIN}"),
        (END, f"if (on) {END}"),
        ("source", "v[0 : n])\n", "v[0 : n]) if(n > 0)\n"),
    ],
    "a row that is empty when its `if` is false": [
        ("(int64_t)(n * sizeof(float))", "!!(n > 9) ? n * sizeof(float) : 0"),
        ("source", "v[0 : n])\n", "v[0 : n]) if(n > 9)\n"),
        ("-1;\n    void *__args_base", "n > 9 ? -1 : rex_host_device();\n    void *__args_base"),
    ],
    "a break that stays inside the data region": [(DAMP, f"for (;;) {{ {DAMP} break; }}\n")],
    "clauses through macros and variables": [
        ("_block_ = 64", "_block_ = (int)(WIDTH)"),
        ("int _num_blocks_ = teams", "long asked = teams; int _num_blocks_ = asked + 0"),
    ],
    "defaults that are shaped": [
        ("_block_ = 128;", "_block_ = 128; if (n < 128) _threads_per_block_ = (n + 31) / 32 * 32;")
    ],
    "comments restyled and added": [
        ("// Between the kernels.", "/*   Between the\n kernels. */ // #pragma omp target")
    ],
    "inactive code respaced": [
        (OUTPUT, OUTPUT.replace("#ifdef", "#  ifdef").replace("; ", " ;\n"))
    ],
    "pragmas and includes as text": [
        (
            DAMP,
            f'#if 0\n#pragma omp target\n{INCLUDE}#endif\n// {INCLUDE}(void)"#pragma omp '
            f'target";\n{DAMP}',
        )
    ],
    "missing headers": [
        (role, "#include", '#include "../absent/own.h"\n#include')
        for role in ("host", "device", "source")
    ],
}


@pytest.mark.parametrize("name", LOOK_ALIKES)
def test_a_look_alike_passes_with_nothing_left_undecided(waves, name):
    result = waves.edit(*LOOK_ALIKES[name]).check()
    assert (result.findings, result.notes) == ([], [])
    assert waves.codes(source=False) == set()


def test_hashes_counters_and_lines_may_all_be_renamed(waves):
    for role in ("host", "device"):
        for old, new in (
            (A, "OUT__9__ab3__damp__70__"),
            (B, "OUT__8__1__main__80__"),
            (C, "OUT__7__1__main__90__"),
        ):
            waves.texts[role] = waves.texts[role].replace(old, new)
    assert waves.codes() == set()
    assert waves.edit(("39, 547", "37, 547")).codes() == {"map-direction"}
