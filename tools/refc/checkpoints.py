"""Write a unit as one of REX's JSON checkpoints.

Class, property and edge names are those of REX's serialiser at schema 27. This is the part of a
checkpoint that holds OpenMP structure: functions, statements, directives, clauses and the variables
of their lists. Types, symbol tables and other expressions are left out, so REX can't load it.
"""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from refc.directives import Clause, ListItem
from refc.options import BEFORE_CONSTRUCTION
from refc.tree import Construct, Node, Token, Unit

# Each statement's class, and the edge of each of its children that is a statement.
_STATEMENTS: dict[str, tuple[str, tuple[str | None, ...]]] = {
    "for": ("SgForStatement", (None, None, None, "loop_body")),
    "while": ("SgWhileStmt", (None, "body")),
    "do": ("SgDoWhileStmt", ("body", None)),
    "switch": ("SgSwitchStatement", (None, "body")),
    "if": ("SgIfStmt", (None, "true_body", "false_body")),
    "expression": ("SgExprStatement", ()),
    "return": ("SgReturnStmt", ()),
    "goto": ("SgGotoStatement", ()),
    "break": ("SgBreakStmt", ()),
    "continue": ("SgContinueStmt", ()),
    "empty": ("SgNullStatement", ()),
    "declaration": ("SgVariableDeclaration", ()),
}
_SPLIT_AFTER_PARALLEL = ("for", "sections")
# REX's enumerators. Where it has 0, a value is absent or unknown.
_MAP_TYPES = {"alloc": 1, "to": 2, "from": 3, "tofrom": 4}
_SCHEDULES = {"static": 1, "dynamic": 2, "guided": 3, "auto": 4, "runtime": 5}
_SCHEDULE_MODIFIERS = {"monotonic": 1, "nonmonotonic": 2, "simd": 3}
_DEFAULTS = {"none": 2, "shared": 3, "private": 4, "firstprivate": 5}
_REDUCTIONS = {"+": 1, "*": 2, "-": 3, "&": 4, "|": 5, "^": 6, "&&": 7, "||": 8}
_REDUCTIONS |= {"max": 13, "min": 14}
_USER_REDUCTION = 18

Entry = dict[str, Any]


def write_checkpoint(unit: Unit, name: str, folder: Path, command_line: Sequence[str]) -> Path:
    source = Path(unit.path).absolute()
    nodes = _Serialiser(with_constructs=name != BEFORE_CONSTRUCTION).serialise(unit, source)
    checkpoint = {
        "format": "rex-sage-ast-json",
        "schema_version": 27,
        "root_id": 1,
        "root_kind": "SgSourceFile",
        "node_count": len(nodes),
        "metadata": {"checkpoint": name, "source_file": str(source), "command_line": command_line},
        "nodes": nodes,
    }
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.{source.name}.{zlib.crc32(bytes(source)):08x}.{os.getpid()}.json"
    partial = path.with_suffix(".tmp")
    partial.write_text(json.dumps(checkpoint, indent=1))
    return partial.replace(path)


class _Serialiser:
    def __init__(self, *, with_constructs: bool):
        self._with_constructs = with_constructs
        self._nodes: list[Entry] = []

    def serialise(self, unit: Unit, source: Path) -> list[Entry]:
        file = self._add("SgSourceFile", None, "", None, source_filename_with_path=str(source))
        scope = self._add("SgGlobal", file, "globalScope", None)
        for item in unit.items:
            self._add_statement(item, scope, "declarations")
        return self._nodes

    def _add(
        self,
        kind: str,
        parent: Entry | None,
        field: str,
        token: Token | None,
        /,
        **properties: Any,
    ) -> Entry:
        start: Entry = {"present": token is not None}
        if token:
            file = str(Path(token.filename).absolute())
            start |= {"filename": file, "line": token.lineno, "column": token.column}
        entry: Entry = {
            "id": len(self._nodes) + 1,
            "kind": kind,
            "variant": 0,
            "flags": {"contains_transformation": False},
            "location": {"start": start, "end": {"present": False}},
            "properties": properties,
            "edges": [],
        }
        self._nodes.append(entry)
        if parent:
            _link(parent, field, entry)
            _link(entry, "parent", parent)
        return entry

    def _add_statement(self, node: Node, parent: Entry, field: str) -> None:
        if node.construct:
            add = self._add_construct if self._with_constructs else self._add_pragma
            add(node.construct, parent, field)
        elif node.kind == "function":
            assert node.symbol
            name = node.symbol.name
            function = self._add("SgFunctionDeclaration", parent, field, node.token, name=name)
            definition = self._add("SgFunctionDefinition", function, "definition", node.token)
            self._add_statement(node.children[-1], definition, "body")
        elif node.kind == "block":
            block = self._add("SgBasicBlock", parent, field, node.token)
            for child in node.children:
                self._add_statement(child, block, "statements")
        elif node.kind in ("label", "case"):
            self._add_labelled(node, parent, field)
        elif node.kind in _STATEMENTS:
            kind, fields = _STATEMENTS[node.kind]
            entry = self._add(kind, parent, field, node.token)
            for index, child in enumerate(node.children):
                if edge := index < len(fields) and fields[index]:
                    self._add_statement(child, entry, edge)
                else:
                    self._add_statement_expressions(child, entry)

    def _add_labelled(self, node: Node, parent: Entry, field: str) -> None:
        if node.kind == "label":
            label = self._add("SgLabelStatement", parent, field, node.token, label=node.operator)
            body, edge = label, "statement"
        else:
            kind = "SgDefaultOptionStmt" if node.token.value == "default" else "SgCaseOptionStmt"
            option = self._add(kind, parent, field, node.token)
            body, edge = self._add("SgBasicBlock", option, "body", node.token), "statements"
        for statement in node.children:  # A case's value is no statement, and adds nothing.
            self._add_statement(statement, body, edge)

    def _add_statement_expressions(self, node: Node, parent: Entry) -> None:
        """Add the statement expressions in an expression, since they may hold directives."""
        waiting = [node]
        while waiting:
            inner = waiting.pop()
            if inner.kind == "block":
                wrapper = self._add("SgStatementExpression", parent, "expression", inner.token)
                self._add_statement(inner, wrapper, "statement")
            else:
                waiting += reversed(inner.children)

    def _add_pragma(self, construct: Construct, parent: Entry, field: str) -> None:
        if construct.body and field != "statements":  # The pragma and its statement are siblings.
            parent, field = self._add("SgBasicBlock", parent, field, construct.token), "statements"
        declaration = self._add("SgPragmaDeclaration", parent, field, construct.token)
        text = construct.token.value.partition("pragma")[2].strip() or construct.token.value
        self._add("SgPragma", declaration, "pragma", construct.token, name=text)
        if construct.body:
            self._add_statement(construct.body, parent, field)

    def _add_construct(self, construct: Construct, parent: Entry, field: str) -> None:
        directive = construct.directive
        for name, clauses in _split_as_rex_does(construct):
            kind = f"SgOmp{_capitalise(name)}Statement"
            parent, field = self._add(kind, parent, field, construct.token), "body"
            for clause in clauses:
                self._add_clause(clause, parent, construct.token)
        if directive.name == "critical":
            parent["properties"]["name"] = directive.argument_name
        self._add_variables(directive.argument_items, parent, "variables", construct.token)
        if construct.body:
            self._add_statement(construct.body, parent, "body")

    def _add_clause(self, clause: Clause, statement: Entry, token: Token) -> None:
        updates_depobj = clause.name == "update" and statement["kind"] == "SgOmpDepobjStatement"
        kind = f"SgOmp{'DepobjUpdate' if updates_depobj else _capitalise(clause.name)}Clause"
        entry = self._add(kind, statement, "clauses", token, **_enumerate_modifiers(clause))
        if clause.items:
            variables = self._add("SgExprListExp", entry, "variables", token)
            self._add_variables(clause.items, variables, "expressions", token)

    def _add_variables(
        self, items: Sequence[ListItem], parent: Entry, field: str, token: Token
    ) -> None:
        for item in items:
            self._add("SgVarRefExp", parent, field, token, symbol_name=item.base)


def _link(source: Entry, field: str, target: Entry) -> None:
    last = next((edge for edge in reversed(source["edges"]) if edge["field"] == field), None)
    index = last["index"] + 1 if last else 0
    source["edges"].append({"field": field, "index": index, "target": target["id"]})


def _split_as_rex_does(construct: Construct) -> list[tuple[str, Sequence[Clause]]]:
    """List REX's nodes for a directive. It parts only a host `parallel` from its worksharing."""
    directive = construct.directive
    outer, *inner = construct.leaves
    if outer.name == "parallel" and inner and inner[0].name in _SPLIT_AFTER_PARALLEL:
        taken = [clause for leaf in inner for clause in leaf.clauses]
        rest = [c for c in directive.clauses if c in taken or c not in outer.clauses]
        return [("parallel", outer.clauses), (" ".join(leaf.name for leaf in inner), rest)]
    if directive.name == "ordered" and not construct.body:
        return [("ordered depend", directive.clauses)]
    return [(directive.name, directive.clauses)]


def _capitalise(name: str) -> str:
    return "".join(word.capitalize() for word in name.replace("_", " ").split())


def _enumerate_modifiers(clause: Clause) -> dict[str, int]:
    """Give a clause's keywords and modifiers as the properties of REX's node."""

    def look_up(word: str | None, enumerators: dict[str, int], otherwise: int = 0) -> int:
        return enumerators.get(word or "", otherwise)

    match clause.name:
        case "map":
            return {"operation": look_up(clause.find_word("map-type"), _MAP_TYPES)}
        case "schedule":
            return {
                "kind": look_up(clause.keyword, _SCHEDULES),
                "modifier": look_up(clause.find_word("ordering"), _SCHEDULE_MODIFIERS),
                "modifier1": look_up(clause.find_word("simd"), _SCHEDULE_MODIFIERS),
            }
        case "reduction" | "in_reduction" | "task_reduction":
            word = clause.find_word("reduction-identifier")
            return {"identifier": look_up(word, _REDUCTIONS, _USER_REDUCTION)}
        case "default":
            return {"data_sharing": look_up(clause.keyword, _DEFAULTS)}
    return {}
