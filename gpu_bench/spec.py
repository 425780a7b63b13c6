"""Read a `bench.toml`, and refuse a bad one at its line. docs/benchmarks.md gives the format."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NoReturn

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from gpu_bench.runner.record import Device, OutputRules, Side, TimingSource, Unit
from layers.cases import LANGUAGE_BY_SUFFIX
from layers.errors import UsageError, suggest
from layers.files import line_of_key, read_text, read_toml

PLACEHOLDERS = ("cc", "compiler", "flags", "offload", "device", "arch", "llvm", "cuda")
PLACEHOLDER = re.compile(r"(?<!\$)\{([a-z]+)\}")

_NO_INPUTS = {*LANGUAGE_BY_SUFFIX, ".h", ".hpp", ".cu", ".cuh", ".o", ".md", ".pyc", ".baseline"}

Arguments = tuple[str | int, ...]
Tolerance = Annotated[float, Meta(ge=0, lt=1e300)]


class _Table(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, rename="kebab"):
    pass


class TimingTable(_Table, frozen=True):
    source: TimingSource | None = None
    pattern: str | None = None
    unit: Unit | None = None

    @property
    def best_source(self) -> TimingSource:
        return self.source or ("line" if self.pattern and self.unit != "cycles" else "gpu-total")


class OutputTable(_Table, frozen=True):
    ignore: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    rtol: Tolerance = 0.0
    atol: Tolerance = 0.0
    baseline: str | None = None
    reference: str | None = None
    flags: tuple[str, ...] = ()
    args: Arguments | None = None
    patch: str | None = None


class InputsTable(_Table, frozen=True):
    files: tuple[str, ...] | None = None
    generator: str | None = None
    args: Arguments = ()


class SmallTable(_Table, frozen=True):
    args: Arguments | None = None
    input_args: Arguments | None = None
    output_args: Arguments | None = None
    baseline: str | None = None


class SideTable(_Table, frozen=True):
    flags: tuple[str, ...] = ()
    build: str | tuple[str, ...] = ()
    executable: str | None = None
    files: tuple[str, ...] = ()

    @property
    def commands(self) -> tuple[str, ...]:
        return (self.build,) if isinstance(self.build, str) else self.build


class NativeTable(SideTable, frozen=True):
    lto: bool = True


class CandidateTable(SideTable, frozen=True):
    generated: str | None = None
    helpers: str | None = None
    device_flags: tuple[str, ...] = ()


class Spec(_Table, frozen=True):
    version: int = 1
    sources: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    args: Arguments = ()
    env: dict[str, str] = {}
    root: str = "."
    timeout: Annotated[float, Meta(gt=0, le=1e6)] | None = None
    inputs: InputsTable = field(default_factory=InputsTable)
    small: SmallTable | None = None
    timing: TimingTable = field(default_factory=TimingTable)
    output: OutputTable = field(default_factory=OutputTable)
    native: NativeTable = field(default_factory=NativeTable)
    candidate: CandidateTable = field(default_factory=CandidateTable)

    def side(self, side: Side) -> SideTable:
        return self.native if side == "native" else self.candidate

    @property
    def rules(self) -> OutputRules:
        output = self.output
        return OutputRules(
            ignore=list(output.ignore), files=list(output.files), rtol=output.rtol, atol=output.atol
        )

    @property
    def has_validation_build(self) -> bool:
        return bool(self.output.flags or self.output.patch or self.output.args is not None)


class Bench(Struct, frozen=True):
    """A benchmark at the size for one device."""

    name: str
    path: Path  # Its `bench.toml`.
    spec: Spec
    inputs: tuple[str, ...]  # The input files that lie on disk, relative to its folder.

    @property
    def folder(self) -> Path:
        return self.path.parent


def as_words(arguments: Arguments) -> list[str]:
    return [str(argument) for argument in arguments]


def read_bench(path: Path, name: str, device: Device, *, bless: bool = False) -> Bench:
    spec = read_toml(path, Spec)
    checker = _Checker(path, spec)
    checker.check_timing()
    checker.check_output()
    checker.check_builds()
    table = "output"
    if device == "host" and spec.small:
        spec, table = _shrink(spec, spec.small), "small"
    if (baseline := spec.output.baseline) and not bless and not (path.parent / baseline).is_file():
        checker.refuse(f"{table}.baseline", f"'{baseline}' doesn't exist; --bless writes it")
    return Bench(name, path, spec, tuple(sorted(set(checker.list_inputs(spec)))))


def _shrink(spec: Spec, small: SmallTable) -> Spec:
    def choose(own: Arguments | None, usual: Arguments) -> Arguments:
        return usual if own is None else own

    return replace(
        spec,
        args=choose(small.args, spec.args),
        inputs=replace(spec.inputs, args=choose(small.input_args, spec.inputs.args)),
        output=replace(spec.output, args=small.output_args, baseline=small.baseline),
    )


class _Checker:
    def __init__(self, path: Path, spec: Spec):
        self._path = path
        self._folder = path.parent
        self._spec = spec

    def refuse(self, key: str, message: str) -> NoReturn:
        """Blame `TABLE.KEY` or a top-level key, since several tables share key names."""
        table, _, name = key.rpartition(".")
        inside = not table
        for number, line in enumerate(read_text(self._path).split("\n"), 1):
            if header := re.match(r"\s*\[([\w-]+)\]", line):
                inside = header[1] == table
            elif inside and re.match(rf"\s*{re.escape(name)}\s*=", line):
                raise UsageError(message, self._path, number)
        line_number = line_of_key(self._path, table or name)
        raise UsageError(message, self._path, line_number)

    def check_timing(self) -> None:
        timing = self._spec.timing
        if (
            timing.pattern is not None
            and self._compile("timing.pattern", timing.pattern).groups != 1
        ):
            message = "the pattern needs exactly one group, around the number; use (?:…) for others"
            self.refuse("timing.pattern", message)
        if timing.best_source == "line" and not (timing.pattern and timing.unit):
            key = "source" if timing.source else "pattern"
            self.refuse(f"timing.{key}", "a time read from a line needs a 'pattern' and a 'unit'")

    def check_output(self) -> None:
        output = self._spec.output
        for rule in output.ignore:
            if self._compile("output.ignore", rule).search("") and re.search(rule, "any line 1"):
                self.refuse("output.ignore", f"'{rule}' matches every line, so nothing is compared")
        for name in output.files:
            if Path(name).is_absolute() or name in ("", "stdout", "stderr"):
                self.refuse("output.files", f"'{name}' must name a file from the working folder")
        self._require("output.reference", output.reference)
        self._require("output.patch", output.patch)
        self._require("inputs.generator", self._spec.inputs.generator)
        if self._spec.inputs.args and not self._spec.inputs.generator:
            self.refuse("inputs.args", "these are a generator's arguments, and there is none")

    def check_builds(self) -> None:
        spec = self._spec
        for source in spec.sources:
            self._require("sources", source)
            if LANGUAGE_BY_SUFFIX.get(Path(source).suffix) not in ("c", "c++"):
                self.refuse("sources", f"'{source}' is no C or C++ source")
        if not spec.sources and not spec.native.commands:
            self.refuse("sources", "give 'sources', or a 'build' command under [native]")
        if not self._folder.resolve().is_relative_to((self._folder / spec.root).resolve()):
            self.refuse("root", "the root must be this folder or one above it")
        self._check_side("native")
        self._check_side("candidate")
        for key in ("generated", "helpers"):
            if (name := getattr(spec.candidate, key)) and not (self._folder / name).is_dir():
                self.refuse(f"candidate.{key}", f"the folder '{name}' doesn't exist")
        if spec.candidate.generated and (spec.candidate.commands or not spec.sources):
            self.refuse("candidate.generated", "generated files need 'sources', and no 'build'")

    def list_inputs(self, spec: Spec) -> Iterator[str]:
        """The listed files, or else the folder's data files, and any that an argument names."""
        for word in as_words((*spec.args, *(spec.output.args or ()))):
            is_file = not Path(word).is_absolute() and os.path.isfile(self._folder / word)  # noqa: PTH113 (it takes any name)
            if is_file and word not in spec.output.files:
                yield os.path.normpath(word)
        if spec.inputs.files is None:
            yield from self._list_data_files()
        for pattern in spec.inputs.files or ():
            found = [] if not pattern or Path(pattern).is_absolute() else self._folder.glob(pattern)
            files = [file for match in found for file in _list_files(match)]
            if not files:
                self.refuse("inputs.files", f"no file under this folder matches '{pattern}'")
            yield from (os.path.relpath(file, self._folder) for file in files)

    def _list_data_files(self) -> Iterator[str]:
        spec, output = self._spec, self._spec.output
        own = [self._path.name, "Makefile", spec.inputs.generator, output.reference, output.patch]
        own += [output.baseline, spec.small.baseline if spec.small else None, *output.files]
        own += [spec.candidate.generated, spec.candidate.helpers]
        for table in (spec.native, spec.candidate):
            own += [table.executable, *(Path(name).as_posix() for name in table.files)]
        excluded = {Path(os.path.normpath(name)) for name in own if name}
        for file in _list_files(self._folder):
            name = file.relative_to(self._folder)
            if name.suffix not in _NO_INPUTS and excluded.isdisjoint((name, *name.parents[:-1])):
                yield str(name)

    def _check_side(self, side: Side) -> None:
        table = self._spec.side(side)
        if bool(table.commands) != bool(table.executable):
            key = "build" if table.commands else "executable"
            self.refuse(f"{side}.{key}", "'build' and 'executable' go together")
        if table.executable and Path(table.executable).is_absolute():
            self.refuse(f"{side}.executable", "name the executable from this folder")
        if table.files and not table.commands:
            self.refuse(f"{side}.files", "these are files that 'build' makes, and there is none")
        for command in table.commands:
            try:
                if not shlex.split(command):
                    raise ValueError("it is empty")
            except ValueError as error:
                self.refuse(f"{side}.build", f"can't split the command '{command}': {error}")
            for word in PLACEHOLDER.findall(command):
                if word not in PLACEHOLDERS:
                    hint = suggest(word, PLACEHOLDERS)
                    self.refuse(f"{side}.build", f"unknown placeholder '{{{word}}}'; {hint}")

    def _require(self, key: str, name: str | None) -> None:
        if name is not None and not (self._folder / name).is_file():
            self.refuse(key, f"the file '{name}' doesn't exist")

    def _compile(self, key: str, pattern: str) -> re.Pattern[str]:
        try:
            return re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            self.refuse(key, f"'{pattern}' is no valid regular expression: {error}")


def _list_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if path.is_file() else []
    return [
        file
        for file in path.rglob("*")
        if file.is_file() and not any(p.startswith(".") for p in file.relative_to(path).parts)
    ]
