"""Measure the inner loop beside LLVM's lit and GCC, and print the table of docs/speed.md.

    .venv/bin/python tools/speed.py [--repeats N] [WORK…]

Both sides of a row get two jobs and take turns. A time is the median wall clock of the whole
command. It exits 1 if a target is missed.
"""

from __future__ import annotations

import itertools
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import click

from layers import registry
from layers.cases import Program
from layers.config import load_config
from layers.layer import load_layer
from layers.run.plan import Request, plan_cases
from layers.toolchains import managed_folder
from layers.toolchains.debian import unpack_packages
from layers.toolchains.installers import install_llvm
from layers.toolchains.llvm import managed_prefix

JOBS = 2
LLVM = 19

_LIT_CONFIG = """import os, lit.formats
config.name, config.suffixes, config.test_format = "speed", [".c"], lit.formats.ShTest()
config.environment.update(os.environ)
"""
_LIT_TEST = """// RUN: clang -fopenmp -fsyntax-only -Xclang -ast-print %s | FileCheck %s
// CHECK: {0}
void test(int a, int b, int c, int n) {{
{0}
  for (int i = 0; i < n; i++) b += i;
}}
"""


class Usage(NamedTuple):
    seconds: float
    megabytes: float = 0  # The peak of its largest process.


class Row(NamedTuple):
    work: str
    ours: Usage
    theirs: Usage
    beside: str
    target: str
    met: bool


def write_directives(count: int) -> Iterator[str]:
    """Distinct directives, spelled as Clang reprints them, so that FileCheck passes too."""
    shapes = itertools.product(
        ("parallel for", "parallel for simd", "target parallel for", "target parallel for simd"),
        ("private(a)", "firstprivate(a,c)", "lastprivate(c)", "shared(a)", "proc_bind(close)"),
        ("reduction(+: b)", "reduction(max: b)", "shared(b)", "firstprivate(b)", "private(b)"),
        ("static", "dynamic", "guided"),
    )
    for chunk, (name, first, second, kind) in zip(range(1, count + 1), itertools.cycle(shapes)):
        yield f"#pragma omp {name} {first} {second} schedule({kind}, {chunk})"


class Bench:
    def __init__(self, folder: Path, repeats: int):
        self.folder, self.repeats = folder, repeats
        unpack_packages([f"llvm-{LLVM}-tools"], folder)
        tools = managed_prefix(LLVM, folder / "root")
        self._lit = [sys.executable, str(tools / "build/utils/lit/lit.py"), f"-j{JOBS}", "-q"]
        self._lit_env = install_llvm(LLVM).env
        self._lit_env["PATH"] = f"{tools / 'bin'}:{self._lit_env['PATH']}"

    def race(self, *sides: Callable[[], Usage]) -> list[Usage]:
        """The first round only warms the file system and Python's bytecode."""
        rounds = [[side() for side in sides] for _ in range(self.repeats + 1)][1:]
        return [
            Usage(statistics.median(u.seconds for u in side), max(u.megabytes for u in side))
            for side in zip(*rounds, strict=True)
        ]

    def layers(self, *arguments: str | Path, cold: bool = True) -> Callable[[], Usage]:
        cache = self.folder / "cache"
        env = {
            "XDG_CACHE_HOME": str(cache),
            "LAYERS_CACHE_DIR": str(cache / "layers"),
            "LAYERS_TOOLCHAIN_DIR": str(managed_folder()),
        }

        def run() -> Usage:
            if cold:
                shutil.rmtree(cache, ignore_errors=True)
            argv = [sys.executable, "-m", "layers", "run", "-j", str(JOBS), *arguments]
            return self.time(argv, env)

        return run

    def lit(self, count: int) -> Callable[[], Usage]:
        suite = Path(tempfile.mkdtemp(dir=self.folder))
        (suite / "lit.cfg").write_text(_LIT_CONFIG)
        for number, directive in enumerate(write_directives(count)):
            (suite / f"{number}.c").write_text(_LIT_TEST.format(directive))
        return lambda: self.time([*self._lit, suite], self._lit_env)

    def gcc(self, programs: Sequence[Program]) -> Callable[[], Usage]:
        """One process a file. Some cases are invalid on purpose, so its status doesn't count."""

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
        path.write_text("\n".join(write_directives(count)))
        return path

    def time(self, argv: Sequence[str | Path], env: dict[str, str]) -> Usage:
        with tempfile.TemporaryFile() as log:
            start = time.perf_counter()
            child = subprocess.Popen(argv, cwd=self.folder, env=os.environ | env, stdout=log)
            _, child.returncode, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
            if child.returncode:
                log.seek(0)
                raise click.ClickException(f"{argv} failed:\n{log.read().decode()[-3000:]}")
        return Usage(seconds, usage.ru_maxrss / 1024)


def measure_directives(bench: Bench) -> Iterator[Row]:
    clang = ("--only", "parser", "--compiler", f"clang:clang-{LLVM}")
    ours, lit = bench.race(bench.layers(bench.write_list(1000), *clang), bench.lit(1000))
    met = 20 * ours.seconds <= lit.seconds
    yield Row("1,000 directives on Clang, cold", ours, lit, "lit and FileCheck", "0.05", met)


def measure_cached(bench: Bench) -> Iterator[Row]:
    ours, lit = bench.race(bench.layers("--up-to", "lowering", cold=False), bench.lit(1))
    work = "The shipped cases up to lowering, unchanged"
    yield Row(work, ours, lit, "lit, one test", "3", ours.seconds <= 3 * lit.seconds)


def measure_cold(bench: Bench) -> Iterator[Row]:
    """A shipped case meets one layer, and a user's meets all four, so both are measured."""
    own = shutil.copytree(load_layer("cpu").shipped_cases, bench.folder / "own")
    for what, paths in (("The shipped cases", ()), ("A user's folder", (own,))):
        request = Request(paths=paths, layers=registry.list_up_to("lowering"))
        cases = {case for cases in plan_cases(request, load_config()).values() for case in cases}
        programs = [case for case in cases if isinstance(case, Program) and case.language == "c"]
        ours, gcc = bench.race(bench.layers(*paths, "--up-to", "lowering"), bench.gcc(programs))
        work = f"{what} up to lowering, cold ({len(programs)} programs)"
        yield Row(work, ours, gcc, "gcc -fsyntax-only", "10", ours.seconds <= 10 * gcc.seconds)


def measure_scaling(bench: Bench) -> Iterator[Row]:
    many, few = bench.race(*(bench.layers(bench.write_list(n)) for n in (20_000, 2_000)))
    met = many.seconds <= 12 * few.seconds and many.megabytes <= 300
    yield Row("20,000 directives on refc, cold", many, few, "2,000 of them", "12, 300 MB", met)


WORK = {
    "directives": measure_directives,
    "cached": measure_cached,
    "cold": measure_cold,
    "scaling": measure_scaling,
}


@click.command(help=__doc__)
@click.argument("work", nargs=-1, type=click.Choice(list(WORK)))
@click.option("--repeats", default=5, type=click.IntRange(1), show_default=True)
def main(work: tuple[str, ...], repeats: int) -> None:
    click.echo("| Work | layers | Peak memory | Beside | Its time | Ratio | Target |")
    click.echo("|---|---|---|---|---|---|---|")
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), repeats)
        for row in itertools.chain.from_iterable(WORK[name](bench) for name in work or WORK):
            ours, theirs = row.ours.seconds, row.theirs.seconds
            cells = [row.work, f"{ours:.2f} s", f"{row.ours.megabytes:.0f} MB", row.beside]
            cells += [f"{theirs:.2f} s", f"{ours / theirs:.3g}"]
            click.echo(f"| {' | '.join(cells)} | {row.target}: {'met' if row.met else 'missed'} |")
            missed |= not row.met
    sys.exit(int(missed))


if __name__ == "__main__":
    main()
