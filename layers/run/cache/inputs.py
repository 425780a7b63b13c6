"""All that a verdict depends on, apart from headers, which `headers` finds while a case runs."""

from __future__ import annotations

import functools
import glob
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from layers import process
from layers.cases import SIDECAR_LAYERS, Case, Program
from layers.compilers import Compiler
from layers.errors import UsageError
from layers.layer import Layer
from layers.toolchains import Tool, find_c_compiler

# Any other variable might steer a compiler, so it is part of the key.
_IRRELEVANT_VARIABLE = re.compile(
    r"_|OLDPWD|PWD|SHLVL|COLUMNS|LINES|NO_COLOR|DISPLAY|WINDOWID|MAKE(FLAGS|LEVEL)|MFLAGS|PS[0-4]"
    r"|(TERM|COLORTERM|SSH_|TMUX|XDG_SESSION|DBUS_|MAKE_TERM|PYTEST_|VSCODE_|GITHUB_|RUNNER_).*"
)


def describe_settings(compiler: Compiler) -> object:
    variables = {
        k: ascii(v) for k, v in os.environ.items() if not _IRRELEVANT_VARIABLE.fullmatch(k)
    }
    timeout = compiler.workspace.timeout
    return compiler.settings, timeout, variables, sys.version, _list_distributions()


def list_case_files(case: Case) -> list[str]:
    """A directive has none: its struct holds all of it."""
    if not isinstance(case, Program):
        return []
    folder, name = os.path.split(case.path)
    stem = f"{folder}/{name.rpartition('.')[0]}"
    files = [str(case.path), *map(str, case.sources), str(case.reference_output)]
    files += (stem + suffix for suffix in SIDECAR_LAYERS)
    for annotation in case.annotations:
        if annotation.key in ("args", "inputs"):
            for word in case.split_words(annotation.key):
                files += _expand(os.path.normpath(annotation.file.parent / word), required=False)
    return [*files, *_list_named_files(case.flags)]


def list_compiler_files(compiler: Compiler) -> list[str] | None:
    """None if they can't be known. The C compiler counts too: it preprocesses for the checks."""
    settings = compiler.settings
    own = compiler.list_own_files()
    if own is None and not settings.files:
        return None
    files = [str(path) for path in own or ()]
    for pattern in settings.files:
        files += _expand(pattern, required=True)
    if settings.helpers:
        files += _walk(settings.helpers)
    env = settings.env
    if settings.command or own is None:
        tool = compiler.tool
        files += _list_named_files(tool.argv)
        env = tool.env
    files += _list_named_files(settings.flags)
    for base in type(compiler).__mro__:
        files += filter(None, [getattr(sys.modules[base.__module__], "__file__", None)])
    files += _list_libraries([file for file in files if _is_program(file)], env)
    return list(dict.fromkeys([*files, *_list_c_compiler(find_c_compiler())]))


def list_code_files(layer: Layer) -> list[str]:
    engine = str(Path(__file__).parents[2])
    return [*_list_package(engine), *_list_package(str(layer.shipped_cases.parent))]


@functools.cache
def _list_package(folder: str) -> list[str]:
    data = () if folder.endswith("/layers") else ("cases",)
    return [file for file in _walk(folder, data) if not file.endswith("known-failures.toml")]


def _walk(top: str, skipped: tuple[str, ...] = ()) -> Iterator[str]:
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(set(folders) - {"__pycache__", ".git", *skipped})
        yield from (f"{folder}/{name}" for name in sorted(names))


def _expand(pattern: str, required: bool) -> list[str]:
    """A file, a glob, or a folder, which stands for all under it."""
    paths = [pattern] if Path(pattern).exists() else sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
    if required and not paths:
        raise UsageError(f"the compiler's `files` names '{pattern}', which doesn't exist")
    return [file for path in paths for file in (_walk(path) if Path(path).is_dir() else [path])]


def _list_named_files(words: Iterable[str]) -> Iterator[str]:
    """Find files in arguments, such as `-fplugin=/x.so`, `@/x.rsp`, `/x.a` and `-L/dir`."""
    for word in words:
        if word.startswith("-L"):
            yield from sorted(map(str, Path(word[2:]).glob("lib*")))
        elif not word.startswith(("-I", "-D")) and "/" in word:
            yield word[word.index("/") :]


def _is_program(file: str) -> bool:
    if not os.access(file, os.X_OK) or re.search(r"\.so\b", Path(file).name):
        return False
    with suppress(OSError), Path(file).open("rb") as stream:
        return stream.read(4) == b"\x7fELF"
    return False


def _list_libraries(programs: list[str], env: dict[str, str]) -> list[str]:
    """Ask the loader each time: a library can change, or be shadowed, behind the same driver."""
    if not programs:
        return []
    listing = process.run(["ldd", *dict.fromkeys(programs)], env=env, cwd=Path("/"), timeout=60)
    return re.findall(r"(?m)^\s+(?:.* => )?(/.*) \(0x", listing.out)


def _list_c_compiler(cc: Tool) -> list[str]:
    proper = process.run([*cc.argv, "-print-prog-name=cc1"], cwd=Path("/"), timeout=60).out.strip()
    return [cc.argv[0], *([proper] if proper.startswith("/") else [])]


@functools.cache
def _list_distributions() -> list[str]:
    """The installed libraries' versions, from their folder names, which is quick."""
    folders = [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    return sorted(info.name for folder in folders for info in folder.glob("*.dist-info"))
