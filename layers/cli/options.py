"""Options that several commands share, and the `Request` that they describe."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from layers import registry
from layers.cases import LANGUAGE_BY_SUFFIX, SIDECAR_LAYERS
from layers.run.plan import Request

Command = TypeVar("Command", bound=Callable[..., Any])

LAYER = click.Choice(registry.LAYER_NAMES)
FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)

_CASE_SUFFIXES = {*LANGUAGE_BY_SUFFIX, *SIDECAR_LAYERS}
# These may be inputs, or earlier reports that were given an odd name.
_DOUBTFUL_SUFFIXES = {
    *".h .hh .hpp .hxx .cu .cuh .inc .txt .toml .output .json .baseline .patch".split(),
    *".dat .in .py .sh .mk .cmake .cfg .exp".split(),
}


class Positive(click.FloatRange):
    """A number above 0. A plain range takes `nan`, which fails every comparison."""

    def __init__(self, largest: float):
        super().__init__(0, largest, min_open=True)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail("nan is no number", param, ctx)
        return number


class OutputFile(click.Path):
    """A file to write. In `--html *.c`, the shell has put a source where the report should be."""

    def __init__(self, suffix: str, opening: bytes):
        """`suffix` is the format's usual one, and `opening` a pattern for how it starts."""
        super().__init__(dir_okay=False, path_type=Path)
        self._suffix, self._opening = suffix, opening

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = Path(os.fsdecode(super().convert(value, param, ctx)))
        if self._is_input(path) or self._is_input(Path(os.path.realpath(path))):
            self.fail(f"{click.format_filename(path)} is an input, and would be overwritten", param)
        return path

    def _is_input(self, path: Path) -> bool:
        suffix = path.suffix.lower()
        if suffix in _CASE_SUFFIXES:
            return True
        if suffix == self._suffix or not path.is_file():
            return False
        is_script = os.access(path, os.X_OK) or path.name.lower() == "makefile"
        if not (is_script or suffix in _DOUBTFUL_SUFFIXES):
            return False
        with path.open("rb") as stream:
            start = stream.read(1000)
        return bool(start) and not re.match(self._opening, start)


def combine(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _read_shard(_context: object, _option: object, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    parts = re.fullmatch(r"(\d+)/(\d+)", text)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise click.BadParameter("write it as I/N, with I from 1 to N")
    return int(parts[1]), int(parts[2])


JSON_FILE = OutputFile(".json", rb'\{\s*"(?:schema|kind)"')

compiler_option = click.option(
    "--compiler", metavar="C", help="KIND[:COMMAND], or a name in layers.toml."
)
config_option = click.option(
    "--config", type=FILE, help="Use this file, not the nearest layers.toml."
)
flag_options = combine(
    click.option("-I", "includes", multiple=True, metavar="DIR", help="Look for headers here."),
    click.option("-D", "defines", multiple=True, metavar="X[=V]", help="Define a macro."),
)
case_options = combine(
    click.argument("paths", nargs=-1, type=click.Path(path_type=Path)),
    click.option("--shipped", is_flag=True, help="Take the shipped cases as well as yours."),
    config_option,
    flag_options,
)
selection_options = combine(
    click.option("--up-to", type=LAYER, help="The highest layer."),
    click.option("--only", type=LAYER, help="One layer, without those below it."),
    click.option("-k", "keywords", metavar="EXPR", help="Select ids by words, and, or, not."),
    click.option("--case", "case_ids", multiple=True, metavar="ID", help="Select one exact id."),
)
compiler_options = combine(
    compiler_option,
    click.option("-j", "--jobs", type=click.IntRange(1, 1024), help="Cases at once."),
    click.option(
        "--timeout",
        type=Positive(1e6),
        metavar="S",
        help="Seconds for each process.  [default: 60]",
    ),
    click.option("--keep-going", is_flag=True, help="Run the layers above a failure too."),
    click.option("-v", "--verbose", is_flag=True, help="Show every failure and note."),
)
shard_option = click.option("--shard", metavar="I/N", callback=_read_shard, help="Run one part.")
github_option = click.option(
    "--github", is_flag=True, help="Annotate failing lines and write a GitHub job summary."
)
document_options = combine(
    click.option(
        "--junit",
        "junit_file",
        type=OutputFile(".xml", rb"<\?xml"),
        help="Write the report as JUnit XML.",
    ),
    click.option(
        "--html",
        "html_file",
        type=OutputFile(".html", rb"\s*<!DOCTYPE"),
        help="Write it as one HTML page.",
    ),
    click.option(
        "--markdown",
        "markdown_file",
        type=OutputFile(".md", rb"## .*\n\n\*\*"),
        help="Write it for a pull request.",
    ),
)
report_options = combine(
    document_options, click.option("--json", "json_file", type=JSON_FILE, help="Write it as JSON.")
)


def take_report_files(options: dict[str, Any]) -> dict[str, Path]:
    """Remove the values of `report_options`, and return the files by format."""
    forms = ("json", "junit", "html", "markdown")
    files = {form: options.pop(f"{form}_file", None) for form in forms}
    named = [file.resolve() for file in files.values() if file and not file.is_relative_to("/dev")]
    if len(set(named)) < len(named):
        raise click.UsageError("two formats can't be written to one file")
    return {form: file for form, file in files.items() if file}


def take_flags(options: dict[str, Any]) -> tuple[str, ...]:
    """Remove the values of `flag_options`, and return them as a compiler takes them."""
    includes = (f"-I{folder}" for folder in options.pop("includes"))
    return *includes, *(f"-D{macro}" for macro in options.pop("defines"))


def build_request(options: dict[str, Any], default_top: str) -> Request:
    fields = dict(options)
    up_to, only = fields.pop("up_to", None), fields.pop("only", None)
    if up_to and only:
        raise click.UsageError("--up-to and --only exclude each other")
    flags = take_flags(fields)
    settings = {"device": device} if (device := fields.pop("device", None)) else {}
    if recorded := fields.pop("judge", None):
        if device == "host":
            raise click.UsageError("--judge and --device host exclude each other")
        settings = {"device": "cuda", "judge": str(recorded.absolute())}
    return Request(
        layers=(only,) if only else registry.list_up_to(up_to or default_top),
        flags=flags,
        options=settings,
        **fields,
    )
