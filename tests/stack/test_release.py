import json

import pytest

from layers.registry import LAYER_NAMES
from support import run_layers, write_files

PROGRAM = """#include <stdio.h>
int main(void) {
  long a[100], sum = 0;
#pragma omp target teams distribute parallel for map(from : a) num_teams(1) num_threads(2)
  for (int i = 0; i < 100; i++) a[i] = 3 * i;
  for (int i = 0; i < 100; i++) sum += a[i];
  printf("%ld\\n", sum);
}
"""
FILES = {
    "cases/x.c": PROGRAM,
    "bench/x.c": PROGRAM.replace("  printf(", '  puts("took 1 us");\n  printf('),
    "bench/bench.toml": (
        'sources = ["x.c"]\n[timing]\nsource = "line"\npattern = "took (.)"\nunit = "us"\n'
    ),
    "layers.toml": "timeout = 100\n",
}


@pytest.fixture
def release(tmp_path):
    write_files(tmp_path, FILES)
    env = {"CUDA_VISIBLE_DEVICES": ""}
    return lambda *arguments: run_layers("release", *arguments, cwd=tmp_path, env=env)


def test_without_a_gpu_a_release_is_recorded_and_does_not_pass(tmp_path, release):
    assert run_layers("run", "cases", "--only", "parser", cwd=tmp_path).status == 0
    ran = release("cases", "--out", "out")
    assert ran.status == 3
    assert list(ran.statuses.values()) == [*["passed"] * 5, "unavailable"]
    assert not ran.layer("parser")["cases"][0]["cached"]
    kept = {path.name: path.read_text() for path in (tmp_path / "out").iterdir()}
    assert kept["used-layers.toml"] == FILES["layers.toml"]
    assert "The gpu layer could not run" in kept["report.html"]
    assert 'errors="1"' in kept["junit.xml"]
    versions = json.loads(kept["versions.json"])["versions"]
    assert versions["compiler files"].startswith("sha256 ")
    assert "clang version" in versions["LLVM"]
    assert "pycparser 3." in versions["Python"]
    assert release("cases", "--out", "out").status == 2
    assert (tmp_path / "out/report.json").read_text() == kept["report.json"]


def test_a_result_from_elsewhere_completes_a_release(tmp_path, release):
    options = ("--device", "host", "--samples", "2", "--max-samples", "2", "--out", "result.json")
    assert run_layers("bench", "bench", *options, cwd=tmp_path).status == 0
    campaign = json.loads((tmp_path / "result.json").read_text())
    campaign["machine"]["gpu"] = campaign["plan"]["device"] = "cuda"  # It stands in for a GPU's.
    write_files(tmp_path, {"result.json": json.dumps(campaign)})
    ran = release(".", "--gpu-result", "result.json", "--out", "out")
    assert ran.statuses == dict.fromkeys(LAYER_NAMES, "passed"), ran.out
    assert ran.status == 0
    assert [row["name"] for row in ran.report["benchmarks"]["rows"]] == ["bench"]
    assert 'class="card"' in (tmp_path / "out/report.html").read_text()

    last = json.loads((tmp_path / "out/report.json").read_text())["benchmarks"]
    last["rows"].append({**last["rows"][0], "name": "dropped"})
    write_files(tmp_path, {"last.json": json.dumps(last)})
    ran = release(".", "--gpu-result", "out/campaign.json", "--against", "last.json", "--out", "b")
    assert (ran.status, ran.codes("gpu")) == (1, {"gpu.row-missing"})
    assert ran.outcomes("gpu")["bench, since the last release"] == "passed"
    assert "dropped" in ran.out and (tmp_path / "b/comparison.html").exists()


def test_a_release_skips_no_layer(tmp_path, release):
    write_files(tmp_path, {"cases/x.c": PROGRAM.replace("int main(", "void library(")})
    ran = release("cases")
    assert (ran.status, ran.statuses["cpu"]) == (1, "failed")
    assert "a release skips none" in ran.out
