"""Write a test for GCC's DejaGnu suites: libgomp's if it runs, and gomp's if it only compiles."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from layers.cases import Program
from layers.errors import UsageError
from layers.execution.showing import Showing
from layers.files import read_text
from layers.layer import Context
from layers.results import Finding
from layers.triage.exports.commands import Commands, find_fixed_text
from layers.triage.exports.specimens import Specimen

_ATTRIBUTE = re.compile(r"(\w+): (shared|private|firstprivate|lastprivate|linear)")
_END_OF_LINE = r"(\n|\r\n|\r)"


def write_dejagnu(
    program: Program, specimen: Specimen, commands: Commands, context: Context
) -> list[Path]:
    flags = [*context.compiler.settings.flags, *program.flags]
    finding = specimen.fault.finding
    if commands.showing:
        head, tail = ["dg-do run"], list(_list_run_lines(commands.showing, commands, program))
    elif commands.fails_to_build:
        head, tail = [f"dg-do {'link' if specimen.fault.layer == 'cpu' else 'compile'}"], []
    else:
        dump, pattern = _choose_scan(finding, program)
        flags.append(f"-fdump-tree-{dump}")
        head = ["dg-do compile"]
        tail = [f'dg-final {{ scan-tree-dump {_quote(pattern)} "{dump}" }}']
    head += [f"dg-additional-options {_quote(' '.join(flags))}"] if flags else []
    if program.sources:
        head.append(
            f"dg-additional-sources {_quote(' '.join(path.name for path in program.sources))}"
        )
    form = "! {{ {} }}\n" if program.language == "fortran" else "/* {{ {} }} */\n"
    lines = [*map(form.format, head), read_text(program.path), *map(form.format, tail)]
    program.path.write_text("".join(lines), encoding="utf-8")
    return [program.path]


def _list_run_lines(showing: Showing, commands: Commands, program: Program) -> Iterator[str]:
    text = find_fixed_text(showing, program)
    if showing.arguments or showing.stdin:
        raise UsageError("DejaGnu can't give a program its arguments or its input", program.path)
    if showing.channel != "ending" and not text:
        raise UsageError("DejaGnu can only match an output that is always the same", program.path)
    for name, value in commands.run_env.items():
        yield f"dg-set-target-env-var {name} {_quote(value)}"
    if showing.right and showing.right[0].status:
        yield 'dg-shouldfail "it must exit with a failure"'
    start = "" if any(run.out and run.err for run in showing.right) else "^"
    for line in (text or "").splitlines():
        words = (re.sub(r"([\\^$.|?*+()\[\]])", r"\\\1", word) for word in line.split())
        pattern = re.sub(r"[{}]|(?<=\*)/", ".", f"{start} *{' +'.join(words)} *")
        yield f'dg-output {_quote(pattern)[:-1]}{_END_OF_LINE}"'
        start = ""


def _choose_scan(finding: Finding, program: Program) -> tuple[str, str]:
    """The dump of GCC's in which the missing thing must appear, and its pattern."""
    if fact := _ATTRIBUTE.fullmatch(finding.expected or ""):
        return "gimple", rf"#pragma omp .* {fact[2]}\({fact[1]}\M"
    if finding.clause and finding.code.endswith("clause-lost"):
        return "original", rf"#pragma omp .* {finding.clause}\M"
    message = f"DejaGnu has no check for {finding.code}, so its test would always pass"
    raise UsageError(f"{message}; --emit lit writes one that asks layers", program.path)


def _quote(text: str) -> str:
    """Quote a text as a string of Tcl."""
    return '"' + re.sub(r'([\\"$\[\]])', r"\\\1", text) + '"'
