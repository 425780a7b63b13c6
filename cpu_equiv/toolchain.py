"""The compilers that the layer itself needs. A cached run loads this module and no other."""

from __future__ import annotations

import shutil
from pathlib import Path

from layers.compilers import Compiler
from layers.errors import Unavailable
from layers.toolchains import find_c_compiler
from layers.toolchains.llvm import Llvm, find_llvm, list_installs


def list_llvms() -> list[Llvm]:
    """One install of each release that has its runtimes, the preferred one first."""
    releases = {(preferred := find_llvm()).major: preferred}
    for install in list_installs():
        if install.has_runtimes:
            releases.setdefault(install.major, install)
    return list(releases.values())


def list_toolchain_files(compiler: Compiler) -> list[Path]:
    """The files of every compiler that may vote. Raises `Unavailable` without a reference."""
    files = [file for llvm in list_llvms() for file in llvm.list_files()]
    files.append(Path(find_c_compiler().argv[0]))
    native = compiler.native
    if gcc := shutil.which("gcc"):
        driver = Path(gcc).resolve()
        files.append(driver)
        for pattern in ("lib*/gcc/*/*/cc1*", "lib*/gcc/*/*/libgomp.so", "lib*/libgomp.so"):
            files += sorted(driver.parent.parent.glob(pattern))
    elif native and native.runtime == "libomp":
        raise Unavailable("Clang's reference is GCC, which was not found", "apt-get install gcc")
    return files
