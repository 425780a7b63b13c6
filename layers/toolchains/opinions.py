"""The installed compilers that can give a second opinion on a program. No process is started."""

from __future__ import annotations

from pathlib import Path

from layers.cases import Language
from layers.toolchains import gcc, llvm
from layers.toolchains.native import NativeCompiler, clang_of, flang_of, gcc_of


def list_second_opinions(language: Language, openmp: str | None = None) -> list[NativeCompiler]:
    """One compiler of each release that takes the language, the preferred of a family first.

    LLVM's compilers are set to `openmp`, as far as they know it, or else to their newest version.
    """
    gccs = [gcc_of(one, language) for one in gcc.list_installs() if one.has_language(language)]
    if language == "fortran":
        flangs = (flang_of(found, openmp) for found in _list_llvms())
        return _keep_first_of_release([*gccs, *filter(None, flangs)])
    clangs = [clang_of(found, openmp, language) for found in _list_llvms()]
    return _keep_first_of_release([*clangs, *gccs])


def list_opinion_files() -> list[Path]:
    """The files that decide what any of them does, for the cache to watch."""
    installs: list[llvm.Llvm | gcc.GccInstall] = [*_list_llvms(), *gcc.list_installs()]
    return [file for install in installs for file in install.list_files()]


def _list_llvms() -> list[llvm.Llvm]:
    """Those that have libomp, and first those that also have libomptarget."""
    usable = [install for install in llvm.list_installs() if install.find_library("libomp.so")]
    return sorted(usable, key=lambda install: not install.has_runtimes)


def _keep_first_of_release(compilers: list[NativeCompiler]) -> list[NativeCompiler]:
    by_name: dict[str, NativeCompiler] = {}
    for compiler in compilers:
        by_name.setdefault(compiler.name, compiler)
    return list(by_name.values())
