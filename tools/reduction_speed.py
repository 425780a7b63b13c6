"""Reduce one failure with `layers reduce` and with C-Vise, and print a row of a Markdown table.

    python tools/reduction_speed.py FILE COMPILER LAYER

C-Vise gets the script that a careful person would write, with its cheapest checks first. It is
stopped once it has used `LIMIT` times the CPU time of `layers reduce`.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from layers import process
from layers.cases import LANGUAGE_BY_SUFFIX
from layers.compilers import open_compiler
from layers.config import Config
from layers.toolchains.native import NativeCompiler
from layers.toolchains.opinions import list_second_opinions
from layers.workspace import open_workspace

LIMIT = 5.25
JOBS = "2"

_WARNINGS = "uninitialized return-type implicit-function-declaration implicit-int format"


def measure_cpu(pid: int) -> float:
    """The CPU seconds of a process and of all its descendants, dead or alive."""
    seconds = 0.0
    with suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
        seconds = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            seconds += sum(measure_cpu(int(child)) for child in children.read_text().split())
    return seconds


def spell(compiler: NativeCompiler, file: str, *flags: str) -> str:
    recipe, variables = compiler.build, [f"{n}={v}" for n, v in compiler.tool.env.items()]
    words = [*compiler.tool.argv, *recipe.openmp, *flags, file, *recipe.libraries]
    return shlex.join(["env", *variables, *words])


def spell_run(compiler: NativeCompiler, program: str, threads: str) -> str:
    variables = [f"{name}={value}" for name, value in compiler.tool.env.items()]
    return shlex.join(["timeout", "5", "env", *variables, f"OMP_NUM_THREADS={threads}", program])


def write_test(file: Path, choice: str, layer: str, told: str) -> list[str]:
    """The lines of C-Vise's script. `told` is what `layers reduce` printed."""
    language, name = LANGUAGE_BY_SUFFIX[file.suffix], file.name
    with open_workspace() as workspace:
        tested = open_compiler(choice, Config(file.parent), workspace).native_in(language)
    opinions = list_second_opinions(language)
    fault = re.search(r"fails \w+ with (\S+)(?: \((.*)\))?", told)
    assert tested and fault
    passing = re.findall(r"(?m)^(\S+) doesn't have", told)
    other = next(opinion for opinion in opinions if opinion.name in passing)
    warnings = _WARNINGS.split()[:2] if language == "fortran" else _WARNINGS.split()
    errors = [] if other.vote == "flang" else [f"-Werror={warning}" for warning in warnings]
    valid = spell(other, name, *errors, "-O1", "-S")
    if layer != "cpu":
        words = [sys.executable, "-m", "layers", "run", name, "--only", layer, "--no-cache"]
        return [valid, f"{shlex.join([*words, '--compiler', choice])} | grep -F {fault[1]}"]
    if fault[1].startswith("compiler."):
        words = re.findall(r"\w+", fault[2])
        build = spell(tested, name, "-w", "-c")
        return [f"LLVM_DISABLE_SYMBOLIZATION=1 {build} 2>&1 | grep {words[-1]}", valid]
    threads = re.findall(r"at (\d+) thread", told)[0]
    checker = (
        next(opinion for opinion in opinions if opinion.llvm and opinion.vote != "flang")
        if language != "fortran"
        else None
    )
    lines = [
        spell(tested, name, "-w", "-o", "tested"),
        f"{spell_run(tested, './tested', threads)} >tested.out",
        spell(other, name, "-w", "-o", "other"),
        f"{spell_run(other, './other', threads)} >other.out",
        "if diff -b tested.out other.out; then exit 1; fi",
        valid,
        spell(other, name, "-w", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"),
        f"ASAN_OPTIONS=detect_leaks=0 {spell_run(other, './a.out', threads)} | diff -b - other.out",
    ]
    if checker:
        options = "TSAN_OPTIONS=ignore_noninstrumented_modules=1:symbolize=0:atexit_sleep_ms=0"
        lines.append(spell(checker, name, "-w", "-fsanitize=thread"))
        lines.append(f"{options} {spell_run(checker, './a.out', '4')}")
    return lines


def describe(file: Path) -> str:
    lines = [line for line in file.read_text(errors="replace").splitlines() if line.strip()]
    return f"{len(lines)} / {len(''.join(''.join(lines).split()))}"


def main(file: Path, choice: str, layer: str) -> None:
    process.adopt_orphans()
    with process.scratch_folder() as folder:
        argv = [sys.executable, "-m", "layers", "reduce", str(file), "--compiler", choice]
        argv += ["--only", layer, "--out", str(folder / "ours"), "-j", JOBS]
        cpu, wall = measure_cpu(os.getpid()), time.monotonic()
        told = subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True).stdout
        cpu, wall = measure_cpu(os.getpid()) - cpu, time.monotonic() - wall
        ours = folder / "ours" / file.name
        print(told, ours.read_text(), file=sys.stderr, flush=True)

        theirs, script = Path(shutil.copy(file, folder)), folder / "test.sh"
        lines = [
            "#!/bin/sh -e",
            "export OMP_WAIT_POLICY=passive",
            *write_test(file, choice, layer, told),
        ]
        script.write_text("\n".join([*lines, ""]))
        script.chmod(0o755)
        options = ["--not-c"] if LANGUAGE_BY_SUFFIX[file.suffix] == "fortran" else []
        argv = ["cvise", "--n", JOBS, "--tidy", *options, str(script), file.name]
        cpu_start, wall_start = measure_cpu(os.getpid()), time.monotonic()
        env = {**os.environ, "TMPDIR": str(folder)}
        quiet = subprocess.DEVNULL
        cvise = subprocess.Popen(argv, cwd=folder, env=env, stdin=quiet, stdout=quiet, stderr=quiet)
        try:
            while True:
                time.sleep(1)
                used = measure_cpu(os.getpid()) - cpu_start, time.monotonic() - wall_start
                status, size = cvise.poll(), describe(theirs)
                if status is not None or used[0] > LIMIT * cpu:
                    break
        finally:
            process.end_children()
        ending = "stopped" if status is None else f"exit {status}"
        print(theirs.read_text()[:1500], file=sys.stderr)
        cells = [file.name, describe(file), describe(ours), f"{cpu:.0f} / {wall:.0f}", size]
        print(f"| {' | '.join(cells)} | {used[0]:.0f} / {used[1]:.0f}, {ending} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), *sys.argv[2:])
