"""Count how many random mutants of refc's source the shipped cases kill.

    .venv/bin/pip install -e '.[mutation]'
    .venv/bin/python tools/mutants.py --seed 1

Mutants are drawn uniformly from all that cosmic-ray's operators can make, except in type
annotations, which never run. A search looks for a case that fails, among those whose evidence the
mutant changes. The `layers run` command must then pass that case with refc, and fail it with the
mutant. So a shortcut in the search can lose a kill, but can't make one.
"""

from __future__ import annotations

import ast
import compileall
import difflib
import hashlib
import importlib
import os
import pickle
import pkgutil
import random
import resource
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import groupby, islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

import click
from msgspec import Struct, json
from msgspec.structs import replace

from layers import process, registry
from layers.cases import LANGUAGE_BY_SUFFIX, Case, DirectiveCase, Program
from layers.compilers import Compiler
from layers.results import DECLINED, CaseResult, Outcome, RunResult
from layers.run.plan import Plan, Request, plan_cases
from layers.run.scheduler import Scheduler, open_run
from layers.toolchains import managed_folder

REFC = Path(__file__).with_name("refc")

_SELF = str(Path(__file__).resolve())
_MOST_PROGRAMS = 6  # In one batch.
_SEARCH_TIMEOUT = 10  # For one case. The command that confirms a kill has the default.
_MUTANT_SECONDS = 1800
_MEMORY = 4 << 30
_STAGES = {"parser": "reprint_program", "ast": "build_tree", "semantic": "analyse"}
_FIRST_LAYERS = {"analysis": "semantic", "lowering": "lowering"}  # By refc's package.
# Only the `refc` command reaches all of these, so they meet the cases through the REX adapter too.
_COMMAND_FILES = "__main__ checkpoints cli fortran options stages unparser".split()
_IMPORTING = "import"  # Stands for a case, among those that execute a line.


class Mutant(Struct, frozen=True):
    file: Path  # From refc's folder.
    line: int
    text: str
    change: str


def draw_mutants(seed: int) -> Iterator[Mutant]:
    from cosmic_ray import plugins
    from cosmic_ray.ast import ast_nodes, get_ast
    from cosmic_ray.mutating import mutate_code

    kinds = map(plugins.get_operator, sorted(plugins.operator_names()))
    operators = [kind() for kind in kinds if not kind.arguments()]
    texts = {path: path.read_text() for path in sorted(REFC.rglob("*.py"))}
    nodes = {path: list(ast_nodes(get_ast(text))) for path, text in texts.items()}
    places = [(path, index) for path in nodes for index in range(len(nodes[path]))]
    chance, seen = random.Random(seed), set()
    while True:
        # Most draws are no mutant. Those that are, are uniform: no operator has over two a node.
        (path, index), operator = chance.choice(places), chance.choice(operators)
        positions, choice = (
            list(operator.mutation_positions(nodes[path][index])),
            chance.randrange(2),
        )
        if choice >= len(positions):
            continue
        before = sum(1 for node in nodes[path][:index] for _ in operator.mutation_positions(node))
        text = mutate_code(texts[path], operator, before + choice)
        if text and text not in seen and _read_code(text) not in (None, _read_code(texts[path])):
            seen.add(text)
            diff = difflib.unified_diff(texts[path].splitlines(), text.splitlines(), n=0)
            change = "\n".join(f"    {line[0]} {line[1:].strip()}" for line in list(diff)[3:])
            yield Mutant(path.relative_to(REFC), positions[choice][0][0], text, change)


def _read_code(text: str) -> str | None:
    """The syntax tree without annotations, or None for invalid Python."""
    try:
        tree = ast.parse(text)
    except SyntaxError:
        return None
    for node in ast.walk(tree):
        for field in {"annotation", "returns"}.intersection(node._fields):
            setattr(node, field, None)
    return ast.dump(tree)


class Survey(Struct):
    """What the unchanged refc does with each case."""

    plan: Plan = {}
    stamps: dict[str, bytes] = {}  # Of the cases' own files.
    digests: dict[str, bytes] = {}


class MutantTrial(Struct, frozen=True):
    folder: str  # Holds the unchanged refc and its survey.
    file: str
    line: int
    patience: float
    cleared: tuple[str, ...] = ()  # Suspects that the command did not confirm.


class SuspectCase(Struct, frozen=True):
    compiler: str
    layer: str
    case: str
    finding: str


# In a process of its own, which imports `refc` from its working directory


def _open_request(compiler: str = "refc") -> Request:
    return Request(
        layers=registry.LAYER_NAMES,
        compiler=compiler,
        jobs=1,
        timeout=_SEARCH_TIMEOUT,
        use_cache=False,
        options={"device": "host"},
    )


def _list_programs(case: Case) -> list[Program]:
    if isinstance(case, DirectiveCase):
        return []
    if isinstance(case, Program):
        return [case, *(replace(case, path=path) for path in case.sources)]
    files = sorted(case.path.parent.rglob("*"))
    return [Program("", file) for file in files if file.suffix in LANGUAGE_BY_SUFFIX]


def _digest(compiler: Compiler, layer: str, case: Case, folder: Path) -> bytes:
    evidence: list[object] = []
    try:
        if isinstance(case, DirectiveCase):
            evidence += compiler.reprint_directives([case])
        elif programs := _list_programs(case):
            with _remembering_processes(folder / "preprocessed", _stamp(case)):
                evidence += map(getattr(compiler, _STAGES.get(layer, "translate")), programs)
    except Exception as failure:
        evidence.append((failure, vars(failure)))
    return hashlib.sha256(ascii(evidence).encode()).digest()


def _stamp(case: Case) -> bytes:
    texts = [program.path.read_bytes() for program in _list_programs(case)]
    return hashlib.sha256(ascii((case, texts)).encode()).digest()


def _remembering_processes(folder: Path, stamp: bytes) -> AbstractContextManager[object]:
    """Half of refc's time is the C preprocessor's, whose answer is the same for every mutant."""
    run = subprocess.run

    def run_once(argv: list[str], **options: Any) -> object:
        question = ascii((stamp, argv, options | {"env": None}))
        file = folder / hashlib.sha256(question.encode()).hexdigest()
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            return pickle.loads(file.read_bytes())
        answer = run(argv, **options)
        file.write_bytes(pickle.dumps(answer))
        return answer

    folder.mkdir(exist_ok=True)
    return patch("subprocess.run", run_once)


def _survey(folder: Path) -> None:
    """Save the digest of each new or changed case, and the lines that it executes."""
    import coverage

    saved = folder / "survey"
    survey: Survey = pickle.loads(saved.read_bytes()) if saved.exists() else Survey()
    tracer = coverage.Coverage(folder / "lines", include=[f"{folder}/refc/*"], config_file=False)
    tracer.load()
    request = replace(_open_request(), timeout=None)
    with open_run(request) as (config, compiler), tracer.collect():
        tracer.switch_context(_IMPORTING)
        for module in pkgutil.walk_packages([str(folder / "refc")], "refc."):
            if module.name != "refc.__main__":
                importlib.import_module(module.name)
        survey.plan = plan_cases(request, config)
        for layer, cases in survey.plan.items():
            for case in cases:
                if survey.stamps.get(case.id) != (stamp := _stamp(case)):
                    tracer.switch_context(case.id)
                    survey.digests[case.id] = _digest(compiler, layer, case, folder)
                    survey.stamps[case.id] = stamp
    tracer.save()
    saved.write_bytes(pickle.dumps(survey))


def _find_users(trial: MutantTrial) -> tuple[set[str], bool]:
    """The cases that execute the mutated statement, and whether others may use its result."""
    import coverage

    source = Path(trial.folder, "refc", trial.file)
    data = coverage.CoverageData(Path(trial.folder, "lines"))
    data.read()
    by_line = data.contexts_by_lineno(str(source))
    nodes = ast.walk(ast.parse(source.read_text()))
    around = [node for node in nodes if trial.line in _span_statement(node)]  # Outermost first.
    users = {case for number in _span_statement(around[-1]) for case in by_line.get(number, ())}
    marks = (ast.unparse(mark) for node in around for mark in getattr(node, "decorator_list", ()))
    is_kept = source.name == "headers.py" or any(mark.endswith("cache") for mark in marks)
    return users, bool(users) and (is_kept or _IMPORTING in users)


def _span_statement(node: ast.AST) -> range:
    if not isinstance(node, ast.stmt):
        return range(0)
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    return range(first, (node.end_lineno or first) + 1)


def _search(trial: MutantTrial) -> SuspectCase | str:
    """Find a case that fails with this `refc`, or say how it survived."""
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, resource.RLIM_INFINITY))
    folder, file = Path(trial.folder), Path(trial.file)
    survey: Survey = pickle.loads((folder / "survey").read_bytes())
    users, reaches_all = _find_users(trial)
    names = registry.LAYER_NAMES
    names = names[names.index(_FIRST_LAYERS.get(file.parts[0], names[0])) :]
    cases = [(n, case) for n in names for case in survey.plan[n] if case.id not in trial.cleared]
    random.Random(0).shuffle(cases)  # Neighbours are alike, and would miss a mutant together.
    cases.sort(key=lambda pair: not isinstance(pair[1], DirectiveCase))
    ranked = sorted(cases, key=lambda pair: names.index(pair[0]))
    reached = [pair for pair in ranked if reaches_all or pair[1].id in users]
    changes: Counter[str] = Counter()

    def list_changed(compiler: Compiler) -> Iterator[tuple[str, Case]]:
        for layer, case in reached:
            if _digest(compiler, layer, case, folder) != survey.digests[case.id]:
                changes[layer] += 1
                yield layer, case

    for name in ("refc", "rex:refc") if file.stem in _COMMAND_FILES else ("refc",):
        request = _open_request(name)
        with open_run(request) as (config, compiler):
            not_run = (pair for pair in cases if pair[0] not in ("cpu", "gpu"))
            for layer, batch in _batch(list_changed(compiler) if name == "refc" else not_run):
                [judged] = Scheduler(request, config, compiler).run_layers({layer: batch})
                if judged.reason and not judged.cases:
                    click.echo(f"{layer}: {judged.reason}", err=True)
                for result in judged.cases:
                    if finding := _describe_failure(result):
                        return SuspectCase(name, layer, result.id, finding)
                if sum(os.times()[:4]) > trial.patience:
                    return f"the search gave up, after changes in {dict(changes)}"
    if changes:
        return f"it changes cases that still pass: {dict(changes)}"
    return f"it changes none of the {len(reached)} cases that reach it"


def _batch(cases: Iterable[tuple[str, Case]]) -> Iterator[tuple[str, list[Case]]]:
    """Batches start small, since the first case that a mutant changes is likely to kill it."""
    for (layer, kind), group in groupby(cases, key=lambda pair: (pair[0], type(pair[1]))):
        size = 1
        while batch := [case for _, case in islice(group, size)]:
            yield layer, batch
            size = 4 * size if kind is DirectiveCase else min(2 * size, _MOST_PROGRAMS)


def _describe_failure(result: CaseResult) -> str | None:
    if result.outcome.gates:
        return f"{result.findings[0].code}: {result.findings[0].message[:100]}"
    is_declined = any(note.startswith(DECLINED) for note in result.notes)
    return DECLINED if result.outcome is Outcome.UNSUPPORTED and is_declined else None


# In the main process


class MutantJudge:
    """A folder with the unchanged refc and its survey, from which each trial starts."""

    def __init__(self, parent: Path, patience: float, *, confirms: bool):
        sources = [file.read_bytes() for file in sorted(REFC.rglob("*.*")) if file.suffix != ".pyc"]
        self._folder = parent.resolve() / hashlib.sha256(b"".join(sources)).hexdigest()[:12]
        self._patience, self._confirms = patience, confirms
        if not self._folder.exists():
            shutil.copytree(REFC, self._folder / "refc")
            compileall.compile_dir(self._folder / "refc", quiet=1)
        ran = self._run_python(self._folder, self._folder, _SELF, "--survey")
        if not ran.ok:
            raise click.ClickException(f"the survey {ran.describe_ending()}:\n{ran.err[-2000:]}")

    def try_mutant(self, mutant: Mutant) -> str:
        with process.scratch_folder(self._folder) as top:
            shutil.copytree(self._folder / "refc", top / "refc")
            (top / "refc" / mutant.file).write_text(mutant.text)
            if mutant.file.parts[0] != "frontend":  # Which writes refc's index of the headers.
                shutil.copytree(self._folder / "index", top / "index")
            trial = MutantTrial(str(self._folder), str(mutant.file), mutant.line, self._patience)
            while True:
                ran = self._run_python(top, top, _SELF, "--search", json.encode(trial).decode())
                if not ran.ok:
                    return f"not judged: the search {ran.describe_ending()}:\n{ran.err[-1000:]}"
                found = json.decode(ran.stdout, type=SuspectCase | str)
                if isinstance(found, str):
                    return f"survived: {found}" + "".join(f"; not by {c}" for c in trial.cleared)
                if finding := self._confirm(found, top) if self._confirms else found.finding:
                    return f"killed: {found.compiler} on {found.case[:70]} ({finding})"
                trial = replace(trial, cleared=(*trial.cleared, found.case))

    def _confirm(self, suspect: SuspectCase, top: Path) -> str | None:
        """The command's finding. Both runs share a history, as those of a user do."""
        report = top / "report.json"
        command = ["-m", "layers", "run", "--shipped", "--no-cache", "--device", "host", "-j1"]
        command += ["--compiler", suspect.compiler, "--only", suspect.layer, "--case", suspect.case]
        command += ["--json", str(report)]
        if not self._run_python(self._folder, top, *command).ok:
            return None
        report.unlink()
        if self._run_python(top, top, *command).ok or not report.exists():
            return None
        [layer] = json.decode(report.read_bytes(), type=RunResult).layers
        return _describe_failure(layer.cases[0]) if layer.cases else None

    def _run_python(self, refc_parent: Path, cwd: Path, *words: str) -> process.Completed:
        env = {
            "PYTHONPATH": os.pathsep.join([str(refc_parent), *sys.path[1:]]),
            "PYTHONHASHSEED": "0",
            "REFC_CACHE_DIR": str(refc_parent / "index"),
            "LAYERS_CACHE_DIR": str(self._folder.parent / "cache"),
            "LAYERS_TOOLCHAIN_DIR": str(managed_folder()),
        }
        argv = [sys.executable, "-P", *words]
        return process.run(argv, cwd=cwd, env=env, timeout=_MUTANT_SECONDS)


@click.command(help=__doc__)
@click.option("--seed", default=1, show_default=True)
@click.option("--count", default=100, show_default=True)
@click.option("--only", multiple=True, type=int, help="Try just the mutant of this number.")
@click.option("--keep", type=Path, help="A folder that keeps the survey for the next run.")
@click.option("--patience", default=120.0, show_default=True, help="CPU-seconds for one search.")
@click.option("--confirm/--no-confirm", default=True, help="Whether the command checks each kill.")
@click.option("-j", "--jobs", default=os.cpu_count())
@click.option("--survey", is_flag=True, hidden=True)
@click.option("--search", hidden=True)
def main(
    *,
    seed: int,
    count: int,
    only: tuple[int, ...],
    keep: Path | None,
    patience: float,
    confirm: bool,
    jobs: int,
    survey: bool,
    search: str | None,
) -> None:
    if survey:
        return _survey(Path.cwd())
    if search:
        return click.echo(json.encode(_search(json.decode(search, type=MutantTrial))))
    drawn = enumerate(islice(draw_mutants(seed), count), 1)
    mutants = {number: mutant for number, mutant in drawn if not only or number in only}
    killed = 0
    with nullcontext(keep) if keep else process.scratch_folder() as folder:
        judge = MutantJudge(folder, patience, confirms=confirm)
        with ThreadPoolExecutor(jobs) as pool:
            fates = pool.map(judge.try_mutant, mutants.values())
            for (number, mutant), fate in zip(mutants.items(), fates, strict=True):
                killed += fate.startswith("killed")
                click.echo(f"{number:>3} {mutant.file}:{mutant.line}: {fate}\n{mutant.change}")
    return click.echo(f"{killed} of {len(mutants)} mutants were killed")


if __name__ == "__main__":
    main()
