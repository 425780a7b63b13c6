"""For each invariant, files that break it alone."""

import pytest

from lowering.wave_pieces import (
    ARRAYS,
    BEGIN,
    CALL,
    DAMP,
    END,
    ENTRY_C,
    HIDDEN,
    INCLUDE,
    INIT,
    KERNEL_C,
    OUTPUT,
    SECTION,
    SIZES,
    TIMER,
    A,
    B,
    C,
    before_main,
    in_launch,
)

# These need no source, and must be found with it too.
FAULTS = {
    "init-missing": {
        "deleted": [(INIT, "")],
        "in a comment": [(INIT, "/* rex_offload_init(); */\n")],
        "after a spliced comment": [(INIT, f"// start \\\n{INIT}")],
        "in a string": [(INIT, 'const char *call = "rex_offload_init();";\n')],
        "in #if 0": [(INIT, f"#if 0\n{INIT}#endif\n")],
        "only declared": [(INIT, "void rex_offload_init();\n")],
        "only named": [(INIT, "(void)rex_offload_init;\n")],
        "under sizeof": [(INIT, "(void)sizeof(rex_offload_init(), 1);\n")],
        "defined away": [before_main("#define rex_offload_init()\n")],
    },
    "init-repeated": {
        "on one line": [(INIT, "rex_offload_init(); rex_offload_init();\n")],
        "later, in a branch": [(DAMP, f"{DAMP} if (n) {INIT}")],
        "by a goto": [(INIT, f"again: {INIT}"), ("  return 0;", "if (!n) goto again; return 0;")],
    },
    "init-conditional": {
        "if": [(INIT, f"if (argc > 1) {INIT}")],
        "if (0)": [(INIT, f"if (0) {INIT}")],
        "loop": [(INIT, f"for (int k = 0; k < 2; k++) {INIT}")],
        "switch": [(INIT, f"switch (argc) {{ case 1: {INIT} }}")],
        "&&": [(INIT, "argc && (rex_offload_init(), 1);\n")],
        "?:": [(INIT, "argc ? rex_offload_init() : (void)0;\n")],
        "jumped over": [(INIT, f"goto past; {INIT} past:;\n")],
    },
    "init-late": {
        "after a timer": [(INIT, ""), (TIMER, TIMER + INIT)],
        "same line": [(INIT, "long t = clock(); rex_offload_init();\n")],
        "after a comma": [(INIT, "clock(), rex_offload_init();\n")],
        "after a helper": [
            before_main("static long now(void) { return clock(); }\n"),
            (INIT, f"long t = now(); {INIT}"),
        ],
        "after a macro": [
            before_main("#define NOW clock()\n"),
            (INIT, f"long t[] = {{0, NOW}}; {INIT}"),
        ],
        "after an early return": [(INIT, f"if (argc > 3) return 1; {INIT}")],
        "after an array bound": [(INIT, f"char room[rand() + 1]; {INIT}")],
    },
    "init-outside-main": {
        "through a helper": [
            (INIT, "prepare();\n"),
            before_main(f"void prepare(void) {{ {INIT} }}\n"),
        ],
        "in both": [("  double weights", f"{INIT}  double weights")],
    },
    "fini-inserted": {
        "at the end": [("  return 0;", "rex_offload_fini(); return 0;")],
        "by atexit": [(INIT, f"{INIT} atexit(rex_offload_fini);\n")],
        "in a destructor": [
            before_main("__attribute__((destructor)) void bye(void) { rex_offload_fini(); }\n")
        ],
    },
    "entry-missing": {
        "deleted": [(ENTRY_C, "")],
        "in #if 0": [(ENTRY_C, f"#if 0\n{ENTRY_C}#endif\n")],
    },
    "entry-section": {
        "none": [(SECTION, "")],
        "in a comment": [(SECTION, f"/* {SECTION} */")],
        "misspelled": [("omp_offloading_entries", "omp_offloading_entries2")],
    },
    "entry-malformed": {
        "no id": [(f"(void *)&{A}id__", "0")],
        "a size": [('kernel__", 0', 'kernel__", 8')],
    },
    "entry-wrong-kernel": {
        "swapped": [(f'"{B}kernel__"…"{C}kernel__"', f'"{C}kernel__"…"{B}kernel__"')]
    },
    "array-misplaced": {
        "sizes and types": [("__arg_sizes, __arg_types, 0", "__arg_types, __arg_sizes, 0")]
    },
    "width-wrong": {
        "narrow types": [("int64_t __arg_types[] = {33", "int32_t __arg_types[] = {33")],
        "a short literal": [("bytes(&n, sizeof(int))", "bytes(&n, sizeof(char))")],
    },
    "id-shared": {
        "an entry repeated": [
            before_main(
                f"struct __tgt_offload_entry {C}omp_offload_entry__ {SECTION} = {{&{C}id__, "
                f'"{C}kernel__"}};\n'
            )
        ],
        "an id repeated": [before_main(f"char {C}id__ = 0;\n")],
        "two entries": [(f"(void *)&{C}id__", f"(void *)&{B}id__")],
    },
    "kernel-shared": {"two entries": [(f'"{C}kernel__"', f'"{B}kernel__"')]},
    "kernel-missing": {
        "string cut short": [(f'"{A}kernel__"', f'"{A}kernel_"')],
        "stale hash": [(f'"{A}kernel__"', f'"{A.replace("902", "903")}kernel__"')],
        "in #if 0": [("device", KERNEL_C, f"#if 0\n{KERNEL_C}#endif\n")],
        "not __global__": [("device", f"__global__ void {C}", f"__device__ void {C}")],
        "only declared": [("device", f"{C}kernel__(…) {{…\n}}\n", f"{C}kernel__(…);\n")],
    },
    "kernel-repeated": {
        "twice": [
            (
                "device",
                "#ifdef __cplusplus\n}",
                f"__global__ void {C}kernel__(int x) {{}}\n#ifdef __cplusplus\n}}",
            )
        ]
    },
    "kernel-linkage": {
        "C++": [("device", 'extern "C"', 'extern "C++"')],
        "static": [("device", f"__global__ void {C}", f"static __global__ void {C}")],
    },
    "launch-wrong-id": {
        "swapped": [(f"(&{B}id__)…(&{C}id__)", f"(&{C}id__)…(&{B}id__)")],
        "used twice": [(f"(&{C}id__)", f"(&{B}id__)")],
        "another function's": [(f"(&{A}id__)…(&{B}id__)", f"(&{B}id__)…(&{A}id__)")],
        "reassigned": [in_launch("C", CALL, f"__host_ptr = &{B}id__; {CALL}")],
        "null": [(f"(&{C}id__)", "0")],
    },
    "launch-missing": {
        "in a comment": [in_launch("C", CALL, f"/* {CALL} */")],
        "never runs": [in_launch("C", CALL, f"if (0) {CALL}")],
    },
    "launch-repeated": {"twice": [in_launch("C", CALL, CALL + CALL)]},
    "launch-malformed": {
        "version": [("__kernel_args = {3,", "__kernel_args = {2,")],
        "an argument short": [("(__device_id, _num_blocks_, _threads", "(_num_blocks_, _threads")],
    },
    "array-length": {
        "count": [("__arg_num = 3", "__arg_num = 2")],
        "count reassigned": [("__arg_num = 3;", "__arg_num = 3; __arg_num++;")],
        "count in the packet": [("{3, __arg_num,", "{3, 4,")],
        "a type in a comment": [("39, 547}", "39 /* , 547 */}")],
        "an extra size": [(SIZES, f"{SIZES}, 0")],
        "a data call": [("__arg_num = 2", "__arg_num = 3")],
    },
    "hidden-parameter": {
        "none": [("device", HIDDEN, "")],
        "two": [("device", HIDDEN, f"{HIDDEN}void *__rex_kernel_launch_env2, ")],
        "last": [("device", f"{HIDDEN}…) {{", "…, void *__rex_kernel_launch_env) {")],
    },
    "kernel-parameters": {
        "one short": [("device", ", double *_dev_weights", "")],
        "one more": [("device", "double *_dev_weights", "double *_dev_weights, int extra")],
        "swapped": [("device", "float *_dev_u, float *_dev_v", "float *_dev_v, float *_dev_u")],
        "no pointer": [("device", "double *_dev_weights", "double _dev_weights")],
        "a row is no parameter": [("39, 547", "7, 547")],
    },
    "geometry-swapped": {
        "in the call": [
            (
                "(__device_id, _num_blocks_, _threads_per_block_",
                "(__device_id, _threads_per_block_, _num_blocks_",
            )
        ],
        "in the packet": [
            (
                "{_num_blocks_, 1, 1}, {_threads_per_block_,",
                "{_threads_per_block_, 1, 1}, {_num_blocks_,",
            )
        ],
        "in the values": [
            ("_block_ = 64", "_block_ = 8"),
            ("_num_blocks_ = 8", "_num_blocks_ = 64"),
        ],
    },
    "geometry-mismatch": {"teams": [("{_num_blocks_, 1, 1}", "{1, 1, 1}")]},
    "launch-bounds": {"too low": [("device", "__launch_bounds__(64)", "__launch_bounds__(32)")]},
    "map-invalid": {"a literal comes back": [("{800,", "{802,")]},
    "data-end-missing": {
        "deleted": [(END, "")],
        "in #if 0": [(END, f"#if 0\n{END}#endif\n")],
        "returned past": [(DAMP, f"{DAMP} if (n < 4) return 1;\n")],
    },
    "data-begin-missing": {"deleted": [(BEGIN, "")]},
    "data-conditional": {
        "end": [(END, f"if (n > 1) {END}")],
        "begin": [(BEGIN, f"if (n > 1) {BEGIN}")],
    },
    "data-mismatch": {"device": [(END, END.replace("__device_id", "0"))]},
    "pragma-left": {
        "host": [(DAMP, f"#  pragma   omp target update to(n)\n{DAMP}")],
        "_Pragma": [(DAMP, f'_Pragma("omp target update to(n)")\n{DAMP}')],
        "device": [("device", "  for (int i", "#pragma omp target\n  for (int i")],
    },
    "include-missing": {
        "in a comment": [(INCLUDE, f"// {INCLUDE}")],
        "device": [("device", '#include "rex_nvidia.h"\n', "")],
    },
    "include-repeated": {"other spelling": [before_main("#  include <rex_kmp.h>\n")]},
    "include-late": {
        "after the entries": [(INCLUDE, ""), ("#include <time.h>", f"{INCLUDE}#include <time.h>")]
    },
}

FAULTS_AGAINST_THE_SOURCE = {
    "region-missing": {
        "all of it": [
            (f"char {C}id__ = 0;\n{ENTRY_C}", ""),
            ("{ // Launch C.…// Launched C.", ""),
            ("device", KERNEL_C, ""),
        ]
    },
    "region-unexpected": {
        "extra": [("source", "#pragma omp target teams distribute parallel for\n", "\n")]
    },
    "launch-conditional": {"skipped when small": [in_launch("C", CALL, f"if (n > 100) {CALL}")]},
    "map-direction": {
        "from lost": [("39, 547", "37, 547")],
        "to lost, by an expression": [("39, 547", "39 & ~1, 547")],
        "implicit array": [("39, 547", "39, 545")],
        "data region": [("{33, 34}", "{33, 33}")],
        "update": [("__types[] = {2}", "__types[] = {1}")],
        "stored later": [in_launch("A", CALL, f"__arg_types[1] = 37; {CALL}")],
        "an implicit pointer is copied": [("544, 544", "547, 544")],
    },
    "map-implicit": {
        "pointer": [("544, 544", "32, 544")],
        "scalar": [("{800,", "{288,")],
        "explicit": [("39, 547", "551, 547")],
    },
    "map-literal": {"an array": [("39, 547", "39, 800")]},
    "map-modifier": {
        "always lost": [("39, 547", "35, 547")],
        "always added": [("{33, 34}", "{37, 34}")],
    },
    "map-size": {
        "one element short": [(SIZES, "sizeof(float) * (n - 1), 32")],
        "one byte more": [(SIZES, "sizeof(float) * n + 1, 32")],
        "in elements": [(SIZES, "n, 32")],
        "the wrong type": [(SIZES, "sizeof(double) * n, 32")],
        "the wrong variable": [(SIZES, "sizeof(float) * teams, 32")],
        "a pointer's size": [(SIZES, "sizeof(float) * n, sizeof(double *)")],
        "clamped": [(SIZES, "n > 4096 ? 16384 : 4 * n, 32")],
        "an implicit pointer": [("sizeof(int), 0, 0", "sizeof(int), 8, 0")],
        "a literal": [("{sizeof(int),", "{sizeof(short),")],
    },
    "map-address": {
        "lower bound lost": [("field + 2,", "field,")],
        "lower bound in bytes": [("field + 2,", "(char *)field + 2,")],
        "bases swapped": [("__args_base[] = {u, v}", "__args_base[] = {v, u}")],
        "a literal's base": [("base[] = {__rex_packed_literal_arg_0", "base[] = {&n")],
        "another value packed": [
            ("bytes(&n, sizeof(int)", "bytes(&__rex_tripcount, sizeof(long)"),
            ("count = n", "count = n + 1"),
        ],
        "base moved": [("_0, field, weights", "_0, field + 2, weights")],
    },
    "map-missing": {
        "a data row": [
            ("{u, v};…{u + 0, v + 0}", "{u};…{u}"),
            (", (int64_t)(n * sizeof(float))", ""),
            ("{33, 34};…= 2", "{33};…= 1"),
        ]
    },
    "map-unexpected": {"a data row": [("source", " map(from : v[0 : n])", "")]},
    "data-extent": {
        "ends before a launch": [(END, ""), ("    // Between", f"{END}    // Between")],
        "ends before a call that launches": [(END, ""), (DAMP, END + DAMP)],
        "begins after a launch": [(BEGIN, ""), ("// Launched B.\n", f"// Launched B.\n{BEGIN}")],
        "ends before it begins": [(f"{BEGIN}…{END}", f"{END}…{BEGIN}")],
    },
    "data-call-missing": {"update": [("{ // Update.…// Updated.", "")]},
    "data-call-unexpected": {"update": [(DAMP, DAMP + END.replace("_end", "_update"))]},
    "data-order": {
        "update before its kernel": [
            ("{ // Update.…// Updated.", ""),
            (
                BEGIN,
                BEGIN + "{ void *b[] = {v}; int64_t s[] = {4}, t[] = {2}; "
                "__tgt_target_data_update(-1, 1, b, b, s, t); }\n",
            ),
        ]
    },
    "num-teams-changed": {
        "constant": [("_num_blocks_ = 8", "_num_blocks_ = 256")],
        "clamped to the trip count": [
            ("_num_blocks_ = teams;", "_num_blocks_ = teams < n ? teams : n;")
        ],
        "the variable is rewritten": [
            ("int _num_blocks_ = teams", "teams *= 2; int _num_blocks_ = teams")
        ],
        "the variable is shadowed": [
            ("int _num_blocks_ = teams", "int teams = 4, _num_blocks_ = teams")
        ],
        "narrowed": [("_num_blocks_ = teams", "_num_blocks_ = (unsigned char)teams")],
        "through a pointer": [
            ("_num_blocks_ = 8;", "_num_blocks_ = 8, *p = &_num_blocks_; *p = 4;")
        ],
        "through a helper": [
            before_main("void shape(int *p) { *p = 1; }\n"),
            ("_num_blocks_ = 8;", "_num_blocks_ = 8; shape(&_num_blocks_);"),
        ],
    },
    "num-threads-changed": {
        "macro redefined": [
            ("#define WIDTH 64", "#define WIDTH 32"),
            ("_block_ = 64", "_block_ = WIDTH"),
        ],
        "shaped": [
            (
                "_block_ = 64;",
                "_block_ = 64; if (n < _threads_per_block_) _threads_per_block_ = 32;",
            )
        ],
        "halved in a loop": [
            (
                "_block_ = 64;",
                "_block_ = 64; while (_threads_per_block_ > n) _threads_per_block_ /= 2;",
            )
        ],
    },
    "thread-limit-changed": {"ignored": [("_block_ = 96", "_block_ = 128")]},
    "teams-unexpected": {
        "no teams": [("source", "target teams distribute parallel for\n", "target parallel for\n")]
    },
    "comment-lost": {
        "a commented-out pragma": [("  // #pragma omp parallel\n", "")],
        "only in a string": [("// Between the kernels.", '(void)"// Between the kernels.";')],
        "in a kernel": [("device", "// In the kernel.", "")],
    },
    "comment-moved": {
        "out of order": [
            ("// Damps a field in place.", ""),
            (DAMP, f"{DAMP}// Damps a field in place.\n"),
        ],
        "into the data region": [
            ("  // #pragma omp parallel\n", ""),
            (BEGIN, f"{BEGIN}// #pragma omp parallel\n"),
        ],
    },
    "comment-repeated": {"closing": [(END, f"{END}// The data region ends.\n")]},
    "inactive-code-lost": {
        "emptied": [(OUTPUT, "#ifdef OUTPUT\n#endif\n")],
        "changed": [('printf("%g\\n", v[i])', 'printf("%g\\n", u[i])')],
        "another condition": [("#ifdef TIMING", "#ifdef TIMED")],
    },
    "inactive-code-moved": {
        "out of order": [(OUTPUT, ""), ("  return 0;", f"{OUTPUT}  return 0;")]
    },
    "inactive-code-repeated": {"twice": [(OUTPUT, OUTPUT * 2)]},
}


def each(table):
    return [
        pytest.param(code, edits, id=f"{code}: {name}")
        for code, ways in table.items()
        for name, edits in ways.items()
    ]


@pytest.mark.parametrize(("code", "edits"), each(FAULTS))
def test_a_fault_is_found_alone_with_or_without_the_source(waves, code, edits):
    waves.edit(*edits)
    assert waves.codes(source=False) == {code}
    assert waves.codes() == {code}


@pytest.mark.parametrize(("code", "edits"), each(FAULTS_AGAINST_THE_SOURCE))
def test_a_fault_is_found_alone_against_the_source(waves, code, edits):
    assert waves.edit(*edits).codes() == {code}


def test_a_file_without_main_has_no_init(waves):
    for role in ("host", "source"):
        waves.texts[role] = waves.texts[role].replace("main", "run")
    waves.texts["device"] = waves.texts["device"].replace("main", "run")
    assert waves.codes() == {"init-outside-main"}
    assert waves.edit((INIT, "")).codes() == set()


def test_an_end_with_other_arrays_is_found_without_the_source(waves):
    assert waves.edit((END, f"__arg_sizes[1] -= 4;{END}")).codes(source=False) == {"data-mismatch"}


def test_a_fini_that_the_user_wrote_is_not_automatic(waves):
    for role in ("host", "source"):
        waves.edit((role, "  return 0;", "rex_offload_fini(); return 0;"))
    assert waves.codes() == set()


def test_what_cannot_be_decided_is_said(waves):
    waves.edit(("source", "num_threads(WIDTH)", "num_threads(FROM_A_MISSING_HEADER)"))
    result = waves.edit(
        (
            "__args_base, __args, __arg_sizes, __arg_types, 0",
            "__args_base, __args, sizes(), __arg_types, 0",
        )
    ).check()
    assert result.findings == []
    assert [note.split(": ")[1] for note in result.notes] == [
        "the arrays, whose contents can't be traced",
        "num_threads, whose value can't be worked out",
    ]


def lower_as_before_2026(waves):
    """The launch call with nine arguments, no hidden parameter, and no implicit bit."""
    host, device = waves.texts["host"], waves.texts["device"]
    arrays = ARRAYS.replace("__arg_num", "__host_ptr, __arg_num")
    old_call = f"__tgt_target_teams({arrays}, _num_blocks_, _threads_per_block_);"
    host = host.replace(CALL, old_call).replace("{800,", "{288,").replace("544, 544", "33, 33")
    waves.texts |= {"host": host, "device": device.replace(HIDDEN, "")}
    return waves


def test_each_older_dialect_is_held_to_its_own_rules(waves):
    fini = "  rex_offload_fini();\n"
    assert lower_as_before_2026(waves).codes() == {"fini-missing"}
    march = waves.edit(("  return 0;", f"{fini}  return 0;")).check()
    assert (march.dialect, march.findings) == ("march-2026", [])
    assert waves.edit((fini, ""), (DAMP, fini + DAMP)).codes() == {"fini-misplaced"}
    assert waves.edit((fini, ""), ("  return 0;", f"{fini}  return 0;"), (INIT, "")).codes() == {
        "init-missing"
    }
    legacy = waves.edit((fini, ""), (OUTPUT, "#ifdef OUTPUT\n#endif\n")).check()
    assert (legacy.dialect, legacy.findings) == ("legacy", [])
    assert waves.edit(("39, 547", "37, 547")).codes() == {"map-direction"}
    waves.edit(("37, 547", "39, 547"), ("device", "kernel__(", f"kernel__({HIDDEN}"))
    assert waves.codes() == {"hidden-parameter"}
