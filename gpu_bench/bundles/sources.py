"""Hash what a benchmark's builds read, and find the directives that launch its kernels."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from gpu_bench.bundles.translation import as_program
from gpu_bench.runner.record import TargetConstruct, hash_file
from gpu_bench.spec import Bench
from layers.cases import LANGUAGE_BY_SUFFIX
from layers.cases.flags import anchor_flags
from layers.errors import UsageError
from layers.files import decode_text
from layers.programs.preprocessing import ActiveDirective, preprocess
from layers.toolchains import Tool
from layers.toolchains.llvm import Llvm

LAUNCH_CLAUSES = ("num_teams", "num_threads", "thread_limit")

_BUILD_SUFFIXES = {*LANGUAGE_BY_SUFFIX, ".h", ".hpp", ".cu", ".cuh", ".mk"}
_PRAGMA = re.compile(r"(?m)^[ \t]*#[ \t]*pragma[ \t]+omp\b(?:\\\n|.)*")


class Sources(Struct, frozen=True):
    hashes: dict[str, str]  # By name from the benchmark's folder.
    constructs: list[TargetConstruct]


def read_sources(bench: Bench, llvm: Llvm, timeout: float) -> Sources:
    spec = bench.spec
    files = [bench.folder / name for name in (*spec.sources, spec.output.patch) if name]
    tool = Tool((*llvm.clang.argv, "-fopenmp"), llvm.env)
    flags = anchor_flags((*spec.flags, *spec.native.flags), bench.folder)
    by_commands = bool(spec.native.commands or spec.candidate.commands)
    directives: list[ActiveDirective] = []
    for name in spec.sources:
        try:
            source = preprocess(as_program(bench.folder / name, flags), tool, timeout)
        except UsageError:
            if by_commands:  # Its Makefile may know flags that we don't.
                continue
            raise
        files += (Path(part.file) for part in source.segments if not part.system)
        directives += source.directives
    if by_commands:
        tree = sorted(file for file in (bench.folder / spec.root).rglob("*") if file.is_file())
        built_from = [
            f for f in tree if f.suffix in _BUILD_SUFFIXES or f.name.lower() == "makefile"
        ]
        files += built_from
        directives = directives or [found for file in built_from for found in _scan_text(file)]
    names = {os.path.relpath(file, bench.folder): file for file in files if file.is_file()}
    hashes = {name: hash_file(names[name]) for name in sorted(names)}
    return Sources(hashes, _list_constructs(directives, bench.folder))


def _scan_text(file: Path) -> Iterator[ActiveDirective]:
    """Find directives without a preprocessor.

    Inactive directives do no harm: only those at a launched kernel's line are ever used.
    """
    text = decode_text(file.read_bytes())
    for match in _PRAGMA.finditer(text):
        line = text.count("\n", 0, match.start()) + 1
        yield ActiveDirective(match[0].replace("\\\n", " "), str(file), line)


def _list_constructs(directives: Iterable[ActiveDirective], folder: Path) -> list[TargetConstruct]:
    constructs: list[TargetConstruct] = []
    is_open = False  # The last `target` has met no `parallel` yet, so one that follows may be its.
    adjoining_line = 0  # A directive here is nested with nothing between.
    for active in directives:
        leaves = active.directive.leaves
        if leaves[:1] == ("target",):
            file, text = os.path.relpath(active.file, folder), " ".join(active.text.split())
            constructs.append(TargetConstruct(file=file, line=active.line, text=text, clauses=[]))
            is_open, adjoining_line = True, active.line
        if is_open:
            constructs[-1]["clauses"] += filter(active.directive.find, LAUNCH_CLAUSES)
            is_open = "parallel" not in leaves
            if active.line == adjoining_line:
                adjoining_line += 1
                threads = active.directive.find("num_threads")
                if threads and threads.argument.isdecimal() and leaves[0] != "target":
                    constructs[-1]["nested_threads"] = int(threads.argument)
    return constructs
