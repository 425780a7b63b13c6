"""Read a program's directives as GCC's front end built them, once for all layers."""

from __future__ import annotations

import re
from contextlib import suppress

from msgspec import Struct

from layers.cases import Program
from layers.compilers.gcc.driver import GccDriver
from layers.compilers.gcc.dump import Leaf, read_gimple, read_original
from layers.compilers.gcc.front_end import dump_tree
from layers.compilers.gcc.origins import (
    Opening,
    explain_undumped,
    list_openings,
    locate,
    locate_by_line,
)
from layers.compilers.gcc.spellings import respell
from layers.compilers.printed import pair_ends
from layers.errors import CompilerFailure, Crashed, NoEvidence
from layers.openmp.directives import Directive
from layers.programs.model import read_model
from layers.programs.preprocessing import ActiveDirective, Source

UNUSED_TEMPLATE = "GCC dumps only the instances of a template"

_FORTRAN_CODE = re.compile(r"(?m)^(?![cC*]\s|\s*!(?!\$)).*\S")
_VARIABLE = re.compile(r"(?<=[(:*&\[])\w+(?![\w(:])")
_LATER_PASS = re.compile(r"(?m)^during (?:GIMPLE|IPA|RTL) pass: (\S+)")


class MatchedDirective(Struct, frozen=True):
    """A directive of the source, and what the dump has for it."""

    source: ActiveDirective
    text: str | None = None  # None if the dump has nothing.
    limit: str | None = None  # Why it has nothing, if that is no fault.
    function: str | None = None
    parent: int | None = None
    end: int | None = None  # The index of its Fortran `end` directive, whose clauses `text` has.
    leaves: tuple[str, ...] = ()  # As they were dumped.


class Lowered(Struct, frozen=True):
    """The gimple dump, whose leaves have lines and implicit clauses."""

    functions: list[tuple[str, list[Leaf]]]
    limit: str | None


def read_program(gcc: GccDriver, program: Program) -> list[MatchedDirective]:
    key = ("gcc reading", gcc.tool.argv, program.path, program.flags)
    return gcc.workspace.once(key, lambda: _read(gcc, program))


def read_lowered(gcc: GccDriver, program: Program) -> Lowered:
    def read_dump() -> Lowered:
        dump, failure = dump_tree(gcc, program, "gimple-lineno", "-S", "-O0", "-o", "out.s")
        # A crash in a later pass is not this stage's, and leaves the functions before it.
        later = isinstance(failure, Crashed) and _LATER_PASS.search(failure.output)
        if failure and not (later and dump):
            raise failure
        if dump is None and program.language != "c++" and _has_code(gcc, program):
            raise NoEvidence("the compiler wrote no dump for -fdump-tree-gimple")
        limit = f"GCC crashed afterwards, in its {later[1]} pass" if later else None
        return Lowered(read_gimple(dump or ""), limit)

    return gcc.workspace.once(("gimple", gcc.tool.argv, program.path, program.flags), read_dump)


def _has_code(gcc: GccDriver, program: Program) -> bool:
    """Whether there must be a gimple dump. A file of unused inline functions has none."""
    source = gcc.read_source(program)
    is_inline = any("inline" in segment.text for segment in source.segments if not segment.system)
    return not is_inline and any(construct.text for construct in read_program(gcc, program))


def _list_openings(gcc: GccDriver, program: Program, source: Source) -> set[Opening]:
    with suppress(CompilerFailure):  # That is the semantic layer's to report.
        return list_openings(read_lowered(gcc, program).functions, source.directives)
    return set()


def _read(gcc: GccDriver, program: Program) -> list[MatchedDirective]:
    source = gcc.read_source(program)
    directives = [active.directive for active in source.directives]
    fortran = program.language == "fortran"
    stage = "original-lineno" if fortran else "original"
    dump, failure = dump_tree(gcc, program, stage, "-fsyntax-only")
    if failure:
        raise failure
    templated = _list_templated(source)
    if dump is None and any(
        index not in templated and not explain_undumped(directive)
        for index, directive in enumerate(directives)
    ):
        raise NoEvidence("the compiler wrote no dump for -fdump-tree-original")
    functions = read_original(dump or "")
    if fortran:
        located = locate_by_line(functions, source.directives)
    elif program.language == "c" or len(functions) < 2:
        located = locate(
            functions, directives, None if program.language == "c" else set(), templated
        )
    else:
        located = locate(functions, directives, _list_openings(gcc, program, source), templated)
    ends = pair_ends(directives)
    renamed = _list_renamed(source) if fortran else {}
    aliased_operators = _list_aliased_operators(source) if fortran else []
    constructs = []
    for index, active in enumerate(source.directives):
        if found := located.get(index):
            end = ends.get(index)
            whole = join_end(directives[index], None if end is None else directives[end])
            leaves = _use_local_names(found.leaves, renamed.get((active.file, active.line), {}))
            for operator in aliased_operators:  # It may stand for another, so it is not shown.
                leaves = [leaf.replace(f"reduction({operator}:", "reduction(") for leaf in leaves]
            text = respell(leaves, whole)
            constructs.append(
                MatchedDirective(
                    active, text, None, found.function, found.parent, end, (*found.leaves,)
                )
            )
        else:
            limit = explain_undumped(directives[index])
            if not limit and index in templated:
                limit = UNUSED_TEMPLATE
            elif _is_empty_section(source, index):
                limit = "GCC drops an empty section"
            constructs.append(MatchedDirective(active, limit=limit))
    return constructs


def _list_renamed(source: Source) -> dict[tuple[str, int], dict[str, str]]:
    """The local name of each variable that `use` renames, for each construct by its place."""
    if not any("=>" in segment.text for segment in source.segments):
        return {}
    return {
        (construct.file, construct.line): {
            variable.name: local
            for local, variable in construct.visible.items()
            if variable and not construct.visible.get(variable.name)
        }
        for construct in read_model(source).constructs
    }


def _list_aliased_operators(source: Source) -> list[str]:
    """The reductions, in GCC's spelling, whose intrinsic procedure a `use` gives another name."""
    spellings = {"min": "min", "max": "max", "iand": "&", "ior": "|", "ieor": "^"}
    originals = re.findall(r"=>\s*(\w+)", source.text.lower())
    return [spellings[name] for name in originals if name in spellings]


def _use_local_names(leaves: list[str], names: dict[str, str]) -> list[str]:
    """Put back the names that `use` gave: GCC dumps a variable under the one in its module."""
    return [_VARIABLE.sub(lambda word: names.get(word[0], word[0]), leaf) for leaf in leaves]


def _is_empty_section(source: Source, index: int) -> bool:
    own, *later = source.directives[index : index + 2]
    if not (later and own.directive.fortran and own.directive.name == "section"):
        return False
    between = source.text.split("\n")[own.line : later[0].line - 1]
    is_here = own.file == later[0].file == str(source.path)
    is_ended = later[0].directive.name == "section" or later[0].directive.boundary == "end"
    return is_here and is_ended and not _FORTRAN_CODE.search("\n".join(between))


def join_end(directive: Directive, end: Directive | None) -> Directive:
    """A Fortran construct with the clauses of its `end` directive."""
    clauses = directive.clauses + (end.clauses if end else ())
    return Directive(directive.leaves, directive.argument, clauses, directive.fortran)


def _list_templated(source: Source) -> set[int]:
    """The indices of the directives that stand in templates."""
    if source.language != "c++":
        return set()
    places = {(c.file, c.line) for c in read_model(source).constructs if c.in_template}
    return {i for i, active in enumerate(source.directives) if (active.file, active.line) in places}
