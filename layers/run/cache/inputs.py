"""All that a verdict depends on, apart from headers, which `headers` finds while a case runs."""

from __future__ import annotations

import functools
import glob
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from layers import process
from layers.cases import SIDECAR_LAYERS, Case, Program
from layers.compilers import Compiler
from layers.config import KNOWN_FILES
from layers.errors import UsageError
from layers.layer import Layer
from layers.toolchains import find_c_compiler

# Any other variable might steer a compiler, so it is part of the key.
_IRRELEVANT_VARIABLE = re.compile(
    r"_|OLDPWD|PWD|SHLVL|COLUMNS|LINES|NO_COLOR|DISPLAY|WINDOWID|MAKE(FLAGS|LEVEL)|MFLAGS|PS[0-4]"
    r"|(TERM|COLORTERM|SSH_|TMUX|XDG_SESSION|DBUS_|MAKE_TERM|PYTEST_|VSCODE_|GITHUB_|RUNNER_).*"
    r"|ACTIONS_.*|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|CTEST_.*|DART_TEST_FROM_DART"
)
_RUNTIME = re.compile(r"lib(?:[gi]?omp(?!arser)|archer|LLVMOffload|\w+san\b).*\.so")


def describe_settings(compiler: Compiler) -> object:
    variables = {
        k: ascii(v) for k, v in os.environ.items() if not _IRRELEVANT_VARIABLE.fullmatch(k)
    }
    timeout = compiler.workspace.timeout
    return compiler.settings, timeout, variables, sys.version, _list_distributions()


def list_case_files(case: Case) -> list[str]:
    """List a program's files, present or not. A directive has none: its struct holds all of it."""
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
    """List the compiler's files, or return None if they can't be known.

    The C compiler counts too, since it preprocesses for the checks.
    """
    settings = compiler.settings
    own = compiler.list_own_files()
    if own is None and not settings.files:
        return None
    files = [str(path) for path in own or ()]
    for pattern in settings.files:
        files += _expand(pattern, required=True)
    if settings.helpers:
        files += walk_files(settings.helpers)
    env = settings.env
    if settings.command or own is None:
        tool = compiler.tool
        files += _list_named_files(tool.argv)
        env = tool.env
    files += _list_named_files(settings.flags)
    files += _list_libraries([file for file in files if _is_program(file)], env)
    return list(dict.fromkeys([*files, *list_supporting_files(type(compiler))]))


def list_supporting_files(adapter: type[Compiler]) -> list[str]:
    """The adapter's code and the C compiler, which stay the same when the compiler is rebuilt."""
    modules = (sys.modules[base.__module__] for base in adapter.__mro__)
    code = (getattr(module, "__file__", None) for module in modules)
    return [*filter(None, code), *_list_c_compiler(find_c_compiler().argv)]


def is_runtime(file: str) -> bool:
    """Whether one of a compiler's files is a library that programs load, perhaps by `dlopen`."""
    return bool(_RUNTIME.match(file.rpartition("/")[2]))


def list_runtime_files(program: str, env: Mapping[str, str | None], root: Path) -> list[str]:
    """The libraries that a built program loads, and the places where others would shadow them."""
    env = {**env, "LD_PRELOAD": None}
    loaded = [Path(file) for file in _list_libraries([program], env)]
    search = (env.get("LD_LIBRARY_PATH") or os.environ.get("LD_LIBRARY_PATH", "")).split(":")
    files = [*loaded, *(Path(folder, file.name) for folder in search for file in loaded if folder)]
    for folder in {file.parent for file in loaded if is_runtime(str(file))}:
        files += (file for file in sorted(folder.glob("lib*.so*")) if is_runtime(str(file)))
    return [*(str(file) for file in files if not file.is_relative_to(root)), "/etc/ld.so.cache"]


def list_code_files(layer: Layer) -> list[str]:
    engine = str(Path(__file__).parents[2])
    return [*_list_package(engine), *_list_package(str(layer.shipped_cases.parent))]


@functools.cache
def _list_package(folder: str) -> list[str]:
    data = () if folder.endswith("/layers") else ("cases",)
    return [file for file in walk_files(folder, data) if not file.endswith(KNOWN_FILES)]


def walk_files(top: str, skipped: tuple[str, ...] = ()) -> Iterator[str]:
    """List a folder's files, through links too, since build trees have them.

    Each folder is entered once. A further link to it is listed with its target, which may change.
    """
    entered = {os.path.realpath(top)}
    for folder, folders, names in os.walk(top, followlinks=True):
        fresh = []
        for name in sorted(set(folders) - {"__pycache__", ".git", *skipped}):
            if (real := os.path.realpath(f"{folder}/{name}")) not in entered:
                entered.add(real)
                fresh.append(name)
            else:
                yield f"{folder}/{name} -> {real}"
        folders[:] = fresh
        yield from (f"{folder}/{name}" for name in sorted(names))


def _expand(pattern: str, *, required: bool) -> list[str]:
    """List the files that a name, a glob or a folder stands for."""
    paths = [pattern] if Path(pattern).exists() else sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
    if required and not paths:
        raise UsageError(f"the compiler's `files` names '{pattern}', which doesn't exist")
    return [
        file for path in paths for file in (walk_files(path) if Path(path).is_dir() else [path])
    ]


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


def _list_libraries(programs: list[str], env: Mapping[str, str | None]) -> list[str]:
    """Ask the loader for the programs' libraries, which can change behind the same driver."""
    if not programs:
        return []
    listing = process.run(["ldd", *dict.fromkeys(programs)], env=env, cwd=Path("/"), timeout=60)
    return re.findall(r"(?m)^\s+(?:.* => )?(/.*) \(0x", listing.out)


@functools.cache
def _list_c_compiler(cc: tuple[str, ...]) -> list[str]:
    proper = process.run([*cc, "-print-prog-name=cc1"], cwd=Path("/"), timeout=60).out.strip()
    return [cc[0], *([proper] if proper.startswith("/") else [])]


@functools.cache
def _list_distributions() -> list[str]:
    """The installed libraries' versions, from their folder names, which is quick."""
    folders = [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    return sorted(info.name for folder in folders for info in folder.glob("*.dist-info"))
