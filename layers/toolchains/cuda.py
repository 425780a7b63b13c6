"""Find the CUDA tools, and install them from conda-forge without root.

The managed version is CUDA 12, because libomptarget 19 rejects the images that CUDA 13 writes.
"""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from layers.errors import Unavailable, UsageError
from layers.toolchains import COMPLETE_MARK, Tool, managed_folder

MANAGED_NAME = "cuda-12"
INSTALL_COMMAND = f"layers toolchain install {MANAGED_NAME}"

_VERSION = "12.6"
_PACKAGES = ("cuda-nvcc-tools", "cuda-nvvm-tools", "cuda-nvcc-impl", "cuda-cupti-dev")
_REMEDY = "install the CUDA 12 toolkit and set CUDA_HOME to its folder"


class Cuda(Struct, frozen=True):
    """One toolkit, with `bin`, `nvvm` and `include` under its prefix."""

    prefix: Path
    version: str  # Such as `12.6`.

    @property
    def major(self) -> int:
        return int(self.version.partition(".")[0])

    @property
    def nvcc(self) -> Tool:
        return Tool((str(self.prefix / "bin" / "nvcc"),))

    def find_cupti(self) -> tuple[Path, Path]:
        """The include folder and the library of the profiling interface."""
        for root in (self.prefix, self.prefix / "extras" / "CUPTI"):
            library = root / "lib64" / "libcupti.so"
            if (root / "include" / "cupti.h").exists() and library.exists():
                return root / "include", library
        raise Unavailable(f"the CUDA toolkit in {self.prefix} lacks CUPTI", INSTALL_COMMAND)


def read_prefix(prefix: Path) -> Cuda | None:
    """Recognise a toolkit by its header, which saves starting nvcc."""
    header = prefix / "include" / "cuda.h"
    if not (header.is_file() and (prefix / "bin" / "nvcc").exists()):
        return None
    found = re.search(rb"#define\s+CUDA_VERSION\s+(\d+)", header.read_bytes())
    if not found:
        return None
    number = int(found[1])
    return Cuda(prefix.resolve(), f"{number // 1000}.{number % 1000 // 10}")


def list_installs() -> list[Cuda]:
    """Every toolkit that can be found, the preferred one first."""
    return list(dict.fromkeys(filter(None, _search())))


def _search() -> Iterator[Cuda | None]:
    if chosen := os.environ.get("LAYERS_CUDA"):
        if not (install := read_prefix(Path(chosen))):
            raise UsageError(f"LAYERS_CUDA is {chosen}, which lacks bin/nvcc or include/cuda.h")
        yield install
    yield _read_managed()
    for variable in ("CUDA_HOME", "CUDA_PATH"):
        if chosen := os.environ.get(variable):
            yield read_prefix(Path(chosen))
    if program := shutil.which("nvcc"):
        yield read_prefix(Path(program).resolve().parent.parent)
    yield read_prefix(Path("/usr/local/cuda"))


def _read_managed() -> Cuda | None:
    prefix = managed_folder() / MANAGED_NAME
    return read_prefix(prefix) if (prefix / COMPLETE_MARK).exists() else None


def find_cuda(newest_major: int | None = None) -> Cuda:
    """The preferred toolkit, or the first that is no newer than `newest_major`."""
    for install in list_installs():
        if newest_major is None or install.major <= newest_major:
            return install
    wanted = f"CUDA {newest_major} or older" if newest_major else "CUDA"
    raise Unavailable(f"no toolkit of {wanted} was found", INSTALL_COMMAND)


def install_cuda() -> Cuda:
    """Install the managed toolkit unless it is there."""
    from layers.toolchains.conda import install_environment

    packages = (f"cuda-version={_VERSION}", *_PACKAGES)
    install_environment(MANAGED_NAME, packages, remedy=_REMEDY, finish=_link_toolkit_layout)
    if not (install := _read_managed()):
        raise Unavailable(f"the packages of CUDA {_VERSION} hold no nvcc", _REMEDY)
    return install


def _link_toolkit_layout(prefix: Path) -> None:
    """Link `include` and `lib64` beside `bin` for Clang. Conda keeps them under `targets`."""
    for target in prefix.glob("targets/*-linux"):
        (prefix / "include").mkdir(exist_ok=True)
        links = {prefix / "include" / h.name: h for h in (target / "include").iterdir()}
        for link, file in (links | {prefix / "lib64": target / "lib"}).items():
            if not link.exists():
                link.symlink_to(os.path.relpath(file, link.parent))
