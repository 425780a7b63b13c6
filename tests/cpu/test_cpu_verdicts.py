"""The cpu layer, against a GCC that has a fault wherever a program tests FAULTY."""

import pytest

from support import run_layers, write_files, write_script

HEADERS = "".join(f"#include <{name}.h>\n" for name in ("omp", "stdio", "stdlib", "unistd"))
SIDES = """
#ifdef FAULTY
#define OWN(wrong, right) wrong
#else
#define OWN(wrong, right) right
#endif
#ifdef __clang__
#define CLANG(wrong, right) wrong
#else
#define CLANG(wrong, right) right
#endif
"""


def program(body, *annotations):
    notes = "".join(f"// layers: {annotation}\n" for annotation in annotations)
    return f"{notes}{HEADERS}{SIDES}int main(int argc, char **argv) {{\n{body}\nreturn 0;\n}}\n"


def run_faulty(folder, files, *options):
    write_files(folder, files)
    compiler = write_script(folder / "faulty-gcc", 'exec gcc -DFAULTY "$@"')
    options = ("--only", "cpu", "-j1", "--compiler", f"gcc:{compiler}", *options)
    return run_layers("run", ".", *options, cwd=folder)


TIMER = 'printf("took %f s for %d\\n", omp_get_wtime(), {});'
THREADS = '#pragma omp parallel num_threads(3)\nprintf("thread %d\\n", omp_get_thread_num() + {});'
MAPPED = """int a[1] = {1};
#pragma omp target map(to: a)
a[0] = 2;
printf("%d\\n", a[0]);"""
# For each case: its program, the code that it must get, and its X.expected.
CASES = {
    "stdout": (program('puts("same"); puts(OWN("bad", "good"));'), "cpu.wrong-output", None),
    "stderr": (program('fputs(OWN("", "warned"), stderr);'), "cpu.wrong-stderr", None),
    "status": (program('puts("x"); exit(OWN(0, 3));'), "cpu.wrong-status", "x\n"),
    "four_threads": (
        program('printf("%d\\n", OWN(omp_get_max_threads() == 4, 0));'),
        "cpu.wrong-output",
        "0\n",
    ),
    "all_wrong": (program('puts("1");'), "cpu.wrong-output", "2\n"),
    "wrong_reference": (program('puts(CLANG("bad", "good"));'), None, "good\n"),
    "outvoted": (program('puts(CLANG("bad", "good"));'), None, None),
    "shaky_reference": (
        program('if (CLANG(*getenv("LAYERS_SHAKE") == \'0\', 0)) abort(); puts("x");'),
        None,
        None,
    ),
    "no_majority": (program('puts(OWN("a", CLANG("b", "c")));'), "cpu.disputed", None),
    "maps_decide": (program(MAPPED), None, "1\n"),
    "crash_beside_maps": (program(MAPPED + "OWN(abort(), 0);"), "cpu.crashed", "1\n"),
    "timer": (program(TIMER.format(5)), None, None),
    "beside_timer": (program(TIMER.format("OWN(6, 5)")), "cpu.wrong-output", None),
    "thread_order": (program(THREADS.format(0), "threads = 2"), None, None),
    "wrong_thread": (program(THREADS.format("OWN(1, 0)"), "threads = 2"), "cpu.wrong-output", None),
    "sorted": (program('puts("b"); puts("a");', "compare = sorted"), None, "a\nb\n"),
    "close": (program('puts("x = 1.0001");', "rtol = 1e-3"), None, "x = 1.0\n"),
    "far": (program('puts("x = 1.01");', "rtol = 1e-3"), "cpu.wrong-output", "x = 1.0\n"),
    "nan": (program('puts("nan");', "compare = numeric"), "cpu.nan", None),
    "windows": (program('puts("é"); puts("b");'), None, "\ufeffé\r\nb"),
    "trimmed": (program('puts("1 2 ");'), None, "1 2\n \n"),
    "added_blank": (program('puts(OWN("1 ", "1"));'), "cpu.wrong-output", "1\n"),
    "abort": (program("OWN(abort(), 0);"), "cpu.crashed", None),
    "flood": (program('while (OWN(1, 0)) printf("%9999d", 1);'), "cpu.flood", None),
    "fork": (program("if (OWN(!fork(), 0)) pause();"), "cpu.left-processes", None),
    "memory": (program("while (OWN(1, 0)) malloc(1 << 30);"), "cpu.crashed", None),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    files = {f"{name}.c": source for name, (source, _, _) in CASES.items()}
    files |= {f"{name}.expected": saved for name, (_, _, saved) in CASES.items() if saved}
    ran = run_faulty(tmp_path_factory.mktemp("it's é"), files)
    assert ran.status == 1
    return {case["id"].removesuffix(".c"): case for case in ran.layer("cpu")["cases"]}


@pytest.mark.parametrize("name", CASES)
def test_verdict(results, name):
    code = CASES[name][1]
    assert [finding["code"] for finding in results[name]["findings"]] == ([code] if code else [])


def test_a_failure_shows_the_difference_the_threads_and_the_replay(results):
    [finding] = results["stdout"]["findings"]
    assert (finding["expected"], finding["found"]) == ("good", "bad")
    assert "line 2" in finding["message"]
    assert "stdout.c" in results["stdout"]["replay"]
    assert "4 threads" in results["four_threads"]["findings"][0]["message"]


def test_a_dispute_shows_both_answers_and_calls_neither_expected(results):
    [finding] = results["no_majority"]["findings"]
    assert (finding["expected"], finding["found"]) == (None, None)
    assert finding["detail"].endswith(": b\nthe compiler under test: a")


def test_a_pass_says_what_it_excused(results):
    assert results["maps_decide"]["outcome"] == "unsupported"
    assert any("unstable" in note for note in results["timer"]["notes"])
    assert any("killed by signal" in note for note in results["shaky_reference"]["notes"])
    assert any("outvoted" in note for note in results["outvoted"]["notes"])


def test_a_hang_is_a_timeout_unless_the_program_needs_a_larger_team(tmp_path):
    small_team = "if (omp_get_max_threads() < 4) "
    files = {
        "own.c": program(small_team + "OWN(pause(), 0);"),
        "all.c": program(small_team + "pause();"),
    }
    ran = run_faulty(tmp_path, files, "--timeout", "4", "-j2")
    assert ran.outcomes("cpu") == {"own.c": "timeout", "all.c": "passed"}


def test_arguments_input_and_several_sources(tmp_path):
    body = """int twice(int), typed, stored;
    FILE *file = fopen(argv[2], "r+");
    scanf("%d", &typed), fscanf(file, "%d", &stored), fputs("overwritten", file);
    printf("%s %d %d\\n", argv[1], twice(typed), stored);"""
    files = {
        "main.c": program(body, 'args = "a b" data.in', "sources = part.c"),
        "part.c": "int twice(int x) { return 2 * x; }\n",
        "main.stdin": "21\n",
        "data.in": "7",
        "main.expected": "a b 42 7\n",
    }
    assert run_faulty(tmp_path, files).outcomes("cpu") == {"main.c": "passed"}
    assert (tmp_path / "data.in").read_text() == "7"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (program("", "compare = sortd"), "did you mean 'sorted'"),
        (program("", "compare = exact", "rtol = 1"), "never evaluated"),
        (program("", "threads = 0"), "counts from 1"),
        ("// layers: args = 1\nint helper(void) { return 0; }\n", "no main"),
        (program("void absent(void); absent();"), "'absent' is undefined"),
    ],
)
def test_a_bad_case_is_not_the_compilers_fault(tmp_path, source, words):
    ran = run_faulty(tmp_path, {"bad.c": source})
    assert ran.status == 2
    assert words in ran.out + ran.err


def test_bless_rewrites_only_what_every_build_agrees_on(tmp_path):
    files = {"agreed.c": program('puts("new");'), "split.c": program('puts(OWN("a", "b"));')}
    run_faulty(tmp_path, files | {"agreed.expected": "old\n", "split.expected": "old\n"}, "--bless")
    assert (tmp_path / "agreed.expected").read_text() == "new\n"
    assert (tmp_path / "split.expected").read_text() == "old\n"


def test_only_libomps_wrong_assertion_earns_a_run_a_second_try(tmp_path):
    wrong = "Assertion failure at kmp_tasking.cpp(3248): victim_tid < task_team->tt.tt_nproc."
    other = "Assertion failure at kmp_tasking.cpp(3392): *unfinished_threads >= 0."

    def aborting(when, message):
        return program(f'if (OWN({when}, 0)) {{ fputs("{message}", stderr); abort(); }} puts("1");')

    def once(name):
        return f'fopen("{tmp_path / name}", "wx")'

    files = {
        "once.c": aborting(once("first"), wrong),
        "always.c": aborting(1, wrong),
        "other.c": aborting(once("second"), other),
    }
    ran = run_faulty(tmp_path, files)
    assert (tmp_path / "first").exists()
    assert ran.outcomes("cpu") == {"once.c": "passed", "always.c": "crashed", "other.c": "crashed"}
