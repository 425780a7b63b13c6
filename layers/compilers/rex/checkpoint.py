"""Read the OpenMP nodes of one of REX's JSON checkpoints.

The names are those of REX's serialiser, `src/frontend/SageIII/astJson`. Its schema number changes
with every detail, so a checkpoint is taken by its shape. Clauses hang from their statement (schema
27) or from a list node (since 40), and a list item may be wrapped in further nodes.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from layers.errors import NoEvidence

FORMAT = "rex-sage-ast-json"

# Edges to a node that stands elsewhere in the tree.
_REFERENCES = frozenset(
    "parent scope firstNondefiningDeclaration definingDeclaration declaration label omp_parent "
    "omp_children sections token_list clauses clause_list auxiliary_declarations".split()
)
# Nodes for what the compiler derived. They would repeat a template's directives.
_NOT_IN_SOURCE = ("SgAuxiliaryDeclarationList", "SgTemplateInstantiation")
_LISTS = ("variables", "variable_list")
_TOWARDS_BASE = ("lhs_operand_i", "operand_i", "expression")


class UnknownShape(Exception):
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
    combined_source_order: Any = None


class CheckpointNode(Struct):
    id: int
    kind: str
    location: _Location = msgspec.field(default_factory=_Location)
    properties: _Properties = msgspec.field(default_factory=_Properties)
    edges: list[_Edge] = []

    @property
    def line(self) -> int | None:
        """The line where it starts.

        REX reports line 0 for a node that a pass built, and keeps the real one as raw.
        """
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
    nodes: list[CheckpointNode]


class Checkpoint:
    def __init__(self, path: Path):
        data = path.read_bytes().decode(errors="replace")
        try:
            header = msgspec.json.decode(data, type=_Header)
            self.schema = header.schema_version
            self.label = f"{header.format} schema {self.schema}"
            if header.format != FORMAT:
                raise UnknownShape(self.label)
            body = msgspec.json.decode(data, type=_Body)
        except msgspec.ValidationError as error:
            raise UnknownShape(f"in which {error}") from None
        except msgspec.DecodeError as error:
            raise NoEvidence(f"the compiler's checkpoint can't be read: {error}") from None
        self._nodes = {node.id: node for node in body.nodes}
        self._order = {node.id: position for position, node in enumerate(body.nodes)}
        self.root = self._find(body.root_id)

    def follow(self, node: CheckpointNode, field: str) -> list[CheckpointNode]:
        edges = sorted((edge.index, edge.target) for edge in node.edges if edge.field == field)
        return [self._find(target) for _, target in edges]

    def list_children(self, node: CheckpointNode) -> list[CheckpointNode]:
        """List the nodes that a node owns, in source order.

        Edges are sorted by name, so take the order of the node table, which is the source's.
        """
        targets = {edge.target for edge in node.edges if edge.field not in _REFERENCES}
        children = [c for c in map(self._find, targets) if self.follow(c, "parent") in ([], [node])]
        own = (child for child in children if not child.kind.startswith(_NOT_IN_SOURCE))
        return sorted(own, key=lambda child: self._order[child.id])

    def list_clauses(self, node: CheckpointNode) -> list[CheckpointNode]:
        """List a node's clauses in source order, which a combined directive keeps in a property."""
        owners = [node, *self.follow(node, "clause_list")]
        clauses = [clause for owner in owners for clause in self.follow(owner, "clauses")]
        return sorted(clauses, key=lambda clause: clause.properties.combined_source_order or 0)

    def hides_clauses(self) -> bool:
        """Whether it has clause nodes, and no edge that we know leads to any of them."""
        nodes = self._nodes.values()
        return any(n.spell("Clause") for n in nodes) and not any(map(self.list_clauses, nodes))

    def name_variables(self, node: CheckpointNode) -> list[str | None]:
        """The variable that each item of a node's list is part of."""
        items = [
            item
            for field in _LISTS
            for listed in self.follow(node, field)
            for item in (
                self.follow(listed, "expressions") if listed.kind == "SgExprListExp" else [listed]
            )
        ]
        return [self._find_base(item).properties.symbol_name for item in items]

    def _find_base(self, item: CheckpointNode) -> CheckpointNode:
        for _ in self._nodes:  # No path is longer, unless it is a cycle.
            inner = [found for field in _TOWARDS_BASE for found in self.follow(item, field)]
            if not inner:
                break
            item = inner[0]
        return item

    def _find(self, identity: int) -> CheckpointNode:
        if identity not in self._nodes:
            raise NoEvidence(f"the compiler's checkpoint names node {identity}, which it lacks")
        return self._nodes[identity]


def describe_checkpoint(path: Path) -> tuple[str, bool]:
    """Its format and schema, and whether its shape is one that we can't read."""
    try:
        checkpoint = Checkpoint(path)
    except UnknownShape as shape:
        return str(shape), True
    return checkpoint.label, checkpoint.hides_clauses()
