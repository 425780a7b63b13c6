"""Give each failure of a run its folder."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
import zlib
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import click
import msgspec

from layers import process
from layers.cases import Case
from layers.cases.folders import KEPT_FINDING
from layers.compilers import Compiler
from layers.errors import UsageError
from layers.layer import Context
from layers.reports.text import format_count, format_finding
from layers.results import CaseResult, Outcome, RunResult
from layers.run.plan import Request, plan_cases
from layers.run.scheduler import open_run
from layers.run.workers import Workers
from layers.triage.drafts import make_draft
from layers.triage.faults import Fault, is_ours
from layers.triage.repro.retrial import Retrial, retry
from layers.triage.repro.scripts import EVIDENCE, REPLAY, SCRIPT, write_script

CONFIG = "compiler.toml"
_LONGEST_NAME = 60
_REPLAY_SCRIPT = """#!/bin/sh
# Judge the kept case again, with the layers on PATH or else with the one that kept it.
command -v layers >/dev/null || layers() {{ {python} -P -m layers "$@"; }}
cd -- "$(dirname -- "$0")" && {command}
"""


def keep_failures(request: Request, run: RunResult, folder: Path) -> list[str]:
    """Set each failure's `kept`, and return what to tell the user."""
    failures = [
        (layer.name, result)
        for layer in run.layers
        for result in layer.cases
        if result.outcome.gates and result.outcome is not Outcome.XPASSED
        if result.findings and not any(map(is_ours, result.findings))
    ]
    if not failures:
        return []
    with open_run(request) as (config, compiler):
        plan = plan_cases(request, config)
        cases = {case.id: case for listed in plan.values() for case in listed}
        context = Context(compiler, options=request.options)

        def keep(index: int) -> str | None:
            layer, result = failures[index]
            return keep_failure(
                cases[result.id], layer, result, context, _name_folder(folder, layer, result.id)
            )

        with closing(Workers(keep)) as workers:
            jobs = request.jobs or process.count_cores()
            answers = dict(workers.map(range(len(failures)), jobs))
    messages = []
    for index, (layer, result) in enumerate(failures):
        if isinstance(answer := answers[index], Exception):
            messages.append(f"{result.id} was not kept: {answer}")
            continue
        result.kept = str(_name_folder(folder, layer, result.id) / SCRIPT)
        messages += [f"{result.kept}: {answer}"] if answer else []
    kept = [result.kept for _, result in failures if result.kept]
    if kept:
        example = shlex.quote(kept[0] if kept[0].startswith(("/", ".")) else f"./{kept[0]}")
        messages.append(
            f"kept {format_count(len(kept), 'failure')} in {folder}; to see one: {example}"
        )
    return messages


def keep_failure(
    case: Case, layer: str, result: CaseResult, context: Context, folder: Path
) -> str | None:
    """Fill one folder, and try its script. Return a warning if that doesn't show the fault."""
    draft = make_draft(case)
    folder = folder.resolve()
    if any(path.resolve().is_relative_to(folder) for path in draft.originals):
        raise UsageError("this holds the case itself", folder)
    if (folder / KEPT_FINDING).exists():
        shutil.rmtree(folder)
    copy = draft.write(folder / "sources")
    retrial = retry(copy, Fault(layer, result.findings[0]), context)
    lines = (line for finding in result.findings for line in format_finding(finding))
    texts = {
        KEPT_FINDING: click.unstyle("\n".join([f"{layer} {result.id}", *lines, ""])),
        CONFIG: format_compiler(context.compiler),
        REPLAY: _write_replay(draft.name, layer, context),
    }
    _write_files(folder, {name: os.fsencode(text) for name, text in texts.items()})
    return _install_script(retrial, result, folder)


def _install_script(retrial: Retrial, result: CaseResult, folder: Path) -> str | None:
    _write_files(folder, write_script(retrial, result, folder))
    status = _run_script(retrial, folder, "output")
    if retrial.showing and status == 0:
        # Its runs may miss a rare fault, or take a wrong value for one that varies.
        shutil.rmtree(folder / "output")
        return _install_script(
            replace(retrial, steps=retrial.steps[:-1], showing=None), result, folder
        )
    if (folder / "output" / EVIDENCE).exists():
        (folder / "output" / EVIDENCE).rename(folder / EVIDENCE)
        if not _is_steady(retrial, folder):
            return "without layers, this script can't tell whether the fault is there"
    elif status != 1:
        return "the fault didn't show when this script was tried; it may be flaky"
    return None


def format_compiler(compiler: Compiler) -> str:
    """A configuration whose default compiler is this one."""
    import tomlkit

    table = msgspec.to_builtins(compiler.settings)
    stated = {key: value for key, value in table.items() if value}
    return tomlkit.dumps(
        {
            "compiler": "tested",
            "timeout": compiler.workspace.timeout,
            "compilers": {"tested": stated},
        }
    )


def _name_folder(parent: Path, layer: str, case_id: str) -> Path:
    """A name that is readable, and the same in each run. Its number tells like names apart."""
    words = re.sub(r"[^\w.]+", "-", case_id.removeprefix(f"{layer}:"), flags=re.A).strip("-.")
    number = zlib.crc32(case_id.encode(errors="replace"))
    return parent / f"{layer}-{words[-_LONGEST_NAME:]}-{number:08x}"


def _write_replay(name: str, layer: str, context: Context) -> str:
    words = ["layers", "run", f"sources/{name}", "--only", layer, "--config", CONFIG, "--no-cache"]
    words += ["--device", context.options["device"]] if "device" in context.options else []
    return _REPLAY_SCRIPT.format(python=shlex.quote(sys.executable), command=shlex.join(words))


def _write_files(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
        if name.endswith(".sh"):
            (folder / name).chmod(0o755)


def _run_script(retrial: Retrial, folder: Path, work: str | Path) -> int:
    seconds = 60 + sum(2 * step.call.timeout for step in retrial.steps)
    env = {"REPRO_ALONE": "1"}
    return process.run(["sh", folder / SCRIPT, work], cwd=folder, env=env, timeout=seconds).status


def _is_steady(retrial: Retrial, folder: Path) -> bool:
    """Whether the script knows the fault again, once its folder is moved."""
    if any(step.completed.ending != "exit" for step in retrial.steps):
        return True
    with process.scratch_folder() as elsewhere:
        copy = shutil.copytree(folder, elsewhere / "copy", ignore=shutil.ignore_patterns("output"))
        return _run_script(retrial, copy, elsewhere / "work") == 1
