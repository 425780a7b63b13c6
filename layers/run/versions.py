"""The exact versions behind a release's verdicts."""

from __future__ import annotations

import platform
import re
import shlex
from collections.abc import Callable, Collection
from importlib import metadata
from pathlib import Path

from layers import __version__, process, registry
from layers.compilers import Compiler
from layers.config import Config
from layers.errors import Unavailable
from layers.layer import load_layer
from layers.run.cache.digests import Digests
from layers.run.cache.inputs import list_code_files, list_compiler_files
from layers.run.cache.store import RowStore
from layers.toolchains import Tool, find_c_compiler
from layers.toolchains.cuda import find_cuda
from layers.toolchains.llvm import find_llvm

_DISTRIBUTION = "rex-layers"


def list_versions(compiler: Compiler, config: Config) -> dict[str, str]:
    layers = map(load_layer, registry.LAYER_NAMES)
    code = dict.fromkeys(file for layer in layers for file in list_code_files(layer))
    probes: dict[str, Callable[[], str]] = {
        "compiler": lambda: f"{compiler.name}: {compiler.describe_version()}",
        "compiler settings": lambda: shlex.join(
            [*(compiler.settings.command or [compiler.settings.kind]), *compiler.settings.flags]
        ),
        "compiler files": lambda: _hash(list_compiler_files(compiler)),
        "project commit": lambda: _describe_commit(config.root),
        "layers": lambda: f"{__version__}, {_hash(code)}",
        "C compiler": lambda: _ask_version(find_c_compiler()),
        "LLVM": lambda: f"{_ask_version(find_llvm().clang)} in {find_llvm().prefix}",
        "CUDA": lambda: _ask_version(Tool((str(find_cuda().prefix / "bin" / "nvcc"),)), "release"),
        "system": platform.platform,
        "Python": lambda: ", ".join([platform.python_version(), *_list_libraries()]),
    }
    return {name: _try(probe) for name, probe in probes.items()}


def _try(probe: Callable[[], str]) -> str:
    try:
        return probe()
    except Unavailable as error:
        return error.message


def _hash(files: Collection[str] | None) -> str:
    if files is None:
        return "unknown: list the compiler's `files` in layers.toml"
    store = RowStore()
    try:
        return f"sha256 {Digests(store).hash_files(files).hex()}"
    finally:
        store.close()


def _ask_version(tool: Tool, marker: str = "") -> str:
    lines = process.run([*tool.argv, "--version"], env=tool.env, timeout=60).out.splitlines()
    return next((line for line in lines if marker in line), "unknown")


def _describe_commit(folder: Path) -> str:
    argv = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--match=none"]
    ran = process.run(argv, cwd=folder, timeout=60)
    return ran.out.strip() if ran.ok else "not under git"


def _list_libraries() -> list[str]:
    needs = (need for need in metadata.requires(_DISTRIBUTION) or () if "extra ==" not in need)
    names = (re.split(r"[^\w.-]", need)[0] for need in needs)
    return [f"{name} {metadata.version(name)}" for name in names]
