"""Read the OpenMP nodes of one of REX's JSON checkpoints.

The names are those of REX's serialiser, `src/frontend/SageIII/astJson`, at schema 27.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from layers.errors import NoEvidence

FORMAT = "rex-sage-ast-json"
SCHEMA = 27

# Edges to a node that stands elsewhere in the tree.
_REFERENCES = frozenset(
    "parent scope firstNondefiningDeclaration definingDeclaration declaration label omp_parent "
    "omp_children sections token_list clauses".split()
)


class UnknownSchema(Exception):
    """The checkpoint is of a kind that we can't read, through no fault of the compiler."""


class _Position(Struct):
    filename: str = ""
    raw_filename: str = ""
    line: int = 0
    raw_line: int = 0


class _Location(Struct):
    start: _Position = msgspec.field(default_factory=_Position)


class _Edge(Struct):
    field: str
    index: int
    target: int


class _Properties(Struct):
    """The few that we read. Skipping the others keeps a file with system headers cheap."""

    name: Any = None
    symbol_name: Any = None
    operation: Any = None
    kind: Any = None


class Node(Struct):
    id: int
    kind: str
    location: _Location = msgspec.field(default_factory=_Location)
    properties: _Properties = msgspec.field(default_factory=_Properties)
    edges: list[_Edge] = []

    @property
    def line(self) -> int | None:
        """REX reports line 0 for a node that a pass built, and keeps the real one as raw."""
        return self.location.start.line or self.location.start.raw_line or None

    @property
    def file(self) -> str | None:
        start = self.location.start
        return next((f for f in (start.filename, start.raw_filename) if f.startswith("/")), None)

    def spell(self, suffix: str) -> list[str] | None:
        """The words of `SgOmp<Words><suffix>`, if that is its class."""
        name = re.fullmatch(rf"SgOmp(\w+){suffix}", self.kind)
        return [word.lower() for word in re.findall("[A-Z][a-z]*", name[1])] if name else None


class _Header(Struct):
    format: Any = None
    schema_version: Any = None


class _Body(Struct):
    root_id: int
    nodes: list[Node]


class Checkpoint:
    def __init__(self, path: Path):
        data = path.read_bytes().decode(errors="replace")
        try:
            header = msgspec.json.decode(data, type=_Header)
            if (header.format, header.schema_version) != (FORMAT, SCHEMA):
                raise UnknownSchema(f"{header.format} schema {header.schema_version}")
            body = msgspec.json.decode(data, type=_Body)
        except msgspec.DecodeError as error:
            raise NoEvidence(f"the compiler's checkpoint can't be read: {error}") from None
        self._nodes = {node.id: node for node in body.nodes}
        self._order = {node.id: position for position, node in enumerate(body.nodes)}
        self.root = self._find(body.root_id)

    def follow(self, node: Node, field: str) -> list[Node]:
        edges = sorted((edge.index, edge.target) for edge in node.edges if edge.field == field)
        return [self._find(target) for _, target in edges]

    def list_children(self, node: Node) -> list[Node]:
        """Edges are sorted by name, so take the order of the node table, which is the source's."""
        targets = {edge.target for edge in node.edges if edge.field not in _REFERENCES}
        children = [c for c in map(self._find, targets) if self.follow(c, "parent") in ([], [node])]
        return sorted(children, key=lambda child: self._order[child.id])

    def name_variables(self, node: Node) -> Iterator[str | None]:
        """The variable that each item of a node's list is part of."""
        for listed in self.follow(node, "variables"):
            for item in (
                self.follow(listed, "expressions") if listed.kind == "SgExprListExp" else [listed]
            ):
                while inner := self.follow(item, "lhs_operand_i") or self.follow(item, "operand_i"):
                    item = inner[0]
                yield item.properties.symbol_name

    def _find(self, identity: int) -> Node:
        if identity not in self._nodes:
            raise NoEvidence(f"the compiler's checkpoint names node {identity}, which it lacks")
        return self._nodes[identity]
