"""`layers run --against C`: run two compilers, and show what differs between them.

The run's verdict and exit status stay those of `--compiler`. The other compiler only gives the
baseline, so nothing is blessed or accepted on its behalf.
"""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator

from click import style
from msgspec import Struct
from msgspec.structs import asdict, replace

from layers import registry
from layers.cases import Program
from layers.compilers import Compiler
from layers.errors import CompilerFailure, Unavailable, UsageError
from layers.files import read_text
from layers.reports.progress import Observer
from layers.reports.text import escape_controls, format_diff
from layers.results import CaseResult, LayerResult, Outcome, RunResult, Status
from layers.run.plan import Plan, Request, plan_cases
from layers.run.scheduler import Scheduler, open_run

MAX_DIFF_LINES = 60
MAX_DIFFS_SHOWN = 10

_REGION_PREFIX = re.compile(r"\bOUT__\d+__[^\W_]+__")
_NUMBERED = re.compile(r"\b(_\w*?[A-Za-z]_*|\w+p__)(\d+)\b")
# A known failure is a failure: the two compilers' lists of them may differ.
_PLAIN = {Outcome.XFAILED: Outcome.FAILED, Outcome.XPASSED: Outcome.PASSED}


class VerdictChange(Struct, frozen=True):
    layer: str
    case: str | None  # None for a whole layer that only one of the compilers ran.
    before: str  # With the other compiler.
    after: str


class FileChange(Struct, frozen=True):
    case: str
    file: str
    diff: str


class Comparison(Struct, frozen=True):
    compiler: str
    verdicts: list[VerdictChange]
    files: list[FileChange]
    programs_compared: int
    notes: list[str]


class ComparedRun(RunResult, kw_only=True):
    against: Comparison


def run_against(request: Request, other: str, observer: Observer) -> ComparedRun:
    baseline = replace(request, compiler=other, bless=False, accept_failures=False)
    with open_run(request) as (config, compiler), open_run(baseline) as (_, old_compiler):
        old_compiler.require()
        plan = plan_cases(request, config)
        result = Scheduler(request, config, compiler, observer).run(plan)
        if request.only_failed or request.shard:
            ran = {case.id for layer in result.layers for case in layer.cases}
            plan = {name: [c for c in cases if c.id in ran] for name, cases in plan.items()}
        # The baseline's own failures must not hide the layers above them.
        baseline = replace(baseline, only_failed=False, shard=None, keep_going=True)
        judged = {
            r.name: plan[r.name] if r.status is not Status.BLOCKED else [] for r in result.layers
        }
        old_layers = []
        if any(judged.values()):
            old_layers = Scheduler(baseline, config, old_compiler).run(judged).layers
        verdicts = [
            change
            for old, new in zip(old_layers, result.layers, strict=False)
            for change in _compare_verdicts(old, new)
        ]
        programs = _list_programs(plan)
        notes = []
        if not programs:
            notes.append("no files were compared: no program reaches the lowering layer")
        elif any(own.native or "lowering" not in own.layers for own in (compiler, old_compiler)):
            programs = []
            notes.append("no files were compared: both compilers must be source-to-source")
        files = [c for program in programs for c in _compare_files(program, old_compiler, compiler)]
        comparison = Comparison(old_compiler.name, verdicts, files, len(programs), notes)
    return ComparedRun(**asdict(result), against=comparison)


def _compare_verdicts(old: LayerResult, new: LayerResult) -> Iterator[VerdictChange]:
    if new.status is Status.BLOCKED:
        return
    if not (old.cases and new.cases):
        if old.status is not new.status:
            yield VerdictChange(new.name, None, old.status, new.status)
        return
    before, after = ({case.id: _describe(case) for case in layer.cases} for layer in (old, new))
    for case_id in {**after, **before}:
        pair = before.get(case_id, "not judged"), after.get(case_id, "not judged")
        if pair[0] != pair[1]:
            yield VerdictChange(new.name, case_id, *pair)


def _describe(case: CaseResult) -> str:
    outcome = _PLAIN.get(case.outcome, case.outcome)
    codes = sorted({finding.code for finding in case.findings if outcome is not Outcome.PASSED})
    return f"{outcome} ({', '.join(codes)})" if codes else str(outcome)


def _list_programs(plan: Plan) -> list[Program]:
    lowered = registry.LAYER_NAMES[registry.LAYER_NAMES.index("lowering") :]
    cases = (case for name in lowered for case in plan.get(name, ()))
    return list({case.id: case for case in cases if isinstance(case, Program)}.values())


def _compare_files(program: Program, old: Compiler, new: Compiler) -> Iterator[FileChange]:
    before, after = _generate(program, old), _generate(program, new)
    for name in sorted(before.keys() | after.keys()):
        was, now = before.get(name, "").splitlines(), after.get(name, "").splitlines()
        labels = f"{old.name}/{name}", f"{new.name}/{name}"
        if diff := "\n".join(difflib.unified_diff(was, now, *labels, lineterm="")):
            yield FileChange(program.id, name, diff)


def _generate(program: Program, compiler: Compiler) -> dict[str, str]:
    """The normalised files. A compiler that fails writes none, and its verdict says why."""
    files: dict[str, str] = {}
    if compiler.takes_language(program.language, "lowering", True):
        for path in (program.path, *program.sources):
            try:
                written = compiler.translate(replace(program, path=path)).read_texts()
            except (CompilerFailure, UsageError, Unavailable):
                continue
            own_names = set(re.findall(r"\w+", read_text(path)))
            files |= {name: normalise(text, own_names) for name, text in written.items()}
    return files


def normalise(text: str, own_names: set[str]) -> str:
    """Drop the hashes and counters of regions, and number each function's temporaries afresh.

    Temporaries stay distinct, so using the wrong one still shows. `own_names` are the user's.
    """
    numbers: dict[str, dict[str, int]] = {}

    def renumber(match: re.Match[str]) -> str:
        if match[0] in own_names or match[0].startswith(("__kmpc_", "__builtin_")):
            return match[0]
        seen = numbers.setdefault(match[1], {})
        return f"{match[1]}{seen.setdefault(match[2], len(seen))}"

    lines = []
    for line in _REGION_PREFIX.sub("OUT__N__HASH__", text).split("\n"):
        lines.append(_NUMBERED.sub(renumber, line))
        if line.startswith("}"):
            numbers.clear()
    return "\n".join(lines)


def format_comparison(comparison: Comparison, *, verbose: bool) -> Iterator[str]:
    yield style(f"\nagainst {escape_controls(comparison.compiler)}:", bold=True)
    for change in comparison.verdicts:
        subject = " ".join(filter(None, (change.layer, change.case)))
        yield escape_controls(f"  {subject}: {change.before} -> {change.after}")
    # A helper file is the same for every case, and so is its diff.
    diffs = list({change.diff: change for change in reversed(comparison.files)}.values())[::-1]
    for file in diffs if verbose else diffs[:MAX_DIFFS_SHOWN]:
        lines = format_diff(file.diff)
        yield style(escape_controls(f"\n{file.case}: {file.file}"), bold=True)
        shown = lines if verbose else lines[:MAX_DIFF_LINES]
        yield from shown
        if len(lines) > len(shown):
            yield f"({len(lines) - len(shown)} more lines: see -v)"
    if not verbose and len(diffs) > MAX_DIFFS_SHOWN:
        yield f"\n({len(diffs) - MAX_DIFFS_SHOWN} more diffs: see -v)"
    yield from (f"  note: {note}" for note in comparison.notes)
    changed = len({change.case for change in comparison.files})
    summary = f"  verdicts that differ: {len(comparison.verdicts)}"
    if comparison.programs_compared:
        summary += f"; programs whose files differ: {changed} of {comparison.programs_compared}"
    yield summary
