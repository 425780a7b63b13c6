"""`layers init`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from layers.cases.trees import KINDS, Draft
from layers.config import CONFIG_FILE
from layers.errors import UsageError
from layers.files import write_atomically
from layers.registry import load_object


@click.command()
@click.argument(
    "folder",
    metavar="[DIR]",
    default=".",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@click.option("--force", is_flag=True, help="Replace a layers.toml that is already there.")
def init(folder: Path, *, force: bool) -> None:
    """Write a layers.toml for the tree in DIR, such as a REX checkout."""
    path = folder / CONFIG_FILE
    if path.exists() and not force:
        raise UsageError("this file exists already; --force replaces it", path)
    drafts = (load_object(kind)(folder.resolve()) for kind in KINDS)
    if not (draft := next(filter(None, drafts), None)):
        raise UsageError("no C, C++ or Fortran file here has an OpenMP directive", folder)
    write_atomically(path, _format_config(draft))
    click.echo(f"This is {draft.tree}. Wrote {path}.")
    for line in draft.advice:
        click.echo(line)
    doctor = f"layers doctor --compiler {draft.compiler}" if draft.compiler else "layers doctor"
    click.echo(f"Next, in that folder: {doctor}, and then layers run.")


def _format_config(draft: Draft) -> str:
    top = {"version": 1, "compiler": draft.compiler, "timeout": draft.timeout}
    blocks = [_format_table(top)]
    blocks += (f"[compilers.{n}]\n{_format_table(table)}" for n, table in draft.compilers.items())
    for suite in draft.suites:
        comment = "".join(f"# {line}\n" for line in suite.comment.splitlines())
        blocks.append(f"{comment}[[suite]]\n{_format_table(suite.settings)}")
    return "\n".join(blocks)


def _format_table(table: dict[str, Any]) -> str:
    """Leave out empty settings, and give each item of a long list its own line."""
    import tomlkit

    document = tomlkit.document()
    for key, value in table.items():
        if isinstance(value, list | tuple) and value:
            items = tomlkit.array()
            items.extend(value)
            document[key] = items.multiline(len(value) > 1 and len(items.as_string()) > 80)
        elif value:
            document[key] = value
    return tomlkit.dumps(document)
