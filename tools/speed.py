"""Measure the inner loop beside the compiler itself, LLVM's lit and the first release.

    .venv/bin/python tools/speed.py [--programs N] [WORK…]

It prints the table of docs/speed.md, and exits 1 if a target is missed. Without WORK it measures
all but `front` and `scaling`. Both sides of a row get two jobs.
"""

from __future__ import annotations

import compileall
import itertools
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import click
import msgspec

from layers import registry
from layers.cases import SIDECAR_LAYERS, Program
from layers.config import CONFIG_FILE, load_config
from layers.results import RunResult
from layers.run.plan import Request, plan_cases
from layers.toolchains import managed_folder
from layers.toolchains.debian import unpack_packages
from layers.toolchains.installers import install_llvm
from layers.toolchains.llvm import managed_prefix

JOBS = 2
LLVM = 19
RELEASE = "b285e52"
ROOT = Path(__file__).resolve().parents[1]

_LIT_CONFIG = """import os, lit.formats
config.name, config.suffixes, config.test_format = "speed", [".c"], lit.formats.ShTest()
config.environment.update(os.environ)
"""
_LIT_VALID = """// RUN: clang -fopenmp -fsyntax-only -Xclang -ast-print %s | FileCheck %s
// CHECK: {0}
"""
_LIT_INVALID = """// RUN: not clang -fopenmp -fsyntax-only %s 2>&1 | FileCheck %s
// CHECK: error:
"""
_LIT_PROGRAM = """void test(int a, int b, int c, int n) {{
{0}
  for (int i = 0; i < n; i++) b += i;
}}
"""
# The `layers` command, which also logs how long each process of the compiler takes.
_TIMED_LAYERS = """import sys
from layers import cli, process
def log(call, proceed):
    ran = proceed()
    if call.argv[0] == sys.argv[1]:
        with open(sys.argv[2], "a") as calls:
            print(ran.seconds, file=calls)
    return ran
with process.intercepted(log):
    cli.main(sys.argv[3:])
"""
_SINGLE = re.compile(r"pragma omp single\b")
_CHANGE_SINGLE = "sed -i 's/\\(= \\|if (\\)__kmpc_single(/\\1+__kmpc_single(/' rose_*.c; true"


class Usage(NamedTuple):
    seconds: float
    megabytes: float = 0  # The peak of its largest process.


class Figure(NamedTuple):
    work: str
    ours: str
    beside: str
    theirs: str
    ratio: str
    target: str
    met: bool


def compare(
    work: str, ours: Usage, beside: str, theirs: Usage, target: str, *, met: bool
) -> Figure:
    ratio = f"{ours.seconds / theirs.seconds:.3g}"
    return Figure(
        work, f"{ours.seconds:.2f} s", beside, f"{theirs.seconds:.2f} s", ratio, target, met
    )


def race(rounds: int, *sides: Callable[[], Usage]) -> list[Usage]:
    """Time the sides in turn. Each gets its median time, or of two times the shorter."""
    usages = [[side() for side in sides] for _ in range(rounds)]
    return [
        Usage(statistics.median_low(u.seconds for u in side), max(u.megabytes for u in side))
        for side in zip(*usages, strict=True)
    ]


def write_directives(count: int) -> Iterator[tuple[str, bool]]:
    """Distinct directives, spelled as Clang reprints them, each with whether it is valid."""
    shapes = itertools.product(
        ("parallel for", "parallel for simd", "target parallel for", "target parallel for simd"),
        ("private(a)", "firstprivate(a,c)", "lastprivate(c)", "shared(a)", "proc_bind(close)"),
        ("reduction(+: b)", "reduction(max: b)", "shared(b)", "firstprivate(b)", "private(b)"),
        ("static", "dynamic", "guided"),
    )
    mistakes = itertools.cycle(("private(", "num_threads()", "default(every)", "schedule(auto)"))
    for chunk, (name, first, second, kind) in zip(range(1, count + 1), itertools.cycle(shapes)):
        text = f"#pragma omp {name} {first} {second} schedule({kind}, {chunk})"
        yield (text, True) if chunk % 4 else (f"{text} {next(mistakes)}", False)


def copy_sample(cases: Path, folder: Path, size: int) -> list[Path]:
    """Copy evenly spaced C programs that need no other source or header, with their sidecars."""
    files = sorted(cases.glob("*/*.c"))
    alone = [
        f for f in files if not re.search(r'layers: (sources|inputs)|include "', f.read_text())
    ]
    alone = [file for file in alone if "main(" in file.read_text()]
    folder.mkdir()
    for file in alone[:: max(1, len(alone) // size)][:size]:
        for part in file.parent.glob(f"{file.stem}.*"):
            if part == file or part.suffix in SIDECAR_LAYERS:
                shutil.copy(part, folder)
    return sorted(folder.glob("*.c"))


def time_command(argv: Sequence[str | Path], folder: Path, env: dict[str, str]) -> Usage:
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        child = subprocess.Popen(argv, cwd=folder, env=os.environ | env, stdout=log)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if child.returncode:
            log.seek(0)
            raise click.ClickException(f"{argv} failed:\n{log.read().decode()[-3000:]}")
    return Usage(seconds, usage.ru_maxrss / 1024)


def name_cache(folder: Path) -> dict[str, str]:
    return {"LAYERS_CACHE_DIR": str(folder), "LAYERS_TOOLCHAIN_DIR": str(managed_folder())}


class Project:
    """A user's programs, and a compiler that is rebuilt by changing one of its `files`."""

    def __init__(self, folder: Path, kind: str, size: int):
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        self.programs = copy_sample(registry.find_shipped_cases("cpu"), self.folder / "cases", size)
        self._script = self.folder / "compiler"
        self.title, self._command = "refc's command", str(self._script)
        if kind == "clang":
            self.title, self._command = f"Clang {LLVM}", install_llvm(LLVM).clang.argv[0]
        settings = f'kind = "{kind}"\ncommand = "{self._command}"\nfiles = ["{self._script}"]'
        (self.folder / "cases" / CONFIG_FILE).write_text(f"[compilers.own]\n{settings}\n")
        self.rebuild_and_run("exit", "--accept-failures")

    def rebuild_and_run(self, ending: str = "exit", *options: str) -> tuple[Usage, Usage]:
        """The run's time, and that of the compiler's processes in it, shared among the jobs."""
        refc = Path(sys.executable).with_name("refc")
        self._script.write_text(f'#!/bin/sh\n# {time.time()}\n"{refc}" "$@" || exit\n{ending}\n')
        self._script.chmod(0o755)
        log = self.folder / "calls"
        log.write_text("")
        argv: list[str | Path] = [
            sys.executable,
            "-c",
            _TIMED_LAYERS,
            self._command,
            log,
            "run",
            ".",
        ]
        argv += [f"-j{JOBS}", "--compiler", "own", "--json", "../result.json", *options]
        usage = time_command(argv, self.folder / "cases", name_cache(self.folder / "cache"))
        return usage, Usage(sum(map(float, log.read_text().split())) / JOBS)

    def read_result(self) -> RunResult:
        return msgspec.json.decode((self.folder / "result.json").read_bytes(), type=RunResult)


class Workbench:
    def __init__(self, folder: Path, size: int):
        self.folder, self.size = folder, size
        self.projects: dict[str, Project] = {}
        compile_bytecode(ROOT)

    def open_project(self, kind: str) -> Project:
        if kind not in self.projects:
            self.projects[kind] = Project(self.folder, kind, self.size)
        return self.projects[kind]

    def unpack_release(self) -> Path:
        archive, folder = self.folder / "release.tar", self.folder / "release"
        subprocess.run(["git", "archive", "-o", archive, RELEASE], cwd=ROOT, check=True)
        shutil.unpack_archive(archive, folder)
        compile_bytecode(folder)
        return folder

    def layers(
        self, *arguments: str | Path, cold: bool = True, code: Path = ROOT
    ) -> Callable[[], Usage]:
        cache = self.folder / "cache"
        env = {**name_cache(cache), "PYTHONPATH": f"{code}:{code / 'tools'}"}

        def run() -> Usage:
            if cold:
                shutil.rmtree(cache, ignore_errors=True)
            argv = [sys.executable, "-m", "layers", "run", f"-j{JOBS}", *arguments]
            return time_command(argv, self.folder, env)

        return run

    @cached_property
    def _llvm_tools(self) -> Path:
        unpack_packages([f"llvm-{LLVM}-tools"], self.folder)
        tools = managed_prefix(LLVM, self.folder / "root")
        compileall.compile_dir(tools / "build/utils/lit", quiet=2)
        return tools

    def lit(self, count: int) -> Callable[[], Usage]:
        suite = Path(tempfile.mkdtemp(dir=self.folder))
        (suite / "lit.cfg").write_text(_LIT_CONFIG)
        for number, (directive, valid) in enumerate(write_directives(count)):
            head = _LIT_VALID.format(directive) if valid else _LIT_INVALID
            (suite / f"{number}.c").write_text(head + _LIT_PROGRAM.format(directive))
        env = dict(install_llvm(LLVM).env)
        env["PATH"] = f"{self._llvm_tools / 'bin'}:{env['PATH']}"
        argv: list[str | Path] = [
            sys.executable,
            self._llvm_tools / "build/utils/lit/lit.py",
            f"-j{JOBS}",
            "-q",
            suite,
        ]
        return lambda: time_command(argv, self.folder, env)

    def gcc(self, programs: Sequence[Program]) -> Callable[[], Usage]:
        """Time GCC on each file. Some cases are invalid on purpose, so its status doesn't count."""

        def check(program: Program) -> None:
            argv = ["gcc", "-fopenmp", "-fsyntax-only", *program.flags, str(program.path)]
            subprocess.run(argv, stderr=subprocess.DEVNULL)

        def run() -> Usage:
            start = time.perf_counter()
            with ThreadPoolExecutor(JOBS) as pool:
                list(pool.map(check, programs))
            return Usage(time.perf_counter() - start)

        return run

    def write_list(self, count: int) -> Path:
        path = self.folder / f"{count}.txt"
        lines = (
            text if valid else f"EXPECT: invalid\n{text}" for text, valid in write_directives(count)
        )
        path.write_text("\n".join(lines))
        return path


def compile_bytecode(tree: Path) -> None:
    """Compile a tree as an install would. Under PYTHONDONTWRITEBYTECODE, no run does."""
    for package in ("layers", "tools/refc", *registry.LAYER_PACKAGES.values()):
        compileall.compile_dir(tree / package, quiet=2)


def measure_rebuild(bench: Workbench, kind: str) -> Iterator[Figure]:
    project = bench.open_project(kind)
    runs = [project.rebuild_and_run() for _ in range(3)]
    ours, own = sorted(runs, key=lambda run: run[0].seconds / run[1].seconds)[1]
    results = [case for layer in project.read_result().layers for case in layer.cases]
    judged = sum(not case.reused for case in results)
    work = f"{len(project.programs)} programs up to cpu on {project.title}, after a rebuild"
    met = ours.seconds <= 1.3 * own.seconds
    work += f" ({judged} of {len(results)} verdicts reached anew)"
    yield compare(work, ours, "the compiler's own calls", own, "1.3", met=met)


def measure_construct(bench: Workbench) -> Iterator[Figure]:
    project = bench.open_project("rex")
    project.rebuild_and_run(_CHANGE_SINGLE)
    judged = {case.id for case in project.read_result().layers[-1].cases if not case.reused}
    users = {file.name for file in project.programs if _SINGLE.search(file.read_text())}
    work = f"The same on {project.title}, when the output of `single` changes"
    counts = f"{len(judged)} built and run", f"{len(users)} programs"
    yield Figure(
        work, counts[0], "those that use it", counts[1], "", "the same", judged == users != set()
    )
    bench.projects.pop("rex")


def measure_cpu(bench: Workbench) -> Iterator[Figure]:
    released = bench.unpack_release()
    programs = copy_sample(released / "cpu_equiv" / "cases", bench.folder / "cold", bench.size)
    arguments = (bench.folder / "cold", "--only", "cpu")
    ours, old = race(2, bench.layers(*arguments), bench.layers(*arguments, code=released))
    work = f"{len(programs)} programs in cpu on refc, cold"
    yield compare(work, ours, f"layers at {RELEASE}", old, "1", met=ours.seconds <= old.seconds)


def measure_directives(bench: Workbench) -> Iterator[Figure]:
    clang = ("--only", "parser", "--compiler", f"clang:clang-{LLVM}")
    [ours] = race(7, bench.layers(bench.write_list(1000), *clang))
    [lit] = race(2, bench.lit(1000))
    work = f"1,000 directives on Clang {LLVM}, a quarter of them invalid, cold"
    yield compare(
        work, ours, "lit and FileCheck", lit, "0.025", met=40 * ours.seconds <= lit.seconds
    )


def measure_unchanged(bench: Workbench) -> Iterator[Figure]:
    run = bench.layers("--up-to", "lowering", cold=False)
    run()
    ours, lit = race(9, run, bench.lit(1))
    work = "The shipped cases up to lowering, nothing changed"
    yield compare(work, ours, "lit, one test", lit, "2", met=ours.seconds <= 2 * lit.seconds)


def measure_front(bench: Workbench) -> Iterator[Figure]:
    """Time the lower layers on shipped cases, which meet one each, and on a user's."""
    own = bench.folder / "own"
    copy_sample(registry.find_shipped_cases("cpu"), own, 200)
    for what, paths in (("The shipped cases", ()), ("A user's folder", (own,))):
        request = Request(paths=paths, layers=registry.list_up_to("lowering"))
        cases = {case for cases in plan_cases(request, load_config()).values() for case in cases}
        programs = [case for case in cases if isinstance(case, Program) and case.language == "c"]
        ours, gcc = race(3, bench.layers(*paths, "--up-to", "lowering"), bench.gcc(programs))
        work = f"{what} up to lowering, cold ({len(programs)} programs)"
        yield compare(
            work, ours, "gcc -fsyntax-only", gcc, "10", met=ours.seconds <= 10 * gcc.seconds
        )


def measure_scaling(bench: Workbench) -> Iterator[Figure]:
    many, few = race(3, *(bench.layers(bench.write_list(n)) for n in (20_000, 2_000)))
    met = many.seconds <= 12 * few.seconds and many.megabytes <= 300
    work = f"20,000 directives on refc, cold (in {many.megabytes:.0f} MB)"
    yield compare(work, many, "2,000 of them", few, "12, 300 MB", met=met)


WORK: dict[str, Callable[[Workbench], Iterator[Figure]]] = {
    "rebuild-refc": partial(measure_rebuild, kind="rex"),
    "rebuild-clang": partial(measure_rebuild, kind="clang"),
    "construct": measure_construct,
    "cpu": measure_cpu,
    "directives": measure_directives,
    "unchanged": measure_unchanged,
    "front": measure_front,
    "scaling": measure_scaling,
}
USUAL_WORK = [name for name in WORK if name not in ("front", "scaling")]


@click.command(help=__doc__)
@click.argument("work", nargs=-1, type=click.Choice(list(WORK)))
@click.option("--programs", default=24, type=click.IntRange(1), help="The size of a sample.")
def main(work: tuple[str, ...], programs: int) -> None:
    click.echo("| Work | layers | Beside | Its figure | Ratio | Target |")
    click.echo("|---|---|---|---|---|---|")
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        bench = Workbench(Path(folder), programs)
        for row in itertools.chain.from_iterable(WORK[name](bench) for name in work or USUAL_WORK):
            click.echo(f"| {' | '.join(row[:-1])}: {'met' if row.met else 'missed'} |")
            missed |= not row.met
    sys.exit(int(missed))


if __name__ == "__main__":
    main()
