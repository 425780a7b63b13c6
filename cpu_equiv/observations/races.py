"""Run the program under ThreadSanitizer. A race that the original lacks is the compiler's."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from cpu_equiv.observations.subject import Observation, Subject
from layers.errors import CompilerFailure, UsageError
from layers.execution.executable import Executable
from layers.execution.lines import Line, find_lines
from layers.execution.sanitizer import Race, list_sanitizer_flags, prepare_sanitizer, read_races
from layers.files import read_text
from layers.results import Finding
from layers.toolchains.native import NativeCompiler

_FACT = "races"
_LATE_DEPENDENCES = r"\b(?:omp_all_memory|(?:mutex)?inoutset|depobj)\b"
_REFERENCE_RUNS = 3  # The original's own race must not be missed, or the compiler gets the blame.


class _Unobservable(Exception):
    """Its argument says why."""


def observe_races(subject: Subject, observation: Observation) -> None:
    demands = subject.demands
    # The shim has its own way to expose the races of generated kernels.
    if not (demands.has_threads if subject.compiler else demands.has_host_threads):
        return
    try:
        executable, races = _sanitize_own(subject)
        if races:
            reference = _require_original_free(subject)
    except _Unobservable as reason:
        observation.leave(_FACT, str(reason))
        return
    observation.record([_report(races[0], executable, subject, reference)] if races else [])


def _sanitize_own(subject: Subject) -> tuple[Executable, list[Race]]:
    flags = list_sanitizer_flags(subject.compiler.llvm if subject.compiler else subject.llvm)
    folder = subject.folder / "sanitized"
    # Without the folder's random name, an unchanged build is the same file.
    if subject.compiler and not subject.compiler.build.sanitizes_bitcode:
        flags += (f"-fdebug-prefix-map={folder}=.",)
    try:
        executable = subject.rebuild(folder, flags)
    except CompilerFailure:
        raise _Unobservable("the program doesn't build with -fsanitize=thread") from None
    return executable, _list_races(subject, executable, subject.compiler, 1)


def _require_original_free(subject: Subject) -> str:
    """Name a compiler whose build of the original has no race, if none of them has one."""
    if subject.demands.has_league(with_targets=subject.compiler is not None):
        raise _Unobservable("a race is reported, but Archer doesn't see what orders a league")
    on_stand_in = subject.compiler and subject.compiler.runtime == "libgomp"
    if on_stand_in and subject.lineup.traits.mentions(_LATE_DEPENDENCES):
        raise _Unobservable("a race is reported, but libomp misreads GCC's newer dependences")
    free = []
    for compiler in subject.references:
        flags, folder = (
            list_sanitizer_flags(compiler.llvm),
            subject.folder / f"tsan-{compiler.name}",
        )
        try:
            executable = subject.lineup.build(compiler, folder, flags, offload=False)
            races = _list_races(subject, executable, compiler, _REFERENCE_RUNS)
        except (CompilerFailure, _Unobservable):
            continue
        if races:
            raise _Unobservable(f"a race is reported, but in the build by {compiler.name} too")
        free.append(compiler.name)
        if compiler.vote == subject.lineup.family or not subject.compiler:
            break
    if not free:
        raise _Unobservable("a race is reported, but no other build shows whose it is")
    return free[0]


def _list_races(
    subject: Subject, executable: Executable, compiler: NativeCompiler | None, runs: int
) -> list[Race]:
    for attempt in range(runs):
        log = executable.path.with_name(f"races-{attempt}")
        variables = prepare_sanitizer(subject.find_llvm(compiler), log)
        if variables is None:
            raise _Unobservable("Archer is not installed beside libomp")
        sanitized = replace(executable, sanitized=True)
        run = subject.run(sanitized, compiler, max(subject.settings.threads), variables)
        races = read_races(log)
        if races is None:
            raise _Unobservable("the program doesn't run on libomp with Archer")
        if races:
            return races
        if run.completed.ending != "exit":
            raise _Unobservable(f"under ThreadSanitizer the program {run.problem}")
    return []


def _report(race: Race, executable: Executable, subject: Subject, reference: str) -> Finding:
    lines = find_lines(executable.path, (access.address for access in race))
    kinds = " and a ".join(access.kind for access in race)
    message = f"two threads race, with a {kinds}; the build by {reference} has no race"
    places = [(access.kind, lines.get(access.address)) for access in race]
    detail = "\n".join(f"{kind}: {_quote(line)}" for kind, line in places if line)
    own_files = {str(source.path.resolve()) for source in subject.lineup.sources}
    in_source = (line for _, line in places if line and str(Path(line.file).resolve()) in own_files)
    # Generated code may carry the source's name, but not its line numbers.
    first = next(in_source, None) if subject.compiler else None
    file, number = (first.file, first.number) if first else (None, None)
    return Finding("cpu.race", message, file, number, detail=detail or None)


def _quote(line: Line) -> str:
    place = f"{Path(line.file).name}:{line.number}"
    with suppress(UsageError, IndexError):
        return f"{place}: {read_text(Path(line.file)).splitlines()[line.number - 1].strip()[:200]}"
    return place
