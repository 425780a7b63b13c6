"""What offload lowering writes, and what it declines."""

import re
from pathlib import Path

import pytest

from refc.diagnostics import CompileError
from refc.features import DEVICE_FEATURES
from refc.stages import Compilation

LOOP = "#pragma omp target teams distribute parallel for"


@pytest.fixture
def lower(tmp_path):
    def lower_function(body, before=""):
        path = tmp_path / "a.c"
        path.write_text(f"{before}\nvoid f(int n, float *a, float *b, float **c) {{\n{body}\n}}\n")
        files = Compilation(str(path)).lower()
        return files["rose_a.c"], files.get("rex_lib_a.cu")

    return lower_function


@pytest.mark.parametrize(
    ("around", "variant", "file"),
    [("parallel", "flush", 0), ("parallel", "target update to(n)", 0), ("target", "taskwait", 1)],
)
def test_a_statement_stays_if_its_metadirective_chooses_a_standalone(lower, around, variant, file):
    choice = f"metadirective when(user={{condition(1)}}: {variant}) otherwise(task)"
    files = lower(f"#pragma omp {around}\n{{\n#pragma omp {choice}\nn += 77;\n}}")
    assert files[file].count("+= 77;") == 1


def test_counters_that_outlive_a_kernel_are_passed_in_the_order_of_their_loops(lower):
    nest = "".join(f"for ({name} = 0; {name} < n; {name}++) " for name in "uvwxy")
    loop = f"int y, x, w, v, u;\n#pragma omp target parallel loop collapse(5)\n{nest};"
    assert re.findall(r"unsigned long long ([u-y])\b", lower(loop)[1]) == list("uvwxy")


def test_the_dependences_of_a_data_region_are_not_dropped(lower):
    with pytest.raises(CompileError, match="can't have dependences"):
        lower("#pragma omp target_data map(n) depend(inout: n)\nn++;")


def test_a_null_pointer_takes_the_type_of_the_other_branch(lower):
    _, device = lower("#pragma omp target\n*(n ? (void *)0 : a) = 1;")
    assert "? (float *)(void *)0 : _dev_a) = 1;" in device


def test_a_loop_binds_to_the_parallel_region_around_an_assumption(lower):
    loop = "#pragma omp loop\nfor (int i = 0; i < n; i++) a[i]++;"
    _, device = lower(f"#pragma omp target parallel\n#pragma omp assume holds(1)\n{loop}")
    assert ".threads); __rex_at" in device


def read_types(host):
    listed = re.search(r"__arg_types\[\] = \{(.*)\}", host)[1]
    return [int(word) for word in listed.split(",")]


@pytest.mark.parametrize(
    ("clauses", "types"),
    [
        ("", [544, 800]),
        ("map(to: a[0:n]) firstprivate(n)", [33, 288]),
        ("map(always, from: a[1:2]) map(to: n)", [38, 33]),
        ("map(to: a[:n]) map(from: a[:n])", [35, 800]),
        ("is_device_ptr(a) defaultmap(tofrom: scalar)", [547, 288]),
    ],
)
def test_map_types(lower, clauses, types):
    host, _ = lower(f"#pragma omp target {clauses}\na[0] = n;")
    assert read_types(host) == types


@pytest.mark.parametrize(
    ("directive", "teams", "threads", "bounds"),
    [
        (f"{LOOP} num_teams(7) num_threads(96)", "7", "96", "96"),
        (f"{LOOP} num_teams(n) num_threads(n)", "n", "n", "1024"),
        (f"{LOOP} num_teams(1) num_threads(5000)", "1", "5000", "1024"),
        ("#pragma omp target teams distribute num_teams(3)", "3", "1", "1"),
        ("#pragma omp target\n#pragma omp parallel for num_threads(n + 1)", "1", "(n + 1)", "1024"),
    ],
)
def test_clauses_reach_the_launch(lower, directive, teams, threads, bounds):
    host, device = lower(f"{directive}\nfor (int i = 0; i < n; i++) a[i] = 0;")
    assert f"int _num_blocks_ = {teams};" in host
    assert f"int _threads_per_block_ = {threads};" in host
    assert re.search(r"__launch_bounds__\((\d+)", device)[1] == bounds


@pytest.mark.parametrize(
    ("statement", "loads"),
    [
        ("a[i] = b[i];", ["b"]),
        ("a[i] += b[i];", ["b"]),
        ("{ a[i] = b[i]; b[i + n] = 0; }", []),
        ("{ float *p = b + i; a[i] = b[i]; *p = 0; }", []),
        ("{ a[i] = b[i]; c[0][i] = 0; }", []),
        ("{ a[i] = b[i]; *(float *)(long)n = 0; }", []),
        ("{ a[i] = b[i]; elsewhere(); }", []),
        ("{ a[i] = b[i];\n#pragma omp atomic\na[0]++; }", []),
    ],
)
def test_only_proved_loads_are_read_only(lower, statement, loads):
    host, device = lower(
        f"{LOOP}\nfor (int i = 0; i < n; i++) {statement}", "void elsewhere(void);"
    )
    assert re.findall(r"__ldg\(&_dev_(\w+)", device) == loads
    assert not loads or "rex_are_disjoint" in host


@pytest.mark.parametrize(
    ("opening", "body", "is_loaded_once"),
    [
        ("", "c[0][i] = n;", True),
        ("", "n++;", False),
        ("int *p = &n;", "{ *c[0] = *p = 1; a[i] = n; }", False),
        ("", "{\n#pragma omp atomic read\na[i] = n; }", False),
    ],
)
def test_a_mapped_scalar_is_loaded_once_if_nothing_can_change_it(
    lower, opening, body, is_loaded_once
):
    _, device = lower(f"{opening}\n{LOOP} map(n)\nfor (int i = 0; i < 9; i++) {body}")
    assert ("int n__rex_loaded = *_dev_n;" in device) == is_loaded_once


@pytest.mark.parametrize(
    ("statement", "bounds"),
    [
        ("a[i] = b[i];", "256, 8"),
        ("for (int k = 0; k < 5; k++) a[i] += b[k];", "256, 8"),
        ("for (int k = 0; k < n; k++) a[i] += b[k];", "256, 4"),
    ],
)
def test_an_inner_loop_gets_more_registers(lower, statement, bounds):
    host, device = lower(f"{LOOP}\nfor (int i = 0; i < n; i++) {statement}")
    assert f"__launch_bounds__({bounds})" in device and "__ldg(&_dev_b" in device
    assert "_threads_per_block_ = rex_shape_threads(__rex_tripcount, 256);" in host


def test_a_loop_with_calls_gets_narrow_teams(lower):
    host, _ = lower(f"{LOOP}\nfor (int i = 0; i < n; i++) a[i] = g();", "int g(void) { return 1; }")
    assert "_threads_per_block_ = rex_shape_threads(__rex_tripcount, 128);" in host


def test_each_distribute_of_a_region_may_ask_for_more_teams(lower):
    loop = "#pragma omp distribute parallel for\nfor (int i = 0; i < {}; i++) a[i] = 0;\n"
    host, _ = lower(f"#pragma omp target teams\n{{\n{loop.format('n')}{loop.format('(int)*b')}}}")
    shaped = "rex_shape_teams(rex_count_iterations(0, n, 0, 1), _threads_per_block_, 8192)"
    assert f"_num_blocks_ = rex_max(256, {shaped});" in host


def test_a_member_of_a_variable_gives_the_trip_count(lower):
    host, _ = lower(
        f"struct {{ int count; }} s = {{n}};\n{LOOP}\nfor (int i = 0; i < s.count; i++);"
    )
    assert re.search(r"__rex_tripcount = rex_count_iterations\(0, \(?s.count", host)


def test_a_loop_needs_no_barrier(lower):
    _, device = lower(
        f"{LOOP} collapse(2)\nfor (int i = 0; i < n; i++)\nfor (int j = 0; j < n; j++) a[i] = j;"
    )
    assert "_dev_thread_num" in device
    assert not re.search("__syncthreads|__shared__|rex_barrier", device)


def test_comments_and_inactive_code_of_a_region_stay_in_the_host_file(lower):
    host, device = lower(
        "#pragma omp target\n{ // one\n#ifdef NEVER\ntwo();\n#endif\n*a = 1; /* three */ }"
    )
    assert re.search(r"// one\s+#ifdef NEVER\s+two\(\);\s+#endif\s+/\* three \*/", host)
    assert "two" not in device


DECLINED = [
    ("device type", "", "", "{ long double x = n; *a = x; }"),
    ("device type", "__int128 x;", "parallel reduction(+: x)", "x++;"),
    ("device type", "struct { int x : _Alignof(int); } s;", "", "s.x = 1;"),
    ("device expression", "", "", "*a = _Generic(n, int: 1);"),
    ("device expression", "", "", '__asm__("nop");'),
    ("device call", "#include <stdio.h>", "", "fflush(0);"),
    ("device call", "#include <omp.h>\nomp_lock_t lock;", "", "omp_set_lock(&lock);"),
    ("device variable", "int g; int get(void) { return g; }", "", "*a = get();"),
    ("device construct", "", "", "{\n#pragma omp target\n*a = 1; }"),
    ("device clause", "", "device(ancestor: 1)", "*a = 1;"),
    ("device list item", "", "map(c[0:n][0:n])", "*a = 1;"),
    (
        "declare mapper",
        "struct s { int x; };\n#pragma omp declare mapper(struct s v) map(v)",
        "",
        ";",
    ),
]


@pytest.mark.parametrize(("feature", "before", "clauses", "body"), DECLINED)
def test_what_cant_be_lowered_is_declined_at_its_place(lower, feature, before, clauses, body):
    with pytest.raises(CompileError) as caught:
        lower(f"#pragma omp target {clauses}\n{body}", before)
    (diagnostic,) = caught.value.diagnostics
    assert diagnostic.feature == feature
    assert diagnostic.location.filename.endswith("a.c")


def test_a_private_copy_is_not_taken_for_the_device_s_variable(lower):
    region = "#pragma omp parallel private(v)\n#pragma omp target\nv++;"
    with pytest.raises(CompileError, match="device variable"):
        lower(region, "int v;\n#pragma omp declare target(v)")


def test_each_feature_is_tested_and_documented():
    page = (Path(__file__).parents[2] / "docs" / "refc-offload.md").read_text()
    assert {case[0] for case in DECLINED} == set(DEVICE_FEATURES)
    assert [feature for feature in DEVICE_FEATURES if f"| `{feature}` |" not in page] == []


def test_a_moved_file_gives_the_same_kernels_but_for_the_hash_in_region_names(tmp_path):
    source = (
        "struct { int x; } s;\nstatic int one(void) { return 1; }\n"
        "void f(void) {\n#pragma omp target\n  s.x = one();\n}\n"
    )
    kernels = []
    for folder in (tmp_path / "here", tmp_path / "there"):
        folder.mkdir()
        (folder / "a.c").write_text(source)
        text = Compilation(str(folder / "a.c")).lower()["rex_lib_a.cu"]
        kernels.append(re.sub(r"OUT__1__\d+", "", text))
    assert kernels[0] == kernels[1]
