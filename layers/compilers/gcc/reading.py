"""Read a program's directives as GCC's front end built them, once for all layers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import Struct

from layers.cases import Program
from layers.compilers.gcc.dump import read_original
from layers.compilers.gcc.locating import explain_undumped, locate
from layers.compilers.gcc.spelling import respell
from layers.compilers.invocation import invoke
from layers.errors import NoEvidence
from layers.files import decode_text
from layers.source.preprocessing import ActiveDirective

if TYPE_CHECKING:
    from layers.compilers.gcc import Gcc


class Construct(Struct, frozen=True):
    """A directive of the source, and what the dump has for it."""

    source: ActiveDirective
    text: str | None = None  # None if the dump has nothing.
    limit: str | None = None  # Why it has nothing, if that is no fault.
    function: str | None = None
    parent: int | None = None


def read_program(gcc: Gcc, program: Program) -> list[Construct]:
    key = ("gcc reading", gcc.tool.argv, program.path, program.flags)
    return gcc.workspace.once(key, lambda: _read(gcc, program))


def dump_tree(gcc: Gcc, program: Program, stage: str, *options: str) -> str:
    with gcc.workspace.scratch_folder() as folder:
        arguments = [
            *gcc.reading_flags,
            "-w",
            *program.flags,
            *options,
            f"-fdump-tree-{stage}=dump",
        ]
        arguments += ["-x", program.language, str(program.path)]
        ran = invoke(gcc.front_end, arguments, folder, gcc.workspace.timeout)
        if (folder / "dump").exists():
            return decode_text((folder / "dump").read_bytes())
    if any(
        not explain_undumped(active.directive) for active in gcc.read_source(program).directives
    ):
        raise NoEvidence(
            f"the compiler wrote no dump for -fdump-tree-{stage}", (), ran.transcript()
        )
    return ""  # A file with no function has none.


def _read(gcc: Gcc, program: Program) -> list[Construct]:
    source = gcc.read_source(program)
    functions = read_original(dump_tree(gcc, program, "original", "-fsyntax-only"))
    directives = [active.directive for active in source.directives]
    located = locate(functions, directives, in_order=program.language == "c")
    has_templates = program.language == "c++" and any(
        "template" in segment.text for segment in source.segments if not segment.system
    )
    constructs = []
    for index, active in enumerate(source.directives):
        if found := located.get(index):
            text = respell(found.leaves, directives[index])
            constructs.append(Construct(active, text, None, found.function, found.parent))
        else:
            unused = "GCC dumps only the instances of a template" if has_templates else None
            constructs.append(
                Construct(active, limit=explain_undumped(directives[index]) or unused)
            )
    return constructs
