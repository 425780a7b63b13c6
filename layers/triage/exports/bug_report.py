"""Write a bug report in Markdown: the program, commands, expected, found and versions."""

from __future__ import annotations

import platform
import shlex
from collections.abc import Iterator
from pathlib import Path

from layers import __version__
from layers.cases import Program
from layers.causes import name_cause
from layers.layer import Context
from layers.reports.markdown import fence
from layers.triage.drafts import Draft
from layers.triage.exports.commands import PROGRAM, Commands, spell
from layers.triage.exports.specimens import Specimen
from layers.triage.repro.folders import CONFIG, format_compiler

_FENCE_NAMES = {"c": "c", "c++": "cpp", "fortran": "fortran"}


def write_bug_report(
    specimen: Specimen, draft: Draft, commands: Commands, context: Context
) -> Path:
    folder = specimen.case.path.parent
    blocks = [f"# {_write_title(specimen, context)}", "## Program"]
    for name, text in draft.list_texts().items():
        blocks += [f"`{name}`:", fence(text, _FENCE_NAMES[draft.find_language(name)])]
    blocks += ["## Commands", fence("\n".join(_list_commands(specimen, commands, context)), "sh")]
    if commands.showing and commands.showing.is_flaky:
        blocks.append("The fault doesn't show in every run.")
    blocks += _describe_outcomes(specimen, commands, folder)
    blocks += ["## Versions", "\n".join(f"- {line}" for line in _list_versions(specimen, context))]
    path = folder / "report.md"
    path.write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
    return path


def _write_title(specimen: Specimen, context: Context) -> str:
    finding, case = specimen.fault.finding, specimen.case
    title = f"{context.compiler.release}: {finding.code.partition('.')[2].replace('-', ' ')}"
    if cause := name_cause(finding):
        title += f" ({cause})"
    if isinstance(case, Program) and (directives := context.read_source(case).directives):
        return f"{title} with `{directives[-1].text.partition('omp')[2].strip()}`"
    return title


def _list_commands(specimen: Specimen, commands: Commands, context: Context) -> Iterator[str]:
    for name, folders in commands.folders.items():
        if folders:
            yield f'export {name}={shlex.quote(":".join(folders))}"${{{name}:+:${name}}}"'
    yield from (spell(commands.compiler_env, words) for words in commands.compile)
    case, showing = specimen.case, commands.showing
    if showing and commands.compile:
        stdin = f" < {shlex.quote(case.path.with_suffix('.stdin').name)}" if showing.stdin else ""
        yield spell(commands.run_env, [PROGRAM, *showing.arguments]) + stdin
    if not commands.are_a_test:
        case.path.with_name(CONFIG).write_text(format_compiler(context.compiler))
        yield shlex.join(
            ["layers", "run", case.path.name, "--only", specimen.fault.layer, "--config", CONFIG]
        )


def _describe_outcomes(specimen: Specimen, commands: Commands, folder: Path) -> Iterator[str]:
    finding, showing = specimen.fault.finding, commands.showing
    if showing and showing.right:
        runs = {"Expected": showing.right[0], "Found": showing.found}
        for heading, run in runs.items():
            printed = run.out + (run.err if showing.channel != "stdout" else "")
            yield f"## {heading}"
            yield f"The program {run.describe_ending()}" + (", and printed:" if printed else ".")
            yield from [fence(printed[:4000])] if printed else []
            if heading == "Expected":
                yield f"That is the result of {' and '.join(showing.agreeing)}."
        return
    yield "## Expected"
    yield (
        fence(finding.expected) if finding.expected else "The compiler handles this valid program."
    )
    yield "## Found"
    yield f"`{finding.code}`: {finding.message.replace(f'{folder}/', '')}"
    printed_lines = (
        x for x in (finding.detail or "").splitlines() if not x.startswith(("$ ", "("))
    )
    for text in filter(None, (finding.found, "\n".join(printed_lines))):
        yield fence(text.replace(f"{folder}/", ""))


def _list_versions(specimen: Specimen, context: Context) -> Iterator[str]:
    yield f"{context.compiler.describe_version()} has the fault."
    yield from (f"{name} {answer}." for name, answer in specimen.peers.items())
    library = " ".join(platform.libc_ver())
    yield f"The machine is {platform.machine()} {platform.system()}, with {library}."
    lowest = specimen.lowest
    failure = f"`{lowest.layer}`, with `{lowest.finding.code}`"
    yield f"Reduced by layers {__version__}. The lowest layer that fails is {failure}."
