"""Find LLVM installs: in `LLVM_OPENMP_INSTALL`, in the managed folder and on `PATH`."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from layers.errors import Unavailable, UsageError
from layers.toolchains import COMPLETE_MARK, Tool, list_managed_majors, managed_folder

MANAGED_VERSIONS = (19, 22)  # 19 leads because Debian's 22 can't compile for NVIDIA.
INSTALL_COMMAND = f"layers toolchain install llvm-{MANAGED_VERSIONS[0]}"


class Llvm(Struct, frozen=True):
    """One install prefix, with `bin/clang` under it."""

    prefix: Path
    major: int

    @property
    def library_folders(self) -> tuple[Path, ...]:
        """Where its libraries are.

        Debian keeps some outside the prefix, source builds under a triple, and Fedora in `lib64`.
        """
        folders = []
        for name in ("lib64", "lib"):  # Beside a `lib64`, `lib` may hold the 32-bit ones.
            if (lib := self.prefix / name).is_dir():
                folders += [lib, *sorted(lib.glob("*-linux-gnu"))]
        if self.prefix.parent != Path("/usr/lib") and self.prefix.name.startswith("llvm-"):
            folders += sorted(self.prefix.parent.glob("*-linux-gnu"))
        return tuple(folders)

    @property
    def env(self) -> dict[str, str]:
        """What its tools, and the programs that they build, need in order to run."""
        return {
            "PATH": prepend_paths("PATH", self.prefix / "bin"),
            "LD_LIBRARY_PATH": prepend_paths("LD_LIBRARY_PATH", *self.library_folders),
        }

    @property
    def clang(self) -> Tool:
        return Tool((str(self.prefix / "bin" / "clang"),), self.env)

    @property
    def flang(self) -> Tool | None:
        return self.find_tool("flang") or self.find_tool("flang-new")

    @property
    def has_runtimes(self) -> bool:
        """Whether it has libomp and also libomptarget, which conda-forge's lacks."""
        return all(map(self.find_library, ("libomp.so", "libomptarget.so")))

    def find_library(self, name: str) -> Path | None:
        return next((f / name for f in self.library_folders if (f / name).exists()), None)

    def find_tool(self, name: str) -> Tool | None:
        """One of its programs, such as `FileCheck` or `llvm-symbolizer`."""
        files = (self.prefix / folder / name for folder in ("bin", "libexec/llvm"))
        return next((Tool((str(file),), self.env) for file in files if file.exists()), None)

    def has_sanitizer(self, name: str) -> bool:
        """Whether it has the runtime of `tsan`, `asan` and the like."""
        return any(self.prefix.glob(f"lib*/clang/*/lib/*/libclang_rt.{name}*.a"))

    def list_files(self) -> list[Path]:
        """The files that decide what it does, for the cache to watch."""
        patterns = ("libomp*", "libLLVM*.so*", "libclang-cpp.so*")
        files = [p for f in self.library_folders for pattern in patterns for p in f.glob(pattern)]
        files += self.prefix.glob("bin/clang")
        files += self.prefix.glob("bin/flang*")
        files += self.prefix.glob("bin/clang-linker-wrapper")
        files += self.prefix.glob("lib*/clang/*/include/omp*.h")
        return sorted({file.resolve() for file in files if file.is_file()})


def prepend_paths(variable: str, *folders: Path) -> str:
    return os.pathsep.join(filter(None, [*map(str, folders), os.environ.get(variable)]))


def managed_prefix(major: int, root: Path | None = None) -> Path:
    return (root or managed_folder() / f"llvm-{major}") / "usr" / "lib" / f"llvm-{major}"


def read_prefix(prefix: Path) -> Llvm | None:
    """Recognise an install by its resource folder, which saves starting Clang."""
    names = [folder.name.split(".")[0] for folder in prefix.glob("lib*/clang/*")]
    majors = [int(name) for name in names if name.isdigit()]
    if majors and (prefix / "bin" / "clang").exists():
        return Llvm(prefix.resolve(), max(majors))
    return None


def read_managed(major: int) -> Llvm | None:
    """The managed install of a release, from Debian or else from conda-forge."""
    root = managed_folder() / f"llvm-{major}"
    return read_prefix(root if (root / COMPLETE_MARK).exists() else managed_prefix(major))


def find_owner(program: Path) -> Llvm | None:
    """The install that a `clang` program belongs to."""
    return read_prefix(program.resolve().parent.parent)


def list_installs() -> list[Llvm]:
    """Every install that can be found, the preferred one first."""
    return list(dict.fromkeys(filter(None, _search())))


def _search() -> Iterator[Llvm | None]:
    if chosen := os.environ.get("LLVM_OPENMP_INSTALL"):
        if not (install := read_prefix(Path(chosen))):
            raise UsageError(f"LLVM_OPENMP_INSTALL is {chosen}, which has no bin/clang")
        yield install
    yield from map(read_managed, dict.fromkeys((*MANAGED_VERSIONS, *list_managed_majors("llvm"))))
    for name in ("clang", *(f"clang-{major}" for major in range(26, 15, -1))):
        if program := shutil.which(name):
            yield find_owner(Path(program))


def find_llvm(choice: str | None = None) -> Llvm:
    """An LLVM with libomp and libomptarget: the preferred one, `llvm-N`, or an install prefix."""
    version = re.fullmatch(r"(?:llvm-|clang-)?(\d+)", choice or "")
    if choice and not version:
        if not (install := read_prefix(Path(choice))):
            raise UsageError(f"'{choice}' is neither llvm-N nor a prefix with bin/clang")
        candidates = [install]
    else:
        candidates = [i for i in list_installs() if not version or i.major == int(version[1])]
    for install in candidates:
        if install.has_runtimes:
            return install
    remedy = f"layers toolchain install llvm-{version[1]}" if version else INSTALL_COMMAND
    raise Unavailable(f"no {choice or 'LLVM'} with libomp and libomptarget was found", remedy)


def find_llvm_tool(name: str) -> Tool:
    """A program such as `FileCheck`, from the first install that has it, or else from `PATH`."""
    for install in list_installs():
        if tool := install.find_tool(name):
            return tool
    if program := shutil.which(name):
        return Tool((str(Path(program).absolute()),))
    raise Unavailable(f"LLVM's {name} was not found", INSTALL_COMMAND)
