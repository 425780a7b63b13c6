"""Where each layer, adapter and kind of report lives, so that it is imported only when needed."""

from __future__ import annotations

import importlib
from pathlib import Path
from typing import Any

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
    "flang": "layers.compilers.flang:Flang",
    "command": "layers.compilers.command:Command",
    "ompparser": "layers.compilers.ompparser:Ompparser",
}
ADAPTER_ENTRY_POINTS = "layers.compilers"

# For each `kind` of JSON report, the function that turns it into a `Section`.
REPORT_KINDS = {
    "run": "layers.reports.sections.stack:describe_run",
    "check": "lowering_tests.section:describe_check",
    "calibrate": "layers.calibration.section:describe_calibration",
    "bench": "gpu_bench.sections:describe_bench",
    "compare": "gpu_bench.sections:describe_comparison",
    "sweep": "gpu_bench.sweep.section:describe_sweep",
}
# For the kinds that have a versioned format of their own, the function that opens the file.
REPORT_READERS = dict.fromkeys(("campaign", "bench"), "gpu_bench.campaigns.store:open_report")

# Names that an earlier release had in a public module, and the modules that have them now.
MOVED_NAMES = {
    "layers.evidence.offload:INIT": "layers.rex_output.dialects",
    "layers.evidence.offload:FINI": "layers.rex_output.dialects",
}


def list_up_to(name: str) -> tuple[str, ...]:
    return LAYER_NAMES[: LAYER_NAMES.index(name) + 1]


def load_object(reference: str) -> Any:
    module, _, attribute = reference.partition(":")
    return getattr(importlib.import_module(module), attribute)


def load_moved(module: str, name: str) -> Any:
    """Serve as the `__getattr__` of a public module that has lost a name."""
    if home := MOVED_NAMES.get(f"{module}:{name}"):
        return load_object(f"{home}:{name}")
    raise AttributeError(f"module '{module}' has no attribute '{name}'")


def find_shipped_cases(layer: str) -> Path:
    folder: Path = load_object(f"{LAYER_PACKAGES[layer]}:LAYER").shipped_cases
    return folder


def list_annotation_keys(layer: str) -> frozenset[str]:
    keys: frozenset[str] = load_object(f"{LAYER_PACKAGES[layer]}:LAYER").keys
    return keys
