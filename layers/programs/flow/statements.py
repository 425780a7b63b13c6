"""Follow a file's functions statement by statement, and list what each one does as events.

Both arms of a branch are followed, and their results joined. What a loop changes is forgotten.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import ClassVar, NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from layers.evidence.offload import (
    Call,
    Event,
    EventContext,
    Function,
    Guard,
    Jump,
    Statement,
    Store,
)
from layers.evidence.values import ONE, ZERO, Value, combine, missing, negate
from layers.programs.c_declarators import split_declarator
from layers.programs.c_text import (
    CText,
    explain_unreadable,
    find_child,
    read_node,
    strip_parentheses,
)
from layers.programs.flow.declarations import Declarations
from layers.programs.flow.expressions import Expressions, Lvalue, Typed
from layers.programs.flow.layouts import UNKNOWN, CType
from layers.programs.flow.memory import UNSET, Memory, Symbol

# A chain of `else if` nests as deeply as it is long.
_RECURSION_LIMIT = 20_000
_CONSTANT_BUILTINS = ("__builtin_inf", "__builtin_nan", "__builtin_huge_val")
_LOOPS = ("for_statement", "while_statement", "do_statement", "for_range_loop")
_CONTAINERS = (
    "linkage_specification",
    "declaration_list",
    "namespace_definition",
    "template_declaration",
    "ERROR",
)
_CLASSES = ("struct_specifier", "class_specifier", "union_specifier")


class Definition(NamedTuple):
    node: Node
    owner: CType | None = None  # The class whose method it is.


class Walker:
    """Follows one file. A subclass gives calls or statements a meaning of its own."""

    # Calls with these prefixes don't change the variables whose address they get.
    harmless_prefixes: ClassVar[tuple[str, ...]] = ()

    def __init__(self, text: CText, memory: Memory | None = None):
        self.text = text
        self.memory = memory or Memory()
        self.expressions = Expressions(text, self.memory, self)
        self.declarations = Declarations(self.expressions)
        self.definitions: dict[str, list[Definition]] = {}  # C++ may have several of a name.
        self.events: list[Event] = []
        self.reachable = True
        self._function = ""
        self._guards: tuple[Guard, ...] = ()
        self._switches: list[tuple[bool, int]] = []  # Whether each is reached, and its first write.
        self._jumps: dict[int, str] = {}  # Where each jump that has not yet landed wants to go.
        self._labels: dict[str, int] = {}
        self._first_serial = 0  # Of the function's own variables.
        with self._nest_deeply(text.root):
            for node in list_items(text.root):
                self._read_item(node)
        # Any function may have changed a global scalar. Reserved names are the compiler's own.
        for symbol in self.list_globals():
            changes = symbol.type.kind in ("integer", "real") and not symbol.read_only
            if changes and not symbol.name.startswith("_"):
                self.memory.forget(symbol.serial)
        self.initial_contents = dict(self.memory.contents)

    @contextmanager
    def _nest_deeply(self, node: Node) -> Iterator[None]:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
        try:
            yield
        except RecursionError:
            raise explain_unreadable("it is nested too deeply", self.text.place(node)) from None
        finally:
            sys.setrecursionlimit(limit)

    def read_type(self, descriptor: Node) -> CType:
        return self.declarations.read_type(descriptor)

    def initialise(self, node: Node, type_: CType) -> Value:
        return self.declarations.initialise(node, type_)

    def note_store(self, place: Lvalue, value: Value, node: Node) -> None:
        symbol = place.symbol
        store = Store(
            address=place.address,
            value=value,
            local=symbol is not None and symbol.automatic and symbol.serial > self._first_serial,
            volatile="volatile" in read_node(node.child_by_field_name("left")),
            **self.context(node),
        )
        self.events.append(store)

    def context(self, node: Node) -> EventContext:
        return EventContext(
            place=self.text.place(node),
            function=self._function,
            guards=self._guards,
            dead=not self.reachable,
        )

    def _read_item(self, node: Node, owner: CType | None = None) -> None:
        if node.type == "function_definition":
            declarator = find_child(node, "declarator")
            base = self.declarations.read_specifier(node)
            name, type_ = self.declarations.read_declarator(declarator, base)
            qualifiers = read_node(split_declarator(declarator).name).split("::")[:-1]
            if qualifiers:
                named = self.memory.names.get(qualifiers[-1].partition("<")[0].strip())
                owner = named if isinstance(named, CType) else None
            if not owner:
                self.memory.declare(name, type_, self.text.place(node))
            self.definitions.setdefault(name, []).append(Definition(node, owner))
            return
        if node.type != "compound_statement" and not owner:
            self.run(node)
        specifier = node if node.type in _CLASSES else node.child_by_field_name("type")
        if self.text.is_cplusplus and specifier and specifier.type in _CLASSES:
            record = self.declarations.read_record(specifier)
            for member in list_items(find_child(specifier, "body")):
                self._read_item(member, record)

    def walk_function(self, name: str, arguments: Sequence[Value | None] = ()) -> Function:
        """Follow each function of this name, one after the other.

        `arguments` are what an outlined function is known to be called with.
        """
        self._function, self.events = name, []
        self.expressions.follows_pointers = bool(arguments)
        counts = [self._walk_body(definition, arguments) for definition in self.definitions[name]]
        place = self.text.place(self.definitions[name][0].node)
        return Function(name, place, counts[0], tuple(self.events))

    def _walk_body(self, definition: Definition, arguments: Sequence[Value | None]) -> int:
        """Return how many parameters it has."""
        node, owner = definition
        self._jumps, self._labels, self.reachable = {}, {}, True
        self.memory.contents = dict(self.initial_contents)
        self._first_serial = self.memory.next_serial()
        with self.memory.scope(), self._nest_deeply(node):
            for member in owner.members if owner else ():
                symbol = self.memory.declare(member.name, member.type, self.text.place(node))
                symbol.automatic = False
            parameters = self.declarations.list_parameters(node)
            for (parameter, _), value in zip(parameters, arguments, strict=False):
                if value and isinstance(declared := self.memory.names[parameter], Symbol):
                    self.memory.write(declared, (), value)
            self.run(find_child(node, "body"))
        for label, position in self._labels.items():
            self._land(label, 0, position)
        return len(parameters)

    def run(self, statement: Node) -> None:
        match statement.type:
            case "compound_statement":
                with self.memory.scope():
                    self.run_all(statement.named_children)
            case "declaration":
                if not all(map(_is_constant, self.declarations.declare(statement))):
                    self._note_code(statement)
            case "type_definition" | "alias_declaration":
                self.declarations.define_types(statement)
            case kind if kind in _CLASSES:
                self.declarations.read_record(statement)
            case "enum_specifier":
                self.declarations.read_enum(statement)
            case "expression_statement":
                self._run_expression(statement)
            case "if_statement":
                self._run_if(statement)
            case kind if kind in _LOOPS:
                with self.memory.scope():
                    self._run_loop(statement)
            case "switch_statement":
                self._run_switch(statement)
            case "case_statement" | "labeled_statement":
                self._run_labelled(statement)
            case "lambda_expression":
                self._run_lambda(statement)
            case "catch_clause":
                unknown = self.memory.make_unknown()
                self.branch(unknown, lambda: self.run(find_child(statement, "body")))
            case "try_statement":
                self._run_try(statement)
            case "return_statement" | "break_statement" | "continue_statement" | "goto_statement":
                self._jump(statement)
            case "else_clause" | "attributed_statement" | "ERROR":
                self.run_all(statement.named_children)
            case kind if kind.endswith("_expression"):
                self.expressions.evaluate(statement)

    def run_all(self, statements: Sequence[Node]) -> None:
        for statement in statements:
            self.run(statement)

    def call(self, name: str, arguments: Sequence[Typed], node: Node) -> Value:
        if name.startswith(_CONSTANT_BUILTINS):
            return missing(read_node(node))
        values = tuple(argument.value for argument in arguments)
        if not self.expressions.unevaluated:
            references = tuple(filter(None, map(self.find_function, values)))
            context = self.context(node)
            self.events.append(Call(name=name, arguments=values, references=references, **context))
            if not name.startswith(self.harmless_prefixes):
                for value in values:
                    if (symbol := self.memory.find_target(value)) and not symbol.read_only:
                        self.memory.forget(symbol.serial)
        return combine("call", *values, name=name)

    def find_function(self, value: Value) -> str | None:
        value = value.resolve() if value.op == "variable" else value
        if value.op not in ("address", "missing") or not value.name.isidentifier():
            return None
        symbol = self.memory.symbols.get(value.number)
        return value.name if not symbol or symbol.type.kind == "function" else None

    def branch(self, condition: Value, *arms: Callable[[], object]) -> None:
        decided = condition.op == "constant"
        outer, reachable = self._guards, self.reachable
        before, first_write = self.memory.contents, len(self.memory.written)
        ends = []
        tests = condition, negate(condition)
        for index, test in enumerate(tests):
            self.memory.contents, self.reachable = dict(before), reachable and test != ZERO
            if not decided or test == ZERO:
                self._guards = (*outer, Guard(self.memory.next_serial(), test))
            if index < len(arms):
                arms[index]()
            self._guards = outer
            ends.append((self.reachable, self.memory.contents))
        (true_continues, if_true), (false_continues, _) = ends
        self.reachable = true_continues or false_continues
        if true_continues and false_continues:
            self.memory.merge(condition, if_true, set(self.memory.written[first_write:]))
        elif true_continues:
            self.memory.contents = if_true

    def _note_code(self, node: Node) -> None:
        if not self.expressions.unevaluated:
            self.events.append(Statement(**self.context(node)))

    def _run_expression(self, statement: Node) -> None:
        for expression in statement.named_children:
            writes = len(self.memory.written)
            self.expressions.evaluate(expression)
            kind = strip_parentheses(expression).type
            stores = kind in ("assignment_expression", "update_expression", "gnu_asm_expression")
            if stores or (len(self.memory.written) > writes and kind != "call_expression"):
                self._note_code(statement)

    def _test(self, node: Node | None) -> Value:
        value = self.expressions.evaluate(node).value if node else ONE
        if node and value.op != "constant":
            self._note_code(node)
        return value

    def _run_if(self, node: Node) -> None:
        arms = [find_child(node, "consequence"), find_child(node, "alternative")]
        condition = self._test(find_child(node, "condition"))
        self.branch(condition, lambda: self.run(arms[0]), lambda: self.run(arms[1]))

    def _run_lambda(self, node: Node) -> None:
        """Follow its body, which may run any number of times, and which `return` leaves."""
        outer, reachable = self._guards, self.reachable
        first_event, first_write = len(self.events), len(self.memory.written)
        self._guards = (*outer, Guard(self.memory.next_serial()))
        with self.memory.scope():
            self.declarations.list_parameters(node)
            self.run(find_child(node, "body"))
        for index, event in enumerate(self.events[first_event:], first_event):
            if isinstance(event, Jump) and event.keyword == "return":
                self.events[index] = replace(event, lands=len(self.events))
        self._guards, self.reachable = outer, reachable
        self.forget(set(self.memory.written[first_write:]) & self.memory.contents.keys())

    def _run_try(self, node: Node) -> None:
        reachable = self.reachable
        for part in node.named_children:
            self.run(part)
            self.reachable = reachable

    def _run_loop(self, node: Node) -> None:
        if initialiser := node.child_by_field_name("initializer"):
            self.run(initialiser)
        if node.type == "for_range_loop":
            declarator = node.child_by_field_name("declarator")
            self.memory.declare(
                read_node(split_declarator(declarator).name), UNKNOWN, self.text.place(node)
            )
        condition = node.child_by_field_name("condition")
        first_event, first_write = len(self.events), len(self.memory.written)
        first_serial, reachable = self.memory.next_serial(), self.reachable
        outer = self._guards
        tests_last = node.type == "do_statement"

        def go_round() -> Value:
            test = ONE if tests_last else self._test(condition)
            self._guards, self.reachable = (*outer, guard), reachable and test != ZERO
            self.run(find_child(node, "body"))
            self.reachable |= self._land("continue", first_event, len(self.events))
            self.run(find_child(node, "update"))
            test = self._test(condition) if tests_last else test
            self._guards = outer
            return test

        guard = Guard(self.memory.next_serial())
        once = tests_last and go_round() == ZERO
        if not tests_last:
            go_round()
        if once:
            self._drop_guard(guard, first_event)
        else:
            changed = {s for s in self.memory.written[first_write:] if s < first_serial}
            self.forget(changed)
            # A launch in the body also sees what later statements of the body stored.
            if changed and self.needs_values(self.events[first_event:]):
                del self.events[first_event:]
                self._jumps = {i: label for i, label in self._jumps.items() if i < first_event}
                go_round()
                self.forget(changed)
        left = self._land("break", first_event, len(self.events))
        self.reachable = (self.reachable or left) if once else reachable

    def needs_values(self, events: Sequence[Event]) -> bool:
        """Whether a loop with these events must be followed again, for its later rounds."""
        return False

    def _drop_guard(self, guard: Guard, first_event: int) -> None:
        for index, event in enumerate(self.events[first_event:], first_event):
            guards = tuple(other for other in event.guards if other != guard)
            self.events[index] = replace(event, guards=guards)

    def forget(self, serials: set[int]) -> None:
        for serial in serials:
            self.memory.forget(serial)

    def _run_switch(self, node: Node) -> None:
        self._test(find_child(node, "condition"))
        first_event, first_write = len(self.events), len(self.memory.written)
        outer, reachable = self._guards, self.reachable
        self._switches.append((reachable, first_write))
        self._guards = (*outer, Guard(self.memory.next_serial()))
        self.run(find_child(node, "body"))
        self._switches.pop()
        self._guards, self.reachable = outer, reachable
        self._land("break", first_event, len(self.events))
        self.forget(set(self.memory.written[first_write:]) & self.memory.contents.keys())

    def _run_labelled(self, node: Node) -> None:
        if node.type == "labeled_statement":
            self._labels[read_node(find_child(node, "label")) + ":"] = len(self.events)
            self.reachable = True
        elif self._switches:
            self.reachable, first_write = self._switches[-1]
            self.forget(set(self.memory.written[first_write:]) & self.memory.contents.keys())
        self.run_all(node.named_children)

    def _jump(self, node: Node) -> None:
        keyword = node.children[0].type
        if keyword == "return":
            self.run_all(node.named_children)
        else:
            label = read_node(node.child_by_field_name("label"))
            self._jumps[len(self.events)] = f"{label}:" if label else keyword
        self.events.append(Jump(keyword=keyword, **self.context(node)))
        self.reachable = False

    def _land(self, label: str, first_event: int, position: int) -> bool:
        """Settle the jumps that go to `label`, and say whether any of them can be taken."""
        taken = False
        for index in [i for i, goal in self._jumps.items() if goal == label and i >= first_event]:
            del self._jumps[index]
            self.events[index] = replace(self.events[index], lands=position)
            taken |= not self.events[index].dead
        return taken

    def list_globals(self) -> list[Symbol]:
        return [symbol for symbol in self.memory.names.values() if isinstance(symbol, Symbol)]


def list_items(node: Node) -> Iterator[Node]:
    """Yield the declarations and definitions of a file or a class."""
    for item in node.named_children:
        if item.type in _CONTAINERS:
            yield from list_items(item)
        else:
            yield item


def _is_constant(value: Value) -> bool:
    """Whether computing it runs nothing. A missing name is a macro or an enumerator."""
    parts = (part for part in value.resolve().walk() if part != UNSET)
    return all(part.op not in ("unknown", "load", "call") for part in parts)
