"""Target cases through a bundle. The host device stands in for the GPU that CI lacks."""

import json
import subprocess
import sys

import pytest

from support import run_layers, write_files

SOURCE = """#include <stdio.h>
int main(int argc, char **argv) {
  int value = 0;
  if (fscanf(fopen(argv[1], "r"), "%d", &value) != 1) return 1;
#pragma omp target map(tofrom: value)
  value *= 2;
  printf("%d\\n", value);
  return 0;
}
// layers: args = in.dat
"""
FILES = {"twice.c": SOURCE, "twice.expected": "42\n", "in.dat": "21\n"}


def judge(folder):
    return run_layers("run", "twice.c", "--only", "cpu", "--judge", "runs.json", cwd=folder)


@pytest.mark.slow  # It packs the OpenMP runtime.
def test_a_bundle_runs_elsewhere_and_only_its_own_result_is_judged(tmp_path):
    write_files(tmp_path, FILES)
    options = ("--device", "host", "--out", "cases.pyz")
    assert run_layers("bundle", "twice.c", *options, cwd=tmp_path, report=False).status == 0
    node = [sys.executable, "-I", "-S", "cases.pyz", "--out", "runs.json"]
    subprocess.run(node, cwd=tmp_path, env={}, check=True)
    assert judge(tmp_path).outcomes("cpu") == {"twice.c": "passed"}

    recorded = json.loads((tmp_path / "runs.json").read_text())
    recorded["cases"][0]["runs"][1]["stdout"] = "NDEK"  # 41
    (tmp_path / "runs.json").write_text(json.dumps(recorded))
    assert judge(tmp_path).codes("cpu") == {"cpu.wrong-output"}

    write_files(tmp_path, {"in.dat": "20\n"})
    stale = judge(tmp_path)
    assert stale.status == 2
    assert "has changed since the bundle was made" in stale.out


@pytest.mark.parametrize("text", ["", "{}", '{"kind":"run","version":1,"device":"","cases":[]}'])
def test_another_file_is_refused_as_a_result(tmp_path, text):
    write_files(tmp_path, FILES | {"runs.json": text})
    ran = judge(tmp_path)
    assert ran.status == 2
    assert "runs.json" in ran.err


def test_without_a_gpu_the_layer_is_unavailable(tmp_path):
    write_files(tmp_path, FILES)
    options = ("--only", "cpu", "--device", "cuda")
    ran = run_layers("run", "twice.c", *options, cwd=tmp_path, env={"CUDA_VISIBLE_DEVICES": ""})
    assert ran.status == 3
    assert "layers bundle" in ran.layer("cpu")["reason"]
