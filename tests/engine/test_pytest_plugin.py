import os
import re
import subprocess
import sys

from support import ROOT, write_files, write_script

PROGRAM = "int main(void) {\n  int x;\n#pragma omp parallel private(x)\n  x = 1;\n}\n"


def run_pytest(folder, *arguments, env=None):
    argv = [sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider", *arguments]
    argv += ["-p", "no:hypothesispytest"]  # Its import is most of the time.
    ran = subprocess.run(
        argv, cwd=folder, env={**os.environ, **(env or {})}, capture_output=True, text=True
    )
    results = re.findall(r"(?m)^\S*?::(.+) (PASSED|FAILED|SKIPPED|XFAIL)\b", ran.stdout)
    return ran.returncode, results, ran.stdout


def test_a_user_s_repository_gets_the_verdicts_of_layers_run(project):
    project.set_faults(a="reject")
    project.run("list.txt", "--accept-failures")
    project.set_faults(a="reject", c="drop")
    write_files(project.folder, {"test_own.py": "def test_own():\n    assert True\n"})
    status, results, printed = run_pytest(project.folder, env=project.env)
    assert status == 1
    assert [word for _, word in results] == ["PASSED", "XFAIL", "PASSED", "FAILED", "PASSED"]
    assert "replay: layers run list.txt" in printed


def test_layers_above_a_failure_are_blocked(tmp_path):
    write_files(tmp_path, {"cases/build/x.c": PROGRAM})
    options = ("cases", "--layers-up-to", "ast", "--layers-compiler")
    status, results, _ = run_pytest(tmp_path, *options, "gcc")
    assert (status, results) == (0, [(name, "PASSED") for name in ("parser", "ast")])
    broken = write_script(tmp_path / "broken", "exit 1")
    status, results, _ = run_pytest(tmp_path, *options, f"gcc:{broken}")
    assert (status, [word for _, word in results]) == (1, ["FAILED", "SKIPPED"])


def test_a_project_that_never_asked_for_cases_is_left_alone(tmp_path):
    write_files(tmp_path, {"x.c": PROGRAM, "test_own.py": "def test_own():\n    assert True\n"})
    assert run_pytest(tmp_path)[:2] == (0, [("test_own", "PASSED")])


def test_a_layer_s_package_collects_its_shipped_cases():
    status, results, _ = run_pytest(ROOT, "parser_tests", "-k", "taskyield")
    assert status == 0
    assert results and all("taskyield" in name.lower() for name, _ in results)


def test_a_suite_s_cases_are_collected_wherever_they_lie(project):
    line = "#pragma omp parallel private(%s)\n"
    settings = 'compiler = "echo"\n[[suite]]\ninclude = ["*.txt", "build", "../outside"]\n'
    files = {"build/dist/in.txt": line % "e", "../outside/out.txt": line % "f"}
    write_files(project.folder, files | {"layers.toml": settings})
    project.set_faults(e="reject", f="reject")
    status, results, _ = run_pytest(project.folder, env=project.env)
    assert (status, sorted(word for _, word in results)) == (1, ["FAILED"] * 2 + ["PASSED"] * 4)
    assert len(run_pytest(project.folder, "--ignore=build", env=project.env)[1]) == 5
