"""Find layers and adapters by name, and import them only when they are needed."""

from __future__ import annotations

import functools
import importlib
from typing import TYPE_CHECKING, Any, cast

from layers.errors import UsageError, suggest

if TYPE_CHECKING:
    from layers.compilers import Compiler
    from layers.layer import Layer

LAYER_PACKAGES = {
    "parser": "parser_tests",
    "ast": "ast_tests",
    "semantic": "semantic_tests",
    "lowering": "lowering_tests",
    "cpu": "cpu_equiv",
    "gpu": "gpu_bench",
}
LAYER_NAMES = tuple(LAYER_PACKAGES)

ADAPTERS = {
    "refc": "layers.compilers.refc:Refc",
    "rex": "layers.compilers.rex:Rex",
    "clang": "layers.compilers.clang:Clang",
    "gcc": "layers.compilers.gcc:Gcc",
    "ompparser": "layers.compilers.ompparser:Ompparser",
}
ADAPTER_ENTRY_POINTS = "layers.compilers"


def list_up_to(name: str) -> tuple[str, ...]:
    return LAYER_NAMES[: LAYER_NAMES.index(name) + 1]


def load_object(reference: str) -> Any:
    module, _, attribute = reference.partition(":")
    return getattr(importlib.import_module(module), attribute)


@functools.cache
def load_layer(name: str) -> Layer:
    layer: Layer = load_object(f"{LAYER_PACKAGES[name]}:LAYER")
    return layer


def load_adapter(kind: str, other_names: tuple[str, ...] = ()) -> type[Compiler]:
    if kind in ADAPTERS:
        return cast("type[Compiler]", load_object(ADAPTERS[kind]))
    from importlib.metadata import entry_points

    plugins = entry_points(group=ADAPTER_ENTRY_POINTS)
    if kind not in plugins.names:
        choices = {*ADAPTERS, *plugins.names, *other_names}
        raise UsageError(f"unknown compiler '{kind}'; {suggest(kind, choices)}")
    return cast("type[Compiler]", plugins[kind].load())
