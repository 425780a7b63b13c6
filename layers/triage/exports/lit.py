"""Write a test for LLVM's lit, with a configuration under which it runs where it is."""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from layers.cases import Program
from layers.files import read_text
from layers.layer import Context
from layers.toolchains import Tool
from layers.toolchains.llvm import find_llvm_tool
from layers.triage.drafts import format_comment
from layers.triage.exports.commands import PROGRAM, Commands, find_fixed_text, spell
from layers.triage.exports.specimens import Specimen
from layers.triage.repro.folders import CONFIG, format_compiler

_FLAKY_RUNS = 10
_CONFIG = '''"""Runs the test in this folder: lit -v FOLDER"""

import os

import lit.formats

config.name = "reduced"
config.test_format = lit.formats.ShTest()
config.suffixes = [{suffix!r}]
config.excludes = {others!r}
config.environment = dict(os.environ)
for name, folders in {folders!r}.items():
    config.environment[name] = os.pathsep.join(filter(None, [*folders, os.environ.get(name)]))
'''


def write_lit(
    program: Program, specimen: Specimen, commands: Commands, context: Context
) -> list[Path]:
    folder, folders, showing = program.path.parent, dict(commands.folders), commands.showing
    written, checks = [program.path], []
    text = find_fixed_text(showing, program) if showing else None
    if commands.are_a_test and (not showing or showing.channel == "ending" or text is not None):
        checks = _list_checks(text)
        runs = list(_list_runs(program, commands, is_checked=bool(checks)))
        tool = find_llvm_tool("FileCheck") if showing else None
    else:  # Only the layer's own checks can tell.
        written.append(folder / CONFIG)
        written[-1].write_text(format_compiler(context.compiler))
        runs = [f"layers run %s --only {specimen.fault.layer} --config %S/{CONFIG}"]
        tool, folders = Tool((sys.executable,)), {}
    if tool:
        folders["PATH"] = [*folders.get("PATH", ()), str(Path(tool.argv[0]).parent)]
        libraries = filter(None, tool.env.get("LD_LIBRARY_PATH", "").split(os.pathsep))
        folders["LD_LIBRARY_PATH"] = [*folders.get("LD_LIBRARY_PATH", ()), *libraries]
    written += _write_config(program, folders)
    head = (format_comment(f"RUN: {run}\n", program.language) for run in runs)
    tail = (format_comment(f"{check}\n", program.language) for check in checks)
    program.path.write_text("".join([*head, read_text(program.path), *tail]), encoding="utf-8")
    return written


def _write_config(program: Program, folders: dict[str, list[str]]) -> list[Path]:
    """Write `lit.cfg.py`, unless the folder has one of the user's."""
    config = program.path.with_name("lit.cfg.py")
    if config.exists() and not read_text(config).startswith(_CONFIG.partition("\n")[0]):
        return []
    needed = {name: list(dict.fromkeys(found)) for name, found in folders.items() if found}
    others = [path.name for path in program.sources]
    config.write_text(_CONFIG.format(suffix=program.path.suffix, others=others, folders=needed))
    return [config]


def _list_runs(program: Program, commands: Commands, *, is_checked: bool) -> Iterator[str]:
    names = {path.name: f"%S/{path.name}" for path in program.sources}
    names |= {program.path.name: "%s", PROGRAM: "%t"}
    showing = commands.showing
    if program.language == "fortran" or not showing:  # Modules and dumps go to the working folder.
        yield "mkdir -p %t.dir && cd %t.dir"
    for words in commands.compile:
        yield spell(commands.compiler_env, [names.get(w, w.replace("%", "%%")) for w in words])
    if not showing:
        return
    arguments = (
        f"%S/{w}" if w in showing.inputs else w.replace("%", "%%") for w in showing.arguments
    )
    line = spell(commands.run_env, ["%t", *arguments])
    line += f" < {shlex.quote('%S/' + program.sidecar('.stdin').name)}" if showing.stdin else ""
    line = f"not {line}" if showing.right and showing.right[0].status else line
    if is_checked:
        line += " 2>&1 >/dev/null" if showing.channel == "stderr" else ""
        line += " | FileCheck %s --match-full-lines --allow-empty --implicit-check-not='{{[^ ]}}'"
    for _ in range(_FLAKY_RUNS if showing.is_flaky else 1):
        yield line


def _list_checks(text: str | None) -> list[str]:
    if text is None:
        return []
    prefix = "CHECK{LITERAL}:" if re.search(r"\{\{|\[\[", text) else "CHECK:"
    checks = [f"{prefix} {' '.join(line.split())}" for line in text.splitlines() if line.strip()]
    return checks or ["CHECK-NOT: {{.}}"]
