"""Write the CUDA file: kernels, and the functions, variables and types that they need.

A function of the program gets its caller's `rex_context` as a hidden first argument. Names with
external linkage are the same in every file, so that a device link joins the files of a program.
"""

from __future__ import annotations

import os
import zlib
from collections import Counter
from functools import cached_property
from pathlib import Path

from refc.diagnostics import Place, make_unsupported
from refc.frontend import types
from refc.lowering.device import constructs, library
from refc.lowering.device.cuda_text import Lines, write_block
from refc.lowering.device.cuda_types import TypeSpeller, rename
from refc.lowering.device.statements import Printer, has_jumps_inwards, settle_length
from refc.lowering.output import Output
from refc.tree import Function, Node, Pointer, Symbol

_OPENING = ('#include "rex_nvidia.h"', "#ifdef __cplusplus", 'extern "C" {', "#endif")
_CLOSING = ("#ifdef __cplusplus", "}", "#endif")
_LINK_FLAG = 1


def define_entry(
    name: str, variable: str, device_name: str, size: str = "0", flags: int = 0
) -> str:
    return (
        f'struct __tgt_offload_entry {name} __attribute__((section("omp_offloading_entries"))) = '
        f'{{(void *)&{variable}, "{device_name}", {size}, {flags}, 0}};'
    )


class CudaFile:
    def __init__(self, output: Output):
        self._output = output
        source = Path(output.unit.path)  # Not its folder, so that a moved tree gives the same code.
        self._suffix = f"{zlib.crc32(os.fsencode(source.name) + source.read_bytes()):08x}"
        self.types = TypeSpeller(self._suffix)
        self.shared_bytes = 0  # What the kernel being written has taken.
        self.library_calls: dict[str, Place] = {}
        self._counts: Counter[str] = Counter()
        self._names: dict[Symbol, str] = {}
        self._waiting: list[Symbol] = []
        self._links: set[Symbol] = set()
        self._declarations: Lines = []
        self._variables: Lines = []
        self._functions: list[Lines] = []
        self._kernels: list[Lines] = []

    @cached_property
    def _words(self) -> set[str]:
        return {token.value for token in self._output.unit.tokens}

    def mentions(self, name: str) -> bool:
        return name in self._words

    @property
    def may_change_default_device(self) -> bool:
        return self.mentions("omp_set_default_device")

    @cached_property
    def orders_atomics(self) -> bool:
        """Whether a `requires` directive makes atomics more than relaxed."""
        directives = (construct.directive for construct in self._output.unit.constructs)
        clauses = filter(
            None, (directive.find("atomic_default_mem_order") for directive in directives)
        )
        return any(clause.keyword != "relaxed" for clause in clauses)

    def make_name(self, hint: str) -> str:
        self._counts[hint] += 1
        return f"{hint}__{self._counts[hint]}"

    def make_printer(self, function: str) -> Printer:
        return Printer(self, function, lower_construct=constructs.lower)

    def add_kernel(self, kernel: Lines) -> None:
        self._kernels.append(kernel)

    def find_link(self, symbol: Symbol) -> str:
        """Name the host's pointer to a `link` variable, which a map attaches on the device."""
        if symbol.declare_target != "link":
            return ""
        name = self._choose_name(symbol, "link")
        if symbol not in self._links:
            self._links.add(symbol)
            self._output.top.append(f"extern void *{name};")
        return name

    def refer(self, symbol: Symbol, place: Place) -> str:
        """Spell a function or a variable that no enclosing device code declares."""
        if symbol.is_local and (symbol.kind == "function" or symbol.storage == "extern"):
            symbol = self._output.unit.scope.symbols.get(symbol.name, symbol)
        if symbol not in self._names:
            self._require_on_device(symbol, place)
            declare = (
                self._declare_function if symbol.kind == "function" else self._declare_variable
            )
            self._names[symbol] = declare(symbol, place)
            if symbol.definition:
                self._waiting.append(symbol)
        return self._names[symbol]

    def write(self) -> str:
        for symbol in list(self._output.unit.scope.symbols.values()):
            if symbol.definition and self._is_wanted_by_name(symbol):
                with self._output.errors.collect():
                    self.refer(symbol, symbol.definition.token)
        while self._waiting:
            symbol = self._waiting.pop(0)
            assert symbol.definition
            define = self._define_function if symbol.kind == "function" else self._define_variable
            with self._output.errors.collect():
                define(symbol, symbol.definition)
        if "omp_init_lock" not in self.library_calls:  # The host's locks are of another kind.
            for name in library.LOCKING & self.library_calls.keys():
                message = "no device code of this file initialises the lock"
                self._output.errors.add(
                    make_unsupported("device call", message, self.library_calls[name])
                )
        if not self._kernels and not self._declarations:
            return ""
        with self._output.errors.collect():
            self._declarations[:0] = self.types.write_definitions()
        parts = [
            _OPENING,
            self._declarations,
            self._variables,
            *self._functions,
            *self._kernels,
            _CLOSING,
        ]
        return "\n\n".join("\n".join(part) for part in parts if part) + "\n"

    def _is_wanted_by_name(self, symbol: Symbol) -> bool:
        """Whether the runtime or another file may look for it."""
        if not symbol.declare_target or symbol.device_type == "host":
            return False
        return symbol.kind == "variable" or not _is_private_to_file(symbol)

    def _choose_name(self, symbol: Symbol, role: str) -> str:
        is_own = symbol.storage == "static"
        return f"__rex_{role}_{symbol.name}{f'_{self._suffix}' if is_own else ''}"

    def _require_on_device(self, symbol: Symbol, place: Place) -> None:
        name = symbol.name
        if symbol.kind == "function":
            if library.is_library_function(symbol) or symbol.device_type == "host":
                raise make_unsupported(
                    "device call", f"'{name}' has no address on the device", place
                )
            return
        if symbol.is_per_thread:
            raise make_unsupported("device variable", f"'{name}' is threadprivate", place)
        is_constant = types.is_const(symbol.type) and symbol.definition
        if symbol.is_local or not (symbol.declare_target or is_constant):
            raise make_unsupported("device variable", f"'{name}' is not declare target", place)

    def _declare_function(self, symbol: Symbol, place: Place) -> str:
        name = self._choose_name(symbol, "function")
        linkage = "static " if _is_private_to_file(symbol) else ""
        self._declarations.append(
            f"{linkage}__device__ {self.types.declare(symbol.type, name, place)};"
        )
        return name

    def _define_function(self, symbol: Symbol, definition: Node) -> None:
        function = types.strip(symbol.type)
        assert isinstance(function, Function)
        printer = self.make_printer(symbol.name)
        printer.result = function.result
        printer.splits_declarations = has_jumps_inwards(definition)
        *declarators, statement = definition.children
        parameters = [f"rex_context &{printer.context}"]
        for declarator in declarators:
            if parameter := declarator.symbol:
                printer.names[parameter] = rename(parameter.name)
                parameters.append(
                    printer.spell(parameter.type, declarator.token, rename(parameter.name))
                )
        body = printer.fix_parameter_lengths(declarators)
        if function.parameters is None and len(parameters) > 1:
            raise make_unsupported(
                "device call", f"'{symbol.name}' has no prototype", definition.token
            )
        body += printer.print_items(statement.children)
        returns = statement.children and statement.children[-1].kind == "return"
        if types.strip(function.result) != types.VOID and not returns:
            body.append("return {};")  # C lets a function end without a result.
        head = printer.spell(
            function.result, definition.token, f"{self._names[symbol]}({', '.join(parameters)})"
        )
        linkage = "static " if _is_private_to_file(symbol) else ""
        self._functions.append(write_block(body, f"{linkage}__device__ {head}"))

    def _declare_variable(self, symbol: Symbol, place: Place) -> str:
        settle_length(symbol)
        if link := self.find_link(symbol):
            self._declarations.append(f"extern __device__ void *{link};")
            if types.is_array(symbol.type):
                return f"(({self.types.declare(types.decay(symbol.type), '', place)}){link})"
            return f"(*({self.types.declare(Pointer(symbol.type), '', place)}){link})"
        name = self._choose_name(symbol, "global")
        if not symbol.declare_target:
            name += f"_{self._suffix}"  # Each file may have its own copy of a constant.
        self._declarations.append(
            f"extern __device__ {self.types.declare(symbol.type, name, place)};"
        )
        return name

    def _define_variable(self, symbol: Symbol, definition: Node) -> None:
        bottom = self._output.bottom
        if link := self.find_link(symbol):
            self._variables.append(f"__device__ void *{link};")
            bottom.append(f"void *{link} = (void *)&{symbol.name};")
            bottom.append(define_entry(f"{link}_entry", link, link, "sizeof(void *)", _LINK_FLAG))
            return
        name, printer = self._names[symbol], self.make_printer("")
        values = [
            f" = {printer.print_initialiser(symbol.type, value)}"
            for value in definition.children[1:]
        ]
        declared = printer.spell(symbol.type, definition.token, name)
        self._variables.append(f"__device__ {declared}{''.join(values)};")
        if symbol.declare_target == "enter":
            bottom.append(define_entry(f"{name}_entry", symbol.name, name, f"sizeof {symbol.name}"))


def _is_private_to_file(function: Symbol) -> bool:
    """Whether it is static, or inline, which each file that includes it defines for itself."""
    node = function.definition
    head = node.tokens[node.first : node.children[-1].first] if node else ()
    return function.storage == "static" or any(token.type == "INLINE" for token in head)
