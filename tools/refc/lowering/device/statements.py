"""Print C's statements as CUDA C++.

A CUDA block can't start more threads. So where a team's sequential code holds parallel regions,
all threads go through it *in step*: the first thread runs the statements and tells the others each
condition, and the variables live in shared memory. A statement that holds no parallel region, and
no jump out of it, is the first thread's alone and is printed as it is.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from math import prod

from refc.diagnostics import Place, make_unsupported
from refc.frontend import types
from refc.frontend.expressions import evaluate, find_type
from refc.lowering.device.cuda_text import Lines, govern, write_block
from refc.lowering.device.cuda_types import find_fixed_part, has_run_time_size, list_lengths, rename
from refc.lowering.device.effects import LOOP_KINDS
from refc.lowering.device.expressions import PREFIX, ExpressionPrinter
from refc.lowering.device.initialisers import count_elements
from refc.lowering.device.regions import Region, find_forking_call, list_forks
from refc.tree import Array, Leaf, Node, Pointer, Record, Symbol, Type

_SHARED_MEMORY = 40 << 10  # Of the 48 KiB that a block has; the device library needs a little.
_GUESSED_SIZE = 256  # Of a record whose layout the front end doesn't work out.
_ALIGNMENT = re.compile(r"(?:aligned_*|_Alignas) \( (\d+) \)")


def has_jumps_inwards(code: Node) -> bool:
    """Whether a jump may pass a declaration, which in C++ must then have no initialiser."""
    return any(node.kind in ("goto", "switch") for node in code.walk())


def settle_length(symbol: Symbol) -> None:
    """Count the elements of an array whose initialiser the front end left uncounted."""
    array, parts = types.strip(symbol.type), symbol.definition.children if symbol.definition else ()
    if isinstance(array, Array) and array.length is None and len(parts) == 2:
        lengths = [length for _, length in list_lengths(parts[0])]
        length = (
            evaluate(lengths[0], through_const=True) if lengths else count_elements(array, parts[1])
        )
        symbol.type = replace(array, length=length)


def fold_lengths(symbol: Symbol) -> dict[object, str]:
    """Fold the run-time lengths in a variable's type that only `const` variables decide."""
    lengths = list_lengths(symbol.definition.children[0]) if symbol.definition else []
    values = {array.identity: evaluate(length, through_const=True) for array, length in lengths}
    return {identity: f"{value}L" for identity, value in values.items() if value}


@dataclass
class Printer(ExpressionPrinter):
    # It is `constructs.lower`, which prints the statements inside a construct with this class.
    lower_construct: Callable[[Printer, Leaf], Lines] = field(kw_only=True)
    result: Type = types.VOID
    region: Region | None = None  # None in a function.
    is_in_step: bool = False
    splits_declarations: bool = False
    returned: str = ""  # Where a function that runs in step leaves its result.
    ordered: str = ""  # The arguments with which an `ordered` region awaits its turn.

    # Running in step

    def derive_alone(self) -> Printer:
        """Make a printer for code that a thread runs by itself."""
        return replace(self.derive(), is_in_step=False)

    def run_once(self, lines: Lines) -> Lines:
        return govern("if (threadIdx.x == 0)", lines) if self.is_in_step and lines else lines

    def agree(self, value: str) -> str:
        """Work out a value once, for all threads that are in step."""
        if not self.is_in_step or value.isdigit():
            return value
        return f"rex_broadcast(threadIdx.x ? 0 : ({value}))"

    def agree_on(self, node: Node, value: str) -> str:
        """Agree on a node's value, unless only the arguments decide it, which all threads have."""
        region = self.region
        is_fixed = self.is_in_step and region and region.is_known_on_host(node, exactly=True)
        return value if is_fixed else self.agree(value)

    def _test(self, node: Node) -> str:
        if node.kind == "empty":
            return ""
        return (
            self.agree(f"!!{self.print_expression(node, PREFIX)}")
            if self.is_in_step
            else self.print_expression(node)
        )

    # Storage

    def allocate(self, type: Type, name: str, place: Place, count: str = "") -> tuple[Lines, str]:
        """Make an object, or `count` of them. Also say how to spell it."""
        if has_run_time_size(type):
            type, count = find_fixed_part(type), self.count_fixed_parts(type, place)
        if count and re.fullmatch(r"\d+L?( \* \d+L?)*", count):
            type, count = Array(type, max(prod(map(int, re.findall(r"\d+", count))), 1)), ""
        if not count and not self.is_in_step:
            return [f"{self.spell(type, place, name)};"], name
        size = _guess_size(type)
        if not count and self.file.shared_bytes + size <= _SHARED_MEMORY:
            self.file.shared_bytes += size + -size % 16
            return [f"__shared__ {self.spell(type, place, name)};"], name
        is_array = bool(count) or types.is_array(type)
        pointer = types.decay(type) if is_array and not count else Pointer(type)
        holder, size_text = self.file.make_name("__rex_block"), f"sizeof({self.spell(type, place)})"
        wanted = ", threadIdx.x == 0" if self.is_in_step else ""
        memory = self.agree(f"{holder}.memory")
        return [
            f"rex_heap_block {holder}({size_text} * ({self.agree(count or '1')}){wanted});",
            f"{self.spell(pointer, place, name)} = ({self.spell(pointer, place)}){memory};",
        ], name if is_array else f"(*{name})"

    def allocate_copy(self, symbol: Symbol, place: Place) -> Lines:
        """Make a new variable that a name stands for from now on."""
        lines, self.names[symbol] = self.allocate(
            symbol.type, self.file.make_name(symbol.name), place
        )
        return lines

    def copy(self, type: Type, target: str, source: str, place: Place) -> str:
        if not types.is_array(type):
            return f"{target} = {source};"
        return f"__builtin_memcpy((void *){target}, (void *){source}, {self.measure(type, place)});"

    def fix_lengths(self, lengths: Iterable[tuple[Array, Node]]) -> Lines:
        """Work out the lengths of run-time arrays, which stay as they are from here on."""
        lines = []
        for array, length in lengths:
            if value := evaluate(length, through_const=True):
                self.extents[array.identity] = f"{value}L"
            else:
                self.extents[array.identity] = name = self.file.make_name("__rex_length")
                lines += [
                    f"long {name};",
                    f"{name} = {self.agree(self.print_expression(length, PREFIX))};",
                ]
        return lines

    def fix_parameter_lengths(self, declarators: Iterable[Node]) -> Lines:
        """Work out the lengths in parameters. An outermost array is a pointer, and has none."""
        written = (declarator.children[0] for declarator in declarators)
        return self.fix_lengths(p for w in written for p in list_lengths(w) if p[0] is not w.type)

    def _declare(self, declarator: Node) -> Lines:
        symbol, place = declarator.symbol, declarator.token
        if symbol is None or symbol.kind == "function" or symbol.storage == "extern":
            return []
        written, *values = declarator.children
        lines = self.fix_lengths(list_lengths(written))
        if symbol.kind == "typedef":
            return lines
        settle_length(symbol)
        self.names[symbol] = name = rename(symbol.name)
        type = symbol.type
        alignment = (
            symbol.is_aligned and symbol.declaration and _ALIGNMENT.search(symbol.declaration.text)
        )
        prefix = f"alignas({alignment[1]}) " if alignment else ""
        is_plain = not (self.is_in_step or self.splits_declarations or has_run_time_size(type))
        if is_plain or symbol.storage == "static":
            prefix += "static " if symbol.storage == "static" else ""
            initial = "".join(f" = {self.print_initialiser(type, value)}" for value in values)
            return [*lines, f"{prefix}{self.spell(type, place, name)}{initial};"]
        storage, self.names[symbol] = self.allocate(type, name, place)
        lines += [f"{prefix}{storage[0]}", *storage[1:]]
        for value in values:
            target, initial = self.names[symbol], self.print_initialiser(type, value)
            if types.is_array(type):
                copy = self.copy(type, target, "__rex_initial", place)
                source = f"{self.spell(type, place, '__rex_initial')} = {initial};"
                lines += self.run_once(write_block([source, copy]))
            else:
                lines += self.run_once([f"{target} = {initial};"])
        return lines

    # Statements

    def print_statement_expression(self, node: Node) -> str:
        return "\n".join(write_block(self.derive_alone().print_items(node.children)))

    def print_items(self, items: Sequence[Node]) -> Lines:
        """Print the items of a block, in this printer's scope."""
        lines: Lines = []
        for is_lone, run in groupby(items, self._is_for_first_thread):
            printer = self.derive_alone() if is_lone else self
            printed = [line for item in run for line in printer._print_item(item)]
            lines += write_block(printed, "if (threadIdx.x == 0)") if is_lone else printed
        return lines

    def print_statement(self, node: Node) -> Lines:
        """Print exactly one statement."""
        items = node.children if node.kind == "block" else [node]
        return write_block(self.derive().print_items(items))

    def _is_for_first_thread(self, node: Node) -> bool:
        return self.is_in_step and node.kind != "declaration" and not _needs_all(node)

    def _inline(self, call: Node, definition: Node) -> Lines:
        """Run a function in step, so that its parallel regions get the team's threads."""
        assert definition.symbol
        *declarators, body = definition.children
        callee = replace(self, function=definition.symbol.name, names={}, result=find_type(call))
        callee.splits_declarations = has_jumps_inwards(definition)
        callee.returned = ""
        lines: Lines = []
        if types.strip(callee.result) != types.VOID:
            lines, callee.returned = self.allocate(
                callee.result, self.file.make_name("__rex_result"), call.token
            )
        for declarator, value in zip(declarators, call.children[1:], strict=False):
            if parameter := declarator.symbol:
                lines += callee.allocate_copy(parameter, declarator.token)
                lines += self.run_once(
                    [f"{callee.names[parameter]} = {self.convert(value, parameter.type)};"]
                )
        inside = [*callee.fix_parameter_lengths(declarators), *callee.print_items(body.children)]
        self.results[call] = callee.returned or "(void)0"
        return [*lines, *write_block(inside, "[&]")[:-1], "}();"]

    def _print_item(self, node: Node) -> Lines:
        if not (self.is_in_step and (called := find_forking_call(node))):
            return self._print_kind(node)
        lines = self._inline(*called)
        if node.kind == "expression":
            lines += self.run_once(self.derive_alone()._print_kind(node))
        else:
            lines += self._print_kind(node)
        del self.results[called[0]]
        return lines if node.kind == "declaration" else write_block(lines)

    def _print_kind(self, node: Node) -> Lines:
        parts = node.children
        match node.kind:
            case "declaration":
                if self.is_in_step and any(_needs_all(part) for part in parts):
                    raise make_unsupported(
                        "device construct", "an initialiser holds a jump or a fork", node.token
                    )
                return [line for part in parts for line in self._declare(part)]
            case "block":
                return self.print_statement(node)
            case "expression" if not self.is_in_step:
                return [f"{self.print_expression(parts[0])};"]
            case "if":
                lines = govern(f"if ({self._test(parts[0])})", self.print_statement(parts[1]))
                return (
                    lines[:-1] + govern("} else", self.print_statement(parts[2]))
                    if parts[2:]
                    else lines
                )
            case "while":
                return govern(f"while ({self._test(parts[0])})", self.print_statement(parts[1]))
            case "do":
                return [
                    *govern("do", self.print_statement(parts[0]))[:-1],
                    f"}} while ({self._test(parts[1])});",
                ]
            case "for":
                return self.derive()._print_for(node)
            case "switch":
                return govern(
                    f"switch ({self.agree(self.print_expression(parts[0]))})",
                    self.print_statement(parts[1]),
                )
            case "case":
                return self._print_case(node)
            case "label":
                return [f"{rename(node.operator)}:;", *self.print_items(parts)]
            case "goto":
                return [f"goto {rename(node.operator)};"]
            case "return" if self.is_in_step:
                store = f"{self.returned} = " if self.returned else ""
                values = [f"{store}{self.convert(part, self.result)};" for part in parts]
                return [*self.run_once(values), "return;"]
            case "return":
                return [
                    f"return{''.join(f' {self.convert(part, self.result)}' for part in parts)};"
                ]
            case "break" | "continue":
                return [f"{node.kind};"]
            case "empty" if node.token.type != "ASM":
                return []
        if node.construct:
            return self.lower_construct(self.derive(), node.construct.leaves[0])
        raise make_unsupported(
            "device expression", "this statement can't run on the device", node.token
        )

    def _print_for(self, node: Node) -> Lines:
        start, test, step, body = node.children
        if start.kind == "declaration":
            before = self._print_item(start)
        else:
            before = self.run_once(
                [] if start.kind == "empty" else [f"{self.print_expression(start)};"]
            )
        advance = "" if step.kind == "empty" else self.print_expression(step)
        if advance and self.is_in_step:
            advance = f"threadIdx.x ? (void)0 : (void)({advance})"
        first = before.pop() if len(before) == 1 and not self.is_in_step else ";"
        loop = govern(f"for ({first} {self._test(test)}; {advance})", self.print_statement(body))
        return write_block([*before, *loop]) if before else loop

    def _print_case(self, node: Node) -> Lines:
        if node.token.value == "default":
            return ["default:;", *self.print_items(node.children)]
        value, *statements = node.children
        if node.tokens[value.last + 1].value == "...":
            raise make_unsupported(
                "device expression", "a range of cases can't run on the device", node.token
            )
        number = evaluate(value, through_const=True)
        return [
            f"case {self.print_expression(value) if number is None else number}:;",
            *self.print_items(statements),
        ]


def _guess_size(type: Type) -> int:
    array = types.strip(type)
    if isinstance(array, Array):
        return (array.length or 1) * _guess_size(array.element)
    if isinstance(array, Record) and array.fields and not types.measure_size(type):
        return _GUESSED_SIZE + sum(_guess_size(member.type) for member in array.fields)
    return types.measure_size(type) or _GUESSED_SIZE


def _needs_all(node: Node, *, in_loop: bool = False, in_switch: bool = False) -> bool:
    """Whether a statement forks, or a jump may cross its border."""
    if node.construct:
        return bool(list_forks(node.construct.leaves[0]))
    crosses = {
        "break": not (in_loop or in_switch),
        "continue": not in_loop,
        "case": not in_switch,
    }.get(node.kind, node.kind in ("goto", "label", "return") or bool(find_forking_call(node)))
    in_loop, in_switch = in_loop or node.kind in LOOP_KINDS, in_switch or node.kind == "switch"
    inner = (_needs_all(child, in_loop=in_loop, in_switch=in_switch) for child in node.children)
    return crosses or any(inner)
