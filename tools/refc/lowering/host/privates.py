"""Write the private copies of a construct: their declarations, values, results and release.

A copy gets a new name, so the original stays in reach. Loop counters are not made here.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from refc.analysis.operands import find_variable
from refc.directives import Clause
from refc.directives.groups import LOOPS, PRIVATISING
from refc.frontend import types
from refc.frontend.parser import find_closing
from refc.lowering.c_text import (
    copy_bytes,
    join_lines,
    spell_call,
    write_block,
    write_call,
    write_if,
)
from refc.lowering.context import Context, Rewrite, Temporary
from refc.lowering.host.libomp import ask, enclose, hold_lock, tell
from refc.lowering.host.reductions import (
    Reduction,
    ReductionCopy,
    rebind_to_copy,
    register_task_reductions,
)
from refc.lowering.iterations import NUMBER
from refc.tree import Attribute, Leaf, Node, Pointer, Symbol


@dataclass(frozen=True)
class _Linear:
    copy: str
    start: str
    step: str


def list_leaves(leaf: Leaf) -> list[Leaf]:
    """List the leaves that share one set of copies: a loop leaf, and a `simd` after it."""
    return (
        [leaf, leaf.inner]
        if leaf.name in LOOPS and leaf.inner and leaf.inner.name == "simd"
        else [leaf]
    )


def merge_attributes(leaf: Leaf) -> dict[Symbol, list[Attribute]]:
    merged: dict[Symbol, list[Attribute]] = {}
    for part in list_leaves(leaf):
        for symbol, attributes in part.attributes.items():
            known = merged.setdefault(symbol, [])
            known += (
                a
                for a in attributes
                if not any((a.kind, a.item) == (b.kind, b.item) for b in known)
            )
    return merged


class Privates:
    def __init__(
        self,
        leaf: Leaf,
        outer: Context,
        attributes: Mapping[Symbol, list[Attribute]] | None = None,
        results: Mapping[Symbol, str] | None = None,
    ):
        """`results` are the lvalues that get final values, where `outer` names other objects."""
        self._leaf, self._outer, self._results = leaf, outer, results or {}
        self.setup: list[str] = []
        self.release: list[str] = []
        self.counters: dict[Symbol, str] = {}  # Those that get their final values.
        self.reductions: list[ReductionCopy] = []
        self.written: set[Symbol] = set()  # The originals that it changes.
        self.reads_written = False  # Whether `setup` reads one of those.
        self.copy_out: list[str] = []  # For the thread that ran the last iteration.
        self._linear: list[_Linear] = []
        self._marks: dict[Symbol, Temporary] = {}  # One past the iteration that last assigned it.
        self._names: dict[Symbol, str] = {}
        counters = leaf.construct.counters if leaf.name in LOOPS else []
        for symbol, found in (merge_attributes(leaf) if attributes is None else attributes).items():
            kinds = {attribute.kind for attribute in found}
            if kinds & {"lastprivate", "linear", "reduction"}:
                self.written.add(symbol)
            if symbol in counters:
                if symbol in self.written:
                    self.counters[symbol] = self._spell_result(symbol)
            elif "reduction" in kinds:
                self._reduce([Reduction(leaf, symbol, a) for a in found if a.kind == "reduction"])
            elif kinds & PRIVATISING - {"in_reduction"}:
                self._copy(symbol, kinds, found)
        self._number = outer.make_temporary("number", NUMBER) if self._marks else None
        if self._number:
            self.setup.append(outer.define(self._number, "0"))
        self.context = outer.bind(self._names).replace_all(dict(self._mark_assignments()))

    def _spell_result(self, symbol: Symbol) -> str:
        return self._results.get(symbol) or self._outer.access(symbol)

    # Storage

    def _find_allocation(self, symbol: Symbol) -> Clause | None:
        construct = self._leaf.construct
        for clause in self._leaf.find_all("allocate") if self._leaf.name != "target" else ():
            if any(find_variable(construct, item) is symbol for item in clause.items):
                return clause
        return None

    def _allocate(self, symbol: Symbol, name: str, size: str, alignment: str) -> str:
        """Spell a call that allocates, and arrange for `name` to be freed."""
        context, clause = self._outer, self._find_allocation(symbol)
        options = {"allocator": "0", "align": "1"}
        for modifier in clause.modifiers if clause else ():
            if modifier.expression:
                options[modifier.kind] = context.spell_expression(self._leaf, modifier.expression)
        thread, allocator = context.frame.thread, context.make_name("allocator")
        self.setup.append(f"size_t {allocator} = (size_t){options['allocator']};")
        self.release.append(write_call("__kmpc_free", thread, f"(void *){name}", allocator))
        alignment = spell_call("rex_max", alignment, options["align"])
        return spell_call("__kmpc_aligned_alloc", thread, alignment, size, allocator)

    def _declare(self, symbol: Symbol, *, initialised: bool = False) -> str:
        context, name = self._outer, self._outer.make_name(symbol.name)
        if self._find_allocation(symbol):
            storage = self._allocate(symbol, name, f"sizeof *{name}", f"__alignof__(*{name})")
            self.setup.append(f"{context.declare_like(symbol, name, pointer=True)} = {storage};")
            self._names[symbol] = f"(*{name})"
        else:
            declaration = _spell_alignment(symbol, context) + context.declare_like(symbol, name)
            self._names[symbol] = name
            if initialised and types.is_scalar(symbol.type):
                self.setup.append(f"{declaration} = {context.access(symbol)};")
                return name
            self.setup.append(f"{declaration};")
        if initialised:
            self.setup.append(copy_bytes(self._names[symbol], context.access(symbol)))
        return self._names[symbol]

    def _copy(self, symbol: Symbol, kinds: Collection[str], attributes: list[Attribute]) -> None:
        context = self._outer
        copy = self._declare(symbol, initialised="firstprivate" in kinds)
        self.reads_written |= symbol in self.written and (
            "firstprivate" in kinds or "linear" in kinds
        )
        if any(a.clause and a.clause.find_modifier("conditional") for a in attributes):
            self._marks[symbol] = context.make_temporary("assigned", NUMBER)
            self.setup.append(context.define(self._marks[symbol], "0"))
        elif symbol in self.written:
            result = self._spell_result(symbol)
            is_scalar = types.is_scalar(symbol.type)
            self.copy_out.append(f"{result} = {copy};" if is_scalar else copy_bytes(result, copy))
        for clause in (a.clause for a in attributes if a.kind == "linear" and a.clause):
            step = clause.find_operand("step")
            linear = _Linear(copy, context.make_name("start"), context.make_name("step"))
            amount = context.spell_expression(self._leaf, step) if step else 1
            self.setup.append(
                f"{context.declare_like(symbol, linear.start)} = {context.access(symbol)};"
            )
            self.setup.append(f"long long {linear.step} = {amount};")
            self._linear.append(linear)

    def _reduce(self, items: list[Reduction]) -> None:
        context, symbol = self._outer, items[0].symbol
        if items[0].is_single:
            copies = [ReductionCopy(items[0], context.access(symbol), self._declare(symbol))]
        else:
            copies = list(self._allocate_sections(items))
        self.setup += (copy.initialise(context) for copy in copies)
        self.reductions += copies
        self.reads_written |= any(item.reads_original for item in items)

    def _allocate_sections(self, items: list[Reduction]) -> Iterator[ReductionCopy]:
        """Allocate one block for all sections of a variable, so that its subscripts still hold."""
        context, symbol = self._outer, items[0].symbol
        pointer = Pointer(items[0].type)
        low, high, storage = (context.make_name(hint) for hint in ("low", "high", "copies"))
        extents = [(context.make_name("first"), context.make_name("end")) for _ in items]
        for item, names in zip(items, extents, strict=True):
            for name, address in zip(names, item.spell_extent(context), strict=True):
                self.setup.append(f"{context.declare(pointer, name)} = {address};")
        self.setup.append(f"{context.declare(pointer, low)} = {extents[0][0]};")
        self.setup.append(f"{context.declare(pointer, high)} = {extents[0][1]};")
        for first, end in extents[1:]:
            self.setup.append(f"if ({first} < {low}) {low} = {first};")
            self.setup.append(f"if ({end} > {high}) {high} = {end};")
        size = f"({high} - {low}) * sizeof *{low}"
        allocation = self._allocate(symbol, storage, size, f"__alignof__(*{low})")
        self.setup.append(f"{context.declare(pointer, storage)} = {allocation};")
        declaration, self._names[symbol] = rebind_to_copy(
            items[0], context, low, f"(void *){storage}"
        )
        self.setup.append(declaration)
        for item, (first, end) in zip(items, extents, strict=True):
            yield ReductionCopy(item, first, f"({storage} + ({first} - {low}))", f"{end} - {first}")

    # Iterations

    def begin_iteration(self, number: str) -> list[str]:
        values = [f"{v.copy} = {v.start} + (long long){number} * {v.step};" for v in self._linear]
        return [*values, f"{self._number.name} = {number} + 1;"] if self._number else values

    def _mark_assignments(self) -> Iterator[tuple[Node, Rewrite]]:
        def mark(node: Node, symbol: Symbol) -> Rewrite:
            def rewrite(inner: Context) -> str:
                assert self._number
                marking = f"{inner.locate(self._marks[symbol])} = {inner.locate(self._number)}"
                return f"({marking}, {inner.print(node)})"

            return rewrite

        for symbol in self._marks:
            found = _list_assignments(self._leaf.construct.body, symbol)
            yield from ((node, mark(node, symbol)) for node in found)

    @property
    def is_conditional(self) -> bool:
        return bool(self._marks)

    @property
    def has_results(self) -> bool:
        """Whether the last iteration has anything to copy out."""
        return bool(self.copy_out or self.counters)

    # Results

    def copy_out_conditional(self, *, in_team: bool) -> Iterator[str]:
        """Copy out the latest assignments, on which a team agrees through its primary thread."""
        context = self._outer
        for symbol, mark in self._marks.items():
            assignment = f"{self._spell_result(symbol)} = {self._names[symbol]};"
            if not in_team:
                yield write_if(mark.name, assignment)
                continue
            own, latest, is_source = (
                context.make_name(hint) for hint in ("own", "latest", "source")
            )
            shared = spell_call("rex_broadcast", context.frame.thread, f"&{own}", is_source)
            update = write_if(f"{mark.name} > *{latest}", f"*{latest} = {mark.name};", assignment)
            yield write_block(
                f"int {is_source} = {ask(context, 'master')};",
                write_if(is_source, tell(context, "end_master")),
                f"{NUMBER.name} {own} = 0, *{latest} = {shared};",
                hold_lock(context, "reduction", update),
                tell(context, "barrier"),
            )

    def combine(self, *, is_alone: bool = False) -> str:
        """Add the reductions' copies to the originals. `is_alone` if no other thread does."""
        copies = (copy for copy in self.reductions if copy.reduction.modifier != "inscan")
        text = join_lines(copy.combine(self._outer) for copy in copies)
        return hold_lock(self._outer, "reduction", text) if text and not is_alone else text

    def admit_tasks(self, body: str) -> str:
        """Let the tasks in `body` join `reduction(task, …)`, by the original or a thread's copy."""
        items = [copy.reduction for copy in self.reductions if copy.reduction.modifier == "task"]
        if not items:
            return body
        registration = register_task_reductions(items, self._outer, self.context)
        return enclose(self.context, "taskgroup", write_block(registration, body))

    def surround(self, body: str) -> str:
        """Put all that a construct without iterations needs around its body."""
        return join_lines(self.setup, self.admit_tasks(body), self.combine(), self.release)


def _spell_alignment(symbol: Symbol, context: Context) -> str:
    """Spell the specifiers that align a variable, since a copy must be aligned too."""
    node = symbol.declaration
    if not (symbol.is_aligned and node):
        return ""
    groups = []
    for index in range(node.first, node.last + 1):
        is_specifier = node.tokens[index].value.strip("_") in ("aligned", "Alignas")
        if is_specifier and node.tokens[index + 1].value == "(":
            end = find_closing(node.tokens, index + 1)
            groups.append(context.print_tokens(node.tokens, index, end, bare=True))
    return "".join(
        f"{g} " if g.startswith("_Alignas") else f"__attribute__(({g})) " for g in groups
    )


def _list_assignments(body: Node | None, symbol: Symbol) -> Iterator[Node]:
    for node in body.walk(into_directives=False) if body else ():
        if node.construct:
            if not any(leaf.list_kinds(symbol) & PRIVATISING for leaf in node.construct.leaves):
                yield from _list_assignments(node.construct.body, symbol)
        elif node.is_store and node.children[0].symbol is symbol:
            yield node
