"""Read what the source asks for: each offload directive's list items and sizes, as formulas.

`layers.programs` says which variables a construct uses, and how. The walker that follows generated
code follows the source too, so that both sides' formulas are built alike.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace
from tree_sitter import Node

from layers.errors import NoEvidence, UsageError
from layers.evidence.offload import Call, Event, Function, OffloadModel, Store
from layers.evidence.values import ONE, ZERO, combine, missing
from layers.openmp.associations import find_association
from layers.openmp.brackets import find_closer
from layers.openmp.constructs import Construct
from layers.openmp.directives import Clause, split_tokens
from layers.openmp.entries import Trait
from layers.openmp.lists import find_base, read_list
from layers.openmp.sharing import find_rules
from layers.openmp.specification import list_clauses
from layers.programs.model import read_model
from layers.programs.preprocessing import Segment, Source
from layers.rex_output.c_types import INT
from layers.rex_output.expressions import Lvalue, Typed, child
from layers.rex_output.statements import Walker
from layers.rex_output.units import Unit, text_of
from lowering_tests.formulas import Scope
from lowering_tests.regions import UNKNOWN_STORAGE, Item, Region, Storage

DATA_DIRECTIVES = ("target data", "target enter data", "target exit data", "target update")

_MARKER = "__layers_construct_"
_MARKED = re.compile(rf"\(?{_MARKER}(\d+)[);]")
_FORMS = {"block": "while ({})", "loop": "while ({})", "standalone": "{};", "declarative": ""}
_MOVING_CLAUSES = ("map", "to", "from", "reduction")
_PLAIN_COPIES = ("private", "firstprivate", "lastprivate")
_COPYING_CLAUSES = list_clauses(Trait.PRIVATISES) | {"use_device_ptr", "use_device_addr"}
_SIZE_CLAUSES = list_clauses(Trait.LAUNCH_SIZE)
_NOTED_CALLS = ("rex_offload_", "omp_set_default_device")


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
        ordered = [self.regions[c] for c in self.model.constructs]
        outermost = [region for region in ordered if not is_on_device(region.construct.parent)]
        self.targets = [region for region in outermost if region.construct.is_target_region]
        self.data = [region for region in outermost if region.name in DATA_DIRECTIVES]

    @property
    def offloads(self) -> bool:
        return bool(self.targets or self.data)

    @property
    def sets_default_device(self) -> bool:
        return self.count_calls("omp_set_default_device") > 0

    def list_stores(self, function: str) -> list[Store]:
        events = self.functions[function].events if function in self.functions else ()
        return [event for event in events if isinstance(event, Store)]

    def may_be_omitted(self, region: Region, model: OffloadModel) -> bool:
        """Whether the compiler may have found that a construct can never run."""
        if not model.dialect.omits_unused_code:
            return False
        if region.dead:
            return True
        if model.emitted_lines and not model.emitted_lines.isdisjoint(region.lines):
            return False
        # We don't work out every constant that a compiler does, so any branch may be dead.
        start = self.starts.get(region.construct)
        is_emitted = self.source.language == "c" and region.construct.function in model.functions
        return not (is_emitted and start) or bool(start and start.guards)

    def count_calls(self, name: str) -> int:
        events = (event for function in self.functions.values() for event in function.events)
        return sum(isinstance(event, Call) and event.name == name for event in events)


def is_on_device(construct: Construct | None) -> bool:
    return construct is not None and (construct.is_target_region or is_on_device(construct.parent))


def _read(source: Source, constructs: Sequence[Construct]) -> _Reader:
    # The walker knows C's types only. Without them, a C++ file's sizes stay undecided.
    segments = _mark(source, constructs) if source.language == "c" else ()
    try:
        unit = Unit(str(source.path), str(source.path), segments)
        reader = _Reader(unit, constructs, source.language)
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
    def __init__(self, unit: Unit, constructs: Sequence[Construct], language: str):
        self._language = language
        self._constructs = constructs
        self._unsure: set[int] = set()
        self.regions: dict[Construct, Region] = {}
        self.functions: dict[str, Function] = {}
        super().__init__(unit)

    def read_functions(self) -> None:
        for name, node in self.definitions.items():
            text = text_of(node)
            if _MARKER in text or any(name in text for name in _NOTED_CALLS):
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
        self.run(child(statement, "body"))
        region.stores = [event for event in self.events[first_event:] if isinstance(event, Store)]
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
        """Also drop the name of what a construct may have stored, lest it be compared."""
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
        copied, cplusplus = _list_copied(construct), self._language == "c++"
        region = Region(
            construct, Scope(frozenset(visible), constants, copied, cplusplus=cplusplus)
        )
        self._apply_side_effects(construct)
        self.expressions.unevaluated += 1
        for clause in construct.directive.clauses:
            self._read_clause(clause, region)
        if construct.is_target_region:
            for variable in find_rules(construct).list_variables():
                region.variables[variable.name] = self._locate_item((variable.name,))
        self.expressions.unevaluated -= 1
        return region

    def _read_clause(self, clause: Clause, region: Region) -> None:
        *modifiers, last = split_tokens(clause.tokens or (), ":")
        if clause.name in _MOVING_CLAUSES:
            region.items += self._read_items(clause)
        elif clause.name in _PLAIN_COPIES:
            region.copies += self._read_items(clause)
        elif clause.name == "depend" and region.name != "ordered":
            region.dependences += self._read_items(clause)
        elif clause.name == "device":
            is_ancestor = ("ancestor",) in modifiers
            region.device = missing("ancestor") if is_ancestor else self._compute(last).value
        elif clause.name == "schedule" and (chunk := split_tokens(last, ",")[1:]):
            region.chunk = self._compute(chunk[0]).value
        elif clause.name in _SIZE_CLAUSES:
            region.sizes[clause.name] = self._compute(split_tokens(last, ",")[0]).value
        elif clause.name == "if":
            region.conditions[" ".join(sum(modifiers, ()))] = self._compute(last).value

    def _read_items(self, clause: Clause) -> list[Item]:
        return [
            Item(clause.name, item, self._locate_item(item.tokens)) for item in read_list(clause)
        ]

    def _compute(self, tokens: Sequence[str]) -> Typed:
        node = self.expressions.parse_expression(" ".join(tokens) or "0")
        return (
            Typed(missing(" ".join(tokens)), INT)
            if node.has_error
            else self.expressions.evaluate(node)
        )

    def _measure(self, place: Lvalue, *, is_variable: bool) -> Storage:
        content, base = self.expressions.load(place).value, place.address if is_variable else None
        return Storage(
            place.address, place.type.size, place.type.kind, content, base, place.type.scalar
        )

    def _locate_item(self, tokens: Sequence[str]) -> Storage:
        base, subscripts = _split_sections(tokens)
        node = self.expressions.parse_expression(" ".join(base))
        if node.has_error or any(len(parts) > 2 for parts in subscripts):
            return UNKNOWN_STORAGE
        place: Lvalue = self.expressions.locate(node)
        if find_base(base) not in self.memory.names:
            return UNKNOWN_STORAGE
        if not subscripts:
            return self._measure(place, is_variable=len(base) == 1)
        count, start = ONE, self.expressions.load(place).value if len(base) == 1 else None
        for depth, parts in enumerate(subscripts):
            if place.type.kind != "array" and (depth or place.type.kind != "pointer"):
                return (
                    UNKNOWN_STORAGE  # Through an array of pointers, the storage is not one piece.
                )
            lower = self._compute(parts[0]) if parts[0] else Typed(ZERO, INT)
            if len(parts) == 2:
                rest = combine("-", place.type.length or missing("length"), lower.value)
                count = combine("*", count, self._compute(parts[1]).value if parts[1] else rest)
            place = self.expressions.index(self.expressions.load(place), lower)
        return Storage(place.address, combine("*", count, place.type.size), base=start)


def _list_copied(construct: Construct) -> frozenset[str]:
    names = {name for name, v in construct.visible.items() if v and v.threadprivate}
    for outer in construct.list_enclosing():
        clauses = (clause for clause in outer.directive.clauses if clause.name in _COPYING_CLAUSES)
        names.update(item.name for clause in clauses for item in read_list(clause) if item.name)
        names.update(variable.name for variable in outer.loop_variables)
    return frozenset(names)


def _split_sections(tokens: Sequence[str]) -> tuple[Sequence[str], list[list[tuple[str, ...]]]]:
    """Part `s.a[i][0:n][:]` into `s.a[i]` and the subscripts from its first section on."""
    groups: list[tuple[int, list[tuple[str, ...]]]] = []  # The subscripts at its end.
    index = 0
    while index < len(tokens):
        end = find_closer(tokens, index) if tokens[index] in ("[", "(") else index
        if tokens[index] == "[":
            groups.append((index, split_tokens(tokens[index + 1 : end], ":")))
        else:
            groups.clear()
        index = end + 1
    for position, (start, parts) in enumerate(groups):
        if len(parts) > 1:
            return tokens[:start], [parts for _, parts in groups[position:]]
    return tokens, []
