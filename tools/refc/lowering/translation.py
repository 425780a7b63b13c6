"""Lower a whole unit: the host file, the device file, and the helper files that those need."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from refc.analysis.leaves import find_unclaimed_statement
from refc.analysis.variants import resolve_variants
from refc.frontend.preprocessor import OPENMP_DATE
from refc.lowering.c_text import BREAK, settle, write_block
from refc.lowering.context import Context, Rewrite
from refc.lowering.frame import Frame
from refc.lowering.host.constructs import lower_on_host, run_as_target_task
from refc.lowering.output import Output
from refc.lowering.unsupported import check_support
from refc.tree import Leaf, Node, Unit

if TYPE_CHECKING:
    from refc.lowering.device.offloader import Offloader

_RUNTIME = Path(__file__).parent.parent / "runtime"
_HOST_HEADERS = ("rex_kmp.h", "rex_libomp.h")


def translate(unit: Unit) -> dict[str, str]:
    """Generate the files by name, the host's first."""
    resolve_variants(unit)
    check_support(unit)
    output = Output(unit)
    device = _open_device(output)

    def lower(leaf: Leaf, context: Context) -> str:
        if device and leaf.name.startswith("target"):
            text = run_as_target_task(leaf, context, device.lower)
        else:
            text = lower_on_host(leaf, context)
        statement = find_unclaimed_statement(leaf)
        return write_block(text, context.print(statement)) if statement else text

    context = Context(output, Frame(output), lower)
    main = unit.scope.symbols.get("main")
    has_main = main is not None and main.kind == "function" and main.definition is not None
    starts_offloading = has_main and (device is not None or _calls_other_files(unit))
    edits = _edit_functions(unit, starts_offloading=starts_offloading)
    text = _print_unit(context.replace_all(edits))
    output.errors.raise_any()
    files = device.finish() if device else {}
    output.errors.raise_any()
    if unit.tests_version:  # The back end must take the branches that refc took.
        output.top.append(f"#ifndef _OPENMP\n#define _OPENMP {OPENMP_DATE}\n#endif")
    pieces = ['#include "rex_kmp.h"', *map(settle, output.top), text, *map(settle, output.bottom)]
    host = "".join(piece if piece.endswith("\n") else f"{piece}\n" for piece in pieces)
    offloads = device or starts_offloading
    helpers = (
        sorted(_RUNTIME.glob("*.*")) if offloads else [_RUNTIME / name for name in _HOST_HEADERS]
    )
    files |= {helper.name: helper.read_text(encoding="utf-8") for helper in helpers}
    return {f"rose_{Path(unit.path).name}": host, **files}


def _open_device(output: Output) -> Offloader | None:
    if not any("target" in construct.name for construct in output.unit.constructs):
        return None
    from refc.lowering.device.offloader import Offloader

    return Offloader(output)


def _calls_other_files(unit: Unit) -> bool:
    """Whether it uses a function of another file of the program, which may offload."""
    used = (token.symbol for token in unit.tokens if token.symbol and not token.declares)
    return any(
        symbol.kind == "function" and not (symbol.is_system or symbol.definition) for symbol in used
    )


def _print_unit(context: Context) -> str:
    tokens = context.output.unit.tokens
    start = tokens[0].before if tokens else ""
    return start + context.print_tokens(tokens, 0, len(tokens) - 1) + context.output.unit.tail


def _edit_functions(unit: Unit, *, starts_offloading: bool) -> dict[Node, Rewrite]:
    edits: dict[Node, Rewrite] = {}
    with_constructs = {construct.function for construct in unit.constructs}
    for function in unit.functions:
        if starts_offloading and function.symbol and function.symbol.name == "main":
            body = function.children[-1]
            edits[replace(body, last=body.first)] = lambda _: f"{{{BREAK}  rex_offload_init();"
        if function.symbol not in with_constructs:
            continue
        for token in unit.tokens[function.first : function.last + 1]:
            if token.type == "REGISTER":  # A region takes its variables' addresses.
                edits[replace(function, first=token.index, last=token.index)] = lambda _: ""
        edits[function] = _append_outlined(function)
    return edits


def _append_outlined(function: Node) -> Rewrite:
    """Put a function's outlined regions after it, where they see all that it saw at file scope."""

    def rewrite(context: Context) -> str:
        text = "\n\n".join([context.print(function), *context.output.outlined])
        context.output.outlined.clear()
        return text

    return rewrite
