"""Check that the unparsed source computes what the original does, apart from its directives.

The cheapest evidence comes first: the same tokens, then the same machine code, then an edit that
surely changes a statement, and last the output of both programs on one thread.
"""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import suppress

from msgspec.structs import replace

from ast_tests.edits import ANY_LINE, find_sure_edit
from layers import process, registry
from layers.cases import Program
from layers.cases.fortran_modules import order_files
from layers.errors import CompilerFailure, Rejected, UsageError
from layers.execution.executable import Builder, Executable, split_link_flags
from layers.execution.native import LENIENT_FLAGS, list_libraries
from layers.layer import Context
from layers.openmp.directives import SENTINEL
from layers.programs.preprocessing import Source
from layers.results import Finding, Verdict
from layers.toolchains import Tool

_CODE = "ast.code-changed"
_SAME_PLACE = (f"-D__LINE__={ANY_LINE}", '-D__FILE__="file"')
_LABEL = re.compile(r"\.L\w+|(?<=\w)\.\d+\b")
_EXPORT = re.compile(r"(?m)^\s*\.globl\s+(\S+)")
_CLOCK = re.compile(r"(?i)time\w*\s*\(|clock\w*\s*\(|rdtsc|getrusage")
_RUN_SECONDS = 10.0
_SURE_SLOWDOWN = 50  # A run that times out has hung only if the original is this much quicker.


def check_ordinary_code(program: Program, stand_in: Program, context: Context) -> Verdict:
    """Compare the program with `stand_in`, which has the unparsed text as its file."""
    source = context.read_source(program)
    if _list_code(source.text) == _list_code(stand_in.path.read_text(encoding="utf-8")):
        return Verdict(checked=1)
    with context.workspace.scratch_folder() as folder:
        builder = Builder(_find_back_end(program, context), folder, context.workspace.timeout)
        try:
            original = _compile(builder, program)
        except CompilerFailure as failure:
            return _leave_unchecked(f"the system's compiler fails on the original: {failure}")
        try:
            unparsed = _compile(builder, stand_in)
        except Rejected as failure:
            message = f"the unparsed source no longer compiles: {failure}"
            return Verdict((Finding(_CODE, message, detail=failure.output),), checked=1)
        except CompilerFailure as failure:
            return _leave_unchecked(f"the system's compiler fails on it: {failure}")
        if unparsed == original:
            return Verdict(checked=1)
        finding = _find_edit(program, stand_in, context) or _compare_exports(original, unparsed)
        if finding:
            return Verdict((finding,), checked=1)
        return _compare_runs(builder, source, program, stand_in)


def _list_code(text: str) -> list[str]:
    lines = (line.strip() for line in text.replace("\\\n", "").split("\n"))
    return [line for line in lines if line and not SENTINEL.match(line)]


def _leave_unchecked(reason: str) -> Verdict:
    return Verdict(
        notes=(f"the unparsed code differs, and is not compared: {reason}",), unchecked=1
    )


def _find_back_end(program: Program, context: Context) -> Tool:
    """Return the system's compiler without OpenMP. Fortran keeps it, for the `!$` lines."""
    tool = context.compiler.preprocessor(program.language)
    keeps_openmp = program.language == "fortran"
    argv = (word for word in tool.argv if keeps_openmp or not word.startswith("-fopenmp"))
    return Tool((*argv, *LENIENT_FLAGS), tool.env)


def _compile(builder: Builder, program: Program) -> str:
    """Return optimised assembly with renumbered labels, where most respellings leave no trace."""
    options = ("-O2", "-g0", "-fkeep-static-functions", *_SAME_PLACE)
    text = builder.run(*split_link_flags(program.flags)[0], *options, "-S", program.path, "-o-").out
    numbers: defaultdict[str, int] = defaultdict(lambda: len(numbers))
    return _LABEL.sub(lambda label: f".{numbers[label[0]]}", text)


def _find_edit(program: Program, stand_in: Program, context: Context) -> Finding | None:
    if program.language == "fortran":
        return None
    with suppress(UsageError):
        pinned = (replace(side, flags=(*side.flags, *_SAME_PLACE)) for side in (program, stand_in))
        if edit := find_sure_edit(*map(context.read_source, pinned)):
            old, new = edit
            message = "the unparsed source changes what this statement computes"
            return Finding(
                _CODE, message, old.file, old.line, expected=str(old), found=str(new or "nothing")
            )
    return None


def _compare_exports(original: str, unparsed: str) -> Finding | None:
    """Compare the names that other files can link against."""
    before, after = (set(_EXPORT.findall(assembly)) for assembly in (original, unparsed))
    if before == after:
        return None
    name = min(before ^ after)
    change = "no longer exports" if name in before else "also exports"
    return Finding(_CODE, f"the unparsed source {change} '{name}'")


def _compare_runs(builder: Builder, source: Source, program: Program, stand_in: Program) -> Verdict:
    """Run both. An unparser may expand `__LINE__` or keep it, so they may agree in either way."""
    if "cpu" not in registry.list_up_to(program.up_to or "cpu"):
        return _leave_unchecked("the case is not to be run")
    has_clock = any(_CLOCK.search(part.text) for part in source.segments if not part.system)
    for flags in ((), _SAME_PLACE):
        pair = (replace(side, flags=(*side.flags, *flags)) for side in (program, stand_in))
        try:
            verdict = _run_both(builder, *pair, has_clock=has_clock)
        except CompilerFailure:
            return _leave_unchecked("it is no whole program")
        if not verdict.findings:
            break
    return verdict


def _run_both(builder: Builder, program: Program, stand_in: Program, *, has_clock: bool) -> Verdict:
    """Compare their output, as far as the original's is the same at two levels of optimisation."""
    before = _run(builder, program, program, "-O0")
    if not before.ok:
        return _leave_unchecked(f"on one thread the original {before.describe_ending()}")
    first = _run(builder, stand_in, program, "-O0")
    if first.ok and first.stdout == before.stdout:
        return Verdict(checked=1)
    second, after = _run(builder, stand_in, program, "-O2"), _run(builder, program, program, "-O2")
    right, again = before.out.splitlines(), after.out.splitlines()
    is_slow = "timeout" in (first.ending, second.ending)
    if is_slow and before.seconds * _SURE_SLOWDOWN > _RUN_SECONDS:
        return _leave_unchecked("it runs for too long")
    if not after.ok or len(right) != len(again):
        return _leave_unchecked("the original's output is unstable")
    if not first.ok and not second.ok:
        message = f"on one thread the unparsed program {first.describe_ending()}"
        return Verdict((Finding(_CODE, message, expected="status 0"),), checked=1)
    outputs = [[*run.out.splitlines(), "nothing more"] for run in (first, second)]
    ends = ([*lines, "nothing more"] for lines in (right, again))
    for wanted, repeated, found, confirmed in zip(*ends, *outputs, strict=False):
        may_be_time = has_clock and re.search(r"\d\.\d|(?i:time|sec|\d ?[mun]?s\b)", wanted)
        if wanted == repeated != found == confirmed and not may_be_time:
            message = "on one thread the unparsed program prints something else"
            return Verdict((Finding(_CODE, message, expected=wanted, found=found),), checked=1)
    return Verdict(checked=1)


def _run(builder: Builder, built: Program, case: Program, level: str) -> process.Completed:
    compiling, linking = split_link_flags(built.flags)
    files = order_files(built)
    runtimes = ("-lgomp", "-lgfortran") if built.language == "fortran" else ("-lgomp",)
    output = builder.folder / "program"
    builder.run(
        *compiling, level, *files, *linking, *list_libraries(files), *runtimes, "-o", output
    )
    stdin = case.sidecar(".stdin")
    execution = Executable(output, {"OMP_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1"}).run(
        case.split_words("args"),
        timeout=min(builder.timeout, _RUN_SECONDS),
        stdin=stdin.read_bytes() if stdin.is_file() else b"",
    )
    return execution.completed
