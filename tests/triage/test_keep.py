"""A kept failure's script exits 1 while the fault is there, and 0 once it is mended."""

import re
import shutil
import subprocess

import pytest

from support import BIN, ROOT, run_layers, write_files

SUM = """#include <stdio.h>
#include <omp.h>
#include "lib/size.h"
int main(int argc, char **argv) {
  int first = 5, sum = 0;
#pragma omp parallel for firstprivate(first) reduction(+: sum)
  for (int i = 0; i < SIZE; i++)
    sum += first + i + argc;
  printf("sum %d after %.9f s\\n", sum, omp_get_wtime());
  return 0;
}
"""
KERNEL = """#include <stdio.h>
int main(void) {
  int a[4] = {1, 2, 3, 4};
#pragma omp target teams distribute parallel for map(tofrom: a)
  for (int i = 0; i < 4; i++)
    a[i] *= 3;
  printf("%d\\n", a[3]);
  return 0;
}
"""
FILES = {
    "sum.c": f"// layers: args = one\n{SUM}",
    "lib/size.h": "#ifdef SKEW\n#define SIZE 3\n#else\n#define SIZE 4\n#endif\n",
    "kernel.c": KERNEL,
    "list.txt": "#pragma omp parallel firstprivate(x)\n",
}
CRASH = 'echo "cc: lower.cpp:7: void f(): Assertion \\`node\' failed." >&2; kill -ABRT $$'
LOSE_CLAUSE = "refc \"$@\" && sed -i 's/ firstprivate *([^)]*)//' rose_*"
SPOIL_KERNEL = "refc \"$@\" && sed -i 's/\\*= 3/*= 2/' rex_lib_*.cu"


def keep(folder, case, layer, compiler):
    write_files(folder, FILES)
    options = ("--only", layer, "--compiler", compiler, "--keep", "kept", "-j1")
    ran = run_layers("run", case, *options, cwd=folder)
    [result] = ran.layer(layer)["cases"]
    assert ran.status == 1 and result["kept"] in ran.out
    # Nothing but the kept folder is needed, wherever it is put.
    for name in FILES:
        (folder / name).unlink()
    moved = shutil.move((folder / result["kept"]).parent, folder / "moved here")
    return moved / "repro.sh", result["findings"][0]


@pytest.mark.parametrize(
    ("case", "layer", "faulty", "code"),
    [
        ("sum.c", "cpu", 'gcc "$@" -DSKEW', "cpu.wrong-output"),
        ("sum.c", "lowering", CRASH, "compiler.crashed"),
        pytest.param(
            "list.txt", "parser", LOSE_CLAUSE, "parser.clause-lost", marks=pytest.mark.slow
        ),
        pytest.param("kernel.c", "cpu", SPOIL_KERNEL, "cpu.wrong-output", marks=pytest.mark.slow),
    ],
    ids=["wrong answer", "crash", "directive's reprint", "wrong kernel"],
)
def test_the_script_follows_the_compiler(tmp_path, compiler, run_alone, case, layer, faulty, code):
    kind, healthy = ("gcc", 'gcc "$@"') if faulty.startswith("gcc") else ("rex", 'refc "$@"')
    script, finding = keep(tmp_path, case, layer, f"{kind}:{compiler.become(faulty).path}")
    assert finding["code"] == code
    assert (script.parent / "sources" / case).is_file()
    assert any((script.parent / "output").rglob("*.stderr"))
    assert run_alone(script).returncode == 1
    compiler.become(healthy)
    assert (mended := run_alone(script)).returncode == 0, mended.stderr


def test_a_script_that_can_not_ask_layers_never_calls_a_changed_output_mended(
    tmp_path, compiler, run_alone
):
    script, finding = keep(tmp_path, "sum.c", "parser", f"rex:{compiler.become(LOSE_CLAUSE).path}")
    assert finding["code"] == "parser.clause-lost"
    assert run_alone(script).returncode == 1
    compiler.become('refc "$@"')
    assert (mended := run_alone(script)).returncode == 0, mended.stderr
    assert run_alone(script, REPRO_ALONE="1").returncode == 2


@pytest.mark.slow
def test_a_changed_output_that_is_still_wrong_is_no_mend(tmp_path, compiler, run_alone):
    script, _ = keep(tmp_path, "sum.c", "parser", f"rex:{compiler.become(LOSE_CLAUSE).path}")
    compiler.become(f"{LOSE_CLAUSE} && echo '// v2' >> rose_sum.c")
    assert run_alone(script).returncode == 1
    compiler.become(f"{LOSE_CLAUSE} && sed -i 's/reduction */reduction  /' rose_*")
    assert run_alone(script, PATH=f"{BIN}:/usr/bin:/bin").returncode == 1
    compiler.become("refc \"$@\" && sed -i 's/ reduction *([^)]*)//' rose_*")
    assert run_alone(script).returncode == 1
    compiler.become(CRASH)
    assert run_alone(script).returncode == 1


def test_a_real_crash_is_printed_as_a_command_that_works_when_pasted(tmp_path):
    case = ROOT / "docs/fuzzing/untied_task_vla.c"
    ran = run_layers("run", case, "--only", "cpu", "--compiler", "clang", cwd=tmp_path)
    [command] = re.findall(r"(?m)^ *\$ (.*)", ran.out)
    pasted = subprocess.run(["sh", "-c", command], cwd="/", capture_output=True, text=True)
    assert "PLEASE submit a bug report" in pasted.stderr
    assert [group["cause"] for group in ran.report["groups"]] == [
        "a crash in clang::CodeGen::CodeGenFunction::GetAddrOfBlockDecl"
    ]


def test_kept_copies_are_no_cases_of_a_later_run(tmp_path, compiler):
    write_files(tmp_path, {"kernel.c": KERNEL})
    options = ("--only", "lowering", "--compiler", f"rex:{compiler.become(CRASH).path}")
    for _ in range(2):
        ran = run_layers("run", ".", *options, "--keep", "kept", cwd=tmp_path)
        assert list(ran.outcomes("lowering")) == ["kernel.c"]
    assert len(list((tmp_path / "kept").iterdir())) == 1
