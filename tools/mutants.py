"""Count how many random mutants of refc's source the shipped cases kill.

    .venv/bin/pip install -e '.[mutation]'
    .venv/bin/python tools/mutants.py --seed 1

Mutants are drawn uniformly from all that cosmic-ray's operators can make, except in type
annotations, which never run. One is killed if `layers run --up-to gpu --device host` would fail.
Only the cases whose evidence it changes are run, since the others keep their verdicts.
A busy machine can cause a timeout too, so repeat such a kill with `--only`.
"""

from __future__ import annotations

import ast
import compileall
import difflib
import hashlib
import os
import pickle
import random
import resource
import shutil
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, product
from pathlib import Path

import click
from msgspec import Struct
from msgspec.structs import replace

from layers import process, registry
from layers.cases import LANGUAGE_BY_SUFFIX, Case, DirectiveCase, Program
from layers.compilers import Compiler
from layers.reports.progress import Observer
from layers.results import CaseResult, Outcome
from layers.run.plan import Request, plan_cases
from layers.run.scheduler import Scheduler, open_run
from layers.toolchains import managed_folder

REFC = Path(__file__).with_name("refc")

_BATCH = 8
_CASE_SECONDS = 20
_MUTANT_SECONDS = 1800
_MEMORY = 4 << 30
_STAGES = {"parser": "reprint_program", "ast": "build_tree", "semantic": "analyse"}
# Only the `refc` command reaches all of these, so they meet the cases through the REX adapter too.
_COMMAND_FILES = ("cli.py", "__main__.py", "checkpoints.py", "options.py", "unparsing.py")
# Elsewhere, and outside functions, one case computes what later cases reuse.
_STATELESS_PACKAGES = ("analysis", "lowering")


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


# In a process whose `refc` is a mutant


class _FirstFailure(Observer):
    declined = 0

    def finish_case(self, result: CaseResult | None) -> None:
        self.declined += bool(result and result.outcome is Outcome.UNSUPPORTED)
        if result and result.outcome.gates:
            finding = result.findings[0]
            print(f"killed by {result.id[:70]} ({finding.code}: {finding.message[:100]})")
            sys.exit()


def _digest(compiler: Compiler, layer: str, case: Case) -> bytes:
    programs = [case] if isinstance(case, Program) else []
    if isinstance(case, Program):
        programs += (replace(case, path=path) for path in case.sources)
    elif not isinstance(case, DirectiveCase):
        files = sorted(case.path.parent.rglob("*"))
        programs = [Program("", file) for file in files if file.suffix in LANGUAGE_BY_SUFFIX]
    evidence: list[object] = []
    try:
        if isinstance(case, DirectiveCase):
            evidence += compiler.reprint_directives([case])
        evidence += map(getattr(compiler, _STAGES.get(layer, "translate")), programs)
    except Exception as failure:
        evidence.append(failure)
    return hashlib.sha256(ascii(evidence).encode()).digest()


def _open_request(*layers: str) -> Request:
    options = {"device": "host"}
    return Request(layers=layers, jobs=1, timeout=_CASE_SECONDS, use_cache=False, options=options)


def _run_control(healthy_file: Path) -> None:
    """Save each case's digest and the lines that it executes, then run the whole stack."""
    import coverage

    request = _open_request(*registry.LAYER_NAMES)
    tracer = coverage.Coverage(None, include=[f"{Path.cwd()}/refc/*"], config_file=False)
    digests = {}
    with open_run(request) as (config, compiler):
        plan = plan_cases(request, config)
        with tracer.collect():
            for name, cases in plan.items():
                for case in cases:
                    tracer.switch_context(case.id)
                    digests[case.id] = _digest(compiler, name, case)
        data = tracer.get_data()
        users = {
            Path(file).relative_to(Path.cwd() / "refc"): data.contexts_by_lineno(file)
            for file in data.measured_files()
        }
        healthy_file.write_bytes(pickle.dumps(digests))
        for file, cases_by_line in users.items():
            _name_users_file(healthy_file, file).write_bytes(pickle.dumps(cases_by_line))
        Scheduler(replace(request, jobs=None), config, compiler, _FirstFailure()).run(plan)


def _name_users_file(healthy_file: Path, file: Path) -> Path:
    return healthy_file.with_name("-".join(("users", *file.parts)))


def _find_users(healthy_file: Path, file: Path, line: int) -> tuple[set[str], bool]:
    """The cases that execute the statement on this line, and whether it can affect no others."""
    saved = _name_users_file(healthy_file, file)
    by_line = pickle.loads(saved.read_bytes()) if saved.exists() else {}
    nodes = ast.walk(ast.parse((healthy_file.parent / "refc" / file).read_text()))
    around = [node for node in nodes if line in _span_statement(node)]  # The outermost is first.
    users = {case for number in _span_statement(around[-1]) for case in by_line.get(number, ())}
    in_function = any(isinstance(node, ast.FunctionDef) for node in around[:-1])
    return users, not users or (in_function and file.parts[0] in _STATELESS_PACKAGES)


def _span_statement(node: ast.AST) -> range:
    if not isinstance(node, ast.stmt):
        return range(0)
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    return range(first, (node.end_lineno or first) + 1)


def _meet_cases(healthy_file: Path, file: Path, line: int) -> None:
    """Say which case kills this `refc`."""
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
    healthy: dict[str, bytes] = pickle.loads(healthy_file.read_bytes())
    users, spares_others = _find_users(healthy_file, file, line)
    layers = registry.LAYER_NAMES
    request = _open_request(*(layers[3:] if "lowering" in file.parts else layers))
    count, observer = 0, _FirstFailure()
    with open_run(request) as (config, compiler):
        plan = plan_cases(request, config)
        for is_user, name in product([True] if spares_others else [True, False], plan):
            cases = (case for case in plan[name] if (case.id in users) == is_user)
            changed = (case for case in cases if _digest(compiler, name, case) != healthy[case.id])
            while batch := list(islice(changed, _BATCH if count else 1)):
                count += len(batch)
                Scheduler(request, config, compiler, observer).run_layers({name: batch})
    if file.name in _COMMAND_FILES:
        request = replace(request, compiler="rex:refc", layers=layers[:4], keywords="not ::")
        with open_run(request) as (config, compiler):
            Scheduler(request, config, compiler, _FirstFailure()).run()
    print(f"survived; cases: {len(users)} execute it, {count} change, {observer.declined} declined")


# In the main process


def try_mutant(folder: Path, mutant: Mutant | None) -> str:
    with process.scratch_folder(folder) as top:
        shutil.copytree(folder / "refc", top / "refc")
        if mutant:
            (top / "refc" / mutant.file).write_text(mutant.text)
        # refc caches what it reads from headers, and a mutant must not poison that for others.
        env = {
            "PYTHONPATH": os.pathsep.join([str(top), *sys.path[1:]]),
            "PYTHONHASHSEED": "0",
            "XDG_CACHE_HOME": str(top / "cache"),
            "LAYERS_CACHE_DIR": str(folder / "cache"),
            "LAYERS_TOOLCHAIN_DIR": str(managed_folder()),
        }
        worker = (sys.executable, "-P", Path(__file__).resolve(), "--trial", folder / "healthy")
        place = (str(mutant.file), str(mutant.line)) if mutant else (".", "0")
        ran = process.run([*worker, *place], cwd=top, env=env, timeout=_MUTANT_SECONDS)
    if ran.ok:
        return ran.out.strip()
    return f"not judged; the trial {ran.describe_ending()}:\n{ran.err[-1000:]}"


@click.command(help=__doc__)
@click.option("--seed", default=1, show_default=True)
@click.option("--count", default=100, show_default=True)
@click.option("--only", multiple=True, type=int, help="Try just the mutant of this number.")
@click.option("-j", "--jobs", default=os.cpu_count())
@click.option("--trial", type=(Path, Path, int), hidden=True)
def main(
    seed: int, count: int, only: tuple[int, ...], jobs: int, trial: tuple[Path, Path, int] | None
) -> None:
    if trial:
        return _meet_cases(*trial) if trial[2] else _run_control(trial[0])
    drawn = enumerate(islice(draw_mutants(seed), count), 1)
    mutants = {number: mutant for number, mutant in drawn if not only or number in only}
    killed = 0
    with process.scratch_folder() as folder, ThreadPoolExecutor(jobs) as pool:
        shutil.copytree(REFC, folder / "refc")
        compileall.compile_dir(folder / "refc", quiet=1)
        if fate := try_mutant(folder, None):
            raise click.ClickException(f"refc itself is {fate}, so no kill would mean anything")
        fates = pool.map(lambda mutant: try_mutant(folder, mutant), mutants.values())
        for (number, mutant), fate in zip(mutants.items(), fates, strict=True):
            killed += fate.startswith("killed")
            click.echo(f"{number:>3} {mutant.file}:{mutant.line}: {fate}")
            click.echo(mutant.change)
    click.echo(f"{killed} of {len(mutants)} mutants were killed")
    return None


if __name__ == "__main__":
    main()
