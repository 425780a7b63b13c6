"""Each verdict on what a real REX wrote comes out as labelled."""

import csv
import shutil
from pathlib import Path

import pytest

from rex_support import RECORDED, configure, copy_with_edit, list_codes, replay
from support import run_layers

with (RECORDED / "verdicts.tsv").open() as table:
    ROWS = list(csv.DictReader(table, delimiter="\t"))
# Running a program costs seconds, so CI takes one for each way of building.
QUICK_RUNS = ("critical_count", "simd_loop", "target_omp_header", "target_reduction")
# Here the fault lies in the body of an outlined function, which lowering may leave to cpu.
IN_BODIES = ("first_lastprivate", "for_reduction")


def find_batch(row):
    runs_long = row["layer"] == "cpu" and "aborts" not in row["why"]
    return row["layer"], runs_long and row["folder"] not in QUICK_RUNS


@pytest.fixture(scope="module")
def judge(tmp_path_factory):
    """One run of the command judges all the rows of a batch."""
    batches = {}

    def judge_row(row):
        if (batch := find_batch(row)) not in batches:
            names = [other["folder"] for other in ROWS if find_batch(other) == batch]
            folder = tmp_path_factory.mktemp("replay")
            batches[batch] = replay(folder, RECORDED, row["layer"], names, openmp="5.1")
        return batches[batch][row["folder"]]

    return judge_row


@pytest.mark.parametrize(
    "row",
    [
        pytest.param(
            row,
            id=f"{row['layer']}-{row['folder']}",
            marks=[pytest.mark.slow] if find_batch(row)[1] else [],
        )
        for row in ROWS
    ],
)
def test_verdict(judge, row):
    case = judge(row)
    if "lacks AVX-512" in row["why"] and row["layer"] == "cpu":
        has_avx512 = "avx512bw" in Path("/proc/cpuinfo").read_text()
        assert case["outcome"] == ("passed" if has_avx512 else "unsupported"), case
    elif row["rex_output"] == "right":
        assert case["outcome"] == "passed", case
    elif "aborts" in row["why"]:
        assert case["outcome"] == "crashed"
        function = row["why"].partition(", ")[2].partition("]")[0]
        assert function in case["findings"][0]["message"]
        assert "signal" not in case["findings"][0]["message"]
    elif row["layer"] == "lowering" and row["folder"] in IN_BODIES:
        assert case["outcome"] in ("passed", "failed")
    else:
        assert case["outcome"] in ("failed", "crashed"), case
        assert not list_codes(case) & {"layers.internal-error", "case.invalid"}


def test_an_error_with_status_0_is_no_pass_in_a_mode_that_seems_to_parse(tmp_path):
    recordings = tmp_path / "recordings"
    shutil.copytree(RECORDED / "parse_only_echo", recordings / "parse_only_echo")
    shutil.copytree(RECORDED / "probe_valid/ast_only", recordings / "probe_valid/parse_only")
    case = replay(tmp_path, recordings, "parser", ["parse_only_echo"])["parse_only_echo"]
    assert "exited with status 0: syntax error" in case["findings"][0]["message"]


def test_the_parser_layer_reads_a_mode_that_builds_nodes(tmp_path):
    case = replay(tmp_path, RECORDED, "parser", ["parallel_for"])["parallel_for"]
    assert (case["outcome"], case["unchecked"]) == ("passed", 0)
    assert case["checked"] >= 2
    faulty = copy_with_edit(
        tmp_path, RECORDED, "parallel_for", "ast_only/r*", "omp for", "omp simd"
    )
    assert replay(tmp_path, faulty, "parser", ["parallel_for"])["parallel_for"]["findings"]


def test_doctor_shows_what_the_probes_found(tmp_path):
    configure(tmp_path, RECORDED)
    ran = run_layers("doctor", "--compiler", "r", cwd=tmp_path, report=False)
    assert ran.status == 0, ran.err
    for answer in ("parse_only echoes", "201511", "c++, no fortran", "legacy", "only by crashing"):
        assert answer in ran.out


def test_a_language_that_it_was_not_built_for_is_unsupported(tmp_path):
    configure(tmp_path, RECORDED)
    (tmp_path / "list.txt").write_text("!$omp parallel\n")
    ran = run_layers("run", "list.txt", "--only", "parser", cwd=tmp_path)
    assert set(ran.outcomes("parser").values()) == {"unsupported"}


@pytest.mark.parametrize("command", ["run --accept-failures", "doctor --compiler r"])
def test_a_rex_without_helpers_gets_one_diagnosis(tmp_path, command):
    configure(tmp_path, RECORDED, helpers=None)
    ran = run_layers(*command.split(), cwd=tmp_path, report=False)
    assert ran.status == 3
    assert (ran.out + ran.err).count('set helpers = "') == 1
    assert not (tmp_path / "known-failures.toml").exists()


@pytest.mark.parametrize("command", ["run", "doctor --compiler r"])
def test_a_rex_that_drops_pragmas_gets_one_diagnosis(tmp_path, command):
    edit = ("probe_valid", "ast_only/rose*", "#pragma omp", "//")
    configure(tmp_path, copy_with_edit(tmp_path, RECORDED, *edit))
    ran = run_layers(*command.split(), cwd=tmp_path, report=False)
    assert ran.status == 3
    assert (ran.out + ran.err).count("drops every OpenMP pragma") == 1


def test_a_pointer_s_length_is_unchecked_if_its_section_s_is_known_only_at_run_time(tmp_path):
    edit = ("target_pointer_short", "*.c", "p[0:1]", "p[0:getchar() == 10 ? 8 : 0]")
    recordings = copy_with_edit(tmp_path, RECORDED, *edit)
    [case] = replay(tmp_path, recordings, "lowering", edit[:1]).values()
    assert any("an unlisted pointer with a length" in note for note in case["notes"])
