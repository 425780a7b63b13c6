"""After a rebuild, a verdict stands only if all that it rests on is the same.

A toy compiler and a toy layer make each way to a stale pass cheap to try. Real compilers follow.
"""

import sqlite3
import subprocess
from pathlib import Path

import pytest

from layers import Compiler, GeneratedFiles, NativeCompiler, Tool, invoke, process, registry
from layers.config import CompilerSettings, Config
from layers.layer import Layer, load_layer
from layers.results import Finding, Verdict
from layers.run.plan import Request
from layers.run.scheduler import Scheduler
from layers.workspace import open_workspace
from support import run_layers, write_files, write_script

PROGRAM = "#pragma omp threadprivate(x)\nint main(void) { return 0; }\n"
SUM = """#include <stdio.h>
int main(void) {
  int sum = 0;
#pragma omp parallel for reduction(+: sum)
  for (int i = 0; i < 10; i++) sum += i;
  printf("%d\\n", sum);
}
"""
SINGLE = SUM.replace("parallel for reduction(+: sum)", "parallel\n#pragma omp single")


class Toy(Compiler):
    def translate(self, program):
        with self.workspace.scratch_folder() as folder:
            text = invoke(self.tool, [program.path], folder, 60).out
        return GeneratedFiles({"out.c": text}, "out.c", helpers=program.path.parent / "helpers")

    def write_into(self, program, folder):
        (folder / "out").write_text(self.translate(program).files["out.c"])

    def default_openmp(self):
        return (Path(self.tool.argv[0]).parent / "version").read_text()


class NativeToy(Toy):
    @property
    def native(self):
        return NativeCompiler(self.tool, "libgomp")


class ToyLayer(Layer):
    name = "lowering"
    shipped_cases = Path(__file__).with_name("cases")

    def __init__(self, log):
        self.log = log
        self.read = translate

    def check(self, case, context):
        with self.log.open("a") as log:
            print(case.id, file=log)
        is_wrong = "wrong" in self.read(case, context)
        return Verdict((Finding("toy.wrong", "wrong"),) if is_wrong else (), checked=1)


def translate(case, context):
    return context.compiler.translate(case).files["out.c"]


def run_directly(case, context):
    with context.workspace.scratch_folder() as folder:
        (folder / "input").write_text("an input that only this run had\n")
        argv = [*context.compiler.tool.argv, "input", folder / "written"]
        process.run(argv, cwd=folder, timeout=60)
        return (folder / "written").read_text()


def write_into_folder(case, context):
    with context.workspace.scratch_folder() as folder:
        context.compiler.write_into(case, folder)
        return (folder / "out").read_text()


def share_a_stage(case, context):
    return context.workspace.once(("stage",), lambda: translate(case, context))


def build_and_run(case, context):
    with context.workspace.scratch_folder() as folder:
        invoke(context.compiler.tool, ["-o", "program"], folder, 60)
        env = {"LD_LIBRARY_PATH": f"{case.path.parent}/first:{case.path.parent}/second"}
        return process.run(["./program"], cwd=folder, env=env, timeout=60).out


class Bench:
    def __init__(self, folder, layer):
        self.folder, self.layer, self.adapter = folder, layer, Toy
        self.builds = 0
        self.write({"x.c": PROGRAM, "version": "5.2", "helpers/helper.h": ""})
        self.rebuild()

    def write(self, files):
        write_files(self.folder, files)

    def rebuild(self, body="echo right"):
        self.builds += 1
        write_script(self.folder / "cc", f"# build {self.builds}\n{body}")

    def run(self, **options):
        self.layer.log.write_text("")
        command = (str(self.folder / "cc"),)
        settings = CompilerSettings("toy", command, (f"-I{self.folder}/include",), files=command)
        settings = settings if self.layer.read is translate else CompilerSettings("toy", command)
        request = Request(paths=(self.folder,), layers=("lowering",), jobs=1, **options)
        with open_workspace() as workspace:
            compiler = self.adapter(settings, workspace)
            [layer] = Scheduler(request, Config(self.folder), compiler).run().layers
        judged = self.layer.log.read_text().split()
        assert all((case.id in judged) != (case.cached or case.reused) for case in layer.cases)
        case = layer.cases[-1]
        return "cached" if case.cached else "reused" if case.reused else case.outcome.value

    def warm(self):
        assert self.run() == "passed"
        self.rebuild((self.folder / "cc").read_text().split("\n", 3)[3])
        assert self.run() == "reused"
        assert not self.layer.log.read_text()


@pytest.fixture
def bench(tmp_path, monkeypatch):
    layer = ToyLayer(tmp_path / "judged.log")
    real = registry.load_object
    toys = {"lowering_tests:LAYER": layer}
    monkeypatch.setattr(registry, "load_object", lambda name: toys.get(name) or real(name))
    monkeypatch.setenv("LAYERS_CACHE_DIR", str(tmp_path / "cache"))
    load_layer.cache_clear()
    yield Bench(tmp_path / "project", layer)
    load_layer.cache_clear()


@pytest.mark.parametrize("read", [translate, run_directly, write_into_folder, share_a_stage])
def test_a_changed_output_is_judged_however_the_layer_reached_it(bench, read):
    bench.layer.read = read
    bench.write({"a.c": PROGRAM})  # It computes the shared stage first.
    bench.rebuild("cp $1 $2; echo at 0x7f0000000$$ >&2" if read is run_directly else "echo right")
    bench.warm()
    bench.rebuild("echo wrong > $2" if read is run_directly else "echo wrong")
    assert (bench.run(), bench.run()) == ("failed", "failed")


def test_a_reused_verdict_is_then_cached_for_the_new_build(bench):
    bench.warm()
    assert bench.run() == "cached"
    bench.rebuild()
    assert bench.run(use_cache=False) == "passed"


@pytest.mark.parametrize(("ending", "outcome"), [("exit 1", "failed"), ("kill -11 $$", "crashed")])
def test_the_same_output_with_another_ending_is_judged(bench, ending, outcome):
    bench.warm()
    bench.rebuild(f"echo right; {ending}")
    assert bench.run() == outcome


def test_all_else_that_the_verdict_rests_on_counts(bench):
    bench.rebuild("echo '#include <extra.h>'")
    bench.warm()
    changes = [
        {"x.expected": "0"},
        {"x.c": f"{PROGRAM}\n"},
        {"helpers/helper.h": "int changed;"},
        {"helpers/new.cu": ""},
        {"include/extra.h": "#include <deeper.h>"},
        {"include/deeper.h": ""},
        {"version": "5.1"},
    ]
    for files in changes:
        bench.write(files)
        bench.rebuild("echo '#include <extra.h>'")
        assert bench.run() == "passed", files


def test_the_compiler_s_own_sources_among_its_helpers_do_not_count(bench):
    bench.warm()
    bench.write({"helpers/lowering.hh": '#include "sage3basic.h"\n'})
    bench.rebuild()
    assert bench.run() == "reused"


def test_a_layer_that_reaches_the_compiler_unseen_is_never_reused(bench):
    bench.layer.read = lambda case, context: subprocess.getoutput(context.compiler.tool.argv[0])
    assert (bench.run(), bench.run()) == ("passed", "passed")


def test_another_driver_that_the_adapter_names_is_the_compiler_too(bench):
    class Family(Toy):
        @property
        def native(self):
            return NativeCompiler(Tool((str(bench.folder / "cc++"),)), "libgomp")

    def read(case, context):
        translate(case, context)
        return process.run(context.compiler.native.tool.argv, timeout=60).out

    bench.write({"back_end": "right"})
    write_script(bench.folder / "cc++", f"cat {bench.folder}/back_end")
    bench.adapter, bench.layer.read = Family, read
    bench.warm()
    bench.write({"back_end": "wrong"})
    assert bench.run() == "failed"


def test_a_library_that_the_same_executable_loads_counts(bench):
    def build_library(folder, word):
        (bench.folder / folder).mkdir(exist_ok=True)
        argv = ["gcc", "-shared", "-fPIC", "-xc", "-", "-o", bench.folder / folder / "libsay.so"]
        subprocess.run(argv, input=f'char *say(void) {{ return "{word}"; }}'.encode(), check=True)

    build_library("second", "right")
    bench.write({"main": "char *say(void); int puts(char *); int main() { puts(say()); }"})
    bench.adapter, bench.layer.read = NativeToy, build_and_run
    bench.rebuild(f'gcc -w -xc {bench.folder}/main -L{bench.folder}/second -lsay "$@"')
    bench.warm()
    build_library("second", "wrong")
    assert bench.run() == "failed"
    build_library("second", "right")
    assert bench.run() == "reused"
    build_library("first", "wrong")
    assert bench.run() == "failed"


def test_a_trace_that_is_lost_or_of_another_verdict_is_not_used(bench, tmp_path):
    bench.warm()
    [store] = (tmp_path / "cache").glob("*.sqlite")
    with sqlite3.connect(store) as database:
        assert database.execute("DELETE FROM rows WHERE length(name) = 37").rowcount
    bench.rebuild()
    assert bench.run() == "passed"


def test_what_a_layer_keeps_outlives_a_rebuild_and_not_an_edit(bench):
    answers = bench.folder.parent / "answers.log"

    def ask_reference():
        with answers.open("a") as log:
            log.write("x")

    def read(case, context):
        context.keep(("reference",), ask_reference)
        return translate(case, context)

    bench.layer.read = read
    for body, files, count in (("1", {}, 1), ("2", {}, 1), ("3", {"x.c": f"{PROGRAM}\n"}, 2)):
        bench.rebuild(f"echo {body}")
        bench.write(files)
        assert (bench.run(), len(answers.read_text())) == ("passed", count)


def test_failures_run_first_then_changed_cases_then_the_slowest(bench):
    def rebuild(changed, wrong):
        slow = "[[ $* != */slow.c ]] || sleep 2"
        bench.rebuild(
            f"{slow}\n[[ $* != */{changed} ]] || echo new\n[[ $* != */{wrong} ]] || echo wrong"
        )

    bench.write(dict.fromkeys(["changed.c", "slow.c", "wrong.c"], PROGRAM))
    rebuild("none", "none")
    bench.run()
    rebuild("changed.c", "wrong.c")
    bench.run()
    bench.rebuild()
    bench.run(use_cache=False)
    assert bench.layer.log.read_text().split() == ["wrong.c", "changed.c", "slow.c", "x.c"]


def test_only_the_directives_whose_answer_changed_are_judged(project):
    project.run("list.txt")
    project.set_faults(b="drop")
    cases = project.run("list.txt").layer("parser")["cases"]
    assert project.asked.count("b") == 1
    assert [(c["outcome"], c["reused"], c["output_changed"]) for c in cases[:2]] == [
        ("passed", True, False),
        ("failed", False, True),
    ]


def test_a_change_behind_a_linked_folder_of_the_compiler_s_files_is_seen(tmp_path):
    settings = '[compilers.mine]\nkind = "gcc"\ncommand = "./wrapper"\nfiles = ["build"]\n'
    write_files(tmp_path, {"x.c": SUM, "far/mode": "gcc", "layers.toml": settings})
    (tmp_path / "build").mkdir()
    (tmp_path / "build/lib").symlink_to(tmp_path / "far")
    (tmp_path / "far/back").symlink_to(tmp_path / "build")
    write_script(tmp_path / "wrapper", f'exec $(cat "{tmp_path}/build/lib/mode") "$@"')
    arguments = ("run", "x.c", "--compiler", "mine", "--only", "parser")
    assert run_layers(*arguments, cwd=tmp_path).status == 0
    write_files(tmp_path, {"far/mode": "false"})
    assert run_layers(*arguments, cwd=tmp_path).status != 0


def run_cpu(folder, compiler):
    ran = run_layers("run", ".", "--only", "cpu", "--compiler", compiler, cwd=folder)
    cases = ran.layer("cpu")["cases"]
    return ran, {c["id"]: "reused" if c["reused"] else c["outcome"] for c in cases}


@pytest.mark.slow
def test_a_rebuild_that_changes_one_construct_judges_its_cases_and_shows_the_diff(tmp_path):
    write_files(tmp_path, {"sum.c": SUM, "single.c": SINGLE})
    compiler = "rex:" + str(write_script(tmp_path / "rex", 'exec refc "$@"'))
    assert run_cpu(tmp_path, compiler)[1] == {"single.c": "passed", "sum.c": "passed"}
    fault = "grep -qs __kmpc_single rose_*.c && sed -i 's/i < 10/i < 9/' rose_*.c; true"
    write_script(tmp_path / "rex", f'refc "$@" || exit\n{fault}')
    ran, outcomes = run_cpu(tmp_path, compiler)
    assert outcomes == {"single.c": "failed", "sum.c": "reused"}
    assert "output changed in 1 case: single.c" in ran.out
    shown = run_layers("diff", ".", "--compiler", compiler, cwd=tmp_path)
    [change] = shown.report["changes"]
    assert (change["case"], change["file"]) == ("single.c", "rose_single.c")
    assert [line[0] for line in change["diff"].split("\n") if "i < 9" in line] == ["+"]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["gcc", "clang"])
def test_an_executable_that_is_the_same_is_not_run_and_another_is(tmp_path, kind):
    from layers.toolchains.llvm import find_llvm

    clang = find_llvm("llvm-19").clang
    exports = "".join(f"export {name}='{value}'\n" for name, value in clang.env.items())
    command = "gcc" if kind == "gcc" else f"{exports}{clang.argv[0]}"
    write_files(
        tmp_path,
        {"sum.c": "#ifndef BOUND\n#define BOUND 10\n#endif\n" + SUM.replace("i < 10", "i < BOUND")},
    )
    script = write_script(tmp_path / "cc", f'{command} "$@"')
    compiler = f"{kind}:{script}"
    assert [run_cpu(tmp_path, compiler)[1]["sum.c"] for _ in range(2)] == ["passed", "reused"]
    write_script(tmp_path / "cc", f'{command} -DBOUND=9 "$@"')
    assert run_cpu(tmp_path, compiler)[1] == {"sum.c": "failed"}
    assert "+++ after/program" in run_layers("diff", ".", "--compiler", compiler, cwd=tmp_path).out
