"""`layers cmake`."""

from __future__ import annotations

from pathlib import Path

import click


@click.command()
def cmake() -> None:
    """Print the folder of Layers.cmake, for CMAKE_MODULE_PATH."""
    click.echo(Path(__file__).parents[1] / "cmake")
