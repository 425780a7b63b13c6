"""Read `layers.toml`, or `[tool.layers]` in `pyproject.toml`. Paths are relative to that file."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from layers.errors import UsageError
from layers.files import convert_table, parse_toml, read_text, read_toml

CONFIG_FILE = "layers.toml"
KNOWN_FAILURES_FILE = "known-failures.toml"
KNOWN_PASSES_FILE = "known-passes.toml"
KNOWN_FILES = (KNOWN_FAILURES_FILE, KNOWN_PASSES_FILE)

_MISNAMED_CONFIGS = ("Layers.toml", "LAYERS.TOML", "layers.TOML", "layers.toml.txt")

Version = Annotated[str, Meta(pattern=r"^\d\.\d$")] | float


class LanguageCommand(Struct, frozen=True, forbid_unknown_fields=True):
    """How a compiler of the kind `command` compiles one language."""

    command: str | tuple[str, ...] | None = None
    flags: tuple[str, ...] = ()
    offload: tuple[str, ...] = ()


class CompilerSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """A `[compilers.NAME]` table, or what `--compiler KIND:COMMAND` says."""

    kind: str
    command: str | tuple[str, ...] | None = None
    flags: tuple[str, ...] = ()
    env: dict[str, str] = {}
    openmp: Version | None = None
    unsupported: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    helpers: str | None = None
    # For the kind `command`. A string is the command, with its flags.
    c: str | LanguageCommand | None = None
    cxx: str | LanguageCommand | None = None
    fortran: str | LanguageCommand | None = None
    offload: tuple[str, ...] = ()

    @property
    def preprocessor_flags(self) -> list[str]:
        """The flags that give another compiler the same macros and include folders."""
        paired = ("-isystem", "-iquote", "-include")
        return [
            flag
            for previous, flag in zip(("", *self.flags), self.flags, strict=False)
            if flag.startswith(("-D", "-U", "-I", *paired)) or previous in paired
        ]


class Suite(Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """A `[[suite]]` table. A file belongs to the first suite that includes it."""

    include: tuple[str, ...] = ("**",)
    exclude: tuple[str, ...] = ()
    name: str | None = None
    flags: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    args: tuple[str, ...] = ()
    compare: Literal["exact", "sorted", "numeric"] | None = None
    rtol: Annotated[float, Meta(ge=0)] | None = None
    atol: Annotated[float, Meta(ge=0)] | None = None
    openmp: Version | None = None
    up_to: str | None = None
    error: str | None = None  # Its programs must be refused, with a message that matches this.
    env: dict[str, str | int] = {}
    exit: Annotated[int, Meta(ge=0, le=255)] | Literal["failure"] | None = None
    threads: tuple[int, ...] = ()

    def list_bases(self, root: Path) -> list[Path]:
        """The files or folders under which the `include` globs can match."""
        fixed = (re.sub(r"[^/]*[*?\[].*", "", pattern) for pattern in self.include)
        return [Path(os.path.normpath(root / part)) for part in dict.fromkeys(fixed)]

    def is_shadowed(self, config: Config) -> bool:
        """Whether an earlier suite has the same globs, and so takes all its files."""
        earlier = config.suites[: config.suites.index(self)]
        return any(suite.include == self.include for suite in earlier)


class _Settings(Struct, frozen=True, forbid_unknown_fields=True):
    version: int = 1
    compiler: str = "refc"
    timeout: Annotated[float, Meta(gt=0)] = 60.0
    compilers: dict[str, CompilerSettings] = {}
    suites: tuple[Suite, ...] = field(name="suite", default=())


class Config(Struct, frozen=True):
    root: Path  # Case ids and `known-failures.toml` are relative to it.
    path: Path | None = None
    compiler: str = "refc"
    timeout: float = 60.0
    compilers: dict[str, CompilerSettings] = {}
    suites: tuple[Suite, ...] = ()

    def find_suite(self, file: Path) -> Suite | None:
        for suite in self.suites:
            if self._matches(file, suite.include) and not self._matches(file, suite.exclude):
                return suite
        return None

    def excludes(self, file: Path) -> bool:
        excluded = any(self._matches(file, suite.exclude) for suite in self.suites)
        return excluded and not self.find_suite(file)

    def _matches(self, file: Path, patterns: tuple[str, ...]) -> bool:
        return any(_compile_glob(self.root, pattern)(str(file)) for pattern in patterns)


def load_config(explicit: Path | None = None, near: Sequence[Path] = ()) -> Config:
    """Use the named file, or the nearest one above the working folder, or else above `near`."""
    if explicit:
        return _read_config(explicit.absolute())
    here = Path.cwd()
    for start in (here, *(Path(os.path.normpath(here / path)) for path in near)):
        for folder in (start, *start.parents):
            if (folder / CONFIG_FILE).is_file():
                return _read_config(folder / CONFIG_FILE)
            for misnamed in filter(Path.is_file, map(folder.joinpath, _MISNAMED_CONFIGS)):
                message = f"nothing reads a file of this name; call it {CONFIG_FILE}"
                raise UsageError(message, misnamed)
            project = folder / "pyproject.toml"
            if project.is_file() and re.search(r"(?m)^\s*\[+tool\.layers\b", read_text(project)):
                return _read_config(project)
    owners = (f for f in (here, *here.parents) if any((f / name).is_file() for name in KNOWN_FILES))
    return Config(next(owners, here))


def _read_config(path: Path) -> Config:
    if path.name == "pyproject.toml":
        found = convert_table(parse_toml(path).get("tool", {}).get("layers", {}), _Settings, path)
    else:
        found = read_toml(path, _Settings)
    return Config(path.parent, path, found.compiler, found.timeout, found.compilers, found.suites)


@functools.cache
def _compile_glob(root: Path, pattern: str) -> Callable[[str], bool]:
    """`*` stays inside a folder, `**` crosses folders, and a folder stands for all under it."""
    from wcmatch import glob

    # Inside a name, as in `**.c`, the library would take `**` for `*`.
    pattern = re.sub(r"\*\*(?=[^/*])", "**/*", pattern)
    whole = os.path.normpath(Path(glob.escape(str(root)), pattern))
    return glob.compile([whole, f"{whole}/**"], flags=glob.GLOBSTAR | glob.DOTGLOB).match
