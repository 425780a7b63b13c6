"""Outline a C or C++ file, as it was written, with tree-sitter."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from layers.cases import Language
from layers.programs.c_text import load_parser
from layers.triage.reduction.directive_outline import DirectiveLine
from layers.triage.reduction.edits import Change, Edit, Span, keep_only, replace_span
from layers.triage.reduction.masks import find_brackets, split_list
from layers.triage.reduction.outline import Fragment, Routine, Siblings, SourceOutline

_PRAGMA = re.compile(r"(?m)^[ \t]*#[ \t]*pragma\b.*|\b_Pragma\s*\(\s*\" *\"\s*\)")
_CONVERSION = re.compile(r"%%| ?%[-+ #0-9.]*[hlLzjt]*[a-zA-Z]")
_CONDITIONALS = ("preproc_if", "preproc_ifdef", "preproc_elif", "preproc_elifdef", "preproc_else")
_FILE_SCOPES = ("translation_unit", "declaration_list", "field_declaration_list")
_DECLARATIONS = ("declaration", "field_declaration", "type_definition")
_NAMED = ("preproc_def", "preproc_function_def", "alias_declaration", "enumerator")
_TYPES = ("struct_specifier", "union_specifier", "enum_specifier", "class_specifier")
_LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement")
_WRAPPERS = ("namespace_definition", "linkage_specification", "try_statement")
_LOOKUPS = ("call_expression", "subscript_expression", "field_expression")
_NAME_TYPES = ("identifier", "field_identifier", "type_identifier")


def outline_c(
    outline: SourceOutline, part: Span, language: Language, pragmas: Sequence[DirectiveLine]
) -> None:
    _COutliner(outline, part, pragmas).read(language)


class _COutliner:
    def __init__(self, outline: SourceOutline, part: Span, pragmas: Sequence[DirectiveLine]):
        self._outline, self._part, self._code = outline, part, outline.code
        # A statement starts at the first of the directives that govern it.
        self._starts: dict[int, int] = {}
        for pragma in reversed(pragmas):
            if pragma.takes_statement:
                following = Span(pragma.span.end, part.end).trim(self._code).start
                start = pragma.span.trim(self._code).start
                statement = next(
                    (s for s, at in self._starts.items() if at == following), following
                )
                self._starts[statement] = start

    def read(self, language: Language) -> None:
        # The grammar takes a directive for a statement of its own, and so misreads `if` before one.
        code = _PRAGMA.sub(lambda match: " " * len(match[0]), self._part.read(self._code))
        root = load_parser(language).parse((" " * self._part.start + code).encode()).root_node
        waiting: list[tuple[Node, Span | None]] = [(root, None)]
        while waiting:
            node, scope = waiting.pop()
            if node.type in ("compound_statement", "for_statement"):
                scope = _span(node)
            self._read_node(node, scope)
            waiting += ((child, scope) for child in reversed(node.named_children))
        if root.has_error:
            lines = re.compile(r"\S.*").finditer(self._code, *self._part)
            self._outline.add_row(
                Siblings("lists", [Fragment(Span(*line.span())) for line in lines])
            )

    def _read_node(self, node: Node, scope: Span | None) -> None:
        kind = node.type
        if kind in (*_FILE_SCOPES, *_CONDITIONALS, "compound_statement", "case_statement"):
            self._read_statements(node, scope)
        elif kind == "function_definition":
            self._read_function(node)
        elif kind in ("initializer_list", "enumerator_list", "field_initializer_list"):
            items = [self._make_item(child, scope) for child in node.named_children]
            owner = _span(node) if kind == "field_initializer_list" else None
            if len(items) > 1 or owner:
                self._outline.add_row(Siblings("lists", items, has_commas=True, owner=owner))
        elif kind == "for_statement":
            for name in self._list_declared(node.child_by_field_name("initializer")):
                self._outline.inner_scopes[name].append(self._extend(node))
        elif kind == "call_expression":
            self._outline.rewrites["lists"] += self._drop_printed_values(node)
        self._outline.rewrites["blocks"] += self._unwrap(node)
        self._outline.rewrites["expressions"] += self._simplify(node)

    def _read_statements(self, node: Node, scope: Span | None) -> None:
        heads = [node.child_by_field_name(f) for f in ("name", "condition", "alternative", "value")]
        children = [child for child in node.named_children if child not in heads]
        if children and children[-1].type == "return_statement" and self._needs_result(node):
            children.pop()
        # Whether a header is still needed shows only once the statements have been cut.
        includes = [Fragment(self._extend(c)) for c in children if c.type == "preproc_include"]
        self._outline.add_row(Siblings("lists", includes))
        children = [child for child in children if child.type != "preproc_include"]
        items = [self._make_item(child, scope) for child in children]
        self._outline.add_row(Siblings("statements", items))
        for child, item in zip(children, items, strict=True):
            self._read_declarators(child, item)

    def _needs_result(self, body: Node) -> bool:
        function = body.parent
        is_function = function is not None and function.type == "function_definition"
        return is_function and "main" not in self._list_declared(function)

    def _make_item(self, node: Node, scope: Span | None) -> Fragment:
        span = self._extend(node)
        if node.type in _TYPES and node.next_sibling and node.next_sibling.type == ";":
            span = Span(span.start, node.next_sibling.end_byte)
        names = frozenset(self._list_declared(node))
        if node.type.startswith("preproc"):
            scope = None
        is_disposable = bool(names) and not self._has_effect(node)
        return Fragment(span, names, scope, is_disposable)

    def _has_effect(self, node: Node) -> bool:
        """Whether a declaration calls one of the program's functions."""
        if node.type not in ("declaration", "init_declarator"):
            return False
        value = _span(node).read(self._code).partition("=")[2]
        called = re.findall(r"(\w+)\s*\(", value)
        return any(re.search(rf"\b{name}\s*\([^;{{]*\{{", self._code) for name in called)

    def _read_declarators(self, node: Node, item: Fragment) -> None:
        declarators = node.children_by_field_name("declarator")
        value = node.child_by_field_name("value")
        if node.type == "preproc_def" and value:
            self._outline.aliases.append((item, _span(value).trim(self._code)))
        if node.type not in _DECLARATIONS:
            return
        if len(declarators) > 1:
            parts = [
                Fragment(_span(d), frozenset(self._name(d)), item.scope, not self._has_effect(d))
                for d in declarators
            ]
            self._outline.add_row(Siblings("lists", parts, has_commas=True, owner=item.span))
            item.has_parts = True
        else:
            parts = [item] * len(declarators)
        for declarator, part in zip(declarators, parts, strict=True):
            value = declarator.child_by_field_name("value")
            if node.type == "type_definition" and declarator.type == "type_identifier":
                value = node.child_by_field_name("type")
                if value and not value.child_by_field_name("body"):
                    self._outline.aliases.append((part, _span(value)))
            elif value and value.type in ("number_literal", "identifier"):
                self._outline.aliases.append((part, _span(value)))

    def _list_declared(self, node: Node | None) -> Iterator[str]:
        if node is None:
            return
        if node.type == "template_declaration":
            yield from self._list_declared(node.named_children[-1])
        elif node.type in (*_DECLARATIONS, "function_definition"):
            for declarator in node.children_by_field_name("declarator"):
                yield from self._name(declarator)
            yield from self._list_declared(node.child_by_field_name("type"))
        elif node.type in _NAMED:
            yield from self._name(node.child_by_field_name("name"))
        elif node.type in _TYPES and (body := node.child_by_field_name("body")):
            yield from self._name(node.child_by_field_name("name"))
            for member in body.named_children if node.type == "enum_specifier" else ():
                yield from self._list_declared(member)

    def _name(self, node: Node | None) -> list[str]:
        """The name in a declarator. An operator or a destructor has none."""
        while node and node.type not in _NAME_TYPES:
            inner = node.child_by_field_name("declarator") or node.child_by_field_name("name")
            is_wrapper = node.type in ("parenthesized_declarator", "reference_declarator")
            node = inner or (
                node.named_children[-1] if is_wrapper and node.named_children else None
            )
        return [_span(node).read(self._code)] if node else []

    def _read_function(self, node: Node) -> None:
        declarator, body = node.child_by_field_name("declarator"), node.child_by_field_name("body")
        names = self._name(declarator)
        while declarator and declarator.type != "function_declarator":
            declarator = declarator.child_by_field_name("declarator")
        listed = declarator and declarator.child_by_field_name("parameters")
        if not (names and listed and body):
            return
        parameters = [p for p in listed.named_children if self._name(p)]
        statements, result = Span(body.start_byte + 1, body.end_byte - 1), None
        if body.named_children and (last := body.named_children[-1]).type == "return_statement":
            statements = Span(statements.start, last.start_byte)
            result = _span(last.named_children[0]) if last.named_children else None
            kind = node.child_by_field_name("type")
            if result and kind and names[0] != "main":
                to_void = Edit((Change(_span(last)), Change(_span(kind), "void")))
                self._outline.rewrites["lists"].append(to_void)
        spans, own = [_span(p) for p in parameters], [self._name(p)[0] for p in parameters]
        for name in own:
            self._outline.inner_scopes[name].append(_span(node))
        self._outline.functions.append(
            Routine(names[0], _span(node), spans, own, statements, result)
        )

    def _unwrap(self, node: Node) -> Iterator[Edit]:
        """Put a body in the place of its statement, or leave out braces or an `else`."""
        body = node.child_by_field_name("body")
        whole = self._extend(node)
        if node.type == "if_statement" and (then := node.child_by_field_name("consequence")):
            yield keep_only(_span(node), self._extend(then), gap="\n")
            if (other := node.child_by_field_name("alternative")) and other.named_children:
                yield keep_only(_span(node), self._extend(other.named_children[-1]), gap="\n")
                yield replace_span(_span(other))
        elif node.type in _LOOPS and body:
            start = node.child_by_field_name("initializer")
            first = _span(start).read(self._outline.text).rstrip(";") + ";\n" if start else ""
            head, tail = keep_only(whole, self._extend(body)).changes
            yield Edit((Change(head.span, first or "\n"), tail))
            if body.type == "expression_statement" and body.named_children:
                yield replace_span(self._extend(body), "{}")
        elif node.type in _WRAPPERS and body and body.type != "function_definition":
            yield keep_only(whole, Span(body.start_byte + 1, body.end_byte - 1))
        elif node.type in _CONDITIONALS[:2]:
            yield from (keep_only(whole, branch) for branch in self._list_branches(node))
        elif node.type == "compound_statement" and node.parent:
            yield from self._drop_braces(node, node.parent)

    def _drop_braces(self, block: Node, parent: Node) -> Iterator[Edit]:
        inside = Span(block.start_byte + 1, block.end_byte - 1)
        is_single = len(block.named_children) == 1 and block.named_children[0].type != "declaration"
        is_governed = self._extend(block) != _span(block)
        if parent.type == "compound_statement":
            yield keep_only(self._extend(block), inside)
        if is_single and (is_governed or parent.type in (*_LOOPS, "if_statement", "else_clause")):
            yield keep_only(_span(block), inside)

    def _list_branches(self, group: Node) -> Iterator[Span]:
        branch: Node | None = group
        while branch:
            following = branch.child_by_field_name("alternative")
            end = following.start_byte if following else group.children[-1].start_byte
            start = self._code.find("\n", branch.start_byte, end)
            yield Span(start if start >= 0 else end, end)
            branch = following

    def _simplify(self, node: Node) -> Iterator[Edit]:
        """Put an operand, or a constant, in the place of an expression."""
        parent, operands = node.parent, node.named_children
        if not parent or not operands or parent.type in (*_CONDITIONALS, "for_statement"):
            return
        if node.type == "binary_expression":
            yield from (keep_only(_span(node), _span(operand)) for operand in operands)
        elif node.type == "conditional_expression":
            yield from (keep_only(_span(node), _span(operand)) for operand in operands[1:])
        elif node.type == "cast_expression":
            yield keep_only(_span(node), _span(operands[-1]))
        elif node.type == "parenthesized_expression" and not parent.type.endswith("statement"):
            if operands[0].type != "binary_expression" or parent.type != "binary_expression":
                yield keep_only(_span(node), _span(operands[0]))
        elif node.type == "expression_statement" and operands[0].type == "assignment_expression":
            value = operands[0].named_children[-1]
            if value.type == "call_expression":
                yield keep_only(_span(operands[0]), _span(value))
        if node.type in _LOOKUPS and parent.type not in (*_LOOKUPS, "expression_statement"):
            is_left = node == parent.child_by_field_name("left")
            if not (is_left and parent.type == "assignment_expression"):
                yield replace_span(_span(node), "1")

    def _drop_printed_values(self, call: Node) -> Iterator[Edit]:
        """Drop values of a `printf` with their conversions: all but one, and then each."""
        start = re.compile(r"\w*printf\s*\(").match(self._code, call.start_byte)
        arguments = (
            split_list(self._code, find_brackets(self._code, start.end() - 1)) if start else []
        )
        formats = [i for i, span in enumerate(arguments) if self._code[span.start] == '"']
        if not formats:
            return
        values = arguments[formats[0] :]
        found = _CONVERSION.finditer(self._outline.text, *values[0])
        conversions = [Span(*match.span()) for match in found if match[0] != "%%"]
        if len(conversions) != len(values) - 1:
            return
        drops = [
            (Change(Span(values[i].end, values[i + 1].end)), Change(conversion))
            for i, conversion in enumerate(conversions)
        ]
        for kept in drops if len(drops) > 2 else ():
            yield Edit(tuple(change for drop in drops if drop is not kept for change in drop))
        yield from map(Edit, drops if len(drops) > 1 else ())

    def _extend(self, node: Node) -> Span:
        span = _span(node).trim(self._code)
        return Span(self._starts.get(span.start, span.start), span.end)


def _span(node: Node) -> Span:
    return Span(node.start_byte, node.end_byte)
