"""Read a program's directives as GCC's front end built them, once for all layers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import Struct

from layers.cases import Program
from layers.compilers.gcc.dump import read_original
from layers.compilers.gcc.locating import explain_undumped, locate, locate_by_line, pair_ends
from layers.compilers.gcc.running import dump_tree
from layers.compilers.gcc.spelling import respell
from layers.errors import NoEvidence
from layers.source.directives import Directive
from layers.source.preprocessing import ActiveDirective, Source

if TYPE_CHECKING:
    from layers.compilers.gcc import Gcc


class Construct(Struct, frozen=True):
    """A directive of the source, and what the dump has for it."""

    source: ActiveDirective
    text: str | None = None  # None if the dump has nothing.
    limit: str | None = None  # Why it has nothing, if that is no fault.
    function: str | None = None
    parent: int | None = None
    end: int | None = None  # The index of its Fortran `end` directive, whose clauses `text` has.


def read_program(gcc: Gcc, program: Program) -> list[Construct]:
    key = ("gcc reading", gcc.tool.argv, program.path, program.flags)
    return gcc.workspace.once(key, lambda: _read(gcc, program))


def _read(gcc: Gcc, program: Program) -> list[Construct]:
    source = gcc.read_source(program)
    directives = [active.directive for active in source.directives]
    fortran = program.language == "fortran"
    dump = dump_tree(gcc, program, "original-lineno" if fortran else "original", "-fsyntax-only")
    if dump is None and fortran:  # Its front end builds no trees when it only checks.
        dump = dump_tree(gcc, program, "original-lineno", "-S", "-O0", "-o", "out.s")
    templated = _list_templated(source)
    if dump is None and any(
        index not in templated and not explain_undumped(directive)
        for index, directive in enumerate(directives)
    ):
        raise NoEvidence("the compiler wrote no dump for -fdump-tree-original")
    functions = read_original(dump or "")
    if fortran:
        located = locate_by_line(functions, source.directives)
    else:
        located = locate(functions, directives, in_order=program.language == "c")
    ends = pair_ends(directives)
    constructs = []
    for index, active in enumerate(source.directives):
        if found := located.get(index):
            end = ends.get(index)
            whole = join_end(directives[index], None if end is None else directives[end])
            text = respell(found.leaves, whole)
            constructs.append(Construct(active, text, None, found.function, found.parent, end))
        else:
            unused = "GCC dumps only the instances of a template" if index in templated else None
            limit = explain_undumped(directives[index]) or unused
            constructs.append(Construct(active, limit=limit))
    return constructs


def join_end(directive: Directive, end: Directive | None) -> Directive:
    """A Fortran construct with the clauses of its `end` directive."""
    clauses = directive.clauses + (end.clauses if end else ())
    return Directive(directive.leaves, directive.argument, clauses, directive.fortran)


def _list_templated(source: Source) -> set[int]:
    """The indices of the directives that stand in templates."""
    if source.language != "c++":
        return set()
    from layers.source.model import read_model

    places = {(c.file, c.line) for c in read_model(source).constructs if c.in_template}
    return {i for i, active in enumerate(source.directives) if (active.file, active.line) in places}
