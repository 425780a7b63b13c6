"""Which evidence decides: X.expected, then the test's own checks, then a vote."""

import pytest

from support import run_layers, write_files, write_script


def program(body, *annotations):
    notes = "".join(f"// layers: {annotation}\n" for annotation in annotations)
    return f"""{notes}#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sysinfo.h>
#ifdef FAULTY
#define OWN(wrong, right) wrong
#else
#define OWN(wrong, right) right
#endif
int main(int argc, char **argv) {{
int sum = 0;
#pragma omp parallel for reduction(+: sum)
for (int i = 0; i < 10; i++) sum += i;
{body}
return 0;
}}
"""


WRITES = 'FILE *f = fopen("out.dat", "w"); fprintf(f, "sum\\n%d\\n", {}); fclose(f);'
SECTIONS = """#pragma omp parallel sections
{{
  printf("thread %d: first\\n", omp_get_thread_num() + {});
#pragma omp section
  printf("thread %d: %d\\n", omp_get_thread_num(), {});
}}"""
LEVELS = 'printf("%d\\n%d\\n", omp_get_supported_active_levels(), {});'
# For each case: its program, its outcome, and the code that it must get.
CASES = {
    "self_check_fails": (program("return sum != 55;"), "failed", "cpu.wrong-status"),
    "self_check_passes": (program('puts("ok"); return sum != 45;'), "passed", None),
    "beside_self_check": (
        program('printf("%d\\n", OWN(1, 2)); return sum != 45;'),
        "failed",
        "cpu.wrong-output",
    ),
    "stated_exit": (program("return 3;", "exit = 3"), "passed", None),
    "missed_exit": (program("", "exit = 3"), "failed", "cpu.wrong-status"),
    "stated_failure": (program("abort();", "exit = failure"), "passed", None),
    "skips": (program("return 77;"), "unsupported", None),
    "needs_a_team": (program("return omp_get_max_threads() < 2;"), "passed", None),
    "env": (
        program("return !omp_get_cancellation();", "env = OMP_CANCELLATION=true"),
        "passed",
        None,
    ),
    "own_threads": (
        program("return omp_get_max_threads() != 3;", "env = OMP_NUM_THREADS=3"),
        "passed",
        None,
    ),
    "large_team": (
        program("#pragma omp parallel num_threads(600) reduction(+: sum)\nsum++;", "threads = 1"),
        "passed",
        None,
    ),
    "wrong_file": (program(WRITES.format("OWN(0, sum)")), "failed", "cpu.wrong-file"),
    "lost_file": (
        program(f"if (OWN(0, 1)) {{ {WRITES.format('sum')} }}"),
        "failed",
        "cpu.wrong-file",
    ),
    "any_worker": (program(SECTIONS.format("0", "sum"), "threads = 2"), "passed", None),
    "beside_worker": (
        program(SECTIONS.format("0", "OWN(0, sum)"), "threads = 2"),
        "failed",
        "cpu.wrong-output",
    ),
    "free_choice": (program(LEVELS.format("sum")), "passed", None),
    "beside_choice": (program(LEVELS.format("OWN(0, sum)")), "failed", "cpu.wrong-output"),
    "machine": (
        program('struct sysinfo m; sysinfo(&m); printf("%ld\\n", m.uptime / 9999 + OWN(1, 0));'),
        "passed",
        None,
    ),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evidence")
    files = {f"{name}.c": source for name, (source, _, _) in CASES.items()}
    files["flaky.c"] = program(f'return OWN(fopen("{folder / ".once"}", "wx") != 0, 0);')
    write_files(folder, files)
    compiler = write_script(folder / "faulty-gcc", 'exec gcc -DFAULTY "$@"')
    ran = run_layers("run", ".", "--only", "cpu", "-j1", f"--compiler=gcc:{compiler}", cwd=folder)
    return {case["id"].removesuffix(".c"): case for case in ran.layer("cpu")["cases"]}


@pytest.mark.parametrize("name", CASES)
def test_verdict(results, name):
    _, outcome, code = CASES[name]
    codes = [finding["code"] for finding in results[name]["findings"]]
    assert (results[name]["outcome"], codes) == (outcome, [code] if code else [])


def test_a_failure_that_every_build_shares_may_be_the_cases(results):
    assert "the case may be at fault" in results["self_check_fails"]["findings"][0]["message"]


def test_a_failure_that_passes_when_tried_again_is_flaky_and_still_fails(results):
    assert results["flaky"]["outcome"] == "failed"
    assert results["flaky"]["findings"][0]["message"].startswith("flaky")


def test_a_wrong_file_is_named(results):
    [finding] = results["wrong_file"]["findings"]
    assert (finding["expected"], finding["found"]) == ("out.dat: 45", "out.dat: 0")


DEVICE = """#include <omp.h>
#include <stdio.h>
{before}
int main(void) {{
  int host = 1;
#pragma omp target map(from: host) {clause}
  host = omp_is_initial_device();
  printf("%d\\n", host);
}}
"""
TILE = """#include <stdio.h>
int main(void) {
#pragma omp tile sizes(2, 2)
  for (int r = 0; r < 2; r++)
    for (int c = 0; c < 4; c++) printf("%d\\n", 4 * r + c);
}
"""
# The tasks write to the stack of the thread that is still creating more of them.
STACK = """#include <stdio.h>
static int count(int n) {
  int slot[n], sum = 0, *p = slot;
  for (int k = 0; k < n; k++) p[k] = 0;
  for (int k = 0; k < n; k++) {
#pragma omp task
    p[k] = 1;
  }
#pragma omp taskwait
  for (int k = 0; k < n; k++) sum += p[k];
  return sum;
}
int main(void) {
  int total = 0;
#pragma omp parallel
#pragma omp single
  for (int r = 0; r < 30; r++) total += count(8);
  printf("%d\\n", total);
}
"""


def test_a_correct_clang_is_not_blamed(tmp_path):
    files = {
        "device.c": DEVICE.format(before="", clause=""),
        "host.c": DEVICE.format(before="", clause="device(omp_get_initial_device())"),
        "tile.c": TILE,
        "stack.c": STACK,
        "stack.expected": "240\n",
        "nested_function.c": "int main(void) { int f(void) { return 0; } return f(); }\n",
    }
    write_files(tmp_path, files)
    ran = run_layers("run", ".", "--only", "cpu", "-j1", "--compiler=clang:clang-22", cwd=tmp_path)
    outcomes = ran.outcomes("cpu")
    assert outcomes.pop("nested_function.c") == "unsupported"
    assert set(outcomes.values()) == {"passed"}
    assert not any("stdout unchecked" in n for c in ran.layer("cpu")["cases"] for n in c["notes"])


@pytest.mark.slow
def test_a_fault_of_every_clang_shows_beside_a_self_check(tmp_path):
    body = """_Bool flag = 1;
#pragma omp atomic
flag += 1;
printf("%d\\n", *(char *)&flag);
return sum != 45;"""
    write_files(tmp_path, {"a.c": program(body, "threads = 2")})
    ran = run_layers("run", ".", "--only", "cpu", "--compiler=clang", cwd=tmp_path)
    assert ran.codes("cpu") == {"cpu.wrong-output"}


def test_main_may_be_in_a_suites_sources(tmp_path):
    files = {
        "layers.toml": '[[suite]]\nsources = ["driver.c", "part.c"]\nexit = 3\nenv = {N = 1}\n',
        "driver.c": "int work(void), part(void);\nint main(void) { return work() + part(); }\n",
        "part.c": '#include <stdlib.h>\nint part(void) { return atoi(getenv("N")); }\n',
        "work.c": "int work(void) { return 2; }\n",
    }
    write_files(tmp_path, files)
    ran = run_layers("run", "work.c", "part.c", "--only", "cpu", "--compiler=gcc", cwd=tmp_path)
    assert ran.outcomes("cpu") == {"work.c": "passed"}


def test_without_a_second_opinion_the_output_is_unchecked(tmp_path):
    write_files(tmp_path, {"alone.c": program('printf("%d\\n", OWN(sum, undeclared));')})
    compiler = write_script(tmp_path / "only-gcc", 'exec gcc -DFAULTY "$@"')
    ran = run_layers("run", ".", "--only", "cpu", f"--compiler=gcc:{compiler}", cwd=tmp_path)
    [case] = ran.layer("cpu")["cases"]
    assert (case["outcome"], case["unchecked"]) == ("passed", 1)
    assert "no second opinion" in case["notes"][0]


def test_a_crash_that_larger_stacks_cure_says_so(tmp_path):
    program = """int main(void) {
      int wrong = 0;
    #pragma omp parallel num_threads(2) reduction(+: wrong)
      {
        volatile char cells[16 << 20];
        for (int i = sizeof cells - 1; i >= 0; i -= 1024) cells[i] = 1;
        wrong += cells[1023] != 1;
      }
      return wrong;
    }
    """
    write_files(tmp_path, {"deep.c": f"// layers: threads = 2\n{program}"})
    ran = run_layers("run", "deep.c", "--only", "cpu", "--compiler", "gcc", cwd=tmp_path)
    [case] = ran.layer("cpu")["cases"]
    assert case["outcome"] == "crashed"
    assert any("env = OMP_STACKSIZE=256M" in note for note in case["notes"])


def test_a_name_that_the_back_ends_runtime_lacks_is_no_fault_of_the_lowering(tmp_path):
    program = "int omp_of_the_future(void);\nint main(void) { return omp_of_the_future(); }\n"
    write_files(tmp_path, {"new.c": program})
    ran = run_layers("run", "new.c", "--only", "cpu", cwd=tmp_path)
    assert ran.outcomes("cpu") == {"new.c": "unsupported"}


def test_a_test_that_demands_a_device_is_unsupported_without_one(tmp_path):
    program = """// layers: threads = 1
    #include <omp.h>
    int main(void) {
    #pragma omp target
      ;
      return omp_get_num_devices() < 1;
    }
    """
    write_files(tmp_path, {"count.c": program})
    ran = run_layers("run", "count.c", "--only", "cpu", "--compiler", "gcc", cwd=tmp_path)
    assert ran.outcomes("cpu") == {"count.c": "unsupported"}
