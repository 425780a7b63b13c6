"""Write a test for REX's suite: the program, and the directive lines that REX must print for it."""

from __future__ import annotations

from pathlib import Path

from layers.cases import Program
from layers.layer import Context
from layers.triage.exports.commands import Commands
from layers.triage.exports.specimens import Specimen


def write_rex(
    program: Program, _specimen: Specimen, _commands: Commands, context: Context
) -> list[Path]:
    """Save the source's directive lines, since the compiler's own may be what is wrong."""
    directives = context.read_source(program).directives
    lines = (f"{active.text}\n" for active in directives if active.file == str(program.path))
    program.reference_output.parent.mkdir(exist_ok=True)
    program.reference_output.write_text("".join(lines), encoding="utf-8")
    return [program.path, program.reference_output]
