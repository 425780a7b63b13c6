"""Follow the functions of the source, and describe each construct where the walk meets it.

The walker that follows generated code follows the source too, so that both sides' formulas are
built alike.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from tree_sitter import Node

from layers.cases import Language
from layers.evidence.offload import Event, Function, Store
from layers.openmp.constructs import Construct
from layers.openmp.directives import split_tokens
from layers.openmp.entries import Trait
from layers.openmp.lists import read_list
from layers.openmp.sharing import find_rules
from layers.openmp.specification import list_clauses
from layers.programs.c_text import MARKER, CText, find_child, read_node
from layers.programs.flow.memory import Symbol
from layers.programs.flow.statements import Walker
from lowering_tests.cpp_symbols import declare_variables
from lowering_tests.formulas import Scope
from lowering_tests.operands import OperandReader
from lowering_tests.regions import Region

_MARKED = re.compile(rf"\(?{MARKER}(\d+)[);]")
_NOTED_CALLS = ("rex_offload_", "omp_set_default_device")
_WITH_SIDE_EFFECTS = list_clauses(Trait.LAUNCH_SIZE) | {"if", "device"}
_COPYING_CLAUSES = list_clauses(Trait.PRIVATISES) | {"use_device_ptr", "use_device_addr"}


class Boundary(Event, frozen=True, kw_only=True):
    """Where a construct starts or ends, among the events of a function of the source."""

    construct: Construct
    opens: bool


class SourceWalker(Walker):
    def __init__(self, text: CText, constructs: Sequence[Construct], language: Language):
        self._language = language
        self._constructs = constructs
        self._unsure: set[int] = set()
        self.regions: dict[Construct, Region] = {}
        self.functions: dict[str, Function] = {}
        super().__init__(text)

    def read_functions(self) -> None:
        for name, definitions in self.definitions.items():
            text = "".join(read_node(definition.node) for definition in definitions)
            if any(word in text for word in (MARKER, *_NOTED_CALLS)):
                self.functions[name] = self.walk_function(name)
        self.memory.names.clear()  # For a construct that the walk missed, no name has a meaning.
        for construct in self._constructs:
            if construct not in self.regions:
                self.regions[construct] = self._describe(construct)

    def needs_values(self, events: Sequence[Event]) -> bool:
        return any(isinstance(event, Boundary) for event in events)

    def run(self, statement: Node) -> None:
        if not (construct := self._find_marked(statement)):
            super().run(statement)
            return
        region = self.regions[construct] = self._describe(construct)
        region.dead, region.fills_parent = not self.reachable, self._fills_parent(statement)
        first_event = len(self.events)
        self.events.append(Boundary(construct=construct, opens=True, **self.context(statement)))
        first_write = len(self.memory.written)
        self.run(find_child(statement, "body"))
        region.stores = [event for event in self.events[first_event:] if isinstance(event, Store)]
        # Whether a construct's stores outlive it depends on its clauses.
        self._distrust(first_write)
        self.events.append(Boundary(construct=construct, opens=False, **self.context(statement)))

    def _distrust(self, first_write: int) -> None:
        stored = set(self.memory.written[first_write:]) & self.memory.contents.keys()
        self._unsure |= stored
        self.forget(stored)

    def _apply_side_effects(self, construct: Construct, operands: OperandReader) -> None:
        """Forget what the clauses change, since the order of their side effects is unspecified."""
        first_event, first_write = len(self.events), len(self.memory.written)
        for clause in construct.directive.clauses:
            if clause.name in _WITH_SIDE_EFFECTS:
                operands.compute(split_tokens(clause.tokens or (), ":")[-1])
        del self.events[first_event:]
        self._distrust(first_write)

    def forget(self, serials: set[int]) -> None:
        """Forget them. What a construct may have stored loses its name too, so none compares."""
        super().forget(serials)
        for serial in serials & self._unsure:
            self.memory.contents[serial] = self.memory.make_unknown()

    def _find_marked(self, node: Node) -> Construct | None:
        if node.type not in ("while_statement", "expression_statement"):
            return None
        match = _MARKED.fullmatch(read_node(node.child_by_field_name("condition") or node))
        return self._constructs[int(match[1])] if match else None

    def _fills_parent(self, node: Node) -> bool:
        outer = node.parent
        while outer and outer.type == "compound_statement" and outer.named_child_count == 1:
            outer = outer.parent
        return outer is not None and self._find_marked(outer) is not None

    def _describe(self, construct: Construct) -> Region:
        operands = OperandReader(self.expressions, self._language)
        self._apply_side_effects(construct, operands)
        variables = {key: variable for key, variable in construct.visible.items() if variable}
        used = find_rules(construct).list_variables() if construct.is_target_region else []
        names = {variable.name for variable in variables.values()}
        copied = _list_copied(construct)
        with self.memory.scope():
            if self._language == "c++":
                # libclang names only what the construct lists or uses.
                variables = {variable.name: variable for variable in used} | variables
                variables.pop("this", None)
                copied |= declare_variables(self.memory, construct, variables)
                names = {s.name for s in self.memory.names.values() if isinstance(s, Symbol)}
            constants = frozenset(v.name for v in variables.values() if v.const)
            scope = Scope(
                frozenset(names),
                constants,
                copied,
                cplusplus=self._language == "c++",
                references=frozenset(v.name for v in variables.values() if v.is_reference),
            )
            return operands.read_region(construct, scope, used)


def _list_copied(construct: Construct) -> frozenset[str]:
    names = {v.name for v in construct.visible.values() if v and v.threadprivate}
    for outer in construct.list_enclosing():
        clauses = (clause for clause in outer.directive.clauses if clause.name in _COPYING_CLAUSES)
        names.update(
            variable.name
            for clause in clauses
            for item in read_list(clause)
            for variable in outer.find_listed(item)
        )
        names.update(variable.name for variable in outer.loop_variables)
    return frozenset(names)
