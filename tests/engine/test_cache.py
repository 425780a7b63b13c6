"""A stale pass is the worst fault, so each thing that a verdict depends on is changed here."""

import os
import shutil
import subprocess
import sys

import pytest

from support import ROOT, run_layers, write_files, write_script

PROGRAM = """#include "local.h"
#include <far.h>
#if __has_include("optional.h")
#include "optional.h"
#endif
int main(void) {
  int x = 0;
#pragma omp parallel private(x) num_threads(THREADS)
  x = 1;
  return 0;
}
"""
# A driver that never changes: its library decides whether it works.
DRIVER = """#include <unistd.h>
int is_broken(void);
int main(int argc, char **argv) { return is_broken() || execvp(argv[0] = "gcc", argv); }
"""


class Tree:
    def __init__(self, folder):
        self.folder = folder
        self.env = {"LAYERS_CACHE_DIR": str(folder / ".cache")}
        self.arguments = ["x.c", "--compiler", "gcc", "--only", "parser", "-Ifirst", "-Isecond"]
        files = {"x.c": PROGRAM, "local.h": '#include "nested.h"\n', "nested.h": "\n"}
        self.write(files | {"second/far.h": "#define THREADS 2\n", "first/other.h": "\n"})

    def write(self, files):
        write_files(self.folder, files)

    def run(self, *more):
        ran = run_layers("run", *self.arguments, *more, cwd=self.folder, env=self.env)
        [case] = ran.report["layers"][-1]["cases"]
        return "cached" if case["cached"] else case["outcome"]

    def warm(self):
        assert (self.run(), self.run()) == ("passed", "cached")

    def configure(self, settings):
        self.write({"layers.toml": f'[compilers.mine]\nkind = "gcc"\n{settings}\n'})
        self.arguments[2] = "mine"

    def build(self, source, *flags):
        argv = ["gcc", "-x", "c", "-", *flags]
        subprocess.run(argv, input=source, text=True, cwd=self.folder, check=True)


@pytest.fixture
def tree(tmp_path):
    return Tree(tmp_path)


def test_each_file_that_a_case_reads_or_would_read_invalidates_it(tree):
    tree.warm()
    changes = {
        "x.c": PROGRAM + "\n",
        "x.expected": "",
        "x.ast": "",
        "x.stdin": "",
        "referenceResults/rose_x.c.output": "",
        "nested.h": "/**/\n",
        "second/far.h": "#define THREADS 3\n",
        "first/far.h": "#define THREADS 3\n",
        "optional.h": "",
    }
    for name, text in changes.items():
        tree.write({name: text})
        assert tree.run() == "passed", name
    assert tree.run() == "cached"


def test_content_counts_and_not_size_or_time(tree):
    tree.warm()
    header = tree.folder / "second/far.h"
    before = header.stat()
    header.touch()
    assert tree.run() == "cached"
    header.write_text("#define THREADS )\n")
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert tree.run() == "failed"


def test_flags_and_the_environment_invalidate(tree):
    tree.warm()
    assert tree.run("-DX") == "passed"
    assert tree.run("-DX") == "cached"
    assert tree.run("-DX", "--no-cache") == "passed"
    tree.env["OMP_NUM_THREADS"] = "3"
    assert tree.run("-DX") == "passed"


def test_a_link_among_a_compiler_s_files_counts_by_where_it_leads(tree):
    tree.write({"build/a/mode": "exit 1", "build/b/mode": "true"})
    link = tree.folder / "build/used"
    link.symlink_to("b")
    write_script(tree.folder / "cc", f'. {link}/mode\nexec gcc "$@"')
    tree.configure('command = "./cc"\nfiles = ["build"]')
    tree.warm()
    link.unlink()
    link.symlink_to("a")
    assert tree.run() == "failed"


def test_a_compiler_rebuilt_at_the_same_path_invalidates(tree):
    tree.build(DRIVER + "int is_broken(void) { return 0; }", "-o", "driver")
    tree.configure('command = "./driver"\nfiles = ["driver"]')
    tree.warm()
    tree.build(DRIVER + "int is_broken(void) { return 1; }", "-o", "driver")
    assert tree.run() == "failed"


def test_a_changed_library_behind_an_unchanged_driver_invalidates(tree):
    library = ("-shared", "-fPIC", "-o", "libpass.so")
    tree.build("int is_broken(void) { return 0; }", *library)
    tree.build(DRIVER, "-o", "driver", "-L.", "-lpass", "-Wl,-rpath,$ORIGIN")
    tree.configure('command = "./driver"\nfiles = ["driver"]')
    tree.warm()
    tree.build("int is_broken(void) { return 1; }", *library)
    assert tree.run() == "failed"


def test_a_wrapper_script_is_cached_only_when_its_files_are_listed(tree):
    tree.write({"rules/mode": "gcc\n"})
    write_script(tree.folder / "wrapper", f'exec $(cat "{tree.folder}/rules/mode") "$@"')
    tree.configure('command = "./wrapper"')
    assert (tree.run(), tree.run()) == ("passed", "passed")
    tree.configure('command = "./wrapper"\nfiles = ["rules"]')
    tree.warm()
    tree.write({"rules/mode": "false\n"})
    assert tree.run() == "failed"


def test_a_script_behind_its_interpreter_s_options_is_not_cached(tree):
    script = write_script(tree.folder / "wrapper", 'exec gcc "$@"')
    tree.configure(f'command = ["bash", "-e", "{script}"]')
    assert (tree.run(), tree.run()) == ("passed", "passed")


def test_the_toolchain_invalidates(tree):
    compiler = write_script(tree.folder / "cc", 'exec gcc "$@"')
    tree.env["CC"] = str(compiler)
    tree.warm()
    write_script(compiler, 'exec gcc -O1 "$@"')
    assert tree.run() == "passed"


def test_the_code_of_the_checks_invalidates(tree):
    copy = tree.folder / ".code"
    for package in ("layers", "parser_tests"):
        shutil.copytree(ROOT / package, copy / package)
    tree.env["PYTHONPATH"] = os.pathsep.join([str(copy), *sys.path])
    tree.warm()
    for module in ("parser_tests/checks.py", "layers/openmp/directives.py"):
        with (copy / module).open("a") as code:
            code.write("\n")
        assert tree.run() == "passed", module


def test_a_case_edited_while_it_runs_is_not_cached(tree):
    edit = f"[ -e {tree.folder}/.done ] || (cd {tree.folder}; touch .done; echo >> x.c)"
    write_script(tree.folder / "wrapper", f'gcc "$@" || exit\n[[ $* != *x.c* ]] || {edit}')
    tree.configure('command = "./wrapper"\nfiles = ["wrapper"]')
    assert tree.run() == "passed"
    tree.write({"x.c": PROGRAM})
    assert tree.run() == "passed"


def test_a_new_failure_is_never_taken_from_the_cache(project):
    project.set_faults(b="reject")
    project.run("list.txt")
    assert project.run("list.txt").status == 1
    assert project.asked == ["b"]


def test_an_edited_directive_runs_again_and_its_neighbours_do_not(project):
    project.run("list.txt")
    text = (project.folder / "list.txt").read_text()
    write_files(project.folder, {"list.txt": f"{text}PASS: #pragma omp parallel shared(d)\n"})
    assert project.run("list.txt").status == 1
    assert project.asked == ["d"]
