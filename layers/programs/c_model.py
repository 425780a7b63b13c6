"""Build the model of a C program from its syntax tree: scopes, constructs and references.

The walk keeps its own stack, since generated code nests deeper than Python may recurse. A visitor
is a generator of the nodes to visit next, and resumes once they are done. Function bodies
without a directive are skipped.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from tree_sitter import Node

from layers.evidence.tree import Statement
from layers.openmp.associations import (
    TRANSFORMATIONS,
    find_association,
)
from layers.openmp.constructs import Construct, Model, Variable
from layers.programs import c_syntax
from layers.programs.c_declarators import list_storage_classes, split_declarator
from layers.programs.c_syntax import STATEMENT_KINDS, holds_directive
from layers.programs.c_text import MARKER, parse_source, read_node
from layers.programs.c_variables import CVariables, adjust_parameter
from layers.programs.declarative import mark_listed, step_device_blocks
from layers.programs.flow.layouts import INT, CType
from layers.programs.loop_nests import assign_counters
from layers.programs.source import Source


@dataclass(frozen=True)
class _CPlace:
    """Where the walk is."""

    function: str | None = None
    construct: Construct | None = None
    evaluated: bool = True
    readable: bool = True
    doubt: str | None = None


def read_c_model(source: Source) -> Model:
    return _CReader(source).read()


class _CReader:
    def __init__(self, source: Source):
        self._text = parse_source(source)
        self._names = CVariables(source, self._text)
        self._constructs = [
            Construct(active.directive, active.text, active.file, active.line)
            for active in source.directives
        ]
        self._unplaced = set(self._constructs)
        self._has_main = False
        self._place = _CPlace()
        self._device_blocks = 0
        self._counters: dict[int, Variable] = {}  # By the id of their loop's node.
        self._visitors: dict[str, Callable[[Node], Iterable[Node]]] = {
            "identifier": self._visit_identifier,
            "type_identifier": self._visit_identifier,
            "function_definition": self._visit_function,
            "while_statement": self._visit_while,
            "expression_statement": self._visit_expression_statement,
            "cast_expression": self._visit_cast,
            "binary_expression": self._visit_binary,
            "conditional_expression": self._visit_choice,
            "if_statement": self._visit_choice,
            "for_statement": self._visit_for,
            "type_definition": self._visit_typedef,
            "call_expression": self._visit_call,
        }
        for kinds, visitor in (
            ("compound_statement switch_statement", self._visit_scope),
            ("declaration parameter_declaration", self._visit_declaration),
            ("struct_specifier union_specifier enum_specifier", self._visit_tagged),
            ("sizeof_expression alignof_expression", self._visit_unevaluated),
            ("generic_expression gnu_asm_expression", self._visit_unevaluated),
        ):
            self._visitors.update(dict.fromkeys(kinds.split(), visitor))

    def read(self) -> Model:
        stack: list[Iterator[Node]] = [iter(self._text.root.named_children)]
        while stack:
            if (node := next(stack[-1], None)) is None:
                stack.pop()
            elif visitor := self._visitors.get(node.type):
                stack.append(iter(visitor(node)))
            elif node.child_count:
                stack.append(iter(node.named_children))
        for construct in self._unplaced:
            construct.last_line, construct.readable = construct.line, False
            construct.doubt = "the code around it can't be parsed"
        return Model(tuple(self._constructs), self._has_main)

    # Names

    @contextmanager
    def _moved(self, **changes: Any) -> Iterator[None]:
        before, self._place = self._place, replace(self._place, **changes)
        yield
        self._place = before

    def _use(self, name: str, *, certain: bool) -> None:
        if (construct := self._place.construct) and (variable := self._names.find(name)):
            construct.uses[variable] = certain or construct.uses.get(variable, False)

    def _visit_identifier(self, node: Node) -> Iterable[Node]:
        if not self._place.construct:
            return ()
        name = read_node(node)
        if node.type == "identifier":
            self._names.adopt_from_headers(name)
        # The grammar takes some variables for types, as in `sizeof(x)`.
        self._use(name, certain=self._place.evaluated and node.type == "identifier")
        return ()

    def _visit_call(self, node: Node) -> Iterable[Node]:
        """Spare the search of system headers for the name of a function."""
        callee, *rest = node.named_children
        is_function = callee.type == "identifier" and not self._names.find(read_node(callee))
        return rest if is_function else node.named_children

    def _visit_scope(self, node: Node) -> Iterator[Node]:
        with self._names.scope():
            yield from node.named_children

    def _visit_unevaluated(self, node: Node) -> Iterator[Node]:
        with self._moved(evaluated=False):
            yield from node.named_children

    def _visit_cast(self, node: Node) -> Iterable[Node]:
        discards = read_node(node.named_children[0]) == "void"
        return self._visit_unevaluated(node) if discards else node.named_children

    def _visit_binary(self, node: Node) -> Iterable[Node]:
        if self._place.construct and c_syntax.may_be_folded(node, self._names.find):
            return self._visit_unevaluated(node)
        return node.named_children

    def _visit_choice(self, node: Node) -> Iterator[Node]:
        condition = node.child_by_field_name("condition") if self._place.construct else None
        with self._names.scope():
            if condition is not None and c_syntax.may_be_constant(condition, self._names.find):
                yield from self._visit_unevaluated(node)
            else:
                yield from node.named_children

    # Declarations

    def _visit_tagged(self, node: Node) -> Iterable[Node]:
        self._names.define_tagged(node)
        return ()

    def _visit_typedef(self, node: Node) -> Iterable[Node]:
        for _, name, type_ in self._names.read_declared(node):
            self._names.define_type(name, type_)
        return ()

    def _visit_declaration(self, node: Node, *, is_parameter: bool = False) -> Iterator[Node]:
        first = node.child_by_field_name("declarator")
        specifier = node.child_by_field_name("type")
        if first and (construct := self._find_marked(first)):
            self._enter(construct, node)
            return
        is_name = specifier is not None and specifier.type == "type_identifier"
        if is_name and self._names.find(read_node(specifier)):  # `a * b;` is a product after all.
            yield from self._visit_unevaluated(node)
            return
        storage = list_storage_classes(node)
        for declarator, name, type_ in self._names.read_declared(node):
            if name:
                self._declare(name, adjust_parameter(type_) if is_parameter else type_, storage)
            if self._place.construct:
                with self._names.scope():  # For the parameters of a prototype.
                    yield declarator
            else:  # Outside constructs, only the directives of a statement expression matter.
                yield from filter(holds_directive, declarator.children_by_field_name("value"))

    def _declare(self, name: str, type_: CType, storage: set[str]) -> None:
        is_global = not self._place.function or "extern" in storage
        if not (variable := self._names.declare(name, type_, is_global=is_global)):
            return
        variable.thread_local |= "thread_local" in storage
        variable.threadprivate |= variable.thread_local
        variable.static = is_global or "static" in storage or variable.threadprivate
        if variable.static and self._device_blocks:
            variable.declare_target = "enter"
        if self._place.construct and not is_global:
            variable.owner = self._place.construct
            variable.owner.declared.append(variable)

    def _visit_function(self, node: Node) -> Iterator[Node]:
        declarator, body = node.child_by_field_name("declarator"), node.child_by_field_name("body")
        if declarator is None or body is None:
            yield from node.named_children
            return
        parts = split_declarator(declarator)
        name, parameters = read_node(parts.name or declarator), parts.parameters
        self._declare(name, CType("function"), set())
        self._has_main |= not self._place.function and name == "main"
        if not holds_directive(body):
            return
        is_broken = c_syntax.breaks_declarations(node)
        doubt = "its function can't be parsed" if is_broken else self._place.doubt
        with (
            self._names.scope(),
            self._moved(function=name, doubt=doubt, readable=not c_syntax.breaks_statements(body)),
        ):
            yield from self._visit_parameters(parameters, node)
            yield body

    def _visit_parameters(self, parameters: Node | None, definition: Node) -> Iterator[Node]:
        for parameter in parameters.named_children if parameters else ():
            if parameter.type == "identifier":  # Old style: an int, unless declared below.
                self._declare(read_node(parameter), INT, set())
            else:
                yield from self._visit_declaration(parameter, is_parameter=True)
        for child in definition.named_children:
            if child.type == "declaration":
                yield from self._visit_declaration(child, is_parameter=True)

    # Statements

    def _visit_for(self, node: Node) -> Iterator[Node]:
        construct, body = self._place.construct, node.child_by_field_name("body")
        early = construct is not None and construct.computes_bounds_early
        with self._names.scope():
            with self._moved(evaluated=self._place.evaluated and not early):
                yield from (child for child in node.named_children if child != body)
            if counter := self._names.find(c_syntax.find_counter(node)):
                self._counters[node.id] = counter
            yield from node.children_by_field_name("body")

    def _visit_expression_statement(self, node: Node) -> Iterable[Node]:
        children = node.named_children
        if node.has_error:  # The grammar lacks some expressions, such as `a[f(), 0]`.
            return self._visit_unevaluated(node)
        if not children or children[0].type != "identifier":
            return children
        if construct := self._find_marked(children[0]):
            self._enter(construct, node)
            return ()
        return self._visit_unevaluated(node)

    def _visit_while(self, node: Node) -> Iterator[Node]:
        construct, body = self._find_marked_by(node), node.child_by_field_name("body")
        if construct is None or body is None:
            yield from self._visit_scope(node)
            return
        self._enter(construct, node)
        construct.statement = self._describe(body)
        doubt = self._place.doubt
        if construct.directive.name == "metadirective":
            construct.doubt = doubt = "a metadirective's choice isn't known"
        with self._moved(construct=construct, doubt=doubt):
            yield body
        if find_association(construct.directive) == "loop":
            assign_counters(construct, self._walk_nest(body))

    def _describe(self, node: Node) -> Statement:
        line = self._text.place(node).line or 0
        if c_syntax.is_directive(node):
            return Statement("directive", line)
        return Statement(
            "other" if node.text == b";" else STATEMENT_KINDS.get(node.type, "other"), line
        )

    def _walk_nest(self, statement: Node) -> Iterator[Variable | Construct]:
        node: Node | None = statement
        while node is not None:
            if node.type == "compound_statement":
                node = next(filter(self._starts_nest, node.named_children), None)
                continue
            if level := self._find_marked_by(node) or self._counters.get(node.id):
                yield level
            node = node.child_by_field_name("body") if self._starts_nest(node) else None

    def _starts_nest(self, node: Node) -> bool:
        if marked := self._find_marked_by(node):
            return marked.directive.name in TRANSFORMATIONS
        return STATEMENT_KINDS.get(node.type) in ("for", "block")

    # Directives

    def _find_marked(self, node: Node) -> Construct | None:
        if node.end_byte - node.start_byte > len(MARKER) + 8:
            return None
        _, marker, index = read_node(node).strip("()").partition(MARKER)
        known = marker and index.isdigit() and int(index) < len(self._constructs)
        return self._constructs[int(index)] if known else None

    def _find_marked_by(self, node: Node) -> Construct | None:
        condition = node.child_by_field_name("condition")
        return self._find_marked(condition) if condition is not None else None

    def _enter(self, construct: Construct, node: Node) -> None:
        place, directive = self._place, construct.directive
        self._unplaced.discard(construct)
        construct.nest_in(place.construct)
        construct.function = place.function
        construct.readable, construct.doubt = place.readable, place.doubt
        construct.last_line = max(self._text.find_last_line(node), construct.line)
        construct.visible = self._names.visible
        for clause in directive.clauses:
            for token in clause.tokens or ():
                self._use(token, certain=False)
        mark_listed(construct)
        self._device_blocks = step_device_blocks(self._device_blocks, directive)
