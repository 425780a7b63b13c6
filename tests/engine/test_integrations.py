"""CMake, GitHub Actions and shards."""

import json
import os
import re
import subprocess
from xml.etree import ElementTree

import pytest

from layers.toolchains.conda import install_environment
from support import BIN, ROOT, run_layers, write_files

MANY = "".join(f"#pragma omp flush(v{n})\n" for n in range(12))
PROGRAM = "void f(int x) {\n#pragma omp parallel private(x)\n  x = 1;\n}\n"
DRIVER = '#include <unistd.h>\nint main(int n, char **v) { return execvp(v[0] = "%s", v); }\n'
CMAKE_LISTS = """cmake_minimum_required(VERSION 3.19)
project(mine C)
enable_testing()
add_executable(my-gcc driver.c)
find_program(LAYERS_EXECUTABLE layers REQUIRED)
execute_process(COMMAND "${LAYERS_EXECUTABLE}" cmake
  OUTPUT_VARIABLE layers_modules OUTPUT_STRIP_TRAILING_WHITESPACE)
list(APPEND CMAKE_MODULE_PATH "${layers_modules}")
include(Layers)
layers_add_tests(omp KIND gcc TARGET my-gcc PATHS "my cases" UP_TO semantic)
"""


def test_ctest_builds_the_compiler_and_stops_above_the_layer_that_fails(tmp_path):
    def run(*argv):
        env = {**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}"}
        ran = subprocess.run(argv, cwd=tmp_path, env=env, capture_output=True, text=True)
        tests = re.findall(r"Test +#\d+: omp\.(\w+) \.+[* ]*(Not Run|\w+)", ran.stdout)
        return ran.returncode, tests

    files = {"CMakeLists.txt": CMAKE_LISTS, "driver.c": DRIVER % "gcc", "my cases/x.txt": MANY}
    write_files(tmp_path, files)
    assert run("cmake", "-B", "build")[0] == 0
    passed = [(name, "Passed") for name in ("build", "parser")]
    skipped = [(name, "Skipped") for name in ("ast", "semantic")]  # A list has nothing for them.
    assert run("ctest", "--test-dir", "build", "-j4") == (0, [*passed, *skipped])
    assert (tmp_path / "build/omp.ast.xml").exists()
    write_files(tmp_path, {"driver.c": DRIVER % "false"})
    status, tests = run("ctest", "--test-dir", "build", "-R", "semantic")
    assert status != 0
    assert [outcome for _, outcome in tests] == ["Passed", "Failed", "Not Run", "Not Run"]
    assert run("cmake", "--build", "build", "--target", "check-omp")[0] != 0


@pytest.mark.slow
def test_actionlint_accepts_the_workflows():
    prefix = install_environment("actionlint", ["actionlint", "shellcheck"], remedy="try again")
    files = [*ROOT.glob(".github/workflows/*.yml"), ROOT / "docs/examples/github-actions.yml"]
    argv = [prefix / "bin/actionlint", "-shellcheck", prefix / "bin/shellcheck", *files]
    ran = subprocess.run(argv, capture_output=True, text=True)
    assert (ran.returncode, ran.stdout) == (0, "")


def test_shards_merge_into_one_verdict_unless_one_is_missing(project):
    def report(*names, **options):
        return run_layers("report", *names, cwd=project.folder, **options)

    write_files(project.folder, {"list.txt": MANY})
    project.set_faults(**{f"v{n}": "reject" for n in range(3, 9)})
    for n in (1, 2):
        project.run("list.txt", "--shard", f"{n}/2", "--json", f"{n}.json", report=False)
    summary = project.folder / "summary.md"
    env = {"GITHUB_STEP_SUMMARY": str(summary), "GITHUB_WORKSPACE": str(project.folder.parent)}
    merged = report("2.json", "1.json", "--github", "--junit", "all.xml", env=env)
    assert (merged.status, len(merged.outcomes("parser"))) == (1, 12)
    assert [len(group["cases"]) for group in merged.report["groups"]] == [6]
    assert "::error file=project/list.txt,line=4,title=parser.valid-rejected::" in merged.out
    assert "6 passed, 6 failed" in summary.read_text()
    cases = ElementTree.parse(project.folder / "all.xml").findall("*[@name='parser']/testcase")
    assert len(cases) == 12 and sum(float(case.get("time")) for case in cases) > 0
    assert "missing: 2/2" in report("1.json").err
    assert "twice" in report("1.json", "1.json", "2.json").err
    other = json.loads((project.folder / "2.json").read_text())
    other["shard"]["selection"] = "other"
    write_files(project.folder, {"2.json": json.dumps(other)})
    assert report("1.json", "2.json").status == 2


def test_no_shard_passes_where_the_whole_run_has_nothing_to_judge(tmp_path):
    def list_statuses():
        arguments = ("run", ".", "--only", "ast", "--shard")
        return [run_layers(*arguments, f"{n}/2", cwd=tmp_path).status for n in (1, 2)]

    write_files(tmp_path, {"a.c": "int a;\n", "d.c": "int d;\n"})
    assert list_statuses() == [2, 2]
    write_files(tmp_path, {"a.c": PROGRAM})
    assert list_statuses() == [0, 0]
