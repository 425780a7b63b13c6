"""Lowered host programs, built and run on the real libomp."""

import re
from pathlib import Path

import pytest

from layers import process
from layers.toolchains.llvm import find_llvm
from refc.stages import Compilation

PROGRAMS = Path(__file__).parent / "host_programs"


def lower(path):
    return Compilation(str(path)).lower()


def build(folder, *sources):
    llvm = find_llvm()
    hosts = []
    for source in sources:
        files = lower(source)
        hosts.append(next(iter(files)))
        for name, text in files.items():
            (folder / name).write_text(text, errors="surrogateescape")
    libraries = [*(f"-L{name}" for name in llvm.library_folders), "-lomp", "-lm"]
    argv = [*llvm.clang.argv, "-w", "-fopenmp-simd", *hosts, *libraries, "-o", "program"]
    built = process.run(argv, cwd=folder, env=llvm.env, timeout=120)
    assert built.ok, built.err

    def run(threads):
        env = llvm.env | {"OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive"}
        ran = process.run([folder / "program"], env=env | {"OMP_CANCELLATION": "true"}, timeout=120)
        assert ran.ok, ran.describe_ending()
        return ran.out

    return run


@pytest.mark.parametrize("source", sorted(PROGRAMS.glob("*.c")), ids=lambda path: path.stem)
def test_a_lowered_program_prints_the_right_answer(source, tmp_path):
    run = build(tmp_path, source)
    expected = source.with_suffix(".expected").read_text()
    assert [run(threads) for threads in (1, 4)] == [expected, expected]
    host = (tmp_path / f"rose_{source.name}").read_text()
    assert set(re.findall(r"(?m)^\s*#\s*pragma omp (\w+)", host)) <= {"simd"}


def test_files_share_threadprivate_variables_and_critical_names(tmp_path):
    inputs = tmp_path / "inputs"
    inputs.mkdir()
    (inputs / "state.h").write_text(
        "#pragma once\nextern int own, total;\n#pragma omp threadprivate(own)\nvoid add(void);\n"
    )
    (inputs / "add.c").write_text(
        '#include "state.h"\nint own = 2, total;\n'
        "void add(void) {\n#pragma omp critical(sum)\n  total += own++;\n}\n"
    )
    (inputs / "main.c").write_text(
        '#include <stdio.h>\n#include "state.h"\nint main(void) {\n#pragma omp parallel\n{\n'
        "  add();\n#pragma omp critical(sum)\n  total += own;\n}\n"
        '  printf("%d", total);\n}\n'
    )
    assert build(tmp_path, inputs / "main.c", inputs / "add.c")(4) == "20"


def test_comments_inactive_text_and_untouched_macros_survive():
    source = PROGRAMS / "preprocessor.c"
    host = next(iter(lower(source).values()))
    kept = ["// after a macro's loop", "/* on the directive */", "// in the header"]
    for text in [*kept, "this is not C", "count += STEP;"]:
        assert host.count(text) == 1, text


def test_a_plain_simd_loop_keeps_its_pragma(tmp_path):
    source = tmp_path / "dot.c"
    source.write_text(
        "float dot(float *a, int n) {\n  float s = 0;\n"
        "#pragma omp simd reduction(+:s) safelen(2*4)\n"
        "  for (int i = 0; i < n; i++) s += a[i];\n  return s;\n}\n"
    )
    assert "#pragma omp simd safelen(8) reduction(+: __s_1)\n" in lower(source)["rose_dot.c"]


CLEAN = (
    "int f(int n) {\n  int s = 0; // caf\xe9\n#pragma omp parallel \\\n  reduction(+:s)\n"
    "  s += n;\n  return s;\n}\n"
)


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("latin-1"),
        CLEAN.replace("#pragma omp", "#  pragma\tomp").encode(),
        CLEAN.rstrip().encode(),
    ],
    ids=["crlf", "bom", "latin-1", "spaced", "no-final-newline"],
)
def test_the_way_a_file_is_saved_changes_nothing(data, tmp_path):
    source = tmp_path / 'd\xe9j\xe0 "vu".c'
    outputs = []
    for content in (CLEAN.encode(), data):
        source.write_bytes(content)
        outputs.append(lower(source)[f"rose_{source.name}"].replace("\udce9", "\xe9"))
    assert "__kmpc_fork_call" in outputs[0]
    assert outputs[0] == outputs[1]


def test_atomics_tell_the_zeros_apart_and_a_reproducible_loop_is_static(tmp_path):
    source = tmp_path / "same.c"
    source.write_text("""\
#include <omp.h>
#include <stdio.h>
int main(void) {
  double x = 0.0;
  int owner[4];
#pragma omp atomic compare
  x = x == -0.0 ? 5 : x;
#pragma omp parallel for schedule(dynamic) order(reproducible : concurrent)
  for (int i = 0; i < 4; i++) owner[i] = omp_get_thread_num();
  printf("%g %d%d%d%d", x, owner[0], owner[1], owner[2], owner[3]);
}
""")
    assert build(tmp_path, source)(4) == "0 0123"
