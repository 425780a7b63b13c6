"""Clang's IR is read into the same model, so a fault in it raises the same findings."""

import re

import pytest

from layers.cases import LANGUAGE_BY_SUFFIX, Program
from layers.compilers import open_compiler
from layers.compilers.clang import offload
from layers.config import load_config
from layers.workspace import open_workspace
from lowering_tests.invariants import apply_invariants
from lowering_tests.source_file import SourceFile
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
        program = Program(path.name, path, LANGUAGE_BY_SUFFIX[path.suffix])
        original, text = SourceFile(clang.read_source(program)), offload.emit_ir(clang, program)

    def judge(pattern="^", replacement=""):
        edited, count = re.subn(pattern, replacement, text)
        assert count
        model = offload.read_ir(edited, str(path))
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


def test_variables_are_known_by_debug_information_and_not_by_their_registers(judge):
    assert judge(r"%(n|u|v|field)(\.addr)?\b", r"%renamed.\1\2") == (set(), [])


def test_the_version_of_the_packet_is_learned(judge):
    version = r"(%kernel_args\w*, i32 0, i32 0\b.*\n  store i32 )\d"
    assert judge(version, r"\g<1>9") == (set(), [])
    assert judge(version.replace(r"\w*", r"\d+"), r"\g<1>9")[0] == {"launch-malformed"}


def test_a_constant_expression_that_we_cannot_read_is_left_undecided(judge):
    unknown = r"\1 ptrtoint (ptr ptrauth (ptr @main, i32 0) to i64)"
    codes, notes = judge(r"(mul nuw i64 %\w+,) 4", unknown)
    assert codes == set()
    assert "size, which can't be worked out" in notes[0]


@pytest.mark.parametrize(
    ("case", "code", "pattern", "replacement"),
    [
        ("member_sections", "map-size", r"(mul nuw i64 %\w+), 8", r"\1, 4"),
        ("inherited_members", "map-address", r"(\[8 x double\], .* i64) 2\b", r"\1 3"),
        ("lambda_in_a_method", "map-size", r"sub nsw i32", "add nsw i32"),
        ("method_outside_its_class", "if-changed", r"icmp sgt (i32 %\w+, 100)", r"icmp slt \1"),
        ("references_to_arrays", "map-size", r"\bi64 48\b", "i64 8"),
        ("function_template", "map-direction", r"\bi64 35\b", "i64 33"),
        (
            "overloads",
            "launch-wrong-id",
            r"(@__tgt_target_kernel.*_)_Z4zeroPdi_l9",
            r"\1_Z4zeroPii_l4",
        ),
    ],
)
def test_a_fault_in_the_ir_of_cpp_is_found(case, code, pattern, replacement):
    path = ROOT / "lowering_tests" / "cases" / "cpp" / f"{case}.cpp"
    assert compile_program("clang-22", path)(pattern, replacement)[0] == {code}
