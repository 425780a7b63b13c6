"""Choose the compilers that may be asked about a case, and the order of asking."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from pathlib import Path

from cpu_equiv.runs import Runner
from cpu_equiv.traits import Traits
from cpu_equiv.witnesses import Build, Witness
from layers import process
from layers.cases import Program
from layers.cases.conditions import fit_to_family
from layers.compilers import OPENMP_DATES
from layers.errors import CompilerFailure
from layers.execution.executable import Executable
from layers.execution.lines import LINE_TABLES
from layers.execution.native import build_opinion, build_serial
from layers.layer import Context
from layers.openmp.features import find_version
from layers.programs.preprocessing import Source
from layers.toolchains.native import NativeCompiler
from layers.toolchains.opinions import list_second_opinions

BUILD_TIMEOUT = 120.0  # A short --timeout is meant for the compiler under test and for programs.
LOWERED = "lowered"  # The family of every source-to-source compiler.

# LLVM's omp.h defines omp_is_initial_device correctly only under its own `_OPENMP`.
_OMP_HEADER = """#pragma push_macro("_OPENMP")
#undef _OPENMP
#define _OPENMP 201811
#include_next <omp.h>
#pragma pop_macro("_OPENMP")
"""


class Lineup:
    """The builds that can be made of one program. None is made until it is run."""

    def __init__(self, program: Program, sources: Sequence[Source], context: Context, folder: Path):
        self.program, self.sources, self.context = program, sources, context
        self.traits = Traits(sources)
        self._folder = folder
        self._builds: dict[object, Build] = {}
        own = context.compiler.native_for(program)
        self.family = own.vote if own else LOWERED
        self.runtime = own.runtime if own else "libomp"
        device = own.build.devices.get("host") if own else None
        self.has_device = self.traits.offloads and (not own or device is not None)
        self.sees_launches = self.has_device and (not device or device.observed)

        installed = _list_installed(program, self.traits)
        plain = context.compiler.native_in(program.language)
        self.opinions = opinions = [c for c in installed if not (plain and _is_same(c, plain))]
        references = self._choose_references(opinions, installed) if own else _on_libomp(opinions)
        # The release whose runtime it shares, and so that runtime's free choices.
        self.release = own.name if own else next((found.name for found in references), "")
        asked = {self.family, *(reference.vote for reference in references)}
        others = [opinion for opinion in opinions if opinion not in references]
        others.sort(key=lambda other: (other.vote == self.family, other.vote in asked))
        self.references = [self.plan(found, offload=self.has_device) for found in references]
        self.others = [self.plan(found, offload=self.has_device) for found in others]
        # For a compiler without a device, these tell whether the case needs one.
        self.with_device = [
            self.plan(opinion, offload=True)
            for opinion in opinions
            if self.traits.offloads and not self.has_device and "host" in opinion.build.devices
        ]
        # Its own family's serial build differs from it only in what OpenMP does.
        ranked = sorted(installed, key=lambda c: (c.vote != self.family, c.runtime == "libomp"))
        self.serial = self._plan_serial(ranked[0] if ranked else None)

    def build(
        self, compiler: NativeCompiler, folder: Path, flags: Sequence[str] = (), *, offload: bool
    ) -> Executable:
        """Build the original with any compiler, under the macros of the compiler under test."""
        program, flags = fit_to_family(self.program, compiler.vote), (*self._flags, *flags)
        return build_opinion(
            program, compiler, folder, timeout=BUILD_TIMEOUT, flags=flags, offload=offload
        )

    def _choose_references(
        self, opinions: list[NativeCompiler], installed: list[NativeCompiler]
    ) -> list[NativeCompiler]:
        """Take another family. One without a device can't see a wrong map, so add one that can."""
        rivals = [opinion for opinion in opinions if opinion.vote != self.family][:1]
        preferred = [found for found in installed if "host" in found.build.devices][:1]
        added = [found for found in preferred if found in opinions and found not in rivals]
        return rivals + added if self.has_device else rivals

    def plan(self, compiler: NativeCompiler, *, offload: bool) -> Build:
        """The build of the original that votes. Line tables let it be traced too."""
        has_device = offload and "host" in compiler.build.devices
        if (key := (compiler.tool.argv, has_device)) not in self._builds:
            folder = self._folder / (f"{compiler.name}-device" if has_device else compiler.name)
            flags = [LINE_TABLES] if compiler.runtime == "libomp" else []
            make = functools.partial(self.build, compiler, folder, flags, offload=has_device)
            identity = (*key, self.identity)
            self._builds[key] = Build(
                compiler.name, compiler.vote, _make_once(make), identity, has_device=has_device
            )
        return self._builds[key]

    def _plan_serial(self, compiler: NativeCompiler | None) -> Build:
        def build() -> Executable:
            if not compiler:
                raise CompilerFailure("no other compiler is installed")
            program = fit_to_family(self.program, compiler.vote)
            flags = ("-D_OPENMP=201511", *self._flags)
            folder = self._folder / "serial"
            return build_serial(program, compiler, folder, timeout=BUILD_TIMEOUT, flags=flags)

        identity = (compiler and compiler.name, self.identity)
        return Build("a serial build", "serial", _make_once(build), identity)

    @property
    def identity(self) -> object:
        """What decides a build of the original, besides its compiler and the case's files."""
        return self.program.flags, self.context.compiler.settings.preprocessor_flags, self._date

    @functools.cached_property
    def _flags(self) -> tuple[str, ...]:
        """Give every witness the `_OPENMP` and the configured macros of the compiler under test."""
        flags = tuple(self.context.compiler.settings.preprocessor_flags)
        if not self._date:
            return flags
        flags += ("-U_OPENMP", f"-D_OPENMP={self._date}")
        if self.program.language == "fortran":
            return flags
        folder = self._folder / "include"
        folder.mkdir(exist_ok=True)
        (folder / "omp.h").write_text(_OMP_HEADER)
        return (*flags, "-isystem", str(folder))

    @functools.cached_property
    def _date(self) -> str | None:
        """The `_OPENMP` of the compiler under test, if the program looks at it."""
        headers = (part.file for s in self.sources for part in s.segments if not part.system)
        files = {*(source.path for source in self.sources), *map(Path, headers)}
        if not any(file.is_file() and b"_OPENMP" in file.read_bytes() for file in files):
            return None
        compiler = self.context.compiler

        def ask() -> str:
            tool = compiler.preprocessor(self.program.language)
            argv = [*tool.argv, "-E", "-P", "-x", "c", "-"]
            ran = process.run(argv, env=tool.env, stdin=b"_OPENMP\n", timeout=BUILD_TIMEOUT)
            answer = ran.out.strip()
            return answer if answer.isdigit() else str(OPENMP_DATES[compiler.openmp])

        return compiler.workspace.once(("_OPENMP", compiler.name, self.program.language), ask)


class Panel:
    """The witnesses of one program under one runner's settings."""

    def __init__(self, lineup: Lineup, runner: Runner):
        self.lineup, self.runner = lineup, runner
        self.program, self.traits, self.family = lineup.program, lineup.traits, lineup.family

        def call(builds: Sequence[Build]) -> list[Witness]:
            return [Witness(build, runner, lineup.context.keep) for build in builds]

        self.references = call(lineup.references)
        self.voters = [*self.references, *call(lineup.others)]
        self.with_device = call(lineup.with_device)
        [self.serial] = call([lineup.serial])

    def find_witness(self, threads: int) -> Witness | None:
        """The first voter that has an answer."""
        return next((voter for voter in self.voters if voter.list_runs(threads)), None)

    def forget_kept_runs(self) -> bool:
        """Run every witness afresh from now on. Say whether that may change an answer."""
        witnesses = (*self.voters, *self.with_device, self.serial)
        return sum(witness.forget_kept_runs() for witness in witnesses) > 0


def _list_installed(program: Program, traits: Traits) -> list[NativeCompiler]:
    """List the installed compilers, each set to the oldest usual version that the program fits."""
    # From 5.2 on, Clang refuses forms that OpenMP only deprecates.
    stated = program.find("openmp")
    needed = [stated.value] if stated else map(find_version, traits.directives)
    return list_second_opinions(program.language, max(["5.1", *needed]))


def _make_once(build: Callable[[], Executable]) -> Callable[[], Executable | str]:
    @functools.cache
    def make() -> Executable | str:
        try:
            return build()
        except CompilerFailure as failure:
            return f"can't build it: {failure}"

    return make


def _on_libomp(opinions: list[NativeCompiler]) -> list[NativeCompiler]:
    """Choose the reference for lowered code, which runs on libomp as that code does."""
    return sorted(opinions, key=lambda opinion: opinion.runtime != "libomp")[:1]


def _is_same(opinion: NativeCompiler, own: NativeCompiler) -> bool:
    """Whether the compiler under test is this very compiler, with no flag of the user's."""
    theirs, ours = (
        [Path(argv[0]).resolve(), *(w for w in argv[1:] if not w.startswith("-fopenmp-version"))]
        for argv in (opinion.tool.argv, own.tool.argv)
    )
    return theirs == ours
