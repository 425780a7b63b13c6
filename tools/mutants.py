"""Count how many random mutants of refc's source the shipped cases kill.

    .venv/bin/pip install -e '.[mutation]'
    .venv/bin/python tools/mutants.py --seed 1

Mutants are drawn uniformly from all that cosmic-ray's operators can make, except in type
annotations, which never run. One is killed if `layers run --up-to gpu --device host` would fail.
Only the cases whose evidence it changes are run, since the others keep their verdicts.
"""

from __future__ import annotations

import ast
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
from itertools import islice
from pathlib import Path

import click
from msgspec import Struct
from msgspec.structs import replace

from layers import process, registry
from layers.cases import LANGUAGE_BY_SUFFIX, Case, DirectiveCase, Program
from layers.compilers import Compiler
from layers.results import CaseResult
from layers.running.plan import Request, plan_cases
from layers.running.scheduler import Observer, Scheduler, open_run
from layers.toolchains import managed_folder

REFC = Path(__file__).with_name("refc")

_BATCH = 8
_CASE_SECONDS = 30
_MUTANT_SECONDS = 1800
_MEMORY = 4 << 30
_STAGES = {"parser": "reprint_program", "ast": "build_tree", "semantic": "analyse"}
# Only the `refc` command reaches all of these, so they meet the cases through the REX adapter too.
_COMMAND_FILES = ("cli.py", "__main__.py", "checkpoints.py", "options.py", "unparsing.py")

Digests = dict[tuple[str, str], bytes]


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
    def finish_case(self, result: CaseResult | None) -> None:
        if result and result.outcome.gates:
            print(f"killed by {result.id[:70]} ({result.findings[0].code})")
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


def _meet_cases(healthy_file: Path, file: Path) -> None:
    """Say which case kills this `refc`. The first call is the control, and saves its digests."""
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
    layers = registry.LAYER_NAMES
    if "lowering" in file.parts:  # The front layers can't be the first to see it.
        layers = (*layers[3:], *layers[:3])
    request = Request(
        layers=layers, jobs=1, timeout=_CASE_SECONDS, use_cache=False, options={"device": "host"}
    )
    with open_run(request) as (config, compiler):
        plan = plan_cases(request, config)
        if not healthy_file.exists():
            digests = {(n, c.id): _digest(compiler, n, c) for n in plan for c in plan[n]}
            healthy_file.write_bytes(pickle.dumps(digests))
            Scheduler(replace(request, jobs=None), config, compiler, _FirstFailure()).run(plan)
            return
        healthy: Digests = pickle.loads(healthy_file.read_bytes())
        count = 0
        for name, cases in plan.items():
            changed = (c for c in cases if _digest(compiler, name, c) != healthy[name, c.id])
            while batch := list(islice(changed, _BATCH if count else 1)):
                count += len(batch)
                Scheduler(request, config, compiler, _FirstFailure()).run_layers({name: batch})
    if file.name in _COMMAND_FILES:
        request = replace(request, compiler="rex:refc", layers=layers[:4], keywords="not ::")
        with open_run(request) as (config, compiler):
            Scheduler(request, config, compiler, _FirstFailure()).run()
    print(f"survived; it changes the evidence of {count} cases")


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
        worker = [sys.executable, "-P", __file__, "--meet-cases", folder / "healthy"]
        ran = process.run(
            [*worker, mutant.file if mutant else "."], env=env, timeout=_MUTANT_SECONDS
        )
    if not ran.ok:
        raise click.ClickException(f"the trial {ran.describe_ending()}:\n{ran.err[-2000:]}")
    return ran.out.strip()


@click.command(help=__doc__)
@click.option("--seed", default=1, show_default=True)
@click.option("--count", default=100, show_default=True)
@click.option("--only", multiple=True, type=int, help="Try just the mutant of this number.")
@click.option("-j", "--jobs", default=os.cpu_count())
@click.option("--meet-cases", type=(Path, Path), hidden=True)
def main(
    seed: int, count: int, only: tuple[int, ...], jobs: int, meet_cases: tuple[Path, Path] | None
) -> None:
    if meet_cases:
        return _meet_cases(*meet_cases)
    drawn = enumerate(islice(draw_mutants(seed), count), 1)
    mutants = {number: mutant for number, mutant in drawn if not only or number in only}
    killed = 0
    with process.scratch_folder() as folder, ThreadPoolExecutor(jobs) as pool:
        shutil.copytree(REFC, folder / "refc")
        if fate := try_mutant(folder, None):
            raise click.ClickException(f"refc itself is {fate}, so no kill would mean anything")
        fates = pool.map(lambda mutant: try_mutant(folder, mutant), mutants.values())
        for (number, mutant), fate in zip(mutants.items(), fates, strict=True):
            killed += fate.startswith("killed")
            click.echo(f"{number:>3} {mutant.file}:{mutant.line}: {fate}")
            if not fate.startswith("killed"):
                click.echo(mutant.change)
    click.echo(f"{killed} of {len(mutants)} mutants were killed")
    return None


if __name__ == "__main__":
    main()
