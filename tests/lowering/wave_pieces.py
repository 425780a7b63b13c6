"""Pieces of `files/rose_waves.c` and its device file, for tests to edit."""

A, B, C = "OUT__1__902__damp__9__", "OUT__2__902__main__21__", "OUT__3__902__main__25__"
INIT = "  rex_offload_init();\n"
MAIN = "int main(int argc, char **argv) {\n"
TIMER = "  clock_t start = clock();\n"
SECTION = '__attribute__((section("omp_offloading_entries")))'
ARRAYS = "__device_id, __arg_num, __args_base, __args, __arg_sizes, __arg_types"
BEGIN = f"    __tgt_target_data_begin({ARRAYS});\n"
END = f"    __tgt_target_data_end({ARRAYS});\n"
DAMP = "    damp(u, n - 2, rounds);\n"
CALL = (
    "__tgt_target_kernel(__device_id, _num_blocks_, _threads_per_block_, "
    "__host_ptr, &__kernel_args);"
)
HIDDEN = "void *__rex_kernel_launch_env, "
INCLUDE = '#include "rex_kmp.h"\n'
SIZES = "sizeof(float) * n, sizeof(double[4])"
OUTPUT = '#ifdef OUTPUT\n  for (int i = 0; i < n; i++) printf("%g\\n", v[i]);\n#endif\n'
ENTRY_C = f"struct __tgt_offload_entry {C}omp…;\n"
KERNEL_C = f"__global__ void {C}kernel__(…\n}}\n"


def before_main(text):
    return MAIN, text + MAIN


def in_launch(tag, old, new):
    return f"// Launch {tag}.…{old}", f"// Launch {tag}.…{new}"
