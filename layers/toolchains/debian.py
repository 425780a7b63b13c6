"""Unpack Debian's LLVM into a private prefix.

That needs no root, and lets versions coexist although their `libomp-N-dev` packages conflict.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from layers import process
from layers.errors import Unavailable
from layers.files import locked
from layers.toolchains import managed_folder
from layers.toolchains.llvm import Llvm, managed_prefix, read_prefix

_TIMEOUT = 1800
_REMEDY = "install LLVM with its OpenMP runtimes and set LLVM_OPENMP_INSTALL to its prefix"
_PACKAGES = (
    "clang-{0} clang-tools-{0} libclang-cpp{0} libclang-common-{0}-dev libclang1-{0} libllvm{0} "
    "llvm-{0} llvm-{0}-linker-tools lld-{0} libomp-{0}-dev libomp5-19"
)
_OFFLOAD_PACKAGES = "liboffload-{0} liboffload-{0}-dev"  # Split from libomp in LLVM 20.
_SYSTEM_LIBRARIES = {"libz3.so": "libz3-4", "libedit.so": "libedit2", "libxml2.so": "libxml2"}


def install_llvm(major: int) -> Llvm:
    """Install one version unless it is there. It appears whole or not at all."""
    folder = managed_folder()
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        if not read_prefix(managed_prefix(major)):
            with process.scratch_folder(folder) as scratch:
                _build_prefix(major, scratch)
                shutil.rmtree(folder / f"llvm-{major}", ignore_errors=True)
                (scratch / "root").rename(folder / f"llvm-{major}")
    install = read_prefix(managed_prefix(major))
    assert install
    return install


def _build_prefix(major: int, scratch: Path) -> None:
    packages = _PACKAGES + (f" {_OFFLOAD_PACKAGES}" if major >= 20 else "")
    unpack_packages(packages.format(major).split(), scratch)
    install = read_prefix(managed_prefix(major, scratch / "root"))
    if not install:
        raise Unavailable(f"the packages of LLVM {major} hold no clang", _REMEDY)
    linked = process.run(["ldd", *install.clang.argv], env=install.env, timeout=60).out
    absent = "\n".join(line for line in linked.splitlines() if "not found" in line)
    if missing := [package for name, package in _SYSTEM_LIBRARIES.items() if name in absent]:
        unpack_packages(missing, scratch)
    _require(process.run([*install.clang.argv, "--version"], env=install.env, timeout=60))


def unpack_packages(packages: Sequence[str], scratch: Path) -> None:
    """Download packages and unpack them under `scratch/root`."""
    if not (shutil.which("apt-get") and shutil.which("dpkg")):
        raise Unavailable("managed toolchains need Debian's apt-get and dpkg", _REMEDY)
    download = ["apt-get", "download", *packages]
    if not process.run(download, cwd=scratch, timeout=_TIMEOUT).ok:
        # The system's package lists are absent or old, and only root may renew them.
        (scratch / "lists" / "partial").mkdir(parents=True, exist_ok=True)
        private = [f"-oDir::State::Lists={scratch / 'lists'}", f"-oDir::Cache={scratch}"]
        process.run(["apt-get", "update", *private], timeout=_TIMEOUT)
        _require(process.run([*download, *private], cwd=scratch, timeout=_TIMEOUT))
    root = scratch / "root"
    for archive in sorted(scratch.glob("*.deb")):
        _require(process.run(["dpkg", "-x", archive, root], timeout=_TIMEOUT))
        archive.unlink()
    _keep_links_inside(root)


def _keep_links_inside(root: Path) -> None:
    for link in root.rglob("*"):
        if link.is_symlink() and (target := link.readlink()).is_absolute():
            inside = root / target.relative_to("/")
            if inside.exists():
                link.unlink()
                link.symlink_to(os.path.relpath(inside, link.parent))


def _require(step: process.Completed) -> None:
    if not step.ok:
        raise Unavailable(f"the install failed:\n{step.transcript()}\n", _REMEDY)
