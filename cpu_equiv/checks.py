"""Build a program with the compiler under test, and hand it to a `Trial`, which judges its runs."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from cpu_equiv.builds import BackEndFailure, build_under_test, read_sources, translate_all
from cpu_equiv.keys import KEYS
from cpu_equiv.observations import observe
from cpu_equiv.observations.subject import Subject
from cpu_equiv.panel import Lineup, Panel
from cpu_equiv.runs import Runner
from cpu_equiv.settings import Settings, list_settings
from cpu_equiv.traits import DEVICE_ROUTINE, Traits
from cpu_equiv.trial import Trial
from layers.cases import Program
from layers.errors import CompilerFailure, Rejected, UsageError
from layers.execution.executable import Executable
from layers.execution.native import compile_objects, list_foreign_languages
from layers.execution.vectors import UnfitProcessor
from layers.layer import Context
from layers.programs.model import read_model
from layers.programs.preprocessing import Source
from layers.results import Finding, Outcome, Verdict

_UNDEFINED = re.compile(r"undefined (?:reference to|symbol:) [`']?([^'\n]+)")
_RUNTIME_NAME = re.compile(r"\bomp_\w+")
# The names that a runtime adds to OpenMP's own.
_EXTENSION = re.compile(r"_*(?:kmpc?|tgt|ompc|omp[txd]|llvm_omp|GOMP|GOACC|acc)_\w+")


def check_program(program: Program, context: Context) -> Verdict | None:
    sources = read_sources(program, context)
    script = program.script
    if script and script.goal == "compile":
        return _check_compilation(program, context)
    if not _is_runnable(program, sources):
        return None
    if script and script.goal == "run" and not script.runs:
        return Verdict(unsupported="; ".join(script.describe_unread()))
    native = context.compiler.native_for(program)
    if native and (foreign := list_foreign_languages(program, native)):
        return Verdict(unsupported=f"the compiler doesn't build the program's {foreign[0]} files")
    every_settings = list_settings(program)
    with context.workspace.scratch_folder() as folder:
        lineup = Lineup(program, sources, context, folder)
        try:
            if lineup.traits.offloads and context.options.get("device") == "cuda":
                return _judge_on_gpu(every_settings, lineup, folder)
            executable = build_under_test(
                program, context.compiler, folder / "own", offload=lineup.traits.offloads
            )
        except (Rejected, BackEndFailure) as failure:
            return _judge_failed_build(lineup, failure)
        except UnfitProcessor as lack:
            return Verdict(unsupported=lack.message, lasting=False)
        if script and script.goal == "link":
            return Verdict(notes=("the test asks only to be linked",), checked=1)
        return _judge_on_host(every_settings, lineup, executable, folder)


def _judge_on_host(
    every_settings: list[Settings], lineup: Lineup, executable: Executable, folder: Path
) -> Verdict:
    def rebuild(place: Path, flags: Sequence[str]) -> Executable:
        # A native compiler's target regions then run on the host, where a sanitizer sees them.
        compiler = lineup.context.compiler
        return build_under_test(lineup.program, compiler, place, offload=False, flags=flags)

    def judge(panel: Panel) -> Verdict:
        is_first = panel.runner.settings is every_settings[0]
        verdict = Trial(panel, executable).judge()
        if verdict.outcome is not Outcome.PASSED or not is_first:
            return verdict
        return observe(Subject(panel, executable, rebuild), verdict)

    return _judge_each(every_settings, lineup, judge, folder)


def _judge_on_gpu(every_settings: list[Settings], lineup: Lineup, folder: Path) -> Verdict:
    from cpu_equiv.real_device.device import obtain_runs
    from cpu_equiv.real_device.jobs import narrow_settings

    def judge(panel: Panel) -> Verdict:
        with lineup.context.workspace.scratch_folder() as place:
            return Trial(panel, obtain_runs(lineup, panel.runner.settings, place)).judge()

    return _judge_each(list(map(narrow_settings, every_settings)), lineup, judge, folder)


def _judge_each(
    every_settings: list[Settings], lineup: Lineup, judge: Callable[[Panel], Verdict], folder: Path
) -> Verdict:
    """Judge each run that the case asks for, up to the first that fails."""
    verdicts = []
    for settings in every_settings:
        verdict = judge(Panel(lineup, Runner(settings, folder, lineup.context.workspace.timeout)))
        if settings.scripted:
            line = settings.scripted.line
            located = (f if f.line else replace(f, line=line) for f in verdict.findings)
            verdict = replace(verdict, findings=tuple(located))
        verdicts.append(verdict)
        if verdict.findings:
            break
    excuses = [verdict.unsupported for verdict in verdicts if verdict.unsupported]
    if len(excuses) == len(verdicts):
        return verdicts[0]
    return replace(
        verdicts[-1],
        notes=tuple(dict.fromkeys([*(note for v in verdicts for note in v.notes), *excuses])),
        unsupported=None,
        checked=sum(verdict.checked for verdict in verdicts),
        unchecked=sum(verdict.unchecked for verdict in verdicts) + len(excuses),
    )


def _check_compilation(program: Program, context: Context) -> Verdict:
    if native := context.compiler.native_for(program):
        with context.workspace.scratch_folder() as folder:
            compile_objects(program, native, folder, timeout=context.workspace.timeout)
    else:
        translate_all(context.compiler, program)
    return Verdict(notes=("the test asks only to be compiled",), checked=1)


def _is_runnable(program: Program, sources: Sequence[Source]) -> bool:
    if read_model(sources[0]).has_main:
        return True
    sidecars = [file for file in map(program.sidecar, (".expected", ".stdin")) if file.exists()]
    own = [a for a in program.annotations if a.key in KEYS and a.file == program.path]
    # A suite may list all of a program's files, and then the one with `main` stands for them.
    is_part = not sidecars and not own and _is_among_sources(program)
    if not is_part and any(read_model(source).has_main for source in sources[1:]):
        return True
    if not sidecars and not own:  # If its script says that it runs, the linker shall judge.
        return bool(program.script and program.script.runs)
    what = sidecars[0].name if sidecars else f"'{own[0].key}'"
    line = None if sidecars else own[0].line
    raise UsageError(f"{what} is never evaluated: the program has no main", program.path, line)


def _is_among_sources(program: Program) -> bool:
    return any(
        (annotation.file.parent / name).resolve() == program.path.resolve()
        for annotation in program.find_all("sources")
        for name in shlex.split(annotation.value)
    )


def _judge_failed_build(lineup: Lineup, failure: CompilerFailure) -> Verdict:
    """Blame the compiler, unless the case calls a function that it has no right to expect."""
    missing = _UNDEFINED.findall(failure.output)
    for name in filter(_EXTENSION.fullmatch, missing):
        if lineup.traits.mentions(rf"\b{name}\b"):
            return Verdict(
                unsupported=f"it calls {name}, which the compiler's runtime doesn't have"
            )
    if not lineup.has_device and (routine := next(filter(DEVICE_ROUTINE.match, missing), None)):
        return Verdict(unsupported=f"it calls {routine}, and the compiler has no offload runtime")
    if isinstance(failure, BackEndFailure) and (name := _find_lacking_name(lineup, failure)):
        return Verdict(unsupported=f"it uses {name}, which the back end's runtime doesn't have")
    builds = (*lineup.references, *lineup.others, lineup.serial)
    # An OpenMP routine, or a name that the compiler made up, is the compiler's to supply.
    own = [m for m in missing if not m.startswith("omp_") and _is_named_in(m, lineup.traits)]
    if own and all(isinstance(build.make(), str) for build in builds):
        advice = "name its other files in 'sources', or a library in 'flags'"
        raise UsageError(f"no compiler links it: '{own[0]}' is undefined; {advice}")
    if isinstance(failure, Rejected):
        if missing and not failure.diagnostics:
            raise Rejected(f"it doesn't link: '{missing[0]}' is undefined", (), failure.output)
        raise failure
    message = f"the generated code doesn't build: {failure}"
    return Verdict((Finding("cpu.build-failed", message, detail=failure.output),))


def _find_lacking_name(lineup: Lineup, failure: BackEndFailure) -> str | None:
    """Find an OpenMP name for whose lack the same back end can't build the original either."""
    name = _RUNTIME_NAME.search(failure.message)
    if not (name and lineup.references and lineup.traits.mentions(rf"\b{name[0]}\b")):
        return None
    problem = lineup.references[0].make()
    return name[0] if isinstance(problem, str) and name[0] in problem else None


def _is_named_in(symbol: str, traits: Traits) -> bool:
    """Whether the source spells a linker's symbol, such as `f`, `space::f(int)` or `f_`."""
    name = re.split(r"[(<\[]", symbol)[0].rpartition("::")[2].removesuffix("_")
    return name == "main" or traits.mentions(rf"\b{re.escape(name)}_?\b")
