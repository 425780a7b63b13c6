"""`layers toolchain`."""

from __future__ import annotations

import re

import click

from layers.errors import UsageError, suggest
from layers.toolchains.debian import install_llvm
from layers.toolchains.llvm import MANAGED_VERSIONS, find_llvm, list_installs

CUDA = "cuda-12"
NAMES = (*(f"llvm-{major}" for major in MANAGED_VERSIONS), CUDA)


@click.group(invoke_without_command=True)
@click.pass_context
def toolchain(context: click.Context) -> None:
    """Install or list LLVM and CUDA. Installing needs no root."""
    if not context.invoked_subcommand:
        context.invoke(list_toolchains)


@toolchain.command()
@click.argument("names", nargs=-1, required=True)
def install(names: tuple[str, ...]) -> None:
    """Unpack llvm-19, llvm-22 or cuda-12 into the user's cache."""
    for name in names:
        if name != CUDA and not re.fullmatch(r"llvm-\d\d", name):
            raise UsageError(f"unknown toolchain '{name}'; {suggest(name, NAMES)}")
    for name in names:
        if name == CUDA:
            from layers.toolchains.cuda import install_cuda

            click.echo(f"{name}: {install_cuda().prefix}")
        else:
            click.echo(f"{name}: {install_llvm(int(name.removeprefix('llvm-'))).prefix}")


@toolchain.command("list")
def list_toolchains() -> None:
    """List the LLVM installs that can be found, the preferred one first."""
    for llvm in list_installs():
        click.echo(
            f"llvm-{llvm.major}: {llvm.prefix}{'' if llvm.has_runtimes else ' (no runtimes)'}"
        )


@toolchain.command()
@click.argument("name", required=False)
def path(name: str | None) -> None:
    """Print the prefix of llvm-N, or of the preferred LLVM."""
    click.echo(find_llvm(name).prefix)
