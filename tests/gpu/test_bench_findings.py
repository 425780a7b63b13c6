"""Each class of finding, from a real faulty build or benchmark on the host device."""

import re
import shlex

from layers.toolchains.llvm import find_llvm
from support import write_script

REWRITE_HOST_FILE = (
    'refc "$@" || exit\nfor f in rose_*.c; do [ -e "$f" ] && sed -i {} "$f"; done\ntrue'
)


def faults(row):
    """A sound row may still be a native win."""
    return {(f["class"], f["code"]) for f in row["findings"] if f["class"] != "performance"}


def rewriting_compiler(project, *expressions):
    options = " ".join(f"-e {shlex.quote(expression)}" for expression in expressions)
    return f"rex:{write_script(project.root / 'faulty', REWRITE_HOST_FILE.format(options))}"


def test_a_sound_row_has_no_finding_and_says_why_it_won(project):
    project.add("it's söund", '[native]\nflags = ["-DTIMED_MS=100"]', files={"offset.txt": "1"})
    row = project.measure("it's söund", samples=5)
    assert (row["verdict"], row["findings"]) == ("candidate-win", [])
    assert "comes from host code" in " ".join(row["explanation"])
    assert [c["name"] for c in row["checks"] if c["status"] != "passed"] == ["baseline"]
    assert row["outputs"]["stripped"][0].startswith("total time")
    assert min(row["times"]["native"]["samples"]) > 0.1 and row["times"]["ratio"]["high"] < 1
    assert row["kernels"][0]["candidate_grid"] == "2 x 1"


def test_a_slower_candidate_gets_more_samples_and_fails_nothing(project):
    project.add("slow", '[candidate]\nflags = ["-DTIMED_MS=100"]')
    ran = project.run("bench", "slow", "--device", "host", "--samples", 3)
    (row,) = ran.report["rows"]
    assert (ran.status, row["verdict"], ran.report["gpu_result"]) == (0, "native-win", False)
    assert [finding["class"] for finding in row["findings"]] == ["performance"]
    assert len(row["times"]["native"]["samples"]) > 3
    assert "no GPU result" in ran.out


def test_a_fault_withholds_its_own_row(project):
    seeded = {
        ("wrong-output", "gpu.output-differs"): '[candidate]\nflags = ["-DFACTOR=3"]',
        ("integration", "gpu.candidate-run-failed"): '[candidate]\nflags = ["-DCRASH"]',
        ("integration", "gpu.candidate-build-failed"): '[candidate]\nflags = ["-DTEAMS=("]',
        ("fairness", "gpu.teams-changed"): '[candidate]\nflags = ["-DTEAMS=1"]',
        ("fairness", "gpu.native-unoptimised"): '[native]\nflags = ["-O0"]',
        ("measurement", "gpu.time-refused"): '[native]\nflags = ["-DTIME_SCALE=1e6"]',
        ("measurement", "gpu.nothing-compared"): "[output]\nignore = ['^total', '^v']",
    }
    for (_, code), tables in seeded.items():
        project.add(code, tables)
    ran = project.bench(".")
    found = {row["name"]: (row["verdict"], faults(row)) for row in ran.report["rows"]}
    assert found == {fault[1]: ("withheld", {fault}) for fault in seeded}
    assert ran.status == 1


def test_sides_that_agree_on_a_wrong_answer_fail_the_reference(project):
    reference = {"right.py": "print('v[99] = 197.000')"}
    project.add("wrong", "[output]\nignore = ['^total']\nreference = 'right.py'", files=reference)
    row = project.measure("wrong")
    assert faults(row) == {("wrong-output", "gpu.native-wrong")}
    assert (row["outputs"]["native_works"], row["outputs"]["candidate_matches"]) == (False, True)


def test_a_fault_that_only_the_output_build_shows_is_found(project):
    tables = '[output]\nflags = ["-UQUIET"]\n[candidate]\nflags = ["-DFACTOR=3"]'
    project.add("quiet", tables, top='sources = ["scale.c"]\nflags = ["-DQUIET"]')
    row = project.measure("quiet")
    assert faults(row) == {("wrong-output", "gpu.output-differs")}
    assert "-UQUIET" in row["outputs"]["validation"]
    assert "297.000" in row["findings"][0]["evidence"]


def test_cycles_are_never_read_as_time(project):
    timing = "[timing]\nsource = 'line'\npattern = 'total time: (\\S+) s'\nunit = 'cycles'\n"
    project.add("cycles", timing=timing)
    row = project.measure("cycles")
    assert faults(row) == {("measurement", "gpu.cycles")}
    assert row["times"]["source"] == "gpu-total"


def test_a_wall_clock_gap_that_the_device_does_not_show_is_no_win(project):
    tables = "[output]\nignore = ['^total']\n[native]\nflags = ['-DUNTIMED_MS=200']"
    project.add("wall", tables, timing="[timing]\nsource = 'wall'\n")
    row = project.measure("wall", samples=5)
    assert faults(row) == {("measurement", "gpu.wall-gap-erased")}
    assert "proxy" in row["times"]["label"]


def test_initialisation_after_the_timer_starts_is_lifecycle(project):
    project.add("late")
    move = ("s/rex_offload_init();//", "s/double start = now();/& rex_offload_init();/")
    row = project.measure("late", "--compiler", rewriting_compiler(project, *move))
    assert faults(row) == {("lifecycle", "gpu.candidate-init-timed")}


def test_a_nested_thread_count_is_held_to_the_source(project):
    source = project.add("nested") / "scale.c"
    parts = ("target map(tofrom : v)", "teams", "distribute parallel for num_threads(8)")
    split = "\n#pragma omp ".join(parts)
    source.write_text(re.sub(r"target teams .*", split, source.read_text()))
    narrow = r"s/\(_threads_per_block_ =\)[^;]*/\1 4/"
    row = project.measure("nested", "--compiler", rewriting_compiler(project, narrow))
    assert faults(row) == {("fairness", "gpu.threads-changed")}
    assert "came to 8" in row["findings"][0]["message"]


def test_a_fixed_cost_at_exit_is_lifecycle(project):
    project.add("teardown")
    linger = "$a __attribute__((destructor)) static void linger(void) { usleep(250000); }"
    row = project.measure("teardown", "--compiler", rewriting_compiler(project, linger), samples=2)
    assert faults(row) == {("lifecycle", "gpu.exit-cost")}


def test_a_runtime_that_the_program_brings_itself_is_a_mismatch(project):
    other = project.root / "lib"
    other.mkdir()
    library = find_llvm().find_library("libomp.so").resolve()
    (other / library.name).write_bytes(library.read_bytes() + b"rebuilt")
    project.add("own", f'[candidate]\nflags = ["-Wl,--disable-new-dtags,-rpath,{other}"]')
    row = project.measure("own")
    assert faults(row) == {("runtime-mismatch", "gpu.runtime-differs")}
    assert str(other) in row["findings"][0]["evidence"]


def test_a_baseline_drifts_without_failing_and_is_renewed_only_by_agreement(project):
    old = "total time: 1.5 s\r\nv[99] = 1.000\r\n"
    folder = project.add(
        "saved", "[output]\nbaseline = 'scale.baseline'", files={"scale.baseline": old}
    )
    row = project.measure("saved", "--out", "first.json")
    assert faults(row) == {("baseline-drift", "gpu.baseline-drift")}
    assert row["verdict"] != "withheld" and row["outputs"]["native_matches_baseline"] is False

    ran = project.run("bench", "--judge", "first.json", "--bless")
    renewed = (folder / "scale.baseline").read_text()
    assert "v[99] = 198.000" in renewed and not faults(ran.report["rows"][0])

    project.add("saved", "[output]\nbaseline = 'scale.baseline'\n[native]\nflags = ['-DFACTOR=3']")
    row = project.measure("saved", "--bless")
    assert (folder / "scale.baseline").read_text() == renewed
    assert faults(row) == {("wrong-output", "gpu.output-differs")}
    outputs = row["outputs"]
    assert (outputs["native_matches_baseline"], outputs["candidate_matches_baseline"]) == (
        False,
        True,
    )
