"""What REX really wrote, edits of that, and C++ and Fortran in the shapes of its sources."""

from pathlib import Path

import pytest

RECORDED = Path(__file__).parent.parent / "rex" / "october_2025"
TYPES = "{33, 33, 33, 35}"
AXPY_CLAUSES = "map(to: x[0:n], a, n)"
UNLISTED = ("source", AXPY_CLAUSES, "map(to: x[0:n])")
DEVICE_POINTER = ("source", AXPY_CLAUSES, "is_device_ptr(x) map(to: a, n)")
SIZE_OF_X = "((int64_t )(sizeof(float ) * n))"
ENTERED = [
    ("source", "  int i;\n#", "  int i;\n#pragma omp target enter data map(to: a)\n  a += 1;\n#"),
    (
        "  int i;\n{",
        "int i; { void *b[] = {&a}; int64_t s[] = {4}, t[] = {1};"
        " __tgt_target_data_begin(0, 1, b, b, s, t); }\n a += 1;\n{",
    ),
]


@pytest.fixture
def recorded(sample):
    return lambda name: sample(name, ".c", RECORDED / name, RECORDED / name / "lowering")


@pytest.mark.parametrize(
    ("code", "name", "edits"),
    [
        (None, "private_only", []),
        ("fork-arguments", "private_only", [("fork_call(0,0", "fork_call(0,2")]),
        ("private-shared", "first_lastprivate", []),
        ("reduction-shared", "for_reduction", []),
        (None, "for_reduction", [("outlined", "*sum += ", "_p_sum += ")]),
        ("schedule-changed", "for_dynamic", [("outlined", "__stride_,4)", "__stride_,1)")]),
        ("if-changed", "parallel_if", [("(n > 0)", "(n <= 0)")]),
        ("barrier-missing", "single_barrier", [("outlined", "XOMP_barrier();", "")]),
        ("call-unpaired", "critical_count", [("outlined", "XOMP_critical_end(…);", "")]),
        (None, "simd_loop", []),
        (None, "target_reduction", []),
        ("map-direction", "target_reduction", [("{34}", "{33}")]),
        ("map-size", "target_reduction", [("{((int64_t )(_num_blocks_ * ", "{((int64_t )(")]),
        ("map-missing", "target_reduction", [("sum += __reduction_buffer_sum[i]", "")]),
        ("reduction-operator", "target_reduction", [("sum += __red", "sum *= __red")]),
        ("map-direction", "target_defaultmap", []),
        (None, "target_axpy", [UNLISTED]),
        ("map-direction", "target_axpy", [UNLISTED, (TYPES, "{33, 35, 33, 35}")]),
        ("map-direction", "target_axpy", [UNLISTED, (TYPES, "{33, 32, 33, 35}")]),
        ("map-modifier", "target_axpy", [UNLISTED, *ENTERED]),
        ("map-literal", "target_axpy", [DEVICE_POINTER, (SIZE_OF_X, "8")]),
        (None, "target_axpy", [DEVICE_POINTER, (SIZE_OF_X, "8"), (TYPES, "{33, 33, 288, 35}")]),
        ("map-direction", "target_update", [("source", "for map(to: a[0:8])", "for")]),
        ("device-changed", "target_scalar", [("source", "target map", "target device(1) map")]),
    ],
)
def test_recorded_output_is_judged(recorded, code, name, edits):
    assert recorded(name).edit(*edits).codes() == {code} - {None}


def test_an_unlisted_pointer_with_a_length_is_not_taken_for_checked(recorded):
    unlisted = ("source", AXPY_CLAUSES, "map(to: a, n)")
    result = recorded("target_axpy").edit(unlisted, (SIZE_OF_X, "8")).check()
    assert (result.findings, result.unchecked) == ([], 1)


def test_an_unlisted_array_needs_no_implicit_bit(waves):
    assert waves.edit(("39, 547", "39, 35")).codes() == set()
    assert waves.edit(("39, 35", "39, 33")).codes() == {"map-direction"}


@pytest.mark.parametrize(
    ("code", "edits"),
    [
        ("map-address", [("samples + 1", "samples + 0")]),
        ("map-size", [("sizeof(float) * 4", "sizeof(float *)")]),
        ("map-direction", [("{33, 35}", "{33, 33}")]),
        ("if-changed", [("(chunk > 2)", "(chunk > 3)")]),
        ("schedule-changed", [("__stride_, chunk)", "__stride_, 1)")]),
        ("reduction-shared", [("_p_sum += ", "sum += ")]),
        ("outlined-missing", [("__kmpc_fork_call(…);", "")]),
    ],
)
def test_a_fault_in_generated_cpp_is_found(sample, code, edits):
    assert sample("meter", ".cpp").edit(*edits).codes() == {code}


@pytest.mark.parametrize(
    ("code", "edits"),
    [
        ("num-threads-changed", [("rex_tid,3)", "rex_tid,4)")]),
        ("fork-arguments", [("call(0,2", "call(0,1")]),
        ("schedule-changed", [(",33,", ",34,")]),
        ("schedule-changed", [(",1,2)", ",1,1)")]),
        (
            "call-unpaired",
            [("CALL rex_kmpc_for_static_fini", "IF (n > 1) CALL rex_kmpc_for_static_fini")],
        ),
        ("barrier-missing", [("CALL rex_kmpc_barrier", "! CALL rex_kmpc_barrier")]),
        ("barrier-missing", [("source", " nowait", "")]),
        ("atomic-lost", [("CALL rex_kmpc_atomic_start()", ""), ("CALL rex_kmpc_atomic_end()", "")]),
    ],
)
def test_a_fault_in_generated_fortran_is_found(sample, code, edits):
    assert sample("tally", ".f90").edit(*edits).codes() == {code}


@pytest.mark.parametrize(("stem", "suffix"), [("meter", ".cpp"), ("tally", ".f90")])
def test_sound_cpp_and_fortran_pass_with_every_fact_checked(sample, stem, suffix):
    result = sample(stem, suffix).check()
    assert (result.findings, result.notes, result.unchecked) == ([], [], 0)
    assert result.checked >= 10


def test_offloading_in_fortran_is_counted_as_unchecked(sample):
    update = ("source", "  !$omp parallel", "  !$omp target update to(a)\n  !$omp parallel")
    tally = sample("tally", ".f90").edit(update)
    assert tally.codes() == {"call-missing"}
    result = tally.edit(("rex_tid = ", "CALL rex_tgt_target_data_update(a)\nrex_tid = ")).check()
    assert (result.findings, result.unchecked) == ([], 1)
