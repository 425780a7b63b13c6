"""`layers doctor`."""

from __future__ import annotations

import platform
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from layers import registry
from layers.cli.options import FILE
from layers.cli.toolchain import describe_llvm
from layers.compilers import Compiler, open_compiler
from layers.config import Config, load_config
from layers.errors import Unavailable, UsageError
from layers.execution.node.gpu import find_gpu
from layers.files import cache_folder
from layers.layer import Context, load_layer
from layers.run.outcomes import explain_broken_compiler
from layers.toolchains import find_c_compiler, gcc
from layers.toolchains.llvm import MANAGED_VERSIONS, find_llvm, list_installs
from layers.workspace import Workspace, open_workspace


@click.command()
@click.option("--compiler", "choice", metavar="C", help="Probe this one, and say what can run.")
@click.option("--config", "config_file", type=FILE, help="Use this configuration file.")
def doctor(choice: str | None, config_file: Path | None) -> None:
    """List what was found, which layers can run, and the commands that supply the rest.

    The exit status is 3 if the compiler that --compiler names can't be tested.
    """
    from layers.toolchains.cuda import find_cuda

    config = load_config(config_file)
    click.secho("Tools", bold=True)
    _show("python", platform.python_version)
    _show("cc", lambda: find_c_compiler().argv[0])
    for major in dict.fromkeys([*(llvm.major for llvm in list_installs()), *MANAGED_VERSIONS]):
        _show(f"llvm-{major}", partial(_describe_llvm, major))
    for install in gcc.list_installs():
        click.echo(f"  {install.name:<10} {install.prefix}")
    _show("cuda", lambda: find_cuda().prefix)
    _show("gpu", _describe_gpu)
    _show("config", lambda: config.path or "none")
    _show("cache", cache_folder)
    with open_workspace(config.timeout) as workspace:
        click.secho("\nCompilers", bold=True)
        for name in dict.fromkeys([*config.compilers, *registry.ADAPTERS]):
            if name != (choice or config.compiler):
                _show(name, partial(_describe_other, name, config, workspace))
        try:
            _examine(choice or config.compiler, open_compiler(choice, config, workspace))
        except Unavailable as error:
            if choice:
                raise
            _show_missing(config.compiler, error)


def _examine(choice: str, compiler: Compiler) -> None:
    """Probe a compiler. Raise `Unavailable`, with one diagnosis, if it can't be tested."""
    click.echo(f"  {choice:<10} {_describe_compiler(compiler)}")
    if abilities := compiler.describe_abilities():
        click.secho(f"\nProbes of {choice}", bold=True)
        for topic, answer in abilities.items():
            click.echo(f"  {topic:<10} {answer}")
    elif complaint := explain_broken_compiler(Context(compiler)):
        message = f"the compiler takes not even the simplest directives: {complaint}"
        raise Unavailable(message, "correct its command, flags and env")
    click.secho(f"\nLayers, for {choice}", bold=True)
    for name in registry.LAYER_NAMES:
        _show(name, partial(_describe_layer, name, compiler))


def _show(name: str, describe: Callable[[], object]) -> None:
    try:
        click.echo(f"  {name:<10} {describe()}")
    except Unavailable as error:
        _show_missing(name, error)
    except UsageError as error:  # A kind that can't be used without a command.
        click.echo(f"  {name:<10} not configured: {error.message}")


def _show_missing(name: str, error: Unavailable) -> None:
    click.echo(f"  {name:<10} {click.style('missing', fg='yellow')}: {error.message}")
    click.echo(f"  {'':<10} to mend it: {error.remedy}")


def _describe_llvm(major: int) -> str:
    installs = [install for install in list_installs() if install.major == major]
    if installs and not any(install.has_runtimes for install in installs):
        return describe_llvm(installs[0])
    return describe_llvm(find_llvm(f"llvm-{major}"))


def _describe_gpu() -> str:
    gpu = find_gpu()
    return f"{gpu['name']}, {gpu['arch']}" if gpu else "none"


def _describe_other(name: str, config: Config, workspace: Workspace) -> str:
    return _describe_compiler(open_compiler(name, config, workspace))


def _describe_compiler(compiler: Compiler) -> str:
    compiler.require()
    return f"{compiler.describe_version()}; OpenMP {compiler.openmp}"


def _describe_layer(name: str, compiler: Compiler) -> str:
    if name not in compiler.layers:
        return "doesn't apply"
    find_c_compiler()
    load_layer(name).prepare(Context(compiler))
    return click.style("can run", fg="green")
