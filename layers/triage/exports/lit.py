"""Write a test for LLVM's lit, with a configuration under which it runs where it is."""

from __future__ import annotations

import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from layers.cases import Program
from layers.execution.showing import Showing
from layers.files import read_text
from layers.layer import Context
from layers.toolchains.llvm import find_llvm_tool
from layers.triage.exports.commands import PROGRAM, Commands, spell
from layers.triage.exports.specimens import Specimen
from layers.triage.keeping.folders import CONFIG, format_compiler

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
    folder, folders = program.path.parent, dict(commands.folders)
    config, text = folder / "lit.cfg.py", read_text(program.path)
    written = [program.path, config]
    tools = [*folders.get("PATH", ())]
    if commands.are_a_test and _is_checked_by_text(commands.showing):
        runs, checks = list(_list_runs(program, commands)), _list_checks(commands.showing)
        if commands.showing:
            file_check = find_llvm_tool("FileCheck")
            tools.append(str(Path(file_check.argv[0]).parent))
            libraries = file_check.env["LD_LIBRARY_PATH"].split(":")
            folders["LD_LIBRARY_PATH"] = list(
                dict.fromkeys([*folders["LD_LIBRARY_PATH"], *libraries])
            )
    else:  # Only the layer's own checks can tell.
        written.append(folder / CONFIG)
        written[-1].write_text(format_compiler(context.compiler))
        runs, checks = [f"layers run %s --only {specimen.fault.layer} --config %S/{CONFIG}"], []
        tools.append(str(Path(sys.executable).parent))
    folders = {name: found for name, found in (folders | {"PATH": tools}).items() if found}
    others = [path.name for path in program.sources]
    config.write_text(_CONFIG.format(suffix=program.path.suffix, others=others, folders=folders))
    mark = "!" if program.language == "fortran" else "//"
    head, tail = (f"{mark} RUN: {run}\n" for run in runs), (f"{mark} {check}\n" for check in checks)
    program.path.write_text("".join([*head, text, *tail]), encoding="utf-8")
    return written


def _is_checked_by_text(showing: Showing | None) -> bool:
    """FileCheck has no tolerance, and can't know which values vary."""
    if not showing or showing.channel == "ending":
        return True
    outputs = {_read_channel(showing, index) for index in range(len(showing.right))}
    return showing.mode.name == "exact" and len(outputs) == 1


def _list_runs(program: Program, commands: Commands) -> Iterator[str]:
    names = {path.name: f"%S/{path.name}" for path in program.sources}
    names |= {program.path.name: "%s", PROGRAM: "%t"}
    yield from ["rm -rf %t.dir && mkdir %t.dir && cd %t.dir"] * (
        program.language == "fortran" or not commands.showing
    )
    for words in commands.compile:
        yield spell(commands.compiler_env, [names.get(w, w.replace("%", "%%")) for w in words])
    if not (showing := commands.showing):
        return
    arguments = (
        f"%S/{w}" if w in showing.inputs else w.replace("%", "%%") for w in showing.arguments
    )
    line = spell(commands.run_env, ["%t", *arguments])
    line += f" < {shlex.quote('%S/' + program.sidecar('.stdin').name)}" if showing.stdin else ""
    line = f"not {line}" if showing.right and showing.right[0].status else line
    if _list_checks(showing):
        line += " 2>&1 >/dev/null" if showing.channel == "stderr" else ""
        line += " | FileCheck %s --match-full-lines --allow-empty --implicit-check-not='{{[^ ]}}'"
    yield from [line] * (5 if showing.is_flaky else 1)


def _list_checks(showing: Showing | None) -> list[str]:
    if not showing or len({_read_channel(showing, i) for i in range(len(showing.right))}) != 1:
        return []
    lines = [
        " ".join(line.split()) for line in _read_channel(showing, 0).splitlines() if line.strip()
    ]
    prefix = "CHECK{LITERAL}:" if any(re.search(r"\{\{|\[\[", line) for line in lines) else "CHECK:"
    if not lines and showing.channel != "ending":
        return ["CHECK-NOT: {{.}}"]
    return [f"{prefix} {line}" for line in lines]


def _read_channel(showing: Showing, index: int) -> str:
    run = showing.right[index]
    return run.err if showing.channel == "stderr" else run.out
