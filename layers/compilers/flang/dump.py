"""Parse Flang's `-fdebug-dump-all`: the directives of its tree, and the scopes of its symbols."""

from __future__ import annotations

import re

from msgspec import Struct

from layers.errors import NoEvidence

MAIN_PROGRAM = ""  # In place of its name, which it may lack.

_TITLE = re.compile(r"(?m)^=+ Flang: .* dump =+\n")
_INDENT = re.compile(r"(?:\| )*")
_CONSTRUCT = re.compile(r"(?:\w+ -> )*?OpenMP(?:Declarative)?Construct -> (\w+)")
_UNIT = re.compile(r"(?:\w+ -> )*(?:(MainProgram)|\w+Subprogram)")
_UNIT_NAME = re.compile(r"(?:MpSubprogramStmt -> )?Name = '(.*)'")
_REFERENCE = re.compile(r"DataRef -> Name = '([\w$]+)'$")
_SCOPE = re.compile(r"( *)(\w+) scope: (?:([\w$]+) )?.*sourceRange=(\d+)")
_SYMBOL = re.compile(r" *([a-z][\w$]*)(?:, [A-Z_()]+)*(?: \(([\w, ]*)\))?[\w= ]*: (\w+)")


class TreeNode(Struct):
    """A directive in the parse tree."""

    kind: str  # Flang's class: `OpenMPLoopConstruct`.
    name: str
    parent: int | None  # The index of the directive that encloses it.
    unit: tuple[str, int] | None  # The name and the number of its subprogram.
    names: set[str] = set()  # The variables and constants that it mentions, at any depth.


class SymbolScope(Struct):
    kind: str  # Flang's word: `Subprogram`. A construct's is `OtherConstruct`.
    name: str | None
    is_empty: bool  # It covers no source text.
    flags: dict[str, list[str]] = {}  # Such as `OmpPrivate`, for each name from outside.
    declared: set[str] = set()
    threadprivate: set[str] = set()
    children: list[SymbolScope] = []

    def walk(self) -> list[SymbolScope]:
        return [self, *(scope for child in self.children for scope in child.walk())]


def parse_dump(dump: str) -> tuple[list[TreeNode], SymbolScope]:
    """The directives in order, and the global scope."""
    parts = _TITLE.split(dump)
    if len(parts) != 3:
        raise NoEvidence("the compiler printed no tree and symbols for -fdebug-dump-all")
    return _parse_tree(parts[1]), _parse_scopes(parts[2])


def _parse_tree(text: str) -> list[TreeNode]:
    nodes: list[TreeNode] = []
    enclosing: list[tuple[int, int]] = []  # The depth and index of each open construct.
    unnamed: tuple[int, str] | None = None  # A construct whose directive has not come yet.
    units: list[str] = []
    name_depth = -1  # Where the name of a subprogram that has just begun may stand.
    for line in text.split("\n"):
        indent = _INDENT.match(line)
        depth, rest = (indent.end() // 2, line[indent.end() :]) if indent else (0, line)
        while enclosing and depth and depth <= enclosing[-1][0]:
            enclosing.pop()
        if construct := _CONSTRUCT.match(rest):
            unnamed = depth, construct[1]
        elif rest.startswith(("ExecutionPartConstruct", "OmpEnd")):
            unnamed = None  # The first section needs no directive.
        elif unnamed and rest.startswith("OmpDirectiveName"):
            unit = (units[-1], len(units)) if units else None
            parent = enclosing[-1][1] if enclosing else None
            nodes.append(TreeNode(unnamed[1], rest.rpartition(" = ")[2], parent, unit))
            if nodes[-1].name != "allocate":  # Flang nests those of one statement.
                enclosing.append((unnamed[0], len(nodes) - 1))
            unnamed = None
        elif reference := _REFERENCE.search(rest):
            for _, index in enclosing:
                nodes[index].names.add(reference[1])
        elif opening := _UNIT.fullmatch(rest):
            enclosing.clear()
            units += [MAIN_PROGRAM] if opening[1] else []
            name_depth = -1 if opening[1] else depth + 2
        elif depth <= name_depth and (name := _UNIT_NAME.fullmatch(rest)):
            units.append(name[1])
            name_depth = -1
    return nodes


def _parse_scopes(text: str) -> SymbolScope:
    root = SymbolScope("Global", None, is_empty=False)
    path = [(-1, root)]
    for line in text.split("\n"):
        if opening := _SCOPE.match(line):
            indent, kind, name, length = opening.groups()
            while path[-1][0] >= len(indent):
                path.pop()
            scope = SymbolScope(
                kind, MAIN_PROGRAM if kind == "MainProgram" else name, length == "0"
            )
            path[-1][1].children.append(scope)
            path.append((len(indent), scope))
        elif symbol := _SYMBOL.match(line):
            name, flags, details = symbol.groups("")
            if "OmpThreadprivate" in flags:
                path[-1][1].threadprivate.add(name)
            if details == "HostAssoc":
                path[-1][1].flags[name] = flags.split(", ")
            elif details in ("ObjectEntity", "AssocEntity"):
                path[-1][1].declared.add(name)
    return root
