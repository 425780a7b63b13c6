"""Install the managed compilers: which packages each needs, and where they come from.

Debian's LLVM is preferred, since conda-forge's has no libomptarget.
"""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from pathlib import Path

from layers import process
from layers.errors import Unavailable
from layers.files import locked, write_atomically
from layers.toolchains import conda, debian, gcc, managed_folder
from layers.toolchains.llvm import Llvm, managed_prefix, read_managed, read_prefix

_LLVM_PACKAGES = (
    *("clang-{}", "clang-tools-{}", "libclang-cpp{}", "libclang-common-{}-dev", "libclang1-{}"),
    *("libllvm{}", "llvm-{}", "llvm-{}-linker-tools", "lld-{}", "libomp-{}-dev", "libomp5-19"),
)
_OFFLOAD_PACKAGES = ("liboffload-{}", "liboffload-{}-dev")  # Split from libomp in LLVM 20.
_TOOL_PACKAGES = ("libclang-rt-{}-dev", "llvm-{}-tools")  # The sanitizers, and FileCheck.
_FLANG_PACKAGES = ("flang-{}", "libflang-{}-dev", "libmlir-{}")
_SYSTEM_LIBRARIES = {"libz3.so": "libz3-4", "libedit.so": "libedit2", "libxml2.so": "libxml2"}
_ADDED_PACKAGES = ".added-packages"

_CONDA_LLVM = ("clang", "clangxx", "llvm-openmp", "compiler-rt")
# Left alone, the solver would pair the compilers with the newest release's libraries.
_CONDA_GCC = ("gcc", "gxx", "gfortran", "libgomp", "libgcc", "libstdcxx", "libgfortran5")


def install_llvm(major: int) -> Llvm:
    """Install one release unless it is there, and add to it whatever it lacks."""
    if not read_managed(major):
        try:
            _install_from_debian(major)
        except debian.NotPackaged:
            packages = [f"{package}={major}" for package in _CONDA_LLVM]
            extras = [f"llvm-tools={major}"]
            conda.install_environment(
                f"llvm-{major}", packages, extras=extras, remedy=debian.REMEDY
            )
    if not (install := read_managed(major)):
        raise Unavailable(f"the packages of LLVM {major} hold no clang", debian.REMEDY)
    if _is_from_debian(major):
        _top_up(major, _TOOL_PACKAGES)
    return install


def install_flang(major: int) -> Llvm:
    """Install Flang into the LLVM of its release, whose libraries and libomp it needs."""
    remedy = "install Flang yourself, and name it with --compiler flang:PATH"
    try:
        if not read_managed(major):
            _install_from_debian(major)
        if not _is_from_debian(major):
            raise Unavailable(f"Flang needs Debian's LLVM {major}, not conda-forge's", remedy)
        install = install_llvm(major)
        _top_up(major, _FLANG_PACKAGES)
    except debian.NotPackaged as error:
        raise Unavailable(error.message, remedy) from None
    if not (flang := install.flang):
        raise Unavailable(f"the packages of Flang {major} hold no flang", remedy)
    # Flang looks for `include 'omp_lib.h'` in a folder that Debian leaves out.
    header = install.prefix / "include" / "flang" / "OpenMP" / "omp_lib.h"
    if not header.exists():
        header.parent.mkdir(exist_ok=True)
        header.symlink_to("../omp_lib.h")
    debian.require_success(process.run([*flang.argv, "--version"], env=flang.env, timeout=60))
    return install


def install_gcc(major: int) -> gcc.GccInstall:
    """Install one release of gcc, g++ and gfortran, unless it is there."""
    remedy = "install GCC yourself, and name it with --compiler gcc:PATH"
    packages = [f"{package}={major}" for package in _CONDA_GCC[:3]]
    libraries = [f"{package}={major}" for package in _CONDA_GCC[3:]]
    conda.install_environment(f"gcc-{major}", packages, extras=libraries, remedy=remedy)
    if not (install := gcc.read_managed(major)):
        raise Unavailable(f"the packages of GCC {major} hold no gcc", remedy)
    return install


def _is_from_debian(major: int) -> bool:
    return read_prefix(managed_prefix(major)) is not None


def _install_from_debian(major: int) -> None:
    """Unpack a release aside and rename it, so that it appears whole or not at all."""
    folder = managed_folder()
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder), process.scratch_folder(folder) as scratch:
        if not read_managed(major):
            _unpack_llvm(major, scratch)
            shutil.rmtree(folder / f"llvm-{major}", ignore_errors=True)
            (scratch / "root").rename(folder / f"llvm-{major}")


def _unpack_llvm(major: int, scratch: Path) -> None:
    packages = (*_LLVM_PACKAGES, *(_OFFLOAD_PACKAGES if major >= 20 else ()))
    debian.unpack_packages([package.format(major) for package in packages], scratch)
    install = read_prefix(managed_prefix(major, scratch / "root"))
    if not install:
        raise Unavailable(f"the packages of LLVM {major} hold no clang", debian.REMEDY)
    linked = process.run(["ldd", *install.clang.argv], env=install.env, timeout=60).out
    absent = "\n".join(line for line in linked.splitlines() if "not found" in line)
    if missing := [package for name, package in _SYSTEM_LIBRARIES.items() if name in absent]:
        debian.unpack_packages(missing, scratch)
    version = process.run([*install.clang.argv, "--version"], env=install.env, timeout=60)
    debian.require_success(version)


def _top_up(major: int, packages: Sequence[str]) -> None:
    """Add those of Debian's packages that the install's record doesn't list yet."""
    root = managed_folder() / f"llvm-{major}"
    record = root / _ADDED_PACKAGES
    with locked(root.parent):
        added = record.read_text().split() if record.exists() else []
        wanted = (package.format(major) for package in packages)
        if missing := [package for package in wanted if package not in added]:
            debian.add_packages(missing, root)
            write_atomically(record, "\n".join([*added, *missing, ""]))
