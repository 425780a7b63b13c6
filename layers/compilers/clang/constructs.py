"""Read a program's directives as Clang built them, once for all layers.

The dump has their places, nesting and implicit clauses, but not the keywords in their clauses. The
printed source has those, but no places. Both list the directives of a kind in the same order.
"""

from __future__ import annotations

import difflib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from layers.cases import Program
from layers.compilers.clang.driver import Clang, run_front_end
from layers.compilers.clang.dump import DumpNode, parse_dump
from layers.compilers.clang.flat_text import FlatText, flatten
from layers.compilers.clang.pragmas import PRINT, explain_unprinted, find_pragmas, merge_reductions
from layers.errors import NoEvidence, Rejected
from layers.openmp.associations import LOOP_LEAVES
from layers.openmp.directives import read_directive
from layers.programs.attributes import respell_attributes
from layers.programs.preprocessing import split_segments

_DIRECTIVE = re.compile(
    r"OMP(\w+)Directive|OMP(ThreadPrivate|GroupPrivate|Allocate|Requires|Declare\w+)Decl"
    r"|OMP(DeclareSimd)DeclAttr|OMP(DeclareVariant)Attr"
)
_WRAPPERS = ("CapturedStmt", "CapturedDecl", "OMPCanonicalLoop", "AttributedStmt")
_VARIABLE = re.compile(r"Var (0x\w+) '([^']*)' '([^']*)'(?::'([^']*)')?")
_MEMBER = re.compile(r"'([^']*)'(?::'([^']*)')? .*->(\w+) 0x")
_STATIC = re.compile(r"' (?:static|extern|tls)")
_POINTER_TYPE = re.compile(r"\*(?: ?\w+)*(?: ?&)?$|\(\*")
_LOOP = re.compile("|".join(LOOP_LEAVES))
_LARGE_HEADERS = 6000  # Lines. Beyond this, precompiling them costs less than dumping them.


class DumpedDirective(Struct):
    """A directive in Clang's tree. Its lines are those of the flat text."""

    kind: str  # Its name without spaces: `parallelfor`.
    line: int
    column: int
    function: str | None
    text: str | None = None  # As Clang printed it.
    clause_kinds: tuple[str, ...] = ()
    statement: tuple[str, int] | None = None  # Clang's class, and the line.
    implicit: list[tuple[str, str, bool]] = []  # Clause, variable, and whether that is a pointer.
    by_reference: list[str] = []  # The variables that its innermost region captures so.
    threadprivate: list[str] = []  # Those that its statement uses.
    implied: list[tuple[str, str]] = []  # What it uses from outside and doesn't capture, and how.
    has_instance: bool = False  # It is a template's, and has the attributes of an instance.
    children: list[DumpedDirective] = []

    def walk(self) -> Iterator[DumpedDirective]:
        yield self
        for child in self.children:
            yield from child.walk()


class _Storage(NamedTuple):
    """The addresses of variables' declarations. All the others are plain static ones."""

    threadprivate: set[str]
    automatic: set[str]


class DumpedProgram(Struct, frozen=True):
    roots: list[DumpedDirective]
    places: dict[int, tuple[str, int]]
    unprinted: dict[int, tuple[str, str]]  # The name of each directive that has no node, and why.

    def walk(self) -> Iterator[DumpedDirective]:
        return (construct for root in self.roots for construct in root.walk())


def read_program(clang: Clang, program: Program) -> DumpedProgram:
    return clang.read_once(program, _read)


def read_flat_text(clang: Clang, program: Program) -> FlatText:
    return clang.read_once(program, _preprocess)


def _preprocess(clang: Clang, program: Program) -> FlatText:
    if clang.llvm:  # Then the checks' own reading came from this very command.
        return flatten(clang.read_source(program).segments)
    with clang.workspace.scratch_folder() as folder:
        text = run_front_end(clang, program, folder, "-E", "-x", program.language, program.path)
    return flatten(respell_attributes(split_segments(text)[0]))


def write_flat_file(program: Program, lines: Sequence[str], folder: Path) -> list[str]:
    """Write preprocessed text, and return the arguments that compile it."""
    name = "flat.c" if program.language == "c" else "flat.cpp"
    (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return ["-x", "cpp-output" if program.language == "c" else "c++-cpp-output", name]


def _read(clang: Clang, program: Program) -> DumpedProgram:
    with clang.workspace.scratch_folder() as folder:
        printed = run_front_end(
            clang, program, folder, *PRINT, "-x", program.language, program.path
        )
        flat = read_flat_text(clang, program)
        if not flat.places and not printed.strip() and clang.read_source(program).segments:
            raise NoEvidence("the compiler printed nothing")
        if not flat.directives:
            return DumpedProgram([], {}, {})
        dump = _dump(clang, program, flat, folder)
    if not dump.startswith("TranslationUnitDecl"):
        raise NoEvidence("the compiler printed no -ast-dump")
    unprinted = {}
    for line in flat.directives:
        if reason := explain_unprinted(flat.lines[line - 1], clang.major):
            unprinted[line] = read_directive(flat.lines[line - 1]).name, reason
    roots = _find_constructs(parse_dump(dump, flat.directives[0]))
    _attach_texts([c for root in roots for c in root.walk()], find_pragmas(printed))
    _adopt_instances([c for root in roots for c in root.walk()])
    wanted = set(flat.directives) - unprinted.keys()
    return DumpedProgram(_keep_once(roots, wanted), flat.places, unprinted)


def _dump(clang: Clang, program: Program, flat: FlatText, folder: Path) -> str:
    options = ("-fsyntax-only", "-Xclang", "-ast-dump")
    if flat.header_lines > _LARGE_HEADERS:  # A dump leaves out what comes precompiled.
        (headers := folder / "headers").mkdir()
        emit = ("-fsyntax-only", "-Xclang", "-emit-pch", "-Xclang", "-o", "-Xclang", "../flat.pch")
        use = ("-Xclang", "-include-pch", "-Xclang", "flat.pch", "-Xclang", "-fno-validate-pch")
        head, tail = flat.lines[: flat.header_lines], flat.lines[flat.header_lines :]
        try:
            run_front_end(clang, program, headers, *emit, *write_flat_file(program, head, headers))
            return run_front_end(
                clang, program, folder, *options, *use, *write_flat_file(program, tail, folder)
            )
        except Rejected:
            pass  # The last header was included inside a declaration.
    return run_front_end(
        clang, program, folder, *options, *write_flat_file(program, flat.lines, folder)
    )


def _read_storage(root: DumpNode) -> _Storage:
    storage = _Storage(set(), set())
    for node in root.walk():
        if node.kind == "OMPThreadPrivateDecl":
            storage.threadprivate.update(variable[1] for variable in _list_variables(node))
        elif node.kind == "ParmVarDecl":
            storage.automatic.add(node.address)
        elif node.kind == "DeclStmt":
            own = (child for child in node.children if not _STATIC.search(child.text))
            storage.automatic.update(child.address for child in own)
        # A later declaration, such as a static member's definition, inherits it.
        elif any(child.kind == "OMPThreadPrivateDeclAttr" for child in node.children):
            storage.threadprivate.add(node.address)
    return storage


def _find_constructs(root: DumpNode) -> list[DumpedDirective]:
    roots: list[DumpedDirective] = []
    storage = _read_storage(root)
    waiting: list[tuple[DumpNode, list[DumpedDirective], str | None]] = [(root, roots, None)]
    while waiting:
        node, siblings, function = waiting.pop()
        if node.kind == "FunctionDecl" and (name := re.search(r" (\w+) '", node.text)):
            function = name[1]
        elif (kind := _DIRECTIVE.fullmatch(node.kind)) and " Inherited " not in node.text:
            word = next(filter(None, kind.groups())).lower().replace("generic", "")
            inside = None if node.kind.endswith("Attr") else function
            construct = DumpedDirective(word, node.line, node.column, inside)
            siblings.append(_describe(node, construct, storage))
            siblings = siblings[-1].children
        waiting += ((child, siblings, function) for child in reversed(node.children))
    return roots


def _describe(node: DumpNode, construct: DumpedDirective, storage: _Storage) -> DumpedDirective:
    kinds = []
    for child in node.children:
        if clause := re.fullmatch(r"OMP(\w+)Clause", child.kind):
            if "<implicit>" not in child.text:
                kinds.append(clause[1].lower())
                continue
            for item in child.children:
                if found := _name_base(item):
                    is_pointer = bool(_POINTER_TYPE.search(found[1]))
                    construct.implicit.append((clause[1].lower(), found[0], is_pointer))
        elif node.kind.endswith("Directive") and "standalone_directive" not in node.text:
            _describe_statement(child, construct, storage)
            break
    construct.clause_kinds = tuple(kinds)
    return construct


def _name_base(item: DumpNode) -> tuple[str, str] | None:
    """The name and type of the variable, or of the member of `*this`, that an item is part of."""
    for node in item.walk():
        if node.kind == "DeclRefExpr" and (variable := _VARIABLE.search(node.text)):
            return variable[2], variable[4] or variable[3]
        # An inherited member is reached through a cast of `this`.
        inner = (n.kind for n in node.walk() if n is not node and n.kind != "ImplicitCastExpr")
        is_own = node.kind == "MemberExpr" and next(inner, None) == "CXXThisExpr"
        if is_own and (member := _MEMBER.search(node.text)):
            return member[3], member[2] or member[1]
    return None


def _describe_statement(node: DumpNode, construct: DumpedDirective, storage: _Storage) -> None:
    while node.kind in _WRAPPERS and node.children:
        if node.kind == "CapturedStmt":
            captures = (c for c in node.children[1:] if c.kind == "DeclRefExpr")
            construct.by_reference = [v[2] for c in captures for v in _list_variables(c)]
            construct.by_reference += ("this" for c in node.children[1:] if c.kind == "CXXThisExpr")
        node = node.children[-1 if node.kind == "AttributedStmt" else 0]
    construct.statement = node.kind, node.line
    used = {variable[1]: variable[2] for variable in _list_variables(node)}
    own = (name for address, name in used.items() if address in storage.threadprivate)
    construct.threadprivate = list(dict.fromkeys(own))
    inside = {inner.address for inner in node.walk()}
    counters = _list_counters(node) if _LOOP.search(construct.kind) else set()
    for address, name in used.items():
        if address in inside or name in construct.by_reference + construct.threadprivate:
            continue
        if address not in storage.automatic and address not in counters:
            construct.implied.append((name, "shared"))
        elif address in storage.automatic and address in counters:
            construct.implied.append((name, "private"))  # The region can't reach the original.


def _list_counters(statement: DumpNode) -> set[str]:
    """The addresses of the variables that the first parts of its `for` statements assign."""
    starts = (loop.children[0] for loop in statement.walk() if loop.kind == "ForStmt")
    assigned = (next(_list_variables(start), None) for start in starts if start.kind != "DeclStmt")
    return {variable[1] for variable in assigned if variable}


def _list_variables(node: DumpNode) -> Iterator[re.Match[str]]:
    references = (inner for inner in node.walk() if inner.kind == "DeclRefExpr")
    return filter(None, (_VARIABLE.search(reference.text) for reference in references))


def _attach_texts(constructs: list[DumpedDirective], printed: list[str]) -> None:
    by_kind: dict[str, tuple[list[DumpedDirective], list[str]]] = defaultdict(lambda: ([], []))
    for construct in constructs:
        by_kind[construct.kind][0].append(construct)
    for text in printed:
        by_kind[re.sub("[ _]", "", read_directive(text).name)][1].append(text)
    for nodes, texts in by_kind.values():
        pairs = [(0, 0, len(nodes))]
        if len(nodes) != len(texts):  # Only one side has a header's directives, or an instance's.
            ours = [node.clause_kinds for node in reversed(nodes)]
            theirs = [tuple(c.name for c in read_directive(t).clauses) for t in reversed(texts)]
            blocks = difflib.SequenceMatcher(
                None, ours, theirs, autojunk=False
            ).get_matching_blocks()
            pairs = [(len(nodes) - a - size, len(texts) - b - size, size) for a, b, size in blocks]
        for first_node, first_text, size in pairs:
            for offset in range(size):
                nodes[first_node + offset].text = texts[first_text + offset]


def _adopt_instances(constructs: list[DumpedDirective]) -> None:
    """Give a template's directives, which have no implicit attributes, those of an instance."""
    firsts: dict[int, DumpedDirective] = {}
    for construct in constructs:
        first = firsts.setdefault(construct.line, construct)
        if first.kind == construct.kind and first is not construct:
            first.has_instance, first.implied = True, construct.implied
        if first.kind == construct.kind and not (first.implicit or first.by_reference):
            first.implicit, first.by_reference = construct.implicit, construct.by_reference


def _keep_once(constructs: list[DumpedDirective], wanted: set[int]) -> list[DumpedDirective]:
    """Keep the first node of each wanted line: a template's, and not its instances'."""
    kept = []
    for construct in constructs:
        is_wanted = construct.line in wanted and construct.text is not None
        if is_wanted:
            wanted.remove(construct.line)
        construct.children = _keep_once(construct.children, wanted)
        if is_wanted and construct.kind == "declarereduction":
            types = {c.column: c.text for c in constructs if c.line == construct.line and c.text}
            construct.text = merge_reductions(list(types.values()))
        kept += [construct] if is_wanted else construct.children
    return sorted(kept, key=lambda construct: construct.line)
