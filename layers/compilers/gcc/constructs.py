"""Read a program's directives as GCC's front end built them, once for all layers."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress

from msgspec import Struct

from layers.cases import Program
from layers.compilers.gcc.driver import Gcc
from layers.compilers.gcc.dump import DumpedLeaf, read_gimple, read_original, read_statics
from layers.compilers.gcc.front_end import DUMP_SYMBOLS, dump_tree
from layers.compilers.gcc.origins import (
    Opening,
    explain_undumped,
    list_openings,
    locate,
    locate_by_line,
)
from layers.compilers.gcc.spellings import FORTRAN_OPERATORS, respell
from layers.compilers.printed import pair_ends
from layers.errors import CompilerFailure, Crashed, NoEvidence
from layers.evidence.facts import VariableFact
from layers.openmp.constructs import Variable
from layers.openmp.directives import Directive
from layers.openmp.lists import read_list
from layers.openmp.specification import INTRINSIC_REDUCTIONS
from layers.programs.model import locate_templated, read_model
from layers.programs.preprocessing import ActiveDirective, Source

UNUSED_TEMPLATE = "GCC dumps only the instances of a template"

_FORTRAN_CODE = re.compile(r"(?m)^(?![cC*]\s|\s*!(?!\$)).*\S")
_VARIABLE = re.compile(r"(?<=[(:*&\[])\w+(?![\w(:])")
_LATER_PASS = re.compile(r"(?m)^during (?:GIMPLE|IPA|RTL) pass: (\S+)")

_Names = Mapping[str, Variable | None]


class MatchedDirective(Struct, frozen=True):
    """A directive of the source, and what the dump has for it."""

    source: ActiveDirective
    text: str | None = None  # None if the dump has nothing.
    limit: str | None = None  # Why it has nothing, if that is no fault.
    function: str | None = None
    parent: int | None = None
    end: int | None = None  # The index of its Fortran `end` directive, whose clauses `text` has.
    leaves: tuple[str, ...] = ()  # As they were dumped.


class GimpleDump(Struct, frozen=True):
    """The gimple dump, whose leaves have lines and implicit clauses."""

    functions: list[tuple[str, list[DumpedLeaf]]]
    limit: str | None
    statics: tuple[VariableFact, ...]


def read_program(gcc: Gcc, program: Program) -> list[MatchedDirective]:
    return gcc.read_once(program, _read)


def read_lowered(gcc: Gcc, program: Program) -> GimpleDump:
    return gcc.read_once(program, _lower)


def _lower(gcc: Gcc, program: Program) -> GimpleDump:
    options = ("-S", "-O0", "-o", "out.s", DUMP_SYMBOLS)
    dump, failure, symbols = dump_tree(gcc, program, "gimple-lineno", *options)
    # A crash in a later pass is not this stage's, and leaves the functions before it.
    later = isinstance(failure, Crashed) and _LATER_PASS.search(failure.output)
    if failure and not (later and dump):
        raise failure
    if dump is None and program.language != "c++" and _has_code(gcc, program):
        raise NoEvidence("the compiler wrote no dump for -fdump-tree-gimple")
    limit = f"GCC crashed afterwards, in its {later[1]} pass" if later else None
    return GimpleDump(read_gimple(dump or ""), limit, read_statics(dump or "", symbols))


def _has_code(gcc: Gcc, program: Program) -> bool:
    """Whether there must be a gimple dump. A file of unused inline functions has none."""
    source = gcc.read_source(program)
    is_inline = any("inline" in segment.text for segment in source.segments if not segment.system)
    return not is_inline and any(construct.text for construct in read_program(gcc, program))


def _list_openings(gcc: Gcc, program: Program, source: Source) -> set[Opening]:
    with suppress(CompilerFailure):  # That is the semantic layer's to report.
        return list_openings(read_lowered(gcc, program).functions, source.directives)
    return set()


def _read(gcc: Gcc, program: Program) -> list[MatchedDirective]:
    source = gcc.read_source(program)
    directives = [active.directive for active in source.directives]
    fortran = program.language == "fortran"
    stage = "original-lineno" if fortran else "original"
    dump, failure, _ = dump_tree(gcc, program, stage, "-fsyntax-only")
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
    visible = _list_visible(source) if fortran else {}
    aliased_operators = _list_aliased_operators(source) if fortran else []
    constructs = []
    for index, active in enumerate(source.directives):
        if found := located.get(index):
            end = ends.get(index)
            whole = join_end(directives[index], None if end is None else directives[end])
            leaves = found.leaves
            if names := visible.get((active.file, active.line)):
                leaves = _restore_device_arrays(_use_local_names(leaves, names), whole, names)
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


def _list_visible(source: Source) -> dict[tuple[str, int], _Names]:
    """The names in scope at each construct, by its place, if any may be dumped otherwise."""
    is_renaming = any("=>" in segment.text for segment in source.segments)
    if not is_renaming and not any(a.directive.find("has_device_addr") for a in source.directives):
        return {}
    return {(found.file, found.line): found.visible for found in read_model(source).constructs}


def _list_aliased_operators(source: Source) -> list[str]:
    """The reductions, in GCC's spelling, whose intrinsic procedure a `use` gives another name."""
    spellings = {name: dumped for dumped, name in FORTRAN_OPERATORS.items()}
    originals = re.findall(r"=>\s*(\w+)", source.text.lower())
    return [spellings.get(name, name) for name in originals if name in INTRINSIC_REDUCTIONS]


def _use_local_names(leaves: list[str], names: _Names) -> list[str]:
    """Put back the names that `use` gave: GCC dumps a variable under the one in its module."""
    local = {seen.name: name for name, seen in names.items() if seen and not names.get(seen.name)}
    return [_VARIABLE.sub(lambda word: local.get(word[0], word[0]), leaf) for leaf in leaves]


def _restore_device_arrays(leaves: list[str], directive: Directive, names: _Names) -> list[str]:
    """Put back `has_device_addr` where it was dumped as `firstprivate`.

    GCC 12 passes an array of `has_device_addr` as a copy of its descriptor, if it has one.
    """
    for item in (item for c in directive.find_all("has_device_addr") for item in read_list(c)):
        variable = names.get(item.key or "")
        if variable and variable.shape == "array" and variable.indirection:
            copy, written = f" firstprivate({item.key})", f" has_device_addr({item.key})"
            leaves = [leaf.replace(copy, written) for leaf in leaves]
    return leaves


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
    places = locate_templated(source)
    return {i for i, active in enumerate(source.directives) if (active.file, active.line) in places}
