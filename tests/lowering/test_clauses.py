"""Faults in what refc writes for plain programs: clauses, private copies and atomic updates."""

import functools
import re

import pytest
from msgspec.structs import replace

from layers.cases import Program
from layers.compilers import open_compiler
from layers.config import load_config
from layers.rex_output import read_generated_files
from layers.workspace import open_workspace
from lowering_tests.invariants import apply_invariants
from lowering_tests.source_file import SourceFile
from support import write_files

SOURCES = {
    "parallel": """void f(int n, int *a) {
#pragma omp parallel if(n > 3 && a) num_threads(n + 1) proc_bind(close)
  {
#pragma omp for schedule(dynamic, n)
    for (int i = 0; i < n; i++) a[i] = i;
#pragma omp flush
  }
}""",
    "tasks": """void f(int n, int *a) {
  int x = 0;
#pragma omp task depend(out : x) depend(in : a[1 : n]) if(n) shared(x)
  x = a[1];
#pragma omp target update from(a[0 : n]) depend(in : x)
#pragma omp taskwait depend(in : x)
}""",
    "offload": """void f(int n, int d, float q, float *a) {
#pragma omp target data map(a[0 : n]) if(n != 77) device(d)
#pragma omp target if(n > 1) device(d + 1)
  a[0] = q + n;
}""",
    "copies": """int f(int n) {
  int sum = 0, last, scratch, hits = 0, seen;
#pragma omp parallel for reduction(+ : sum) lastprivate(last) private(scratch, seen)
  for (int i = 0; i < n; i++) {
    scratch = i;
    sum += scratch;
    last = scratch;
#pragma omp atomic capture seq_cst
    seen = hits += 2;
  }
  return sum + last + hits;
}""",
    "chosen": """void f(int n, int *a) {
#pragma omp teams num_teams(n) thread_limit(4)
  a[0] = 1;
#pragma omp parallel
  {
#pragma omp masked filter(n - 1)
    a[1] = 1;
#pragma omp for ordered
    for (int i = 0; i < n; i++) {
#pragma omp ordered
      a[2] += i;
    }
  }
}""",
    "kernel": """int f(int n, int *h) {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(h[0 : 4])
  for (int i = 0; i < n; i++) {
    sum += i;
#pragma omp atomic
    h[i % 4] += 1;
  }
  return sum;
}""",
    "league": """int f(int n) {
  int sum = 0;
#pragma omp target teams reduction(+ : sum)
#pragma omp distribute parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += i;
  return sum;
}""",
    "signal": """void f(int *a) {
  a[0] = 1;
#pragma omp flush
  a[1] = 2;
}""",
    "either": """void f(int no, int *a) {
#pragma omp target map(a[0 : 2])
  {
#pragma omp parallel if(no)
    a[0] = 1;
#pragma omp parallel if(!no)
    a[1] = 1;
  }
}""",
    "mapped": """void f(int *a) {
#pragma omp target map(a[0 : 2])
#pragma omp parallel num_threads(a[0])
  a[1] = 1;
}""",
    "loops": """void f(int n, int *a) {
  int sum = 0;
#pragma omp taskloop if(n > 2) final(n > 9) reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += a[i];
#pragma omp teams distribute dist_schedule(static, n)
  for (int i = 0; i < n; i++) a[i] = sum;
#pragma omp parallel
  {
#pragma omp cancel parallel if(n < 0)
  }
}""",
    "exclusion": """void f(int n, int flag) {
  int count = 0, top = 0, total = 0;
  long double wide = 0;
#pragma omp parallel reduction(max : top)
  {
    int seen;
#pragma omp atomic
    wide += 1;
#pragma omp atomic capture
    seen = count++;
#pragma omp atomic write
    flag = 1;
#pragma omp atomic read
    seen = flag;
#pragma omp critical
    total += seen;
#pragma omp flush
#pragma omp critical
    total++;
    top = n;
  }
}""",
    "device": """void f(int n, int *a) {
#pragma omp target map(a[0 : n]) depend(in : n)
#pragma omp parallel if(n > 5 && a[0])
  {
#pragma omp for schedule(static, 37)
    for (int i = 0; i < n; i++) a[i + 1] = i;
#pragma omp critical
    a[1]++;
  }
}""",
}

# The compiler reads another directive than the source has.
MISREADINGS = [
    ("if-changed", "parallel", "if(n > 3 && a)", ""),
    ("if-changed", "parallel", "if(n > 3 && a)", "if(!(n > 3 && a))"),
    ("if-changed", "parallel", "n > 3 && a", "n > 3"),
    ("if-changed", "parallel", "n > 3", "n >= 3"),
    ("if-changed", "parallel", "n > 3 && a", "0"),
    ("num-threads-changed", "parallel", "n + 1", "n"),
    ("proc-bind-changed", "parallel", "proc_bind(close)", ""),
    ("proc-bind-changed", "parallel", "close", "spread"),
    ("schedule-changed", "parallel", "dynamic", "guided"),
    ("schedule-changed", "parallel", "dynamic, n", "dynamic"),
    ("schedule-changed", "parallel", "schedule(dynamic, n)", ""),
    ("call-missing", "parallel", "#pragma omp flush", ""),
    ("barrier-missing", "parallel", "dynamic, n)", "dynamic, n) nowait"),
    ("if-changed", "tasks", "if(n)", ""),
    ("if-changed", "tasks", "if(n)", "if(!n)"),
    ("depend-changed", "tasks", "depend(out : x)", ""),
    ("depend-changed", "tasks", "out : x", "in : x"),
    ("depend-changed", "tasks", "a[1 : n]", "a[0 : n]"),
    ("depend-changed", "tasks", "depend(out : x) depend(in : a[1 : n])", ""),
    ("depend-changed", "tasks", "taskwait depend(in : x)", "taskwait depend(in : n)"),
    ("depend-changed", "tasks", "n]) depend(in : x)", "n])"),
    ("if-changed", "offload", "if(n != 77)", ""),
    ("if-changed", "offload", "n != 77", "n == 77"),
    ("if-changed", "offload", "if(n > 1)", ""),
    ("if-changed", "offload", "n > 1", "n <= 1"),
    ("device-changed", "offload", "device(d)", ""),
    ("device-changed", "offload", "d + 1", "d"),
    ("num-teams-changed", "chosen", "num_teams(n)", ""),
    ("thread-limit-changed", "chosen", "limit(4)", "limit(5)"),
    ("filter-changed", "chosen", "filter(n - 1)", ""),
    ("call-missing", "chosen", "#pragma omp ordered", ""),
    ("reduction-unlocked", "copies", "reduction(+ : sum)", ""),
    ("atomic-lost", "copies", "#pragma omp atomic capture seq_cst", ""),
    ("if-changed", "loops", "if(n > 2)", ""),
    ("final-changed", "loops", "final(n > 9)", ""),
    ("schedule-changed", "loops", "static, n", "static, 2"),
    ("if-changed", "loops", "n < 0", "n > 0"),
    ("call-missing", "loops", "#pragma omp cancel parallel if(n < 0)", ""),
    ("num-threads-changed", "exclusion", "omp parallel", "omp parallel num_threads(1)"),
    ("atomic-lost", "exclusion", "#pragma omp atomic capture", ""),
    ("atomic-lost", "exclusion", "#pragma omp atomic read", ""),
    ("if-changed", "device", "if(n > 5 && a[0])", ""),
    ("if-changed", "device", "n > 5 && a[0]", "!(n > 5 && a[0])"),
    ("schedule-changed", "device", "static, 37", "static"),
    ("call-missing", "device", "#pragma omp critical", ""),
    ("barrier-missing", "device", "static, 37)", "static, 37) nowait"),
    ("depend-changed", "device", "depend(in : n)", ""),
    ("reduction-unlocked", "kernel", "reduction(+ : sum)", "map(sum)"),
    ("atomic-lost", "kernel", "#pragma omp atomic", ""),
]
# Only generated text shows these.
MISREADINGS_OF_STORES = [
    ("private-shared", "copies", "scratch, seen", "seen"),
    ("private-shared", "copies", "lastprivate(last)", ""),
    ("result-lost", "copies", "lastprivate(last)", "private(last)"),
    ("result-lost", "copies", "reduction(+ : sum)", "private(sum)"),
    ("reduction-shared", "loops", "reduction(+ : sum)", "shared(sum)"),
    ("exclusion-lost", "exclusion", "omp critical", "omp critical(other)"),
    ("reduction-shared", "league", "for reduction(+ : sum)", "for"),
    ("reduction-operator", "copies", "reduction(+", "reduction(*"),
]
# The specification allows a compiler to read these so.
LIBERTIES = [
    ("parallel", "n > 3 && a", "!(n <= 3 || !a)"),
    ("parallel", "dynamic", "monotonic : dynamic"),
    ("tasks", "if(n)", "if(0)"),
    ("tasks", "in : a", "inout : a"),
    ("tasks", "taskwait depend(in : x)", "taskwait"),
    ("offload", "n > 1", "2 <= n"),
]
EDITS = [
    ("reduction-unlocked", "copies", r".*__kmpc_(end_)?critical.*", ""),
    ("reduction-shared", "copies", r"__sum_\d+ \+=", "*sum +="),
    ("reduction-shared", "copies", r"int __sum_", "static int __sum_"),
    ("atomic-lost", "copies", r"(?s)do \{.*?_SEQ_CST\)\);", "*hits += 2;"),
    ("literal-type", "offload", r"float q__rex_value", "int q__rex_value"),
    ("literal-type", "offload", r"int n__rex_value", "unsigned n__rex_value"),
    ("literal-type", "offload", r"int n__rex_value", "short n__rex_value"),
    ("literal-type", "offload", r"__builtin_memcpy.*&q,.*", "q__rex_value = (float)q;"),
    ("literal-type", "offload", r"__builtin_memcpy.*&q,.*", "q__rex_value = *(int *)&q;"),
    ("reduction-shared", "kernel", r"sum__\d+ \+= i;", "if (i) *_dev_sum += i;"),
    ("reduction-identity", "copies", r"(__sum_\d+) = 0", r"\1 = *sum"),
    ("reduction-identity", "exclusion", r"REX_LEAST\(int\)", "0"),
    ("exclusion-lost", "exclusion", r"(.*total\) \+=.*)\n(.*)", r"\2\n\1"),
    ("call-missing", "exclusion", r"__kmpc_flush\(&", r"if (0) \g<0>"),
    ("atomic-lost", "exclusion", r"(?s)do \{.*?_CST\)\);", "__atomic_store_n(count, 1, 5);"),
    ("call-missing", "loops", r".*__kmpc_(end_)?taskgroup\(&.*", ""),
    ("if-changed", "offload", r"\(n > 1\) &&", "(n > 1) ||"),
    ("reduction-unlocked", "kernel", r"rex_reduce\(.*", "if (!threadIdx.x) *_dev_sum += sum__1;"),
    ("call-order", "exclusion", r"(?s)(__kmpc_flush.*?;)(.*)(__top_\d+ = \(\*n)", r"\2\1\3"),
    ("kernel-mode-missing", "offload", r"__device__ char OUT", r"static \g<0>"),
    ("kernel-mode-missing", "offload", r"__device__ char OUT", "char OUT"),
    ("call-order", "signal", r"__kmpc_flush\(&", r"if (a[2]) \g<0>"),
    ("call-order", "signal", r"(.*a\[0\] = 1;)\n(.*)", r"\2\n\1"),
    ("order-weakened", "copies", "__ATOMIC_SEQ_CST", "__ATOMIC_RELAXED"),
    ("kernel-mode-missing", "offload", r".*_exec_mode.*", ""),
    (None, "offload", r"__builtin_memcpy.*&q,.*", "q__rex_value = *(float *)&q;"),
    (None, "offload", r"__builtin_memcpy.*&n,.*", "n__rex_value = (int)n;"),
    (None, "copies", r"(?s)do \{.*?_SEQ_CST\)\);", "__sync_fetch_and_add(hits, 2);"),
]


@pytest.fixture(scope="module")
def workspace():
    with open_workspace() as workspace:
        yield workspace


@pytest.fixture(scope="module")
def prepare(tmp_path_factory, workspace):
    """Open each compiler once, and read each source once."""
    folder = tmp_path_factory.mktemp("written")

    @functools.cache
    def find_compiler(name):
        return open_compiler(name, load_config(None, (folder,)), workspace)

    @functools.cache
    def prepare(compiler_name, name):
        compiler, path = find_compiler(compiler_name), folder / name / "f.c"
        write_files(folder, {f"{name}/f.c": SOURCES[name] + "\n"})
        return compiler, SourceFile(compiler.read_source(Program("f.c", path)))

    return prepare


@pytest.fixture
def judge(tmp_path, prepare):
    """Judge what a compiler makes of one text, or an edit of its files, against another text."""

    def judge(compiler_name, name, old="", new="", edit=None):
        assert old in SOURCES[name]
        compiler, original = prepare(compiler_name, name)
        program = Program("f.c", tmp_path / "f.c")
        program.path.write_text(SOURCES[name].replace(old, new, 1) + "\n")
        if edit:
            generated = compiler.translate(program)
            files = {file: re.sub(*edit, text) for file, text in generated.files.items()}
            assert files != generated.files
            model = read_generated_files(replace(generated, files=files))
        else:
            model = compiler.model_offload(program)
        review = apply_invariants(model, original)
        assert review.checked
        return {finding.code.removeprefix("lowering.") for finding in review.findings}, review.notes

    return judge


@pytest.mark.parametrize("compiler", ["refc", "clang:clang-22"])
@pytest.mark.parametrize("name", SOURCES)
def test_right_code_passes(judge, compiler, name):
    codes, notes = judge(compiler, name)
    assert not codes
    assert not notes or (compiler == "refc" and name in ("loops", "device", "mapped"))


@pytest.mark.parametrize(("code", "name", "old", "new"), MISREADINGS + MISREADINGS_OF_STORES)
def test_a_misread_clause_is_found_in_text(judge, code, name, old, new):
    assert judge("refc", name, old, new)[0] == {code}


@pytest.mark.parametrize(("code", "name", "old", "new"), MISREADINGS)
def test_a_misread_clause_is_found_in_ir(judge, code, name, old, new):
    assert judge("clang:clang-22", name, old, new)[0] == {code}


@pytest.mark.parametrize("compiler", ["refc", "clang:clang-22"])
@pytest.mark.parametrize(("name", "old", "new"), LIBERTIES)
def test_what_the_specification_allows_passes(judge, compiler, name, old, new):
    assert judge(compiler, name, old, new)[0] == set()


@pytest.mark.parametrize(("code", "name", "pattern", "replacement"), EDITS)
def test_an_edit_of_the_output_is_judged(judge, code, name, pattern, replacement):
    assert judge("refc", name, edit=(pattern, replacement))[0] == {code} - {None}
