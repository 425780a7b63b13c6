"""Adapters. Each turns one compiler's output into evidence, and judges nothing.

An adapter overrides the method of each layer that it lists, and raises a `CompilerFailure` when
the compiler gives no evidence. Creating one must be cheap, since a cached run does that too.
"""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Sequence, Set
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, cast

from layers import registry
from layers.cases import Case, DirectiveCase, Language, Program
from layers.config import CompilerSettings, Config, LanguageCommand
from layers.errors import CompilerFailure, Unavailable, UsageError, suggest
from layers.evidence.facts import Facts, Profile
from layers.openmp.dates import OPENMP_DATES
from layers.toolchains import Tool, find_c_compiler
from layers.toolchains.native import NativeCompiler

if TYPE_CHECKING:
    from layers.evidence.generated import GeneratedFiles
    from layers.evidence.offload import OffloadModel
    from layers.evidence.reprints import Reprint
    from layers.evidence.tree import Tree
    from layers.programs.preprocessing import Source
    from layers.workspace import Workspace

__all__ = ["OPENMP_DATES", "Compiler", "NativeCompiler", "find_program", "open_compiler"]


class _MissingMethod(Unavailable, NotImplementedError):
    """An adapter lists a layer, and lacks a method that the layer calls."""


class Compiler:
    """One compiler under test."""

    layers: ClassVar[tuple[str, ...]] = registry.LAYER_NAMES
    default_command: ClassVar[str] = ""
    profile: ClassVar[Profile] = Profile()

    def __init__(self, settings: CompilerSettings, workspace: Workspace, name: str | None = None):
        self.settings = settings
        self.workspace = workspace
        self._configured_name = name

    # What it is

    @property
    def name(self) -> str:
        """Its key in `known-failures.toml`."""
        return self._configured_name or self.release

    @property
    def release(self) -> str:
        """Its key in the shipped lists of known failures, such as `clang-19`."""
        command = self.settings.command or ()
        return ":".join([self.settings.kind, *(Path(word).name for word in command[-1:])])

    @property
    def tool(self) -> Tool:
        """Its command with the configured flags and environment. Raises `Unavailable`."""
        first, *rest = tuple(self.settings.command or (self.default_command,))
        return Tool((str(find_program(first)), *rest, *self.settings.flags), self.settings.env)

    @property
    def openmp(self) -> str:
        """The version that it claims."""
        return str(self.settings.openmp or self.default_openmp())

    def default_openmp(self) -> str:
        return "6.0"

    def takes_language(self, language: Language, layer: str, whole_program: bool) -> bool:  # noqa: FBT001
        """Whether a layer may give it such cases. Released callers pass the flag by position."""
        return language == "c"

    def list_unsupported(self) -> frozenset[str]:
        """Features (see `layers.openmp.features`) whose cases are not tried."""
        return frozenset(self.settings.unsupported)

    def find_lacking(self, features: Set[str], language: Language) -> Set[str]:
        """Those of a case's features that it lacks in the case's language."""
        return features & self.list_unsupported()

    def find_admitted_lack(self, failure: CompilerFailure) -> str | None:
        """What a refusal says, in the compiler's own words, that it has not implemented."""
        return None

    def declares_unsupported(self, feature: str) -> bool:
        """Whether declining this feature, once it meets it, is excused."""
        return feature in self.list_unsupported()

    def require(self) -> None:
        """Raise `Unavailable` unless it can run here."""
        _ = self.tool

    def require_for(self, layer: str, cases: Sequence[Case]) -> None:
        """Raise `Unavailable` if it lacks what a layer needs for these cases. No layer has run."""

    def describe_abilities(self) -> dict[str, str]:
        """What it was found to do, by topic, for `layers doctor`. May raise `Unavailable`."""
        return {}

    def describe_version(self) -> str:
        from layers import process

        ran = process.run([*self.tool.argv, "--version"], env=self.tool.env, timeout=10)
        return (ran.out.splitlines() or ["unknown"])[0] if ran.ok else "unknown"

    def list_own_files(self) -> list[Path] | None:
        """The files that decide what it does, or None if they can't be known.

        The cache adds the configured `files`, and the shared libraries of each program listed.
        """
        return None

    # How the checks read a source for it

    def preprocessor(self, language: Language) -> Tool:
        """A C compiler that sees the same macros and headers as this one. It gets `-E`."""
        cc = find_c_compiler()
        macros = ("-U_OPENMP", f"-D_OPENMP={OPENMP_DATES[self.openmp]}")
        return Tool((*cc.argv, "-fopenmp", *macros, *self.settings.preprocessor_flags))

    def read_source(self, program: Program) -> Source:
        from layers.programs.preprocessing import preprocess

        tool = self.preprocessor(program.language)
        key = ("source", tool.argv, program.path, program.flags)
        return self.workspace.once(key, lambda: preprocess(program, tool, self.workspace.timeout))

    # Evidence

    def reprint_directives(self, cases: Sequence[DirectiveCase]) -> list[Reprint | CompilerFailure]:
        """Answer for each directive, in order. One that crashes must not affect the others."""
        raise self._explain_missing("reprint_directives")

    def reprint_program(self, program: Program) -> list[Reprint]:
        """Reprint a program's active directives, in order."""
        raise self._explain_missing("reprint_program")

    def build_tree(self, program: Program) -> Tree:
        raise self._explain_missing("build_tree")

    def analyse(self, program: Program) -> Facts:
        raise self._explain_missing("analyse")

    def translate(self, program: Program) -> GeneratedFiles:
        """Lower `program.path` alone, not its other sources. Only if `native` is None."""
        raise self._explain_missing("translate")

    def model_offload(self, program: Program) -> OffloadModel:
        from layers.rex_output import read_generated_files

        flags = (*program.flags, f"-I{program.path.parent}")
        tool = self.preprocessor(program.language)
        return read_generated_files(self.translate(program), flags, tool, self.workspace.timeout)

    @property
    def native(self) -> NativeCompiler | None:
        """How it builds its first language. None for a source-to-source compiler."""
        return None

    def native_in(self, language: Language) -> NativeCompiler | None:
        """How it builds a language that it takes."""
        return self.native

    def native_for(self, program: Program) -> NativeCompiler | None:
        """`native_in` its language, with any flags that it needs, such as an OpenMP version."""
        return self.native_in(program.language)

    def _explain_missing(self, method: str) -> _MissingMethod:
        message = f"the adapter {type(self).__name__} lists this layer, but has no '{method}'"
        return _MissingMethod(message, "define that method, or take the layer out of its 'layers'")


def open_compiler(choice: str | None, config: Config, workspace: Workspace) -> Compiler:
    """Create the adapter for `KIND[:COMMAND]`, a configured name, or the default."""
    from msgspec.structs import replace

    from layers.cases.flags import anchor_flags

    choice = choice or config.compiler
    if settings := config.compilers.get(choice):
        name, folder, origin = choice, config.root, config.path
    else:
        kind, _, command = choice.partition(":")
        settings, name, folder, origin = CompilerSettings(kind, command), None, Path.cwd(), None
    adapter = _load_adapter(settings.kind, () if name else tuple(config.compilers))
    if settings.openmp and str(settings.openmp) not in OPENMP_DATES:
        raise UsageError(f"'openmp' must be one of {', '.join(OPENMP_DATES)}", origin)
    if settings.kind in registry.ADAPTERS and settings.kind != "command":
        for key in ("c", "cxx", "fortran", "offload"):
            if getattr(settings, key):
                raise UsageError(f"only a compiler of the kind 'command' takes '{key}'", origin)
    settings = replace(
        settings,
        c=_anchor_language(settings.c, folder),
        cxx=_anchor_language(settings.cxx, folder),
        fortran=_anchor_language(settings.fortran, folder),
        command=_split_command(settings.command, folder),
        flags=tuple(anchor_flags(settings.flags, folder)),
        files=tuple(str(folder / file) for file in settings.files),
        helpers=settings.helpers and str(folder / settings.helpers),
    )
    return adapter(settings, workspace, name)


def _load_adapter(kind: str, other_names: tuple[str, ...]) -> type[Compiler]:
    if kind in registry.ADAPTERS:
        return cast("type[Compiler]", registry.load_object(registry.ADAPTERS[kind]))
    from importlib.metadata import entry_points

    plugins = entry_points(group=registry.ADAPTER_ENTRY_POINTS)
    if kind not in plugins.names:
        choices = {*registry.ADAPTERS, *plugins.names, *other_names}
        raise UsageError(f"unknown compiler '{kind}'; {suggest(kind, choices)}")
    return cast("type[Compiler]", plugins[kind].load())


def find_program(name: str) -> Path:
    """Look on `PATH`, then beside our interpreter, where an unactivated `refc` is."""
    import sys

    if found := shutil.which(name) or shutil.which(name, path=str(Path(sys.executable).parent)):
        return Path(found).absolute()
    remedy = "put it on PATH, or name it with --compiler KIND:COMMAND"
    raise Unavailable(f"the compiler '{name}' was not found, or is not executable", remedy)


def _anchor_language(given: str | LanguageCommand | None, folder: Path) -> LanguageCommand | None:
    from layers.cases.flags import anchor_flags

    if given is None:
        return None
    table = LanguageCommand(given) if isinstance(given, str) else given
    flags = tuple(anchor_flags(table.flags, folder))
    return LanguageCommand(_split_command(table.command, folder), flags, table.offload)


def _split_command(command: str | tuple[str, ...] | None, folder: Path) -> tuple[str, ...] | None:
    """Split into words, and anchor those that name files: compilers run in a scratch folder."""
    if not command:
        return None
    if isinstance(command, str):
        try:
            command = (command,) if (folder / command).is_file() else tuple(shlex.split(command))
        except ValueError as error:
            raise UsageError(f"can't split the command '{command}': {error}") from None
    return tuple(
        os.path.normpath(folder / word)
        if (index or "/" in word) and (folder / word).is_file()
        else word
        for index, word in enumerate(command)
    )
