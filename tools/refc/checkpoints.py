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
from refc.tree import Construct, Node, Token, Unit

BEFORE_CONSTRUCTION, AFTER_CONSTRUCTION, AFTER_LOWERING = NAMES = (
    "pre-omp-construction",
    "post-omp-construction",
    "post-omp-lowering",
)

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
_REDUCTIONS = ("+", "*", "-", "&", "|", "^", "&&", "||", *[""] * 4, "max", "min")
_USER_REDUCTION = 18

Record = dict[str, Any]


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
    def __init__(self, with_constructs: bool):
        self._with_constructs = with_constructs
        self._nodes: list[Record] = []

    def serialise(self, unit: Unit, source: Path) -> list[Record]:
        file = self._add("SgSourceFile", None, "", None, source_filename_with_path=str(source))
        scope = self._add("SgGlobal", file, "globalScope", None)
        for item in unit.items:
            self._add_statement(item, scope, "declarations")
        return self._nodes

    def _add(
        self,
        kind: str,
        parent: Record | None,
        field: str,
        token: Token | None,
        /,
        **properties: Any,
    ) -> Record:
        start: Record = {"present": token is not None}
        if token:
            file = str(Path(token.filename).absolute())
            start |= {"filename": file, "line": token.lineno, "column": token.column}
        record: Record = {
            "id": len(self._nodes) + 1,
            "kind": kind,
            "variant": 0,
            "flags": {"contains_transformation": False},
            "location": {"start": start, "end": {"present": False}},
            "properties": properties,
            "edges": [],
        }
        self._nodes.append(record)
        if parent:
            _link(parent, field, record)
            _link(record, "parent", parent)
        return record

    def _add_statement(self, node: Node, parent: Record, field: str) -> None:
        if node.construct:
            add = self._add_construct if self._with_constructs else self._add_pragma
            add(node.construct, parent, field)
        elif node.kind == "function":
            name = node.symbol.name if node.symbol else ""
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
            record = self._add(kind, parent, field, node.token)
            for index, child in enumerate(node.children):
                if edge := index < len(fields) and fields[index]:
                    self._add_statement(child, record, edge)
                else:
                    self._add_statement_expressions(child, record)

    def _add_labelled(self, node: Node, parent: Record, field: str) -> None:
        statements = [
            c
            for c in node.children
            if c.kind in (*_STATEMENTS, "block", "label", "case", "directive")
        ]
        if node.kind == "label":
            label = self._add("SgLabelStatement", parent, field, node.token, label=node.operator)
            body, edge = label, "statement"
        else:
            kind = "SgDefaultOptionStmt" if node.token.value == "default" else "SgCaseOptionStmt"
            option = self._add(kind, parent, field, node.token)
            body, edge = self._add("SgBasicBlock", option, "body", node.token), "statements"
        for statement in statements:
            self._add_statement(statement, body, edge)

    def _add_statement_expressions(self, node: Node, parent: Record) -> None:
        """Only through these can a directive stand inside an expression."""
        waiting = [node]
        while waiting:
            inner = waiting.pop()
            if inner.kind == "block":
                wrapper = self._add("SgStatementExpression", parent, "expression", inner.token)
                self._add_statement(inner, wrapper, "statement")
            else:
                waiting += reversed(inner.children)

    def _add_pragma(self, construct: Construct, parent: Record, field: str) -> None:
        if construct.body and field != "statements":  # The pragma and its statement are siblings.
            parent, field = self._add("SgBasicBlock", parent, field, construct.token), "statements"
        declaration = self._add("SgPragmaDeclaration", parent, field, construct.token)
        text = construct.token.value.partition("pragma")[2].strip() or construct.token.value
        self._add("SgPragma", declaration, "pragma", construct.token, name=text)
        if construct.body:
            self._add_statement(construct.body, parent, field)

    def _add_construct(self, construct: Construct, parent: Record, field: str) -> None:
        directive = construct.directive
        for name, clauses in _split_as_rex_does(construct):
            kind = f"SgOmp{_capitalise(name)}Statement"
            parent, field = self._add(kind, parent, field, construct.token), "body"
            for clause in clauses:
                self._add_clause(clause, parent, construct.token)
        if directive.name == "critical":
            parent["properties"]["name"] = directive.argument.keyword if directive.argument else ""
        elif directive.argument:
            self._add_variables(directive.argument.items, parent, "variables", construct.token)
        if construct.body:
            self._add_statement(construct.body, parent, "body")

    def _add_clause(self, clause: Clause, statement: Record, token: Token) -> None:
        updates_depobj = clause.name == "update" and statement["kind"] == "SgOmpDepobjStatement"
        kind = f"SgOmp{'DepobjUpdate' if updates_depobj else _capitalise(clause.name)}Clause"
        record = self._add(kind, statement, "clauses", token, **_enumerate_modifiers(clause))
        if clause.items:
            variables = self._add("SgExprListExp", record, "variables", token)
            self._add_variables(clause.items, variables, "expressions", token)

    def _add_variables(
        self, items: Sequence[ListItem], parent: Record, field: str, token: Token
    ) -> None:
        for item in items:
            self._add("SgVarRefExp", parent, field, token, symbol_name=item.base)


def _link(source: Record, field: str, target: Record) -> None:
    last = next((edge for edge in reversed(source["edges"]) if edge["field"] == field), None)
    index = last["index"] + 1 if last else 0
    source["edges"].append({"field": field, "index": index, "target": target["id"]})


def _split_as_rex_does(construct: Construct) -> list[tuple[str, Sequence[Clause]]]:
    """Only a host `parallel` is parted from the worksharing construct that it is combined with."""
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
    """REX's enumerators count from 1, and 0 is for a value that is absent or unknown."""

    def number(word: str | None, words: Sequence[str], otherwise: int = 0) -> int:
        return words.index(word) + 1 if word and word in words else otherwise

    match clause.name:
        case "map":
            kinds = ("alloc", "to", "from", "tofrom")
            return {"operation": number(clause.find_word("map-type"), kinds)}
        case "schedule":
            orders = ("monotonic", "nonmonotonic")
            return {
                "kind": number(clause.keyword, ("static", "dynamic", "guided", "auto", "runtime")),
                "modifier": number(clause.find_word("ordering"), orders),
                "modifier1": 3 if clause.find_modifier("simd") else 0,
            }
        case "reduction" | "in_reduction" | "task_reduction":
            word = clause.find_word("reduction-identifier")
            return {"identifier": number(word, _REDUCTIONS, _USER_REDUCTION)}
        case "default":
            options = ("", "none", "shared", "private", "firstprivate")
            return {"data_sharing": number(clause.keyword, options)}
    return {}
