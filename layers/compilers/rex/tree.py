"""REX's OpenMP tree, from its checkpoint and its unparsed source.

The checkpoint gives the nodes, their places and statements, their clauses and the variables of
those. It stores modifiers as C++ enumerators, whose numbers its schema doesn't fix, so the rest of
a clause's text is taken from the pragma that REX printed from the same node.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from layers.cases import Program
from layers.compilers import Compiler
from layers.compilers.rex.checkpoint import Checkpoint, CheckpointNode, UnknownShape
from layers.compilers.rex.leaves import align_leaves
from layers.compilers.rex.modes import list_checkpoint_options, read_unparsed, run_mode, unparse
from layers.compilers.rex.probes import Probes
from layers.errors import Crashed, Rejected
from layers.evidence.tree import (
    HIDDEN,
    ClauseNode,
    DirectiveNode,
    Gap,
    Statement,
    StatementKind,
    Tree,
)
from layers.openmp.directives import Clause, Directive, join_tokens
from layers.openmp.lists import read_list
from layers.programs.model import Construct, read_model
from layers.programs.preprocessing import Source

_STATEMENT_KINDS: dict[str, StatementKind] = {
    "SgBasicBlock": "block",
    "SgForStatement": "for",
    "SgRangeBasedForStatement": "for",
    "SgFortranDo": "for",
    "SgFortranNonblockedDo": "for",
    "SgWhileStmt": "while",
    "SgDoWhileStmt": "do",
    "SgIfStmt": "if",
    "SgSwitchStatement": "switch",
    "SgExprStatement": "expression",
}
_ABOUT_CHECKPOINT = re.compile(r"(?i)ast[-_ ]?json")
_RENAMED = {"ordered depend": "ordered", "depobj_update": "update"}
_ATOMIC_KINDS = ("read", "write", "update", "capture")
# The first enumerators of two enums, from 1. Later ones are left to the pragma.
_ENUMERATED = {
    "map": ("operation", ("alloc", "to", "from", "tofrom")),
    "schedule": ("kind", ("static", "dynamic", "guided", "auto", "runtime")),
}


def build_tree(rex: Compiler, probes: Probes, program: Program) -> Tree:
    if not (reason := probes.explain_no_checkpoint()):
        try:
            return _read_checkpoint(rex, probes, program)
        except UnknownShape as shape:
            reason = f"its checkpoint, {shape}, has a shape that this release can't read"
        except (Crashed, Rejected) as failure:
            # REX rebuilds its tree from a checkpoint, and stops if the copy differs in anything.
            if not _ABOUT_CHECKPOINT.search(failure.output.partition("\n")[2]):
                raise
            reason = f"it failed to write a checkpoint: {failure.message}"
    return _read_pragmas(probes, unparse(rex, "ast_only", program), reason)


def _read_checkpoint(rex: Compiler, probes: Probes, program: Program) -> Tree:
    with rex.workspace.scratch_folder() as folder:
        flags = (*list_checkpoint_options(folder), *program.flags)
        unparsed = run_mode(rex, "ast_only", program.path, flags, folder)
        printed = read_unparsed(rex, program, unparsed)
        if not (path := max(folder.glob("*.json"), default=None)):
            return _read_pragmas(probes, printed, "it wrote no checkpoint")
        return _CheckpointReader(Checkpoint(path), rex.read_source(program), printed).read()


def _read_pragmas(probes: Probes, printed: Source, reason: str) -> Tree:
    probes.refuse_copying("ast_only")
    roots = tuple(map(_from_pragma, read_model(printed).roots))
    gaps = frozenset({Gap.LINES, Gap.STATEMENT_LINES})
    limit = f"the tree was read from the compiler's unparsed pragmas: {reason}"
    return Tree(roots, printed.text, gaps, limits=(limit,))


def _from_pragma(construct: Construct) -> DirectiveNode:
    directive = construct.directive
    return DirectiveNode(
        directive.name,
        function=construct.function,
        argument=_spell(directive.argument),
        clauses=tuple(ClauseNode(c.name, _spell(c.tokens)) for c in directive.clauses),
        statement=construct.statement and Statement(construct.statement.kind),
        children=tuple(map(_from_pragma, construct.children)),
    )


def _spell(tokens: Sequence[str] | None) -> str | None:
    return None if tokens is None else join_tokens(tokens)


def _name_directive(node: CheckpointNode) -> str | None:
    name = " ".join(node.spell("Statement") or ())
    return _RENAMED.get(name, name) or None


class _CheckpointReader:
    def __init__(self, checkpoint: Checkpoint, source: Source, printed: Source):
        self._checkpoint = checkpoint
        self._printed = printed
        self._system_files = {segment.file for segment in source.segments if segment.system}
        self._seen: set[int] = set()
        self._found: list[CheckpointNode] = []  # In source order.
        self._inner: dict[int | None, list[CheckpointNode]] = {None: []}
        self._functions: dict[int, str | None] = {}

    def read(self) -> Tree:
        self._collect()
        pragmas = self._pair_with_pragmas()
        roots = tuple(self._convert(node, pragmas) for node in self._inner[None])
        gaps: set[Gap] = set()
        if not all(node.line for node in self._found):
            gaps |= {Gap.LINES, Gap.STATEMENT_LINES}
        if self._printed.language == "fortran":  # REX wraps every region in a block of its own.
            gaps |= {Gap.STATEMENT_KINDS, Gap.STATEMENT_LINES}
        return Tree(roots, self._printed.text, frozenset(gaps))

    def _collect(self) -> None:
        waiting: list[tuple[CheckpointNode, int | None, str | None]] = [
            (self._checkpoint.root, None, None)
        ]
        while waiting:
            node, owner, function = waiting.pop()
            if node.id in self._seen:
                continue
            self._seen.add(node.id)
            if node.kind.endswith("FunctionDeclaration"):
                function = node.properties.name
            elif _name_directive(node) and node.file not in self._system_files:
                self._found.append(node)
                self._inner[owner].append(node)
                self._inner[node.id], self._functions[node.id] = [], function
                owner = node.id if self._checkpoint.follow(node, "body") else owner
            children = self._checkpoint.list_children(node)
            waiting += ((child, owner, function) for child in reversed(children))

    def _pair_with_pragmas(self) -> dict[int, Directive]:
        """The printed directive of each node, by the node's id."""
        directives = [construct.directive for construct in read_model(self._printed).constructs]
        names = (_name_directive(node) or "" for node in self._found)
        pairs = align_leaves(names, (directive.name for directive in directives))
        return {self._found[index].id: directives[other] for index, other in pairs.items()}

    def _convert(self, node: CheckpointNode, pragmas: dict[int, Directive]) -> DirectiveNode:
        pragma = pragmas.get(node.id)
        body = next(iter(self._checkpoint.follow(node, "body")), None)
        statement = None
        if body:
            kind = "directive" if _name_directive(body) else _STATEMENT_KINDS.get(body.kind)
            statement = Statement(kind or "other", body.line)
        argument = _spell(pragma.argument) if pragma else HIDDEN
        if node.kind == "SgOmpCriticalStatement":
            argument = node.properties.name or None
        elif pragma and self._contradicts(node, Clause("private", pragma.argument)):
            argument = self._spell_variables(node)
        return DirectiveNode(
            _name_directive(node) or "",
            node.file,
            node.line,
            self._functions[node.id],
            argument,
            tuple(self._read_clauses(node, pragma.clauses if pragma else ())),
            statement,
            tuple(self._convert(child, pragmas) for child in self._inner[node.id]),
        )

    def _read_clauses(
        self, node: CheckpointNode, printed: Sequence[Clause]
    ) -> Iterator[ClauseNode]:
        groups: dict[str, list[CheckpointNode]] = {}
        for clause in self._checkpoint.list_clauses(node):
            name = "_".join(clause.spell("Clause") or [clause.kind])
            if name == "atomic":
                name = next((c.name for c in printed if c.name in _ATOMIC_KINDS), name)
            elif name == "ext_implementation_defined_requirement":
                name = next((c.name for c in printed if c.name.startswith("ext_")), name)
            groups.setdefault(_RENAMED.get(name, name), []).append(clause)
        for name, nodes in groups.items():
            texts = [clause for clause in printed if clause.name == name]
            if len(texts) == len(nodes):
                yield from (self._merge(*pair) for pair in zip(nodes, texts, strict=True))
            elif self._checkpoint.name_variables(nodes[0]) or not texts:
                yield from (self._describe_alone(name, clause) for clause in nodes)
            else:  # The others are on another part of a compound directive.
                yield from (ClauseNode(name, _spell(clause.tokens)) for clause in texts)

    def _merge(self, node: CheckpointNode, text: Clause) -> ClauseNode:
        """Use the pragma's text, unless the node contradicts it."""
        keyword = _read_keyword(text.name, node)
        if self._contradicts(node, text):
            return self._describe_alone(text.name, node)
        if keyword and keyword not in (text.tokens or ()) and keyword != "tofrom":
            return self._describe_alone(text.name, node)
        if keyword == "tofrom" and {"to", "from", "alloc"} & {*read_list(text)[0].modifiers}:
            return self._describe_alone(text.name, node)
        return ClauseNode(text.name, _spell(text.tokens))

    def _contradicts(self, node: CheckpointNode, text: Clause) -> bool:
        """Whether the node surely lists other variables than the text does."""
        variables = set(self._checkpoint.name_variables(node))
        written = {item.name for item in read_list(text)}
        if not variables or None in variables | written:
            return False
        return {str(name).lower() for name in variables} != {str(name).lower() for name in written}

    def _spell_variables(self, node: CheckpointNode) -> str:
        return ", ".join(f"{name or ''}{HIDDEN}" for name in self._checkpoint.name_variables(node))

    def _describe_alone(self, name: str, node: CheckpointNode) -> ClauseNode:
        items = self._spell_variables(node)
        keyword = _read_keyword(name, node)
        if keyword:
            return ClauseNode(name, f"{keyword}: {items}" if items else f"{keyword}, {HIDDEN}")
        return ClauseNode(name, items or HIDDEN)


def _read_keyword(clause: str, node: CheckpointNode) -> str | None:
    field, words = _ENUMERATED.get(clause, ("kind", ()))
    return dict(enumerate(words, 1)).get(getattr(node.properties, field))
