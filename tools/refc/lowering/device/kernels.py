"""Write the kernel of a target region."""

from __future__ import annotations

from dataclasses import dataclass

from refc.diagnostics import Place
from refc.frontend import types
from refc.frontend.expressions import evaluate
from refc.lowering.device import constructs, library
from refc.lowering.device.aliases import Separation, has_no_alias, is_read_only_scalar
from refc.lowering.device.arguments import Arguments, KernelArgument, Passing
from refc.lowering.device.cuda_file import CudaFile
from refc.lowering.device.cuda_text import Lines, write_block
from refc.lowering.device.effects import LOOP_KINDS
from refc.lowering.device.geometry import WIDEST_BLOCK
from refc.lowering.device.loops import LoopWriter
from refc.lowering.device.regions import Region
from refc.lowering.device.statements import Printer, has_jumps_inwards
from refc.tree import Node, Pointer, Symbol, Type

_RESIDENT_THREADS, _RESIDENT_BLOCKS = 2048, 32  # Of one multiprocessor.
_LIGHT_NODES, _LIGHT_BYTES = 500, 64  # The size of a loop, and of its variables, for 32 registers.
_SHORT_LOOP = 32


@dataclass
class Kernel:
    name: str
    region: Region
    arguments: Arguments
    most_threads: int
    # As the kernel spells them:
    thread_limit: str = str(WIDEST_BLOCK)
    device: str = "0"
    disjoint: str = ""
    separation: Separation | None = None

    def write(self, file: CudaFile) -> Lines:
        region, construct = self.region, self.region.leaf.construct
        printer = file.make_printer(construct.function_name)
        printer.extents = dict(self.arguments.extents)
        printer.is_in_step = region.is_in_step
        printer.splits_declarations = has_jumps_inwards(construct.node)
        printer.region = region
        file.shared_bytes = 0
        listed = self.arguments.listed
        parameters = ["void *__rex_kernel_launch_env", *(self._declare(a, printer) for a in listed)]
        body = [line for argument in listed for line in self._receive(argument, printer)]
        body.append(
            f"rex_context {printer.context} = rex_start({self.thread_limit}, {self.device});"
        )
        for argument in listed:
            body += self._share_if_changed(argument, printer)
        for symbol in self.arguments.privates:
            body += printer.allocate_copy(symbol, self._locate(symbol))
        body += self._write_direct(printer) if region.is_direct else self._write_region(printer)
        head = f"__global__ void {self._spell_bounds()} {self.name}({', '.join(parameters)})"
        return [f"__device__ char {self.name}_exec_mode = 0;", *write_block(body, head)]

    def _spell_bounds(self) -> str:
        """Spell the launch bounds. A light loop should fill the GPU, since it waits for memory."""
        region, blocks = self.region, _RESIDENT_THREADS // self.most_threads
        body = region.copyable_body
        if body and region.is_direct and region.teams and _is_light(region):
            if any(map(_is_long_loop, body.walk())):  # Overlapping its loads takes registers.
                blocks //= 2
            if blocks <= _RESIDENT_BLOCKS:
                return f"__launch_bounds__({self.most_threads}, {blocks})"
        return f"__launch_bounds__({self.most_threads})"

    def _locate(self, symbol: Symbol | None) -> Place:
        leaf = self.region.leaf
        return leaf.used.get(symbol, leaf.token) if symbol else leaf.token

    def _declare(self, argument: KernelArgument, printer: Printer, qualifier: str = "") -> str:
        if argument.passing == Passing.LITERAL:
            return f"unsigned long long {argument.name}"
        if argument.passing == Passing.UNUSED:
            return f"char *{argument.pointer}"
        separation = self.separation
        if separation and not separation.needs_check and argument in separation.pointers:
            qualifier = "__restrict__ "
        name = f"{qualifier}{argument.pointer}"
        return printer.spell(_find_parameter_type(argument), self._locate(argument.symbol), name)

    def _receive(self, argument: KernelArgument, printer: Printer) -> Lines:
        symbol, name = argument.symbol, argument.pointer
        lines = []
        if argument.passing == Passing.LITERAL:
            name = f"{argument.name}__rex_value"
            lines.append(f"{printer.spell(argument.type, self._locate(symbol), name)};")
            lines.append(f"__builtin_memcpy((void *)&{name}, &{argument.name}, sizeof {name});")
        elif argument.passing == Passing.ADDRESS and not types.is_array(argument.type):
            name = f"(*{name})"
            if is_read_only_scalar(argument, self.region) and has_no_alias(argument, self.region):
                return self._load_once(argument, printer)
        if symbol and argument.passing != Passing.UNUSED:
            printer.names[symbol] = name
        return lines

    def _load_once(self, argument: KernelArgument, printer: Printer) -> Lines:
        """Keep a mapped scalar in a register. nvcc unrolls no loop whose bound is in memory."""
        assert argument.symbol
        printer.names[argument.symbol] = name = f"{argument.name}__rex_loaded"
        declared = printer.spell(argument.type, self._locate(argument.symbol), name)
        return [f"{declared} = *{argument.pointer};"]

    def _share_if_changed(self, argument: KernelArgument, printer: Printer) -> Lines:
        """Move an argument that changes to shared memory, since each thread has its own."""
        symbol, is_value = argument.symbol, argument.passing in (Passing.LITERAL, Passing.POINTER)
        if not (symbol and is_value and printer.is_in_step and self.region.changes(symbol)):
            return []
        value = printer.names[symbol]
        lines = printer.allocate_copy(symbol, self._locate(symbol))
        return lines + printer.run_once([f"{printer.names[symbol]} = {value};"])

    def _write_direct(self, printer: Printer) -> Lines:
        region = self.region
        team = "__rex_team"
        lines = [
            f"rex_context {team} = rex_fork({printer.context}, blockDim.x);",
            "unsigned _dev_thread_num = gridDim.x * blockDim.x;",
            "unsigned _dev_thread_id = blockIdx.x * blockDim.x + threadIdx.x;",
        ]
        if region.forks:
            printer.context = team
        loop = region.chain[-1].construct
        writer = LoopWriter(
            printer, [leaf for leaf in region.chain if leaf.construct is loop], team
        )
        return lines + writer.write(lambda: self._write_loop(writer, printer))

    def _write_loop(self, writer: LoopWriter, printer: Printer) -> Lines:
        bounds = ("_dev_thread_id", writer.total, "_dev_thread_num")
        separation = self.separation
        if separation is None:
            return writer.walk(*bounds)
        inner = writer.derive_printer()
        quick = self._assume_apart(separation, inner)
        quick += writer.walk_in_batches(bounds, separation.batch, inner)
        if not self.disjoint:
            return quick
        test = self.disjoint
        if not separation.helps_one_iteration:
            test += f" && {writer.total} > {separation.batch - 1}ull * _dev_thread_num"
        return self._choose_version(test, quick, writer.walk(*bounds), printer)

    def _write_region(self, printer: Printer) -> Lines:
        leaf, separation = self.region.leaf, self.separation
        if not (separation and self.disjoint):
            return constructs.lower_inner(printer, leaf)
        inner = printer.derive()
        quick = self._assume_apart(separation, inner) + constructs.lower_inner(inner, leaf)
        plain = constructs.lower_inner(printer, leaf)
        return self._choose_version(self.disjoint, quick, plain, printer)

    def _assume_apart(self, separation: Separation, printer: Printer) -> Lines:
        """Make `printer` write the version for pointers that are apart, and return its opening."""
        printer.read_only = separation.read_only
        return [
            line
            for argument in separation.pointers
            if is_read_only_scalar(argument, self.region)
            and not has_no_alias(argument, self.region)
            for line in self._load_once(argument, printer)
        ]

    def _choose_version(self, test: str, quick: Lines, plain: Lines, printer: Printer) -> Lines:
        assert self.separation
        pointers = self.separation.pointers
        parameters = (self._declare(argument, printer, "__restrict__ ") for argument in pointers)
        passed = (argument.pointer for argument in pointers)
        call = [
            *write_block(quick, f"[&]({', '.join(parameters)})")[:-1],
            f"}}({', '.join(passed)});",
        ]
        return [*write_block(call, f"if ({test})")[:-1], *write_block(plain, "} else")]


def _is_long_loop(node: Node) -> bool:
    """Whether it is a loop, other than one that a small constant bounds."""
    if node.kind != "for":
        return node.kind in LOOP_KINDS
    test = node.children[1]
    bound = evaluate(test.children[1]) if test.operator in ("<", "<=") else None
    return bound is None or bound > _SHORT_LOOP


def _is_light(region: Region) -> bool:
    nodes = list(region.leaf.construct.node.walk())
    declared = [node.symbol.type for node in nodes if node.kind == "declarator" and node.symbol]
    return (
        len(nodes) < _LIGHT_NODES
        and region.effects.functions.keys() <= library.LIGHT
        and sum(types.measure_size(type) or _LIGHT_BYTES for type in declared) < _LIGHT_BYTES
    )


def _find_parameter_type(argument: KernelArgument) -> Type:
    if argument.passing == Passing.POINTER or types.is_array(argument.type):
        return types.decay(argument.type)
    return Pointer(argument.type)
