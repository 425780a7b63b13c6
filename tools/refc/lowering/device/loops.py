"""Write the loops of constructs in device code.

The collapsed loops form a space of numbered iterations. A `rex_walk` visits every n-th of a range
of them, and carries an index for each loop, so that no iteration divides. Where the specification
leaves the schedule open, neighbouring threads get neighbouring iterations.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from refc.diagnostics import make_unsupported
from refc.directives import Clause
from refc.frontend import types
from refc.lowering.device.cuda_text import Lines, govern, write_block
from refc.lowering.device.cuda_types import has_run_time_size, rename
from refc.lowering.device.expressions import PREFIX
from refc.lowering.device.privates import DevicePrivates
from refc.lowering.device.regions import is_for_one_thread, list_shared_loops
from refc.lowering.device.statements import Printer
from refc.tree import CanonicalLoop, Leaf, Node


@dataclass(frozen=True)
class Space:
    """The iterations of a directive, as variables that `set_up` declares."""

    name: str
    loops: list[CanonicalLoop]  # Without any, the whole nest is one iteration.
    body: Node
    word: str  # The unsigned type that can count each of the loops.
    set_up: Lines

    @property
    def total(self) -> str:
        return f"{self.name}.total()"

    def spell_counter(self, depth: int, index: str) -> str:
        loop, lower = self.loops[depth], f"{self.name}_lower{depth}"
        distance = f"{index} * {self.name}_step{depth}" if loop.step else index
        start = lower if types.is_pointer(loop.counter.type) else f"({self.word}){lower}"
        return f"(decltype({lower}))({start} {'+' if loop.increases else '-'} {distance})"

    def spell_final_counter(self, depth: int) -> str:
        return self.spell_counter(depth, f"{self.name}.counts[{depth}]")


def measure_space(printer: Printer, leaf: Leaf) -> Space:
    nest = leaf.construct.nest
    assert nest
    if nest.transformations:
        message = f"'{leaf.name}' can't share a transformed loop on the device"
        raise make_unsupported("device construct", message, leaf.token)
    loops, name = list_shared_loops(nest), printer.file.make_name("__rex_space")
    if is_for_one_thread(leaf.construct):
        set_up = [f"rex_space<unsigned, 1> {name} = {{{{1}}}};"]
        return Space(name, [], nest.loops[0].node, "unsigned", set_up)
    is_narrow = all((types.measure_size(loop.counter.type) or 8) <= 4 for loop in loops)
    word = "unsigned" if is_narrow else "unsigned long long"
    lines, counts = [], []

    def read(node: Node) -> str:
        return printer.agree_on(node, printer.print_expression(node, PREFIX))

    for depth, loop in enumerate(loops):
        type, place = loop.counter.type, loop.node.token
        if has_run_time_size(types.find_element(type) or type):
            raise make_unsupported(
                "device type", "this loop steps over arrays of run-time size", place
            )
        lower, upper = f"{name}_lower{depth}", f"{name}_upper{depth}"
        start = printer.agree_on(loop.lower, printer.convert(loop.lower, type))
        lines.append(f"{printer.spell(type, place, lower)} = {start};")
        lines.append(f"auto {upper} = {read(loop.upper)};")
        low, high = (lower, upper) if loop.increases else (upper, lower)
        cast = "" if types.is_pointer(type) else f"({word})"
        count = f"({word})({cast}{high} - {cast}{low})"
        if loop.step:
            step, sign = f"{name}_step{depth}", "-" if loop.subtracts == loop.increases else ""
            lines.append(f"{word} {step} = {sign}({word}){read(loop.step)};")
            count = f"({count} - {int(not loop.is_inclusive)}) / {step} + 1"
        elif loop.is_inclusive:
            count += " + 1"
        counts.append(f"{low} {'<=' if loop.is_inclusive else '<'} {high} ? {count} : 0")
    lines.append(f"rex_space<{word}, {len(loops)}> {name} = {{{{{', '.join(counts)}}}}};")
    return Space(name, loops, loops[-1].body, word, lines)


def spell_chunk(printer: Printer, leaf: Leaf, clause: Clause) -> str:
    if clause.expression is None:
        return "0"
    return printer.agree(printer.print_expression(leaf.construct.bind(clause.expression), PREFIX))


def repeat_chunks(
    printer: Printer, arguments: Sequence[str], run: Callable[[str, str], Lines]
) -> Lines:
    """Loop over chunks. `arguments` are for `rex_chunks`, and `run` writes the code for one."""
    name = printer.file.make_name("__rex_chunk")
    head = f"for (rex_chunks {name}({', '.join(arguments)}); {name}.remain(); {name}.advance())"
    return write_block(run(f"{name}.begin", f"{name}.end"), head)


class LoopWriter:
    """The loop of some leaves of one directive, with their private copies."""

    def __init__(
        self, printer: Printer, leaves: Sequence[Leaf], team: str = "", space: Space | None = None
    ):
        """`team` is as for `DevicePrivates`. A `space` is one that an outer leaf has set up."""
        self._leaf, self._team = leaves[-1], team
        self._space = space or measure_space(printer, self._leaf)
        self._set_up = [] if space else self._space.set_up
        self._printer = printer.derive()
        self._privates = DevicePrivates(self._printer, leaves, team)
        self._is_last = printer.file.make_name("__rex_is_last") if self._privates.last else ""
        is_ordered = any(leaf.find("ordered") for leaf in leaves) and self._space.loops
        self._turn = printer.file.make_name("__rex_turn") if is_ordered else ""
        self.total = self._space.total
        self._check_clauses()

    def _check_clauses(self) -> None:
        construct, shared = self._leaf.construct, len(self._space.loops)
        assert construct.nest
        for clause in construct.directive.clauses if shared < construct.nest.collapsed else ():
            is_fixed = clause.keyword == "static" and (clause.expression or not shared)
            if clause.name == "linear" or (is_fixed and clause.name.endswith("schedule")):
                message = f"the device can't keep '{clause.name}' for this nest and these clauses"
                raise make_unsupported("device clause", message, construct.token)

    def write(self, write_loop: Callable[[], Lines]) -> Lines:
        privates, printer = self._privates, self._printer
        barrier = [f"rex_barrier({self._team});"] if self._team else []
        lines = [*self._set_up, *privates.begin]
        if self._turn:
            reset = f"if ({self._team}.thread == 0 && {self._team}.threads > 1) {self._turn} = 0;"
            lines += [f"__shared__ unsigned long long {self._turn};", *barrier, reset]
        if self._turn or privates.reads_what_it_writes:
            lines += barrier
        if not self._is_last:
            return write_block([*lines, *write_loop(), *privates.end])
        space = self._space
        finals = [
            f"{printer.names[loop.counter]} = {space.spell_final_counter(depth)};"
            for depth, loop in enumerate(space.loops)
            if loop.counter in printer.names
        ]
        write_back = printer.run_once(
            write_block([*finals, *privates.last], f"if ({self._is_last})")
        )
        return write_block(
            [*lines, f"bool {self._is_last} = false;", *write_loop(), *write_back, *privates.end]
        )

    def walk(self, first: str, limit: str, stride: str) -> Lines:
        at = self._printer.file.make_name("__rex_at")
        walker = f"{self._walker} {at}({self._space.name}, {first}, {limit}, {stride})"
        body = self._write_iteration(self._printer.derive(), at)
        return write_block(body, f"for ({walker}; {at}.remain(); {at}.advance())")

    def derive_printer(self) -> Printer:
        """Make a printer for the loop's body, which sees the private copies."""
        return self._printer.derive()

    def walk_in_batches(self, bounds: Sequence[str], batch: int, printer: Printer) -> Lines:
        """Run a body that can be copied in batches. `printer` comes from `derive_printer`."""
        at = printer.file.make_name("__rex_at")
        walker = f"{self._walker}({', '.join([self._space.name, *bounds])})"
        head = f"rex_run_batches<{batch}>({walker}, [&](const {self._walker} &{at})"
        return [*write_block(_catch_continue(self._write_iteration(printer, at)), head)[:-1], "});"]

    @property
    def _walker(self) -> str:
        return f"rex_walk<{self._space.word}, {len(self._space.loops) or 1}>"

    def _write_iteration(self, printer: Printer, at: str) -> Lines:
        space = self._space
        body: Lines = []
        for depth, loop in enumerate(space.loops):
            counter, value = loop.counter, space.spell_counter(depth, f"{at}.indices[{depth}]")
            if counter in printer.names:
                body += printer.run_once([f"{printer.names[counter]} = {value};"])
            else:
                # Threads in step all work out the same value, and none may change it.
                printer.names[counter] = name = rename(counter.name)
                body.append(f"{printer.spell(counter.type, loop.node.token, name)} = {value};")
        if self._is_last:
            body.append(f"{self._is_last} = {at}.number + 1 == {space.total};")
        for copy, start, step in self._privates.linear:
            body.append(f"{copy} = {start} + (long long){at}.number * {step};")
        if self._turn:
            printer.ordered = f"{self._team}, &{self._turn}, {at}.number"
        inside = printer.print_statement(space.body)
        if self._turn:
            inside = [*_catch_continue(inside), f"rex_pass_turn({printer.ordered});"]
        return [*body, *inside]


def _catch_continue(body: Lines) -> Lines:
    return [*govern("do", body)[:-1], "} while (0);"]
