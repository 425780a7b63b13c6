"""Compare a compiler's tree with the source: a node for each directive, and no other.

The result is also the tree to dump. It is the compiler's, but where the two agree, or the compiler
declares a gap, it is spelled as the source is. So one snapshot serves every compiler.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from ast_tests.clauses import check_clauses, join_parts, list_hidden_clauses, read_node
from layers.cases import Language
from layers.evidence.tree import HIDDEN, DirectiveNode, Gap, Statement, Tree
from layers.openmp.associations import find_association, list_variants
from layers.openmp.directives import Directive
from layers.programs.matching import Places, match_reports, read_leaves
from layers.programs.model import Construct, Model
from layers.results import Finding


@dataclass(eq=False)
class Node:
    """A whole directive of the tree to dump."""

    directive: Directive
    statement: str | None
    file: str | None
    children: list[Node] = field(default_factory=list)


@dataclass(eq=False)
class _Report:
    """One node of the compiler's tree."""

    node: DirectiveNode
    parent: _Report | None
    position: int
    name: str
    file: str | None
    line: int | None


class Structure:
    """The findings and the counts of one comparison, with the tree to dump."""

    def __init__(self, model: Model, tree: Tree, language: Language):
        self.findings: list[Finding] = []
        self.notes: list[str] = []
        # The facts of a directive are its node, each clause, its statement and its nesting.
        self.checked = 0 if model.constructs else 1  # That there is no node is a fact too.
        self.unchecked = 0
        self._tree, self._language = tree, language
        self.places = Places(model.constructs)
        matching = match_reports(self.places, _flatten(tree))
        self._parts = {c: [part.report for part in parts] for c, parts in matching.parts.items()}
        self._strays = matching.strays
        self._pair_strays()
        self._owners = {report: c for c, reports in self._parts.items() for report in reports}
        self._nodes: dict[Construct | _Report, Node] = {}
        for construct in model.constructs:
            self._check(construct)
        for stray in self._strays:
            message = f"the tree has a '{stray.name}' node, but no active directive is there"
            self.findings.append(Finding("ast.node-unexpected", message, stray.file, stray.line))
            self._nodes[stray] = Node(self._read(stray), _kind(stray.node), stray.file)
        self._check_order()
        self.roots = self._link()
        self.notes = list(dict.fromkeys(self.notes))

    def list_nodes(self) -> Iterator[Node]:
        stack = self.roots[::-1]
        while stack:
            yield (node := stack.pop())
            stack += node.children[::-1]

    def _report(
        self, code: str, message: str, construct: Construct, expected: str, found: str
    ) -> None:
        file, line = construct.file, construct.line
        name = construct.directive.name
        self.findings.append(
            Finding(code, message, file, line, None, expected, found, construct=name)
        )

    def _pair_strays(self) -> None:
        """Give a node of the wrong kind or line to its construct, so that it is one fault."""
        for stray in list(self._strays):
            here = self.places.find(stray.file, stray.line) if stray.line else []
            construct = next((c for c in here if not self._is_complete(c)), None)
            if construct is None:
                alike = (c for c in self._parts if _begins(stray.name, self._list_missing(c)))
                construct = next(alike, None)
                if construct and not self._parts[construct] and not self._may_move(construct):
                    message = f"the node of '{construct.directive.name}' has the wrong position"
                    found = f"{stray.file}:{stray.line}"
                    expected = f"{construct.file}:{construct.line}"
                    self._report("ast.line-wrong", message, construct, expected, found)
            if construct:
                self._strays.remove(stray)
                self._parts[construct].append(stray)
                self._parts[construct].sort(key=lambda report: report.position)

    def _list_missing(self, construct: Construct) -> tuple[str, ...]:
        present = sum(len(read_leaves(report.name)) for report in self._parts[construct])
        return read_leaves(construct.directive.name)[present:]

    def _is_complete(self, construct: Construct) -> bool:
        return not self._list_missing(construct)

    def _may_move(self, construct: Construct) -> bool:
        is_declarative = find_association(construct.directive) == "declarative"
        return is_declarative and Gap.DECLARATION_ORDER in self._tree.gaps

    def _may_lack_node(self, construct: Construct) -> bool:
        directive = construct.directive
        if directive.name in ("metadirective", "begin metadirective", "end metadirective"):
            return True  # It may become `nothing`.
        if construct.in_template and Gap.TEMPLATES in self._tree.gaps:
            return True
        return directive.name in self._tree.hidden_directives

    def _check(self, construct: Construct) -> None:
        parts, directive = self._parts[construct], construct.directive
        node = Node(directive, _kind(construct), construct.file)
        self._count(construct)
        if not parts and not self._may_lack_node(construct):
            message = f"the tree has no node for '{directive.name}'"
            self._report("ast.node-missing", message, construct, directive.name, "nothing")
            return
        self._nodes[construct] = node
        if not parts:
            self.notes.append(f"the compiler shows no node for '{directive.name}'")
            return
        pieces = [self._read(part) for part in parts]
        found = join_parts(pieces)
        if read_leaves(found.name) == read_leaves(directive.name):
            if faults := list(check_clauses(construct, pieces, self._tree)):
                self.findings += faults
                node.directive = found
            for name in list_hidden_clauses(directive, self._tree):
                self.notes.append(f"the compiler doesn't show the '{name}' clause")
            self._check_parts(construct)
            if construct.readable:
                self._check_statement(construct, node)
                self._check_parent(construct)
            else:
                node.statement = _kind(parts[-1].node) or node.statement
                self.notes.append(f"only clauses are checked where {construct.doubt}")
        elif directive.leaves == ("metadirective",):
            self._check_variant(construct, pieces)
        else:
            message = f"'{directive.name}' became '{found.name}'"
            self._report("ast.node-wrong", message, construct, directive.name, found.name)
            node.directive = found

    def _count(self, construct: Construct) -> None:
        directive, gaps = construct.directive, self._tree.gaps
        total = 2 + len(directive.clauses) + bool(construct.statement)
        reports = self._parts[construct]
        if not reports:
            shown = 0 if self._may_lack_node(construct) else 1
        elif directive.name == "metadirective" and reports[0].name != directive.name:
            shown = 1
        else:
            clauses = [clause for report in reports for clause in report.node.clauses]
            partial = {clause.name for clause in clauses if HIDDEN in (clause.argument or "")}
            partial.update(list_hidden_clauses(directive, self._tree))
            shown = 1 + sum(clause.name not in partial for clause in directive.clauses)
            if construct.readable:
                shown += Gap.NESTING not in gaps
                shown += bool(construct.statement) and Gap.STATEMENTS not in gaps
        self.checked += shown
        self.unchecked += total - shown

    def _read(self, report: _Report) -> Directive:
        return read_node(report.node, fortran=self._language == "fortran")

    def _check_variant(self, construct: Construct, pieces: list[Directive]) -> None:
        """Check that a metadirective which the compiler resolved became one of its variants."""
        names = [variant.name for variant in list_variants(construct.directive)]
        found = join_parts(pieces).name
        if read_leaves(found) not in map(read_leaves, [*names, "nothing"]):
            message = f"the metadirective became '{found}', which is none of its variants"
            self._report("ast.node-wrong", message, construct, " or ".join(names), found)
        self.notes.append("which variant a metadirective becomes is not checked")

    def _check_parts(self, construct: Construct) -> None:
        parts, name = self._parts[construct], construct.directive.name
        if parts[0].line is None and Gap.LINES not in self._tree.gaps:
            expected = f"line {construct.line}"
            self._report("ast.line-wrong", f"'{name}' has no line", construct, expected, "nothing")
        function = parts[0].node.function
        if (
            self._language == "c"
            and construct.readable
            and function not in (None, construct.function)
        ):
            message = f"the node of '{name}' is in the wrong function"
            expected = construct.function or "no function"
            self._report("ast.nesting-wrong", message, construct, expected, str(function))
        for outer, inner in pairwise(parts):
            if inner.parent is not outer and Gap.NESTING not in self._tree.gaps:
                message = f"the '{inner.name}' of '{name}' is outside its '{outer.name}'"
                found = _describe_parent(inner.parent)
                self._report("ast.nesting-wrong", message, construct, f"in '{outer.name}'", found)

    def _check_statement(self, construct: Construct, node: Node) -> None:
        expected, found = construct.statement, self._parts[construct][-1].node.statement
        gaps, name = self._tree.gaps, construct.directive.name
        if expected and found is None and Gap.STATEMENTS in gaps:
            return
        if construct.directive.leaves == ("metadirective",):
            return
        if expected is None or found is None:
            is_right = expected == found
        else:
            unshown = Gap.STATEMENTS in gaps
            hides_kind = found.kind is None and (unshown or Gap.STATEMENT_KINDS in gaps)
            hides_line = found.line is None and (unshown or Gap.STATEMENT_LINES in gaps)
            is_right = (hides_kind or expected.kind in (None, found.kind)) and (
                hides_line or found.line in self._list_statement_lines(construct, expected, found)
            )
        if not is_right:
            message = f"'{name}' governs the wrong statement"
            self._report(
                "ast.statement-wrong", message, construct, _describe(expected), _describe(found)
            )
            node.statement = _kind(self._parts[construct][-1].node)

    def _list_statement_lines(
        self, construct: Construct, expected: Statement, found: Statement
    ) -> list[int | None]:
        if expected.line is None:
            return [found.line]
        lines = self.places.find_lines(
            construct.file, expected.line, fortran=construct.directive.fortran
        )
        # Compilers place an expression at its operator, which may come on a later line.
        last = construct.last_line if expected.kind == "expression" else expected.line
        return [*lines, *range(expected.line, last + 1)]

    def _find_parent(self, key: Construct | _Report) -> Construct | _Report | None:
        """Find it in the compiler's tree, or in the source where the tree doesn't show it."""
        if isinstance(key, _Report):
            return self._owners.get(key.parent, key.parent) if key.parent else None
        written = next((outer for outer in key.list_enclosing() if outer in self._nodes), None)
        if not self._parts[key] or Gap.NESTING in self._tree.gaps or self._may_move(key):
            return written
        found = self._find_parent(self._parts[key][0])
        agrees = found is self._find_shown_parent(key) or (key.is_apart and found is None)
        return written if agrees else found

    def _find_shown_parent(self, construct: Construct) -> Construct | None:
        return next((outer for outer in construct.list_enclosing() if self._parts[outer]), None)

    def _check_parent(self, construct: Construct) -> None:
        if Gap.NESTING in self._tree.gaps or self._may_move(construct):
            return
        expected, parent = self._find_shown_parent(construct), self._parts[construct][0].parent
        wanted = self._parts[expected][-1] if expected else None
        # A compiler may give a lambda or a local method a function of its own.
        if parent is not wanted and not (construct.is_apart and parent is None):
            message = f"the node of '{construct.directive.name}' is nested wrongly"
            descriptions = _describe_parent(wanted), _describe_parent(parent)
            self._report("ast.nesting-wrong", message, construct, *descriptions)

    def _check_order(self) -> None:
        placed = [c for c, parts in self._parts.items() if parts and not self._may_move(c)]
        for first, second in pairwise(placed):
            in_order = self._parts[first][0].position < self._parts[second][0].position
            # C++ compilers put methods, templates and lambdas in an order of their own.
            is_alongside = first.function == second.function and first.parent is second.parent
            if not in_order and is_alongside and not (first.is_apart or second.is_apart):
                message = f"the node of '{second.directive.name}' comes too early"
                expected = f"after '{first.directive.name}' of line {first.line}"
                self._report("ast.order-wrong", message, second, expected, "before it")

    def _link(self) -> list[Node]:
        roots: list[Node] = []
        for key, node in self._nodes.items():
            parent = self._find_parent(key)
            is_nested = parent is not None and parent in self._nodes and parent is not key
            (self._nodes[parent].children if parent and is_nested else roots).append(node)
        return roots


def _flatten(tree: Tree) -> list[_Report]:
    reports: list[_Report] = []
    stack: list[tuple[DirectiveNode, _Report | None]] = [(n, None) for n in reversed(tree.roots)]
    while stack:
        node, parent = stack.pop()
        reports.append(_Report(node, parent, len(reports), node.name, node.file, node.line))
        stack += ((child, reports[-1]) for child in reversed(node.children))
    return reports


def _begins(name: str, leaves: tuple[str, ...]) -> bool:
    first = read_leaves(name)
    return bool(first) and leaves[: len(first)] == first


def _kind(governor: Construct | DirectiveNode) -> str | None:
    return (governor.statement.kind or "other") if governor.statement else None


def _describe(statement: Statement | None) -> str:
    if statement is None:
        return "no statement"
    line = f" at line {statement.line}" if statement.line else ""
    return f"{statement.kind or 'a statement'}{line}"


def _describe_parent(parent: _Report | None) -> str:
    if parent is None:
        return "in no construct"
    return f"in '{parent.name}'" + (f" of line {parent.line}" if parent.line else "")
