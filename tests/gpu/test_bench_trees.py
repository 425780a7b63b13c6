"""The shipped benchmarks, a user's own trees, bundles, and the layer."""

import json
import subprocess
import sys

import pytest

from gpu_bench import LAYER
from gpu_bench.bundles.bundle import BundleOptions
from gpu_bench.bundles.rig import find_rig
from gpu_bench.campaigns.measurement import open_bundle
from gpu_bench.campaigns.store import open_campaign
from gpu_bench.spec import read_bench
from layers.cases import Benchmark
from layers.compilers import open_compiler
from layers.config import Config
from layers.errors import UsageError
from layers.layer import Context
from layers.workspace import open_workspace
from support import BIN

NINE = "b+tree bfs gaussian heartwall hotspot nn pathfinder srad_v1 srad_v2".split()
MAKEFILE = "app: scale.c\n\t$(CC) $(CFLAGS) scale.c -o app\n"
MAKE = "build = \"make 'CC={cc}' 'CFLAGS={offload} {flags}'\"\nexecutable = 'app'\n"
PATCH = """--- a/scale.c
+++ b/scale.c
@@ -1,2 +1,3 @@
 /* A small benchmark. Macros put one fault into one side. */
+#undef QUIET
 #include <stdio.h>
"""


def codes(row):
    return {finding["code"] for finding in row["findings"]} - {"gpu.native-faster"}


@pytest.mark.slow
def test_the_nine_benchmarks_match_their_references(project):
    ran = project.bench()
    rows = {row["name"]: row for row in ran.report["rows"]}
    assert (ran.status, list(rows)) == (0, NINE), ran.out
    for row in rows.values():
        assert {
            "name": "native works",
            "status": "passed",
            "detail": "it matches the reference",
        } in row["checks"]
        assert row["outputs"]["candidate_matches"] and row["kernels"]
    assert rows["pathfinder"]["times"]["source"] == "gpu-total"
    assert "Total time:" in rows["b+tree"]["outputs"]["stripped"]
    assert "-DOUTPUT" in rows["hotspot"]["outputs"]["validation"]


def test_a_makefile_tree_is_built_in_a_copy_and_its_inputs_are_hashed(project):
    replace_input = "build = ['cp other.txt offset.txt', \"make 'CC={cc}' 'CFLAGS={offload}'\"]\n"
    tables = (
        f"[native]\n{MAKE}[candidate]\n{replace_input}executable = 'app'\nfiles = ['offset.txt']"
    )
    files = {"Makefile": MAKEFILE, "offset.txt": "1", "other.txt": "1 "}
    folder = project.add("tree", f"[inputs]\nfiles = ['offset.txt']\n{tables}", top="", files=files)
    row = project.measure("tree")
    assert codes(row) == {"gpu.inputs-differ"}
    assert row["kernels"][0]["name"].startswith("scale.c:")
    assert {file.name for file in folder.iterdir()} == {*files, "scale.c", "bench.toml"}


def test_a_generated_tree_needs_its_validation_patch_too(project):
    tables = "[output]\npatch = 'show.patch'\n[candidate]\ngenerated = 'rex'"
    top = "sources = ['scale.c']\nflags = ['-DQUIET']"
    folder = project.add("lowered", tables, top=top, files={"show.patch": PATCH})
    (folder / "rex").mkdir()
    argv = [BIN / "refc", "--rex-omp-lowering", "-c", "../scale.c"]
    subprocess.run(argv, cwd=folder / "rex", check=True)
    row = project.measure("lowered")
    assert codes(row) == {"gpu.patch-one-sided", "gpu.output-differs"}
    assert "validation-only patch" in row["outputs"]["validation"]


@pytest.mark.slow
def test_bundles_are_small_and_need_only_the_standard_library(project):
    project.add("scale")
    assert project.bench("scale", "--bundle", "host.pyz", report=False).status == 0
    argv = [sys.executable, "-I", "-S", "host.pyz", "--out", "a folder/result.json"]
    subprocess.run(argv, cwd=project.root, env={}, check=True)
    assert open_campaign(project.root / "host.pyz")["plan"]["rows"][0]["name"] == "scale"
    (project.root / "scale").rename(project.root / "gone")
    first, second = (project.run("bench", "--judge", "a folder/result.json") for _ in range(2))
    assert (first.status, first.report) == (0, second.report)
    assert first.report["rows"][0]["outputs"]["candidate_matches"]
    assert (project.root / "host.pyz").stat().st_size < 50e6


def test_both_sides_build_for_a_gpu(project):

    top = "sources = ['scale.c']\nflags = ['-DFACTOR=(1, 2)']"
    bench = read_bench(project.add('a "b" $c', top=top) / "bench.toml", "scale", "cuda")
    with open_workspace() as workspace:
        compiler = open_compiler("refc", Config(project.root), workspace)
        rig = find_rig(compiler, "cuda", arch="sm_90", runs_here=False)
        with open_bundle([bench], rig, BundleOptions(), print) as bundle:
            (row,) = bundle.campaign["plan"]["rows"]
            assert [builds["timed"]["failure"] for builds in row["builds"].values()] == [None, None]
            (image,) = bundle.folder.rglob("*.cubin")
            assert image.read_bytes()[18] == 190  # ELF's machine number for CUDA.
            assert (bundle.folder / "lib" / "liblayers-tracer.so").exists()


def test_without_a_gpu_the_layer_is_unavailable(project):
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    ran = project.run("run", "--only", "gpu", env=hidden)
    assert (ran.status, ran.statuses) == (3, {"gpu": "unavailable"})
    ran = project.run("bench", env=hidden)
    assert ran.status == 3 and "--bundle" in ran.err


def test_the_layer_fails_a_wrong_row(project):
    project.add("wrong", '[candidate]\nflags = ["-DFACTOR=3"]')
    ran = project.run("run", "wrong", "--only", "gpu", "--device", "host")
    assert (ran.status, ran.codes("gpu")) == (1, {"gpu.output-differs"})


def test_a_result_from_elsewhere_must_be_of_this_compiler_and_these_sources(project):

    folder = project.add("scale")
    project.measure("scale", "--out", "result.json")
    result, case = project.root / "result.json", Benchmark("scale", folder / "bench.toml")
    with open_workspace() as workspace:

        def take(choice="refc"):
            compiler = open_compiler(choice, Config(project.root), workspace)
            context = Context(compiler, options={"gpu-result": str(result)})
            LAYER.prepare(context)
            return LAYER.check(case, context), LAYER.report_benchmarks(context)

        with pytest.raises(UsageError, match="host device"):
            take()
        campaign = json.loads(result.read_text())
        campaign["plan"]["device"] = campaign["machine"]["gpu"] = (
            "cuda"  # Only the hashes are under test.
        )
        result.write_text(json.dumps(campaign))
        verdict, report = take()
        assert not verdict.findings and [row.name for row in report.rows] == ["scale"]
        with pytest.raises(UsageError, match="another compiler"):
            take("clang:clang-19")
        with (folder / "scale.c").open("a") as source:
            source.write("\n")
        with pytest.raises(UsageError, match="no row built from these sources"):
            take()
