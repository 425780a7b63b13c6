"""Read a program's directives as Flang built them, once for all layers.

The unparsed source has their text, and the dump their nesting and their symbols. Neither has lines.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from layers.cases import Program
from layers.compilers.flang.driver import UNPARSE, Flang, run_front_end
from layers.compilers.flang.dump import SymbolScope, TreeNode, parse_dump
from layers.compilers.printed import pair_ends
from layers.errors import NoEvidence
from layers.openmp.directives import read_directive

_CONTINUATION = re.compile(r"&\n *(?:!\$OMP)?&")
_CHUNK_ALONE = re.compile(r"(?<=DIST_SCHEDULE\()(?!STATIC\b|\))")
_DIRECTIVE = re.compile(r"(?m)^ *(!\$OMP\b.*)")
_SCOPED_KINDS = ("OmpBlockConstruct", "OpenMPLoopConstruct", "OpenMPSectionsConstruct")
_UNSCOPED_NAMES = ("master", "ordered")


class UnparsedDirective(Struct, frozen=True):
    text: str  # With the clauses of its `end` directive.
    node: TreeNode
    place: tuple[str, int] | None  # Of the source's directive, if the two lists agree.
    # The flags of each variable from outside. None if its scope can't be told from the others.
    flags: dict[str, list[str]] | None
    threadprivate: tuple[str, ...]  # Those of its names that have this flag in any scope.


def join_continuations(unparsed: str) -> str:
    """Put each directive on one line, with the only kind of `dist_schedule`, which Flang omits."""
    joined = _CHUNK_ALONE.sub("STATIC,", _CONTINUATION.sub("", unparsed))
    return re.sub(r"(?m)^( *!\$OMP .* DIST_SCHEDULE)(?![\w(])", r"\1(STATIC)", joined)


def read_directive_lines(flang: Flang, program: Program) -> list[str]:
    """Every directive as Flang prints it, `end` directives too."""
    return flang.read_once(program, _unparse)


def read_program(flang: Flang, program: Program) -> list[UnparsedDirective]:
    return flang.read_once(program, _read)


def _unparse(flang: Flang, program: Program) -> list[str]:
    printed = run_front_end(flang, program, *UNPARSE)
    if not printed.strip() and flang.read_source(program).directives:
        raise NoEvidence("the compiler printed nothing for -fdebug-unparse")
    return _DIRECTIVE.findall(join_continuations(printed))


def _read(flang: Flang, program: Program) -> list[UnparsedDirective]:
    texts = list(_move_end_clauses(read_directive_lines(flang, program)))
    if not texts:
        return []
    nodes, scopes = parse_dump(run_front_end(flang, program, "-fdebug-dump-all"))
    if len(nodes) != len(texts):
        raise NoEvidence(f"its tree has {len(nodes)} directives, but it prints {len(texts)}")
    written = [d for d in flang.read_source(program).directives if d.directive.boundary != "end"]
    agree = [d.directive.name for d in written] == [read_directive(text).name for text in texts]
    threadprivate = {name for scope in scopes.walk() for name in scope.threadprivate}
    flags = _match_scopes(nodes, scopes, threadprivate)
    return [
        UnparsedDirective(
            text,
            node,
            (written[i].file, written[i].line) if agree else None,
            flags.get(i),
            tuple(sorted(node.names & threadprivate)),
        )
        for i, (text, node) in enumerate(zip(texts, nodes, strict=True))
    ]


def _move_end_clauses(lines: list[str]) -> Iterator[str]:
    directives = [read_directive(line) for line in lines]
    ends = pair_ends(directives)
    for index, line in enumerate(lines):
        if directives[index].boundary != "end":
            for clause in directives[ends[index]].clauses if index in ends else ():
                line += f" {clause.text}"
            yield line


def _match_scopes(
    nodes: list[TreeNode], root: SymbolScope, threadprivate: set[str]
) -> dict[int, dict[str, list[str]]]:
    """Find each construct's flags. Scopes have no names, so they are matched if they nest alike."""
    units: dict[str | None, list[SymbolScope]] = defaultdict(list)
    for scope in root.walk():
        if scope.kind in ("Subprogram", "MainProgram"):
            units[scope.name].append(scope)
    depths: dict[int | None, int] = {None: 0}
    wanted: dict[tuple[str, int], list[int]] = defaultdict(list)
    for index, node in enumerate(nodes):
        has_scope = node.kind in _SCOPED_KINDS and node.name not in _UNSCOPED_NAMES
        depths[index] = depths[node.parent] + has_scope
        if has_scope and node.unit:
            wanted[node.unit].append(index)
    # An interface body has a scope of the same name, but no construct.
    waiting = {
        name: [found for scope in scopes if (found := list(_list_construct_scopes(scope, 1)))]
        for name, scopes in units.items()
    }
    matched = {}
    for (name, _), indices in wanted.items():
        found = waiting[name].pop(0) if waiting.get(name) else []
        if [depth for depth, _ in found] == [depths[index] for index in indices]:
            for index, (_, scope) in zip(indices, found, strict=True):
                inner = {name for child in scope.walk() for name in child.declared}
                flags: dict[str, list[str]] = {n: [] for n in nodes[index].names - threadprivate}
                flags |= scope.flags
                matched[index] = {name: flags[name] for name in sorted(flags.keys() - inner)}
    return matched


def _list_construct_scopes(outer: SymbolScope, depth: int) -> Iterator[tuple[int, SymbolScope]]:
    """The scopes of OpenMP's constructs in one subprogram, in order and with their depths."""
    for scope in outer.children:
        # `associate` and `declare mapper` have the same kind of scope, but declare a name.
        is_construct = scope.kind == "OtherConstruct" and not (scope.declared or scope.is_empty)
        if is_construct:
            yield depth, scope
        if scope.kind != "Subprogram":
            yield from _list_construct_scopes(scope, depth + is_construct)
