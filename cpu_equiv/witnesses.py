"""The builds of one case. Each is made, and run, only when its answer is needed."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path

from cpu_equiv.instability import Pattern
from cpu_equiv.runs import Channel, Run, Runner
from cpu_equiv.toolchain import list_llvms
from layers import process
from layers.cases import Program
from layers.compilers import OPENMP_DATES, Compiler, NativeCompiler
from layers.errors import CompilerFailure
from layers.execution.executable import Executable
from layers.execution.native import build_native, build_serial, clang_of, find_gcc
from layers.execution.outputs import Difference, Mode, find_difference
from layers.files import decode_text
from layers.openmp.features import find_version
from layers.programs.preprocessing import Source

MAX_RUNS = 16  # At a thread count. Two threads then hide a race once in 30,000 times.
MIN_RUNS = 3  # However slow the program is: one plain, one shaken, one with skewed clocks.
BUILD_TIMEOUT = 120.0  # A short --timeout is meant for the compiler under test and for programs.

_OFFLOADING = ("target", "declare target")
# LLVM's omp.h defines omp_is_initial_device correctly only under its own `_OPENMP`.
_OMP_HEADER = """#pragma push_macro("_OPENMP")
#undef _OPENMP
#define _OPENMP 201811
#include_next <omp.h>
#pragma pop_macro("_OPENMP")
"""


class Witness:
    """A build of the original program by a compiler that is not under test."""

    def __init__(self, name: str, family: str, build: Callable[[], Executable], runner: Runner):
        self.name = name
        self.family = family  # Releases of one compiler share their faults, and so one vote.
        self.problem: str | None = None  # Why it has no answer.
        self.instabilities: dict[Channel, list[str]] = {}
        self._build, self._runner = build, runner
        self._runs: dict[int, list[Run]] = defaultdict(list)
        self._attempts: Counter[int] = Counter()

    @cached_property
    def executable(self) -> Executable | None:
        try:
            return self._build()
        except CompilerFailure as failure:
            self.problem = f"can't build it: {failure}"
            return None

    def list_runs(self, threads: int, at_least: int = 1) -> list[Run]:
        """Its runs at a thread count, or none if it has a problem."""
        while self._attempts[threads] < at_least or not self._runs[threads]:
            if not self._add_run(threads):
                break
        return [] if self.problem else self._runs[threads]

    @property
    def first_run(self) -> Run | None:
        """Its first answer, even if it has had a problem since."""
        return next((run for runs in self._runs.values() for run in runs), None)

    def sample_more(self, threads: int) -> bool:
        """Double its runs, unless enough have been tried or they have used up the time limit."""
        attempts = self._attempts[threads]
        seconds = sum(run.completed.seconds for run in self._runs[threads])
        if self.problem or (attempts >= MIN_RUNS and seconds > self._runner.timeout / 2):
            return False
        self.list_runs(threads, min(max(2 * attempts, MIN_RUNS), MAX_RUNS))
        return self._attempts[threads] > attempts

    def probe(self, threads: int, settings: dict[str, str]) -> Run | None:
        if not self.executable:
            return None
        return self._runner.run(self.executable, threads, extra=settings)

    def compare(
        self, lines: Sequence[str], threads: int, channel: Channel, patient: bool = True
    ) -> Difference | None:
        """How an output differs from this build's, beyond where the build differs from itself.

        If `patient`, a difference stands only once further runs have failed to explain it.
        """
        mode = self._runner.settings.mode if channel != "exit status" else Mode()
        while runs := self.list_runs(threads):
            outputs = [run.read(channel) for run in runs]
            differences = [find_difference(output, lines, mode) for output in outputs]
            difference = differences[0]
            if any(differences) and channel != "exit status":
                pattern = self._learn(outputs, channel, mode)
                difference = pattern.find_difference(lines)
                if unstable := pattern.describe():
                    self.instabilities[channel] = unstable
            if not difference or not all(differences):
                return None
            if not (patient and self.sample_more(threads)) or self.problem:
                return difference
        return Difference(None, None, None)

    def _learn(self, outputs: list[list[str]], channel: Channel, mode: Mode) -> Pattern:
        counts = self._runner.settings.threads
        everywhere = [run.read(channel) for threads in counts for run in self.list_runs(threads)]
        if self.executable and self.executable.offloads:
            # A GPU's grid doesn't follow OMP_NUM_THREADS, so any count's order is open to it.
            own = sorted(outputs[0])
            outputs = outputs + [output for output in everywhere if sorted(output) == own]
        return Pattern(outputs, mode, everywhere)

    def _add_run(self, threads: int) -> bool:
        if not self.executable or self.problem:
            return False
        repeat = self._attempts[threads]
        self._attempts[threads] += 1
        skew = {"LAYERS_SKEW": str(repeat)} if repeat in (2, 5) else {}
        run = self._runner.run(self.executable, threads, repeat, skew)
        if not run.problem:
            self._runs[threads].append(run)
        elif skew:  # A program may fairly choke on a clock that jumps.
            pass
        elif run.completed.ending == "signal" and (self._runs[threads] or repeat < MIN_RUNS):
            # A runtime that crashes now and then must not make the verdict a matter of chance.
            self.instabilities["exit status"] = [f"a run {run.problem}"]
        else:
            self.problem = f"{run.problem} at {count_threads(threads)}"
        return True


class Panel:
    """Who may be asked about a case, in the order of asking."""

    def __init__(
        self, program: Program, sources: Sequence[Source], compiler: Compiler, runner: Runner
    ):
        self.program, self.sources, self.runner = program, sources, runner
        self.directives = [active.directive for source in sources for active in source.directives]
        self.offloads = any(d.name.startswith(_OFFLOADING) for d in self.directives)
        native = compiler.native
        self.family = {"libomp": "clang", "libgomp": "gcc"}[native.runtime] if native else "lowered"
        self._flags = self._pin_version(compiler)
        llvms = list_llvms()
        # From 5.2 on, Clang refuses forms that OpenMP only deprecates.
        stated = [annotation.value for annotation in program.find_all("openmp")][-1:]
        version = max(["5.1", *(stated or map(find_version, self.directives))])
        clangs = [self._add(f"clang-{i.major}", "clang", clang_of(i, version)) for i in llvms]
        gcc = find_gcc()
        gccs = [self._add("gcc", "gcc", gcc)] if gcc else []
        if self.family == "clang":
            # GCC can't see a wrong map, so a Clang that is not the stock one must match that too.
            argv = native.tool.argv if native else ()
            words = tuple(word for word in argv if not word.startswith("-fopenmp-version"))
            is_stock = words == llvms[0].clang.argv
            self.references = gccs + (clangs[:1] if self.offloads and not is_stock else [])
            self.others = []
        else:
            self.references = clangs[:1]
            self.others = (gccs if self.family == "lowered" else []) + clangs[1:]
        flags = ("-D_OPENMP=201511", *self._flags)
        serial = gcc or clang_of(llvms[0])
        folder = runner.folder / "serial"
        build = partial(build_serial, program, serial, folder, timeout=BUILD_TIMEOUT, flags=flags)
        self.serial = Witness("a serial build", "serial", build, runner)

    @property
    def voters(self) -> list[Witness]:
        return [*self.references, *self.others]

    def mentions(self, pattern: str) -> bool:
        """Whether the program's own code, once preprocessed, matches a regular expression."""
        parts = (part for source in self.sources for part in source.segments if not part.system)
        return any(re.search(pattern, part.text) for part in parts)

    def _add(self, name: str, family: str, compiler: NativeCompiler) -> Witness:
        def build() -> Executable:
            return build_native(
                self.program,
                compiler,
                self.runner.folder / name,
                timeout=BUILD_TIMEOUT,
                flags=self._flags,
                offload=self.offloads,
            )

        return Witness(name, family, build, self.runner)

    def _pin_version(self, compiler: Compiler) -> tuple[str, ...]:
        """Give every witness the `_OPENMP` and the configured macros of the compiler under test."""
        flags = compiler.settings.preprocessor_flags
        headers = (part.file for s in self.sources for part in s.segments if not part.system)
        files = {*(source.path for source in self.sources), *map(Path, headers)}
        if not any(file.is_file() and b"_OPENMP" in file.read_bytes() for file in files):
            return tuple(flags)
        tool = compiler.preprocessor("c")
        argv = [*tool.argv, "-E", "-P", "-x", "c", "-"]
        ran = process.run(argv, env=tool.env, stdin=b"_OPENMP\n", timeout=BUILD_TIMEOUT)
        date = ran.out.strip() if ran.out.strip().isdigit() else OPENMP_DATES[compiler.openmp]
        folder = self.runner.folder / "include"
        folder.mkdir()
        (folder / "omp.h").write_text(_OMP_HEADER)
        return (*flags, "-U_OPENMP", f"-D_OPENMP={date}", "-isystem", str(folder))


def read_as_saved(data: bytes | str) -> list[str]:
    """Lines to compare with `X.expected`, whose encoding and last newlines an editor may change."""
    text = (decode_text(data) if isinstance(data, bytes) else data).rstrip("\n")
    return text.split("\n") if text else []


def count_threads(threads: int) -> str:
    return "1 thread" if threads == 1 else f"{threads} threads"
