"""Clang's IR is read into the same model, so a fault in it raises the same findings."""

import re

import pytest

from layers.cases import Program
from layers.compilers import open_compiler
from layers.compilers.clang import offload
from layers.config import load_config
from layers.workspace import open_workspace
from lowering_tests.invariants import apply_invariants
from lowering_tests.original import Original
from support import ROOT

WAVES = ROOT / "tests" / "lowering" / "files" / "waves.c"
DEFERRED = """void later(double *a, int n) {
#pragma omp target enter data map(to : a[1 : n]) nowait
#pragma omp taskwait
#pragma omp parallel
#pragma omp target teams map(from : a[1 : n]) num_teams(3) nowait
  a[1] = 0;
}
"""


def compile_program(name, path):
    """Return a judge of the program's IR, after a substitution in it."""
    with open_workspace() as workspace:
        clang = open_compiler(f"clang:{name}", load_config(None, (path,)), workspace)
        program = Program(path.name, path)
        original, text = Original(clang.read_source(program)), offload.emit_ir(clang, program)

    def judge(pattern="^", replacement=""):
        edited, count = re.subn(pattern, replacement, text)
        assert count
        model = offload.read_ir(edited, str(path), {path.name})
        review = apply_invariants(model, original)
        return {finding.code.removeprefix("lowering.") for finding in review.findings}, review.notes

    return judge


@pytest.fixture(scope="module", params=["clang-19", "clang-22"])
def clang_name(request):
    return request.param


@pytest.fixture(scope="module")
def judge(clang_name):
    return compile_program(clang_name, WAVES)


def test_sound_ir_passes_with_nothing_left_undecided(judge):
    assert judge() == (set(), [])


@pytest.mark.parametrize(
    ("code", "pattern", "replacement"),
    [
        ("map-direction", r"i64 39\b", "i64 37"),
        ("map-implicit", r"i64 547\b", "i64 35"),
        ("map-size", r"(mul nuw i64 %\w+), 4", r"\1, 8"),
        ("map-address", r"(float, ptr %\w+, i64) 2\b", r"\1 1"),
        ("num-teams-changed", r"(i64 -1, i32|\[i32) 8,", r"\1 9,"),
        ("num-threads-changed", r"i32 64,", "i32 32,"),
        ("data-end-missing", r".*call void @__tgt_target_data_end.*", ""),
        ("data-call-missing", r".*call void @__tgt_target_data_update.*", ""),
        ("entry-missing", r"(?m)^@\.\w*offloading\.entry\.\w+_l21 = .*", ""),
        ("entry-section", r'section "\w+_entries"', 'section "other"'),
        ("launch-wrong-id", r"(@__tgt_target_kernel.*_l)25", r"\g<1>21"),
        ("launch-missing", r".*call i32 @__tgt_target_kernel.*_l25.*", ""),
    ],
)
def test_a_fault_in_the_ir_is_found_alone(judge, code, pattern, replacement):
    assert judge(pattern, replacement)[0] == {code}


def test_arrays_are_followed_into_target_tasks(clang_name, tmp_path):
    (tmp_path / "later.c").write_text(DEFERRED)
    judge = compile_program(clang_name, tmp_path / "later.c")
    assert judge() == (set(), [])
    assert judge(r"(mul nuw i64 %\w+), 8", r"\1, 4")[0] == {"map-size"}
