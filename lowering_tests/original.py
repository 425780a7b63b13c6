"""Read what the source asks for: each offload directive's list items and sizes, as formulas.

`layers.programs` says which variables a construct uses, and how. The walker that follows generated
code follows the source too, so that both sides' formulas are built alike.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace
from tree_sitter import Node

from layers.errors import NoEvidence, UsageError
from layers.evidence.offload import Call, Event, Function, Place
from layers.evidence.values import ONE, ZERO, Value, combine, missing
from layers.openmp.associations import find_association
from layers.openmp.directives import Clause, split_tokens
from layers.openmp.lists import ListItem, find_base, read_list
from layers.openmp.sharing import Rules
from layers.programs.model import Construct, read_model
from layers.programs.preprocessing import Segment, Source
from layers.rex_output.c_types import INT
from layers.rex_output.expressions import Lvalue, Typed, child
from layers.rex_output.memory import Memory
from layers.rex_output.statements import Walker
from layers.rex_output.units import Unit, text_of
from lowering_tests.formulas import Scope

DATA_DIRECTIVES = ("target data", "target enter data", "target exit data", "target update")

_MARKER = "__layers_construct_"
_MARKED = re.compile(rf"\(?{_MARKER}(\d+)[);]")
_FORMS = {"block": "while ({})", "loop": "while ({})", "standalone": "{};", "declarative": ""}
_LIST_CLAUSES = ("map", "to", "from", "reduction")
_COPYING_CLAUSES = (
    *("private", "firstprivate", "lastprivate", "linear", "reduction", "in_reduction"),
    *("use_device_ptr", "use_device_addr"),
)
_SIZE_CLAUSES = ("num_teams", "num_threads", "thread_limit")


@dataclass(frozen=True)
class Storage:
    """Where a list item or a variable starts, and its size in bytes."""

    begin: Value
    size: Value
    kind: str = "unknown"  # That of its `CType`, if it is no array section.
    content: Value | None = None  # What a literal carries in place of the address.
    base: Value | None = None  # What the kernel's pointer stands for, if it is a plain variable.


@dataclass(frozen=True)
class Item:
    clause: str
    listed: ListItem
    storage: Storage


@dataclass(eq=False)
class Region:
    """An offload construct, or a `teams` or `parallel` in one."""

    construct: Construct
    scope: Scope
    items: list[Item] = field(default_factory=list)
    variables: dict[str, Storage] = field(default_factory=dict)
    sizes: dict[str, Value] = field(default_factory=dict)  # By their clause's name.
    conditions: dict[str, Value] = field(default_factory=dict)  # By the `if` clause's modifier.
    dead: bool = False  # It can never run.
    fills_parent: bool = False  # It is all that the construct around it governs.

    @property
    def place(self) -> Place:
        return Place(self.construct.file, self.construct.line)

    @property
    def name(self) -> str:
        return self.construct.directive.name

    @property
    def may_vanish(self) -> bool:
        """Whether a compiler may leave its calls out."""
        own = (
            value for leaf, value in self.conditions.items() if leaf in ("", "target", self.name)
        )
        return self.dead or any(value.constant == 0 for value in own)

    def __str__(self) -> str:
        return f"the '{self.name}' of line {self.construct.line}"


class Boundary(Event, frozen=True, kw_only=True):
    """Where a construct starts or ends, among the events of a function of the source."""

    construct: Construct
    opens: bool


class Original:
    """One source file."""

    def __init__(self, source: Source):
        self.source = source
        self.model = read_model(source)
        reader = _read(source, self.model.constructs)
        self.functions: dict[str, Function] = reader.functions
        self.regions: dict[Construct, Region] = reader.regions
        events = (event for function in self.functions.values() for event in function.events)
        self.starts = {e.construct: e for e in events if isinstance(e, Boundary) and e.opens}
        ordered = [self.regions[c] for c in self.model.constructs if c in self.regions]
        outermost = [region for region in ordered if not is_on_device(region.construct.parent)]
        self.targets = [region for region in outermost if region.construct.is_target_region]
        self.data = [region for region in outermost if region.name in DATA_DIRECTIVES]

    @property
    def offloads(self) -> bool:
        return bool(self.targets or self.data)

    def count_calls(self, name: str) -> int:
        events = (event for function in self.functions.values() for event in function.events)
        return sum(isinstance(event, Call) and event.name == name for event in events)


def is_on_device(construct: Construct | None) -> bool:
    return construct is not None and (construct.is_target_region or is_on_device(construct.parent))


def _read(source: Source, constructs: Sequence[Construct]) -> _Reader:
    # The walker knows C's types only. Without them, a C++ file's sizes stay undecided.
    segments = _mark(source, constructs) if source.language == "c" else ()
    try:
        reader = _Reader(Unit(str(source.path), str(source.path), segments), constructs)
        reader.read_functions()
    except NoEvidence as error:
        first = error.diagnostics[0]
        raise UsageError(error.message, first.file, first.line) from None
    return reader


def _mark(source: Source, constructs: Sequence[Construct]) -> Iterator[Segment]:
    """Write each directive as a statement that the grammar attaches to what it governs."""
    waiting = list(enumerate(constructs))[::-1]
    for segment in source.segments:
        if not segment.system:
            lines = segment.text.split("\n")
            for row, line in enumerate(lines):
                if waiting and line.strip() == waiting[-1][1].text:
                    index, construct = waiting.pop()
                    form = _FORMS[find_association(construct.directive)]
                    lines[row] = form.format(f"{_MARKER}{index}")
            yield replace(segment, text="\n".join(lines))


class _Reader(Walker):
    def __init__(self, unit: Unit, constructs: Sequence[Construct]):
        self._constructs = constructs
        self._unsure: set[int] = set()
        self.regions: dict[Construct, Region] = {}
        self.functions: dict[str, Function] = {}
        super().__init__(unit)

    def read_functions(self) -> None:
        for name, node in self.definitions.items():
            text = text_of(node)
            if _MARKER in text or "rex_offload_" in text:
                self.functions[name] = self.walk_function(name)
        self.memory = Memory()  # For a construct that the walk missed, no name has a meaning.
        for construct in self._constructs:
            if construct not in self.regions and _concerns_offload(construct):
                self.regions[construct] = self._describe(construct)

    def needs_values(self, events: Sequence[Event]) -> bool:
        return any(isinstance(event, Boundary) for event in events)

    def run(self, statement: Node) -> None:
        if not (construct := self._find_marked(statement)):
            super().run(statement)
            return
        if _concerns_offload(construct):
            region = self.regions[construct] = self._describe(construct)
            region.dead, region.fills_parent = not self.reachable, self._fills_parent(statement)
        self.events.append(Boundary(construct=construct, opens=True, **self.context(statement)))
        first_write = len(self.memory.written)
        self.run(child(statement, "body"))
        # Whether a construct's stores outlive it depends on its clauses.
        self._distrust(first_write)
        self.events.append(Boundary(construct=construct, opens=False, **self.context(statement)))

    def _distrust(self, first_write: int) -> None:
        stored = set(self.memory.written[first_write:]) & self.memory.contents.keys()
        self._unsure |= stored
        self.forget(stored)

    def _apply_side_effects(self, construct: Construct) -> None:
        """The order of a clause's side effects is unspecified."""
        first_event, first_write = len(self.events), len(self.memory.written)
        for clause in construct.directive.clauses:
            if clause.name in (*_SIZE_CLAUSES, "if", "device"):
                self._compute(split_tokens(clause.tokens or (), ":")[-1])
        del self.events[first_event:]
        self._distrust(first_write)

    def forget(self, serials: set[int]) -> None:
        """A value without a name is compared with nothing. See `formulas`."""
        super().forget(serials)
        for serial in serials & self._unsure:
            self.memory.contents[serial] = self.memory.make_unknown()

    def _find_marked(self, node: Node) -> Construct | None:
        if node.type not in ("while_statement", "expression_statement"):
            return None
        match = _MARKED.fullmatch(text_of(node.child_by_field_name("condition") or node))
        return self._constructs[int(match[1])] if match else None

    def _fills_parent(self, node: Node) -> bool:
        outer = node.parent
        while outer and outer.type == "compound_statement" and outer.named_child_count == 1:
            outer = outer.parent
        return outer is not None and self._find_marked(outer) is not None

    def _describe(self, construct: Construct) -> Region:
        visible = {name: variable for name, variable in construct.visible.items() if variable}
        constants = frozenset(name for name, variable in visible.items() if variable.const)
        region = Region(construct, Scope(frozenset(visible), constants, _list_copied(construct)))
        self._apply_side_effects(construct)
        self.unevaluated += 1
        for clause in construct.directive.clauses:
            self._read_clause(clause, region)
        for name in (variable.name for variable in Rules(construct).list_variables()):
            region.variables[name] = self._locate_item((name,))
        self.unevaluated -= 1
        return region

    def _read_clause(self, clause: Clause, region: Region) -> None:
        *modifiers, last = split_tokens(clause.tokens or (), ":")
        if clause.name in _LIST_CLAUSES:
            for listed in read_list(clause):
                region.items.append(Item(clause.name, listed, self._locate_item(listed.tokens)))
        elif clause.name in _SIZE_CLAUSES:
            region.sizes[clause.name] = self._compute(split_tokens(last, ",")[0]).value
        elif clause.name == "if":
            region.conditions[" ".join(sum(modifiers, ()))] = self._compute(last).value

    def _compute(self, tokens: Sequence[str]) -> Typed:
        node = self.parse_expression(" ".join(tokens) or "0")
        return Typed(missing(" ".join(tokens)), INT) if node.has_error else self.evaluate(node)

    def _measure(self, place: Lvalue, is_variable: bool) -> Storage:
        content, base = self.load(place).value, place.address if is_variable else None
        return Storage(place.address, place.type.size, place.type.kind, content, base)

    def _locate_item(self, tokens: Sequence[str]) -> Storage:
        unknown = Storage(missing("".join(tokens)), missing("".join(tokens)))
        base, subscripts = _split_sections(tokens)
        node = self.parse_expression(" ".join(base))
        if node.has_error or any(len(parts) > 2 for parts in subscripts):
            return unknown
        place: Lvalue = self.locate(node)
        if find_base(base) not in self.memory.names:
            return unknown
        if not subscripts:
            return self._measure(place, len(base) == 1)
        count, start = ONE, self.load(place).value if len(base) == 1 else None
        for depth, parts in enumerate(subscripts):
            if place.type.kind != "array" and (depth or place.type.kind != "pointer"):
                return unknown  # Through an array of pointers, the storage is not one piece.
            lower = self._compute(parts[0]) if parts[0] else Typed(ZERO, INT)
            if len(parts) == 2:
                rest = combine("-", place.type.length or missing("length"), lower.value)
                count = combine("*", count, self._compute(parts[1]).value if parts[1] else rest)
            place = self.index(self.load(place), lower)
        return Storage(place.address, combine("*", count, place.type.size), base=start)


def _concerns_offload(construct: Construct) -> bool:
    directive = construct.directive
    if directive.name in DATA_DIRECTIVES or construct.is_target_region:
        return True
    return is_on_device(construct) and not {"teams", "parallel"}.isdisjoint(directive.leaves)


def _list_copied(construct: Construct) -> frozenset[str]:
    names = {name for name, v in construct.visible.items() if v and v.threadprivate}
    for outer in construct.list_enclosing():
        clauses = (clause for clause in outer.directive.clauses if clause.name in _COPYING_CLAUSES)
        names.update(item.name for clause in clauses for item in read_list(clause) if item.name)
        names.update(variable.name for variable in outer.loop_variables)
    return frozenset(names)


def _split_sections(tokens: Sequence[str]) -> tuple[Sequence[str], list[list[tuple[str, ...]]]]:
    """Part `s.a[i][0:n][:]` into `s.a[i]` and the subscripts from its first section on."""
    base: Sequence[str] = tokens
    subscripts: list[list[tuple[str, ...]]] = []
    kept = depth = 0
    end = len(tokens)
    for index in reversed(range(len(tokens))):
        depth += (tokens[index] == "]") - (tokens[index] == "[")
        if depth == 0 and tokens[index] != "[":
            break
        if depth == 0:
            subscripts.insert(0, split_tokens(tokens[index + 1 : end - 1], ":"))
            end = index
            if len(subscripts[0]) > 1:
                base, kept = tokens[:index], len(subscripts)
    return base, subscripts[len(subscripts) - kept :]
