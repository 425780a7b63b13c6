"""Find cases in files and folders, and give each an id that doesn't depend on how it was named."""

from __future__ import annotations

import functools
import os
import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from layers import registry
from layers.cases import LANGUAGE_BY_SUFFIX, SIDECAR_LAYERS, Annotation, Benchmark, Case, Program
from layers.cases.annotations import ENGINE_KEYS, read_annotations
from layers.cases.conditions import fit_to_family
from layers.cases.directive_lists import read_directive_list
from layers.cases.flags import anchor_flags
from layers.cases.folders import (
    BENCHMARK_FILE,
    find_testsuite,
    mentions_openmp,
    refuse_misnamed_sidecars,
    refuse_undecodable,
    walk_folder,
)
from layers.cases.scripts import Script
from layers.config import Config, Suite
from layers.errors import UsageError, suggest
from layers.files import line_of_key, read_text

EXPORTED = "Exported by layers reduce."


class CaseFinder:
    def __init__(self, config: Config, flags: Sequence[str] = ()):
        self._config = config
        self._flags = tuple(flags)
        layers = registry.LAYER_NAMES
        self._key_owners = {k: name for name in layers for k in registry.list_annotation_keys(name)}
        self._keys = ENGINE_KEYS | self._key_owners.keys()
        self._shipped = {f"{registry.find_shipped_cases(name)}{os.sep}": name for name in layers}

    def find(self, paths: Iterable[Path]) -> list[Case]:
        """Find the cases under `paths`, each once. Each path must give at least one."""
        cases: dict[str, Case] = {}
        barren: list[Path] = []
        for given in paths:
            path = Path(os.path.abspath(given))  # noqa: PTH100 (`resolve` would follow links)
            if path.is_dir():
                found = [case for file in self._walk(path) for case in self._read_listed(file)]
                if not found:
                    barren.append(given)
                for suite in self._config.suites:
                    bases = suite.list_bases(self._config.root)
                    if all(base.is_relative_to(path) for base in bases):
                        self._refuse_idle_globs(suite, self._list_files(suite))
            elif not path.exists():
                raise UsageError("no such file or folder", given)
            elif not (found := self._read(path)):
                kinds = f"a program, a .txt file with directives, or a {BENCHMARK_FILE}"
                raise UsageError(f"this is no case: give {kinds}", given)
            cases.update((case.id, case) for case in found)
        if barren and cases:  # With no case at all, the run itself says so.
            raise UsageError("this folder has no case", barren[0])
        return list(cases.values())

    def find_suites(self) -> list[Case]:
        cases: dict[str, Case] = {}
        for suite in self._config.suites:
            listed = self._list_files(suite)
            files = (file for file in listed if self._config.find_suite(file) is suite)
            found = [case for file in files for case in self._read_listed(file)]
            if not found and not suite.is_shadowed(self._config):
                raise UsageError(f"the suite {list(suite.include)} has no case", self._config.path)
            self._refuse_idle_globs(suite, listed)
            cases.update((case.id, case) for case in found)
        return list(cases.values())

    def _list_files(self, suite: Suite) -> list[Path]:
        return [
            file
            for base in suite.list_bases(self._config.root)
            for file in (self._walk(base) if base.is_dir() else [base])
            if os.path.lexists(file)
        ]

    def _refuse_idle_globs(self, suite: Suite, files: Sequence[Path]) -> None:
        """Refuse an `include` that matches no case, which is likely to be a slip of the pen."""
        candidates = dict.fromkeys(
            file
            for file in files
            if file.name.endswith((*LANGUAGE_BY_SUFFIX, BENCHMARK_FILE))
            or (file.suffix.lower() == ".txt" and mentions_openmp(file))
        )
        for pattern in suite.include:
            alone = replace(self._config, suites=(Suite(include=(pattern,)),))
            if self._config.root / pattern not in candidates and not any(
                map(alone.find_suite, candidates)
            ):
                message = f"'{pattern}' in a suite's 'include' matches no case"
                raise UsageError(message, self._config.path)

    def _walk(self, top: Path) -> Iterator[Path]:
        return walk_folder(top, self._config.excludes)

    def _read_listed(self, path: Path) -> list[Case]:
        """Read a file that was merely found: a corpus may hold large or binary `.txt` data."""
        if path.suffix.lower() == ".txt" and not mentions_openmp(path):
            return []
        return self._read(path)

    def _read(self, path: Path) -> list[Case]:
        if path.name == BENCHMARK_FILE:
            return [Benchmark(self._name(path.parent), path)]
        if path.suffix.lower() == ".txt":
            return list(read_directive_list(path, self._name(path)))
        if path.suffix not in LANGUAGE_BY_SUFFIX:
            return []
        text = read_text(path)
        refuse_misnamed_sidecars(path, self._config.excludes)
        program = self._read_program(path, text)
        return list(_apply_scripts(program, _read_scripts(text, program)))

    def _read_program(self, path: Path, text: str) -> Program:
        language = LANGUAGE_BY_SUFFIX[path.suffix]
        own = read_annotations(text, path, language, self._keys)
        suite = self._config.find_suite(path)
        inherited = _annotate(suite, self._config.path) if suite and self._config.path else []
        flags: list[str] = []
        sources: list[Path] = []
        up_to = None
        for annotation in (*inherited, *own):
            folder = annotation.file.parent
            if annotation.key == "flags":
                flags += anchor_flags(shlex.split(annotation.value), folder)
            elif annotation.key == "sources":
                sources += (file for file in _find_sources(annotation) if file != path)
            elif annotation.key == "up-to":
                up_to = annotation.value
                if up_to not in registry.LAYER_NAMES:
                    message = f"unknown layer '{up_to}'; {suggest(up_to, registry.LAYER_NAMES)}"
                    raise UsageError(message, annotation.file, annotation.line)
        self._refuse_unreachable(path, own)
        return Program(
            self._name(path),
            path,
            language,
            (*flags, *self._flags),
            tuple(dict.fromkeys(sources)),
            (*inherited, *own),
            up_to,
        )

    def _refuse_unreachable(self, path: Path, annotations: Sequence[Annotation]) -> None:
        limits = {a.value for a in annotations if a.key == "up-to"}
        limits |= {"semantic" for a in annotations if a.key == "error"}
        reached = min(map(registry.list_up_to, limits), key=len, default=registry.LAYER_NAMES)
        for annotation in annotations:
            if (owner := self._key_owners.get(annotation.key)) and owner not in reached:
                message = f"'{annotation.key}' is never evaluated: the case stops below {owner}"
                raise UsageError(message, annotation.file, annotation.line)
        for suffix, layer in SIDECAR_LAYERS.items():
            if layer not in reached and path.with_suffix(suffix).exists():
                message = f"this is never evaluated: {path.name} stops below {layer}"
                raise UsageError(message, path.with_suffix(suffix))

    def _name(self, path: Path) -> str:
        refuse_undecodable(path)
        text = str(path)
        for prefix, layer in self._shipped.items():
            if text.startswith(prefix):
                return f"{layer}:{text.removeprefix(prefix)}"
        return os.path.relpath(path, self._config.root)


def _read_scripts(text: str, program: Program) -> list[Script]:
    """Read a program's lit or DejaGnu lines. Their readers are loaded only if it may have any."""
    if EXPORTED in text:  # Those lines only repeat what the case says in our own way.
        return []
    scripts = []
    if "RUN:" in text or "expected-error" in text:
        from layers.cases.lit import read_lit

        scripts = read_lit(text, program.path)
    if not scripts and ("dg-" in text or find_testsuite(program.path.parent)):
        from layers.cases.dejagnu import read_dejagnu

        scripts = read_dejagnu(text, program.path, program.language)
    return scripts


def _apply_scripts(program: Program, scripts: Sequence[Script]) -> list[Program]:
    """Make a case of each way in which a test is built. The first keeps the file's id."""
    cases: dict[str, Program] = {}
    for script in scripts:
        name = f"{program.id}::{script.label or 'plain'}" if cases else program.id
        if name in cases:
            name += f" ({len(cases) + 1})"
        case = replace(
            program,
            id=name,
            language=script.language or program.language,
            flags=(*script.flags, *program.flags),
            sources=tuple(dict.fromkeys((*program.sources, *script.sources))),
            up_to=program.up_to or ("semantic" if script.goal == "analyse" else None),
            script=script,
        )
        cases[name] = fit_to_family(case, family="")
    return list(cases.values()) or [program]


_line_of_key = functools.cache(line_of_key)


def _annotate(suite: Suite, file: Path) -> list[Annotation]:
    """Give a suite's settings as the annotations that they stand for."""
    values = {key: shlex.join(getattr(suite, key)) for key in ("flags", "sources", "args")}
    values["env"] = shlex.join(f"{name}={value}" for name, value in suite.env.items())
    values["threads"] = " ".join(map(str, suite.threads))
    for key in ("compare", "rtol", "atol", "openmp", "up_to", "error", "exit"):
        if (value := getattr(suite, key)) is not None:
            values[key.replace("_", "-")] = str(value)
    return [Annotation(k, v, file, _line_of_key(file, k)) for k, v in values.items() if v]


def _find_sources(annotation: Annotation) -> Iterator[Path]:
    for name in shlex.split(annotation.value):
        path = Path(os.path.normpath(annotation.file.parent / name))
        if not path.is_file():
            raise UsageError(f"the source '{name}' doesn't exist", annotation.file, annotation.line)
        yield path
