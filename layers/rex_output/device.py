"""Read the kernels of a device file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from layers.evidence.offload import Call, Event, Function, Kernel, Parameter, Scalar
from layers.evidence.values import Value, combine
from layers.openmp.brackets import find_closer
from layers.openmp.directives import split_tokens, tokenise
from layers.programs.c_declarators import split_declarator
from layers.programs.c_text import CText, find_child, read_node, strip_parentheses
from layers.programs.flow.expressions import Typed
from layers.programs.flow.layouts import UNKNOWN, CType
from layers.programs.flow.memory import Symbol
from layers.programs.flow.statements import Walker, list_items

_DECORATION = re.compile(r"^_dev_|p__\d*$")
# libomptarget looks for one of these after a kernel's name.
_MODE_SUFFIXES = ("_exec_mode", "_kernel_environment")
_DEVICE_MEMORY = {"__device__", "__constant__", "__managed__"}
_WORD_BYTES = 8
_COPIES = ("memcpy", "__builtin_memcpy")


class DeviceReader(Walker):
    harmless_prefixes = ("rex_", "XOMP_")

    def __init__(self, text: CText):
        self._functions: dict[str, Function] = {}
        self._read_as: dict[str, Scalar | None] = {}  # By the name of a parameter.
        self._exported: set[str] = set()  # The variables that the runtime can look up.
        super().__init__(text)

    def read_kernels(self) -> tuple[Kernel, ...]:
        declared_in_c: set[str] = set()
        kernels = []
        for node in list_items(self.text.root):
            if node.type not in ("function_definition", "declaration"):
                continue
            name, _ = self.declarations.read_declarator(find_child(node, "declarator"), UNKNOWN)
            if _is_in_extern_c(node):
                declared_in_c.add(name)
            attributes = self.text.attributes(
                _find_start(node), find_child(node, "body").start_byte
            )
            if node.type == "function_definition" and "__global__" in attributes:
                events = self._follow_kernel(name)
                kernel = Kernel(
                    name,
                    self.text.place(find_child(node, "declarator")),
                    self._describe_parameters(node, events),
                    c_linkage=name in declared_in_c and not read_node(node).startswith("static"),
                    max_threads=self._read_bound(attributes),
                    has_mode=any(name + suffix in self._exported for suffix in _MODE_SUFFIXES),
                    events=None if node.has_error else events,
                )
                kernels.append(kernel)
        return tuple(kernels)

    def call(self, name: str, arguments: Sequence[Typed], node: Node) -> Value:
        if name in _COPIES and len(arguments) == 3:
            target, source = (self.memory.find_target(typed.value) for typed in arguments[:2])
            if target and source and (scalar := target.type.scalar) and scalar.width:
                # The bytes that are not copied keep whatever they held.
                width = min(scalar.width, arguments[2].value.constant or scalar.width)
                read = Scalar(scalar.name, scalar.real, width, scalar.signed)
                self._read_as.setdefault(source.name, read)
                result = super().call(name, arguments, node)
                self.memory.write(target, (), combine("load", source.address))
                return result
        return super().call(name, arguments, node)

    def run(self, statement: Node) -> None:
        """Also note which variables are shared or exported, and the calls of constructors."""
        super().run(statement)
        if statement.type != "declaration":
            return
        words = set(tokenise(read_node(statement)))
        for declarator in statement.children_by_field_name("declarator"):
            name = read_node(split_declarator(declarator).name)
            if isinstance(symbol := self.memory.names.get(name), Symbol):
                symbol.automatic &= "__shared__" not in words
                is_on_device = words & _DEVICE_MEMORY or "device" in symbol.attributes
                if is_on_device and symbol.defined and not symbol.block and "static" not in words:
                    self._exported.add(name)
            listed = declarator.child_by_field_name("value")
            if listed and listed.type == "argument_list":
                self._note_constructor(read_node(find_child(statement, "type")), listed)

    def _note_constructor(self, name: str, listed: Node) -> None:
        self.expressions.unevaluated += 1  # The declaration has run them already.
        values = tuple(self.expressions.evaluate(node).value for node in listed.named_children)
        self.expressions.unevaluated -= 1
        self.events.append(Call(name=name, arguments=values, **self.context(listed)))

    def read_type(self, descriptor: Node) -> CType:
        """Note a cast such as `(float *)&parameter`."""
        type_ = super().read_type(descriptor)
        if descriptor.parent and (scalar := type_.element.scalar):
            operand = strip_parentheses(find_child(descriptor.parent, "value"))
            if operand.type == "pointer_expression" and operand.children[0].type == "&":
                self._read_as.setdefault(read_node(find_child(operand, "argument")), scalar)
        return type_

    def _follow_kernel(self, name: str) -> tuple[Event, ...]:
        self._read_as = {}
        own = self.walk_function(name).events
        read_as, self._read_as = self._read_as, {}
        events = (*own, *self._list_called_events(own, {name}))
        self._read_as = read_as
        return events

    def _list_called_events(self, events: Sequence[Event], seen: set[str]) -> Iterator[Event]:
        for call in (event for event in events if isinstance(event, Call)):
            for name in (call.name, *call.references):
                if name in self.definitions and name not in seen:
                    seen.add(name)
                    if name not in self._functions:
                        self._functions[name] = self.walk_function(name)
                    yield from self._functions[name].events
                    yield from self._list_called_events(self._functions[name].events, seen)

    def _describe_parameters(
        self, definition: Node, events: Sequence[Event]
    ) -> tuple[Parameter, ...]:
        with self.memory.scope():
            listed = self.declarations.list_parameters(definition)
        body = read_node(find_child(definition, "body"))
        used = set(re.findall(r"\w+", body))
        addressed = set(re.findall(r"&[\s(]*(\w+)", body))
        passed = {
            part.name
            for event in events
            if isinstance(event, Call)
            for argument in event.arguments
            for part in argument.walk()
        }
        # A helper or a union may give a word's bytes any type.
        plain = set() if "union" in used else used - addressed
        parameters = []
        for name, type_ in listed:
            untyped = type_.kind == "pointer" and type_.element.kind == "void"
            own_type = type_.scalar if name in plain else None
            if own_type and type_.kind == "integer" and type_.width == _WORD_BYTES:
                own_type = None if name in passed else Scalar(own_type.name, real=False, width=None)
            parameter = Parameter(
                name,
                pointer=None if type_.kind == "unknown" else type_.kind == "pointer",
                hidden=untyped and ("launch_env" in name or name not in used),
                variable=_DECORATION.sub("", name),
                read_as=self._read_as.get(name) if name in addressed else own_type,
            )
            parameters.append(parameter)
        return tuple(parameters)

    def _read_bound(self, attributes: str) -> int | None:
        tokens = tokenise(attributes)
        if "__launch_bounds__" not in tokens:
            return None
        opener = tokens.index("__launch_bounds__") + 1
        threads = split_tokens(tokens[opener + 1 : find_closer(tokens, opener)], ",")[0]
        expression = self.expressions.parse_expression(" ".join(threads) or "0")
        return self.expressions.evaluate(expression).value.constant


def _find_start(node: Node) -> int:
    if node.parent and node.parent.type == "linkage_specification":
        return _find_start(node.parent)
    return node.prev_sibling.end_byte if node.prev_sibling else 0


def _is_in_extern_c(node: Node) -> bool:
    outer = node.parent
    while outer and outer.type != "linkage_specification":
        outer = outer.parent
    return outer is not None and read_node(find_child(outer, "value")) == '"C"'
