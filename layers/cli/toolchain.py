"""`layers toolchain`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

import click

from layers.errors import Unavailable, UsageError, suggest
from layers.toolchains import cuda, gcc, llvm

NAMES = ("llvm-19", "llvm-22", "llvm-23", "flang-22", "gcc-15", cuda.MANAGED_NAME)


@click.group(invoke_without_command=True)
@click.pass_context
def toolchain(context: click.Context) -> None:
    """Install or list LLVM, Flang, GCC and CUDA. Installing needs no root."""
    if not context.invoked_subcommand:
        context.invoke(list_toolchains)


@toolchain.command()
@click.argument("names", nargs=-1, required=True)
def install(names: tuple[str, ...]) -> None:
    """Unpack llvm-19, llvm-22, llvm-23, flang-22, gcc-15 or cuda-12 into the user's cache.

    Other releases of LLVM, Flang and GCC work where Debian or conda-forge has them. Installing
    again adds what an older install lacks.
    """
    from layers.toolchains import installers

    for name in names:
        if name != cuda.MANAGED_NAME and not re.fullmatch(r"(llvm|flang|gcc)-[1-9]\d", name):
            raise UsageError(f"unknown toolchain '{name}'; {suggest(name, NAMES)}")
    for name in names:
        family, _, major = name.partition("-")
        match family:
            case "llvm":
                place = describe_llvm(installers.install_llvm(int(major)))
            case "flang":
                place = str(installers.install_flang(int(major)).prefix)
            case "gcc":
                place = str(installers.install_gcc(int(major)).prefix)
            case _:
                place = str(cuda.install_cuda().prefix)
        click.echo(f"{name}: {place}")


@toolchain.command("list")
def list_toolchains() -> None:
    """List the installs that can be found, the preferred one of each kind first."""
    llvms = llvm.list_installs()
    for found in llvms:
        click.echo(f"llvm-{found.major}: {describe_llvm(found)}")
    for name, prefix in _list_others(llvms):
        click.echo(f"{name}: {prefix}")


@toolchain.command()
@click.argument("name", required=False)
def path(name: str | None) -> None:
    """Print the prefix of a toolchain such as gcc-15, or of the preferred LLVM."""
    if not name or not re.fullmatch(r"(llvm|flang|gcc|cuda)-\d+", name):
        click.echo(llvm.find_llvm(name).prefix)
        return
    llvms = sorted(llvm.list_installs(), key=lambda found: not found.has_runtimes)
    prefixes = [(f"llvm-{found.major}", found.prefix) for found in llvms]
    prefixes += _list_others(llvms)
    if not (prefix := next((prefix for known, prefix in prefixes if known == name), None)):
        raise Unavailable(f"no {name} was found", f"layers toolchain install {name}")
    click.echo(prefix)


def _list_others(llvms: list[llvm.Llvm]) -> Iterator[tuple[str, Path]]:
    """The name and prefix of each Flang, GCC and CUDA."""
    yield from ((f"flang-{found.major}", found.prefix) for found in llvms if found.flang)
    yield from ((found.name, found.prefix) for found in gcc.list_installs())
    yield from ((f"cuda-{found.major}", found.prefix) for found in cuda.list_installs())


def describe_llvm(install: llvm.Llvm) -> str:
    if install.has_runtimes:
        return str(install.prefix)
    lack = "no libomptarget" if install.find_library("libomp.so") else "no runtimes"
    return f"{install.prefix} ({lack})"
